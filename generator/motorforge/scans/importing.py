"""Make a dataset from users' scan files, or add to one that was made so."""

import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import tomli_w
from filelock import FileLock

from motorforge.errors import UserError, suggest
from motorforge.scans.classes import CLASS_SETS, IGNORE, MOTOR, ClassSet, parse_classes
from motorforge.scans.dataset import SPLITS, Dataset, Header, list_scans, write_scan
from motorforge.scans.intake import BY_NAME, Intake
from motorforge.scans.labels import count_labels, relabel
from motorforge.scans.reading import ReadOptions, is_dataset, read_cloud
from motorforge.scans.scan import Scan, Split
from motorforge.scans.sources import Source, find_sources, natural_order

IDENTITY = "imported"

Progress = Callable[[Sequence[Source], str], Iterable[Source]]


@dataclass
class Imported:
    added: Counter[str] = field(default_factory=Counter)
    """Scans by split."""
    repeated: int = 0
    """Scans that the dataset already held."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Found:
    """What the checking round keeps of a scan."""

    source: Source
    points_hash: str
    labels_hash: str
    ids: frozenset[int]
    by_name: bool
    """Its labels were matched by name, so they are class ids already."""


def import_scans(
    folder: Path | str,
    paths: Iterable[Path | str],
    options: ReadOptions | None = None,
    *,
    unit: str | None = None,
    split: Split | None = None,
    validation: float = 0.0,
    unlabelled: bool = False,
    progress: Progress = lambda sources, _: sources,
) -> Imported:
    """Add scan files, or folders of them, to a dataset in metres. Rows with no measurement are left out.

    Every file is checked before any is written, and a scan that the dataset already holds is skipped. Scans go to
    `split`, or to the split that their folder is named after, or to train. They are never dealt out at random, as
    frames of one recording are too alike. `validation` is the share of the training scans, from the end, to set aside.
    """
    folder, options = Path(folder), options or ReadOptions()
    if split is not None and split not in SPLITS:
        raise UserError(f"Unknown split '{split}'. {suggest(split, SPLITS)}")
    if not 0 <= validation < 1:
        raise UserError(f"--validation is a share from 0 to below 1, such as 0.2, not {validation:g}.")
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name the dataset's folder first, then the scan files.")
    sources = [replace(source, split=split or source.split) for source in find_sources(paths, options.label_file)]
    existing = _existing(folder)
    classes = _choose_classes(existing, options, sources[0])
    intake = Intake(options, classes, unit, unlabelled)

    found = [_summary(source, scan) for source in progress(sources, "Checking") for scan in intake.scans(source)]
    result = Imported(notes=list(intake.notes))
    header, renumbering = _numbering(found, classes, existing, options)
    if renumbering:
        pairs = ", ".join(f"{old} is {classes.names[new]}" for old, new in renumbering.items())
        result.notes.append(f"Labels were matched to the classes in order: {pairs}.")

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".import.lock"):
        if (existing := _existing(folder)) and (existing.classes, existing.header.config) != (classes, header.config):
            raise UserError(f"Another import has just given {folder} other classes.")
        new = _new_scans(found, existing, _last_share(found, validation))
        result.repeated = len(found) - len(new)
        index = max(existing.entries) + 1 if existing else 0
        for source in progress(list(dict.fromkeys(source for source, _ in new.values())), "Writing"):
            for scan in intake.scans(source):
                if scan.attributes["points_hash"] in new:
                    _, chosen = new.pop(scan.attributes["points_hash"])
                    labels = (
                        relabel(scan.labels, renumbering)
                        if renumbering and not scan.attributes[BY_NAME]
                        else scan.labels
                    )
                    write_scan(folder, index, replace(scan, labels=labels, split=chosen), header)
                    result.added[chosen] += 1
                    index += 1
    return result


def _summary(source: Source, scan: Scan) -> _Found:
    ids = frozenset(count_labels(scan.labels)) - {IGNORE}
    return _Found(source, scan.attributes["points_hash"], scan.attributes["labels_hash"], ids, scan.attributes[BY_NAME])


def _existing(folder: Path) -> Dataset | None:
    dataset = Dataset(folder) if list_scans(folder) else None
    if dataset and dataset.header.identity != IDENTITY:
        raise UserError(f"{folder} holds scans that were not imported. Import into a folder of its own.")
    return dataset


def _choose_classes(existing: Dataset | None, options: ReadOptions, first: Source) -> ClassSet:
    given = parse_classes(options.classes) if options.classes else None
    if existing and given and given != existing.classes:
        raise UserError(f"{existing.folder} has the classes {','.join(existing.classes.names)}. Leave out --classes.")
    if chosen := existing.classes if existing else given:
        return chosen
    cloud = None if is_dataset(first.path) else read_cloud(first.path, options)
    # A column of words names only the classes that this one scan shows.
    return cloud.classes if cloud and cloud.classes and cloud.labels_were == "named ids" else MOTOR


def _numbering(
    found: Sequence[_Found], classes: ClassSet, existing: Dataset | None, options: ReadOptions
) -> tuple[Header, dict[int, int]]:
    """Ids with gaps are renumbered if there is one for each of the user's own classes. The header remembers that."""
    header = existing.header if existing else Header(IDENTITY)
    used, plain = (
        sorted({label for scan in found if not scan.by_name for label in scan.ids}),
        list(range(len(classes.names))),
    )
    ids = tomllib.loads(header.config).get("label_ids", plain)
    own_classes = not any(classes.is_start_of(known) for known in CLASS_SETS.values())
    if options.label_map or options.label_colors:
        ids = plain
    elif not existing and own_classes and len(used) == len(plain) and used != plain and used[0] >= 0:
        ids, header = used, replace(header, config=tomli_w.dumps({"label_ids": used}))
    for scan in found:
        if unknown := sorted(scan.ids - set(plain if scan.by_name else ids)):
            known = ", ".join(f"{label} {name}" for label, name in zip(ids, classes.names, strict=True))
            raise UserError(
                f"{scan.source.path} has the label {', '.join(map(str, unknown[:8]))}, but the classes are {known}. "
                f"Pass --classes, or map it: --label-map={unknown[0]}=ignore"
            )
    return header, {} if ids == plain else dict(zip(ids, plain, strict=True))


