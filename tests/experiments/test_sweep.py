import json
import os
import signal
import statistics

import joblib
import numpy as np
import pytest
from PIL import Image
from scipy.stats import binomtest

import mlpviz as mv
from mlpviz.base.settings import PictureSettings
from mlpviz.base.workers import in_parallel
from mlpviz.experiments.tally import wilson
from tests.cli.shell import interrupt_training, run, write_birds
from tests.drawing import assert_same_picture, line_of, pixels_of, words_of

XOR = mv.datasets.load("xor")
QUICK = {"vary": {"hidden": [[1], [4]]}, "seeds": 4, "epochs": 150, "frames": 3}
SECOND_TUTORIAL = (
    "--activation sigmoid --init-std 0.15 --no-scale --batch-size full --lr 0.001 "
    "--weight-decay 1e-5 --epochs 200000 --until-solved 2000"
)


@pytest.fixture(scope="module")
def serial():
    return mv.sweep(XOR, workers=1, **QUICK)


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def test_counts_and_table(serial):
    one, four = serial
    assert (one["settings"], one["seeds"], one["solved"]) == ({"hidden": [1]}, 4, 0)
    assert one["median_epochs"] is None
    assert (four["solved"], four["solved_seeds"], four["accuracy"]) == (3, [1, 2, 3], 0.875)
    assert " ".join(repr(serial).splitlines()[1].split()).startswith("1 neuron 0 of 4 0% to 49% -")


@pytest.mark.parametrize(("solved", "seeds"), [(0, 1), (0, 20), (36, 100), (99, 100), (7, 7)])
def test_the_interval_is_wilsons(solved, seeds):
    expected = binomtest(solved, seeds).proportion_ci(method="wilson")
    assert wilson(solved, seeds) == pytest.approx(list(expected), abs=1e-12)


def test_the_epochs_needed_are_those_of_each_seed_alone():
    [found] = mv.sweep(XOR, seeds=3, seed=7, until_solved=10, workers=1)
    ends = [mv.train(XOR, seed=seed, until_solved=10).epochs[-1] for seed in (7, 8, 9)]
    assert found["solved_seeds"] == [7, 8, 9]
    assert found["median_epochs"] == statistics.median(ends) - 9


@pytest.mark.parametrize(
    "source", ["moons --samples 60 --holdout 0.3", "birds.csv --label species --holdout 0.3"]
)
def test_any_seed_alone_gives_the_same_run(source, monkeypatch):
    write_birds()
    sheets = []
    monkeypatch.setattr(
        "mlpviz.cli.outputs.write_pictures", lambda job, runs, *_: sheets.append(runs)
    )
    run(f"sweep {source} --vary hidden=3 --epochs 4 --seed 5 --seeds 3 --workers 1 -o a.png")
    run(f"train {source} --hidden 3 --epochs 4 --seed 7 -o alone.npz")
    [swept], alone = sheets[-1].values(), mv.load("alone.npz")
    assert np.array_equal(swept["seed 7"].data.test.X, alone.data.test.X)
    assert not np.array_equal(swept["seed 6"].data.test.X, alone.data.test.X)
    assert np.array_equal(swept["seed 7"].networks[-1].weights[0], alone.networks[-1].weights[0])


def test_results_do_not_depend_on_the_workers(serial, ctrl_c_works):
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    assert mv.sweep(XOR, workers=2, **QUICK) == serial
    assert signal.getsignal(signal.SIGINT) == on_ctrl_c


def test_no_more_workers_start_than_there_are_cores(monkeypatch, caplog):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 1)
    with in_parallel([joblib.delayed(os.getpid)()] * 3, 3, workers=3, remedy="") as results:
        assert set(results) == {os.getpid()}
    assert "lowered to 1, the number of cores" in caplog.text


