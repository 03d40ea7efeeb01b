"""The player's markup, written a frame at a time: alone for a notebook, or as a whole page."""

import json
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from mlpviz.base.arrays import Array
from mlpviz.export.overlap import feed
from mlpviz.export.patches import Screen
from mlpviz.export.take import Take
from mlpviz.export.webp import still_webp
from mlpviz.export.written import Written

# For each step of loss. A jump replays the patches since the last whole frame.
_WHOLE_EVERY = (10, 20, 30)
_WIDTHS_IN_TEXT = (540, 720)  # CSS pixels: from legible to leaving room for the notebook.


def write_page(take: Take, frames: Iterable[Array], draft: Path) -> Written:
    page = _asset("page.html").replace("$player", _asset("player.html"))
    return _write(take, frames, draft, page, take.film.size[0])


def is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return b'<body class="mlpviz-page">' in file.read(100_000)


def write_fragment(take: Take, frames: Iterable[Array], draft: Path) -> Written:
    width, height = take.size
    least, most = _WIDTHS_IN_TEXT
    shown = min(max(width, least), most * width // max(height, width * 3 // 4), take.film.size[0])
    return _write(take, frames, draft, _asset("player.html"), shown)


def _write(take: Take, frames: Iterable[Array], draft: Path, markup: str, width: int) -> Written:
    film, screen = take.film, Screen(take)
    whole_every = _WHOLE_EVERY[take.loss]
    dropped = f"{len(take):,} of {len(film):,} snapshots, to keep this small"
    fields = {
        "style": _asset("player.css"),
        "script": _asset("player.js"),
        "title": escape(film.title or "mlpviz"),
        "alt": escape(film.alt or film.title or "A neural network learning"),
        "caption": escape(film.captions[take.positions[-1]]),
        "notice": dropped if len(take) < len(film) else "",
        "width": take.size[0],
        "height": take.size[1],
        "shown_width": width,
        "captions": _script_safe([film.captions[position] for position in take.positions]),
        "seconds": float(take.timing.seconds),
        "hold": float(take.timing.hold),
        "whole_every": whole_every,
    }
    before, after = (Template(part) for part in markup.split("$patches"))

    # Plain ASCII reads the same in a page of any encoding, and its length is its size.
    with draft.open("w", encoding="ascii", errors="xmlcharrefreplace", newline="") as file:

        def add(numbered: tuple[int, Array]) -> None:
            index, frame = numbered
            last = index == len(take) - 1
            left, top, picture = screen.show(frame, whole=last or index % whole_every == 0)
            data = b64encode(still_webp(picture, take.loss)).decode()
            if last:  # It is an ordinary image, which shows where scripts are not run.
                file.write(after.substitute(fields, poster=data))
            else:
                file.write(f'{"," if index else ""}[{left},{top},"{data}"]')

        file.write(before.substitute(fields))
        feed(add, enumerate(frames))
    seconds = float(take.timing.seconds + take.timing.hold)
    return Written(draft, draft.stat().st_size, take.size, len(take), seconds)


def _asset(name: str) -> str:
    return files("mlpviz.export").joinpath("web", name).read_text(encoding="utf-8")


def _script_safe(value: object) -> str:
    """JSON in which no text can close the script element or open a comment."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
