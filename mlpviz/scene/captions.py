"""The words on and about a figure, written from the run's facts."""

from collections.abc import Sequence

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import listing
from mlpviz.panels import BasePanel, View
from mlpviz.run.run import Run
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.run.verdict import LEARNED, NEVER_PREDICTED, OVERFITTED, STUCK, UNPROVEN, classes_phrase
from mlpviz.scene.decorations import Readout

NO_REGION = "No region is drawn: no flat slice through the features is true to the model."


def task_phrase(view: View) -> str:
    """What is learned, to follow the word "learn"."""
    data, names = view.data, view.class_names
    are_words = bool(names) and all(
        name[:1].isalpha() and " " not in name and len(name) < 16 for name in names
    )
    if len(names) == 2 and are_words and not isinstance(data.classes[0], bool):
        return f"to tell {names[0]} from {names[1]}"
    if data.formula:
        return data.name
    if data.image_shape and data.label_name == "digit":
        return "to read digits"
    if data.has_named_label:
        return f"to predict {data.label_name}"
    return data.name.replace("playground-", "Playground's ") or view.targets.words.goal


def default_title(view: View, panels: Sequence[BasePanel]) -> str:
    if not any(panel.needs_network for panel in panels):
        return f"{view.data.name or 'The data'}: {words.count(view.points.total, 'point')}"
    hidden, model, settings = view.hidden, view.final.network, view.sequence.settings
    if not view.has_data and model:
        return f"A {'-'.join(map(str, model.sizes))} network"
    if settings.get("optimizer") == "perceptron":
        who = "A perceptron"
    elif not hidden:
        who = "A network with no hidden layer" if model else str(settings.get("model", "A model"))
    elif not model or not view.sequence.has_one_shape:  # No one count of neurons would be true.
        who = "A network"
    elif len(hidden) > 3:
        who = f"{sum(hidden):,} neurons in {len(hidden)} layers"
    else:
        who = words.neurons(hidden)
    if not view.shows_training or view.run.verdict is None:
        return f"{who} on {view.data.name}" if view.data.name else who
    verdict, task, is_plural = view.run.verdict, task_phrase(view), bool(model) and sum(hidden) > 1
    if verdict.kind == NEVER_PREDICTED:
        missing = classes_phrase(verdict.never_predicted, view.class_names)
        return f"{who} never {'predict' if is_plural else 'predicts'} {missing}"
    if verdict.is_improving:
        link = "trying" if task.startswith("to ") else "working on"
        return f"{who} {'are' if is_plural else 'is'} still {link} {task}"
    if verdict.kind == STUCK:
        link = "trying" if task.startswith("to ") else "on"
        return f"{who} {'are' if is_plural else 'is'} stuck {link} {task}"
    if verdict.kind == OVERFITTED:
        return f"{who} {'fit' if is_plural else 'fits'} the training rows, but not new ones"
    if verdict.kind == UNPROVEN:
        link = "" if task.startswith("to ") else "on "
        return f"{who} {'train' if is_plural else 'trains'} {link}{task}"
    return f"{who} {'learn' if is_plural else 'learns'} {task}"


def group_title(who: str, views: Sequence[View]) -> str:
    """For several runs. It speaks of learning only if all of them learned."""
    tasks = set(map(task_phrase, views))
    task = tasks.pop() if len(tasks) == 1 else "side by side"
    if not any(view.run.has_failed for view in views):
        return f"{who} learn {task}"
    return f"{who} train {task if task.startswith(('to ', 'side ')) else 'on ' + task}"


def verdict_sentence(view: View) -> str:
    verdict = view.run.verdict
    if verdict is None:
        return ""
    opening = {NEVER_PREDICTED: "In the end it", LEARNED: "It has"}.get(verdict.kind, "It ends")
    opening = "It is" if verdict.kind == STUCK and verdict.is_improving else opening
    return f"{opening} {verdict.text(view.class_names)}."


