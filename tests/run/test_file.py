import json
import subprocess
import sys
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import mlpviz as mv
from mlpviz.network.inputs import InputMap
from mlpviz.run.file_checks import STOPS
from tests.passengers import passengers
from tests.run.runs import sampled, single_neuron

FIXTURES = Path(__file__).parents[1] / "fixtures"
# NumPy's text arrays drop trailing NUL characters.
NAMES = st.text(st.characters(exclude_characters="\0"), max_size=6) | st.sampled_from(
    ["_other", "$$", "None", "nan", "1", "01", " cat", '"\n']
)
CLASSES = st.one_of(
    st.just([]),
    *(
        st.lists(label, min_size=2, max_size=4, unique=True)
        for label in (NAMES, st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False))
    ),
    st.just([True, False]),
)
ACTIVATIONS = st.sampled_from(["tanh", "relu", "step", "leaky_relu:0.25", "sine"])


@st.composite
def runs(draw):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    classes, features = draw(CLASSES), draw(st.integers(1, 4))

    def part(rows):
        y = [classes[i % len(classes)] for i in range(rows)] if classes else rng.normal(size=rows)
        return rng.normal(size=(rows, features)), y

    data = mv.Dataset(
        *part(draw(st.integers(4, 9))),
        test=part(3) if draw(st.booleans()) else None,
        task="classification" if classes else "regression",
        classes=classes or None,
        feature_names=[draw(NAMES) for _ in range(features)],
        label_name=draw(NAMES),
        name=draw(NAMES),
        image_shape=(2, 2) if features == 4 else None,
        equal_scale=draw(st.booleans()),
    )
    terms = draw(st.sampled_from([(), ("x2", "radius", "x1^2")])) if features == 2 else ()
    hidden = draw(st.lists(st.integers(1, 4), max_size=3))
    sizes = [len(terms) or features, *hidden, len(classes) if len(classes) > 2 else 1]
    last = {0: "linear", 2: "sigmoid"}.get(len(classes), "softmax")
    epochs = sorted(draw(st.sets(st.floats(0, 1e9), min_size=1, max_size=3)))
    networks = [
        mv.Network(
            [rng.normal(size=shape) for shape in pairwise(sizes)],
            [rng.normal(size=size) for size in sizes[1:]],
            [*(draw(ACTIVATIONS) for _ in hidden), last],
            InputMap(rng.normal(size=sizes[0]), rng.uniform(1, 2, sizes[0]), terms),
        )
        for _ in epochs
    ]
    remembered = {"lr": draw(st.floats(0, 1)), "hidden": hidden}
    return mv.Run(data, epochs, networks, settings=remembered, stopped=draw(st.sampled_from(STOPS)))


