import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlpviz as mv
from mlpviz.run.buffer import SnapshotBuffer, TimedSnapshot
from mlpviz.run.schedule import SLACK, Schedule, evenly
from mlpviz.run.snapshot import WeightSnapshot
from tests.run.runs import single_neuron

XOR = mv.datasets.load("xor")


def filled(buffer, epochs, bias=lambda epoch: 0.0):
    for epoch in epochs:
        if epoch >= buffer.next_due - SLACK:
            buffer.add(TimedSnapshot(epoch, WeightSnapshot(single_neuron(bias(epoch)))))
    return buffer


def empty(**schedule):
    return SnapshotBuffer(XOR, Schedule(**schedule))


def test_every_survives_rounding_in_fractional_epochs():
    epochs = np.cumsum([0] + [0.1] * 10).tolist()
    assert filled(empty(every=0.2), epochs).to_run().epochs == epochs[::2]


def test_candidates_stay_few_however_long_the_training():
    buffer, most = empty(frames=10, required=[777, 100_000]), 0
    for epoch in range(100_001):
        most = max(most, len(filled(buffer, [epoch]).taken))
    run = buffer.to_run()
    assert (most, len(run), run.epochs[0], run.epochs[-1]) == (40, 10, 0, 100_000)
    assert 777 in run.epochs


def test_frames_gather_where_the_boundary_moves():
    buffer = filled(empty(frames=20), range(1001), lambda epoch: min(epoch, 30) / 10)
    epochs = buffer.to_run().epochs
    assert sum(epoch <= 30 for epoch in epochs) >= 15
    assert any(200 < epoch < 800 for epoch in epochs)


def test_an_empty_buffer_says_how_to_fill_it():
    with pytest.raises(mv.MlpvizError, match="Nothing is recorded yet"):
        empty().to_run()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40), st.integers(2, 50))
def test_evenly_gives_the_exact_count_in_order_with_both_ends(gaps, count):
    chosen = evenly(np.cumsum([0, *gaps]), count)
    assert chosen == sorted(set(chosen))
    assert (len(chosen), chosen[0], chosen[-1]) == (min(count, len(gaps) + 1), 0, len(gaps))


def test_one_leap_does_not_use_up_the_frames():
    assert evenly(np.array([0, *range(100, 109)]), 6) == [0, 1, 3, 5, 7, 9]
