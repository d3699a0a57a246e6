"""The error that commands and panels show without a traceback."""

import difflib
from collections.abc import Iterable


class UserError(ValueError):
    """A mistake in the user's input. The message names the file or field and, where it can, the fix."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The sentence that follows a complaint about an unknown word."""
    known = list(known)
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(known)}."
