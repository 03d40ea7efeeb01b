"""Repair a run whose model was fed or read in the wrong way, without training it again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.base.progress import log
from mlpviz.data.dataset import Dataset
from mlpviz.data.points import DrawnPoints
from mlpviz.keywords import OutputKind, Scaling
from mlpviz.network.network import Network
from mlpviz.recording.affine import Affine, Transform
from mlpviz.recording.chain import Chain, DenseLayer
from mlpviz.recording.checking import check_places
from mlpviz.recording.conventions import conventions_for
from mlpviz.recording.mismatch import as_clipped
from mlpviz.recording.probabilities import parse_kind
from mlpviz.recording.scalers import Scaler, TargetScaler, check_scaler
from mlpviz.run.metrics import Metrics, measure
from mlpviz.run.run import Run
from mlpviz.run.snapshot import SampledSnapshot, SampleSites, Snapshot, WeightSnapshot


def reread(
    run: Run,
    *,
    scale: Scaling | None = None,
    target_scale: Scaling | None = None,
    output: OutputKind | None = None,
    classes: Sequence[Any] | Array | None = None,
) -> Run:
    """Repair a recorded run whose model was fed or read wrongly, without training it again.

    With no keywords, the run is accepted as it is, and its `mismatch` is cleared.

    Parameters
    ----------
    run : Run
        The recorded run.
    scale : scaler or function, optional
        The fitted scaler, or the function, that turns rows of the data into the model's inputs.
    target_scale : scaler or function, optional
        The scaler or function that was applied to the targets of a regression.
    output : str, optional
        Give "probabilities" if the model's single linear output was trained towards 0 and 1.
    classes : list, optional
        The labels, in the order of the model's outputs.

    Returns
    -------
    Run
        A new run, as if it had been recorded with these settings.

    Examples
    --------
    >>> both = mv.Network([[[1], [1]]], [[-1.5]], ["sigmoid"])
    >>> run = mv.Run(mv.datasets.load("xor"), [0], [both])
    >>> mv.reread(run, scale=lambda rows: 2 * rows).networks[0].predict([[0, 1]]).tolist()
    [1]
    """
    check_scaler("scale", scale)
    check_scaler("target_scale", target_scale)
    data, final, settings = run.data, run.snapshots[-1], dict(run.settings)
    order = None if classes is None else _order(classes, data)
    targets = None if target_scale is None else TargetScaler(target_scale, data)
    settings |= {"scaled_targets": True} if targets else {}
    kind = parse_kind(output, data)
    clips = kind == "probabilities"
    if output and not clips and kind != settings.get("output", "logits"):
        raise MlpvizError(
            f"A recorded run cannot be read again as {kind}. Record it again with "
            f"Recorder(data, output={kind!r})."
        )
    if clips and not (
        len(data.classes) == 2 and (not final.network or final.network.sizes[-1] == 1)
    ):
        raise MlpvizError("Only a single output can be read again as a probability.")
    sites = SampleSites.of(data)
    scaler = None if scale is None else Scaler(scale, data, check_places(data, sites.plane))
    snapshots: Sequence[Snapshot] = run.snapshots
    metrics = None

    if final.network and not final.network.input_map.terms and (not scaler or scaler.affine):
        lines = scaler.affine if scaler else None, targets.affine if targets else None
        snapshots = [
            WeightSnapshot(_changed(n, *lines, clips, order)) for n in run.require_weights("")
        ]
        settings |= {"loss": "squared"} if clips else {}
        scaler, targets, clips, order = None, None if lines[1] else targets, False, None
    if scaler and not final.network:
        raise MlpvizError(
            "This run holds values that were sampled at unscaled rows, so it has none for scaled "
            "ones. Scene(model, data=data, scale=scaler) draws the trained model; for a film, "
            "record it again with Recorder(data, scale=scaler)."
        )
    if scaler or targets or clips or order:

        def change(outputs: Array) -> Array:
            outputs = targets(outputs) if targets else as_clipped(outputs) if clips else outputs
            return outputs[:, order] if order else outputs

        if final.network:
            snapshots, metrics = _sampled_from(snapshots, run, sites, scaler or np.asarray, change)
        else:
            data, snapshots = _resampled(snapshots, data, change)
    kept_parts = run.logged_arrays, run.layers, run.diagnosis
    mended = Run(data, run.epochs, snapshots, metrics, settings, run.stopped, None, "", *kept_parts)
    kept = np.searchsorted(run.metrics.epochs, run.epochs)
    mended.metrics = mended.metrics.with_logged({n: v[kept] for n, v in run.metrics.logged.items()})
    return mended


def _order(classes: Sequence[Any] | Array, data: Dataset) -> list[int] | None:
    """The model's column for each class of the data, or None where the two orders agree."""
    given = np.asarray(classes).tolist()
    if len(given) != len(data.classes) or set(given) != set(data.classes):
        raise MlpvizError(f"classes must list each of {listing(map(repr, data.classes))} once.")
    return None if given == data.classes else [given.index(label) for label in data.classes]


def _changed(
    network: Network,
    inputs: Affine | None,
    targets: Affine | None,
    clips: bool,
    order: list[int] | None,
) -> Network:
    own = network.input_map
    layers = list(map(DenseLayer, network.weights, network.biases, network.activations))
    if clips:
        layers[-1] = layers[-1]._replace(activation="clip")
    chain = Chain(Affine(1 / own.scale, -own.center / own.scale, own.coding), tuple(layers))
    chain = chain.behind(inputs) if inputs else chain
    chain = chain.scaled(targets.gain, targets.shift) if targets else chain
    changed = chain.network(network.task, conventions_for(network.task).plain_output, order)
    assert changed is not None
    return changed


def _sampled_from(
    snapshots: Sequence[Snapshot], run: Run, sites: SampleSites, scale: Transform, change: Transform
) -> tuple[list[Snapshot], Metrics]:
    """For weights behind or before a step that is not affine."""
    sampled: list[Snapshot] = []
    readings = {}
    for epoch, snapshot in zip(run.epochs, snapshots, strict=True):
        assert snapshot.network is not None

        def probe(
            X: Array, hidden: bool, network: Network = snapshot.network
        ) -> tuple[Array, list[Array]]:
            rows = np.nan_to_num(scale(X))
            return change(network.outputs(rows)), network.forward(rows).sums[:-1] if hidden else []

        sampled.append(SampledSnapshot.capture(probe, sites, snapshot.activations[:-1]))
        readings[epoch] = measure((probe(part.X, False)[0] for part in run.data.parts), run.data)
    return sampled, Metrics.from_readings(readings)


def _resampled(
    snapshots: Sequence[Snapshot], data: Dataset, change: Transform
) -> tuple[Dataset, list[Snapshot]]:
    """Scores can be measured again only on the drawn rows, so the run keeps only those."""
    sampled = [snapshot for snapshot in snapshots if isinstance(snapshot, SampledSnapshot)]
    sites = sampled[0].sites
    if len(points := sites.points) < points.total:
        log.warning(f"This run has outputs for {len(points):,} rows, and keeps only those.")
        whole, data = data, data.with_rows(points.rows[~points.is_test])
        data.test = whole.test and whole.test.with_rows(points.rows[points.is_test] - len(whole))
        sites = replace(sites, points=DrawnPoints.drawn(data))

    return data, [replace(own.with_outputs(change), sites=sites) for own in sampled]
