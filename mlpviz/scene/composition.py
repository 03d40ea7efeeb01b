"""What every kind of figure shares: its style, its size and its frames."""

import io
import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.machine import one_blas_thread
from mlpviz.base.parsers import SMALLEST_SIDE
from mlpviz.base.settings import PictureSettings
from mlpviz.export.film import USUAL_SECONDS, Tab
from mlpviz.export.timeline import Cue
from mlpviz.panels import View
from mlpviz.run.clock import Clock
from mlpviz.scene.decorations import mount_decorations, page_box
from mlpviz.scene.header import Header, LargeScore
from mlpviz.scene.progress import Progress
from mlpviz.style.look import SMALLEST_TEXT, Look
from mlpviz.style.slot import Box, Slot
from mlpviz.style.text import DPI, families_for, without_font_warnings

Show = Callable[[int], None]  # Takes a frame's position.
# Matplotlib's settings are global, so only one figure is drawn at a time.
drawing_lock = threading.RLock()
_NOT_STYLE = ("backend", "backend_fallback", "interactive")
# Settings that an artist copies when it is made, and that drawing it does not read.
_COPIED = ("axes.", "figure.", "grid.", "legend.", "pdf.", "svg.", "xtick.", "ytick.")


class StyledFigure(Figure):
    """An ordinary figure that is always drawn in its own style, whatever the user's rcParams."""

    def __init__(self, size: tuple[int, int], look: Look) -> None:
        wanted: dict[Any, Any] = {
            k: v for k, v in matplotlib.rcParamsDefault.items() if k not in _NOT_STYLE
        }
        wanted |= look.rc()
        with drawing_lock:
            differing = {k: v for k, v in wanted.items() if matplotlib.rcParams[k] != v}
        self.foreign: set[Artist] = set()  # What users' own panels have added.
        self.mountings = 0  # How often a part of it has been mounted anew.
        self._style: Any = dict(matplotlib.RcParams(differing))
        self._drawing_style = {k: v for k, v in self._style.items() if not k.startswith(_COPIED)}
        with self.styled():
            super().__init__((size[0] / DPI, size[1] / DPI), DPI)
        FigureCanvasAgg(self)

    @contextmanager
    def styled(self, creates_artists: bool = True) -> Iterator[None]:
        """Like rc_context, but it sets only what differs, since it runs for every frame."""
        settings: Any = matplotlib.rcParams
        style = self._style if creates_artists else self._drawing_style
        with drawing_lock, without_font_warnings():
            usual = {name: settings[name] for name in style}
            try:
                settings.update(style)
                yield
            finally:
                settings.update(usual)

    @contextmanager
    def magnified(self, ratio: float) -> Iterator[None]:
        """For drawing only. Panels measure and move their artists at one pixel to the point."""
        if ratio != 1:
            self.set_dpi(DPI * ratio)
        try:
            yield
        finally:
            if ratio != 1:
                self.set_dpi(DPI)

    @contextmanager
    def adding_foreign(self) -> Iterator[None]:
        """Note the artists that are added within the block as a user's."""

        def artists() -> set[Artist]:
            return {child for parent in (self, *self.axes) for child in parent.get_children()}

        before = artists()
        yield
        self.foreign |= artists() - before

    def take_off(self, artists: Iterable[Artist]) -> None:
        """Remove some of its children, to make room for a part that is mounted anew."""
        for artist in artists:
            self.foreign -= {artist, *artist.get_children()}
            artist.remove()
        self.mountings += 1

    def draw(self, renderer: RendererBase) -> None:
        with self.styled():
            Figure.draw(self, renderer)

    def savefig(self, *arguments: Any, **settings: Any) -> None:
        with self.styled():
            # Matplotlib would go back to the dpi that the figure had before any pixel ratio.
            settings.setdefault("dpi", self.dpi)
            Figure.savefig(self, *arguments, **settings)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()

    def as_plain(self) -> Figure:
        """Change its class to Figure and keep its methods. Wandb checks the name of the class."""
        for name in ("styled", "draw", "savefig", "_repr_png_"):
            vars(self)[name] = partial(getattr(StyledFigure, name), self)
        plain: Figure = self
        plain.__class__ = Figure
        return plain


