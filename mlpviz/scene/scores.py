"""The scores that a figure shows for each frame."""

from mlpviz.base import words
from mlpviz.run.run import Run
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.scene.header import LargeScore
from mlpviz.scene.progress import Progress


def large_scores(sequence: SnapshotSequence) -> list[LargeScore]:
    """Each frame's score on the test rows, or on the training rows if there are none.

    A cross-validated score is of trained networks, so only the last frame of a run shows it.
    """
    data, metrics, score = sequence.data, sequence.metrics, sequence.data.task.score
    noun = "images" if data.image_shape else "points" if data.X.shape[1] <= 2 else "rows"
    key, part = (score.test_key, "test") if data.test else (score.key, "training")
    values = [metrics.at(time)[key] for time in sequence.clock.values]
    labels = [score.labels(f"{part} {noun}", part)] * len(values)
    if metrics.sample_rows:
        labels[:-1] = [score.labels(f"a sample of {part} {noun}", "sample")] * (len(values) - 1)
    if isinstance(sequence, Run) and sequence.estimate and not data.test:
        values[-1], labels[-1] = sequence.estimate.score, sequence.estimate.labels(data)
    return list(map(LargeScore, score.large_texts(values), labels))


def loss_progress(sequence: SnapshotSequence) -> Progress:
    """The clock and the training loss of each frame, over the curve of that loss."""
    clock, metrics = sequence.clock, sequence.metrics
    losses = [words.short(metrics.at(time)["loss"]) for time in clock.values]
    return Progress(
        clock.values,
        list(map(clock.text, clock.values)),
        [f"{sequence.loss_name} {loss}" for loss in losses],
        (metrics.epochs, metrics["loss"]) if len(clock) > 1 else None,
    )


def score_fields(sequence: SnapshotSequence, time: float, *, with_loss: bool = False) -> list[str]:
    """The scores as texts."""
    if not sequence.has_task:
        return [sequence.numbers_text(time)]
    metrics, score = sequence.metrics.at(time), sequence.data.task.score
    train, *test = (
        score.figure_text(metrics[k]) for k in (score.key, score.test_key) if k in metrics
    )
    name = f"train {score.name}"
    if not with_loss and not score.needs_name:
        name = "train" if test else score.name
    fields = [f"{name} {train}", *(f"test {text}" for text in test)]
    return (
        [f"{sequence.loss_name} {words.short(metrics['loss'])}", *fields] if with_loss else fields
    )


def frame_captions(sequence: SnapshotSequence) -> list[str]:
    """Each frame's clock and scores in words, for a player."""
    clock = sequence.clock
    if list(clock.values) == [0]:  # Weights that were never trained have no epoch to show.
        return [sequence.score_text()]
    return [
        ", ".join([clock.text(time), *score_fields(sequence, time, with_loss=True)])
        for time in clock.values
    ]
