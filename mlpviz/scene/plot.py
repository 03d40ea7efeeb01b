"""One trained model on the user's own Axes, in the user's style, as ordinary artists."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any, Unpack

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.ticker import AutoLocator

from mlpviz.base.errors import MlpvizError
from mlpviz.base.number_format import PLAIN
from mlpviz.base.settings import PLOT_PICTURE, PictureSettings
from mlpviz.base.signatures import with_settings
from mlpviz.data.dataset import Dataset
from mlpviz.geometry.contours import inner_edges, joined
from mlpviz.keywords import PlotKeywords, TaskName
from mlpviz.panels import Decision, Frame, View
from mlpviz.panels.parts.axes import cover_between_bands
from mlpviz.panels.parts.dots import Dots, WrongDots, dot_style, mistake_styles
from mlpviz.panels.parts.neuron_lines import neuron_lines
from mlpviz.panels.parts.shading import draw_flat_region
from mlpviz.recording.datasets import dataset_for
from mlpviz.recording.trained import ModelOptions, TrainedModel
from mlpviz.run.rows_only import plane_refusal
from mlpviz.scene.notes import NO_REGION, figure_notes
from mlpviz.style import color
from mlpviz.style.look import Look
from mlpviz.style.slot import LINES, UNDERLINE
from mlpviz.style.text import DPI, one_line
from mlpviz.style.theme import THEMES, Theme
from mlpviz.style.ticks import format_ticks

_GRID_PLACES = 5_000  # The boundary is refined between them.
_SMALLEST_TEXT = 6.0  # In points, as are the next two.
_LEGEND_DOT = 6.0
_NOTES_GAP = 3  # Between the label of the x axis and the notes.
_NEURON_LINE = 0.6  # The width of a neuron's line, as a share of the boundary's.
_LEGEND_ROWS = 9
_SHORTEST_NOTE_LINE = 11  # In text sizes, as is the next.
_NOTE_LINE_HEIGHT = 1.2


@with_settings(PlotKeywords, ModelOptions)
def plot(
    model: Any,
    X: Any,
    y: Any = None,
    ax: Axes | None = None,
    *,
    test: Any = None,
    task: TaskName | None = None,
    feature_names: Sequence[str] | None = None,
    label_name: str | None = None,
    **settings: Unpack[PlotKeywords],
) -> Axes:
    """Draw a trained classifier or regressor with its data points, on matplotlib Axes.

    It shades the model's answer at every place, draws the decision boundary, and outlines
    each misclassified point. It uses your matplotlib style, and adds only ordinary artists.

    Parameters
    ----------
    model : object
        A trained model of any kind that a `Recorder` takes, such as a scikit-learn estimator, a
        PyTorch module, a Keras model, a `Network` or a function of the rows.
    X : array-like or Dataset
        The rows to draw, with one column for each feature. A `Dataset` stands for both `X` and `y`.
    y : array-like, optional
        The label or the target of each row.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. The default is pyplot's current Axes.
    test : tuple or Dataset, optional
        Test rows, as `(X, y)` or as a `Dataset`. They are drawn as hollow points.
    task : {"classification", "regression"}, optional
        Whether `y` holds classes or numbers. By default the model says, or else `y` does.
    feature_names : sequence of str, optional
        The name of each column of `X`, for the axis labels.
    label_name : str, optional
        The name of what `y` holds.
    **settings
        The picture settings that suit a single Axes, and the options for reading the model.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that were drawn on.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from sklearn.svm import SVC
    >>> data = mv.datasets.load("moons")
    >>> model = SVC().fit(data.X, data.y)
    >>> ax = mv.plot(model, data.X, data.y, ax=Figure().add_subplot(), title="An SVC")
    >>> ax.get_title()
    'An SVC'
    """
    if hasattr(model, "shape") and not callable(model):
        raise MlpvizError("Give the model first, as in plot(model, X, y).")
    given: dict[str, Any] = dict(settings)
    options = ModelOptions.taken_from(given)
    picture = PictureSettings.of(given)
    if unused := sorted(given.keys() - PLOT_PICTURE):
        name = unused[0]
        raise MlpvizError(f"{name} is for a whole figure: Scene(model, data=data, {name}=...).")
    about = {"test": test, "task": task, "feature_names": feature_names, "label_name": label_name}
    about = {name: value for name, value in about.items() if value is not None}
    if isinstance(X, Dataset) and (about or y is not None):
        raise MlpvizError(f"A Dataset has its own {next(iter(about), 'y')}. Remove that.")
    if ax is not None and not isinstance(ax, Axes):
        raise MlpvizError(f"ax must be one matplotlib Axes; got {type(ax).__name__}.")
    data = X if isinstance(X, Dataset) else dataset_for(model, X, y, **about)
    data.task.require_one_target("plot", "Use Scene(model, data=data)")
    with TrainedModel(model, data, options).at_hand() as live:
        if live.snapshots[0].rows_only:
            raise plane_refusal(
                "The plot function", "Scene(model, data=Dataset(X, y)) shows the real rows."
            )
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.gca()
        view = View(live, picture, theme=_theme_of(ax, len(data.classes)))
        _draw(ax, view.shaped(ax.bbox.width / ax.bbox.height))
    return ax


def _theme_of(ax: Axes, class_count: int) -> Theme:
    """The user's background, text colour, colour cycle and colour map."""
    settings, behind = matplotlib.rcParams, ax.get_figure(root=True)
    backgrounds = map(to_rgba, (ax.get_facecolor(), behind.get_facecolor() if behind else "w", "w"))
    background = next(shade[:3] for shade in backgrounds if shade[3])
    base = THEMES["dark" if sum(background) < 1.5 else "light"]
    ink = to_rgb(settings["text.color"])
    ink = ink if color.contrast(ink, background) > 3 else base.ink
    cycle = tuple(map(to_rgb, settings["axes.prop_cycle"].by_key().get("color", ())))
    scale = matplotlib.colormaps[settings["image.cmap"]](np.linspace(0, 1, color.LEVELS))
    return replace(
        base,
        background=background,
        ink=ink,
        muted=color.mix(ink, background, 0.35),
        palette=cycle if len(set(cycle)) >= max(class_count, 2) else base.palette,
        plain=cycle[0] if cycle else base.plain,
        scale=tuple(map(tuple, scale[:, :3].tolist())),
    )


