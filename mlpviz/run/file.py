"""The run file: one .npz of plain arrays under a versioned JSON header. See docs/run-file.md."""

import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from itertools import groupby
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.base.files import PathLike, reading, refuse_other_kind, replacing, require_suffix
from mlpviz.base.number_format import NumberFormat
from mlpviz.data.coding import CodedRows, Coding
from mlpviz.data.dataset import Dataset
from mlpviz.data.photo import Photo
from mlpviz.data.points import MOST_DRAWN, DrawnPoints
from mlpviz.geometry.planes import Plane, axis_categories
from mlpviz.network.activations import activation
from mlpviz.network.inputs import InputMap
from mlpviz.network.network import Network, check_size
from mlpviz.run.arrays import KINDS, check_shapes
from mlpviz.run.estimate import Estimate
from mlpviz.run.file_checks import (
    RUN_FILE_VERSION,
    Header,
    NewerFile,
    decode_header,
    encode_header,
    read_array,
)
from mlpviz.run.finding import Diagnosis, Finding
from mlpviz.run.layer_record import PERCENTILES, SERIES, LayerRecord
from mlpviz.run.metrics import Metrics, metric_names
from mlpviz.run.sequence import shape_of
from mlpviz.run.snapshot import (
    SampledSnapshot,
    SampleSites,
    Snapshot,
    WeightSnapshot,
)

_HEADER_BYTES = range(1, 20_000_000)
_READINGS = range(1, 1_000_000)
_SAMPLED_ARRAYS = {
    "grid_outputs": "f4",
    "point_outputs": "f4",
    "grid_sums": "f2",
    "point_sums": "f2",
    "shuffled_outputs": "f4",
}
# What zipfile, NumPy and json raise on damage. A wrong offset makes a seek fail.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    SyntaxError,
    TokenError,
    ArithmeticError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)

Reader = Callable[..., Array]


class RunParts(NamedTuple):
    """What a run file holds, in the order in which Run takes it."""

    data: Dataset | None
    epochs: Sequence[float]
    snapshots: Sequence[Snapshot]
    metrics: Metrics
    settings: Mapping[str, Any]
    stopped: str
    estimate: Estimate | None
    mismatch: str
    arrays: Mapping[str, Array]
    layers: LayerRecord | None
    diagnosis: Diagnosis


def check_run_path(path: PathLike) -> None:
    require_suffix(path, ".npz", "A run file")
    refuse_other_kind(path, "a run file", _is_run_file)


def write_run_file(path: PathLike, run: RunParts) -> None:
    check_run_path(path)
    about_data, arrays = (None, {}) if run.data is None else _pack_data(run.data)
    header: Header = {
        "data": about_data,
        "activations": [snapshot.activations for snapshot in run.snapshots],
        "settings": run.settings,
        "stopped": run.stopped,
        "estimate": run.estimate and run.estimate._asdict(),
        "sample_rows": run.metrics.sample_rows,
        "logged": list(run.metrics.logged),
        "mismatch": run.mismatch,
        "arrays": [{"name": name, "shape": own.shape[1:]} for name, own in run.arrays.items()],
        "layers": run.layers and {"names": run.layers.names, "observed": run.layers.is_observed},
        "findings": [finding._asdict() for finding in run.diagnosis.findings],
        "observations": run.diagnosis.observations,
        "resized": [],
    }
    if run.layers:
        arrays |= {f"layer_{name}": getattr(run.layers, name) for name in SERIES}
    arrays["epochs"] = np.array(run.epochs, dtype=float)
    arrays |= {f"array_{number}": own for number, own in enumerate(run.arrays.values(), 1)}
    series = {"epochs": run.metrics.epochs, **run.metrics.measured}
    arrays |= {f"metric_{name}": values for name, values in series.items()}
    if run.metrics.logged:
        arrays["logged"] = np.array(list(run.metrics.logged.values()))
    done = 0
    for _, group in groupby(run.snapshots, shape_of):
        snapshots = list(group)
        networks = [snapshot.network for snapshot in snapshots if snapshot.network]
        sampled = [snapshot for snapshot in snapshots if isinstance(snapshot, SampledSnapshot)]
        about, stacks = _pack_networks(networks) if networks else _pack_sampled(sampled)
        if done:
            header["resized"].append({"first": done} | about)
        else:
            header |= about
        arrays |= {_prefix(done) + name: stack for name, stack in stacks.items()}
        done += len(snapshots)
    arrays["header"] = np.frombuffer(encode_header(header), dtype=np.uint8)
    with replacing(path) as draft, draft.open("wb") as stream:
        np.savez(stream, **arrays)


