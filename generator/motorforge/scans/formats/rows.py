"""Lines of numbers become columns, a block at a time, so that the text is never in memory as a whole."""

import io
import os
import sys
from collections.abc import Generator, Sequence
from typing import BinaryIO

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.formats import numbers
from motorforge.scans.formats.table import MAX_POINTS, check_size

_BLOCK = 1 << 18
_MAX_LINE = 1 << 16


def text_blocks(stream: BinaryIO) -> Generator[str, None, None]:
    """Whole lines, each ending in a plain newline."""
    with io.TextIOWrapper(stream, "utf-8-sig", "replace") as text:
        while block := text.read(_BLOCK):
            rest = text.readline(_MAX_LINE)
            if len(rest) == _MAX_LINE or "\0" in block:
                raise UserError("this is not a table in UTF-8 text. It is binary or damaged, or saved as UTF-16.")
            block = (block + rest).replace("\N{MINUS SIGN}", "-").replace("\N{NO-BREAK SPACE}", " ")
            yield block if block.endswith("\n") else block + "\n"


def read_rows(
    stream: BinaryIO,
    is_text: Sequence[bool],
    *,
    separator: str = " ",
    skip: int = 0,
    limit: int = MAX_POINTS + 1,
    first_line: int = 1,
) -> list[np.ndarray]:
    """One array per column: float32 if that loses nothing, else float64, and objects for text.

    Skips `skip` lines and stops after `limit` rows. Errors count lines from `first_line`.
    """
    remaining = os.fstat(stream.fileno()).st_size - stream.tell()
    columns = [np.empty(0, object if text else np.float32) for text in is_text]
    line, total, mark = first_line, 0, 0
    for block in text_blocks(stream):
        if skip:
            *skipped, block = block.split("\n", skip)
            skip, line = skip - len(skipped), line + len(skipped)
        data = block.encode()
        text = np.frombuffer(data, np.uint8)
        lines = int(np.count_nonzero(text == ord("\n")))
        values = np.empty((len(columns), min(lines, limit - total, len(data) // len(columns) + 1)))
        status, rows, start, end, mark = numbers.parse_lines(text, ord(separator), np.array(is_text), mark, values)
        if status != numbers.DONE:
            raise _complaint(status, line + data.count(b"\n", 0, start), data[start:end], len(columns))
        line, remaining = line + lines, max(0, remaining - len(data))
        check_size(total + rows)
        if total + rows > len(columns[0]):
            capacity = min(limit, total + rows + max(total // 8, int(1.05 * remaining * rows / len(data))))
            for place, column in enumerate(columns):
                columns[place] = _grown(column, total, capacity)
        for place, new in enumerate(values[:, :rows]):
            columns[place] = _stored(columns[place], total, _words(data, new) if is_text[place] else new)
        total += rows
        if total == limit:
            break
    for column in columns:
        column.resize(total, refcheck=False)
    return columns


def _grown(column: np.ndarray, filled: int, capacity: int) -> np.ndarray:
    longer = np.empty(capacity, column.dtype)
    longer[:filled] = column[:filled]
    return longer


def _stored(column: np.ndarray, start: int, new: np.ndarray) -> np.ndarray:
    window = slice(start, start + len(new))
    with np.errstate(over="ignore"):
        column[window] = new
    if column.dtype != np.float32 or np.isnan(new[column[window] != new]).all():
        return column
    wider = _grown(column[:start].astype(np.float64), start, len(column))
    wider[window] = new
    return wider


def _words(data: bytes, spans: np.ndarray) -> np.ndarray:
    cells = (divmod(int(span), numbers.SPAN) for span in spans)
    return np.array([sys.intern(data[start : start + length].decode()) for start, length in cells], object)


def _complaint(status: int, line: int, found: bytes, columns: int) -> UserError:
    shown = repr(found.decode(errors="replace")[:80])
    if status == numbers.WRONG_LENGTH:
        return UserError(f"line {line} should hold {columns} values, but is {shown}. Is the file truncated or damaged?")
    if status == numbers.MIXED_MARKS:
        return UserError(
            f"line {line}: {shown} has another decimal mark than the numbers before it. "
            "Use points or commas throughout, and no thousands separators."
        )
    return UserError(f"line {line}: {shown} is not a plain number. Remove text and units from the values.")