def _look_of(theme: Theme) -> Look:
    """The user's fonts and text size, in points."""
    size = matplotlib.rcParams["font.size"]
    return Look(theme, tuple(matplotlib.rcParams["font.family"]), size, min(_SMALLEST_TEXT, size))


def _draw(ax: Axes, view: View) -> None:
    frame, look, keys = view.frame(0), _look_of(view.theme), []
    _label_axes(ax, view)
    notes = figure_notes([view], [Decision()])
    if not view.plane_is_faithful:
        notes.append(NO_REGION)
    if notes:
        _write_notes(ax, look, ". ".join(notes) + ".")
    width = matplotlib.rcParams["lines.linewidth"]
    if view.is_curve and view.shows("boundary"):
        ax.plot(*frame.curves(), color=view.theme.ink, linewidth=width, zorder=LINES, gid="curve")
    elif view.plane_is_faithful and not view.is_curve:
        keys += _draw_region(ax, frame, width)
    cover_between_bands(ax, view, view.plane.limits)
    keys = _draw_points(ax, look, frame) + keys

    if keys:
        for key in keys:  # So that a legend of the user's own finds them.
            ax.add_artist(key)
        bar = view.targets.color_bar
        legend = ax.legend(
            keys,
            [str(key.get_label()) for key in keys],
            loc=_emptiest_corner(ax, view) if matplotlib.rcParams["legend.loc"] == "best" else None,
            ncols=len(keys) // _LEGEND_ROWS + 1,
            title=one_line(bar.label) if bar else None,
            fontsize="small" if len(keys) > 3 else None,
            handlelength=1.2,
            handletextpad=0.4,
        )
        for text in (legend.get_title(), *legend.get_texts()):
            text.set_parse_math(False)


def _draw_points(ax: Axes, look: Look, frame: Frame) -> list[Line2D]:
    """Draw the points as the panels do, and give the legend's entries for them."""
    view, theme, before = frame.view, look.theme, set(ax.get_children())
    dots = Dots(ax, look, view, view.places, rounds=3, size=_dot_size(ax, len(view.points)))
    WrongDots(ax, look, dots).show(frame.wrong)
    for artist in set(ax.get_children()) - before:
        artist.set_clip_on(True)  # A pile may be outside the limits after a zoom.
        if (label := str(artist.get_label())) and not label.startswith("_"):
            # A legend of the user's own skips labels that start with an underscore.
            artist.set(gid=label.replace(" ", "-"), label=f"_{label}")

    keys = [
        Line2D([], [], label=name, **dot_style(swatch, theme, _LEGEND_DOT))
        for name, swatch in view.targets.named_swatches()
    ]
    if view.data.test and view.picture.hollow and view.shows("points"):
        style = dot_style(view.targets.plain_swatch, theme, _LEGEND_DOT, hollow=True)
        keys.append(Line2D([], [], label="test", **style))
    if frame.wrong.any() and view.shows("mistakes"):
        outline, _ = mistake_styles(view.targets.plain_swatch, look, _LEGEND_DOT)
        style = outline | {"markerfacecolor": theme.quiet, "markeredgewidth": _LEGEND_DOT / 4}
        keys.append(Line2D([], [], label="wrong", **style))
    return keys


