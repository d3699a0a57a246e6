"""The kernel that turns lines of text into numbers. It exists for speed and for decimal commas."""

import numpy as np

from motorforge.jit import kernel

DONE, NOT_A_NUMBER, WRONG_LENGTH, MIXED_MARKS = range(4)
MISSING_WORDS = ("nan", "inf", "infinity", "nan(ind)", "1.#qnan", "1.#ind", "1.#inf", "na", "n/a", "#n/a", "null")
SPAN = 1 << 24
"""A cell of text is returned as start * SPAN + length."""

_TAB, _NEWLINE, _SPACE, _QUOTE, _HASH, _PLUS, _COMMA, _MINUS, _POINT, _SLASH, _ZERO, _NINE = b'\t\n "#+,-./09'
_A, _Z, _E, _APOSTROPHE = b"AZe'"
_LOWER = 32
_WORDS = np.array([list(word.encode().ljust(9, b"\0")) for word in MISSING_WORDS], np.uint8)
_POWERS = np.array([float(f"1e{power}") for power in range(309)])


@kernel
def _halves(value: float) -> tuple[float, float]:
    spread = value * 134217729.0
    high = spread - (spread - value)
    return high, value - high


@kernel
def _scaled(digits: int, exponent: int) -> float:
    """digits * 10 ** exponent."""
    if exponent >= 0:
        return digits * _POWERS[min(exponent, 308)]
    if exponent < -290:
        return digits / 1e290 / _POWERS[min(-exponent - 290, 308)]
    power = _POWERS[-exponent]
    value = digits / power
    if digits < 2**53:
        return value
    # Long numbers were rounded twice. Dekker's exact product gives the remainder that puts the last bit right.
    (a, b), (c, d), product = _halves(value), _halves(power), value * power
    error = ((a * c - product) + a * d + b * c) + b * d
    return value + ((float(digits) - product) - error + (digits - int(float(digits)))) / power


@kernel
def _means_missing(text: np.ndarray, start: int, end: int) -> bool:
    start += text[start] == _MINUS or text[start] == _PLUS
    if end - start >= _WORDS.shape[1]:
        return False
    for word in range(len(_WORDS)):
        at = start
        while at < end and text[at] | _LOWER == _WORDS[word, at - start] | _LOWER:
            at += 1
        if at == end and _WORDS[word, end - start] == 0:
            return True
    return False


@kernel
def _thousands_groups(text: np.ndarray, at: int, closer: int) -> int:
    """How many groups like the `.234` of 1.234,5 follow. Only a decimal mark after them makes them certain."""
    mark, groups = text[at], 0
    if mark not in (_POINT, _COMMA, _SPACE, _APOSTROPHE):
        return 0
    while text[at] == mark and groups < 5:
        for place in range(at + 1, at + 4):
            if not _ZERO <= text[place] <= _NINE:
                return 0
        at, groups = at + 4, groups + 1
    return groups if text[at] in (_POINT, _COMMA) and text[at] != mark and text[at] != closer else 0


@kernel
def _starts_comment(text: np.ndarray, at: int) -> bool:
    if text[at] == _SLASH:
        return text[at + 1] == _SLASH
    # A spreadsheet's #N/A and #VALUE! are cells.
    return not (_A <= text[at + 1] <= _Z and (_A <= text[at + 2] <= _Z or text[at + 2] == _SLASH))


@kernel
def parse_lines(
    text: np.ndarray, separator: int, is_text: np.ndarray, mark: int, values: np.ndarray
) -> tuple[int, int, int, int, int]:
    """Fill `values` (columns, rows) from bytes that end in a newline, until either runs out.

    A space as `separator` means any run of blanks. `mark` is the decimal mark seen so far, or 0.
    Returns status, rows read, the start and end of where it stopped, and the mark.
    """
    columns, capacity = values.shape
    at = row = 0
    while at < len(text) and row < capacity:
        line, column, filled = at, 0, 0
        while True:
            while text[at] == _SPACE or (text[at] == _TAB and separator != _TAB):
                at += 1
            byte = text[at]
            if column == 0 and byte in (_HASH, _SLASH) and _starts_comment(text, at):
                while text[at] != _NEWLINE:
                    at += 1
            if text[at] == _NEWLINE and separator == _SPACE:
                break
            quoted = text[at] == _QUOTE
            at += quoted
            start, closer = at, _QUOTE if quoted else separator

            negative = text[at] == _MINUS
            at += negative or text[at] == _PLUS
            digits = exponent = 0
            first = at
            # An unsigned index saves numba's test for a negative one.
            while _ZERO <= text[np.uint64(at)] <= _NINE:
                if digits < 9 * 10**17:
                    digits = digits * 10 + (text[np.uint64(at)] - _ZERO)
                else:
                    exponent += 1
                at += 1
            valid, own_mark = at > first, 0
            if 0 < at - first <= 3 and text[at] != closer and at + 4 < len(text) and not _ZERO <= text[at + 4] <= _NINE:
                for _ in range(_thousands_groups(text, at, closer)):
                    for place in range(at + 1, at + 4):
                        digits = digits * 10 + (text[place] - _ZERO)
                    at += 4
            if text[at] == _POINT or (text[at] == _COMMA and closer != _COMMA and _ZERO <= text[at + 1] <= _NINE):
                own_mark = text[at]
                at += 1
                while _ZERO <= text[np.uint64(at)] <= _NINE:
                    if digits < 9 * 10**17:
                        digits = digits * 10 + (text[np.uint64(at)] - _ZERO)
                        exponent -= 1
                    valid = True
                    at += 1
            if valid and text[at] | _LOWER == _E:
                sign = -1 if text[at + 1] == _MINUS else 1
                at += 2 if text[at + 1] == _MINUS or text[at + 1] == _PLUS else 1
                power, valid = 0, False
                while _ZERO <= text[at] <= _NINE:
                    power, valid = min(power * 10 + (text[at] - _ZERO), 9999), True
                    at += 1
                exponent += sign * power

            number_end = at
            while text[at] != closer and text[at] != _NEWLINE and not (closer == _SPACE and text[at] == _TAB):
                at += 1
            end = at
            while end > number_end and (text[end - 1] == _SPACE or text[end - 1] == _TAB):
                end -= 1

            value = np.nan
            if column < columns and is_text[column]:
                value = start * SPAN + (end - start)
            elif valid and end == number_end:
                value = -_scaled(digits, exponent) if negative else _scaled(digits, exponent)
                if own_mark and mark and own_mark != mark:
                    return MIXED_MARKS, row, start, end, mark
                mark = own_mark or mark
            elif end > start and not _means_missing(text, start, end):
                return NOT_A_NUMBER, row, start, end, mark
            if column < columns:
                values[column, row] = value
            column += 1
            filled = column if end > start else filled

            if quoted:
                at += text[at] == _QUOTE
                while text[at] == _SPACE and separator != _SPACE:
                    at += 1
            if text[at] == _NEWLINE:
                break
            at += text[at] == separator
        if filled and (column < columns or filled > columns):
            return WRONG_LENGTH, row, line, at, mark
        row += filled > 0
        at += 1
    return DONE, row, at, at, mark
