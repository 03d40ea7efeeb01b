"""What the activations, gradients and landscape panels share."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from mlpviz.base.errors import MlpvizError
from mlpviz.panels.parts.chart_axes import put_ticks_below
from mlpviz.panels.view import View
from mlpviz.run.run import Run
from mlpviz.style.slot import Slot
from mlpviz.style.ticks import Ticks

LAYER = "layer"  # The name of the horizontal axis.
_STRIDES = (1, 2, 5, 10, 20, 50, 100)
_TICK_GAP = 0.45  # The least room between two ticks, in small text sizes.


def require_slopes(run: Run, who: str) -> None:
    network = run.require_weights(who)[-1]
    run.objective.require_real_gradients(who)
    if network.activations[-1] == "step":
        raise MlpvizError(
            f"{who} needs gradients, and an output with the step activation has none."
        )
    network.trained_activations()


def is_users_model(view: View) -> bool:
    return str(view.sequence.settings.get("framework", "mlpviz")) != "mlpviz"


def step_notes(view: View) -> list[str]:
    """What a reader must know about a run's record of its layers."""
    is_observed = view.run.layers is not None and view.run.layers.is_observed
    return [] if is_observed else ["Recomputed on a copy of the model, in training mode"]


def has_diverged(view: View) -> bool:
    return "diverged_at" in view.sequence.settings


def sharing_scales(view: View) -> list[View]:
    """A run that diverged has scales of its own. On those, the others would be flat lines."""
    return [view] if has_diverged(view) else [p for p in view.peers if not has_diverged(p)]


def layer_limits(count: int) -> tuple[float, float]:
    """Layer n's column is centred on n, counting from 0."""
    return -0.5, count - 0.5


def layer_axis(ax: Axes, slot: Slot, names: Sequence[str]) -> None:
    """Name the first and the last layer, and those between that have room."""
    look, pitch = slot.look, ax.bbox.width / len(names)
    halves = [(look.width(name, 1) + _TICK_GAP) * look.small / 2 / pitch for name in names]
    stride = next((n for n in _STRIDES if n >= 2 * max(halves[:-1], default=0)), len(names))
    last, shown = len(names) - 1, [0]
    for n in range(stride - 1 if stride > 2 else stride, last, stride):  # 1, 3, 5 or 1, 5, 10.
        if n - halves[n] >= shown[-1] + halves[shown[-1]] and n + halves[n] <= last - halves[last]:
            shown.append(n)
    shown = sorted({*shown, last})
    ax.set_xlim(layer_limits(len(names)))
    put_ticks_below(ax, slot, Ticks([*shown], [names[n] for n in shown]), LAYER)