def _prefix(first: int) -> str:
    """Snapshots of one shape are stacked together. Each later stack is named by its first one."""
    return f"from_{first}_" if first else ""


def holds_other_arrays(path: PathLike) -> bool:
    """Whether it is a sound .npz that was never a run file. A damaged one counts as a run file."""
    try:
        with reading(path) as stream, zipfile.ZipFile(stream) as archive:
            return not {"header.npy", "metric_epochs.npy"} & set(archive.namelist())
    except _DAMAGE:
        return False


def _is_run_file(path: PathLike) -> bool:
    try:
        with reading(path) as stream, zipfile.ZipFile(stream) as archive:
            decode_header(read_array(archive, "header", (_HEADER_BYTES,), "u").tobytes())
    except NewerFile:
        return True
    except _DAMAGE:
        return False
    return True


@contextmanager
def reading_run_file(path: PathLike) -> Iterator[RunParts]:
    """Yield a run file's parts. An error in the block counts as damage to the file too."""
    with reading(path) as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                yield _unpack(partial(read_array, archive))
        except NewerFile as newer:
            raise MlpvizError(
                f"{path} is a version {newer} run file, and this mlpviz reads up to version "
                f"{RUN_FILE_VERSION}. Upgrade mlpviz."
            ) from None
        except _DAMAGE as error:
            reason = str(error).rstrip(".") or "it ends too soon"
            raise MlpvizError(
                f"{path} is not a whole mlpviz run file: {reason}. "
                "Copy it again, or record the run again."
            ) from None


def _pack_data(data: Dataset) -> tuple[Header, dict[str, Any]]:
    about = {
        "name": data.name,
        "rows": len(data),
        "test_rows": len(data.test or ()),
        "feature_names": data.feature_names,
        "label_name": data.label_name,
        "target_names": data.target_names,
        "classes": data.classes,
        "class_names": data.class_names,
        "categories": data.categories,
        "formats": [asdict(form) for form in (*data.formats, *data.target_formats)],
        "date_name": data.date_name,
        "has_gaps": bool(data.filled_rows()),
        "image_shape": data.image_shape,
        "equal_scale": data.equal_scale,
        "photo": data.photo and asdict(data.photo),
    }
    arrays = {"X": data.X, "y": data.y}
    if data.test:
        arrays |= {"test_X": data.test.X, "test_y": data.test.y}
    if data.dates is not None:
        arrays["dates"] = data.dates
    if about["has_gaps"]:
        for prefix, part in zip(("", "test_"), data.parts, strict=False):
            arrays[f"{prefix}filled"] = part.filled_mask()
    return about, arrays


def _pack_networks(networks: list[Network]) -> tuple[Header, dict[str, Array]]:
    arrays = {
        "input_center": np.array([network.input_map.center for network in networks]),
        "input_scale": np.array([network.input_map.scale for network in networks]),
    }
    for layer in range(len(networks[0].weights)):
        arrays[f"weights_{layer + 1}"] = np.array([network.weights[layer] for network in networks])
        arrays[f"biases_{layer + 1}"] = np.array([network.biases[layer] for network in networks])
    terms, coding = networks[0].input_map.terms, networks[0].input_map.coding
    about = {"sizes": networks[0].sizes, "inputs": terms}
    return {"networks": about | {"features": coding.to_fields() if coding else []}}, arrays


def _pack_sampled(snapshots: list[SampledSnapshot]) -> tuple[Header, dict[str, Array]]:
    plane, points = snapshots[0].sites.plane, snapshots[0].sites.points
    arrays = {name: np.array([getattr(s, name) for s in snapshots]) for name in _SAMPLED_ARRAYS}
    arrays |= {
        "point_rows": points.rows,
        "plane_origin": plane.origin,
        "plane_basis": plane.basis,
        "plane_reader": plane.reader,
        "plane_limits": np.array(plane.limits),
    }
    about = {"hidden": snapshots[0].hidden, "labels": plane.labels, "plane": plane.description}
    rows = {"shuffled_rows": snapshots[0].sites.shuffled_rows, "rows_only": snapshots[0].rows_only}
    return {"sampled": about | rows}, arrays


