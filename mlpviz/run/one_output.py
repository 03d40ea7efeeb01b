"""A sequence with several outputs, narrowed to one of them."""

from dataclasses import replace

from mlpviz.data.dataset import Dataset
from mlpviz.geometry.planes import input_plane
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.run.snapshot import SampledSnapshot, SampleSites, Snapshot, WeightSnapshot


def one_output(sequence: SnapshotSequence, index: int) -> SnapshotSequence:
    """The same clock, rows and hidden layers, with only one target and the output for it.

    The result is not a Run, and has no metrics: nothing was trained on this output alone, so its
    loss and its gradients would not be those of the training.
    """
    data = sequence.data.with_target(index)
    snapshots: list[Snapshot] = [
        WeightSnapshot(own.network.with_output(index)) for own in sequence.snapshots if own.network
    ]
    if sampled := [own for own in sequence.snapshots if isinstance(own, SampledSnapshot)]:
        sites = _sites(sampled[0].sites, data, index)
        snapshots = [_sampled(own, sites, index) for own in sampled]
    return SnapshotSequence(sequence.clock, snapshots, data, None, sequence.settings)


def _sites(sites: SampleSites, data: Dataset, index: int) -> SampleSites:
    plane, points = sites.plane, replace(sites.points, y=sites.points.y[:, index])
    if data.X.shape[1] == 1:  # The upward axis is the target's own.
        own = input_plane(data)
        plane = replace(own, limits=(*plane.limits[:2], *own.limits[2:]))
    return replace(sites, plane=plane, points=points, task=data.task)


def _sampled(snapshot: SampledSnapshot, sites: SampleSites, index: int) -> SampledSnapshot:
    kept = slice(index, index + 1)
    return replace(
        snapshot,
        sites=sites,
        grid_outputs=snapshot.grid_outputs[..., kept],
        point_outputs=snapshot.point_outputs[..., kept],
        shuffled_outputs=snapshot.shuffled_outputs[..., kept],
    )