def score_notes(sequence: SnapshotSequence, is_alone: bool) -> list[str]:
    """What a reader must know to trust the scores in the header."""
    notes = []
    if sequence.has_metrics and (rows := sequence.metrics.sample_rows) and len(sequence) > 1:
        last = f"the last {sequence.clock.name}"
        notes.append(f"Before {last}, scores are of a fixed sample of {rows:,} rows.")
    if not isinstance(run := sequence, Run):
        return notes
    if is_alone and run.estimate and run.overstates_score and not run.data.test:
        notes.append(f"To expect on new rows: {run.estimate.text(run.data)}.")
    if is_alone and run.estimate and run.estimate.column:
        remark = run.estimate.column_text(run.data)
        notes.append(f"{remark[0].upper()}{remark[1:]}.")
    return notes


def score_fields(sequence: SnapshotSequence, time: float, brevity: int = 0) -> list[str]:
    """Loss and accuracy as fields, shorter as `brevity` goes from 0 to 3. A test score stays."""
    metrics, score = sequence.metrics.at(time), sequence.data.task.score
    train, *test = (
        score.figure_text(metrics[k]) for k in (score.key, score.test_key) if k in metrics
    )
    if brevity > 2:
        return [f"test {score.made_clear(test[0])}" if test else score.made_clear(train)]
    name = f"train {score.name}"
    if brevity and not score.needs_name:
        name = "train" if test else score.name
    fields = [f"{name} {train}", *(f"test {text}" for text in test)]
    return (
        fields
        if brevity == 2
        else [f"{sequence.loss_name} {words.short(metrics['loss'])}", *fields]
    )


def readouts(sequence: SnapshotSequence) -> list[Readout]:
    """The clock and the scores of each frame, from the fullest wording to the shortest."""
    clock = sequence.clock
    if list(clock.values) == [0]:  # Weights that were never trained have no moment to name.
        return [[[sequence.score_text()]], *([score_fields(sequence, 0, n)] for n in (2, 3))]
    return [
        [[clock.text(time), *score_fields(sequence, time, brevity)] for time in clock.values]
        for brevity in range(4)
    ]


def figure_notes(views: Sequence[View], panels: Sequence[BasePanel]) -> list[str]:
    """All that the panels leave out or change. These are never dropped for lack of room."""
    view, notes = views[0], []
    on_plane = [panel for panel in panels if panel.uses_plane(view)]
    if on_plane:
        notes += _plane_notes(views, any(panel.needs_network for panel in on_plane))
    elif not view.picture.panels and view.has_data:
        notes.append(NO_REGION)
    if with_points := [panel for panel in panels if panel.shows_points]:
        in_layers = any(p.shape == "box" and not p.uses_plane(view) for p in with_points)
        rims = any(panel.rings_wrong for panel in with_points)
        notes += point_notes(views, bool(on_plane), in_layers, rims)
    if any(panel.needs_network for panel in panels) and view.has_data:
        notes += dict.fromkeys(
            note for view in views for note in score_notes(view.sequence, len(views) == 1)
        )
    if any(panel.shape == "tiles" for panel in panels) and not view.final.network:
        notes.append("Only the neurons of dense layers are shown.")
    notes += dict.fromkeys(note for panel in panels for note in panel.notes(views))
    return notes + removal_notes(view)


def removal_notes(view: View) -> list[str]:
    removed = view.picture.without or ()
    noun = "neurons" if len(removed) > 1 else "neuron"
    return [f"Without {noun} {listing(removed)}."] if removed else []


def point_notes(views: Sequence[View], on_plane: bool, in_layers: bool, rims: bool) -> list[str]:
    """Which points are left out, and how to read those that coincide."""
    partial = [view.points for view in views if not view.points.is_complete]
    thinned = sorted({(len(points), points.total) for points in partial})
    notes = [f"{shown:,} of {total:,} points are drawn." for shown, total in thinned]
    outside = {view.outside_count for view in views} - {0} if on_plane else set()
    far = {int(view.is_far.sum()) for view in views} - {0}
    if outside:
        many = words.count(max(outside), "point lies", "points lie")
        notes.append(f"{'Up to ' if len(outside) > 1 else ''}{many} outside the picture.")
    elif far and not on_plane:
        notes.append(f"The limits leave out {words.count(max(far), 'point')} with far values.")
    if beyond := max(map(_beyond_the_scale, views)):
        notes.append(
            f"{words.count(beyond, 'target lies', 'targets lie')} beyond the colour scale."
        )
    notes += dict.fromkeys(note for view in views for note in _table_notes(view, on_plane))
    if any(_has_piles(view, on_plane, in_layers) for view in views):
        view, parts = views[0], [f"Discs count the {'drawn ' if partial else ''}rows under them"]
        if slices := view.targets.words.slices:
            parts.append(slices)
        if view.data.test and view.picture.hollow:
            parts.append("paler for test rows")
        rim = view.targets.words.rims if rims else ""
        notes.append(f"{', '.join(parts)}{rim}.")
    return notes