def _unpack(read: Reader) -> RunParts:
    header = decode_header(read("header", (_HEADER_BYTES,), "u").tobytes())
    limits.FRAMES.check(len(header["activations"]))
    data, snapshots = None, list[Snapshot]()
    if header["data"] is not None:
        data = _unpack_data(header["data"], read)
        snapshots = _unpack_snapshots(header, read, data)
    epochs = read("epochs", (len(snapshots) or range(1, limits.FRAMES.most + 1),))
    times = read("metric_epochs", (_READINGS,))
    steps = np.diff(times) * (-1 if times[-1] < times[0] and not snapshots else 1)
    if (steps <= 0).any() or not np.isin(epochs, times).all():
        raise MlpvizError("its metrics do not cover its snapshots")
    measured = [] if data is None else metric_names(data)
    series = {name: read(f"metric_{name}", times.shape) for name in measured}
    names = header["logged"]
    logged = read("logged", (len(names), len(times)), with_gaps=True) if names else np.empty((0, 1))
    if np.isnan(logged).all(axis=1).any():
        raise MlpvizError("one of its logged series is empty")
    metrics = Metrics(times, series, header["sample_rows"], dict(zip(names, logged, strict=True)))
    if data is not None and (network := snapshots[-1].network):
        data = data.as_read_by(network.input_map.coding)
    arrays = _unpack_arrays(header["arrays"], read, len(epochs))
    estimate = header["estimate"] and Estimate(**header["estimate"])
    about = header["settings"], header["stopped"], estimate, header["mismatch"]
    layers = header["layers"] and _unpack_layers(header["layers"], read, len(epochs))
    findings = tuple(Finding(**own) for own in header["findings"])
    diagnosis = Diagnosis(findings, tuple(header["observations"]))
    return RunParts(data, epochs.tolist(), snapshots, metrics, *about, arrays, layers, diagnosis)


def _unpack_snapshots(header: Header, read: Reader, data: Dataset) -> list[Snapshot]:
    parts, snapshots = [header | {"first": 0}, *header["resized"]], list[Snapshot]()
    ends = [*(part["first"] for part in parts[1:]), len(header["activations"])]
    for part, end in zip(parts, ends, strict=True):
        if not len(snapshots) == part["first"] < end:
            raise MlpvizError("its changes of size are out of order")
        own = part | {"activations": header["activations"][part["first"] : end]}

        def read_own(name: str, *form: Any, prefix: str = _prefix(part["first"])) -> Array:
            return read(prefix + name, *form)

        if "sampled" in header:
            snapshots += _unpack_sampled(own, read_own, data)
        else:
            snapshots += map(WeightSnapshot, _unpack_networks(own, read_own, data))
        limits.STORED_VALUES.check(sum(snapshot.stored_values for snapshot in snapshots))
    return snapshots


