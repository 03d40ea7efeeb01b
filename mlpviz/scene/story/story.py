"""Scenes chained into one film."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, NamedTuple

from mlpviz.base import limits, words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, naming_chapter, option
from mlpviz.base.files import PathLike
from mlpviz.base.machine import one_blas_thread
from mlpviz.base.parsers import NAMED_SIZES
from mlpviz.base.progress import log
from mlpviz.base.settings import CHAPTER_SETTINGS, OutputSettings, PictureSettings, parsed, takes
from mlpviz.export.film import Film, SaveResult, check_pace
from mlpviz.export.timeline import ChapterMark, Cue
from mlpviz.scene.composition import drawing_lock
from mlpviz.scene.drawing import COLUMN_WIDTH, FrameDrawer, flat_colors, with_layouts, write_pages
from mlpviz.scene.morph import has_no_epochs
from mlpviz.scene.scene import Playable, Scene
from mlpviz.scene.story.narration import Narrated, reading_seconds

_REST, _STILL_REST = 1.5, 3  # The least seconds on a chapter's last frame.
_LIVE_FIGURES = 4


class Chapter(NamedTuple):
    """A scene, the output settings that are its own, checked, and a name if it was given one."""

    scene: Scene
    settings: Mapping[str, Any]
    name: str = ""


class Story(Playable):
    """Scenes in turn, as one film with chapters or one deck. It plays in a notebook cell.

    `chapters` is a list of scenes, or scenes by title. In place of a scene stands anything that a
    Scene shows, or a pair such as `(scene, {"duration": 3})`. `title` names the whole story. The
    other keywords are picture settings for every chapter.
    """

    @takes(PictureSettings)
    def __init__(
        self, chapters: Iterable[Any] | Mapping[str, Any], title: str | None = None, **settings: Any
    ) -> None:
        checked = PictureSettings.of(settings)
        if checked.say:
            raise MlpvizError("A caption belongs to one chapter. Give it to Scene(run, say=...).")
        shared = {name: getattr(checked, name) for name in settings if settings[name] is not None}
        shared.pop("say", None)
        self._chapters, self._shared = _chapters(chapters), shared
        scenes = [chapter.scene for chapter in self._chapters]
        self._is_sized = bool(checked.size) or any(scene.picture.size for scene in scenes)
        self.size = checked.size or _common_size(scenes)
        ratio = shared.get("pixel_ratio") or max(scene.picture.pixel_ratio for scene in scenes)

        self._compositions = self._composed(self.size, ratio)
        for number, composition in enumerate(self._compositions, 1):
            with naming_chapter(number, composition.title), drawing_lock, one_blas_thread():
                composition.check()
        self.titles = [
            chapter.name or composition.title or f"Chapter {number}"
            for number, (chapter, composition) in enumerate(
                zip(self._chapters, self._compositions, strict=True), 1
            )
        ]
        self.title: str = parsed("title", title) or self.titles[0]
        self._laid_out = cache(lambda size, ratio: self._film_of(self._composed(size, ratio)))
        self.film = self._film_of(self._compositions)

    @property
    def alt(self) -> str:
        """A description for readers who cannot see the picture."""
        parts = (f"{n}. {chapter.alt}" for n, chapter in enumerate(self._compositions, 1))
        return f"{self.title}, in {self.result()}. {' '.join(parts)}"

    def result(self, at_epoch: float | None = None) -> str:
        return words.count(len(self._chapters), "chapter")

    def write_still(self, path: PathLike, settings: OutputSettings) -> SaveResult:
        """A PDF has a slide for each beat. Any other still is the last frame."""
        pages = [(composition, composition.beats) for composition in self._compositions]
        if Path(path).suffix.lower() != ".pdf":
            pages = [(last := self._compositions[-1], [len(last.epochs) - 1])]
        return write_pages(pages, self.title, path, settings)

    def check(self, settings: OutputSettings) -> None:
        if settings.at_epoch:
            raise MlpvizError(f"A story has no one clock. Give {option('at_epoch')} to a chapter.")

    def __repr__(self) -> str:
        return "<Story {!r}: {}, {} frames of {}x{}>".format(
            self.title, self.result(), len(self), *self.size
        )

    def _for_notebook(self) -> Film:
        if self._is_sized:
            return self.film
        return self._laid_out(_size_for(self._compositions, COLUMN_WIDTH), self.film.pixel_ratio)

    def _composed(self, size: tuple[int, int], ratio: float) -> list[Narrated]:
        said = [caption.text for c in self._chapters for caption in c.scene.picture.say or ()]
        compositions = []
        for number, (scene, own, name) in enumerate(self._chapters, 1):
            title = name or None if scene.picture.title is None else scene.picture.title
            changes = self._shared | {"size": size, "pixel_ratio": ratio, "title": title}
            with naming_chapter(number, title):
                figure = scene.composed(scene.picture.changed(changes))
                positions: Sequence[int] = ()
                if own.get("at_epoch"):
                    if figure.picture.demonstration:
                        raise has_no_epochs(figure.picture.demonstration)
                    figure, positions = figure.still(own["at_epoch"], is_paged=False)
                with drawing_lock:
                    compositions.append(Narrated(figure, positions, said))
        return compositions

    def _film_of(self, compositions: list[Narrated]) -> Film:
        starts = [0, *accumulate(len(composition.epochs) for composition in compositions)]
        limits.FRAMES.check(starts[-1])
        # Only a few figures are kept built, so that memory does not grow with the chapters.
        drawer = lru_cache(_LIVE_FIGURES)(lambda index: FrameDrawer(compositions[index]))

        def draw(positions: Sequence[int]) -> Iterator[Array]:
            for index, own in groupby(positions, lambda at: bisect_right(starts, at) - 1):
                yield from drawer(index)([position - starts[index] for position in own])

        marks, cues = [], list[Cue]()
        for index, (composition, title) in enumerate(zip(compositions, self.titles, strict=True)):
            frames, own = range(starts[index], starts[index + 1]), self._chapters[index].settings
            marks.append(ChapterMark(title, frames, composition.seconds, own, _rest(composition)))
            cues += [cue.moved(frames.start) for cue in composition.cues] or [
                Cue(title, frames, frames[-1], 0)
            ]
        first = compositions[0]
        film = Film(
            first.pixel_size,
            [caption for composition in compositions for caption in composition.captions],
            draw,
            lambda size: self._laid_out(size, 1),
            title=self.title,
            alt=self.alt,
            colors=list(dict.fromkeys(c for each in compositions for c in flat_colors(each))),
            pixel_ratio=first.picture.pixel_ratio,
            least_width=cache(lambda: max(drawer(n).least_width() for n in range(len(marks)))),
            cues=cues,
            chapters=marks,
        )
        return with_layouts(film, first.size, lambda w: _size_for(compositions, w), self._laid_out)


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
            chapters.append(Chapter(scene, _own_settings(own), parsed("title", name)))
    return chapters


def _own_settings(typed: Mapping[str, Any]) -> dict[str, Any]:
    for name in typed.keys() - CHAPTER_SETTINGS:
        raise MlpvizError(f"Beside its scene, it takes {listing(CHAPTER_SETTINGS)}; got {name!r}.")
    own = {name: parsed(name, value) for name, value in typed.items() if value is not None}
    check_pace(OutputSettings().changed(own))
    # Either of these replaces both of the story's.
    return ({"duration": None, "fps": None} if own.keys() & {"duration", "fps"} else {}) | own


def _common_size(scenes: Sequence[Scene]) -> tuple[int, int]:
    """The first size that was given, or the one that all would have, or else a slide's."""
    if given := list(dict.fromkeys(scene.picture.size for scene in scenes if scene.picture.size)):
        if len(given) > 1:
            log.warning("A film has one size, so every chapter is laid out for %dx%d.", *given[0])
        return given[0]
    return scenes[0].size if len({scene.size for scene in scenes}) == 1 else NAMED_SIZES["slide"]


def _size_for(compositions: Sequence[Narrated], width: int) -> tuple[int, int]:
    """The tallest that any needs. Those with captions decide, since theirs must stay in sight."""
    deciding = [composition for composition in compositions if composition.cues] or compositions
    return max(composition.size_for(width) for composition in deciding)


def _rest(composition: Narrated) -> float:
    """A still chapter stays until its heading and its line at the foot can have been read."""
    if len(set(composition.epochs)) > 1 or composition.cues:
        return _REST
    text = f"{composition.title} {composition.picture.caption or ''}"
    return max(reading_seconds(text), _STILL_REST)