def contents(value):
    """Everything that an object holds, with its types, as something that == compares."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.tolist()
    if isinstance(value, list | tuple):
        return type(value), [contents(item) for item in value]
    if isinstance(value, dict):
        return {key: contents(item) for key, item in value.items()}
    return type(value), contents(vars(value)) if hasattr(value, "__dict__") else value


def assert_round_trip(run, folder):
    run.save(folder / "first.npz")
    loaded = mv.load(folder / "first.npz")
    assert contents(loaded) == contents(run)
    loaded.save(folder / "second.npz")
    assert (folder / "first.npz").read_bytes() == (folder / "second.npz").read_bytes()


@given(run=runs())
def test_a_run_of_weights_comes_back_whole(run, tmp_path_factory):
    assert_round_trip(run, tmp_path_factory.mktemp("run"))


@settings(max_examples=8)
@given(run=runs())
def test_a_run_of_sampled_values_comes_back_whole(run, tmp_path_factory):
    assert_round_trip(sampled(run), tmp_path_factory.mktemp("run"))


def test_the_file_is_plain_arrays_with_no_pickle_and_no_date(tmp_path):
    run = mv.train(mv.datasets.load("pets"), epochs=4, every=2)
    run.save(tmp_path / "run.NPZ")
    with np.load(tmp_path / "run.NPZ", allow_pickle=False) as arrays:
        assert {array.dtype.kind for array in arrays.values()} == {"f", "i", "u"}
        assert json.loads(arrays["header"].tobytes())["version"] == 4
        assert_array_equal(arrays["weights_1"][2], run.networks[2].weights[0])
    with zipfile.ZipFile(tmp_path / "run.NPZ") as archive:
        assert {member.date_time for member in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_settings_of_any_type_are_saved(tmp_path):
    notes = {"lr": np.float32(0.5), "hidden": np.array([2]), "source": Path("a.csv")}
    mv.Run(mv.datasets.load("xor"), [0], [single_neuron(0)], settings=notes).save(
        tmp_path / "a.npz"
    )
    assert mv.load(tmp_path / "a.npz").settings == {"lr": 0.5, "hidden": [2], "source": "a.csv"}


def test_a_failed_save_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def full_disk(stream, **arrays):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    run, path = mv.load(FIXTURES / "weights-v1.npz"), tmp_path / "run.npz"
    path.write_bytes(earlier := (FIXTURES / "sampled-v1.npz").read_bytes())
    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(mv.MlpvizError, match="No space left"):
        run.save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], earlier)


def test_opening_a_run_imports_no_framework():
    code = (
        "import sys, mlpviz as mv\n"
        "[repr(mv.load(path)) for path in sys.argv[1:]]\n"
        "heavy = {'numba', 'torch', 'keras', 'sklearn', 'scipy', 'pandas', 'matplotlib'}\n"
        "print(sorted(heavy & sys.modules.keys()))"
    )
    files = [FIXTURES / "weights-v1.npz", FIXTURES / "sampled-v1.npz"]
    assert subprocess.check_output([sys.executable, "-c", code, *files], text=True) == "[]\n"


@pytest.mark.parametrize("kind", ["weights", "sampled"])
def test_version_1_files_go_on_opening(kind):
    """The fixtures are never rewritten: they stand for the files that users have."""
    run = mv.load(FIXTURES / f"{kind}-v1.npz")
    data, final = run.data, run.networks[-1]
    assert (run.epochs, run.stopped, run.settings) == ([0, 2.5], "solved", {"lr": 0.5})
    assert (data.name, data.feature_names, data.label_name) == ("gates", ["a", "b"], "light")
    assert (data.X.tolist(), data.classes) == ([[0, 0], [0, 1], [1, 0], [1, 1]], ["off", "on"])
    assert (data.y.tolist(), data.test.X.tolist()) == ([0, 1, 1, 0], [[0.25, 1]])
    assert run.metrics["accuracy"].tolist() == [0.5, 1]
    assert_allclose(run.metrics["test_loss"], np.log([2, 1 + np.exp(-2)]))
    assert (final.hidden, final.activations[0]) == ([2], "step")
    assert_allclose(final.predict_proba(data.X)[:, 1], [0.1192, 0.8808, 0.8808, 0.1192], atol=1e-4)
    if kind == "weights":
        assert final.weights[0].tolist() == [[0.5, -0.5], [0.5, -0.5]]
        assert final.input_map.center.tolist() == final.input_map.scale.tolist() == [0.5, 0.5]
    else:
        assert final.sites.plane.limits == (-0.25, 1.25, -0.5, 1.5)
        assert final.point_sums[0].tolist() == [-0.5, 1.5]
        assert (final.grid_outputs.shape, final.grid_sums.shape) == ((128, 160, 2), (48, 64, 2))
        assert_allclose(final.grid_outputs[[0, 64], [0, 80], 1], [0.1192, 0.8808], atol=1e-4)


def test_a_name_that_starts_with_a_tilde_is_an_ordinary_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mv.train(mv.datasets.load("xor"), epochs=2, every=1).save("~draft.npz")
    assert mv.load("~draft.npz").epochs == [0, 1, 2]


def test_categories_gaps_class_names_and_the_estimate_come_back(tmp_path):
    data = mv.read_table(passengers(), label="saved", holdout=0.2)
    run = mv.train(
        data.with_class_names(["lost", "saved"]), hidden=2, epochs=2, cross_validate=True
    )
    run.save(tmp_path / "run.npz")
    loaded = mv.load(tmp_path / "run.npz")
    for part in ("data", "networks", "estimate"):
        assert contents(getattr(loaded, part)) == contents(getattr(run, part))


def test_version_2_files_go_on_opening():
    run = mv.load(FIXTURES / "categories-v2.npz")
    data = run.data
    assert (data.categories, data.class_names) == ([("a", "b", "c"), ()], ["off", "on"])
    assert (data.X[:, 1].tolist(), data.filled_rows()) == ([1, 2, 2, 6], 1)
    assert run.estimate[:3] == (0.5, 4, False)
    assert_allclose(run.networks[-1].predict_proba(["b", None])[0, 1], 1 / (1 + np.exp(-3)))


def test_version_4_files_go_on_opening():
    run = mv.load(FIXTURES / "estimate-v4.npz")
    assert (run.estimate.rows, run.estimate.date_name, run.estimate.column) == (6, "day", "refund")
    assert run.result_text().endswith("refund alone scores about as well (held-out accuracy 100%).")
    run = mv.load(FIXTURES / "watched-v4.npz")
    assert (run.layers.names, run.findings[0].kind) == (("0", "2"), "double-softmax")
    assert_allclose(run.arrays["gradients"][-1], [0.0017838, 0.0014546], rtol=1e-4)


@pytest.mark.parametrize("given", [None, 3, b"run.npz"])
def test_what_is_not_a_path_is_refused_wherever_a_path_is_taken(given):
    run = mv.train(mv.datasets.load("xor"), epochs=1)
    readers = mv.load, mv.Network.load, mv.read_image
    savers = run, run.networks[-1], mv.Scene(run), mv.Playground(run)
    for function in (*readers, *(own.save for own in savers)):
        with pytest.raises(mv.MlpvizError, match=f"string or a Path; got {type(given).__name__}"):
            function(given)
