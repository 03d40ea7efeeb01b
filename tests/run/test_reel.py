import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlpviz as mv
from mlpviz.run import pacing
from mlpviz.run.reel import Reel, Take
from tests.run.runs import single_neuron

XOR = mv.datasets.load("xor")


def filled(reel, epochs, bias=lambda epoch: 0.0):
    for epoch in epochs:
        if epoch >= reel.next_due():
            reel.add(Take(epoch, single_neuron(bias(epoch))))
    return reel


def test_every_survives_rounding_in_fractional_epochs():
    epochs = np.cumsum([0] + [0.1] * 10).tolist()
    assert filled(Reel(XOR, every=0.2), epochs).to_run().epochs == epochs[::2]


def test_the_newest_state_ends_the_run_without_joining_the_reel():
    reel = filled(Reel(XOR, every=5), range(8))
    assert reel.to_run(Take(7, single_neuron(1))).epochs == [0, 5, 7]
    assert reel.to_run().epochs == [0, 5]


def test_candidates_stay_few_however_long_the_training():
    reel, most = Reel(XOR, frames=10), 0
    for epoch in range(100_000):
        most = max(most, len(filled(reel, [epoch]).takes))
    run = reel.to_run(Take(100_000, single_neuron(0)))
    assert (most, len(run), run.epochs[0], run.epochs[-1]) == (40, 10, 0, 100_000)


def test_frames_gather_where_the_boundary_moves():
    reel = filled(Reel(XOR, frames=20), range(1001), lambda epoch: min(epoch, 30) / 10)
    epochs = reel.to_run().epochs
    assert sum(epoch <= 30 for epoch in epochs) >= 15
    assert any(200 < epoch < 800 for epoch in epochs)


def test_an_empty_reel_says_how_to_fill_it():
    with pytest.raises(mv.MlpvizError, match="Nothing is recorded yet"):
        Reel(XOR).to_run()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40), st.integers(2, 50))
def test_evenly_gives_the_exact_count_in_order_with_both_ends(gaps, count):
    chosen = pacing.evenly(np.cumsum([0, *gaps]), count)
    assert chosen == sorted(set(chosen))
    assert (len(chosen), chosen[0], chosen[-1]) == (min(count, len(gaps) + 1), 0, len(gaps))


def test_one_leap_does_not_use_up_the_frames():
    assert pacing.evenly(np.array([0, *range(100, 109)]), 6) == [0, 1, 3, 5, 7, 9]
