"""Runs that hold only logged values, in every output."""

import json

import imageio.v3 as imageio
import numpy as np
import pytest
from click.testing import CliRunner

import mlpviz as mv
from mlpviz.cli.main import main
from tests.drawing import assert_text_is_legible, axes_of, pixels_of, words_of

STEPS = np.array([0, 1, 10, 100, 1000])
CLOUD = np.random.default_rng(0).normal(size=(40, 2))


def logged(clock=STEPS, unit="step", **more):
    x = [CLOUD * (1 + k) for k in range(5)]
    numbers = {"loss": 1 / (STEPS + 1), "accuracy": STEPS / 1000, "test_accuracy": STEPS / 2000}
    return mv.Run.from_arrays(clock, unit, x=x, **numbers, **more)


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def saved(tmp_path):
    logged().save(tmp_path / "run.npz")
    return tmp_path / "run.npz"


@pytest.mark.parametrize("size", [None, (400, 300), "phone"])
def test_the_default_figure_has_each_array_and_one_chart_for_twins_but_no_verdict(size):
    scene = mv.Scene(logged(W=np.ones((5, 6, 6)).cumsum(0)), size=size)
    figure = scene.figure()
    chart = axes_of(figure)["metric-accuracy"]
    drawn = {line.get_label(): line.get_ydata() for line in chart.lines}
    assert (drawn["train"][-1], drawn["test"][-1]) == (1, 0.5)
    assert len(figure.axes) >= 3 and "step 1,000" in words_of(figure)
    assert not {"learn", "learns", "stuck", "right"} & set(scene.alt.split())
    assert_text_is_legible(figure)


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_the_user_chooses_the_scales_of_a_chart(scale):
    by_scene = mv.Scene(logged(), panels="loss", clock_scale=scale, metric_scale=scale)
    by_panel = mv.Scene(logged(), panels=[mv.panels.Loss(clock_scale=scale, metric_scale=scale)])
    for scene in (by_scene, by_panel):
        ax = axes_of(scene.figure())["loss"]
        assert (ax.get_xscale().removeprefix("sym"), ax.get_yscale()) == (scale, scale)


def test_percentages_are_not_cut_off_at_one():
    figure = mv.Scene(mv.Run.from_arrays([0, 1], accuracy=[10, 95])).figure()
    assert axes_of(figure)["metric-accuracy"].get_ylim()[1] >= 95


def test_a_users_panel_reads_the_frames_arrays():
    class Width:
        def mount(self, slot, view):
            text = slot.axes("width").text(0.1, 0.5, "")
            return lambda frame: text.set_text(f"{np.ptp(frame.arrays['x']):.3f}")

    figure = mv.Scene(logged(), panels=[Width()]).figure(at_epoch=10)
    assert f"{3 * np.ptp(CLOUD):.3f}" in words_of(figure)


def test_each_decoded_frame_shows_its_own_snapshot(tmp_path):
    scene = mv.Scene(logged(), size=(400, 400))
    decoded = imageio.imread(scene.save(tmp_path / "a.gif").path, index=None)[..., :3].astype(int)
    redrawn = [pixels_of(scene.figure(step)) for step in STEPS]
    errors = [[np.abs(frame - full).mean() for full in redrawn] for frame in decoded]
    assert np.argmin(errors, axis=1).tolist() == list(range(5))


def test_captions_follow_a_clock_that_counts_down():
    run = logged([1, 0.75, 0.5, 0.25, 0], "t")
    scene = mv.Scene(run, say=["0.25:Nearly there", "1:Only noise"], size=(500, 600))
    assert [cue.text for cue in scene.film.cues] == ["Only noise", "Nearly there"]
    early, late = words_of(scene.figure(0.5)), words_of(scene.figure(0.25))
    assert "t 0.5" in early and "Only noise" in early and "Nearly there" in late
    assert axes_of(scene.figure())["metric-accuracy"].get_xlim() == (1, 0)


def test_it_plays_in_a_notebook_and_in_a_story(tmp_path):
    run = logged()
    assert "video/mp4" in run._repr_html_() and "to step 1,000" in repr(run)
    story = mv.Story({"Arrays": run, "Data": mv.datasets.load("xor")}, size=(480, 400))
    assert story.save(tmp_path / "story.mp4").frames == 6


def test_a_filmstrip_names_its_moments():
    figure = mv.Scene(logged()).figure([0, 10, 1000])
    assert all(moment in words_of(figure) for moment in ("Step 0", "Step 10", "Step 1,000"))
    assert_text_is_legible(figure)


