from typing import get_args

import h5py
import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.scans.classes import WORKCELL
from motorforge.scans.cloud import cloud_of
from motorforge.scans.dataset import Dataset
from motorforge.scans.exporting import export_dataset
from motorforge.scans.importing import import_scans
from motorforge.scans.read_options import ExportFormat, ReadOptions


@pytest.fixture
def frame(saved, make_scan):
    """Save a scan as N x 4 in millimetres."""

    def save(name, seed, labels=None):
        scan = make_scan(seed)
        return saved(name, np.column_stack([scan.points * 1000, scan.labels if labels is None else labels]))

    return save


def contents(folder):
    """Each scan's split and rows, in an order that does not depend on the export."""
    rows = [(scan.split, np.column_stack([scan.points, scan.labels])) for scan in Dataset(folder)]
    return sorted((split, sorted(table.tolist())) for split, table in rows)


@pytest.mark.parametrize("format", get_args(ExportFormat))
def test_points_labels_and_splits_survive_a_round_trip(dataset_folder, tmp_path, format):
    assert export_dataset(dataset_folder, tmp_path / "out", format) == 4
    import_scans(tmp_path / "back", [tmp_path / "out"])
    assert contents(tmp_path / "back") == contents(dataset_folder)


def test_hdf5_and_pointcept_have_the_layout_their_loaders_expect(dataset_folder, tmp_path):
    export_dataset(dataset_folder, tmp_path / "blocks", "hdf5", split="train")
    with h5py.File(tmp_path / "blocks" / (tmp_path / "blocks/train_files.txt").read_text().strip()) as file:
        assert (file["data"].shape, file["data"].dtype, file["label"].shape) == ((4, 2048, 3), "f4", (4, 2048))
    export_dataset(dataset_folder, tmp_path / "pointcept", "pointcept")
    segment = np.load(tmp_path / "pointcept/val/scan_000002/segment.npy")
    np.testing.assert_array_equal(segment, Dataset(dataset_folder)[2].labels)


def test_the_papers_side_and_cover_screws_survive_both_ways(dataset_folder, tmp_path):
    export_dataset(dataset_folder, tmp_path / "first", "paper", split="test")
    array, scan = np.load(tmp_path / "first/test/scan_000003.npy"), Dataset(dataset_folder)[3]
    np.testing.assert_array_equal(array[:, 6] == 5, scan.instances == 10)
    np.testing.assert_array_equal(array[:, 6] == 6, scan.instances == 5)
    import_scans(tmp_path / "back", [tmp_path / "first"])
    export_dataset(tmp_path / "back", tmp_path / "second", "paper")
    np.testing.assert_array_equal(np.load(tmp_path / "second/test/scan_000000.npy"), array)


def test_export_never_mixes_with_existing_files(dataset_folder):
    with pytest.raises(UserError, match="not an empty folder"):
        export_dataset(dataset_folder, dataset_folder, "hdf5")


def test_adding_recordings_one_by_one(tmp_path, frame, make_scan):
    out, monday = tmp_path / "out", [frame(f"monday/{number}.npy", number) for number in (10, 1, 2, 3)]
    assert import_scans(out, monday, validation=0.25).added == {"train": 3, "validation": 1}
    again = import_scans(out, [tmp_path / "monday", frame("test/a.npy", 20)])
    assert (again.added, again.repeated) == ({"test": 1}, 4)
    held_out = Dataset(out)[Dataset(out).indices("validation")[0]]
    assert held_out.attributes["source"] == "10.npy"
    np.testing.assert_allclose(held_out.points, make_scan(10).points, atol=1e-7)
    with pytest.raises(UserError, match=r"same points .* which is in train"):
        import_scans(out, monday[1:], split="test")
    with pytest.raises(UserError, match="with other labels"):
        import_scans(out, [frame("relabelled.npy", 1, np.ones(3600))])
    with pytest.raises(UserError, match="Leave out --classes"):
        import_scans(out, monday, ReadOptions(classes="workcell"))


def test_one_bad_file_stops_the_import_before_anything_is_written(tmp_path, frame, saved, dataset_folder, make_scan):
    good = frame("a.npy", 0)
    with pytest.raises(UserError, match=r"b\.npy has the label 12"):
        import_scans(tmp_path / "out", [good, frame("b.npy", 1, np.full(3600, 12))])
    with pytest.raises(UserError, match=r"c\.npy: found no labels"):
        import_scans(tmp_path / "out", [good, saved("c.npy", make_scan().points)])
    assert not (tmp_path / "out").exists()
    with pytest.raises(UserError, match="not imported"):
        import_scans(dataset_folder, [good])


def test_ids_with_gaps_keep_their_meaning_in_later_imports(tmp_path, frame, saved):
    ids, out = np.arange(3600) % 3, tmp_path / "out"
    import_scans(out, [frame("a.npy", 0, np.array([1, 2, 40])[ids])], ReadOptions(classes="a,b,c"), unit="mm")
    import_scans(out, [frame("b.npy", 1, np.full(3600, 2))], unit="mm")
    np.testing.assert_array_equal(Dataset(out)[0].labels, ids)
    assert (Dataset(out)[1].labels == 1).all()
    import_scans(out, [saved("c.csv", "x,y,z,class\n1,2,3,b\n4,5,6,c\n")], unit="mm")
    assert Dataset(out)[2].labels.tolist() == [1, 2]


def test_map_coordinates_keep_their_precision_and_empty_rows_are_left_out(tmp_path, saved):
    points = np.random.default_rng(0).random((500, 3)) * 9 + [665_187, 5_648_349, 241]
    rows = np.concatenate([np.column_stack([points, np.ones(500)]), np.zeros((5, 4))])
    import_scans(tmp_path / "out", [saved("a.npy", rows)], ReadOptions(classes="workcell"))
    np.testing.assert_allclose(cloud_of(Dataset(tmp_path / "out")[0]).points, points, rtol=0, atol=1e-6)


def test_real_lidar_frames(real_data, tmp_path):
    import_scans(tmp_path / "out", [real_data / "covered/test"], ReadOptions(classes="workcell"))
    dataset = Dataset(tmp_path / "out")
    rows = np.load(min((real_data / "covered/test").iterdir()))
    returns = ~np.isclose(rows[:, :3], [-1.0744, -1.3318, 0.5681], rtol=0, atol=1e-5).all(axis=1)
    assert (len(dataset.indices("test")), dataset.classes) == (34, WORKCELL)
    np.testing.assert_array_equal(dataset[0].labels, rows[returns, 3])
    with pytest.raises(UserError, match="room-sized"):
        import_scans(tmp_path / "motors", [real_data / "covered/test"])


def test_real_motor_scan_with_labels_as_colours(real_data, tmp_path):
    options = ReadOptions(label_colors="ff0000=screw,006400=cover,*=background")
    import_scans(tmp_path / "out", [real_data / "zivid/cover_on.pcd"], options)
    scan = Dataset(tmp_path / "out")[0]
    assert scan.attributes["source_unit"] == "mm"
    assert np.mean(scan.labels == 5) == pytest.approx(0.011, abs=0.002)
