"""Any figure with captions: each appears at its moment, and the film waits for it to be read."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from mlpviz.base import words
from mlpviz.base.caption import Caption, Moment, NeuronTarget
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.progress import log
from mlpviz.export.film import Tab
from mlpviz.export.timeline import Cue
from mlpviz.run.schedule import SLACK
from mlpviz.scene.captions import ending_phrase
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.story.band import CaptionBand
from mlpviz.scene.story.pointer import Pointer, check_target
from mlpviz.scene.story.typeset import plain_text
from mlpviz.style.look import SMALLEST_TEXT, Look
from mlpviz.style.slot import Slot
from mlpviz.style.text import families_for

_LETTERS_A_SECOND = 15
_SECONDS_TO_LOOK = 1.2  # At the picture, besides.
_LEAST_SECONDS = 2
_TALLEST = 1.9  # In widths. On a phone, any more would scroll the captions out of sight.


def reading_seconds(text: str) -> float:
    """A Chinese, Japanese or Korean character takes about as long as three letters."""
    letters = sum(3 if letter >= "\u2e80" else 1 for letter in text)
    return max(_SECONDS_TO_LOOK + letters / _LETTERS_A_SECOND, _LEAST_SECONDS)


class _Placed(NamedTuple):
    """A caption among the figure's frames: where it appears, is held and may last be shown."""

    first: int
    held: int
    last: int
    caption: Caption


