import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from motorforge.cli import run
from motorforge.poses import rotation, transform_points, translation
from motorforge.scans.dataset import Header, write_scan
from motorseg.cli import app
from motorseg.live.sources import open_frames

MOUNT = translation(1, 2, 3) @ rotation(z=90)


@pytest.fixture
def watch(capsys):
    def call(*arguments, error=None):
        with pytest.raises(SystemExit) as end:
            run(app, ["watch", *map(str, arguments)])
        assert error in end.value.code if error else not end.value.code
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return call


def halves(scan):
    """The first in the world frame, and the second in the frame of a sensor at MOUNT."""
    first, second = np.array_split(scan.points, 2)
    return first, transform_points(np.linalg.inv(MOUNT), second).astype(np.float32)


def write_bag(path, scan, linked=True):
    first = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if first else Stores.ROS2_HUMBLE)
    store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage"))
    types = {name.rpartition("/")[2]: kind for name, kind in store.types.items()}

    def header(frame):
        return store.types["std_msgs/msg/Header"](*[0] * first, store.types["builtin_interfaces/msg/Time"](0, 0), frame)

    def cloud(frame, points):
        rows = np.c_[np.ones(len(points)), points, np.zeros(len(points))].astype("<f4")
        fields = [types["PointField"](name, 4 * n, 7, 1) for n, name in enumerate(["intensity", "x", "y", "z"])]
        data = rows.view(np.uint8).ravel()
        return types["PointCloud2"](header(frame), 1, len(rows), fields, False, 20, len(data), data, True)

    def transform(parent, child, shift, turn):
        pose = types["Transform"](types["Vector3"](*shift), types["Quaternion"](*turn))
        return types["TransformStamped"](header(parent), child, pose)

    chain = [
        transform("map", "post", (1, 2, 0), (0, 0, 0.5**0.5, 0.5**0.5)),
        transform("post", "b", (0, 0, 3), (0, 0, 0, 1)),
    ]
    messages = [("/tf_static", types["TFMessage"](chain))] * linked
    messages += list(zip(("/a/points", "/b/points"), map(cloud, ("map", "b"), halves(scan)), strict=True)) * 2
    with rosbag1.Writer(path) if first else rosbag2.Writer(path, version=9) as writer:
        links = {
            topic: writer.add_connection(topic, m.__msgtype__, typestore=store) for topic, m in dict(messages).items()
        }
        for number, (topic, message) in enumerate(messages):
            raw = (store.serialize_ros1 if first else store.serialize_cdr)(message, message.__msgtype__)
            writer.write(links[topic], 10**9 + number * 10**7, raw)
    return path


def test_a_folder_is_watched_in_order_and_a_bad_frame_gives_no_distance(watch, cell_scan, tmp_path):
    (folder := tmp_path / "frames").mkdir()
    np.save(folder / "f2.npy", cell_scan.points)
    (folder / "f9.npy").write_bytes(b"\x93NUMPY")
    np.save(folder / "f10.npy", cell_scan.points)
    first, bad, last = watch(folder, "--out", tmp_path / "out", "--rerun", tmp_path / "a.rrd", error="1 of 3 frames")
    assert [line["name"] for line in (first, bad, last)] == ["f2", "f9", "f10"]
    assert "distance" not in bad and "f9.npy" in bad["error"]
    assert last["distance"] == pytest.approx(cell_scan.attributes["human_robot_distance"], abs=0.1)
    saved = np.load(tmp_path / "out/f10.npy")
    assert np.array_equal(saved[:, :3], cell_scan.points) and (saved[:, 3] == 4).sum() == last["labels"]["human"]
    recorded = (tmp_path / "a.rrd").read_bytes()
    assert b"cell/points" in recorded and len(recorded) > 10 * len(saved)


def test_sub_folders_are_sensors_that_need_poses(watch, cell_scan, tmp_path):
    for name, points in zip("ab", halves(cell_scan), strict=True):
        (tmp_path / "frames" / name).mkdir(parents=True)
        np.save(tmp_path / "frames" / name / "0.npy", points)
    watch(tmp_path / "frames", error="no pose for a, b")
    (tmp_path / "poses.json").write_text(json.dumps({"a": np.eye(4).tolist(), "b": MOUNT.tolist()}))
    (line,) = watch(tmp_path / "frames", "--poses", tmp_path / "poses.json", "--region", -9, -9, -1, 9, 9, 9)
    assert (line["points"], line["people"], line["robots"]) == (len(cell_scan.points), 1, 1)


@pytest.mark.parametrize("name", ["ros1.bag", "ros2"])
def test_bags_are_merged_by_their_static_transforms(watch, cell_scan, tmp_path, name):
    lines = watch(write_bag(tmp_path / name, cell_scan), "--out", tmp_path / "out")
    assert [line["time"] for line in lines] == [1.01, 1.03] and lines[1]["people"] == 1
    assert np.allclose(np.load(tmp_path / f"out/{lines[0]['name']}.npy")[:, :3], cell_scan.points, atol=1e-5)


def test_bags_that_cannot_be_used_are_refused(watch, cell_scan, tmp_path):
    bag = write_bag(tmp_path / "loose.bag", cell_scan, linked=False)
    watch(bag, error="no pose for /a/points, /b/points")
    watch(bag, "--sensor", "/a/point", error="Did you mean '/a/points'")
    bag.write_bytes(bag.read_bytes()[:9000])
    watch(bag, error="damaged")


def test_a_replay_that_is_too_fast_skips_to_the_newest_frame(watch, cell_scan, tmp_path):
    for index in range(12):
        write_scan(tmp_path, index, cell_scan, Header())
    lines = watch(tmp_path, "--rate", 1000)
    assert len(lines) < 12 == sum(1 + line["skipped"] for line in lines) and lines[-1]["name"] == "000011"


def test_a_followed_folder_gives_files_as_they_arrive(tmp_path):
    frames = iter(open_frames(tmp_path, follow=True).frames)
    for name, count in (("b", 3), ("a", 4), ("a", 5)):
        np.save(tmp_path / f"{name}.npy", np.ones((count, 3)))
        frame = next(frames)
        assert (frame.name, len(frame.read()[tmp_path.name])) == (name, count)


def test_the_example_sees_the_hand_close_in(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/watch_workcell.py"))["main"]()
    distances = [float(line.split()[3]) for line in capsys.readouterr().out.splitlines()]
    assert distances[0] > 0.15 > distances[-1]
