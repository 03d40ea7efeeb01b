"""What a run holds, and what is wrong with it: the facts behind `mlpviz info`."""

import math
from typing import Any

from mlpviz.base import limits, words
from mlpviz.base.errors import listing
from mlpviz.data.score import Score
from mlpviz.network.network import Network
from mlpviz.run import diagnosis
from mlpviz.run.arrays import shape_text
from mlpviz.run.differences import OF_THE_MODEL
from mlpviz.run.layers import faulty_neurons
from mlpviz.run.run import Run
from mlpviz.run.verdict import classes_phrase

_REMOVAL_WORK = 20_000_000_000  # Neurons × rows × the weights behind them.
_LISTED_NEURONS = 32
_ENDINGS = {"logits": "linear", "log-probabilities": "log-probabilities"}


def summary(run: Run, with_drops: bool = True) -> dict[str, Any]:
    """Plain values, ready for JSON. `with_drops` measures the score without each neuron."""
    reading = run.metrics.at(run.epochs[-1])
    common = {
        "snapshots": len(run),
        "epochs": run.epochs,
        "stopped": run.stopped,
        "settings": run.settings,
        "metrics": {name: None if math.isnan(value) else value for name, value in reading.items()},
        "arrays": {name: list(values.shape[1:]) for name, values in run.arrays.items()},
    }
    if not run.has_task:
        return common
    data, final = run.data, run.snapshots[-1]
    return {
        "data": {
            "name": data.name,
            "rows": len(data),
            "test_rows": len(data.test or ()),
            "features": data.feature_names,
            "label": data.label_name,
            "classes": data.classes,
            "class_names": data.class_names,
            "categories": {
                n: c for n, c in zip(data.feature_names, data.categories, strict=True) if c
            },
            "filled_rows": data.filled_rows(),
        },
        "network": {
            "sampled": final.network is None,
            "hidden": final.hidden,
            "activations": _own_activations(run),
            "parameters": _parameter_count(run),
            "layers": list(run.layers.names) if run.layers else [],
        },
        **common,
        "findings": [{"kind": own.kind, "message": own.message} for own in run.findings],
        "observations": run.observations,
        "mismatch": run.mismatch,
        "estimate": run.estimate and run.estimate._asdict(),
        "verdict": run.verdict and run.verdict.kind,
        "never_predicted": [data.classes[i] for i in run.verdict.never_predicted]
        if run.verdict
        else [],
        "recall": _recalls(run),
        "faults": run.faults,
        "overfitting_from": diagnosis.overfitting_epoch(run.metrics),
        "neurons": _neurons(final.network, run, with_drops) if final.network else [],
    }


def summary_text(run: Run, with_drops: bool = False) -> str:
    facts, first, last = summary(run, with_drops), run.epochs[0], run.epochs[-1]
    settings = (
        f"{n} {_plain(value)}" for n, value in run.settings.items() if n not in OF_THE_MODEL
    )
    snapshots = f"{len(run):,}, from {run.clock.text(first)} to {words.epoch_text(last)}"
    snapshots += f" ({run.stopped})" if run.stopped else ""
    shapes = (f"{name} ({shape_text(shape)})" for name, shape in facts["arrays"].items())
    arrays = listing(shapes, limits.LOGGED.most)
    if not run.has_task:
        logged = {"Arrays": arrays, "Logged": listing(run.metrics), "Last": run.numbers_text(last)}
        return "\n".join(
            _lines({"Snapshots": snapshots, **logged, "Warning": " ".join(run.remarks())})
        )
    loss = words.short(run.metrics.at(last)["loss"])
    rows = {
        "Data": run.data.description(),
        "Network": _model_text(run),
        "Settings": ", ".join(settings) or "none recorded",
        "Snapshots": snapshots,
        "Result": f"{run.loss_name} {loss}, {run.score_and_estimate_text()}",
        "Arrays": arrays,
    }
    if run.metrics.logged and "framework" in run.settings:
        rows["Logged"] = listing(run.metrics.logged)
    if run.mismatch:
        rows["Mismatch"] = run.mismatch
    if run.verdict:
        rows["Verdict"] = run.verdict.text(run.data.class_names)
    if run.estimate and run.estimate.column:
        rows["One column"] = run.estimate.column_text(run.data)
    if facts["recall"]:
        for part, own in facts["recall"].items():
            shares = (f"{classes_phrase([0], [n])} {words.percent(r)}" for n, r in own.items())
            rows["Test recall" if part == "test" else "Recall"] = listing(shares, 50)
    if run.faults:
        rows["Layers"] = "; ".join(run.faults.values())
    if (epoch := facts["overfitting_from"]) is not None:
        rows["Overfitting"] = f"from {run.clock.text(epoch)}, where test loss turns up"
    elif run.data.test:
        rows["Overfitting"] = f"not found: {_test_loss_text(run)}"
    faulty: dict[str, list[str]] = {}
    for neuron in facts["neurons"]:
        if neuron["ailment"]:
            faulty.setdefault(neuron["ailment"].capitalize(), []).append(neuron["neuron"])
    rows |= {kind: listing(neurons, _LISTED_NEURONS) for kind, neurons in faulty.items()}
    lines = [_line("Finding", finding.message) for finding in run.findings]
    lines += [*_lines(rows), *(_line("Note", note) for note in run.observations)]
    return "\n".join([*lines, *_neuron_table(facts["neurons"], run.data.task.score)])


