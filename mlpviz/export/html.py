"""The player's markup, written a frame at a time: alone for a notebook, or as a whole page."""

import json
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from mlpviz.base.arrays import Array
from mlpviz.export.animated import DeltaEncoder, still_webp
from mlpviz.export.film import EncodePlan, SaveResult, feed

# For each quality level. A jump replays the patches since the last whole frame.
_WHOLE_EVERY = (10, 20, 30)
_WIDTHS_IN_TEXT = (540, 720)  # CSS pixels: from legible to leaving room for the notebook.


def write_page(plan: EncodePlan, frames: Iterable[Array], draft: Path) -> SaveResult:
    page = _asset("page.html").replace("$player", _asset("player.html"))
    return _write(plan, frames, draft, page, plan.film.size[0])


def is_replaceable(path: Path) -> bool:
    """False for a web page that is not an mlpviz player."""
    with path.open("rb") as file:
        opening = file.read(100_000)
    return b'<body class="mlpviz-page">' in opening or b"<" not in opening


def write_fragment(plan: EncodePlan, frames: Iterable[Array], draft: Path) -> SaveResult:
    width, height = plan.size
    least, most = _WIDTHS_IN_TEXT
    shown = min(max(width, least), most * width // max(height, width * 3 // 4), plan.film.size[0])
    return _write(plan, frames, draft, _asset("player.html"), shown)


def _write(
    plan: EncodePlan, frames: Iterable[Array], draft: Path, markup: str, width: int
) -> SaveResult:
    film, deltas = plan.film, DeltaEncoder(plan)
    whole_every = _WHOLE_EVERY[plan.level]
    dropped = f"{len(plan):,} of {len(film):,} snapshots, to keep this small"
    fields = {
        "style": _asset("player.css"),
        "script": _asset("player.js"),
        "title": escape(film.title or "mlpviz"),
        "alt": escape(film.alt or film.title or "A neural network learning"),
        "caption": escape(film.captions[plan.positions[-1]]),
        "notice": dropped if len(plan) < len(film) else "",
        "width": plan.size[0],
        "height": plan.size[1],
        "shown_width": width,
        "captions": _script_safe([film.captions[position] for position in plan.positions]),
        "seconds": float(plan.timing.seconds),
        "hold": float(plan.timing.hold),
        "whole_every": whole_every,
    }
    before, after = (Template(part) for part in markup.split("$patches"))

    # Plain ASCII reads the same in a page of any encoding, and its length is its size.
    with draft.open("w", encoding="ascii", errors="xmlcharrefreplace", newline="") as file:

        def add(numbered: tuple[int, Array]) -> None:
            index, frame = numbered
            last = index == len(plan) - 1
            left, top, picture = deltas.show(frame, whole=last or index % whole_every == 0)
            data = b64encode(still_webp(picture, plan.level)).decode()
            if last:  # It is an ordinary image, which shows where scripts are not run.
                file.write(after.substitute(fields, poster=data))
            else:
                file.write(f'{"," if index else ""}[{left},{top},"{data}"]')

        file.write(before.substitute(fields))
        feed(add, enumerate(frames))
    seconds = float(plan.timing.seconds + plan.timing.hold)
    return SaveResult(draft, draft.stat().st_size, plan.size, len(plan), seconds)


def _asset(name: str) -> str:
    return files("mlpviz.export").joinpath("web", name).read_text(encoding="utf-8")


def _script_safe(value: object) -> str:
    """JSON in which no text can close the script element or open a comment."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
