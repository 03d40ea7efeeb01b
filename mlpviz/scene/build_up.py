"""Films of a trained network that are not its training: put together, or seen from all round."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.planes import Limits
from mlpviz.network.contributions import most_useful_first, with_shares
from mlpviz.network.network import Network
from mlpviz.panels import GradientSizes, View
from mlpviz.panels.base import combined
from mlpviz.panels.registry import panels_for
from mlpviz.run.metrics import Metrics, scored_sample
from mlpviz.run.run import Run
from mlpviz.run.snapshot import WeightSnapshot
from mlpviz.scene.captions import (
    data_phrase,
    default_title,
    figure_notes,
    panel_phrase,
    score_fields,
    verdict_sentence,
)
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import Legend, Readout, mount_decorations
from mlpviz.scene.layout import arrange, indent
from mlpviz.scene.morph import eased, has_no_epochs
from mlpviz.scene.single import SQUARE
from mlpviz.style.slot import Slot

_FRAMES_EACH = 20
_FEWEST_FRAMES, _MOST_FRAMES = 120, 320
_RANKED_ROWS = 1_000


class _Demonstration(Composition):
    """A film with one of `networks` in each frame, all made from a view's last snapshot."""

    readouts: list[Readout]

    def __init__(self, trained: View, networks: Sequence[Network], panels: tuple[str, ...]) -> None:
        picture = replace(trained.picture, panels=trained.picture.panels or panels, without=None)
        if trained.is_curve and not picture.limits:
            picture = replace(picture, limits=_around_curves(trained, networks))
        self._trained, self.view = trained, View(_scored(trained.run, networks), picture, trained)
        self.panels, self._rows = panels_for(self.view)
        for panel in self.panels:
            if panel.joins_runs or isinstance(panel, GradientSizes):
                raise MlpvizError(
                    f"The {panel.name} panel follows a training, and this film is not one. "
                    f"Leave it out of {option('panels')}."
                )
        self.epochs = self.view.run.epochs

    def describe(self, title: str, story: str) -> None:
        Composition.__init__(self, [self.view], SQUARE, title)
        self.captions = [", ".join(fields) for fields in self.readouts[0]]
        shown = f"It shows {panel_phrase(self.panels)}, for {data_phrase(self.view)}."
        self.alt = f"{self.title}. {shown} {story}"

    def mount(self, slot: Slot) -> Show:
        view, panels = self.view, self.panels
        notes = figure_notes([view], panels, removed=self._trained.picture.without)
        notes += [verdict_sentence(self._trained)] * self._trained.run.has_failed
        legend = partial(Legend, view, slot.look, wrong=any(panel.rings_wrong for panel in panels))
        decorations = self.decorations(
            notes,
            self.caption(),
            readouts=self.readouts,
            legend=legend if any(panel.shows_points for panel in panels) else None,
        )
        body, show_decorations = mount_decorations(slot, decorations, indent(slot, view, panels[0]))
        show_panels = arrange(slot.at(body), view, panels, self._rows).mount(view)
        return combined([show_decorations, show_panels])

    def caption(self) -> str:
        return next(filter(None, (panel.caption(self.view) for panel in self.panels)), "")

    def result(self, position: int) -> str:
        return self.view.run.score_text(position)

    def strip(self, epochs: Sequence[float]) -> Composition:
        raise has_no_epochs("build_up")


class BuildUp(_Demonstration):
    """The last hidden layer's neurons join one at a time, the most useful first."""

    def __init__(self, trained: View) -> None:
        network = trained.run.require_weights(option("build_up", True))[-1]
        if not network.hidden or not trained.has_data:
            raise MlpvizError(f"{option('build_up', True)} needs data and a hidden layer.")
        rows = trained.data.sample(_RANKED_ROWS)
        order = trained.cached("order", lambda: most_useful_first(network, rows.X, rows.y))
        count = len(order)
        frames = int(np.clip(_FRAMES_EACH * count, _FEWEST_FRAMES, _MOST_FRAMES))
        moments = np.linspace(0, count, frames + 1)
        if frames < count * _FRAMES_EACH / 2:  # The first few matter most, and get the most time.
            moments = (count + 1) ** (moments / count) - 1
        shares = eased(moments[:, None] - np.argsort(order))
        lead = "surface" if trained.data.X.shape[1] > 1 else "decision"
        super().__init__(trained, [with_shares(network, own) for own in shares], (lead, "sum"))
        self.view.neuron_order, self._moments = order, [float(at) for at in moments]
        self.seconds = max(round(frames / _FRAMES_EACH), self.seconds)
        joined = [f"{n:,} of {words.count(count, 'neuron')}" for n in np.count_nonzero(shares, 1)]
        self.readouts = [
            [
                [kind, joined[frame], *score_fields(self.view.run, frame, brevity)]
                for frame in range(len(shares))
            ]
            for kind, brevity in (
                ("build-up, not training", 2),
                ("not training", 2),
                ("not training", 3),
            )
        ]
        self.readouts.append([fields[:2] for fields in self.readouts[-1]])
        who = words.count(count, "trained neuron")
        which = "" if len(network.hidden) == 1 else f" of layer {len(network.hidden)}"
        which += f" to make {trained.data.name}" * bool(trained.data.formula)
        self.describe(
            f"Adding up {who}{which}",
            "They join one at a time. It is not training: no weight is learned.",
        )

    @property
    def clock(self) -> Sequence[float]:
        """How many neurons have joined."""
        return self._moments

    def caption(self) -> str:
        return "The neurons join one at a time, the most useful first."


class Turntable(_Demonstration):
    """A single snapshot, while the camera goes round it."""

    def __init__(self, trained: View) -> None:
        network = trained.run.require_weights(f"{option('orbit')} of one snapshot")[-1]
        super().__init__(trained, [network] * _FEWEST_FRAMES, ("surface",))
        self.readouts = [
            [["not training", *score_fields(self.view.run, self.epochs[-1], brevity)]]
            * _FEWEST_FRAMES
            for brevity in (2, 3)
        ]
        self.describe(default_title(trained, self.panels), "Only the camera moves.")


def _around_curves(trained: View, networks: Sequence[Network]) -> Limits:
    """The plane's limits, with up to half as much again above and below for the partial sums."""
    left, right, bottom, top = trained.slice.plane.limits
    rows, spare = trained.points.X[~trained.is_far][:200], (top - bottom) / 2
    heights = np.array([network.predict(rows) for network in networks[::4]])
    low, high = heights.min() - spare / 10, heights.max() + spare / 10
    return left, right, np.clip(low, bottom - spare, bottom), np.clip(high, top, top + spare)


def _scored(trained: Run, networks: Sequence[Network]) -> Run:
    """A run with a frame for each network. Many rows are sampled, as they are in training."""
    data, loss = trained.data, trained.settings.get("loss")
    sample = scored_sample(data)
    measured = {network: WeightSnapshot(network).measure(sample, loss) for network in {*networks}}
    readings = [measured[network] for network in networks[:-1]]
    readings.append(WeightSnapshot(networks[-1]).measure(data, loss))
    metrics = Metrics.from_readings(dict(enumerate(readings)), len(sample) * (sample is not data))
    return Run(data, range(len(networks)), networks, metrics, trained.settings | {"unit": "frame"})