def test_the_command_line_draws_bundles_and_describes_it(saved, tmp_path):
    result = command("render", saved, "--size", "400x400", "--bundle", tmp_path / "post")
    assert result.exit_code == 0 and (tmp_path / "post" / "filmstrip-dark.png").exists()
    result = command(
        "render", saved, "--frames", 3, "--clock-scale", "log", "-o", tmp_path / "a.gif"
    )
    assert "3 frames" in result.output and "no effect" not in result.output
    assert "x (40 × 2)" in command("info", saved).output
    assert json.loads(command("info", saved, "--json").output)["arrays"] == {"x": [40, 2]}


@pytest.mark.parametrize(
    "arguments",
    [
        "render RUN --panels decision -o a.png",
        "render RUN --panels diagram -o a.png",
        "render RUN --morph -o a.gif",
        "render RUN --build-up -o a.gif",
        "render RUN --without 1.1 -o a.png",
        "render RUN --plane pca -o a.png",
        "render RUN -o a.json",
        "step RUN -o a.png",
        "trace RUN",
        "playground RUN -o a.html",
        "compare RUN RUN -o a.png",
    ],
)
def test_what_needs_a_model_says_so(saved, arguments, monkeypatch):
    monkeypatch.chdir(saved.parent)
    result = command(*arguments.replace("RUN", saved.name).split())
    assert result.exit_code and "holds only logged" in " ".join(result.output.split())


def test_arrays_beside_a_model_join_its_default_figure():
    trained = mv.train(mv.datasets.load("moons"), hidden=[3], epochs=4, every=1)
    run = mv.Run(trained.data, trained.epochs, trained.networks, arrays=logged().arrays)
    figure = mv.Scene(run).figure()
    assert "decision" in axes_of(figure) and any("points" in name for name in axes_of(figure))
    assert_text_is_legible(figure)


def test_a_run_that_diverged_says_so_and_its_early_frames_stay_readable():
    rec = mv.Recorder(every=1, unit="step")
    with pytest.raises(mv.Diverged):
        for step in range(9):
            rec(step, x=CLOUD * 1e20**step)
    figure = mv.Scene(rec.run).figure(at_epoch=0)
    assert "After step 4, an array held NaN or huge values" in words_of(figure)
    (dots,) = (line for line in axes_of(figure)["points-x"].lines if line.get_label() == "points")
    assert np.ptp(dots.get_transform().transform(dots.get_xydata()), axis=0).min() > 200


def test_a_stretch_of_a_clock_that_counts_down_begins_at_its_larger_number():
    scene = mv.Scene(logged([40, 30, 20, 10, 0], "t"), say="10-30:Halfway", size=(500, 600))
    assert scene.film.cues[0].frames == range(1, 4)


def test_a_loss_that_turns_into_nan_is_named_and_not_drawn_as_a_plateau():
    rec = mv.Recorder(every=1, unit="step")
    for step in range(6):
        rec(step, loss=2 - step / 9 if step < 3 else np.nan, x=CLOUD)
    with pytest.warns(UserWarning, match="loss is NaN or infinite from step 3 on"):
        figure = mv.Scene(rec.run).figure()
    assert "loss is NaN or infinite from step 3 on" in words_of(figure)
    (bar,) = (own for own in figure.artists if own.get_label() == "progress")
    assert np.ptp(bar.get_ydata()) == 0


def test_train_and_test_share_a_chart_and_numbers_without_room_are_named():
    names = ["train_loss", "val_loss", "a", "b", "c", "lr"]
    figure = mv.Scene(mv.Run.from_arrays(STEPS, **dict.fromkeys(names, 1 + STEPS))).figure()
    drawn = {line.get_label() for line in axes_of(figure)["metric-train_loss"].lines}
    assert {"train", "validation"} <= drawn and "Not shown: lr." in words_of(figure)
    assert_text_is_legible(figure)


def test_an_embedding_with_several_outputs_gets_predictions():
    import torch

    rows = torch.cartesian_prod(torch.arange(5), torch.arange(5))
    Y = torch.stack([rows.sum(1), rows.prod(1)], 1).float()
    layers = torch.nn.Embedding(5, 4), torch.nn.Flatten(), torch.nn.Linear(8, 2)
    rec = mv.Recorder(mv.Dataset(rows, Y, task="regression"))
    rec(0, torch.nn.Sequential(*layers))
    assert "predictions" in axes_of(mv.Scene(rec.run).figure())
