import itertools
import math

import manifold3d
import numpy as np
import pytest

from motorforge.config import Config, parse_config, with_options
from motorforge.errors import UserError
from motorforge.mesh import Mesh
from motorforge.parameters import sample
from motorforge.poses import rotation, translation
from motorforge.scans.classes import WORKCELL
from motorforge.scenes.distance import mesh_distance
from motorforge.scenes.workcell.actors import Moment
from motorforge.scenes.workcell.cell import workcell_scene
from motorforge.scenes.workcell.cobot import Cobot
from motorforge.scenes.workcell.floor_plan import Spot
from motorforge.scenes.workcell.jumble import jumble
from motorforge.scenes.workcell.parameters import People, Robots, WorkcellParameters
from motorforge.scenes.workcell.person import Person
from motorforge.shapes import box, rod
from motorforge.simulation import set_up, simulate
from motorforge.streams import Streams

QUICK = {"scene": "workcell", "lidar": {"count": 1}}


def cell(seed, moment=Moment(), **rules):  # noqa: B008
    return workcell_scene(sample(WorkcellParameters, rules, np.random.default_rng(seed)), Streams(seed), moment)


def meshes(scene, name):
    return [body.mesh for body in scene.bodies if body.label == WORKCELL.id_of(name)]


def solid(mesh):
    return manifold3d.Manifold(manifold3d.Mesh(mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32)))


@pytest.mark.parametrize("seed", range(30))
def test_mesh_distance_agrees_with_manifold(seed):
    rng = np.random.default_rng(seed)
    pose = translation(*rng.normal(0, 0.8, 3)) @ rotation(*rng.uniform(0, 360, 3))
    one, other = box(-0.7, -0.2, -0.1, 0.7, 0.2, 0.1), rod((0, 0, -0.8), (0, 0, 0.8), 0.15, 7).transformed(pose)
    assert mesh_distance(one, other) == pytest.approx(solid(one).min_gap(solid(other), 10), abs=1e-5)


def test_a_needle_through_the_middle_of_a_face_touches_it():
    face = Mesh(np.array([(-5, -5, 0), (5, -5, 0), (0, 5, 0.0)]), np.array([(0, 1, 2)]))
    assert mesh_distance(face, rod((0, 0, -1), (0, 0, 1), 0.01)) == 0
    assert mesh_distance(face, rod((0, 0, 0.25), (0, 0, 1), 0.01)) == pytest.approx(0.25)


def test_the_stored_distance_is_the_gap_between_person_and_robot():
    scene = cell(3, people={"count": 2, "encounter": "none"}, robots={"count": 2})
    pairs = itertools.product(meshes(scene, "human"), meshes(scene, "robot"))
    gap = min(solid(human).min_gap(solid(robot), 10) for human, robot in pairs)
    assert gap > 0 and scene.attributes["human_robot_distance"] == pytest.approx(gap, abs=1e-4)
    assert cell(3, people={"count": 0}).attributes["human_robot_distance"] == math.inf


@pytest.mark.parametrize(("encounter", "least", "most"), [("contact", 0, 0), ("near_miss", 1e-9, 0.05)])
def test_encounters_end_as_asked(encounter, least, most):
    scenes = [cell(seed, people={"count": 1, "encounter": encounter, "gap": 0.05}) for seed in range(12)]
    distances = [scene.attributes["human_robot_distance"] for scene in scenes if meshes(scene, "robot")]
    assert len(distances) >= 10 and all(least <= distance <= most for distance in distances)


def test_turned_rectangles_overlap_only_where_they_do():
    plank = Spot(0, 0, 45, 4, 0.2)
    assert plank.overlaps(Spot(1, 1, 0, 0.3, 0.3)) and not plank.overlaps(Spot(1, -1, 0, 0.3, 0.3))
    assert plank.overlaps(Spot(1, -1, -45, 0.3, 0.3, travel=2))


@pytest.mark.parametrize("seed", range(10))
def test_people_and_vehicles_keep_clear_of_walls_all_through_a_sequence(seed):
    for time in (0, 2):
        scene = cell(
            seed, Moment(time, 2), room={"walls": 4}, people={"count": 2, "posture": "walk"}, agvs={"count": 1}
        )
        for mover, wall in itertools.product(meshes(scene, "human") + meshes(scene, "agv")[:1], meshes(scene, "wall")):
            assert mesh_distance(mover, wall) > 0


