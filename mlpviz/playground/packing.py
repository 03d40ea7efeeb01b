"""A run as the plain values that the page reads. web/config.js describes their form."""

from dataclasses import asdict, replace
from functools import cache
from typing import Any

import numpy as np

from mlpviz import datasets
from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.number_format import PLAIN
from mlpviz.base.settings import PictureSettings, parsed
from mlpviz.data.coding import Coding
from mlpviz.data.table.cells import LABEL_GAPS, NUMBER_GAPS
from mlpviz.data.task import PerTarget
from mlpviz.geometry.planes import Plane, axis_categories, column_plane, pca_plane
from mlpviz.network.network import Network, layers_in
from mlpviz.panels.table.columns import column_name, ranked_columns
from mlpviz.panels.table.lanes import lanes_of
from mlpviz.panels.targets import ScaleStyle
from mlpviz.panels.view import View, display_name
from mlpviz.playground import offer
from mlpviz.playground.weights_alone import expected_answers, expected_plane
from mlpviz.playground.wording import WORDS
from mlpviz.run.metrics import measure
from mlpviz.run.run import Run
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.run.slicing import FAITHFUL
from mlpviz.scene.captions import data_name
from mlpviz.scene.subjects import view_of
from mlpviz.style.color import Color
from mlpviz.style.theme import MARKERS, THEMES, Theme
from mlpviz.style.washes import LOG_ODDS, STRENGTHS

Fields = dict[str, Any]
ASPECT = 1.25  # The large map's width over its height.
BUILT_IN = ("moons", "circles", "spirals", "xor", "checkerboard", "blobs", "iris", "wave")
_THEME_COLORS = (
    "background", "ink", "muted", "rule", "neutral", "faint", "plain", "positive", "negative",
    "warning",
)  # fmt: skip
_FEW_VALUES = 10
_MOST_SNAPSHOTS = 1_000
_MOST_STORED = 200_000  # Snapshots × parameters.
# Digits are most of a page. The run's own rows, and its first and last weights, keep them all.
_SET_DECIMALS = 3
_MOVE = 1e-7  # Weights in between are whole numbers of these away from the last.
_MOST_ROUNDING_ERROR = 1e-6  # In any output.


def pack(view: View, controls: list[str], theme: str | None) -> Fields:
    """Without a `theme`, the page follows the reader's system."""
    picture, final = view.picture, view.sequence.require_weights("A playground")[-1]
    offer.check_size(final, view.points.total if view.has_data else 0)
    own = _dataset(view) if view.has_data else _dataset_without_rows(view, final)
    others = [name for name in BUILT_IN if name != own["name"]] if "data" in controls else []
    settings = offer.first_settings(view.sequence, final)
    center, scale = _target_scaling(view.sequence)
    return {
        "title": picture.title,
        "seed": parsed("seed", view.sequence.settings.get("seed")) % 2**31,
        "faithful": FAITHFUL,
        "isScaled": view.sequence.settings.get("scale", True),
        **(_history(view.run, final) if view.has_data else _only_weights(final)),
        "neuronNames": picture.neuron_names or [],
        "datasets": [own, *map(_built_in, others)],
        "network": {
            "sizes": final.sizes,
            "activations": final.activations,
            "target": {"center": center, "scale": scale},
        },
        "move": _MOVE,
        "settings": settings,
        "choices": offer.choices(settings),
        "speeds": offer.SPEEDS,
        "controls": controls,
        "limits": [{"name": n, "most": m, "unit": u} for n, (m, u, _) in offer.LIMITS.items()],
        "themes": {mode: _theme(THEMES[theme or mode], view) for mode in ("light", "dark")},
        "markers": MARKERS,
        "gaps": {"labels": sorted(LABEL_GAPS), "numbers": sorted(NUMBER_GAPS)},
        "film": {"theme": theme, "colors": picture.colors or []},
        "words": WORDS,
    }


def _target_scaling(sequence: SnapshotSequence) -> tuple[PerTarget, PerTarget]:
    return (sequence.objective.center, sequence.objective.scale) if sequence.has_data else (0, 1)