def _unpack_layers(about: Header, read: Reader, count: int) -> LayerRecord:
    shape = count, len(about["names"])
    limits.STORED_VALUES.check(math.prod(shape) * PERCENTILES // 2)
    series = {
        name: read(f"layer_{name}", shape, with_gaps=True)
        for name in ("updates", "dead", "saturated")
    }
    return LayerRecord(
        tuple(about["names"]),
        about["observed"],
        gradients=read("layer_gradients", shape),
        frozen=read("layer_frozen", shape, "b"),
        percentiles=read("layer_percentiles", (*shape, PERCENTILES), with_gaps=True),
        **series,
    )


def _unpack_arrays(listed: list[Header], read: Reader, count: int) -> dict[str, Array]:
    shapes = {own["name"]: tuple(own["shape"]) for own in listed}
    if len(shapes) < len(listed):
        raise MlpvizError("two of its arrays have one name")
    check_shapes(shapes)
    # The limit counts values of 8 bytes, and these take as few as 1.
    limits.STORED_VALUES.check(count * sum(map(math.prod, shapes.values())) // 8)
    return {
        name: read(f"array_{number}", (count, *shape), KINDS)
        for number, (name, shape) in enumerate(shapes.items(), 1)
    }


def _unpack_data(about: Header, read: Reader) -> Dataset:
    features, classes = len(about["feature_names"]), about["classes"]
    limits.CLASSES.check(len(classes))
    categories = list(map(tuple, about["categories"]))
    targets = about["target_names"]
    columns = (len(targets),) if len(targets) > 1 else ()

    def part(prefix: str, rows: int) -> tuple[CodedRows, Array]:
        limits.ROWS.check(rows)
        limits.CELLS.check(rows * features)
        y = read(f"{prefix}y", (rows, *columns), "i" if classes else "f")
        if classes and not 0 <= y.min() <= y.max() < len(classes):
            raise MlpvizError("a row has a class that the header does not list")
        X = read(f"{prefix}X", (rows, features))
        for values, found in zip(X.T, categories, strict=True):
            if found and not np.isin(values, range(len(found))).all():
                raise MlpvizError("a row has a category that the header does not list")
        if about["has_gaps"]:
            X[read(f"{prefix}filled", X.shape, "b")] = np.nan
        return CodedRows(X, categories), np.array(classes)[y] if classes else y

    data = Dataset(
        *part("", about["rows"]),
        test=part("test_", about["test_rows"]) if about["test_rows"] else None,
        task="classification" if classes else "regression",
        classes=classes or None,
        feature_names=about["feature_names"],
        label_name=targets,
        name=about["name"],
        image_shape=about["image_shape"],
        equal_scale=about["equal_scale"],
    ).with_class_names(about["class_names"])
    formats = [NumberFormat(**form) for form in about["formats"]]
    if len(formats) != features + len(targets):
        raise MlpvizError("its formats do not fit its columns")
    if about["date_name"]:
        data = data.with_dates(about["date_name"], read("dates", (len(data),), "i"))
    data = data.with_formats(formats[:features], *formats[features:])
    return data.with_photo(Photo(**about["photo"])) if about["photo"] else data


def _unpack_networks(header: Header, read: Reader, data: Dataset) -> list[Network]:
    sizes, terms = header["networks"]["sizes"], tuple(header["networks"]["inputs"])
    described = header["networks"]["features"]
    coding = Coding.from_fields(described) if described else None
    count, layers = len(header["activations"]), range(1, len(sizes))
    limits.STORED_VALUES.check(count * check_size(sizes))
    center, scale = read("input_center", (count, sizes[0])), read("input_scale", (count, sizes[0]))
    weights = [read(f"weights_{n}", (count, sizes[n - 1], sizes[n])) for n in layers]
    biases = [read(f"biases_{n}", (count, sizes[n])) for n in layers]
    return [
        Network(
            [stack[i] for stack in weights],
            [stack[i] for stack in biases],
            activations,
            InputMap(center[i], scale[i], terms, coding),
            task=data.task,
        )
        for i, activations in enumerate(header["activations"])
    ]


def _unpack_sampled(header: Header, read: Reader, data: Dataset) -> list[SampledSnapshot]:
    about, count, features = header["sampled"], len(header["activations"]), data.X.shape[1]
    left, right, bottom, top = read("plane_limits", (4,)).tolist()
    across, up = about["labels"]
    plane = Plane(
        read("plane_origin", (features,)),
        read("plane_basis", (2, features)),
        read("plane_reader", (features, 2)),
        (left, right, bottom, top),
        (across, up),
        about["plane"],
    )
    plane = replace(plane, categories=axis_categories(data, plane.basis))
    rows = read("point_rows", (range(1, MOST_DRAWN + 1),), "i")
    if left >= right or bottom >= top or rows[0] < 0 or (np.diff(rows) <= 0).any():
        raise MlpvizError("its sampled rows or the limits of its plane are out of order")
    if rows[-1] >= len(data) + len(data.test or ()):
        raise MlpvizError("it samples a row that it does not hold")
    sites = SampleSites(plane, DrawnPoints.drawn(data, rows), data.task, about["shuffled_rows"])
    sites = replace(sites, rows_only=about["rows_only"], photo=data.photo)
    hidden = about["hidden"]
    outputs, kept = data.task.outputs, sum(sites.kept_widths(hidden))
    shapes = [
        (*sites.grids[0], outputs),
        (len(rows), outputs),
        (*sites.grids[1], kept),
        (len(rows), kept),
        (features, sites.shuffled_rows, outputs),
    ]
    # The limit counts values of 8 bytes, and these take as few as 2.
    limits.STORED_VALUES.check(count * sum(map(math.prod, shapes)) // 4)
    if any(len(names) != len(hidden) for names in header["activations"]):
        raise MlpvizError("its activations do not match its layers")
    stacks = [
        read(name, (count, *shape)) if math.prod(shape) else np.empty((count, *shape), kind)
        for (name, kind), shape in zip(_SAMPLED_ARRAYS.items(), shapes, strict=True)
    ]
    return [
        SampledSnapshot(
            sites,
            hidden,
            tuple(activation(name).name for name in names),
            *(stack[i] for stack in stacks),
        )
        for i, names in enumerate(header["activations"])
    ]
