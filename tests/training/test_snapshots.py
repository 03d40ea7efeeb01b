import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mlpviz as mv
from mlpviz.training.fast import descent
from tests.training.oracle import flat

DATA = mv.datasets.load("spirals", samples=50)


def train(**settings):
    return mv.train(DATA, **{"hidden": [3], "batch_size": 5, "epochs": 12} | settings)


@pytest.mark.parametrize(
    ("every", "epochs"),
    [(4, [0, 4, 8, 12]), (5, [0, 5, 10, 12]), (99, [0, 12]), (0.1, list(np.arange(121) / 10))],
)
def test_every_is_exact(path, every, epochs):
    assert train(every=every).epochs == epochs


def test_every_finer_than_a_step_gives_each_step_once():
    assert train(every=0.01, batch_size=25, epochs=2).epochs == [0, 0.5, 1, 1.5, 2]


@pytest.mark.parametrize("optimizer", ["momentum", "adam"])
def test_weights_do_not_depend_on_where_training_pauses(path, optimizer, monkeypatch):
    def final(**settings):
        return flat(train(optimizer=optimizer, batch_size=7, **settings).networks[-1])

    seen = []
    trainer = mv.Trainer(DATA, hidden=[3], optimizer=optimizer, batch_size=7, epochs=12, every=12)
    trainer.fit([lambda epoch, network: seen.append(flat(network))])
    watcher = mv.Callback(lambda epoch, network: None, every=0.37)
    for settings in ({}, {"every": 5}, {"every": 0.3}, {"frames": 4}, {"callbacks": [watcher]}):
        assert_array_equal(final(**settings), seen[-1])
    for cost in (1, 3_000, 9_000):
        monkeypatch.setattr(descent, "_SLICE_COST", cost)
        assert_array_equal(final(every=12), seen[-1])


def test_a_snapshot_holds_the_weights_of_its_own_epoch():
    run = train(epochs=60, frames=15)
    steps = train(epochs=60, every=0.1)
    for epoch, network in zip(run.epochs, run.networks, strict=True):
        assert_array_equal(flat(network), flat(steps.networks[round(epoch * 10)]))


@pytest.mark.parametrize(
    ("frames", "epochs"), [(2, 5), (3, 900), (30, 3), (130, 200), (400, 60), (601, 60)]
)
def test_frames_is_exact(frames, epochs):
    run = train(frames=frames, epochs=epochs)
    assert (len(run), run.epochs[0], run.epochs[-1]) == (frames, 0, epochs)


def test_one_frame_is_the_last_and_too_many_are_every_step():
    assert train(frames=1).epochs == [12]
    assert train(frames=50, epochs=3, batch_size="full").epochs == [0, 1, 2, 3]


def test_automatic_snapshots_move_more_evenly_than_equal_spacing():
    data = mv.datasets.load("pets")
    grid = np.random.default_rng(1).uniform(data.X.min(axis=0), data.X.max(axis=0), (2000, 2))

    def largest_share_of_the_motion(run):
        shading = np.array([network.predict_proba(grid)[:, 1] for network in run.networks])
        moves = np.abs(np.diff(shading, axis=0)).mean(axis=1)
        return moves.max() / moves.sum()

    chosen, equal = mv.train(data, epochs=119), mv.train(data, epochs=119, every=1)
    assert len(chosen) == len(equal) == 120
    assert largest_share_of_the_motion(chosen) < 0.03
    assert largest_share_of_the_motion(equal) > 0.15
    assert all(isinstance(epoch, int) for epoch in chosen.epochs if epoch > 21)


def test_metrics_are_finer_than_the_snapshots():
    run = train(every=6)
    assert run.metrics.epochs.tolist() == list(range(13))
    assert run.metrics.at(5) == train(epochs=5).metrics.at(5)
