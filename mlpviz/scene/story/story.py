"""Scenes chained into one film."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, Unpack

from mlpviz.base import limits, words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, naming_chapter, option
from mlpviz.base.files import PathLike
from mlpviz.base.machine import one_blas_thread
from mlpviz.base.parsers import NAMED_SIZES
from mlpviz.base.progress import log
from mlpviz.base.settings import CHAPTER_SETTINGS, OutputSettings, PictureSettings, parsed
from mlpviz.base.signatures import with_settings
from mlpviz.data.dataset import Dataset
from mlpviz.export.film import SaveResult, check_pace
from mlpviz.export.timeline import ChapterMark, Cue
from mlpviz.keywords import OutputKeywords, StoryKeywords
from mlpviz.network.network import Network
from mlpviz.run.run import Run
from mlpviz.scene.composition import drawing_lock
from mlpviz.scene.drawing import write_pages
from mlpviz.scene.scene import Scene, SceneLayout
from mlpviz.scene.shown import CellOutput, ShownLayout, layout_of
from mlpviz.scene.story.narration import Narrated, reading_seconds

_REST, _STILL_REST = 1.5, 3  # The least seconds on a chapter's last frame.

Shown = Scene | Run | Network | Dataset | Mapping[str, Run]
GivenChapter = Shown | tuple[Shown, Mapping[str, Any]]


class Chapter(NamedTuple):
    """A scene's layout, its own output settings, checked, and a name if it was given one."""

    layout: SceneLayout
    settings: Mapping[str, Any]
    name: str = ""


class StoryLayout(ShownLayout):
    """A figure for each chapter, all of one size.

    `shared` has the story's own picture settings. Of `picture`, only the size and the pixel ratio
    count. Without a `title`, the story takes that of its first chapter.
    """

    def __init__(
        self,
        chapters: Sequence[Chapter],
        shared: Mapping[str, Any],
        title: str | None,
        picture: PictureSettings,
    ) -> None:
        self._chapters, self._shared = chapters, shared
        sizing = {"size": picture.size, "pixel_ratio": picture.pixel_ratio}
        compositions = _composed(chapters, {**shared, **sizing})
        super().__init__(picture, compositions)
        self.narrated = compositions
        limits.FRAMES.check(len(self.film))

        marks, cues = [], list[Cue]()
        for index, (chapter, composition) in enumerate(zip(chapters, compositions, strict=True)):
            name = chapter.name or composition.title or f"Chapter {index + 1}"
            frames, rest = self.frames_of(index), _rest(composition)
            marks.append(ChapterMark(name, frames, composition.seconds, chapter.settings, rest))
            own_cues = [cue.moved(frames.start) for cue in composition.cues]
            cues += own_cues or [Cue(name, frames, frames[-1], 0)]
        title = title or marks[0].title
        parts = " ".join(f"{number}. {each.alt}" for number, each in enumerate(compositions, 1))
        alt = f"{title}, in {words.count(len(chapters), 'chapter')}. {parts}"
        self.film = replace(self.film, title=title, alt=alt, cues=cues, chapters=marks)

    def _composed_again(self, picture: PictureSettings) -> Self:
        return type(self)(self._chapters, self._shared, self.film.title, picture)

    def result(self, at_epoch: float | None = None) -> str:
        return words.count(len(self._chapters), "chapter")

    def write_still(self, path: PathLike, settings: OutputSettings) -> SaveResult:
        """A PDF has a slide for each beat. Any other still is the last frame."""
        pages = [(composition, composition.beats) for composition in self.narrated]
        if Path(path).suffix.lower() != ".pdf":
            pages = [(last := self.narrated[-1], [len(last.clock) - 1])]
        return write_pages(pages, self.film.title, path, settings)

    def check(self, settings: OutputSettings) -> None:
        if settings.at_epoch:
            raise MlpvizError(
                f"Each chapter has its own epochs. Give {option('at_epoch')} to a chapter, and not "
                "to the whole story."
            )