class Narrated(Composition):
    """A figure over a band of captions. A frame is repeated for each further caption on it.

    It shows the figure's frames at `positions`, by default all. The band also has room for
    `others`, so that it is the same in every chapter of a story.
    """

    def __init__(
        self, figure: Composition, positions: Sequence[int] = (), others: Sequence[str] = ()
    ) -> None:
        super().__init__(figure.views, figure.size, figure.title)
        self._figure, self._shown = figure, positions or range(len(figure.clock))
        self.look, self.part_count, self.seconds = figure.look, figure.part_count, figure.seconds
        self._runs = [view.run for view in figure.views if view.shows_training]
        self._direction = figure.clock.direction
        self._typed = list(map(self._in_film_order, self.picture.say or ()))
        self._texts = [*others, *(caption.text for caption in self._typed)] if self._typed else []
        self._band = self._band_for(self.size)
        for caption in self._typed:
            check_target(caption, self.views)

        times = figure.clock.values
        # On a clock that counts down, times and moments are negated, so that they rise.
        self._times = [self._direction * times[position] for position in self._shown]
        found = [self._placed(caption) for caption in sorted(self._typed, key=self._time_of)]
        placed = sorted(filter(None, found), key=lambda each: each.first)
        self._said = [each.caption for each in placed]
        indices, self.cues = _sequence(placed, len(self._shown))
        self._positions = [self._shown[index] for index in indices]
        self._frame_of = {position: frame for frame, position in enumerate(self._positions)}
        self._cue_at = {frame: n for n, cue in enumerate(self.cues) for frame in cue.frames}
        self.clock = replace(figure.clock, values=[times[at] for at in self._positions])
        self.stops = [self._frame_of[stop] for stop in figure.stops if stop in self._frame_of]
        self.alt = " ".join([figure.alt, *(_sentence(cue.text) for cue in self.cues)])
        self._is_checked = False

    @cached_property
    def captions(self) -> Sequence[str]:  # type: ignore[override]
        said = {frame: self.cues[index].text for frame, index in self._cue_at.items()}
        return [
            f"{_sentence(said[frame])} {self._figure.captions[position]}".strip()
            if frame in said
            else self._figure.captions[position]
            for frame, position in enumerate(self._positions)
        ]

    @property
    def tabs(self) -> Sequence[Tab]:  # type: ignore[override]
        shown = [tab for tab in self._figure.tabs if tab.frame in self._frame_of]
        return [tab._replace(frame=self._frame_of[tab.frame]) for tab in shown]

    @property
    def beats(self) -> list[int]:
        """The frames that become slides: one for each caption or act, and the last."""
        return sorted({*(cue.held for cue in self.cues), *self.stops, len(self.clock) - 1})

    def mount(self, slot: Slot) -> Show:
        if self._band is None:
            show_figure = self._figure.mount(slot)
            return lambda frame: show_figure(self._positions[frame])
        show_figure = self._figure.mount(slot.at(slot.box.inset(bottom=self._band.height)))
        show_caption = self._band.mount(slot, [caption.text for caption in self._said])
        pointer = Pointer(slot, self.views)

        def show(frame: int) -> None:
            index = self._cue_at.get(frame)
            show_figure(self._positions[frame])
            show_caption(index)
            pointer.show(None if index is None else self._said[index].target)

        return show

    def size_for(self, width: int) -> tuple[int, int]:
        width, height = self._figure.size_for(width)
        band = self._band_for((width, 4 * height))
        if band is None:
            return width, height
        return width, 2 * round(min(height + band.height, _TALLEST * width) / 2)

    def position_at(self, time: float | None) -> int:
        """Of a repeated frame, the one with its last caption."""
        return self._frame_of[self._positions[super().position_at(time)]]

    def result(self, position: int) -> str:
        return self._figure.result(self._positions[position])

    def still(self, epochs: Sequence[float], is_paged: bool) -> tuple[Composition, list[int]]:
        """A picture of several moments has no captions."""
        if is_paged and not epochs:
            return self, self.beats
        shown, positions = self._figure.still(epochs, is_paged)
        if shown is self._figure:
            return self, [self._frame_of[position] for position in positions]
        return shown, positions

    def check(self, is_trained: bool = True) -> None:
        """Before training, only what training cannot change is checked."""
        if self._is_checked or self._band is None:
            return
        if self._band.text_size < SMALLEST_TEXT:
            raise MlpvizError(
                f"The captions do not fit. Shorten them, or choose a larger {option('size')}."
            )
        if is_trained:
            for caption in self._typed:
                if caption not in self._said:
                    self._report_left_out(caption)
        # With more features, the plane and even the panels depend on what is learned.
        if is_trained or all(len(view.names.features) <= 2 for view in self.views):
            self._check_pointers(is_trained)
        self._is_checked = is_trained

    def _band_for(self, size: tuple[int, int]) -> CaptionBand | None:
        if not self._texts:
            return None
        families = families_for(self._texts, self.picture.font)
        return CaptionBand(self._texts, size, Look.for_size(size, self.look.theme, families))

    def _in_film_order(self, caption: Caption) -> Caption:
        """A stretch is typed with its smaller number first, also if the clock counts down."""
        if (
            self._direction > 0
            or isinstance(caption.moment, str)
            or not isinstance(caption.until, int | float)
        ):
            return caption
        return replace(caption, moment=caption.until, until=caption.moment)

    def _time_of(self, caption: Caption) -> float:
        """Captions on one frame go by this, and then by the order in which they were given."""
        if isinstance(caption.moment, str):
            return math.inf if caption.moment == "end" else min(self._times[0], 0)
        return self._direction * caption.moment

    def _placed(self, caption: Caption) -> _Placed | None:
        """None if no frame shows its moment."""
        first, held = self._extent(caption.moment, caption)
        last = len(self._shown) - 1
        if caption.until is not None:
            last = self._extent(caption.until, caption)[1]
        elif caption.moment in self._figure.spans:
            last = held
        is_cut_short = self._figure.is_cut_short or any(
            run.stopped == "interrupted" for run in self._runs
        )
        if first > last or (caption.moment == "end" and is_cut_short):
            return None
        return _Placed(first, max(first, held), last, caption)

    def _extent(self, moment: Moment, caption: Caption) -> tuple[int, int]:
        """The first frame that is not before a moment, and the last that is not after it."""
        if not isinstance(moment, str):
            times, moment = self._times, self._direction * moment
            return bisect_left(times, moment - SLACK), bisect_right(times, moment + SLACK) - 1
        end = len(self._shown) - 1
        named = {"start": (0, 0), "end": (end, end)}
        named |= {name: (span[0], span[-1]) for name, span in self._figure.spans.items()}
        if moment not in named:
            raise MlpvizError(
                f"{caption.name} names a time that this film does not have. Begin it with a "
                f"number, or with one of {listing(named)}."
            )
        return named[moment]

    def _report_left_out(self, caption: Caption) -> None:
        """Training may end before a caption's time. It is not moved, as it could be false there."""
        is_late = self._time_of(caption) > self._times[-1]
        stopped = [run for run in self._runs if run.stopped]
        if self._figure.is_cut_short:
            log.warning(f"{caption.name} is left out: the work was interrupted first.")
        elif is_late and stopped:
            ending = ending_phrase(max(stopped, key=lambda run: run.epochs[-1]))
            log.warning(f"{caption.name} is left out: training came to an end first ({ending}).")
        elif is_late:
            raise past_the_end(caption, self._direction * self._times[-1])
        else:
            raise MlpvizError(f"{caption.name} covers no snapshot. Give it a wider range.")

    def _check_pointers(self, is_trained: bool) -> None:
        held = {caption: cue.held for caption, cue in zip(self._said, self.cues, strict=True)}
        # Which neurons are drawn depends on what they learn.
        pointing = [
            caption
            for caption in (self._said if is_trained else self._typed)
            if caption.target and (is_trained or not isinstance(caption.target, NeuronTarget))
        ]
        if not pointing:
            return
        figure, show = self.build()
        with figure.styled():
            pointer = Pointer(Slot(figure, self.page, self.look), self.views)
            for caption in pointing:
                show(held.get(caption, 0))
                if not pointer.outlines(caption.target):
                    raise MlpvizError(pointer.why_unseen(caption))


def past_the_end(caption: Caption, end: float) -> MlpvizError:
    return MlpvizError(
        f"{caption.name} comes after the last frame, which is at {words.epoch_text(end)}. "
        "Move it earlier, or begin it with end:."
    )


def _sequence(placed: Sequence[_Placed], count: int) -> tuple[list[int], list[Cue]]:
    """The figure's frames in the order in which they are shown, and each caption's among those."""
    frames: list[int] = []
    cues: list[Cue] = []
    for first, held, last, caption in placed:
        latest = frames[-1] if frames else -1
        first, held = max(first, latest), max(held, latest)
        frames += range(latest + 1, first)
        start, text = len(frames), plain_text(caption.text)
        frames += range(first, held + 1)
        if cues:
            before = cues[-1].frames
            cues[-1] = cues[-1]._replace(frames=range(before.start, min(before.stop, start)))
        shown = range(start, len(frames) + max(last - held, 0))
        cues.append(Cue(text, shown, len(frames) - 1, reading_seconds(text)))
    return [*frames, *range(frames[-1] + 1 if frames else 0, count)], cues


def _sentence(text: str) -> str:
    return f"{text}." if text[-1].isalnum() else text
