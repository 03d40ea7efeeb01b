import json
from pathlib import Path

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
