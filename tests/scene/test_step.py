"""One step of backpropagation: its numbers, its printed arithmetic and its pictures."""

import math
import re
from unicodedata import normalize

import numpy as np
import pytest
import torch

import mlpviz as mv
from mlpviz.base.settings import StepSettings
from mlpviz.run.worked_step import WorkedStep
from mlpviz.scene.step.equations import equations
from tests.drawing import assert_text_is_legible, axes_of, blobs, words_of

FUNCTIONS = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "linear": lambda z: z,
    "softmax": lambda z: z.softmax(-1),
}
CASES = {
    "two classes": ("moons", {"hidden": [3]}),
    "deep": ("moons", {"hidden": [5, 4, 6], "activation": "relu"}),
    "no hidden layer": ("moons", {"hidden": []}),
    "many classes": ("blobs", {"hidden": [4]}),
    "many classes, squared": ("blobs", {"hidden": [4], "loss": "half-squared"}),
    "tanh output": ("moons", {"hidden": [3], "output_activation": "tanh", "loss": "squared"}),
    "regression": ("wave", {"hidden": [6]}),
    "large": ("digits", {"hidden": [128, 32]}),
}


@pytest.fixture(scope="module", params=CASES)
def run(request):
    name, settings = CASES[request.param]
    return mv.train(mv.datasets.load(name), epochs=2, quiet=True, **settings)


@pytest.fixture(scope="module")
def moons():
    return mv.train(mv.datasets.load("moons"), hidden=[3], epochs=10, quiet=True)


def worked(run, lr=None, **settings):
    return WorkedStep(run, StepSettings.of(settings), lr, None)


def texts(figure):
    return {text.get_text() for owner in (figure, *figure.axes) for text in owner.texts}


def test_it_reproduces_the_published_step():
    first = [[-0.0451407, -0.14543326, 0.14033849], [-0.08288667, -0.02778502, 0.00107311]]
    second = [[-0.06185345], [-0.05837421], [-0.03493544]]
    network = mv.Network([first, second], [[0, 0, 0], [0]], ["sigmoid", "sigmoid"])
    data = mv.Dataset([[-2.41400804, 2.98570266], [1, -1]], [1, 0])
    step = worked(mv.Run(data, [0], [network]), row=0)
    published = [
        (step.values[1], [0.46542901, 0.56663112, 0.41688494]),
        ([*step.values[2], step.loss], [0.48090202, 0.73209173]),
        (step.gradients[1].ravel(), [-0.24160326, -0.29413707, -0.21640413]),
        (step.errors[1], [-0.51909798]),
        (step.gradients[0][0], [-0.01928461, -0.01796252, -0.01064204]),
        (step.gradients[0][1], [0.02385166, 0.02221647, 0.01316232]),
        (step.errors[0], [0.00798863, 0.00744095, 0.00440845]),
    ]
    for found, wanted in published:
        np.testing.assert_allclose(found, wanted, atol=1e-8)
    shown = texts(mv.step(network, data, row=0, weight="1.2.1", lr=0.5).figure())
    assert {"0.47", "0.57", "0.42", "= 0.732", "error −0.519", "= 0.0239"} <= shown


def test_the_loss_and_the_update_are_pytorchs(run):
    step = worked(run, lr=0.3)
    weights = [torch.tensor(w, requires_grad=True) for w in step.network.weights]
    biases = [torch.tensor(b, requires_grad=True) for b in step.network.biases]
    a = torch.tensor(step.network.input_map(run.data.X[[step.row]])[0])
    for w, b, name in zip(weights, biases, step.network.activations, strict=True):
        a = FUNCTIONS[name](a @ w + b)
    y, kind = run.data.y[step.row], run.settings.get("loss")
    if run.data.is_regression:
        loss = (a[0] - (y - run.data.y.mean()) / run.data.y.std()) ** 2
    elif kind == "squared":
        loss = (a[0] - (2 * y - 1)) ** 2
    elif kind == "half-squared":
        loss = ((a - torch.eye(len(a))[y]) ** 2).sum() / 2
    else:
        loss = -torch.log(a[y] if len(a) > 1 else a[0] if y else 1 - a[0])
    loss.backward()
    torch.optim.SGD([*weights, *biases], lr=0.3).step()
    assert step.loss == pytest.approx(loss.item(), abs=1e-10)
    after = step.moved()
    for ours, theirs in zip([*after.weights, *after.biases], [*weights, *biases], strict=True):
        np.testing.assert_allclose(ours, theirs.detach(), atol=1e-10, rtol=0)


