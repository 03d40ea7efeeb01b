"""Films of a trained network that are not its training: put together, or seen from all round."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.planes import Limits
from mlpviz.network.contributions import most_useful_first, with_shares
from mlpviz.network.network import Network
from mlpviz.panels import View
from mlpviz.run.clock import Clock
from mlpviz.run.metrics import Metrics, scored_sample
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.run.snapshot import WeightSnapshot
from mlpviz.scene.captions import default_title, verdict_sentence
from mlpviz.scene.morph import eased
from mlpviz.scene.notes import removal_notes
from mlpviz.scene.progress import Progress
from mlpviz.scene.scores import loss_progress, score_fields
from mlpviz.scene.single import Single

_FRAMES_EACH = 20
_FEWEST_FRAMES, _MOST_FRAMES = 120, 320
_LEAST_SHARE = 0.04  # With less, a neuron would be counted before it shows.
_RANKED_ROWS = 1_000
_MEASURED_ROWS, _MEASURED_EVERY = 200, 4  # The rows and frames from which limits are chosen.


class _Demonstration(Single):
    """A film with one of `networks` in each frame, all made from a view's last snapshot."""

    def __init__(
        self, trained: View, clock: Clock, networks: Sequence[Network], panels: tuple[str, ...]
    ) -> None:
        picture = replace(trained.picture, panels=trained.picture.panels or panels, without=None)
        if trained.is_curve and not picture.limits:
            picture = replace(picture, limits=_around_curves(trained, networks))
        self._trained = trained
        super().__init__(View(_scored(trained.sequence, clock, networks), picture, trained))

    def _notes(self) -> list[list[str]]:
        first, *others = super()._notes()
        return [first + removal_notes(self._trained), *others]

    def _hint(self) -> str:
        """The header's one sentence is the remark that this is not training."""
        return ""

    def _remarks(self) -> list[str]:
        if self._trained.shows_training and self._trained.run.has_failed:
            return [self._outcome(), verdict_sentence(self._trained)]
        return [self._outcome()]


class BuildUp(_Demonstration):
    """The last hidden layer's neurons join one at a time, the most useful first."""

    def __init__(self, trained: View) -> None:
        network = trained.sequence.require_weights(option("build_up", True))[-1]
        if not network.hidden or not trained.has_data:
            lack = "data to score the network on" if network.hidden else "a hidden layer"
            raise MlpvizError(f"{option('build_up', True)} needs {lack}. Give that, or remove it.")
        rows = trained.data.sample(_RANKED_ROWS)
        order, count = most_useful_first(network, rows.X, rows.y), network.hidden[-1]
        frames = int(np.clip(_FRAMES_EACH * count, _FEWEST_FRAMES, _MOST_FRAMES))
        joined = np.linspace(0, count, frames + 1)
        if frames < count * _FRAMES_EACH / 2:  # The first few matter most, and get the most time.
            joined = (count + 1) ** (joined / count) - 1
        self._shares = eased(joined[:, None] - np.argsort(order))
        self._shares[self._shares < _LEAST_SHARE] = 0
        lead = "surface" if trained.data.X.shape[1] > 1 else "decision"
        networks = [with_shares(network, own) for own in self._shares]
        super().__init__(trained, Clock("neuron", joined.tolist()), networks, (lead, "sum"))
        self._view.neuron_order = order
        self.seconds = max(round(frames / _FRAMES_EACH), self.seconds)

    def _usual_title(self) -> str:
        hidden, data = self._trained.final.hidden, self._trained.data
        which = f" of layer {len(hidden)}" if len(hidden) > 1 else ""
        aim = f" to make {data.name}" if data.formula else ""
        return f"Adding up {words.count(hidden[-1], 'trained neuron')}{which}{aim}"

    def _frame_captions(self) -> list[str]:
        sequence, timed = self._view.sequence, zip(self.clock.values, self._counts(), strict=True)
        return [
            ", ".join(["build-up, not training", count, *score_fields(sequence, time)])
            for time, count in timed
        ]

    def _progress(self) -> Progress:
        return loss_progress(self._view.sequence)._replace(clocks=self._counts())

    def _counts(self) -> list[str]:
        everyone = words.count(self._trained.final.hidden[-1], "neuron")
        return [f"{count:,} of {everyone}" for count in np.count_nonzero(self._shares, axis=1)]

    def _outcome(self) -> str:
        return "This is not training. The neurons join in turn, the most useful first."


class Turntable(_Demonstration):
    """A single snapshot, while the camera goes round it."""

    def __init__(self, trained: View) -> None:
        network = trained.sequence.require_weights(f"{option('orbit')} of one snapshot")[-1]
        super().__init__(
            trained, Clock("frame", range(_FEWEST_FRAMES)), [network] * _FEWEST_FRAMES, ()
        )

    def _usual_title(self) -> str:
        return default_title(self._trained, self._panels)

    def _frame_captions(self) -> list[str]:
        fields = score_fields(self._view.sequence, self.clock.values[-1])
        return [", ".join(["not training", *fields])] * len(self.clock)

    def _progress(self) -> None:
        return None

    def _outcome(self) -> str:
        return "This is not training. Only the camera moves."


def _around_curves(trained: View, networks: Sequence[Network]) -> Limits:
    """The plane's limits, with up to half as much again above and below for the partial sums."""
    left, right, bottom, top = trained.slice.plane.limits
    rows, spare = trained.points.X[~trained.is_far][:_MEASURED_ROWS], (top - bottom) / 2
    heights = np.array([network.predict(rows) for network in networks[::_MEASURED_EVERY]])
    low, high = heights.min() - spare / 10, heights.max() + spare / 10
    return left, right, np.clip(low, bottom - spare, bottom), np.clip(high, top, top + spare)


def _scored(
    trained: SnapshotSequence, clock: Clock, networks: Sequence[Network]
) -> SnapshotSequence:
    """The networks with their scores. Many rows are sampled, as they are in training."""
    data, loss = trained.data, trained.settings.get("loss")
    sample = scored_sample(data)
    measured = {network: WeightSnapshot(network).measure(sample, loss) for network in {*networks}}
    readings = [measured[network] for network in networks[:-1]]
    readings.append(WeightSnapshot(networks[-1]).measure(data, loss))
    sample_rows = 0 if sample is data else len(sample)
    metrics = Metrics.from_readings(dict(zip(clock.values, readings, strict=True)), sample_rows)
    return SnapshotSequence(clock, networks, data, metrics, trained.settings)
