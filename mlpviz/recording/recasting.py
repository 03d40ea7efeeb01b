"""Revise earlier snapshots when a later one shows more, since a run holds one kind of them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network
from mlpviz.recording.outputs import read_as
from mlpviz.run.metrics import measure
from mlpviz.run.reel import Reel, Take
from mlpviz.run.sampled import Sampled, Sites


class Guess(dict[str, float]):
    """The reading of outputs that were taken for probabilities, but may prove to be logits."""

    def __init__(self, reading: Mapping[str, float], as_logits: Mapping[str, float]) -> None:
        super().__init__(reading)
        self.as_logits = as_logits


def matched(reel: Reel, take: Take, sites: Sites) -> Take:
    """Bring the reel's snapshots and a new one to one kind, with the same layers."""
    if not reel.takes:
        return take
    earlier, new = reel.takes[-1].snapshot, take.snapshot
    if type(earlier) is type(new) and earlier.hidden == new.hidden:
        return take
    if isinstance(earlier, Network):
        reel.drop_spares()  # Sampled values are far larger than small networks.
        reel.takes = [_sampled(old, reel.data, sites) for old in reel.takes]
    take = _sampled(take, reel.data, sites)
    if earlier.hidden == new.hidden:
        return take
    # No neuron can be followed through a change of layers.
    reel.takes = [_without_neurons(old) for old in reel.takes]
    return _without_neurons(take)


def as_logits(take: Take) -> Take:
    """The snapshot read again, if its outputs were a guess."""
    snapshot = take.snapshot
    if not (isinstance(take.reading, Guess) and isinstance(snapshot, Sampled)):
        return take

    def again(shares: Array) -> Array:
        return read_as("logits", shares.reshape(-1, 2)[:, 1:]).reshape(shares.shape)

    grid, points = again(snapshot.grid_outputs), again(snapshot.point_outputs)
    revised = replace(snapshot, grid_outputs=grid, point_outputs=points)
    return Take(take.epoch, revised, take.reading.as_logits)


def _sampled(take: Take, data: Dataset, sites: Sites) -> Take:
    network = take.snapshot
    if not isinstance(network, Network):
        return take

    def probe(X: Array) -> tuple[Array, list[Array]]:
        result = network.forward(X)
        return network.read_out(result), result.sums[:-1]

    snapshot = Sampled.capture(probe, sites, network.activations[:-1], network.outputs)
    return Take(take.epoch, snapshot, measure(network.outputs, data))


def _without_neurons(take: Take) -> Take:
    snapshot = take.snapshot
    assert isinstance(snapshot, Sampled)
    grid, points = np.copy(snapshot.grid_sums[..., :0]), np.copy(snapshot.point_sums[:, :0])
    bare = replace(snapshot, hidden=[], activations=(), grid_sums=grid, point_sums=points)
    return take._replace(snapshot=bare)
