"""`plot` on the user's Axes, and a Scene of a trained model. The model's answers are the oracle."""

import matplotlib
import numpy as np
import pytest
import torch
from celluloid import Camera
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris, make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Perceptron
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import mlpviz as mv
from tests.drawing import around, blobs, color_at, in_order, pixels_of, words_of

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
X, Y = make_moons(150, noise=0.25, random_state=0)
LINE = LogisticRegression().fit(X, Y)


def new_axes():
    return FigureCanvasAgg(Figure()).figure.add_subplot()


def marks(ax, gid):
    return np.vstack([np.empty((0, 2)), *(a.get_xydata() for a in ax.lines if a.get_gid() == gid)])


def regions_alone(ax):
    for artist in (*ax.lines, *ax.collections, ax.get_legend()):
        artist.set_visible(False)
    return pixels_of(ax.figure)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        MLPClassifier([5], solver="lbfgs", random_state=0),
        SVC(),
        Perceptron(),
        KNeighborsClassifier(2),
        RandomForestClassifier(10, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_each_place_has_the_colour_of_the_models_own_answer(model, classes):
    rows, y = (X, Y) if classes == 2 else blobs(3)
    names, ax = np.array(["oak", "ash", "elm"])[y], new_axes()
    assert mv.plot(model.fit(rows, names), rows, names, ax=ax, shading="hard") is ax
    assert_allclose(in_order(marks(ax, "points")), in_order(rows))
    assert_allclose(in_order(marks(ax, "wrong")), in_order(rows[model.predict(rows) != names]))
    places = np.random.default_rng(0).uniform(rows.min(axis=0), rows.max(axis=0), (400, 2))
    near = model.predict(around(ax, places, 3)).reshape(-1, 8)
    places, pixels = places[(near == model.predict(places)[:, None]).all(axis=1)], regions_alone(ax)
    tints = np.array([patch.get_facecolor()[:3] for patch in ax.patches]) * 255
    found = [np.abs(tints - color_at(pixels, ax, place)).sum(axis=1).argmin() for place in places]
    assert np.mean(model.classes_[found] == model.predict(places)) > 0.99


def test_the_boundary_is_where_the_model_changes_its_answer():
    model = SVC().fit(X, Y)
    line = marks(mv.plot(model, X, Y, ax=new_axes()), "boundary")
    assert len(line) > 50
    assert np.abs(model.decision_function(line[~np.isnan(line[:, 0])])).max() < 1e-3


def test_it_takes_the_users_style_and_changes_no_setting():
    with matplotlib.rc_context(
        {"axes.facecolor": "k", "text.color": "y", "axes.prop_cycle": "cycler(color='rg')"}
    ):
        before, ax = dict(matplotlib.rcParams), new_axes()
        ax.set_xlabel("mine")
        mv.plot(LINE, X, Y, ax=ax, class_names=["$5-$10", "_dear"], title="$$")
        assert dict(matplotlib.rcParams) == before
        assert pixels_of(ax.figure)[240, 320].max() < 130
    shades = {to_rgb(a.get_markerfacecolor()) for a in ax.lines if a.get_gid() == "points"}
    assert shades == {to_rgb("r"), to_rgb("g")}
    assert ax.get_xlabel() == "mine" and "$5-$10 _dear" in words_of(ax.figure)


def test_without_axes_it_draws_on_pyplots_current_ones():
    from matplotlib import pyplot

    _, (left, right) = pyplot.subplots(1, 2)
    assert mv.plot(LINE, X, Y) is right and not left.has_data()
    pyplot.close("all")


def test_a_celluloid_loop_shows_one_model_in_each_frame():
    ax, lines = new_axes(), [mv.Network([[[1.0], [0.0]]], [[-at]], ["sigmoid"]) for at in (0, 1)]
    camera = Camera(ax.figure)
    for network in lines:
        mv.plot(network, X, Y, ax=ax)
        camera.snap()
    frames = []

    class Keeping(matplotlib.animation.PillowWriter):
        def finish(self):
            frames.extend(np.array(frame)[..., :3] for frame in self._frames)

    camera.animate().save("unused.gif", writer=Keeping())
    for frame, network in zip(frames, lines, strict=True):
        alone = pixels_of(mv.plot(network, X, Y, ax=new_axes()).figure)
        assert np.abs(frame.astype(int) - alone).mean() < 0.5


def test_a_regression_is_a_curve_or_a_map():
    x, y = X[:, :1], np.sin(3 * X[:, 0])
    model = SVR().fit(x, y)
    curve = marks(mv.plot(model, x, y, ax=new_axes()), "curve")
    assert_allclose(curve[:, 1], model.predict(curve[:, :1]))
    ax = mv.plot(LinearRegression().fit(X, X[:, 0]), X, X[:, 0], ax=new_axes())
    pixels = regions_alone(ax)
    assert color_at(pixels, ax, (-1, 0))[1] < color_at(pixels, ax, (2, 0))[1] - 80  # Viridis.


def test_what_is_left_out_is_said_within_the_figure():
    iris, digits = load_iris(as_frame=True), load_digits()
    ax = mv.plot(
        LogisticRegression().fit(iris.data, iris.target), iris.data, iris.target, ax=new_axes()
    )
    ax.figure.draw_without_rendering()
    assert ax.get_xlabel() == "petal length (cm)" and "medians" in words_of(ax.figure)
    assert ax.figure.bbox.contains(*ax.texts[0].get_window_extent().min)
    ax = mv.plot(
        KNeighborsClassifier().fit(digits.data, digits.target),
        digits.data,
        digits.target,
        ax=new_axes(),
    )
    assert "No region is drawn" in " ".join(words_of(ax.figure).split()) and not ax.patches


def test_rows_on_one_spot_are_counted():
    rows, y = np.repeat([[0, 0], [1, 1]], [40, 25], axis=0), np.repeat([0, 1, 1], [30, 10, 25])
    ax = mv.plot(LogisticRegression().fit(rows, y), rows, y, ax=new_axes())
    assert {"40", "25"} <= {text.get_text() for text in ax.texts}


def plot_of_piles():
    rows, y = np.repeat([[0, 0], [1, 1]], [40, 25], axis=0), np.repeat([0, 1, 1], [30, 10, 25])
    return mv.plot(LogisticRegression().fit(rows, y), rows, y, ax=new_axes())


def ink_of(artist, ax):
    """The box that an artist covers, in points from the place (0, 0): left, right, bottom, top."""
    figure = ax.figure
    shown = pixels_of(figure).copy()
    artist.set_visible(False)
    rows, columns = np.nonzero((shown != pixels_of(figure)).any(axis=2))
    artist.set_visible(True)
    x, y = ax.transData.transform((0, 0))
    across, up = (np.array([columns - x, len(shown) - rows - y]) * 72 / figure.dpi).round(1)
    near = np.hypot(across, up) < 40
    return across[near].min(), across[near].max(), up[near].min(), up[near].max()


@pytest.mark.parametrize(
    "change",
    [
        lambda ax: ax.figure.set_size_inches(12, 4),
        lambda ax: ax.figure.set_dpi(200),
        lambda ax: ax.figure.tight_layout(),
        lambda ax: ax.set(xlim=(-0.05, 0.1), ylim=(-0.01, 0.01)),
    ],
    ids=["resized", "another dpi", "tight layout", "zoomed"],
)
def test_a_pile_keeps_its_size_and_place_when_the_axes_change(change):
    ax = plot_of_piles()
    parts = [*ax.collections, *(text for text in ax.texts if text.get_text() == "40")]
    assert len(parts) == 3  # The disc, its rim and its count.
    before = [ink_of(part, ax) for part in parts]
    change(ax)
    assert_allclose([ink_of(part, ax) for part in parts], before, atol=1.5)


def test_a_pile_beyond_the_limits_is_not_drawn_beside_the_axes():
    ax = plot_of_piles()
    ax.set_xlim(-0.5, 0.9)
    beside = pixels_of(ax.figure)[: -int(ax.bbox.y0), int(ax.bbox.x1) + 3 :]
    assert (beside == 255).all()


def test_the_users_own_legend_has_each_entry_once():
    assert plot_of_piles().get_legend_handles_labels()[1] == ["0", "1", "wrong"]


def test_a_forgotten_scaler_stops_it_unless_that_is_meant():
    raw = X * 30 + 200
    scaler = StandardScaler().fit(raw)
    model = SVC().fit(scaler.transform(raw), Y)
    with pytest.raises(mv.MlpvizError, match="scale=scaler in this call"):
        mv.plot(model, raw, Y, ax=new_axes())
    ax = mv.plot(model, raw, Y, ax=new_axes(), scale=scaler)
    assert len(marks(ax, "wrong")) == (model.predict(scaler.transform(raw)) != Y).sum()
    assert len(marks(mv.plot(model, raw, Y, ax=new_axes(), check=False), "wrong")) == 75


@pytest.mark.parametrize("seed", range(12))
def test_an_untrained_model_is_drawn_as_it_is(seed):
    torch.manual_seed(seed)
    model, (rows, y) = torch.nn.Linear(2, 1), blobs(2)
    ax = mv.plot(model, rows * 5, y, ax=new_axes())
    own = model(torch.tensor(rows * 5).float())[:, 0] > 0
    assert len(marks(ax, "wrong")) == (own.numpy() != y).sum()


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ((LINE, X, Y), {"theme": "dark"}, "theme is for a whole figure"),
        ((LINE, X, Y), {"shadin": "hard"}, "Did you mean 'shading'"),
        ((LINE, X, Y, [1, 2]), {}, "one matplotlib Axes"),
        ((LINE, X), {}, "Give the labels too"),
        ((X, Y, LINE), {}, "model first"),
        ((LogisticRegression(), X, Y), {}, "not fitted"),
    ],
)
def test_bad_input_gets_a_remedy(arguments, settings, message):
    with pytest.raises(mv.MlpvizError, match=message):
        mv.plot(*arguments, **settings)


def test_a_scene_of_a_trained_model_outlasts_the_model():
    iris = load_iris()
    model, data = SVC().fit(iris.data, iris.target), mv.Dataset(iris.data, iris.target)
    answers = model.predict(iris.data)
    scene = mv.Scene(model, data=data, plane="x3,x4", limits=(0, 9, -1, 4))
    model.fit(iris.data, iris.target[::-1])
    view = scene.restyled(theme="dark")._composition.views[0]
    assert_array_equal(view.frame(0).predictions, answers)
    assert (view.plane.labels, view.plane.limits) == (("x3", "x4"), (0, 9, -1, 4))
    assert (
        scene.alt.startswith("SVC.") and f"({(answers == iris.target).sum()} of 150)" in scene.alt
    )


def test_a_scene_of_a_dense_model_has_its_neurons():
    model = MLPClassifier([3], solver="lbfgs", random_state=0).fit(X, Y)
    assert "neuron 3" in words_of(mv.Scene(model, data=mv.Dataset(X, Y)).figure())
