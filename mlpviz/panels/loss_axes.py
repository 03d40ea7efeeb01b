"""The scales and ticks of the loss and accuracy charts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.look.slot import Slot
from mlpviz.look.ticks import Ticks, round_ticks, spaced_ticks
from mlpviz.run.run import Run

_LOG_FROM = 15  # Largest over smallest.


def upward_axis(
    metric: str, series: list[Array], most: int, tested: list[Array]
) -> tuple[float, float, Ticks, bool]:
    """The lowest and highest value shown, the ticks, and whether the scale is logarithmic."""
    low, high = min(float(v.min()) for v in series), max(float(v.max()) for v in series)
    if metric == "accuracy":
        low = min(np.floor(low * 10) / 10, 0.9)
        places = round_ticks(low, 1, most).places
        return low - 0.02, 1.02, Ticks(places, [f"{place:.0%}" for place in places]), False
    if metric == "r2":
        low = float(np.clip(low, -1, 0))
        return low - 0.02, 1.02, round_ticks(low, 1, most), False
    high = min(high, 1000 * max(float(values[0]) for values in series)) or 1.0
    # A training loss that sinks for ever would flatten the turn of a test loss beside it.
    if high < _LOG_FROM * min((values.min() for values in tested), default=low) or not low:
        return -0.02 * high, 1.05 * high, round_ticks(0, 1.05 * high, most), False
    low, high = max(low, high * 1e-8) / 1.3, high * 1.3
    powers = np.arange(np.ceil(np.log10(low)), np.log10(high))
    places = (10 ** powers[:: -(-len(powers) // (most + 1))]).tolist()
    if len(places) < 3 <= most:
        places = [
            p for n in range(-1, 3) for k in (1, 3) if low < (p := k * places[0] * 10**n) < high
        ]
    labels = [f"{p:g}" if 1e-3 <= p < 1e4 else words.short(p).replace(".0e", "e") for p in places]
    return low, high, Ticks(places, labels), True


def epoch_axis(ax: Axes, slot: Slot, runs: Sequence[Run]) -> None:
    """A log scale where most of the fall in loss comes in the first twentieth of the run."""
    look = slot.look
    first = min(run.metrics.epochs[0] for run in runs)
    last = max(max(run.metrics.epochs[-1] for run in runs), first + 1e-9)

    def is_early(run: Run) -> bool:
        loss = run.metrics["loss"]
        mostly_done = np.argmax(loss <= loss[0] + 0.7 * (loss.min() - loss[0]))
        return bool(mostly_done > 0 and run.metrics.epochs[mostly_done] < last / 20)

    is_log = last >= 50 and first >= 0 and any(map(is_early, runs))
    if is_log:
        ax.set_xscale("symlog", linthresh=1, linscale=0.5)
        ax.xaxis.set_minor_locator(NullLocator())
        powers = [10.0**n for n in range(int(np.log10(last)) + 1)]
        fit = max(
            int(ax.bbox.width / (look.width(f"{powers[-1]:,.0f}", look.small) + look.text)), 1
        )
        places = powers[:: -(-len(powers) // fit)]
        across = Ticks(places, [f"{place:,.0f}" for place in places])
    elif len(runs[0].metrics.epochs) == 1 == len({run.epochs[0] for run in runs}):
        first, last, across = first - 1, first + 1, Ticks([first], [words.epoch_text(first)])
    else:
        across = spaced_ticks(first, last, ax.bbox.width, look, whole=last - first >= 2)
    across.put_on(ax.xaxis, look)
    ax.set_xlim(first, last)
    if across.places and np.isclose(across.places[-1], last, rtol=0.04):
        ax.get_xticklabels()[-1].set_horizontalalignment("right")
    ax.set_xlabel("epoch (log scale)" if is_log else "epoch", fontsize=look.small, labelpad=1)
