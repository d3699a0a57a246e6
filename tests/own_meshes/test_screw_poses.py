from typing import get_args

import numpy as np
import pytest
import trimesh

from motorforge.errors import UserError
from motorforge.mesh import Mesh, join
from motorforge.motor.parameters import Drive, Head
from motorforge.motor.screws import ScrewStandard, screw_pieces
from motorforge.poses import rotation, translation
from motorforge.scenes.own.screw_poses import screw_pose, separate
from motorforge.solids import to_mesh

POSE = translation(300, -20, 7) @ rotation(130, 25, -70)
AT_ORIGIN = np.zeros((2, 3))


def as_mesh(shape):
    return Mesh(np.array(shape.vertices), np.array(shape.faces, np.int32))


@pytest.mark.parametrize("head", get_args(Head))
@pytest.mark.parametrize(("length", "threads"), [(4, False), (7, False), (25, True)])
def test_standard_screws_in_any_pose(head, length, threads):
    standard = ScrewStandard("M4", head)
    for drive in get_args(Drive):
        mesh = to_mesh(screw_pieces(standard, drive, length, threads)).transformed(POSE)
        (whole,) = separate(Mesh(mesh.vertices, mesh.faces[:, ::-1]))
        position, axis = screw_pose(whole, AT_ORIGIN)
        assert axis @ POSE[:3, 2] > np.cos(np.radians(0.5))
        np.testing.assert_allclose(position, (POSE @ (0, 0, standard.head_height, 1))[:3], atol=0.08)


def test_bare_hexagon_heads_point_out_of_the_product():
    heads = [as_mesh(trimesh.creation.cylinder(4, 3, sections=6)).transformed(translation(9, 0, z)) for z in (-20, 20)]
    poses = [screw_pose(mesh, AT_ORIGIN) for mesh in separate(join(heads))]
    found = sorted((np.concatenate(pose) for pose in poses), key=lambda row: row[2])
    np.testing.assert_allclose(found, [(9, 0, -21.5, 0, 0, -1), (9, 0, 21.5, 0, 0, 1)], atol=1e-9)


def test_a_shape_without_an_axis_is_refused():
    with pytest.raises(UserError, match="no clear axis"):
        screw_pose(as_mesh(trimesh.creation.box((5, 5, 5))), AT_ORIGIN)