def _table_notes(view: View, on_plane: bool) -> list[str]:
    notes, count = [], view.data.filled_rows()
    if count:
        rows, is_own = words.count(count, "row"), "framework" in view.sequence.settings
        notes.append(f"Gaps in {rows} are filled {'in' if is_own else 'with typical values'}.")
    points = view.points
    if on_plane and (unplaced := round(points.weights[points.filled_in(view.plane.reader)].sum())):
        many = words.count(unplaced, "point has", "points have")
        notes.append(f"{many} a gap on these axes, and no place here.")
    if on_plane and view.has_network and (untrained := _untrained_categories(view)):
        notes.append(f"No training row has {listing(untrained, 3)}, so that band is a guess.")
    if on_plane and sum(map(bool, view.plane.categories)) == 1:
        notes.append("Points are spread out across their category.")
    return notes


def _untrained_categories(view: View) -> list[str]:
    plane = view.plane
    places = plane.project(view.data.X).T if plane.has_bands else np.empty((2, 0))
    axes = zip(plane.labels, plane.categories, places, strict=True)
    return [
        f"{label} = {name}"
        for label, names, codes in axes
        for code, name in enumerate(names)
        if code not in codes
    ]


def _has_piles(view: View, on_plane: bool, in_layers: bool) -> bool:
    spaces = [view.places] if on_plane else []
    if in_layers:
        spaces += map(view.frame(-1).values, range(len(view.hidden)))
    return any(len(np.unique(places, axis=0)) < len(places) for places in spaces)


def _beyond_the_scale(view: View) -> int:
    bar, y = view.targets.color_bar, view.points.y
    return int(((y < bar.low) | (y > bar.high)).sum()) if bar else 0


def ending_phrase(run: Run) -> str:
    onset = run.settings.get("diverged_at")
    epoch = onset if isinstance(onset, int) else run.epochs[-1]
    return f"{run.stopped or 'ended'} at {run.clock.text(epoch)}"


def panel_phrase(panels: Sequence[BasePanel]) -> str:
    *earlier, last = dict.fromkeys(panel.alt for panel in panels)
    return f"{', '.join(earlier)} and {last}" if earlier else last


def data_phrase(view: View) -> str:
    return f"{words.count(view.points.total, 'point')} {view.targets.phrase}"


def outcome_sentence(view: View) -> str:
    if not view.shows_training:
        return f"In the end it has {view.sequence.score_text()}."
    run = view.run
    if len(run) == 1:
        return f"It has {run.score_text()}. {verdict_sentence(view)}"
    span = f"From {run.clock.text(run.epochs[0])} to {words.epoch_text(run.epochs[-1])}"
    start = score_fields(run, run.epochs[0], 2)[0]
    return (
        f"{span}, it goes from {start} to {run.score_and_estimate_text()}. {verdict_sentence(view)}"
    )


def _plane_notes(views: Sequence[View], with_model: bool) -> list[str]:
    notes = []
    for description in dict.fromkeys(view.slice.plane.description for view in views):
        shares = sorted(
            v.slice.agreement for v in views if v.slice.plane.description == description
        )
        span = " to ".join(
            dict.fromkeys(f"{int(s * 100 + 1e-9)}%" for s in (shares[0], shares[-1]))
        )
        agreement, wording = "", views[0].targets.words
        if with_model:
            agreement = f"; it agrees with the model on {span} of points{wording.tolerance}"
            agreement += wording.shortfall if shares[0] < 1 else ""
        if description:
            notes.append(f"Plane: {description}{agreement}.")
    if (np.count_nonzero(views[0].slice.plane.reader, axis=0) > 1).any():
        notes.append("Each axis is a weighted sum of standardised features.")
    return notes
