"""The words on and about a figure, written from the run's facts."""

from collections.abc import Sequence

from mlpviz.base import words
from mlpviz.base.errors import listing
from mlpviz.panels import BasePanel, View
from mlpviz.panels.names import are_bare
from mlpviz.run.run import Run
from mlpviz.run.verdict import LEARNED, NEVER_PREDICTED, OVERFITTED, STUCK, classes_phrase
from mlpviz.scene.scores import score_fields


def task_phrase(view: View) -> str:
    """What is learned, to follow the word "learn"."""
    data, names = view.data, view.class_names
    are_words = bool(names) and all(
        name[:1].isalpha() and " " not in name and len(name) < 16 for name in names
    )
    if len(names) == 2 and are_words and not are_bare(names):
        return f"to tell {names[0]} from {names[1]}"
    if data.formula:
        return data.name
    if data.photo:
        return view.targets.words.goal
    if data.image_shape and data.label_name == "digit":
        return "to read digits"
    if data.has_named_label:
        return f"to predict {data.label_name}"
    wording = view.targets.words
    return f"to {wording.verb} {data_name(view)}" if data.name else wording.goal


def data_name(view: View) -> str:
    """As in "the heart data". A formula stands by itself."""
    if view.data.photo:
        return "a photo"
    name = view.data.name.replace("playground-", "Playground ")
    return name if view.data.formula else f"the {name} data"


def default_title(view: View, panels: Sequence[BasePanel], has_failed: bool = False) -> str:
    """`has_failed` is for a failure that the run's verdict does not show."""
    if not any(panel.follows_clock for panel in panels):
        name = data_name(view) if view.data.name else "the data"
        return f"{words.count(view.points.total, 'point')} of {name}"
    hidden, model, settings = view.hidden, view.final.network, view.sequence.settings
    if not view.has_data and model:
        return f"A {'-'.join(map(str, model.sizes))} network"
    clock = view.sequence.clock
    if not view.sequence.has_one_shape and clock.name not in ("epoch", "step"):
        # Along a width or a sparsity, the frames are different networks, and not one that learns.
        first, last = clock.text(clock.values[0]), words.epoch_text(clock.values[-1])
        return f"Networks with {first} to {last}"
    if settings.get("optimizer") == "perceptron":
        who = "A perceptron"
    elif not hidden:
        who = "A network with no hidden layer" if model else str(settings.get("model", "A model"))
    elif not model or not view.sequence.has_one_shape:  # No one count of neurons would be true.
        who = "A network"
    elif len(hidden) > 1:
        who = f"{sum(hidden):,} neurons in {len(hidden)} layers"
    else:
        who = words.neurons(hidden)
    if not view.shows_training or view.run.verdict is None:
        return f"{who} on {data_name(view)}" if view.data.name else who
    verdict, task, is_plural = (
        view.run.verdict,
        task_phrase(view),
        who[0].isdigit() and sum(hidden) > 1,
    )
    if verdict.kind == NEVER_PREDICTED:
        missing = classes_phrase(verdict.never_predicted, _class_phrases(view))
        return f"{who} never {'predict' if is_plural else 'predicts'} {missing}"
    if verdict.is_improving:
        link = "trying" if task.startswith("to ") else "working on"
        return f"{who} {'are' if is_plural else 'is'} still {link} {task}"
    if verdict.kind == STUCK:
        link = "trying" if task.startswith("to ") else "on"
        return f"{who} {'are' if is_plural else 'is'} stuck {link} {task}"
    # Without test rows, the drawn network has trained on the later rows too.
    if verdict.kind == OVERFITTED and (view.data.test or not verdict.is_dated):
        others = "later" if verdict.is_dated else "new"
        return f"{who} {'fit' if is_plural else 'fits'} the training rows, but not {others} ones"
    if has_failed or verdict.kind != LEARNED:
        link = "" if task.startswith("to ") else "on "
        return f"{who} {'train' if is_plural else 'trains'} {link}{task}"
    return f"{who} {'learn' if is_plural else 'learns'} {task}"


def group_title(who: str, views: Sequence[View], has_failed: bool = False) -> str:
    """For several runs. It speaks of learning only if all of them learned."""
    tasks = set(map(task_phrase, views))
    task = tasks.pop() if len(tasks) == 1 else "side by side"
    if not (has_failed or any(view.run.has_failed for view in views)):
        return f"{who} learn {task}"
    return f"{who} train {task if task.startswith(('to ', 'side ')) else 'on ' + task}"


def verdict_sentence(view: View) -> str:
    verdict = view.run.verdict
    return verdict.text(_class_phrases(view), "In the end, it") if verdict else ""


def _class_phrases(view: View) -> list[str]:
    """The classes as the panels name them."""
    names = list(map(view.class_phrase, range(len(view.class_names))))
    return view.class_names if names and names[0].startswith("class ") else names


def remarks(view: View) -> list[str]:
    """What a reader must know before trusting a run's score, as sentences."""
    run, found = view.run, []
    if run.stopped in ("diverged", "interrupted"):
        subject = "Training was" if run.stopped == "interrupted" else "Training"
        return [f"{subject} {ending_phrase(run)}."]
    if run.needs_verdict:
        found.append(verdict_sentence(view))
    elif run.verdict and run.overstates_score and not run.data.test:
        score = run.data.task.score
        own = score.made_clear(score.rough_text(run.verdict.score))
        found.append(f"It ends at {own} on its own training rows, but does worse on unseen ones.")
    if run.estimate and run.estimate.date_name and not run.data.test:
        found.append("The last score is from another training, which left out the latest rows.")
    if run.estimate and run.estimate.column:
        found.append(run.estimate.column_text(run.data))
    if isinstance(changes := run.settings.get("changed_at"), list):
        times = [words.epoch_text(at) for at in changes if isinstance(at, int | float)]
        if times:
            found.append(f"It was changed by hand at {run.unit} {listing(times, 6)}.")
    return found


def remarks_with_cause(view: View) -> list[str]:
    """The remarks after the first finding, unless the user has a caption of their own."""
    found, picture = remarks(view), view.picture
    if picture.caption is not None or picture.say or not view.run.findings:
        return found
    finding = view.run.findings[0]
    if finding.remedy and picture.title is None:  # The title gives the verdict already.
        found = [remark for remark in found if remark != verdict_sentence(view)]
    return [finding.brief, *found]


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
    start = score_fields(run, run.epochs[0])[0]
    return (
        f"{span}, it goes from {start} to {run.score_and_estimate_text()}. {verdict_sentence(view)}"
    )
