"""PointCloud2 messages from ROS 1 and ROS 2 bags.

Messages are decoded by the standard definitions, never by those in the bag, which rosbags would compile to code.
"""

import functools
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from motorforge.errors import UserError
from motorforge.poses import translation
from motorseg.live.frames import Frame, Recording, Sweep, grouped

try:
    from rosbags import rosbag1, rosbag2
    from rosbags.serde import SerdeError
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore
except ModuleNotFoundError as error:
    raise UserError('ROS bags need an extra. In the project\'s folder, run: pip install ".[live]"') from error

_CLOUD, _TRANSFORMS = "sensor_msgs/msg/PointCloud2", "tf2_msgs/msg/TFMessage"
_FLOATS = {7: "f4", 8: "f8"}
"""By PointField's data type."""
Decode = Callable[[Any, str], Any]


def open_bag(path: Path, choose: Callable[[list[str]], list[str]]) -> Recording:
    """Each point cloud topic is a sensor. Their poses come from /tf_static, if it links them all."""
    with _reader(path) as (reader, decode):
        clouds = [link for link in reader.connections if link.msgtype == _CLOUD and link.msgcount]
        if not clouds:
            raise UserError(f"{path} holds no PointCloud2 messages. Replay raw packets through the sensor's driver.")
        topics = choose(sorted({link.topic for link in clouds}))
        parents = _static_transforms(reader, decode)
        rooted = {}
        for topic in topics:
            _, _, raw = next(reader.messages([link for link in clouds if link.topic == topic]))
            rooted[topic] = _to_root(decode(raw, _CLOUD).header.frame_id.lstrip("/"), parents)
    linked = len({root for root, _ in rooted.values()}) == 1
    poses = {topic: pose for topic, (_, pose) in rooted.items()} if linked else {}
    return Recording(_frames(path, topics), tuple(topics), poses, "m")


@contextmanager
def _reader(path: Path) -> Iterator[tuple[Any, Decode]]:
    first = path.suffix.lower() == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if first else Stores.ROS2_HUMBLE)
    store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", _TRANSFORMS))
    with _damage_reported(path), (rosbag1 if first else rosbag2).Reader(path) as reader:
        yield reader, store.deserialize_ros1 if first else store.deserialize_cdr


@contextmanager
def _damage_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except (rosbag1.ReaderError, rosbag2.ReaderError, SerdeError, ValueError, TypeError, struct.error) as error:
        raise UserError(f"{path} is damaged or no ROS bag: {error}") from error


def _frames(path: Path, topics: Sequence[str]) -> Iterator[Frame]:
    with _reader(path) as (reader, decode):
        links = [link for link in reader.connections if link.topic in topics and link.msgtype == _CLOUD]
        sweeps = (
            Sweep(link.topic, str(stamp), stamp / 1e9, functools.partial(_points, path, decode, raw))
            for link, stamp, raw in reader.messages(links)
        )
        yield from grouped(sweeps, topics)


def _points(path: Path, decode: Decode, raw: bytes) -> np.ndarray:
    with _damage_reported(path):
        cloud = decode(raw, _CLOUD)
        fields = {field.name: field for field in cloud.fields if field.datatype in _FLOATS}
        if not set("xyz") <= set(fields):
            raise UserError(f"{path}: a point cloud has no floating-point x, y and z fields.")
        if not cloud.height * cloud.width:
            return np.empty((0, 3), np.float32)
        order, shape, steps = "<>"[cloud.is_bigendian], (cloud.height, cloud.width), (cloud.row_step, cloud.point_step)
        if cloud.point_step < 12 or (cloud.height > 1 and cloud.row_step < cloud.width * cloud.point_step):
            raise ValueError("the points of a cloud overlap.")
        axes = [
            np.ndarray(shape, order + _FLOATS[fields[a].datatype], cloud.data, fields[a].offset, steps) for a in "xyz"
        ]
        return np.stack(axes, axis=-1).reshape(-1, 3)


def _static_transforms(reader: Any, decode: Decode) -> dict[str, tuple[str, np.ndarray]]:
    """Each frame's parent and `parent_from_frame`."""
    links = [link for link in reader.connections if link.topic.endswith("tf_static") and link.msgtype == _TRANSFORMS]
    parents = {}
    for _, _, raw in reader.messages(links) if links else ():
        for stamped in decode(raw, _TRANSFORMS).transforms:
            shift, turn = stamped.transform.translation, stamped.transform.rotation
            pose = translation(shift.x, shift.y, shift.z)
            pose[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
            parents[stamped.child_frame_id.lstrip("/")] = stamped.header.frame_id.lstrip("/"), pose
    return parents


def _to_root(frame: str, parents: dict[str, tuple[str, np.ndarray]]) -> tuple[str, np.ndarray]:
    pose, left = np.eye(4), dict(parents)
    while frame in left:
        frame, parent_from_frame = left.pop(frame)
        pose = parent_from_frame @ pose
    return frame, pose