def test_the_printed_numbers_multiply_out(run):
    names = {"ln": math.log, "tanh": math.tanh, "relu": lambda z: max(z, 0)}
    names["sigmoid"] = lambda z: 1 / (1 + math.exp(-z))
    depth = len(run.networks[-1].weights)
    for row, weight in enumerate([None, "1.0.1", *(f"{n + 1}.1.1" for n in range(depth))]):
        acts = equations(worked(run, row=row, weight=weight), lambda column, unit: "")
        lines = [line for own in acts.values() for line in own if line[-1].text[0] == "="]
        assert len(lines) >= 4
        for line in lines:
            text = " ".join(term.text for term in line).replace("½ ×", "½")
            plain = str.maketrans({"−": "-", "×": "*", "²": "**2", "½": "0.5*"})
            text = re.sub("10⁻([⁰¹²³⁴-⁹]+)", lambda m: f"1e-{normalize('NFKC', m[1])}", text)
            left, right = text.replace("×1e", "e").translate(plain).split("=")
            assert float(f"{eval(left, names):.{line[-1].digits}g}") == float(right), text


def test_by_default_a_wrong_row_improves_and_every_act_is_drawn(run):
    step = worked(run)
    assert run.networks[step.position].predict(run.data.X[[step.row]]) != run.data.y[step.row]
    assert step.gradient
    assert step.loss / 2 <= step.loss_of(step.moved()) < step.loss
    shown = texts(mv.step(run).figure())
    assert {"gradient", "learning rate", "bias"} <= shown
    assert ("sum over paths" in shown) == (step.network.sizes[2:3] > [1])
    assert any(re.match(r"\d of 128", text) for text in shown) == (128 in step.network.sizes)


def test_the_boundary_moves_to_that_of_the_new_weights(moons):
    ax = next(a for a in mv.step(moons, act="update").figure().axes if a.get_label() == "decision")
    step, lines = worked(moons), {line.get_label(): line for line in ax.lines}
    for name, network in (("boundary before", step.network), ("boundary", step.moved())):
        line = lines[name]
        places = line.get_xydata()[~np.isnan(line.get_xdata())]
        np.testing.assert_allclose(network.predict_proba(places), 0.5, atol=0.01)
    np.testing.assert_allclose(lines["row"].get_xydata()[0], moons.data.X[step.row])


def test_the_notes_promise_no_marks_on_wrong_rows():
    data = mv.Dataset([[0, 0], [0, 0], [1, 1], [1, 0]], [0, 1, 1, 0])
    notes = " ".join(texts(mv.step(mv.train(data, hidden=[2], epochs=2), act="loss").figure()))
    assert "several rows on one spot" in notes
    assert "outline" not in notes


def test_a_frame_is_the_same_in_any_order(moons):
    film = mv.step(moons, size="640x400").film
    positions = [10, 74, 100, 160, 224, 240, 299]
    forwards, backwards = list(film.draw(positions)), list(film.draw(positions[::-1]))
    assert len({frame.tobytes() for frame in forwards}) == len(positions)
    np.testing.assert_allclose(forwards, backwards[::-1], atol=3)


def test_a_pdf_has_a_page_for_each_act(moons, tmp_path):
    mv.step(moons).save(tmp_path / "step.pdf")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "step.pdf").read_bytes())) == 4