def _last_share(found: Sequence[_Found], share: float) -> set[str]:
    ordered = sorted(found, key=lambda scan: natural_order(scan.source.path))
    training = [scan.points_hash for scan in ordered if scan.source.split in (None, "train")]
    count = min(max(1, round(share * len(training))), len(training) - 1) if share else 0
    return set(training[len(training) - count :])


def _held_scans(dataset: Dataset) -> dict[str, tuple[str, str, str]]:
    """Each scan's labels hash, split and file, by the hash of its points."""
    held = {}
    for index, entry in dataset.entries.items():
        with dataset.group(index) as group:
            held[group.attrs["points_hash"]] = group.attrs["labels_hash"], entry.split, entry.file
    return held


def _new_scans(
    found: Sequence[_Found], existing: Dataset | None, held_out: set[str]
) -> dict[str, tuple[Source, Split]]:
    """The scans to write, by the hash of their points. None may get two labellings, or be trained and tested on."""
    known, new = _held_scans(existing) if existing else {}, {}
    for scan in found:
        source = scan.source
        split: Split = "validation" if scan.points_hash in held_out else source.split or "train"
        if scan.points_hash not in known:
            known[scan.points_hash] = scan.labels_hash, split, str(source.path)
            new[scan.points_hash] = source, split
        labels_hash, known_split, where = known[scan.points_hash]
        if labels_hash != scan.labels_hash or (source.split and (known_split == "test") != (split == "test")):
            other = "with other labels" if labels_hash != scan.labels_hash else f"which is in {known_split}"
            raise UserError(f"{source.path} holds the same points as {where}, {other}. Remove one of the two.")
    return new