@pytest.mark.parametrize(
    ("posture", "low", "high"),
    [("stand", 0.97, 1.02), ("walk", 0.95, 1.01), ("bend", 0.5, 0.92), ("crouch", 0.48, 0.82), ("lie", 0.1, 0.3)],
)
def test_postures_have_a_human_height_and_rest_on_the_floor(posture, low, high):
    for seed in range(8):
        person = Person.sample(People(), posture, np.random.default_rng(seed))
        heights = person.mesh().vertices[:, 2]
        assert low < heights.max() / person.height < high and abs(heights.min()) < 0.08


@pytest.mark.parametrize(("axes", "joints"), [("six", 6), ("seven", 7)])
def test_an_arm_moves_without_stretching(axes, joints):
    cobot = Cobot.sample(Robots(axes=axes), np.random.default_rng(0))
    before, after = (np.array([(start, end) for start, end, _ in cobot.links(time)]) for time in (0, 1))
    assert len(cobot.angles) == joints and not np.allclose(before, after)
    assert np.allclose(np.linalg.norm(np.diff(before, axis=1), axis=2), np.linalg.norm(np.diff(after, axis=1), axis=2))


@pytest.mark.parametrize("seed", range(20))
def test_a_jumble_stays_within_its_size_and_its_faces_point_outwards(seed):
    rng = np.random.default_rng(seed)
    size = rng.uniform((0.12, 0.15, 0.25), (0.8, 1.6, 1.9))
    (mesh,) = jumble(*size, rng)
    assert (abs(mesh.vertices - (0, 0, size[2] / 2)) <= size / 2 + 1e-9).all() and solid(mesh).volume() > 0


def test_clean_points_lie_on_the_body_that_labels_them():
    config = with_options(parse_config(QUICK | {"lidar": {"count": 3}}), clean=True)
    scan, scene = simulate(config, 0, 1), set_up(config, 0, 1).scene
    assert scan.classes == WORKCELL and len(scan.sensors) == 3 and scan.crop.contains(scan.points).all()
    for row in np.unique(scan.instances, return_index=True)[1]:
        body, point = scene.bodies[scan.instances[row]], scan.points[row].astype(float)
        assert mesh_distance(box(*point - 1e-4, *point + 1e-4), body.mesh) < 1e-4
        assert scan.labels[row] == (body.label if point[2] >= 0.07 else WORKCELL.id_of("floor"))


def test_a_sequence_is_one_cell_in_motion_and_stays_in_one_split():
    people = {"count": 1, "posture": "walk", "encounter": "none", "speed": 0.5}
    config = parse_config(QUICK | {"sequence": {"frames": 3, "rate": 5}, "workcell": {"people": people}})
    scans = [simulate(config, 0, index) for index in (9, 10, 11, 12)]
    assert [(s.attributes["sequence"], s.attributes["time"]) for s in scans] == [(3, 0), (3, 0.2), (3, 0.4), (4, 0)]
    assert scans[0].split == scans[1].split == scans[2].split != scans[3].split
    first, last = (set_up(config, 0, index).scene for index in (9, 11))
    assert np.array_equal(meshes(first, "floor")[0].vertices, meshes(last, "floor")[0].vertices)
    hips = [meshes(scene, "human")[0].vertices[0] for scene in (first, last)]
    assert np.linalg.norm(hips[1] - hips[0]) == pytest.approx(0.5 * 0.4)


def test_placed_lidars_replace_the_ring():
    lidars = [{"position": [0, 0, 2500], "lidar": {"preset": "velodyne-vlp-16"}}]
    (sensor,) = set_up(parse_config({"scene": "workcell", "lidars": lidars}), 0, 0).sensors
    assert sensor.model.name == "velodyne-vlp-16" and np.allclose(sensor.world_from_sensor, translation(z=2.5))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"sensor": "ouster-os1-64"}, "needs the scene 'workcell'"), ({"scene": "workcell", "sensor": "os0"}, "ouster")],
)
def test_a_sensor_that_does_not_suit_the_scene_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        with_options(Config(), **options)
