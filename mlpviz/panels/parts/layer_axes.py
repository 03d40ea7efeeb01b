"""What the panels of layers and slopes share."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from mlpviz.base.errors import MlpvizError
from mlpviz.run.run import Run
from mlpviz.style.slot import Box, Slot
from mlpviz.style.ticks import Ticks, named_ticks


def require_slopes(run: Run, who: str) -> None:
    network = run.require_weights(who)[-1]
    run.objective.require_real_gradients(who)
    if network.activations[-1] == "step":
        raise MlpvizError(f"{who} needs a loss with slopes, and a step output has none.")
    network.trained_activations()


def layer_axes(slot: Slot, label: str, box: Box, names: Sequence[str], up: Ticks) -> Axes:
    """Layer n's column is centred on n, from 0. The box has room below it for the names."""
    look, ends = slot.look, (-0.6, len(names) - 0.4)
    ax = slot.blank_axes(label, box, ticks=True)
    ax.set(xlim=ends, autoscale_on=False)
    named_ticks(names, ends, box.width, look).put_on(ax.xaxis, look)
    up.put_on(ax.yaxis, look)
    ax.set_xlabel("layer", fontsize=look.small, labelpad=1)
    return ax
