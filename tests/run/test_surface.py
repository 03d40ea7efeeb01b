import numpy as np
import pytest

import mlpviz as mv
from mlpviz.run.surface import loss_surface, share_surface

MOONS = mv.datasets.load("moons", samples=60)


def flat(network):
    pairs = zip(network.weights, network.biases, strict=True)
    return np.concatenate([part.ravel() for pair in pairs for part in pair])


def cross_entropy(sums):
    return np.mean(np.logaddexp(0, sums) - MOONS.y * sums, axis=-1)


def test_the_surface_is_exact_where_two_weights_vary():
    x = MOONS.X[:, 1]
    run = mv.train(mv.Dataset(x, MOONS.y), hidden=[], scale=False, epochs=20, frames=6)
    surface = loss_surface([run])
    assert (surface.is_exact, surface.labels, surface.error) == (True, ("weight 1", "bias"), 0)
    np.testing.assert_allclose(surface.paths[0], [flat(network) for network in run.networks])
    sums = surface.across[None, :, None] * x + surface.up[:, None, None]
    np.testing.assert_allclose(surface.losses, cross_entropy(sums), atol=1e-10)


def test_the_stated_share_and_error_are_true():
    run = mv.train(MOONS, hidden=[3], scale=False, epochs=60, frames=40)
    surface, points = loss_surface([run]), np.array([flat(n) for n in run.networks])
    centred = points - points.mean(axis=0)
    _, sizes, directions = np.linalg.svd(centred)
    assert not surface.is_exact
    assert surface.held == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum())

    def loss(p):
        return cross_entropy(np.tanh(MOONS.X @ p[:6].reshape(2, 3) + p[6:9]) @ p[9:12] + p[12])

    shadows = points.mean(axis=0) + centred @ directions[:2].T @ directions[:2]
    gaps = [abs(loss(point) - loss(shadow)) for point, shadow in zip(points, shadows, strict=True)]
    assert surface.error == pytest.approx(max(gaps))


def test_only_runs_with_one_start_and_one_loss_share_a_surface():
    def run(**settings):
        return mv.train(MOONS, **{"hidden": [3], "epochs": 2, "frames": 2} | settings)

    assert share_surface(run(), run(optimizer="sgd", lr=0.5, epochs=4))
    for change in ({"seed": 1}, {"hidden": [4]}, {"loss": "squared"}, {"scale": False}):
        assert not share_surface(run(), run(**change))
