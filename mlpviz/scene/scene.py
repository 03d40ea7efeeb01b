"""Panels bound to one or more runs, with a theme and a size."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from matplotlib.figure import Figure

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.files import PathLike, prepare
from mlpviz.base.machine import one_blas_thread
from mlpviz.base.settings import OutputSettings, PictureSettings, parsed, takes
from mlpviz.data.dataset import Dataset
from mlpviz.export.film import Film, SaveResult
from mlpviz.export.save import FILM_SUFFIXES, check_film, is_film
from mlpviz.network.network import Network
from mlpviz.panels import View
from mlpviz.recording.trained import ModelOptions, TrainedModel
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.scene.composition import Composition, drawing_lock
from mlpviz.scene.drawing import (
    MOST_MOMENTS,
    STILL_SUFFIXES,
    figure_at,
    png_of,
    write_still,
)
from mlpviz.scene.film_layout import COLUMN_WIDTH, FilmLayout
from mlpviz.scene.saving import FilmOutput, player_html, write_films
from mlpviz.scene.story.narration import Narrated
from mlpviz.scene.subjects import Subject, composition_of

if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation

_NOTEBOOK_BYTES = 1_950_000  # The player and the PNG together.


class Playable:
    """What a scene and a story share: they are saved, and they play in a notebook cell."""

    layout: FilmLayout

    @property
    def film(self) -> Film:
        return self.layout.film

    def result(self, at_epoch: float | None = None) -> str:
        raise NotImplementedError

    def check(self, settings: OutputSettings) -> None:
        """Refuse, before any drawing, what should not be written."""
        raise NotImplementedError

    def write_still(self, path: PathLike, settings: OutputSettings) -> SaveResult:
        raise NotImplementedError

    def _for_notebook(self) -> FilmLayout:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.film)

    def frames(self) -> Iterator[Array]:
        """One (height, width, 3) RGB array for each snapshot."""
        for pixels in self.film.draw(range(len(self))):
            yield np.ascontiguousarray(pixels[..., :3])

    @takes(OutputSettings)
    def save(self, path: PathLike, **settings: Any) -> SaveResult:
        """Write a film or a still, whole or not at all. The suffix picks the format."""
        return self.write(path, OutputSettings.of(settings))

    def write(self, path: PathLike, output: OutputSettings) -> SaveResult:
        """`save`, with settings that are checked already."""
        return write_all([SceneOutput(self, path, output)])[0]

    def _repr_html_(self) -> str:
        return self._player

    def _repr_png_(self) -> bytes:
        """The last frame, for front ends and exports that show no HTML."""
        return self._still

    @cached_property
    def _in_notebook(self) -> FilmLayout:
        """Laid out for a notebook's column, unless the user gave a size."""
        self.check(OutputSettings())
        return self._for_notebook()

    @cached_property
    def _still(self) -> bytes:
        with drawing_lock, one_blas_thread():
            return png_of(next(self._in_notebook.film.draw([len(self) - 1])))

    @cached_property
    def _player(self) -> str:
        room = max(_NOTEBOOK_BYTES - len(self._still) * 4 // 3, _NOTEBOOK_BYTES // 2)
        with drawing_lock, one_blas_thread():
            return player_html(self._in_notebook, room)


class SceneLayout(FilmLayout):
    """The one figure of a scene, with a band of captions if it has any."""

    def __init__(self, subject: Subject, data: Dataset | None, picture: PictureSettings) -> None:
        self.subject, self.data = subject, data
        with drawing_lock, one_blas_thread():
            self.figure = composition_of(subject, data, picture)  # Without the band.
            shown = Narrated(self.figure) if picture.say else self.figure
        super().__init__(picture, [shown])
        self.film = replace(
            self.film,
            title=shown.title,
            alt=shown.alt,
            stops=shown.stops,
            seconds=shown.seconds,
            cues=shown.cues,
        )

    def _composed_again(self, picture: PictureSettings) -> Self:
        return type(self)(self.subject, self.data, picture)


class Scene(Playable):
    """A figure of panels, to save as a film or a still. It plays in a notebook cell.

    `subject` is a Run; a Network, with `data` or as a diagram alone; any trained model, with
    `data`; a Dataset alone; or runs by name, to compare. The keywords are the picture settings,
    such as `panels`, `size` and `theme`, and for a trained model those that `plot` takes too.
    """

    layout: SceneLayout

    @takes(PictureSettings)
    def __init__(self, subject: Any, data: Dataset | None = None, **settings: Any) -> None:
        if isinstance(subject, SnapshotSequence | Network | Dataset | Mapping) or not isinstance(
            data, Dataset
        ):
            self.layout = SceneLayout(subject, data, PictureSettings.of(settings))
        else:
            model = TrainedModel(subject, data, ModelOptions.taken_from(settings))
            picture = PictureSettings.of(settings)
            on_plane = PictureSettings(plane=picture.plane, limits=picture.limits)
            recorded = model.run(lambda run: View(run, on_plane).slice.plane)
            self.layout = SceneLayout(recorded, None, picture)
        self.check(OutputSettings())

    @classmethod
    def of(cls, subject: Subject, picture: PictureSettings, data: Dataset | None = None) -> Scene:
        """A scene from settings that are checked already."""
        return cls._showing(SceneLayout(subject, data, picture))

    @classmethod
    def _showing(cls, layout: SceneLayout) -> Scene:
        scene = cls.__new__(cls)
        scene.layout = layout
        return scene

    def composed(self, picture: PictureSettings) -> Composition:
        """Its figure under other settings, without the band of captions."""
        if picture == self.picture:
            return self.layout.figure
        with drawing_lock, one_blas_thread():
            return composition_of(self.layout.subject, self.layout.data, picture)

    @property
    def picture(self) -> PictureSettings:
        return self.layout.picture

    @property
    def _composition(self) -> Composition:
        return self.layout.compositions[0]

    @property
    def size(self) -> tuple[int, int]:
        return self._composition.size

    @property
    def epochs(self) -> Sequence[float]:
        """The epoch of each frame. In a step, a morph or a build-up, its value on that clock."""
        return self._composition.clock.values

    @property
    def alt(self) -> str:
        """A description for readers who cannot see the picture."""
        return self._composition.alt

    def result(self, at_epoch: float | None = None) -> str:
        """The accuracy that a frame shows, in words."""
        return self._composition.result(self._composition.position_at(at_epoch))

    def restyled(self, **settings: Any) -> Scene:
        """The same scene with some picture settings changed."""
        checked = PictureSettings.of(settings)
        changes = {name: getattr(checked, name) for name in settings}
        layout = self.layout.with_picture(replace(self.picture, **changes))
        scene = self if layout is self.layout else Scene._showing(layout)
        if changes.get("say"):
            scene.check(OutputSettings())
        return scene

    def for_width(self, width: int, pixel_ratio: float | None = None) -> Scene:
        """The same scene, laid out to be shown at most this many CSS pixels wide."""
        size = self.layout.size_for(width) if width < self.size[0] else self.picture.size
        return self.restyled(size=size, pixel_ratio=pixel_ratio or self.picture.pixel_ratio)

    def figure(self, at_epoch: float | Sequence[float] | None = None) -> Figure:
        """A matplotlib figure of the nearest snapshot, or of the last. Several make a filmstrip."""
        shown, positions = self._composition.still(parsed("at_epoch", at_epoch) or (), False)
        return figure_at(shown, positions[0])

    def animation(self, fps: float = 20) -> FuncAnimation:
        """The frames as a matplotlib animation, whose artists are updated in place."""
        from matplotlib.animation import FuncAnimation

        figure, show = self._composition.build()

        def advance(position: int) -> list[Any]:
            with figure.styled():
                show(position)
            return []

        return FuncAnimation(figure, advance, len(self), interval=1000 / fps)

    def check(self, settings: OutputSettings, is_trained: bool = True) -> None:
        with drawing_lock, one_blas_thread():
            self._composition.check(is_trained)

    def write_still(self, path: PathLike, settings: OutputSettings) -> SaveResult:
        return write_still(self._composition, path, settings)

    def __repr__(self) -> str:
        width, height = self.size
        return f"<Scene {self._composition.title!r}: {len(self)} frames of {width}x{height}>"

    def _for_notebook(self) -> FilmLayout:
        return (self if self.picture.size else self.for_width(COLUMN_WIDTH)).layout


class SceneOutput(NamedTuple):
    """A file to write. A film that `keeps_size` gives up snapshots first, if bytes are short."""

    scene: Playable
    path: PathLike
    settings: OutputSettings
    keeps_size: bool = False


def write_all(outputs: Sequence[SceneOutput], says_changes: bool = True) -> list[SaveResult]:
    """Films of one layout are drawn once for all."""
    for scene, path, settings, _ in outputs:
        scene.check(settings)
        check_output(path, scene.film.size, len(scene), settings, bool(scene.film.cues))
    moving = [FilmOutput(out.scene.layout, *out[1:]) for out in outputs if is_film(out.path)]
    with drawing_lock, one_blas_thread():
        films = iter(write_films(moving, says_changes))
        return [
            next(films) if is_film(path) else scene.write_still(path, settings)
            for scene, path, settings, _ in outputs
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
