"""The error that users see as one line, without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Files, settings or data that cannot be used. The message names the place and the cause."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return "; did you mean 'x'?" for the nearest known name, or nothing if none is near."""
    by_folded_name = {str(option).casefold(): str(option) for option in known}
    near = get_close_matches(name.casefold(), by_folded_name, n=1)
    return f"; did you mean {by_folded_name[near[0]]!r}?" if near else ""


@contextmanager
def about(place: object) -> Iterator[None]:
    """Name the file in refusals that come from code that does not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
