"""Models with an Embedding are asked only about real rows, and get the predictions figure."""

from functools import cache

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from torch import nn

import mlpviz as mv
from mlpviz.cli.main import main
from tests.drawing import assert_text_is_legible, axes_of, line_of, words_of

CODES = 7
REFUSAL = "takes whole numbers"


def codes(columns, task="classification", floats=0):
    rng = np.random.default_rng(0)
    X = np.hstack([rng.integers(0, CODES, (90, columns)), rng.normal(size=(90, floats))])
    y = X.sum(axis=1) if task == "regression" else X[:, :columns].sum(axis=1) % 3
    return mv.Dataset(X[:70], y[:70], test=(X[70:], y[70:]), task=task)


def sums(modulus):
    pairs = torch.cartesian_prod(torch.arange(modulus), torch.arange(modulus))
    return mv.Dataset(pairs, pairs.sum(dim=1) % modulus).with_holdout(0.2)


def stacked(columns, outputs, size=CODES, **options):
    torch.manual_seed(0)
    parts = nn.Embedding(size, 4, **options), nn.Flatten(), nn.Linear(4 * columns, 8), nn.ReLU()
    return nn.Sequential(*parts, nn.Dropout(0.1), nn.Linear(8, outputs))


class Mixed(nn.Module):
    """It looks up its first column, and notes every number that it looks up."""

    def __init__(self, floats, looked_up=lambda codes: None, size=CODES):
        super().__init__()
        torch.manual_seed(0)
        self.table, self.looked_up = nn.Embedding(size, 4), looked_up
        self.rest = nn.Sequential(nn.Linear(4 + floats, 8), nn.Tanh(), nn.Linear(8, 3))

    def forward(self, x):
        self.looked_up(x[:, 0].long().tolist())
        return self.rest(torch.cat([self.table(x[:, 0].long()), x[:, 1:]], dim=1))


def recorded(model, data, **settings):
    rec = mv.Recorder(data, **settings)
    rec(0, model)
    return rec.run


@cache
def run_of_two_columns():
    return recorded(stacked(2, 3), codes(2))


def assert_holds_own_outputs(run, scores):
    scores = torch.as_tensor(np.array(scores.tolist())).reshape(len(scores), -1)
    wanted = scores.softmax(dim=1) if run.data.classes else scores
    np.testing.assert_allclose(run.snapshots[-1].outputs(run.data.all_rows()[0]), wanted, atol=1e-5)
    assert run.snapshots[-1].rows_only


def rows_of(data, dtype=torch.long):
    return torch.tensor(data.all_rows()[0], dtype=dtype)


@pytest.mark.parametrize("columns", [1, 2, 5])
@pytest.mark.parametrize(("task", "outputs"), [("classification", 3), ("regression", 1)])
def test_a_saved_run_holds_the_models_outputs_and_shows_predictions(
    columns, task, outputs, tmp_path
):
    data, model = codes(columns, task), stacked(columns, outputs)
    recorded(model, data).save(tmp_path / "run.npz")
    run = mv.load(tmp_path / "run.npz")
    assert_holds_own_outputs(run, model.eval()(rows_of(data)))
    panels = axes_of(mv.Scene(run, size=(600, 600)).figure())
    assert "predictions" in panels
    assert ("importance" in panels) == (columns > 2)


def test_an_embedding_bag_and_a_softmax_after_one_column():
    bag = nn.Sequential(nn.EmbeddingBag(CODES, 4), nn.Linear(4, 3))
    for data in (codes(1), codes(4)):
        assert_holds_own_outputs(recorded(bag, data), bag(rows_of(data)))
    table, data = nn.Embedding(CODES, 3), codes(1)
    run = recorded(nn.Sequential(table, nn.Softmax(dim=1)), data)
    assert_holds_own_outputs(run, table(rows_of(data)))


@pytest.mark.parametrize("floats", [0, 1, 3])
@pytest.mark.parametrize("starts_at_zero", [False, True])
def test_a_model_that_casts_a_column_looks_up_only_real_values(floats, starts_at_zero):
    seen = set()
    data, model = codes(1, floats=floats), Mixed(floats, seen.update, size=1000)
    if starts_at_zero:
        nn.init.zeros_(model.rest[-1].weight)
    run = recorded(model, data)
    assert seen == set(range(CODES))
    assert_holds_own_outputs(run, model(rows_of(data, torch.float32)))


def test_a_scaler_keeps_the_codes_whole():
    data, model = codes(1, floats=1), Mixed(1, size=CODES + 3)
    scaler = FunctionTransformer(lambda X: X * [1, 0.3] + [3, 0.1])
    inputs = torch.tensor(scaler.transform(data.all_rows()[0]), dtype=torch.float32)
    assert_holds_own_outputs(recorded(model, data, scale=scaler), model(inputs))


@pytest.mark.parametrize("cast", [lambda X: X, lambda X: X.long()])
def test_a_function_that_calls_such_a_model(cast):
    data, model = codes(2), stacked(2, 3)
    rec = mv.Recorder(data, every=10)
    for epoch in range(3):  # The last call waits, and is looked at later.
        rec(epoch, lambda X: model(cast(X)))
    assert rec.run.epochs == [0, 2]
    assert_holds_own_outputs(rec.run, model.eval()(rows_of(data)))


def test_training_is_the_same_and_frames_are_chosen():
    data = codes(2)

    def trained(rec):
        model = stacked(2, 3, max_norm=1)  # Its forward pass changes the table.
        optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
        for step in range(12):
            optimizer.zero_grad()
            scores = model(torch.tensor(data.X[step::12]).long())
            nn.functional.cross_entropy(scores, torch.tensor(data.y[step::12])).backward()
            optimizer.step()
            rec(step, model)
        return model

    rec = mv.Recorder(data, frames=4)
    plain, model = trained(lambda step, model: None), trained(rec)
    assert all(map(torch.equal, plain.parameters(), model.parameters()))
    assert len(rec.run) == 4
    assert_holds_own_outputs(rec.run, model.eval()(rows_of(data)))