class Composition:
    """A figure's specification, apart from any live figure.

    `clock` and `captions` have one entry for each frame.
    """

    clock: Clock
    captions: Sequence[str]
    alt: str
    part_count: float = 1  # Its panels that are not small tiles.
    stops: Sequence[int] = ()  # The frames at which a player waits.
    tabs: Sequence[Tab] = ()  # They are known once it is mounted.
    spans: Mapping[str, range] = {}  # Stretches of frames that a caption may name.
    cues: Sequence[Cue] = ()
    seconds: int = USUAL_SECONDS
    is_cut_short = False  # Whether Ctrl-C left it without some of its frames.

    def __init__(
        self, views: Sequence[View], size: tuple[int, int], title: str, names: Sequence[str] = ()
    ) -> None:
        self.views, self.picture = views, views[0].picture
        self.size = self.picture.size or size
        self.pixel_size = pixel_size(self.size, self.picture.pixel_ratio)
        self.title = title if self.picture.title is None else self.picture.title
        self.look = checked_look(self.size, views, [self.title, *names])

    def build(self) -> tuple[StyledFigure, Show]:
        """A new live figure, and the function that sets it to a frame. Call that when styled."""
        figure = StyledFigure(self.size, self.look)
        with figure.styled(), one_blas_thread():
            return figure, self.mount(Slot(figure, self.page, self.look))

    @property
    def page(self) -> Box:
        return page_box(self.size)

    def check(self, is_trained: bool = True) -> None:
        """Raise an error if the figure should not be shown. It is called before any drawing."""

    def mount(self, slot: Slot) -> Show:
        raise NotImplementedError

    def position_at(self, time: float | None) -> int:
        """The frame nearest to a value of the clock; by default the last."""
        return len(self.clock) - 1 if time is None else self.clock.nearest(time)

    def size_for(self, width: int) -> tuple[int, int]:
        """For a narrower column. Text cannot shrink with it, so the figure grows taller."""
        scale = width / self.size[0]
        crowding = max(SMALLEST_TEXT / (self.look.text * scale), 1)
        tallest = width * min(1.1 + 0.2 * self.part_count, 2.6)
        height = self.size[1] * scale
        return width, 2 * round(
            max(min(height * crowding**1.7, tallest), height, SMALLEST_SIDE) / 2
        )

    def result(self, position: int) -> str:
        return ""

    def still(self, epochs: Sequence[float], is_paged: bool) -> tuple["Composition", list[int]]:
        """What a still of these moments shows, and which frames: one, or one for each page."""
        if len(epochs) > 1 and not is_paged:
            return self.strip(epochs), [0]
        return self, list(dict.fromkeys(map(self.position_at, epochs))) or [self.position_at(None)]

    def strip(self, epochs: Sequence[float]) -> "Composition":
        """One picture of several moments."""
        raise MlpvizError(f"This picture has no epochs. Remove {option('at_epoch')}.")

    def decorated(
        self,
        slot: Slot,
        hint: str = "",
        remarks: Sequence[str] = (),
        scores: Sequence[LargeScore] = (),
        progress: Progress | None = None,
        scores_part: str = "score",
    ) -> tuple[Slot, Show]:
        """Draw the header and the foot, and give the slot between them and their update function.

        The `hint` says how to read the picture, and the user's own caption replaces it. `remarks`
        are sentences that a reader must not miss. `scores_part` is the name that hides `scores`.
        """
        view, picture = self.views[0], self.picture
        is_whole = all(map(view.shows, ("points", "boundary", "lines")))
        if picture.caption is not None or picture.say or not is_whole:
            hint = ""
        needed = " ".join(filter(None, [picture.caption, *remarks]))
        header = Header(self.title, needed, hint, scores if view.shows(scores_part) else ())
        return mount_decorations(slot, header, progress if view.shows("clock") else None)


def checked_look(size: tuple[int, int], views: Sequence[View], texts: Sequence[str]) -> Look:
    """The look of a figure. It refuses too many pixels, and text for which there is no font."""
    picture = views[0].picture
    limits.PIXELS.check(math.prod(pixel_size(size, picture.pixel_ratio)))
    families = families_for([*texts, *_users_text(picture, views)], picture.font)
    return Look.for_size(size, views[0].theme, families)


def pixel_size(size: tuple[int, int], ratio: float) -> tuple[int, int]:
    return int(size[0] * ratio + 1e-6), int(size[1] * ratio + 1e-6)


def _users_text(picture: PictureSettings, views: Sequence[View]) -> list[str]:
    texts = [picture.caption or "", *(picture.neuron_names or ())]
    texts += [caption.text for caption in picture.say or ()]
    for view in views:
        texts += [*view.class_names, *view.names.features, view.names.label]
        texts += [view.sequence.clock.name, *view.sequence.arrays]
        if view.shows_training and view.run.layers:
            texts += view.run.layers.names
        if view.sequence.has_metrics:
            texts += view.sequence.metrics.logged
        if view.has_data:
            texts += [name for categories in view.data.categories for name in categories]
    return texts
