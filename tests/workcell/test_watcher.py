import threading

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from motorforge.errors import UserError
from motorforge.poses import rotation, transform_points, translation
from motorforge.scans.classes import WORKCELL
from motorseg.live.frames import Newest, Sweep, grouped
from motorseg.live.separation import Bodies, separation
from motorseg.live.surroundings import LIFETIME, Surroundings
from motorseg.live.watcher import Watcher
from motorseg.voxels import downsample

FLOOR, WALL, HUMAN = (WORKCELL.id_of(name) for name in ("floor", "wall", "human"))


def test_downsampling_keeps_one_point_of_each_voxel():
    points = np.random.default_rng(0).normal(0, 0.3, (5000, 3))
    kept, voxel_of = downsample(points, 0.1)
    cells = np.floor(points / 0.1 + 0.5)
    assert len(kept) == len(np.unique(cells, axis=0)) and np.array_equal(cells[kept][voxel_of], cells)


@pytest.mark.parametrize("seed", range(5))
def test_the_separation_is_the_least_of_all_pairs_apart_from_specks(seed):
    rng = np.random.default_rng(seed)
    person, robot = rng.uniform(0, 0.4, (1500, 3)), rng.uniform(0, 0.4, (900, 3)) + rng.uniform(0.3, 1, 3)
    humans = Bodies(np.concatenate([person, robot[:3] + 0.6]))
    assert humans.count == 1
    assert separation(humans, Bodies(robot)).distance == pytest.approx(cdist(person, robot).min())
    assert separation(humans, Bodies(robot[:0])) is None


def wall_points():
    return np.random.default_rng(0).uniform((0, 0, 0), (0.01, 6, 2), (8000, 3)).astype(np.float32)


def test_a_person_who_steps_into_remembered_voxels_is_seen_at_once():
    wall, memory = wall_points(), Surroundings(WORKCELL)
    for _ in range(5):
        _, reused = memory.label(wall, lambda rows: np.full(len(rows), WALL))
    assert reused > 0.8
    back = wall[abs(wall[:, 1] - 3) < 0.25]
    points = np.concatenate([wall, back + np.float32([0.15, 0, 0])])
    truth = np.where(abs(points[:, 1] - 3) < 0.25, HUMAN, WALL)
    for _ in range(3 * LIFETIME):
        labels, reused = memory.label(points, truth.take)
        assert np.array_equal(labels, truth) and reused > 0.5


def test_only_floor_and_wall_are_remembered_and_not_for_long():
    points, memory = wall_points(), Surroundings(WORKCELL)
    for label in (0, WORKCELL.id_of("table"), HUMAN):
        assert [memory.label(points, np.full(8000, label).take)[1] for _ in range(4)] == [0] * 4
    for label, frames in ((WALL, 5), (FLOOR, LIFETIME)):
        for _ in range(frames):
            labels, _ = memory.label(points, np.full(8000, label).take)
        assert (labels == label).all()


def test_a_hand_whose_arm_is_hidden_is_no_second_person_and_counts_for_the_distance():
    rng = np.random.default_rng(0)
    trunk, hand = (
        rng.uniform((-0.3, 0, 0), (0, 0.3, 1.7), (4000, 3)),
        rng.uniform((0.35, 0, 1), (0.42, 0.07, 1.07), (40, 3)),
    )
    humans, robots = Bodies(np.concatenate([trunk, hand])), Bodies(trunk + np.array([0.9, 0, 0]))
    assert humans.count == 1 and separation(humans, robots).distance == pytest.approx(0.18, abs=0.03)


def test_a_person_who_enters_and_stands_still_is_reported_in_every_frame(model, cell_scan):
    watcher, person = Watcher(model), cell_scan.labels == HUMAN
    for _ in range(3):
        empty = watcher(cell_scan.points[~person])
    assert empty.people == 0 and empty.distance is None and empty.robots == 1
    for _ in range(LIFETIME + 2):
        seen = watcher(cell_scan.points)
        assert seen.people == 1 and seen.reused > 0.3 and (seen.labels[person] == HUMAN).mean() > 0.97
        assert seen.distance == pytest.approx(cell_scan.attributes["human_robot_distance"], abs=0.1)


def test_sensors_are_merged_by_their_poses_and_a_silent_one_is_named(model, cell_scan):
    poses = {
        "left": translation(2000, 0, 2200) @ rotation(0, 30, 180),
        "right": translation(-900, 50, 0) @ rotation(z=70),
    }
    halves = np.array_split(1000 * cell_scan.points, 2)
    frame = {name: transform_points(np.linalg.inv(poses[name]), half) for name, half in zip(poses, halves, strict=True)}
    frame["left"] = np.concatenate([frame["left"], np.zeros((50, 3)), np.full((5, 3), np.nan)])
    watcher = Watcher(model, poses=poses)
    seen = watcher(frame)
    assert np.allclose(seen.points, cell_scan.points, atol=1e-4) and seen.missing == () and seen.people == 1
    assert watcher(frame | {"right": np.zeros((9, 3))}).missing == ("right",)
    with pytest.raises(UserError, match="no pose for the sensor 'lef'"):
        watcher({"lef": frame["left"]})
    with pytest.raises(UserError, match="by its name"):
        watcher(frame["left"])


def test_a_region_and_absurd_points_are_cut_off(model, cell_scan):
    points = np.concatenate([cell_scan.points, [(1e30, 0, 0)]])
    assert len(Watcher(model, unit="m")(points).points) == len(cell_scan.points)
    assert len(Watcher(model, region=(0, -9, -1, 9, 9, 9))(points).points) == (cell_scan.points[:, 0] >= 0).sum()


def test_what_cannot_be_watched_is_refused(model):
    with pytest.raises(UserError, match="only 0 usable points"):
        Watcher(model)(np.zeros((5000, 3)))
    with pytest.raises(UserError, match="human and robot"):
        Watcher("motor")
    with pytest.raises(UserError, match="voxel"):
        Watcher(model, voxel=5)


def test_sweeps_form_frames_even_when_a_sensor_falls_silent():
    sweeps = [Sweep(name[0], name[1], None, list) for name in ["a1", "b1", "a2", "a3", "b3", "b4", "a5", "b5"]]
    frames = [[s.sensor + s.name for s in frame.sweeps.values()] for frame in grouped(sweeps, "ab", by_name=True)]
    assert frames == [["a1", "b1"], ["a2"], ["a3", "b3"], ["b4"], ["a5", "b5"]]


def test_a_slow_consumer_gets_the_newest_frame_and_the_producers_error():
    taken, produced = threading.Event(), threading.Event()

    def frames():
        yield 0
        taken.wait()
        yield from (1, 2, 3)
        produced.set()
        raise UserError("cable")

    consumer = iter(Newest.of(frames()))
    assert next(consumer) == (0, 0)
    taken.set()
    produced.wait()
    assert next(consumer) == (3, 2)
    with pytest.raises(UserError, match="cable"):
        next(consumer)
