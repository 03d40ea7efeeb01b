"""What a scene and a story share: they are saved to files, and they play in a notebook cell."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.files import PathLike, checked_path, prepare
from mlpviz.base.machine import one_blas_thread
from mlpviz.base.settings import OutputSettings
from mlpviz.export.film import SaveResult
from mlpviz.export.save import FILM_SUFFIXES, check_film, is_film
from mlpviz.scene.composition import drawing_lock
from mlpviz.scene.drawing import MOST_MOMENTS, STILL_SUFFIXES, png_of
from mlpviz.scene.film_layout import FilmLayout
from mlpviz.scene.saving import FilmOutput, player_html, write_films

_NOTEBOOK_BYTES = 1_950_000  # The player and the PNG together.


class ShownLayout(FilmLayout):
    """The layout behind a Scene or a Story, which does their work."""

    def result(self, at_epoch: float | None = None) -> str:
        """What the closing line says about it."""
        raise NotImplementedError

    def check(self, settings: OutputSettings) -> None:
        """Refuse, before any drawing, what should not be written."""
        raise NotImplementedError

    def write_still(self, path: PathLike, settings: OutputSettings) -> SaveResult:
        raise NotImplementedError

    def for_output(self, settings: OutputSettings) -> tuple[Self, OutputSettings]:
        """The layout to write with these settings, and the settings that are still to apply."""
        return self, settings

    def frames(self) -> Iterator[Array]:
        """Each frame as a (height, width, 3) RGB array."""
        for pixels in self.film.draw(range(len(self.film))):
            yield np.ascontiguousarray(pixels[..., :3])

    def save(self, path: PathLike, keywords: Mapping[str, Any]) -> SaveResult:
        """Write one file, with output settings as they were typed."""
        return write_all([SceneOutput(self, checked_path(path), OutputSettings.of(keywords))])[0]


Kept = TypeVar("Kept", bound=ShownLayout, covariant=True)


class HasLayout(Protocol[Kept]):
    """A Scene or a Story."""

    @property
    def _layout(self) -> Kept: ...


def layout_of(shown: HasLayout[Kept]) -> Kept:
    """The layout behind a Scene or a Story, which their users do not need to see."""
    return shown._layout


class CellOutput:
    """What a notebook shows of a layout: a player, and a PNG for readers that show no HTML."""

    def __init__(self, layout: FilmLayout) -> None:
        self._layout = layout

    @cached_property
    def png(self) -> bytes:
        """The last frame."""
        film = self._layout.film
        with drawing_lock, one_blas_thread():
            return png_of(next(film.draw([len(film) - 1])))

    @cached_property
    def html(self) -> str:
        room = max(_NOTEBOOK_BYTES - len(self.png) * 4 // 3, _NOTEBOOK_BYTES // 2)
        with drawing_lock, one_blas_thread():
            return player_html(self._layout, room)


class SceneOutput(NamedTuple):
    """A file to write. A film that `keeps_size` gives up snapshots first, if bytes are short."""

    layout: ShownLayout
    path: PathLike
    settings: OutputSettings
    keeps_size: bool = False


def write_all(outputs: Sequence[SceneOutput], says_changes: bool = True) -> list[SaveResult]:
    """Films of one layout are drawn once for all."""
    chosen = [output.layout.for_output(output.settings) for output in outputs]
    outputs = [
        output._replace(layout=layout, settings=settings)
        for output, (layout, settings) in zip(outputs, chosen, strict=True)
    ]
    for layout, path, settings, _ in outputs:
        layout.check(settings)
        check_output(path, layout.film.size, len(layout.film), settings, bool(layout.film.cues))
    moving = [FilmOutput(*out) for out in outputs if is_film(out.path)]
    with drawing_lock, one_blas_thread():
        films = iter(write_films(moving, says_changes))
        return [
            next(films) if is_film(path) else layout.write_still(path, settings)
            for layout, path, settings, _ in outputs
        ]


def check_output(
    path: PathLike,
    size: tuple[int, int],
    frames: int | None,
    output: OutputSettings,
    has_cues: bool,
) -> None:
    """Refuse what could not be written, before any long work."""
    if is_film(path):
        if output.transparent or output.at_epoch:
            wrong = option("transparent", True) if output.transparent else option("at_epoch")
            raise MlpvizError(
                f"{wrong} is for stills, and {path} is a film. Save a PNG, SVG or PDF."
            )
        check_film(path, size, frames, output, has_cues)
        return
    if Path(path).suffix.lower() not in STILL_SUFFIXES:
        raise unknown("format", Path(path).suffix or str(path), [*FILM_SUFFIXES, *STILL_SUFFIXES])
    if len(output.at_epoch or ()) > MOST_MOMENTS:
        raise MlpvizError(f"{option('at_epoch')} takes at most {MOST_MOMENTS} epochs.")
    prepare(path)
