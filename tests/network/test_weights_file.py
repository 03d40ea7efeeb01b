import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mlpviz as mv
from tests.network.published import FOLDER

GATE = {"weights": [[[1], [1]]], "biases": [[-0.5]], "activations": ["step"]}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_published_weights_survive_to_the_last_digit(path, tmp_path):
    mv.Network.load(path).save(tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_text()) == json.loads(path.read_text())


@pytest.mark.parametrize("settings", [{}, {"inputs": "x1^2,radius", "activation": "leaky_relu:.2"}])
@pytest.mark.parametrize("name", ["blobs", "playground-plane"])
def test_trained_weights_act_on_the_data_as_it_is(name, settings, tmp_path):
    data = mv.datasets.load(name, samples=40)
    trained = mv.train(data, epochs=3, **settings).networks[-1]
    trained.save(tmp_path / "net.json")
    drawn = mv.train(data, weights=tmp_path / "net.json")
    assert drawn.epochs == [0]
    assert_allclose(drawn.networks[0].outputs(data.X), trained.outputs(data.X), atol=1e-12)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_opens(encoding, tmp_path):
    (tmp_path / "net.json").write_text(json.dumps(GATE), encoding=encoding)
    assert mv.Network.load(tmp_path / "net.json").sizes == [2, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        ([1, 2], "Expected an object"),
        ({"weights": GATE["weights"]}, "Expected an object"),
        (GATE | {"activations": "step"}, "Expected an object"),
        (GATE | {"bias": []}, "Did you mean 'biases'"),
        (GATE | {"activations": [None]}, "Unknown activation"),
        (GATE | {"weights": [[[1, 1]]]}, "one row for each input"),
        (GATE | {"weights": [{"a": 1}]}, "finite numbers"),
        (GATE | {"biases": [[None]]}, "finite numbers"),
        (GATE | {"biases": [[10**400]]}, "finite numbers"),
        (GATE | {"inputs": ["x1", "x3"]}, "Unknown input"),
        (GATE | {"inputs": ["x1"]}, "has 1 input"),
        (GATE | {"classes": ["a"]}, "predicts 2 classes"),
        (GATE | {"classes": ["a", "a"]}, "each label once"),
        (GATE | {"classes": [["a"], None]}, "list of labels"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_the_cause(content, message, tmp_path):
    path = tmp_path / "net.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(mv.MlpvizError, match=rf"net\.json.*{message}"):
        mv.Network.load(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(mv.MlpvizError, match=r"Cannot read .*absent\.json"):
        mv.Network.load(tmp_path / "absent.json")


def test_a_weights_file_of_the_first_release_opens():
    network = mv.Network.load(Path(__file__).parents[1] / "fixtures" / "weights-0.1.json")
    assert_allclose(
        network.predict_proba([[0.5, 0.25]]), [[0.4863750265150244, 0.5136249734849756]]
    )


def labels_of(network, X):
    return [network.classes[index] for index in network.predict(X)]


@pytest.mark.parametrize(
    ("labels", "settings"),
    [
        (["no", "Yes"], {}),
        ([True, False], {"output_activation": "tanh"}),
        (["b", "c", "a"], {}),
        ([2.5, 7.0, 1.0], {}),
    ],
)
def test_classes_in_another_order_give_the_same_predictions(labels, settings, tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 2))
    y = np.array(labels)[X[:, 0].argsort().argsort() * len(labels) // 60]
    first = mv.train(mv.Dataset(X, y, classes=labels), hidden=[3], epochs=60, **settings)
    first.networks[-1].save(path := tmp_path / "net.json")
    assert json.loads(path.read_text())["classes"] == labels
    expected, other = labels_of(first.networks[-1], X), mv.Dataset(X, y)
    assert other.classes != labels and np.mean(y == expected) > 0.8
    recorder = mv.Recorder(other)
    recorder(0, mv.Network.load(path))
    for run in (
        recorder.run,
        mv.train(other, weights=path),
        mv.train(other, weights=path, epochs=1, lr=1e-9),
        mv.Run(other, [0], [mv.Network.load(path)]),
    ):
        assert labels_of(run.networks[-1], X) == expected
        assert run.metrics["accuracy"][-1] == pytest.approx(np.mean(y == expected))
    assert mv.trace(mv.Network.load(path), other).rows == mv.trace(run).rows


@pytest.mark.parametrize("output", ["step", "clip", "sigmoid", "sine", "relu"])
def test_every_single_output_can_be_turned_round(output):
    network = mv.Network([[[0.25], [0.25]]], [[0]], [output]).with_classes(["a", "b"])
    X = [[-3, 1], [0.5, 0.5], [3, 0], *([[0, 0], [1, -1]] if output == "step" else [])]
    turned = network.matched_to(["b", "a"])
    assert_allclose(turned.predict_proba(X), network.predict_proba(X)[:, ::-1])


def test_classes_match_as_in_a_table_or_are_refused():
    gate = mv.Network(**GATE).with_classes(["Yes", "1"])
    assert labels_of(gate.matched_to([1, "yes"]), [[0, 0], [1, 1]]) == ["yes", 1]
    with pytest.raises(mv.MlpvizError, match="classes Yes, 1, but the data has 0, 1"):
        mv.train(mv.datasets.load("xor"), weights=gate)
    assert mv.train(mv.datasets.load("xor"), weights=gate.with_classes([])).epochs == [0]


@pytest.mark.parametrize(("version", "classes"), [("0.3", ()), ("0.4", ("Yes", "no"))])
def test_a_weights_file_with_features_opens(version, classes):
    path = Path(__file__).parents[1] / "fixtures" / f"weights-{version}.json"
    network, fields = mv.Network.load(path), json.loads(path.read_text())
    # The size, then one input for each colour: blue, green and red.
    hidden = np.tanh(np.array([2, 0, 0, 1]) @ fields["weights"][0] + fields["biases"][0])
    second = 1 / (1 + np.exp(-(hidden @ fields["weights"][1] + fields["biases"][1])))
    row = pd.DataFrame({"size": [2], "colour": ["red"]})
    assert_allclose(network.predict_proba(row)[:, 1], second)
    assert network.classes == classes


def test_a_square_first_layer_must_match_the_inputs(tmp_path):
    fields = {"weights": [[[1, 1], [1, 1]]], "biases": [[0, 0]], "activations": ["softmax"]}
    (tmp_path / "w.json").write_text(json.dumps(fields | {"inputs": ["x1", "x2", "x1*x2"]}))
    with pytest.raises(mv.MlpvizError, match=r"has 3 inputs.*need shape \(3, 2\)"):
        mv.Network.load(tmp_path / "w.json")
