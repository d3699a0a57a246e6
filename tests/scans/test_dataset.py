import errno
import shutil
from dataclasses import replace

import h5py
import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.scans.checking import check_dataset
from motorforge.scans.classes import MOTOR
from motorforge.scans.dataset import Dataset, Header, write_scan


def test_a_scan_comes_back_as_it_was_written(tmp_path, make_scan):
    count = 3600
    scan = replace(make_scan(split="test"), colors=np.full((count, 3), 200, np.uint8), pixel=np.arange(count) * 600)
    write_scan(tmp_path, 1234567, scan, Header("abc", 7, "ä = 1"))
    dataset = Dataset(tmp_path)
    back = dataset[1234567]
    assert (dataset.header, dataset.classes, back.split) == (Header("abc", 7, "ä = 1"), MOTOR, "test")
    for name in ("points", "labels", "instances", "colors", "pixel", "attributes"):
        np.testing.assert_equal(getattr(back, name), getattr(scan, name))
    for records in zip([*back.screws, *back.sensors, back.crop], [*scan.screws, *scan.sensors, scan.crop], strict=True):
        np.testing.assert_equal(*map(vars, records))


@pytest.mark.parametrize("count", [0, 1, 100])
def test_tiny_scans(tmp_path, make_scan, count):
    scan = make_scan()
    scan = replace(scan, points=scan.points[:count], labels=scan.labels[:count], instances=scan.instances[:count])
    write_scan(tmp_path, 0, scan, Header())
    np.testing.assert_array_equal(Dataset(tmp_path)[0].points, scan.points)


def test_plain_h5py_reads_it_at_under_15_bytes_a_point(tmp_path, make_scan):
    scan = make_scan(side=500)
    path = write_scan(tmp_path, 3, scan, Header())
    assert path.stat().st_size < 15 * len(scan.points)
    with h5py.File(path) as file:
        group = file["scans/000003"]
        assert list(file.attrs["class_names"]) == list(MOTOR.names)
        assert (group["points"].dtype, group["labels"].dtype.kind, group.attrs["split"]) == ("f4", "i", "train")
        assert group["labels"].compression == "gzip"
        np.testing.assert_equal(group["screws"]["position"][0], scan.screws[0].position)


def test_splits_are_listed_without_opening_the_files(dataset_folder):
    for path in sorted(dataset_folder.iterdir())[1:]:
        path.write_bytes(b"")
    dataset = Dataset(dataset_folder)
    assert (len(dataset), dataset.indices("train"), dataset.indices("test")) == (4, [0, 1], [3])
    with pytest.raises(UserError, match=r"scan_000003_test\.h5 is damaged"):
        dataset[3]


def test_other_writers_files_hold_many_scans(tmp_path):
    with h5py.File(tmp_path / "part one.h5", "w") as file:
        file.attrs["class_names"] = np.array([b"a", b"b"])
        for index, split in ((4, "test"), (9, "train")):
            group = file.create_group(f"scans/{index:06d}")
            group.attrs["split"] = np.bytes_(split)
            group.update(points=np.full((2, 3), index), labels=[0, 1])
            group.create_group("screws").update(kind=[b"cover"], position=[[1, 2, 3]], axis=[[0, 0, 1]])
    (tmp_path / "._part one.h5").write_bytes(b"macOS")
    dataset = Dataset(tmp_path)
    assert (dataset.indices(), dataset.indices("test"), dataset.classes.names) == ([4, 9], [4], ("a", "b"))
    assert (dataset[9].points == 9).all()
    assert (dataset[9].screws[0].kind, dataset[9].screws[0].position.tolist()) == ("cover", [1, 2, 3])


def test_a_write_that_runs_out_of_room_leaves_nothing(tmp_path, make_scan):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"scan_000000_train\.h5") as caught:
            write_scan(tmp_path, 0, make_scan(), Header())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert caught.value.errno == errno.EFBIG
    assert not list(tmp_path.iterdir())


def test_check_names_each_kind_of_damage(dataset_folder, make_scan):
    assert check_dataset(dataset_folder).problems == []
    truncated, zeroed, copied, _ = sorted(dataset_folder.iterdir())
    truncated.write_bytes(truncated.read_bytes()[:20_000])
    with h5py.File(zeroed) as file:
        start = file["scans/000001/points"].id.get_offset()
    with zeroed.open("r+b") as stream:
        stream.seek(start + 400)
        stream.write(bytes(512))
    shutil.copy(copied, dataset_folder / "spare.h5")
    write_scan(dataset_folder, 6, make_scan(), Header("other"))
    write_scan(dataset_folder, 7, replace(make_scan(), labels=np.full(3600, 10)), Header("abc"))
    report = check_dataset(dataset_folder)
    expected = ["0_train.h5 is damaged", "1 has points that changed", "another dataset", "label 10", "2 is also in"]
    assert all(words in problem for words, problem in zip(expected, report.problems, strict=True))
    assert report.sound == 2
    assert "Missing indices: 4-5." in report.notes[0]