def test_lightning():
    from tests.recording.test_lightning import lightning, trainer_with

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = stacked(2, 3)

        def training_step(self, batch, number):
            return nn.functional.cross_entropy(self.net(batch[0]), batch[1])

        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), lr=0.03)

    rows = torch.utils.data.TensorDataset(rows_of(codes(2)), torch.tensor(codes(2).all_rows()[1]))
    loader, model = torch.utils.data.DataLoader(rows, batch_size=45), Module()
    rec = mv.Recorder(loader, every=1)
    trainer_with(rec.lightning_callback(), max_epochs=2).fit(model, loader)
    assert rec.run.epochs == [0, 1, 2]
    assert_holds_own_outputs(rec.run, model.net.eval()(rows_of(rec.data)))


@pytest.mark.parametrize("dtype", [None, "int32", "float32"])
def test_keras(dtype):
    import keras
    from keras import layers

    data, first = codes(2), [keras.Input((2,), dtype=dtype)] if dtype else []
    model = keras.Sequential(
        [*first, layers.Embedding(CODES, 4), layers.Flatten(), layers.Dense(3)]
    )
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    rec = mv.Recorder(data, every=1)
    model.fit(data.X.astype(int), data.y, epochs=2, verbose=0, callbacks=[rec.keras_callback()])
    assert_holds_own_outputs(rec.run, model.predict_on_batch(rows_of(data).numpy()))


def test_keras_with_named_inputs():
    import keras
    from keras import layers

    data = codes(1, floats=1)
    code, number = keras.Input((1,), dtype="int32", name="x1"), keras.Input((1,), name="x2")
    joined = layers.Concatenate()([layers.Flatten()(layers.Embedding(CODES, 4)(code)), number])
    model, X = keras.Model([code, number], layers.Dense(3)(joined)), data.all_rows()[0]
    wanted = model.predict_on_batch([X[:, :1].astype(int), X[:, 1:]])
    assert_holds_own_outputs(recorded(model, data), wanted)


@pytest.mark.parametrize("cast", [lambda X: X, lambda X: X.astype(int)])
def test_flax(cast):
    from flax import nnx

    class Module(nnx.Module):
        def __init__(self):
            self.table = nnx.Embed(CODES, 3, rngs=nnx.Rngs(0))

        def __call__(self, X):
            return self.table(cast(X)).sum(axis=1)

    data, model = codes(2), Module()
    assert_holds_own_outputs(recorded(model, data), model(rows_of(data).numpy()))


def test_other_models_of_whole_numbers_keep_their_plane():
    data = codes(2)
    smooth = nn.Sequential(nn.Linear(2, 8), nn.ELU(), nn.Linear(8, 3))
    blind = nn.Sequential(nn.Linear(2, 8), nn.ELU(), nn.Linear(8, 3))
    nn.init.zeros_(blind[0].weight)
    for model in (smooth, blind, DecisionTreeClassifier().fit(data.X, data.y)):
        assert "decision" in axes_of(mv.Scene(model, data=data, check=False).figure())


def test_an_embedding_that_is_too_small_is_named_as_the_fault():
    with pytest.raises(mv.MlpvizError, match="index out of range"):
        recorded(stacked(2, 3, size=CODES - 1), codes(2))


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"panels": ["decision"]}, "predictions"),
        ({"panels": ["surface"]}, "predictions"),
        ({"panels": ["neuron-1-1"]}, "predictions"),
        ({"plane": "x2,x1"}, "Remove plane"),
        ({"limits": (0, 3, 0, 3)}, "Remove limits"),
    ],
)
def test_what_needs_a_plane_is_refused_with_a_remedy(settings, remedy):
    with pytest.raises(mv.MlpvizError, match=f"{REFUSAL}.*{remedy}"):
        mv.Scene(run_of_two_columns(), **settings)


def test_a_trained_model_gets_a_scene_but_no_plot_and_no_plane():
    data, model = codes(2), stacked(2, 3)
    assert "prediction for each row" in mv.Scene(model, data=data).alt
    with pytest.raises(mv.MlpvizError, match=f"{REFUSAL}.*Scene"):
        mv.plot(model, data)
    with pytest.raises(mv.MlpvizError, match=f"{REFUSAL}.*Remove plane"):
        recorded(stacked(3, 3), codes(3), plane="pca")


def test_the_commands_and_a_notebook_show_such_a_run(tmp_path):
    run, path = run_of_two_columns(), str(tmp_path / "run.npz")
    run.save(path)
    assert "Sampled values at 90 points;" in CliRunner().invoke(main, ["info", path]).output
    assert CliRunner().invoke(main, ["render", path, "-o", f"{path}.png"]).exit_code == 0
    assert "prediction for each row" in run._repr_html_()


def test_many_small_classes_get_a_lane_for_training_and_one_for_test_rows():
    data, model = sums(23), stacked(2, 23, size=23)
    figure = mv.Scene(recorded(model, data)).figure()
    ax, (X, y) = axes_of(figure)["predictions"], data.all_rows()
    wrong = model.eval()(rows_of(data)).argmax(dim=1).numpy() != y
    assert len(line_of(ax, "wrong")) == wrong.sum()
    assert len(line_of(ax, "points")) == len(X) - wrong.sum()
    assert {"training", "test"} <= set(words_of(figure).split())
    assert_text_is_legible(figure)
