"""Panels bound to one or more runs, with a theme and a size."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.files import PathLike, prepare
from mlpviz.base.machine import one_blas_thread
from mlpviz.base.settings import OutputSettings, PictureSettings, takes
from mlpviz.data.dataset import Dataset
from mlpviz.export.film import SaveResult
from mlpviz.export.save import FILM_SUFFIXES, check_film, is_film, write_film
from mlpviz.network.network import Network
from mlpviz.run.run import Run
from mlpviz.scene import stills
from mlpviz.scene.comparison import Comparison, Sheet
from mlpviz.scene.composition import Composition, drawing_lock
from mlpviz.scene.frames import film_of
from mlpviz.scene.morph import Morph
from mlpviz.scene.single import Single
from mlpviz.scene.subjects import view_of

if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation

Subject = Run | Network | Dataset | Mapping[str, Run] | Mapping[str, Mapping[str, Run]]
_NOTEBOOK_BYTES = 1_800_000


class Scene:
    """What to draw and how. As the last line of a notebook cell, it plays.

    `subject` is a Run; a Network, with `data` or as a diagram alone; a Dataset alone; or runs by
    name, to compare. The keywords are the picture settings, such as `panels`, `size` and `theme`.
    """

    @takes(PictureSettings)
    def __init__(self, subject: Subject, data: Dataset | None = None, **settings: Any) -> None:
        self._subject, self._data, self._settings = subject, data, settings
        with drawing_lock, one_blas_thread():
            self._composition = _compose(subject, data, PictureSettings.of(settings))
        self._film = film_of(self._composition)

    @property
    def size(self) -> tuple[int, int]:
        return self._composition.size

    @property
    def epochs(self) -> Sequence[float]:
        """The epoch of each frame."""
        return self._composition.epochs

    @property
    def alt(self) -> str:
        """A description for readers who cannot see the picture."""
        return self._composition.alt

    def __len__(self) -> int:
        return len(self._film)

    def result(self, at_epoch: float | None = None) -> str:
        """The accuracy that a frame shows, in words."""
        return self._composition.result(self._composition.position_at(at_epoch))

    def restyled(self, **settings: Any) -> Scene:
        """The same scene with some picture settings changed."""
        return Scene(self._subject, self._data, **(self._settings | settings))

    def frames(self) -> Iterator[Array]:
        """One (height, width, 3) RGB array for each snapshot."""
        for pixels in self._film.draw(range(len(self))):
            yield np.ascontiguousarray(pixels[..., :3])

    def figure(self, at_epoch: float | Sequence[float] | None = None) -> Figure:
        """A matplotlib figure of the nearest snapshot, or of the last. Several make a filmstrip."""
        moments = OutputSettings.of({"at_epoch": at_epoch}).at_epoch or ()
        if len(moments) > 1:
            return stills.figure_at(self._composition.strip(moments), 0)
        position = self._composition.position_at(moments[0] if moments else None)
        return stills.figure_at(self._composition, position)

    def animation(self, fps: float = 20) -> FuncAnimation:
        """The frames as a matplotlib animation, whose artists are updated in place."""
        from matplotlib.animation import FuncAnimation

        figure, show = self._composition.build()

        def advance(position: int) -> list[Any]:
            with figure.styled():
                show(position)
            return []

        return FuncAnimation(figure, advance, len(self), interval=1000 / fps)

    @takes(OutputSettings)
    def save(self, path: PathLike, **settings: Any) -> SaveResult:
        """Write a film or a still, whole or not at all. The suffix picks the format."""
        output = OutputSettings.of(settings)
        check_output(path, self.size, len(self), output)
        with drawing_lock, one_blas_thread():
            if is_film(path):
                return write_film(self._film, path, output)
            return stills.write_still(self._composition, path, output)

    def __repr__(self) -> str:
        width, height = self.size
        return f"<Scene {self._composition.title!r}: {len(self)} frames of {width}x{height}>"

    def _repr_html_(self) -> str:
        return self._player

    @cached_property
    def _player(self) -> str:
        from mlpviz.export.save import player_html

        with drawing_lock, one_blas_thread():
            return player_html(self._film, OutputSettings(), _NOTEBOOK_BYTES)


def check_output(
    path: PathLike, size: tuple[int, int], frames: int | None, output: OutputSettings
) -> None:
    """Refuse what could not be written, before any long work."""
    if is_film(path):
        if output.transparent or output.at_epoch:
            wrong = option("transparent", True) if output.transparent else option("at_epoch")
            raise MlpvizError(
                f"{wrong} is for stills, and {path} is a film. Save a PNG, SVG or PDF."
            )
        check_film(path, size, frames, output)
        return
    if Path(path).suffix.lower() not in stills.STILL_SUFFIXES:
        raise unknown(
            "format", Path(path).suffix or str(path), [*FILM_SUFFIXES, *stills.STILL_SUFFIXES]
        )
    if len(output.at_epoch or ()) > stills.MOST_MOMENTS:
        raise MlpvizError(f"{option('at_epoch')} takes at most {stills.MOST_MOMENTS} epochs.")
    prepare(path)


def _compose(subject: Any, data: Dataset | None, picture: PictureSettings) -> Composition:
    if not isinstance(subject, Mapping):
        view = view_of(subject, data, picture)
        return Morph(view) if picture.morph else Single(view)
    if picture.morph:
        raise MlpvizError(f"{option('morph', True)} shows one run at a time.")
    is_nested = bool(subject) and all(isinstance(runs, Mapping) for runs in subject.values())
    return Sheet(subject, picture) if is_nested else Comparison(subject, picture)
