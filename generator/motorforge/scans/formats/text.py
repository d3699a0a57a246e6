"""Text tables (xyz, csv, txt, pts, asc, BlenSor's numpy): finding the separator, the header and the first row."""

import csv
import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.formats.names import AXES, LABEL_NAMES, canonical, unique_names, unit_in
from motorforge.scans.formats.numbers import MISSING_WORDS
from motorforge.scans.formats.rows import read_rows, text_blocks
from motorforge.scans.formats.table import MAX_COLUMNS, Table, check_count, unnamed_table

_SEPARATORS = (";", ",", "\t", "|", " ")
_GROUPED = r"\d{1,3}(([ '.]\d{3})+,|([ ',]\d{3})+\.)\d+"
_MISSING = "|".join(map(re.escape, MISSING_WORDS))
_NUMBER = re.compile(rf"[+-]?((\d+(\.\d*|,\d+)?|[.,]\d+)(e[+-]?\d+)?|{_GROUPED}|{_MISSING})", re.IGNORECASE)
_COMMENT = re.compile(r"\s*(//|#(?![A-Z][A-Z/]))")
_LINES_INSPECTED = 200
_LONGEST_INSPECTED = 100_000

Row = list[str]


def read_text(path: Path) -> Table:
    lines = _first_lines(path)
    separator = max(_SEPARATORS, key=lambda separator: _agreeing_rows(lines, separator))
    rows = [[] if _COMMENT.match(line) else _cells(line, separator) for line in lines]
    data = [row for row in rows if _count_numbers(row) >= 3]
    if not data:
        example = next((f", such as {line[:80]!r}" for line in reversed(lines) if line.strip()), "")
        raise UserError(f"it holds no points: its lines{example}, are not three or more plain numbers, x y z.")
    width = Counter(map(len, data)).most_common(1)[0][0]
    if width > MAX_COLUMNS:
        raise UserError(f"a line holds {width:,} values. Write one point a line.")
    data = [row for row in data if len(row) == width]
    is_text = [any(cells) and not any(map(_NUMBER.fullmatch, cells)) for cells in zip(*data, strict=True)]

    first = next(place for place, row in enumerate(rows) if _is_data(row, is_text))
    names = _header(lines[:first], separator, data[0])
    if names is None and _is_numbered_header(rows[first], data[1:]):
        is_text[0], first = not rows[first][0], first + 1
        names, named = rows[first - 1], False
    else:
        named = names is not None
    if names is None and separator == ",":
        _refuse_split_decimals(data)

    with path.open("rb") as stream:
        columns = read_rows(stream, is_text, separator=separator, skip=first)
    counts = [cells for row in rows[:first] if (cells := list(filter(None, row))) and all(map(str.isdecimal, cells))]
    if counts and len(counts[-1]) <= 2:
        check_count(math.prod(map(int, counts[-1])), len(columns[0]))

    if names is None:
        kept = [place for place in range(width) if any(row[place] for row in data) or _has_values(columns[place])]
        return unnamed_table(columns[place] for place in kept)
    table = {name: column for name, column in zip(unique_names(names), columns, strict=False) if name}
    if not named:
        return unnamed_table(table.values())
    units = {unit_in(name) for name in names if canonical(name) in AXES} - {None}
    if len(units) > 1:
        raise UserError("the header gives x, y and z different units.")
    return Table(table, unit=next(iter(units), None))


def read_column(path: Path) -> np.ndarray:
    """One number or one word a line, below an optional heading."""
    lines = _first_lines(path)
    filled = [(place, word) for place, line in enumerate(lines) if (word := line.strip(' \t"'))]
    headed = bool(filled) and canonical(filled[0][1]) in LABEL_NAMES
    is_text = bool(filled) and not any(_NUMBER.fullmatch(word) for _, word in filled)
    with path.open("rb") as stream:
        return read_rows(stream, [is_text], separator=";", skip=filled[0][0] + 1 if headed else 0)[0]


def _first_lines(path: Path) -> list[str]:
    with path.open("rb") as stream, closing(text_blocks(stream)) as blocks:
        lines = next(blocks, "").split("\n")
    # A camera's first rows often hold nothing, so some later ones follow.
    later = lines[_LINES_INSPECTED :: 1 + len(lines) // _LINES_INSPECTED]
    return [line[:_LONGEST_INSPECTED] for line in lines[:_LINES_INSPECTED] + later]


def _cells(line: str, separator: str) -> Row:
    line = line.replace("\t", " ").strip() if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _count_numbers(row: Row) -> int:
    return sum(map(bool, map(_NUMBER.fullmatch, row)))


def _has_values(column: np.ndarray) -> bool:
    return not np.isnan(column).all()


def _agreeing_rows(lines: Sequence[str], separator: str) -> tuple[int, int]:
    """How many lines the separator cuts into equally many cells, and how few of those cells are not numbers."""
    lengths, words = Counter[int](), 0
    for row in (_cells(line, separator) for line in lines):
        if len(row) >= 3 and (numbers := _count_numbers(row)) >= 3:
            lengths[len(row)] += 1
            words += len(row) - row.count("") - numbers
    return max(lengths.values(), default=0), -words


def _is_data(row: Row, is_text: Sequence[bool]) -> bool:
    """Tell rows, even damaged ones, from titles and count lines. A damaged row must be refused, not skipped."""
    cells, numbers = list(filter(None, row)), _count_numbers(row)
    if len(cells) <= 2 and all(map(str.isdecimal, cells)):
        return len(cells) == 1 and len(row) > 3 and not row[0]  # Empty x, y and z, and a label.
    return numbers == len(cells) or (numbers >= 2 and len(row) == len(is_text))


def _header(lines: Sequence[str], separator: str, row: Row) -> Row | None:
    """The column names among the lines above the data."""
    filled = max(place for place, cell in enumerate(row, 1) if cell)
    fitting = None
    for line in reversed(lines):
        line = line.lstrip("#/% ")
        spaced = re.sub(r"\s+(?=[\[(])", "", line)  # Keeps `x [mm]` in one piece.
        for names in (_cells(line, separator), _cells(re.sub("[,;]", " ", spaced), " ")):
            fits = len(names) >= filled and not any(names[len(row) :])
            if fits and set(AXES) <= set(map(canonical, names)):
                return names[: len(row)]
            if fits and separator != " " and sum(map(bool, names)) >= 3 and separator in line:
                fitting = names[: len(row)]
        if [canonical(name) for name in names[:3]] == list(AXES):
            cause = " Are commas used both as separator and as decimal mark?" if separator == "," else ""
            raise UserError(f"the header names {len(names)} columns, but the rows hold {filled} values.{cause}")
        if separator == " " and fits and len(set(AXES) & set(map(canonical, names))) == 2:
            fitting = names
    return fitting


def _is_numbered_header(row: Row, others: Sequence[Row]) -> bool:
    """pandas names columns 0, 1, 2, after an empty name for its index."""
    names = row[1:] if not row[0] else row
    fractions = any("." in cell for other in others for cell in other[1:3])
    return fractions and names == [str(place) for place in range(len(names))]


def _refuse_split_decimals(data: Sequence[Row]) -> None:
    whole = all("." not in cell and "," not in cell for row in data for cell in row)
    if whole and len(data[0]) >= 6 and all(cell.isdecimal() for row in data for cell in row[1:6:2]):
        raise UserError(
            f"'{','.join(data[0][:6])}' could be six whole numbers, or three with decimal commas. "
            "Save it with semicolons between values, or add a header line that names each column."
        )
