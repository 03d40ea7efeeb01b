"""The pictures of a table, checked against the network's own predictions and weights."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.neural_network import MLPClassifier

import mlpviz as mv
from tests.drawing import assert_same_picture, axes_of, blobs, pixels_of, still, words_of


def people(rows=600):
    """Who is saved depends on sex and deck, a little on age, and not on the ticket."""
    rng = np.random.default_rng(0)
    sex, deck = rng.choice(["female", "male"], rows), rng.integers(1, 4, rows)
    age, ticket = rng.uniform(1, 80, rows).round(1), rng.normal(50, 9, rows).round(2)
    odds = 4 * (sex == "female") - 1.6 * deck - 0.015 * age + 1.7
    saved = np.where(odds + rng.logistic(0, 0.6, rows) > 0, "lived", "died")
    fare = 900 * (sex == "female") + 12 * age + rng.normal(0, 40, rows)
    return pd.DataFrame(
        {"sex": sex, "deck": deck, "age": age, "ticket": ticket, "saved": saved, "fare": fare}
    )


@cache
def trained(label="saved", rows=600, hidden=(3,)):
    data = mv.read_table(people(rows), label=label, features="sex,deck,age,ticket")
    return mv.train(data, hidden=hidden, epochs=max(24_000 // rows, 2), frames=4)


def dots_of(ax, *labels):
    lines = [line for line in ax.lines if line.get_label() in labels]
    return [line.get_xydata() for line in lines]


def bins_of(ax, dots):
    return np.bincount((10 * dots[:, 0] / ax.bbox.width).astype(int), minlength=10)


@pytest.mark.parametrize("position", [0, 1, -1])
def test_each_row_is_one_dot_in_the_bin_of_its_chance_and_the_colour_of_its_class(position):
    run = trained()
    ax = axes_of(mv.Scene(run).figure(at_epoch=run.epochs[position]))["predictions"]
    chances = run.networks[position].predict_proba(run.data.X)[:, 1]
    dots = dots_of(ax, "points", "wrong")
    for index in (0, 1):
        expected = np.histogram(chances[run.data.y == index], np.linspace(0, 1, 11))[0]
        assert bins_of(ax, np.vstack(dots[index::2])).tolist() == expected.tolist()
    every = np.vstack(dots)
    assert len(np.unique(every, axis=0)) == 600
    assert ((every > 0) & (every < ax.bbox.size)).all()


def test_the_lanes_are_the_columns_that_matter_and_hold_their_own_rows():
    run, table = trained(), people()
    figure = mv.Scene(run).figure()
    assert all(word in words_of(figure) for word in ("sex: female", "sex: male", "deck: 3"))
    ax = axes_of(figure)["predictions"]
    edges = sorted(line.get_ydata()[0] for line in ax.lines if line.get_label().startswith("_"))
    heights = np.vstack(dots_of(ax, "points", "wrong"))[:, 1]
    sizes = table.groupby(["sex", "deck"]).size()
    expected = [sizes[sex, deck] for sex in run.data.categories[0] for deck in (1, 2, 3)]
    assert np.bincount(np.searchsorted(edges, heights))[::-1].tolist() == expected


def test_group_by_chooses_the_lanes_and_cuts_numbers_into_ranges():
    said = words_of(mv.Scene(trained(), group_by="AGE").figure())
    assert "under 20" in said and "60 or more" in said and "deck: 3" not in said


@pytest.mark.parametrize(("asked", "said"), [("agee", "age"), ("sex,deck,age", "one or two")])
def test_a_wrong_group_by_is_refused(asked, said):
    with pytest.raises(mv.MlpvizError, match=said):
        mv.Scene(trained(), group_by=asked)


def test_past_two_thousand_rows_a_dot_stands_for_several():
    run = trained(rows=20_000)
    figure = mv.Scene(run).figure()
    ax = axes_of(figure)["predictions"]
    assert "1 dot is about 10 rows" in words_of(figure)
    expected = np.histogram(
        run.networks[-1].predict_proba(run.data.X)[:, 1], np.linspace(0, 1, 11)
    )[0]
    found = 10 * bins_of(ax, np.vstack(dots_of(ax, "points", "wrong")))
    assert np.abs(found - expected).max() < 0.025 * 20_000


def test_with_more_classes_a_lane_is_a_true_class_and_wrong_rows_are_outlined():
    X, y = blobs(4, 200)
    X = np.column_stack([X, X[::-1]]) @ np.random.default_rng(0).normal(size=(4, 4))
    run = mv.train(mv.Dataset(X, y), hidden=[2], epochs=15, frames=2)
    ax = axes_of(mv.Scene(run, panels="predictions").figure())["predictions"]
    chances, is_wrong = run.networks[-1].predict_proba(X), run.networks[-1].predict(X) != y
    right, wrong = dots_of(ax, "points"), dots_of(ax, "wrong")
    assert is_wrong.sum() > 5
    for index in range(4):
        for dots, rows in ((right, ~is_wrong), (wrong, is_wrong)):
            expected = np.histogram(chances[rows & (y == index), index], np.linspace(0, 1, 11))[0]
            assert bins_of(ax, dots[index]).tolist() == expected.tolist()


def test_the_tiles_votes_add_up_to_the_networks_log_odds():
    run = trained()
    network, axes = run.networks[-1], axes_of(mv.Scene(run).figure())
    votes = [np.vstack(dots_of(axes[f"neuron-1-{n}"], "points"))[:, 0] for n in (1, 2, 3)]
    chances = network.predict_proba(run.data.X)[:, 1]
    expected = np.log(chances / (1 - chances)) - network.biases[-1][0]
    np.testing.assert_allclose(np.sort(sum(votes)), np.sort(expected), atol=1e-6)


def hand_made(first):
    rng = np.random.default_rng(0)
    X = rng.normal(0, 1, (200, 3)) * (1, 100, 10) + (0, 500, 0)
    data = mv.Dataset(X, rng.integers(0, 2, 200), feature_names=["age", "fare", "kin"])
    return still(data, [first, [[1.0], [-1.0]]], [[0, 5], [0]], ["tanh", "sigmoid"])


def test_weights_and_headings_are_for_standardised_inputs():
    # In its own units, fare has the smallest weights. Beside its spread, it has the largest.
    run = hand_made([[0.3, -1.5], [0.02, -0.01], [0.0, 0.01]])
    figure = mv.Scene(run, panels="predictions,neurons,weights").figure()
    axes, spreads = axes_of(figure), run.data.X.std(axis=0)
    headings = [" ".join(text.get_text() for text in axes[f"neuron-1-{n}"].texts) for n in (1, 2)]
    assert headings == ["1 high fare", "2 low age, low fare"]
    ends = np.vstack(dots_of(axes["weights"], "bars")).reshape(-1, 3, 2)[:, :2, 0]
    lengths = np.sort(np.diff(ends).ravel())
    expected = np.sort((run.networks[0].weights[0] * spreads[:, None]).ravel())
    np.testing.assert_allclose(lengths / lengths.max(), expected / expected.max(), atol=1e-6)
    assert f"+{0.02 * spreads[1]:.1f}" in words_of(figure) and "standardised" in words_of(figure)


def test_a_heading_waits_until_it_is_true():
    before, after = (hand_made([[sign, 1], [0, 0], [0, 0]]) for sign in (-1, 1))
    run = mv.Run(after.data, [0, 1], [*before.networks, *after.networks])
    scene = mv.Scene(run, panels="predictions,neurons")
    first, last = (axes_of(scene.figure(at_epoch=at))["neuron-1-1"].texts[-1] for at in (0, 1))
    assert (first.get_text(), last.get_text()) == ("", "high age")


@pytest.mark.parametrize("size", [0, 1e-6])
def test_a_neuron_is_not_named_by_weights_that_are_near_zero(size):
    before, after = (hand_made([[0, 1], [own, 0], [0, 0]]) for own in (0.02, size))
    run = mv.Run(after.data, [0, 1], [*before.networks, *after.networks])
    scene = mv.Scene(run, panels="predictions,neurons")
    first, last = (axes_of(scene.figure(at_epoch=at))["neuron-1-1"].texts[-1] for at in (0, 1))
    assert (first.get_text(), last.get_text()) == ("", "weights near 0")
    assert "The weights of neuron 1 are near 0. Neuron 2 responds to high age." in scene.alt


def test_a_regression_draws_each_target_and_the_mean_of_the_real_predictions():
    run, table = trained("fare"), people()
    figure = mv.Scene(run, panels="predictions").figure()
    assert "sex: female" in words_of(figure)
    predictions = run.networks[-1].predict(run.data.X)
    for ax, sex in zip(figure.axes, run.data.categories[0], strict=True):
        rows = (table.sex == sex).to_numpy()
        np.testing.assert_allclose(dots_of(ax, "points")[0], table.loc[rows, ["age", "fare"]])
        order = np.argsort(table.age[rows].to_numpy())
        (line,) = dots_of(ax, "average prediction")
        real = np.interp(line[:, 0], table.age[rows].to_numpy()[order], predictions[rows][order])
        assert np.abs(line[:, 1] - real).mean() < 0.03 * np.ptp(predictions)
        for target, end in np.vstack(dots_of(ax, "stems")).reshape(-1, 3, 2)[:, :2, 1]:
            assert end == pytest.approx(predictions[np.abs(run.data.y - target).argmin()])


def bars_of(figure):
    names = [text.get_text() for text in figure.texts]
    names = names[names.index("columns that matter") + 2 :][:4]
    return dict(zip(names, dots_of(axes_of(figure)["importance"], "bars")[0][1::3, 0], strict=True))


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(20, max_depth=4, random_state=0),
        MLPClassifier((6, 6), solver="lbfgs", random_state=0, max_iter=60),
    ],
    ids=["sampled", "deep"],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_columns_that_matter_are_those_of_scikit_learn(model):
    own = trained().data
    X = (own.X - own.X.mean(axis=0)) / own.X.std(axis=0)
    model.fit(X, own.y)
    data = mv.Dataset(X, own.y, feature_names=own.feature_names)
    bars = bars_of(mv.Scene(model, data=data).figure())
    usual = model.predict_proba(X)[:, 1]

    def closeness(model, X, y):
        return -np.abs(model.predict_proba(X)[:, 1] - usual).mean()

    expected = permutation_importance(
        model, X, own.y, scoring=closeness, random_state=0
    ).importances_mean
    found = np.array([bars[name] for name in own.feature_names])
    np.testing.assert_allclose(found / found.max(), expected / expected.max(), atol=0.12)


def test_a_sampled_run_keeps_its_shuffled_outputs_in_its_file(tmp_path):
    data = trained().data
    recorder = mv.Recorder(data, every=1)
    recorder(1, lambda X: 1 / (1 + np.exp(np.sin(X[:, 1]) * X[:, 0])))
    recorder.run.save(tmp_path / "run.npz")
    bars = bars_of(mv.Scene(mv.load(tmp_path / "run.npz")).figure())
    assert bars == bars_of(mv.Scene(recorder.run).figure())
    assert bars["age"] == bars["ticket"] == 0 < min(bars["sex"], bars["deck"])


def test_a_plane_of_two_columns_stays_the_default_where_it_is_true_to_the_rows():
    X = np.random.default_rng(0).normal(size=(200, 3))
    for third, panel in ((0, "decision"), (2, "predictions")):
        weights = np.array([[2.0], [2], [third]])
        run = still(mv.Dataset(X, (X @ weights)[:, 0] > 0), [weights], [[0]], ["sigmoid"])
        assert mv.Scene(run).figure().axes[0].get_label() == panel


@pytest.mark.parametrize(
    "settings", [{"panels": "decision,neurons"}, {"plane": "age,ticket"}, {"say": "0@row 3:Look"}]
)
def test_the_slice_is_still_there_when_it_is_asked_for(settings):
    axes = axes_of(mv.Scene(trained(), **settings).figure())
    assert axes["neuron-1-1"].get_xlim() == axes["decision"].get_xlim()


def test_a_slice_spreads_out_whole_values_and_draws_only_the_held_category():
    run, table = trained(), people()
    figure = mv.Scene(run, plane="deck,age,sex=male", panels="decision").figure()
    ax, men = axes_of(figure)["decision"], table[table.sex == "male"]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "3"]
    dots = np.vstack(dots_of(ax, "points"))
    assert len(np.unique(dots[:, 0])) == len(men)
    assert sorted(zip(dots[:, 0].round(), dots[:, 1], strict=True)) == sorted(
        zip(men.deck, men.age, strict=True)
    )
    assert f"only the {len(men)} rows with sex: male" in words_of(figure)


@pytest.mark.parametrize(
    "run", [lambda: trained(), lambda: trained("fare"), lambda: trained(hidden=(3, 3))]
)
def test_a_films_frames_equal_a_full_redraw(run):
    scene = mv.Scene(run(), size=(800, 800))
    for frame, epoch in zip(scene.frames(), scene.epochs, strict=True):
        assert_same_picture(frame, pixels_of(scene.figure(at_epoch=epoch)))


def test_compared_runs_share_their_lanes():
    figure = mv.compare(
        {"small": trained(), "deep": trained(hidden=(3, 3))}, size=(1600, 1400)
    ).figure()
    assert words_of(figure).count("sex: female") == 2


def test_units_and_dates_reach_the_axes():
    days = pd.date_range("2021-01-01", periods=60, freq="3D").strftime("%Y-%m-%d")
    table = pd.DataFrame({"day": days, "rate": [f"{5 + n / 10:.1f}%" for n in range(60)]})
    run = mv.train(mv.read_table(table, label="rate"), hidden=[2], epochs=5, frames=1)
    ax = axes_of(mv.Scene(run).figure())["decision"]
    assert "Mar" in [label.get_text() for label in ax.get_xticklabels()]
    assert all(label.get_text().endswith("%") for label in ax.get_yticklabels())


def test_a_skewed_targets_points_use_the_whole_colour_scale():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 1, (300, 2))
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "sales": np.exp(4 + 9 * X[:, 0])})
    figure = mv.Scene(mv.read_table(table, label="sales")).figure()
    sizes = {}
    for line in axes_of(figure)["data"].lines:
        shade = line.get_markerfacecolor()
        sizes[shade] = sizes.get(shade, 0) + len(line.get_xdata())
    assert "log scale" in words_of(figure) and max(sizes.values()) < 30


def test_one_far_value_changes_no_heading_and_no_weight():
    run = hand_made([[0.3, -1.5], [0.02, -0.01], [0.0, 0.01]])
    X = run.data.X.copy()
    X[7, 2] = 99_999
    far = mv.Run(mv.Dataset(X, run.data.y, feature_names=run.data.feature_names), [0], run.networks)
    said = words_of(mv.Scene(far, panels="neurons,weights", group_by="age").figure())
    assert "high fare" in said and "kin," not in said and f"+{0.02 * X[:, 1].std():.1f}" in said


def test_a_rare_class_keeps_its_dots_and_the_figure_gives_their_scale():
    X = np.random.default_rng(0).normal(size=(50_000, 3))
    y = np.where(X.sum(axis=1) > np.sort(X.sum(axis=1))[-41], "fraud", "fine")
    run = still(mv.Dataset(X, y), [[[3], [3], [3]]], [[-16]], ["sigmoid"])
    figure = mv.Scene(run).figure()
    rare = dots_of(axes_of(figure)["predictions"], "points", "wrong")[1::2]
    assert sum(map(len, rare)) == pytest.approx(np.sum(y == "fraud") / 2, abs=1)
    assert "1 dot is about 25 rows, but 2 for fraud" in words_of(figure)


def test_a_slice_is_no_default_for_numbers_that_it_gets_visibly_wrong():
    X = np.random.default_rng(0).normal(size=(300, 3))
    weights = np.array([[2.0], [2], [0.6]])
    run = still(mv.Dataset(X, (X @ weights)[:, 0], task="regression"), [weights], [[0]], ["linear"])
    assert "predictions" in axes_of(mv.Scene(run).figure())


@pytest.mark.parametrize("label", ["saved", "fare"])
def test_the_users_groups_are_all_drawn_or_the_figure_says_why_not(label):
    roomy = words_of(mv.Scene(trained(label), group_by="age,deck").figure())
    assert "deck" in roomy and "under 30" in roomy and "no room" not in roomy
    assert "no room" in words_of(
        mv.Scene(trained(label), group_by="age,deck", size=(500, 300)).figure()
    )


def test_narrow_ranges_keep_the_digits_that_tell_them_apart():
    X = np.random.default_rng(0).uniform(0, 0.08, (200, 3)) - 122.45
    run = still(mv.Dataset(X, X[:, 0] > -122.41), [[[1], [1], [1]]], [[367.2]], ["sigmoid"])
    said = words_of(mv.Scene(run, group_by="x1").figure())
    low, high = re.search(r"−([\d.]+) to −([\d.]+)", said).groups()
    assert 122.45 > float(low) > float(high) > 122.37
