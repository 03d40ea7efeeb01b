"""Flax, Equinox and plain JAX. Their own predictions are the oracle."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import linen, nnx
from flax.training.train_state import TrainState

import mlpviz as mv
from tests.recording import models
from tests.recording.models import assert_close

DATA = models.moons()
X, KEY = jnp.asarray(DATA.X), jax.random.key(0)


class Normalised(nnx.Module):
    def __init__(self, norm):
        rngs = nnx.Rngs(0)
        self.out, self.norm = nnx.Linear(6, 2, rngs=rngs), norm(6, rngs=rngs)
        self.first, self.drop = nnx.Linear(2, 6, rngs=rngs), nnx.Dropout(0.3, rngs=rngs)

    def __call__(self, x):
        return self.out(self.drop(nnx.relu(self.norm(self.first(x)))))


@nnx.jit
def step(model, optimizer):
    def loss(model):
        return optax.softmax_cross_entropy_with_integer_labels(model(X), DATA.y).mean()

    optimizer.update(model, nnx.grad(loss)(model))


@pytest.mark.parametrize(("norm", "has_weights"), [(nnx.BatchNorm, True), (nnx.LayerNorm, False)])
def test_nnx_is_recorded_as_it_predicts_and_trains_as_it_would(norm, has_weights):
    def trained(rec):
        model = Normalised(norm)
        optimizer = nnx.Optimizer(model, optax.adam(0.05), wrt=nnx.Param)
        for epoch in range(6):
            if epoch == 4:
                fourth = nnx.clone(model)
            if rec and epoch < 5:
                rec(epoch, model)
            step(model, optimizer)
        fourth.eval()
        return np.asarray(model(X)), jax.nn.softmax(fourth(X))

    rec = mv.Recorder(DATA, every=3)
    (in_training, fourth), (unrecorded, _) = trained(rec), trained(None)
    assert np.array_equal(in_training, unrecorded)
    assert rec.run.epochs == [0, 3, 4]
    assert (rec.run.snapshots[-1].network is not None) == has_weights
    assert_close(rec.run.networks[-1].predict_proba(DATA.X), fourth)


def test_a_function_around_a_module_in_training_is_refused():
    model = Normalised(nnx.BatchNorm)
    with pytest.raises(mv.MlpvizError, match="Set it for prediction"):
        mv.Recorder(DATA)(0, lambda rows: model(rows))


class Compact(linen.Module):
    @linen.compact
    def __call__(self, x):
        return linen.Dense(2)(linen.tanh(linen.Dense(4)(linen.tanh(linen.Dense(4)(x)))))


def cases():
    module = Compact()
    variables = jax.tree.map(lambda a: a + 0.1, module.init(KEY, X))
    state = TrainState.create(apply_fn=module.apply, params=variables["params"], tx=optax.sgd(1))
    outputs, mlp = module.apply(variables, X), eqx.nn.MLP(2, 2, 4, 2, jnp.tanh, key=KEY)
    yield module, variables, outputs
    yield module.bind(variables), None, outputs
    yield state, None, outputs
    yield jax.jit(lambda params, x: module.apply(params, x)), variables, outputs
    yield mlp, None, jax.vmap(mlp)(X)
    dropping = eqx.nn.Sequential([mlp, eqx.nn.Dropout(0.5)])
    yield dropping, None, jax.vmap(mlp)(X)


@pytest.mark.filterwarnings("error:No chain")
def test_each_way_to_hold_a_model_gives_its_neurons():
    for model, params, outputs in cases():
        rec = mv.Recorder(DATA)
        rec(0, model, params=params)
        (network,) = rec.run.require_weights("")
        assert (network.sizes, network.activations[0]) == ([2, 4, 4, 2], "tanh")
        assert_close(network.predict_proba(DATA.X), jax.nn.softmax(outputs))


@pytest.mark.parametrize("outputs", [1, "scalar"])
def test_one_output_is_no_bias(outputs):
    model, rec = eqx.nn.MLP(2, outputs, 8, 2, key=KEY), mv.Recorder(DATA)
    rec(0, model)
    assert rec.run.require_weights("")[0].sizes == [2, 8, 8, 1]


def test_a_linen_module_asks_for_its_params():
    with pytest.raises(mv.MlpvizError, match="Add params=variables"):
        mv.Recorder(DATA)(0, Compact())


class WithTrainFlag(linen.Module):
    @linen.compact
    def __call__(self, x, train):
        hidden = linen.BatchNorm(use_running_average=not train)(linen.Dense(4)(x))
        return linen.Dense(2)(linen.Dropout(0.5, deterministic=not train)(linen.tanh(hidden)))


class WithDefaultFlag(linen.Module):
    @linen.compact
    def __call__(self, x, *, deterministic=False):
        return linen.Dense(2)(linen.Dropout(0.5)(linen.tanh(linen.Dense(4)(x)), deterministic))


class WithKey(eqx.Module):
    mlp: eqx.nn.MLP
    drop: eqx.nn.Dropout
    noise: float = eqx.field(static=True, default=0.0)

    def __call__(self, x, key):
        first, second = jax.random.split(key)
        return self.drop(self.mlp(x), key=first) + self.noise * jax.random.normal(second, (2,))


class StateWithStatistics(TrainState):
    batch_stats: dict


def test_arguments_beside_the_rows_are_set_for_prediction():
    mlp = eqx.nn.MLP(2, 2, 4, 1, jnp.tanh, key=KEY)
    found = [(WithKey(mlp, eqx.nn.Dropout(0.5)), None, jax.vmap(mlp)(X))]
    for module, flag in [
        (WithTrainFlag(), {"train": False}),
        (WithDefaultFlag(), {"deterministic": True}),
    ]:
        variables = jax.tree.map(lambda a: a + 0.1, module.init(KEY, X, **flag))
        state = StateWithStatistics.create(
            apply_fn=module.apply,
            params=variables["params"],
            batch_stats=variables.get("batch_stats"),
            tx=optax.sgd(1),
        )
        outputs = module.apply(variables, X, **flag)
        found += [(module, variables, outputs), (module.bind(variables), None, outputs)]
        found += [(state, None, outputs)]
    for model, params, outputs in found:
        rec = mv.Recorder(DATA)
        rec(0, model, params=params)
        assert_close(rec.run.require_weights("")[0].predict_proba(DATA.X), jax.nn.softmax(outputs))


def test_a_model_that_stays_random_in_prediction_is_refused():
    model = WithKey(eqx.nn.MLP(2, 2, 4, 1, key=KEY), eqx.nn.Dropout(0.5), noise=1.0)
    with pytest.raises(mv.MlpvizError, match="answers the same rows differently"):
        mv.Recorder(DATA)(0, model)


@pytest.mark.parametrize("every", [1, 5])
def test_arrays_may_be_deleted_after_the_call(every):
    """A step that is compiled with `donate_argnums` deletes the arrays that it was given."""
    grown = jax.jit(lambda array: 2 * array, donate_argnums=0)

    def all_cases():
        for index in range(len(list(cases()))):
            yield list(cases())[index]  # Made afresh, since the cases share their arrays.
        model = Normalised(nnx.BatchNorm)
        model.eval()
        yield model, None, model(X)

    for model, params, outputs in all_cases():
        rec = mv.Recorder(DATA, every=every)
        rec(0, model, params=params)
        rec(1, model, params=params)
        held = jax.tree.leaves([model, params, getattr(model, "scope", None) and model.variables])
        for array in filter(eqx.is_inexact_array, held):
            grown(array)
            assert array.is_deleted()
        assert rec.run.epochs == [0, 1]
        assert_close(rec.run.require_weights("")[1].predict_proba(DATA.X), jax.nn.softmax(outputs))