def test_a_worker_that_dies_is_one_error(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    with (
        pytest.raises(mv.MlpvizError, match="worker was killed"),
        in_parallel(
            [joblib.delayed(os._exit)(1)] * 2, 2, workers=2, remedy="Try workers=1."
        ) as results,
    ):
        list(results)


def test_the_same_call_runs_on_a_dask_cluster(serial):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            n_workers=1,
            threads_per_worker=2,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        assert mv.sweep(XOR, **QUICK) == serial
        assert all(client.run(lambda: "numba" in __import__("sys").modules).values())


def test_an_interrupt_keeps_the_finished_seeds(monkeypatch):
    interrupt_training(monkeypatch, lambda plan: plan.seed == 2)
    result = mv.sweep(XOR, workers=1, **QUICK)
    assert result.interrupted
    assert [found["seeds"] for found in result] == [2, 2]
    assert "4 neurons: 1 of 2 seeds solve it" in result.scene().alt


def test_the_sheet_is_a_still_or_a_film(serial):
    scene = serial.scene(size=(640, 400))
    assert sum("decision" in ax.get_label() for ax in scene.figure().axes) == 8
    assert "1 neuron: 0 of 4 seeds solve it" in scene.alt
    run("sweep xor --seeds 2 --workers 1 --frames 4 --size 400x240 -o a.png -o a.gif")
    assert Image.open("a.png").size == (400, 240)
    assert Image.open("a.gif").n_frames == 4


@pytest.mark.parametrize("source", ["moons", "wave"])
def test_diverged_seeds_are_counted_in_valid_json(source):
    result = run(
        f"sweep {source} --vary lr=0.05 --vary lr=1e30 --activation relu --optimizer sgd "
        "--epochs 10 --target 0.01 --seeds 2 --workers 1 --frames 3 --json"
    )
    calm, wild = strict_json(result.stdout)
    assert (calm["solved"], calm["diverged"]) == (2, 0)
    assert (wild["solved"], wild["diverged"]) == (0, 2)


def test_a_mean_says_how_many_diverged_seeds_it_leaves_out():
    data = mv.datasets.load("sin(3*x)")
    result = mv.sweep(data, lr=0.24, optimizer="sgd", epochs=3, seeds=6, workers=1, frames=2)
    assert 0 < result[0]["diverged"] < 6
    assert f"without {result[0]['diverged']} that diverged" in words_of(result.scene().figure())


def test_a_narrow_sheet_shortens_a_name_and_keeps_its_result_whole():
    vary = {"hidden": [[2] * 9, [3] * 9], "activation": ["leaky_relu"], "weight_decay": [1e-5]}
    result = mv.sweep(XOR, vary=vary, seeds=3, epochs=2, frames=2, workers=1)
    text = words_of(result.scene(size=(400, 500)).figure())
    assert "…" in text
    assert text.count(": 0 of 3 seeds solve it") == 2


def test_the_second_tutorials_five_units_beat_three():
    line = f"sweep checkerboard --vary hidden=3 --vary hidden=5 --seeds 12 {SECOND_TUTORIAL}"
    three, five = strict_json(run(f"{line} --workers 1 --frames 2 --json").stdout)
    assert three["interval"][0] < 0.22 < three["interval"][1]
    assert five["interval"][0] < 0.94 <= five["interval"][1]
    assert three["interval"][1] < five["interval"][0]


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_each_frame_of_a_crowded_sheet_shows_each_seeds_own_network(activation):
    data = mv.datasets.load("moons", samples=30).with_holdout(0.3)
    recipe = {"hidden": [3], "activation": activation, "epochs": 30, "every": 1}
    result = mv.sweep(data, seeds=10, workers=1, **recipe)
    scene, [runs] = result.scene(size=(900, 600)), result.subject(PictureSettings()).values()
    figure, order = scene.figure(27), [26, 27, 3]
    cells = [ax for ax in figure.axes if ax.get_label() == "decision"]
    for seed in (0, 9):
        alone = mv.train(data, seed=seed, **recipe)
        for name in ("loss", "test_accuracy"):
            assert runs[f"seed {seed}"].metrics[name] == pytest.approx(alone.metrics[name])
        network, (X, y) = alone.networks[27], data.all_rows()
        chances = network.predict_proba(line_of(cells[seed], "boundary"))
        assert chances == pytest.approx(0.5, abs=0.02)
        outlined = [len(own.get_xdata()) for own in cells[seed].lines if own.get_label() == "wrong"]
        assert sum(outlined) == (network.predict(X) != y).sum()
    for position, frame in zip(order, scene.film.draw(order), strict=True):
        assert_same_picture(frame, pixels_of(scene.figure(position)))
