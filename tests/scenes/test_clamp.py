import numpy as np
import pytest
from manifold3d import Manifold, Mesh64

from motorforge.config import Config
from motorforge.scenes.clamp.contact import extent
from motorforge.simulation import set_up, simulate


def shells(body):
    return Manifold(Mesh64(1000 * body.mesh.vertices, body.mesh.faces.astype(np.uint64, order="C"))).decompose()


@pytest.mark.parametrize("index", range(8))
def test_the_clamp_grips_the_pot_and_cuts_nothing(index):
    style = ["comb", "comb", "plain", "strap"][index % 4]
    config = Config(clamp={"jaws": {"style": style}, "surroundings": {"clutter": 8}})
    bodies = {body.name: body for body in set_up(config, 11, index).scene.bodies}
    pot = shells(bodies["pole_pot"])
    for jaw in ("left_jaw", "right_jaw"):
        assert min(piece.min_gap(part, 1) for piece in shells(bodies[jaw]) for part in pot) < 0.05
    motor = [shell for body in bodies.values() if body.label in (1, 2, 3, 4, 5) for shell in shells(body)]
    boxes = np.array([shell.bounding_box() for shell in motor])
    for body in bodies.values():
        for piece in shells(body) if body.label == 0 else ():
            box = np.array(piece.bounding_box())
            for near in np.flatnonzero(((boxes[:, :3] < box[3:]) & (boxes[:, 3:] > box[:3])).all(axis=1)):
                assert (piece ^ motor[near]).volume() < 1e-3, body.name


@pytest.mark.parametrize("seed", range(5))
def test_extent_matches_dense_sampling(seed):
    rng = np.random.default_rng(seed)
    triangles, low, high = rng.normal(0, 1, (6, 3, 3)), np.array([-9, -0.3, -0.4]), np.array([9, 0.5, 0.3])
    points = np.einsum("sk,tkd->tsd", rng.dirichlet([0.6] * 3, 100_000), triangles).reshape(-1, 3)
    inside = points[((points >= low) & (points <= high)).all(axis=1), 0]
    assert extent(triangles, 0, low, high) == pytest.approx((inside.min(), inside.max()), abs=0.04)


def test_the_default_scan_is_like_the_real_cell():
    scan = simulate(Config(motor={"stage": "closed"}), 0, 0)
    assert len(scan.points) > 200_000
    assert 0.72 < np.linalg.norm(scan.sensors[0].world_from_sensor[:3, 3]) < 0.93
    assert set(range(6)) - {3} <= set(np.unique(scan.labels))


def test_an_empty_clamp_has_only_background():
    scan = simulate(Config(clamp={"jaws": {"empty": True}}, sensor={"resolution": 0.2}), 0, 0)
    assert len(scan.points) and not scan.labels.any() and not scan.screws
