import pytest

import mlpviz as mv

MOONS = mv.datasets.load("moons")


def test_a_tanh_output_reports_the_loss_that_it_minimises():
    run = mv.train(MOONS, output_activation="tanh", loss="half-squared", epochs=3, every=1)
    outputs = run.networks[-1].forward(MOONS.X).values[-1][:, 0]
    assert run.metrics["loss"][-1] == pytest.approx(((outputs - (2 * MOONS.y - 1)) ** 2).mean() / 2)
