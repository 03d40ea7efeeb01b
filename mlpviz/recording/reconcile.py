"""Revise earlier snapshots when a later one shows more, since a run holds one kind of them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mlpviz.recording.probabilities import read_as
from mlpviz.run.buffer import SnapshotBuffer, TimedSnapshot
from mlpviz.run.snapshot import SampleSites


class ProvisionalReading(dict[str, float]):
    """The reading of outputs that were taken for probabilities, but may prove to be logits."""

    def __init__(self, reading: Mapping[str, float], as_logits: Mapping[str, float]) -> None:
        super().__init__(reading)
        self.as_logits = as_logits


def matched(buffer: SnapshotBuffer, new: TimedSnapshot, sites: SampleSites) -> TimedSnapshot:
    """Bring the buffer's snapshots and a new one to one kind, with the same layers."""
    if not buffer.taken:
        return new
    earlier, latest = buffer.taken[-1].snapshot, new.snapshot
    same_layers = earlier.hidden == latest.hidden
    if same_layers and type(earlier) is type(latest):
        return new

    def converted(timed: TimedSnapshot) -> TimedSnapshot:
        snapshot = timed.snapshot.sampled(sites)
        if not same_layers:  # No neuron can be followed through a change of layers.
            grid, points = np.copy(snapshot.grid_sums[..., :0]), np.copy(snapshot.point_sums[:, :0])
            snapshot = replace(
                snapshot, hidden=[], activations=(), grid_sums=grid, point_sums=points
            )
        reading = timed.reading or timed.snapshot.measure(buffer.data, None)
        return timed._replace(model=snapshot, reading=reading)

    if earlier.network:
        buffer.drop_spares()  # Sampled values are far larger than small networks.
    buffer.taken = list(map(converted, buffer.taken))
    return converted(new)


def as_logits(timed: TimedSnapshot, sites: SampleSites) -> TimedSnapshot:
    """The snapshot read again, if its outputs were only provisionally taken for probabilities."""
    if not isinstance(timed.reading, ProvisionalReading):
        return timed

    revised = timed.snapshot.sampled(sites).with_outputs(lambda own: read_as("logits", own[:, 1:]))
    return timed._replace(model=revised, reading=timed.reading.as_logits)
