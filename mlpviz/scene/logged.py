"""The figure of a run that holds only logged arrays and numbers. It has no score and no verdict."""

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import listing
from mlpviz.panels.registry import logged_left_out
from mlpviz.scene.header import LargeScore
from mlpviz.scene.progress import Progress
from mlpviz.scene.single import SQUARE, WIDE, Single

_SIZES = {1: SQUARE, 2: WIDE, 3: (1920, 860), 4: (1200, 1200)}  # By the number of large panels.
_LARGEST = (1920, 1280)


class Logged(Single):
    """Panels of logged values, under a title that claims nothing about them."""

    def _usual_size(self) -> tuple[int, int]:
        if self._rows:
            return WIDE if len(self._rows) == 1 < len(self._panels) else SQUARE
        large = sum(panel.shape != "strip" for panel in self._panels)
        if large == 0:
            return WIDE
        count = len(self._panels) if large == 1 and len(self._panels) == 2 else large
        return _SIZES.get(count, _LARGEST)

    def _usual_title(self) -> str:
        run = self._view.run
        first, last = run.clock.text(run.epochs[0]), words.epoch_text(run.epochs[-1])
        return f"From {first} to {last}" if len(run) > 1 else f"At {first}"

    def _scores(self) -> list[LargeScore]:
        return []

    def _frame_captions(self) -> list[str]:
        run = self._view.run
        return [
            ", ".join(filter(None, [run.clock.text(time), run.numbers_text(time)]))
            for time in run.epochs
        ]

    def _progress(self) -> Progress | None:
        clock, metrics = self._view.run.clock, self._view.run.metrics
        times, texts = np.multiply(clock.values, clock.direction), [*map(clock.text, clock.values)]
        name = next((name for name in ("loss", "train_loss") if name in metrics), None)
        if name is None:
            return Progress(times.tolist(), texts)
        losses = [f"loss {words.short(metrics.at(time)[name])}" for time in clock.values]
        # A loss that ends in NaN would be drawn on as a plateau.
        is_whole = len(clock) > 1 and metrics.missing_from(name) is None
        curve = (metrics.epochs * clock.direction, metrics[name]) if is_whole else None
        return Progress(times.tolist(), texts, losses, curve)

    def _outcome(self) -> str:
        run = self._view.run
        numbers, end = run.numbers_text(run.epochs[-1]), run.clock.text(run.epochs[-1])
        return f"It ends at {end}, with {numbers}." if numbers else f"It ends at {end}."

    def _remarks(self) -> list[str]:
        run, found = self._view.run, []
        if run.stopped == "diverged":
            found.append(
                f"After {run.clock.text(run.epochs[-1])}, an array held NaN or huge values."
            )
        found += run.remarks()[:2]
        if left_out := logged_left_out(self._view):
            found.append(f"Not shown: {listing(left_out, 4)}.")
        return found

    def result(self, position: int) -> str:
        return self._view.run.numbers_text(self.clock.values[position])