def _history(whole: Run, final: Network) -> Fields:
    run = whole.keeping(whole.stretches[-1])  # The page holds networks of one shape.
    run = run.thinned(frames=min(_MOST_STORED // final.parameter_count, _MOST_SNAPSHOTS))
    diverged_at = run.settings.get("diverged_at", run.epochs[-1])
    return {
        "unit": run.unit,
        "divergedAt": diverged_at if run.stopped == "diverged" else None,
        "estimate": run.estimate.score if run.estimate and not run.data.test else None,
        "notes": _notes(run, whole),
        "snapshots": _snapshots(run),
    }


def _only_weights(network: Network) -> Fields:
    start = {"time": 0, "scores": {"train": {}, "test": {}}, **_layers_of(network)}
    start["parameters"] = network.flat().tolist()
    unknown: Fields = {"divergedAt": None, "estimate": None, "notes": []}
    return {"unit": "epoch", "snapshots": [start]} | unknown


def _layers_of(network: Network) -> Fields:
    """All of a network but its weights."""
    inputs = network.input_map
    scaling = {"center": inputs.center.tolist(), "scale": inputs.scale.tolist()}
    return {"activations": network.activations, "inputs": {"terms": inputs.terms} | scaling}


@np.errstate(all="ignore")  # The sums of a run that diverged may overflow.
def _snapshots(run: Run) -> list[Fields]:
    """Each leaves out what is the same as in the one before, and may give its weights as moves."""
    packed: list[Fields] = []
    before: Fields = {}
    latest = np.empty(0)
    for time, snapshot in zip(run.epochs, run.require_weights("A playground"), strict=True):
        network = run.objective.as_trained(snapshot)
        own, exact = _layers_of(network), network.flat()
        changed: Fields = {name: value for name, value in own.items() if value != before.get(name)}
        moves = (
            np.round((exact - latest) / _MOVE) if run.epochs[0] < time < run.epochs[-1] else None
        )
        if moves is not None and _answers_alike(network, latest + moves * _MOVE, run):
            latest, changed["moves"] = latest + moves * _MOVE, list(map(int, moves))
        else:
            latest, changed["parameters"] = exact, exact.tolist()
        packed.append({"time": time, "scores": _scores(snapshot, run)} | changed)
        before = own
    return packed


def _answers_alike(network: Network, rounded: Array, run: Run) -> bool:
    """Whether the rounding is lost in its answers. At a step neuron's edge, any rounding shows."""
    other, X = network.with_layers(*layers_in(rounded, network.sizes)), run.objective.X
    error = np.abs(other.outputs(X) - network.outputs(X)).max() * run.objective.scale
    return bool(error < _MOST_ROUNDING_ERROR) and "step" not in network.activations


def _scores(network: Network, run: Run) -> Fields:
    """For the curve, in each loss that the reader may choose."""
    outputs = [network.outputs(part.X) for part in run.data.parts]
    names = list(network.task.losses)
    scores: Fields = {"train": {}, "test": {}}
    for name in [*names, "mistakes"] if network.is_perceptron else names:
        found = measure(outputs, run.data, name, network.activations[-1])
        for part, key in (("train", "loss"), ("test", "test_loss"))[: len(run.data.parts)]:
            if np.isfinite(found[key]):
                scores[part][name] = float(f"{found[key]:.3g}")
    return scores


def _notes(run: Run, whole: Run) -> list[str]:
    notes = []
    if len(run) < len(whole):
        notes.append(f"The page holds {len(run):,} of the run's {len(whole):,} snapshots.")
    if "framework" in run.settings:
        notes.append("The model's own optimiser was not recorded: Train uses the settings here.")
    if run.settings.get("schedule", "constant") != "constant":
        notes.append(f"The recorded rate fell ({run.settings['schedule']}). Here it is constant.")
    if run.settings.get("class_weight") == "balanced":
        notes.append("In training, every class counts equally.")
    if run.estimate and not run.data.test:
        notes.append(f"The recorded run has {run.estimate.text(run.data)}.")
    return notes


def _dataset(view: View, decimals: int | None = None) -> Fields:
    data, network = view.data, view.final.network if view.has_network else None
    coding = (network and network.input_map.coding) or data.coding
    X = np.concatenate([part.coded_rows().X for part in data.parts])
    columns = [*X.T, data.all_rows()[1]]
    shows_rows = network is not None and (view.is_table or not view.plane_is_faithful)
    lacks_slice = shows_rows and not (view.plane_is_faithful or data.image_shape)
    plane = _table_plane(view) if lacks_slice else view.shaped(ASPECT).plane
    # The page draws bands only for categories.
    plane = replace(plane, categories=axis_categories(data, plane.basis), first_bands=(0, 0))
    return _axes(view, coding, plane) | {
        "showsRows": shows_rows,
        "isSliceAsked": bool(view.picture.plane),
        "groupBy": _lane_columns(view) if network else [],
        "name": data.name,
        "phrase": data.name and data_name(view),
        "targetRange": view.targets.range,
        "columns": [[_cell(value, decimals) for value in column.tolist()] for column in columns],
        "testRows": list(range(len(data), len(X))),
        "imageShape": data.image_shape,
        "equalScale": data.equal_scale,
        "formats": [asdict(form) for form in (*data.formats, data.target_format)],
    }


def _table_plane(view: View) -> Plane:
    """Of the two columns that matter most. Those of a few values come last: they make stripes."""
    X = view.points.X
    columns = dict.fromkeys([*ranked_columns(view).columns, 0, 1])
    first, second, *_ = sorted(columns, key=lambda own: len(np.unique(X[:, own])) < _FEW_VALUES)
    return column_plane(view.data, first, second)


def _lane_columns(view: View) -> list[int]:
    """Those by which a film would group the rows of two classes."""
    data = view.data
    if len(view.class_names) != 2 or data.X.shape[1] <= 2 or data.image_shape:
        return []
    names = [column_name(view, column) for column in range(view.data.X.shape[1])]
    return [names.index(split.name) for split in lanes_of(view, None).splits]


def _plane_setting(view: View, plane: Plane) -> list[str]:
    """How a film asks for this plane. It is empty where the page can name the two columns."""
    if view.picture.plane or not view.has_data or (np.count_nonzero(plane.basis, axis=1) < 2).all():
        return list(view.picture.plane or ())
    return ["pca" if plane.labels == pca_plane(view.data).labels else "lda"]


def _dataset_without_rows(view: View, network: Network) -> Fields:
    plane = expected_plane(view, network)
    return _axes(view, network.input_map.coding, plane) | {
        "name": "",
        "targetRange": expected_answers(network, plane),
        "columns": [[] for _ in range(network.features + 1)],
        "testRows": [],
        "imageShape": None,
        "equalScale": False,
    }


def _axes(view: View, coding: Coding | None, plane: Plane) -> Fields:
    """The parts of a data set that do not depend on its rows: its names and its plane."""
    names = view.names
    categories = coding.categories if coding else [()] * len(names.features)
    fills = coding.fills if coding else [0] * len(categories)
    form = str(WORDS["class"]) if view.has_numbered_classes else "{name}"
    return {
        "features": [
            {"name": name, "label": display_name(name), "categories": found, "fill": fill}
            for name, found, fill in zip(names.features, categories, fills, strict=True)
        ],
        "label": names.label,
        "classes": [
            {"value": value, "name": name, "label": form.format(name=name)}
            for value, name in zip(names.classes, view.class_names, strict=True)
        ],
        "plane": {
            "origin": plane.origin.tolist(),
            "basis": plane.basis.tolist(),
            "reader": plane.reader.T.tolist(),
            "limits": list(map(float, plane.limits)),
            "labels": list(map(display_name, plane.labels)),
            "categories": plane.categories,
            "description": plane.description,
            "setting": _plane_setting(view, plane),
        },
        "hasCoding": coding is not None,
    }


def _cell(value: float, decimals: int | None) -> float | None:
    if np.isnan(value):
        return None
    return int(value) if value in range(-9, 100) else round(value, decimals) if decimals else value


@cache
def _built_in(name: str) -> Fields:
    return _dataset(view_of(datasets.load(name), None, PictureSettings()), _SET_DECIMALS)


def _theme(theme: Theme, view: View) -> Fields:
    """With colours for as many classes as a reader's table may have. The user's own come first."""
    own, count = view.picture, len(view.class_names)
    swatches = theme.swatches(count, own.colors) + theme.swatches(limits.CLASSES.most)[count:]
    colors = {name: _hex(getattr(theme, name)) for name in _THEME_COLORS}
    (colors["run"],) = map(_hex, theme.run_colors(1, swatches[: max(count, 2)]))
    scale_style = ScaleStyle(
        "", np.empty(0), PLAIN, [], theme, own.colors if view.targets.chosen_scale else None
    )
    return {
        "colors": colors | {"scheme": "dark" if theme.is_dark else "light"},
        "swatches": [{"color": _hex(s.color), "tint": _hex(s.tint)} for s in swatches],
        "scale": list(map(_hex, scale_style.scale_colors)),
        "signTints": list(map(_hex, scale_style.sign_tints)),
        "washes": {"steps": LOG_ODDS[1:], "strengths": STRENGTHS},
    }


def _hex(color: Color) -> str:
    return "#" + bytes(round(255 * channel) for channel in color).hex()