def _dot_size(ax: Axes, count: int) -> float:
    """The user's marker size, made smaller for a crowd of points and a little larger for a few."""
    side = float(np.prod(ax.bbox.size)) ** 0.5 * DPI / ax.figure.dpi
    suited = 0.07 * side / count**0.22
    factor = np.clip(suited / matplotlib.rcParamsDefault["lines.markersize"], 0.4, 1.3)
    return float(matplotlib.rcParams["lines.markersize"] * factor)


def _label_axes(ax: Axes, view: View) -> None:
    """Set the limits, ticks and labels. Labels that the user has already set are kept."""
    plane, picture = view.plane, view.picture
    ax.set_xlim(*plane.limits[:2])
    ax.set_ylim(*plane.limits[2:])
    names = list(plane.categories)
    if view.data.X.shape[1] == 1 and not view.is_curve:
        names[1] = tuple(view.class_names)
    for index, axis in enumerate((ax.xaxis, ax.yaxis)):
        label, categories, form = plane.labels[index], names[index], view.axis_formats[index]
        if not axis.get_label_text():
            axis.set_label_text(one_line(label), parse_math=False)
        if type(locator := axis.get_major_locator()) is AutoLocator:
            locator.set_params(nbins=5)
        if categories:
            places = np.arange(len(categories)) + plane.first_bands[index]
            axis.set_ticks(places, map(one_line, categories), parse_math=False)
        elif form != PLAIN:
            ticks = format_ticks(*axis.get_view_interval(), 5, form)
            axis.set_ticks(ticks.places, ticks.labels, parse_math=False)
    if not view.shows("axes"):
        ax.set_axis_off()
    if picture.equal_scale:
        ax.set_aspect("equal")
    if picture.title:
        ax.set_title(picture.title, parse_math=False)


def _draw_region(ax: Axes, frame: Frame, width: float) -> list[Line2D]:
    view, aspect = frame.view, ax.bbox.width / ax.bbox.height
    # Trees and nearest neighbours give few different answers, and have corners and small islands.
    is_stepwise = (
        not view.final.network and len(np.unique(frame.outputs[:, 0])) < len(view.points) / 2
    )
    rows = round((_GRID_PLACES * (3 if is_stepwise else 1) / aspect) ** 0.5)
    field = frame.field(shape := (max(rows, 12), max(round(rows * aspect), 12)))
    draw_flat_region(ax, view, field, view.picture.shading)
    if view.targets.has_boundary and view.shows("boundary"):
        # The regions' edges are the boundary, so the model need not be evaluated again.
        edges = [inner_edges(area, view.plane.limits) for area in field.regions()[1:]]
        ax.plot(
            *(joined(edges) if field.for_lines is field else field.boundary()).T,
            color=view.theme.ink,
            linewidth=width,
            zorder=LINES,
            gid="boundary",
        )
    if not Decision().has_lines(view):
        return []
    lines = joined(list(neuron_lines(frame, shape).values()))
    thin = _NEURON_LINE * width
    style: dict[str, Any] = {"color": view.theme.muted, "linewidth": thin, "linestyle": "--"}
    if backing := view.targets.line_backing:
        ax.plot(*lines.T, zorder=UNDERLINE, color=backing, linewidth=thin)
    ax.plot(*lines.T, zorder=UNDERLINE, gid="neurons", **style)
    return [Line2D([], [], label="neurons", **style)] if len(lines) else []


def _write_notes(ax: Axes, look: Look, notes: str) -> None:
    """Write under the axis label. Without a layout engine, shrink the Axes to make room."""
    size, figure = FontProperties(size="x-small").get_size_in_points(), ax.figure
    length = max(ax.bbox.width * DPI / figure.dpi, _SHORTEST_NOTE_LINE * size)
    lines = look.wrapped(notes, length, size)
    text = ax.annotate(
        "\n".join(lines), (0, 0), (0, -_NOTES_GAP), (ax.transAxes, ax.xaxis.label), "offset points"
    )
    text.set(size=size, color=look.theme.muted, va="top", parse_math=False)
    root, cell = ax.get_figure(root=True), ax.get_subplotspec()
    if cell and root is figure and not root.get_layout_engine():
        left, bottom, width, height = cell.get_position(root).bounds
        pixels = _NOTE_LINE_HEIGHT * size * len(lines) * figure.dpi / DPI
        room = min(pixels / figure.bbox.height, height / 2)
        ax.set_position((left, bottom + room, width, height - room))
        ax.set_in_layout(True)


def _emptiest_corner(ax: Axes, view: View) -> Any:
    """Matplotlib's own search is slow, and makes the legend jump between a film's frames."""
    across, up = ax.transLimits.transform(view.places).T
    rows, columns = (
        {"upper": up > 0.7, "lower": up < 0.3},
        {"right": across > 0.7, "left": across < 0.3},
    )
    return " ".join(
        min(product(rows, columns), key=lambda at: (rows[at[0]] & columns[at[1]]).sum())
    )