@with_settings(StoryKeywords)
class Story:
    """Several scenes in turn, as one film with chapters or one deck of slides.

    It plays in a notebook cell. The picture settings apply to every chapter.

    Parameters
    ----------
    chapters : list or dict
        The scenes in order, or the scenes by their titles. In place of a scene you can give a Run,
        a Network or a Dataset. A pair such as `(scene, {"duration": 3})` gives one chapter its own
        `duration`, `fps`, `hold` or `at_epoch`.
    title : str, optional
        The name of the whole story. The default is the title of the first chapter.
    **settings

    Attributes
    ----------
    size : tuple of int
        The width and height of every chapter, in pixels.
    titles : list of str
        The title of each chapter.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("moons"), hidden=[4], epochs=20, every=10)
    >>> story = mv.Story({"The points": run.data, "Training": run}, size="blog")
    >>> story.titles
    ['The points', 'Training']
    >>> story.save("moons.mp4")  # doctest: +SKIP
    """

    def __init__(
        self,
        chapters: Mapping[str, GivenChapter] | Sequence[GivenChapter],
        title: str | None = None,
        **settings: Unpack[StoryKeywords],
    ) -> None:
        checked = PictureSettings.of(settings)
        if checked.say:
            raise MlpvizError("A caption belongs to one chapter. Give it to Scene(run, say=...).")
        shared = {
            name: getattr(checked, name) for name, value in settings.items() if value is not None
        }
        shared.pop("say", None)
        self._chapters = _chapters(chapters)
        scenes = [chapter.layout for chapter in self._chapters]
        self._is_sized = bool(checked.size) or any(scene.picture.size for scene in scenes)
        self.size = checked.size or _common_size(scenes)
        ratio = shared.get("pixel_ratio") or max(scene.picture.pixel_ratio for scene in scenes)

        sizing = PictureSettings(size=self.size, pixel_ratio=ratio)
        self._layout = StoryLayout(self._chapters, shared, parsed("title", title), sizing)
        self.film = self._layout.film
        for number, composition in enumerate(self._layout.narrated, 1):
            with naming_chapter(number, composition.title), drawing_lock, one_blas_thread():
                composition.check()
        self.titles = [chapter.title for chapter in self.film.chapters]
        self.title = self.film.title

    @property
    def alt(self) -> str:
        """A description for readers who cannot see the picture."""
        return self.film.alt

    def __len__(self) -> int:
        return len(self.film)

    def frames(self) -> Iterator[Array]:
        """Yield each frame as an RGB array of shape (height, width, 3)."""
        return self._layout.frames()

    @with_settings(OutputKeywords)
    def save(self, path: PathLike, **settings: Unpack[OutputKeywords]) -> SaveResult:
        """Write a film or a deck of slides. If that fails, no partial file is left.

        Parameters
        ----------
        path : str or Path
            The file to write. Its suffix picks the format: for example .mp4, .gif or .html for a
            film, and .pdf for slides. Any other still shows the last frame.
        **settings

        Returns
        -------
        SaveResult
            What was written.
        """
        return self._layout.save(path, settings)

    def _repr_html_(self) -> str:
        return self._cell_output.html

    def _repr_png_(self) -> bytes:
        return self._cell_output.png

    def __repr__(self) -> str:
        return "<Story {!r}: {}, {} frames of {}x{}>".format(
            self.title, self._layout.result(), len(self), *self.size
        )

    @cached_property
    def _cell_output(self) -> CellOutput:
        """Laid out for a notebook's column, unless the user gave a size."""
        layout = self._layout
        if not self._is_sized:
            layout = layout.resized(layout.size_for_notebook(), self.film.pixel_ratio)
        return CellOutput(layout)


def _composed(chapters: Sequence[Chapter], changes: Mapping[str, Any]) -> list[Narrated]:
    """The figure of each chapter, with these changes to its picture settings."""
    said = [caption.text for chapter in chapters for caption in chapter.layout.picture.say or ()]
    compositions = []
    for number, (whole, own, name) in enumerate(chapters, 1):
        title = whole.picture.title
        if title is None and name:
            title = name
        with naming_chapter(number, title):
            layout, left = whole.for_output(OutputSettings(at_epoch=own.get("at_epoch")))
            figure = layout.composed(layout.picture.changed({**changes, "title": title}))
            positions: Sequence[int] = ()
            if left.at_epoch:
                figure.picture.check_stills(left)
                figure, positions = figure.still(left.at_epoch, is_paged=False)
            with drawing_lock:
                compositions.append(Narrated(figure, positions, said))
    return compositions


def _chapters(given: Iterable[Any] | Mapping[str, Any]) -> list[Chapter]:
    is_listed = isinstance(given, Iterable) and not isinstance(given, str)
    listed: list[tuple[str, Any]] = [("", each) for each in given] if is_listed else []
    named = list(given.items()) if isinstance(given, Mapping) else listed
    if not named:
        raise MlpvizError("A Story takes a list of scenes, as in Story([scene, other]).")
    limits.CHAPTERS.check(len(named))
    chapters = []
    for number, (name, each) in enumerate(named, 1):
        with naming_chapter(number, name):
            is_pair = isinstance(each, tuple) and len(each) == 2 and isinstance(each[1], Mapping)
            subject, own = each if is_pair else (each, {})
            scene = subject if isinstance(subject, Scene) else Scene(subject)
            chapters.append(Chapter(layout_of(scene), _own_settings(own), parsed("title", name)))
    return chapters


def _own_settings(typed: Mapping[str, Any]) -> dict[str, Any]:
    if wrong := [name for name in typed if name not in CHAPTER_SETTINGS]:
        raise MlpvizError(
            f"The settings of one chapter are {listing(CHAPTER_SETTINGS)}; got {wrong[0]!r}."
        )
    own = {name: parsed(name, value) for name, value in typed.items() if value is not None}
    check_pace(OutputSettings().changed(own))
    # Either of these replaces both of the story's.
    return ({"duration": None, "fps": None} if own.keys() & {"duration", "fps"} else {}) | own


def _common_size(scenes: Sequence[SceneLayout]) -> tuple[int, int]:
    """The first size that was given, or the one that all would have, or else a slide's."""
    if given := list(dict.fromkeys(scene.picture.size for scene in scenes if scene.picture.size)):
        if len(given) > 1:
            log.warning("A film has one size, so every chapter is laid out for %dx%d.", *given[0])
        return given[0]
    return scenes[0].size if len({scene.size for scene in scenes}) == 1 else NAMED_SIZES["slide"]


def _rest(composition: Narrated) -> float:
    """A still chapter stays until its title and its sentence can have been read."""
    if len(set(composition.clock.values)) > 1 or composition.cues:
        return _REST
    text = f"{composition.title} {composition.picture.caption or ''}"
    return max(reading_seconds(text), _STILL_REST)