def test_a_users_own_model_is_read_and_left_alone(moons):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Tanh(), torch.nn.Linear(3, 2))
    X, y = torch.tensor(moons.data.X[:1]).float(), torch.tensor(moons.data.y[:1])
    scene = mv.step(model, moons.data, row=0)
    assert f"loss {torch.nn.functional.cross_entropy(model(X), y):.3g} to" in scene.result()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"row": 10**6}, "no row 1,000,000"),
        ({"weight": "3.1.1"}, "2-3-1 network has no weight 3.1.1"),
        ({"weight": "1.3.1"}, "no weight 1.3.1"),
        ({"at_epoch": [1, 2]}, "one epoch"),
        ({"panels": ["loss"]}, "own panels"),
        ({"data": mv.Dataset([[0, 0], [1, 1]], [0, 1])}, "a Run alone"),
    ],
)
def test_mistakes_are_refused(moons, settings, message):
    with pytest.raises(mv.MlpvizError, match=message):
        mv.step(moons, **settings)


def test_step_neurons_are_refused(moons):
    with pytest.raises(mv.MlpvizError, match="flat on both sides"):
        mv.step(mv.Network([[[1], [1]]], [[0]], ["step"]), moons.data)


def test_a_still_too_small_for_four_acts_shows_the_backward_one(moons):
    shown = texts(mv.step(moons, size="400x400").figure())
    assert "gradient" in shown
    assert "learning rate" not in shown


def test_a_narrow_deep_network_keeps_its_errors():
    run = mv.train(mv.datasets.load("blobs"), hidden=[30, 30, 30], epochs=2)
    figure = mv.step(run, act="backward", size="400x800").figure()
    flow = next(ax for ax in figure.axes if ax.get_label() == "flow")
    assert all(text.get_text() for text in flow.texts)


@pytest.mark.parametrize("size", ["400x300", "1200x400", "phone"])
@pytest.mark.parametrize("act", ["forward", "backward"])
def test_a_step_with_long_names_is_legible_and_keeps_its_equation(size, act):
    X, y = blobs(3)
    classes = np.array([f"{kind} penguin (Pygoscelis of the far south)" for kind in "ABC"])
    names = ["Length of the upper ridge of the bill (mm)", "Body mass when it was caught (g)"]
    run = mv.train(mv.Dataset(X, classes[y], feature_names=names), hidden=[5], epochs=2)
    figure = mv.step(run, size=size, act=act).figure()
    assert_text_is_legible(figure)
    assert any(text.startswith("= ") for text in texts(figure))
    assert "flow" in axes_of(figure)


def test_the_large_score_is_the_rows_loss_as_it_falls(moons):
    step = worked(moons)
    losses = {"loss": step.loss, "update": step.loss_of(step.moved())}
    for act, loss in losses.items():
        shown = mv.step(moons, act=act).figure().texts
        (score,) = (
            t for t in shown if t.get_horizontalalignment() == "right" and t.get_text()[0].isdigit()
        )
        assert float(score.get_text()) == pytest.approx(loss, rel=0.01)


def test_the_alt_text_has_the_notes_that_the_picture_leaves_out(moons):
    scene = mv.step(moons, size="400x300")
    for fact in ("not the run's own next update", "rate is chosen", "inputs are scaled", "Orange"):
        assert fact in scene.alt
        assert fact not in words_of(scene.figure())


def test_a_step_leaves_out_what_is_hidden(moons):
    whole = mv.step(moons, act="update").figure()
    bare = mv.step(moons, act="update", hide="points,boundary,score,clock,axes").figure()
    for figure, is_shown in ((whole, True), (bare, False)):
        ax = axes_of(figure)["decision"]
        drawn = {
            line.get_label() for line in ax.lines if line.get_visible() and len(line.get_xdata())
        }
        assert ("points" in drawn, "boundary" in drawn, ax.xaxis.get_visible()) == (is_shown,) * 3
        assert ("loss on this row" in texts(figure), "backward" in texts(figure)) == (is_shown,) * 2