def _line(name: str, text: str) -> str:
    return f"{name:<12} {words.escaped(text)}"


def _own_activations(run: Run) -> list[str]:
    """A snapshot turns logits into probabilities, with a last activation that the model lacks."""
    final = run.snapshots[-1]
    ending = _ENDINGS.get(str(run.settings.get("output")))
    return [*final.activations[:-1], ending] if ending and final.network else [*final.activations]


def _parameter_count(run: Run) -> int | None:
    network = run.snapshots[-1].network
    return run.settings.get("parameters", network and network.parameter_count)


def _model_text(run: Run) -> str:
    final, count = run.snapshots[-1], _parameter_count(run)
    text = repr(final)[1:-1]
    if final.network:
        text = f"{'-'.join(map(str, final.network.sizes))}: {', '.join(_own_activations(run))}"
    elif run.layers:
        text = f"{'layers' if run.layers.names[1:] else 'layer'} {listing(run.layers.names)}"
    return f"{text}; {words.count(count, 'parameter')}" if isinstance(count, int) else text


def _lines(rows: dict[str, str]) -> list[str]:
    return [_line(name, value) for name, value in rows.items() if value]


def _test_loss_text(run: Run) -> str:
    """Where the test loss starts and ends, and its lowest and highest readings in between."""
    losses, epochs = run.metrics.measured["test_loss"], run.metrics.epochs
    moments = sorted({0, int(losses.argmin()), int(losses.argmax()), len(losses) - 1})
    values = [f"{words.short(losses[at])} at {run.clock.text(epochs[at])}" for at in moments]
    return f"test loss is {', then '.join(values)}"


def _recalls(run: Run) -> dict[str, dict[str, float]]:
    """For the training and the test rows, the share of each class that it gets right."""
    final, data, found = run.snapshots[-1], run.data, {}
    for name, part in zip(("train", "test"), data.parts, strict=False):
        X, y = final.known_rows(data, name == "test", len(part))
        if len(y) and (recalls := data.task.recalls(final.predict(X), y)):
            found[name] = {data.class_names[k]: share for k, share in recalls.items()}
    return found


def _neurons(network: Network, run: Run, with_drops: bool) -> list[dict[str, Any]]:
    X, _ = diagnosis.training_rows(run.data)
    statuses, weight = faulty_neurons(network, X, run.objective), diagnosis.influence(network, X)
    neurons = [(layer, unit) for layer, width in enumerate(network.hidden) for unit in range(width)]
    # In a very large network, only the most influential neurons are tried.
    cost = len(X) * (sum(w.size for w in network.weights[2:]) + 50 * sum(network.sizes[2:]) + 1)
    tried = sorted(neurons, key=lambda n: -weight[n[0]][n[1]])[: max(_REMOVAL_WORK // cost, 8)]
    drops = {}
    if with_drops:
        drops = dict(zip(tried, diagnosis.score_drops(network, run.data, tried), strict=True))
    return [
        {
            "neuron": f"{neuron[0] + 1}.{neuron[1] + 1}",
            "drop": drops.get(neuron),
            "ailment": statuses[neuron].kind if neuron in statuses else None,
            "note": statuses[neuron].phrases()[0] if neuron in statuses else "",
        }
        for neuron in neurons
    ]


def _neuron_table(neurons: list[dict[str, Any]], score: Score) -> list[str]:
    tried = sorted((n for n in neurons if n["drop"] is not None), key=lambda n: -n["drop"])
    shown = tried[:_LISTED_NEURONS]
    if not shown:
        return []
    if len(shown) > 1 and not any(abs(neuron["drop"]) >= 5e-4 for neuron in tried):
        return ["", "Removing any one neuron leaves the training score as it is."]
    lines = ["", f"Neuron  Training {score.name} lost without it"]
    for neuron in shown:
        drop = score.change_text(neuron["drop"])
        lines.append(f"{neuron['neuron']:<7} {drop:>11}  {neuron['note']}".rstrip())
    if len(shown) < len(neurons):
        lines.append(f"({len(shown)} of {len(neurons):,} neurons; --json lists all)")
    return lines


def _plain(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value)) or "none"
    return f"{value:g}" if isinstance(value, float) else str(value)
