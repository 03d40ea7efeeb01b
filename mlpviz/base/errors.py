"""The error that users see, and the pieces its messages are made of."""

import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mlpviz.base.words import escaped

on_command_line: ContextVar[bool] = ContextVar("on_command_line", default=False)
# What other libraries call our settings.
_OTHER_NAMES = {
    "learning_rate": "lr",
    "hidden_layer_sizes": "hidden",
    "layers": "hidden",
    "max_iter": "epochs",
    "random_state": "seed",
}


class MlpvizError(ValueError):
    """A problem that you can fix. The message names the cause and the remedy.

    It is a kind of ValueError.

    Examples
    --------
    >>> try:
    ...     mv.train(mv.datasets.load("xor"), lr=-1)
    ... except mv.MlpvizError as error:
    ...     print(error)
    lr must be a number above 0; got -1.
    """

    def __str__(self) -> str:
        return escaped(super().__str__(), keep="\n")


def option(name: str, value: object = None) -> str:
    """Spell a setting as this user would type it: `--lr 0.1` in a shell, `lr=0.1` in Python."""
    if not on_command_line.get():
        return name if value is None else f"{name}={value!r}"
    flag = name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"--{flag} {quoted(text)}"


def quoted(text: str) -> str:
    """As one word of this system's shell. The cmd of Windows has no single quotes."""
    word = shlex.quote(text)
    if sys.platform == "win32" and word != text:
        return '"' + text.replace('"', '""') + '"'
    return word


def unknown(kind: str, given: object, choices: Iterable[str]) -> MlpvizError:
    """The error for a name that is not on a list, with the nearest match."""
    from difflib import get_close_matches

    names = list(choices)
    typed = str(given).lower()
    near = get_close_matches(_OTHER_NAMES.get(typed, typed), names, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    if not near or len(names) <= 16:
        hint += f" Choose from: {listing(names, 40)}."
    return MlpvizError(f"Unknown {kind} {given!r}.{hint}")


@contextmanager
def naming_chapter(number: int, title: object = "") -> Iterator[None]:
    """Say in which chapter a mistake lies."""
    try:
        yield
    except MlpvizError as error:
        raise MlpvizError(f"Chapter {number}{f' ({title})' if title else ''}: {error}") from None


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names joined by commas, cut short after `most`."""
    texts = [escaped(str(name)) for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
