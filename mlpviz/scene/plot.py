"""One trained model on the user's own Axes, in the user's style, as ordinary artists."""

import textwrap
from dataclasses import replace
from itertools import product
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.ticker import AutoLocator

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import PictureSettings
from mlpviz.data.dataset import Dataset
from mlpviz.geometry.contours import inner_edges, joined
from mlpviz.panels import Decision, Frame, View
from mlpviz.panels.decision import neuron_lines
from mlpviz.panels.parts.axes import cover_between_bands
from mlpviz.panels.parts.shading import draw_flat_region
from mlpviz.recording.datasets import dataset_for
from mlpviz.recording.trained import ModelOptions, TrainedModel
from mlpviz.scene.captions import NO_REGION, figure_notes
from mlpviz.scene.plot_points import draw_points
from mlpviz.style import color
from mlpviz.style.slot import LINES, UNDERLINE
from mlpviz.style.text import one_line
from mlpviz.style.theme import THEMES, Theme

_ABOUT_DATA = ("test", "task", "feature_names", "label_name")
_APPLYING = (
    *("title", "shading", "lines", "equal_scale", "hollow"),
    *("plane", "limits", "without", "class_names", "colors"),
)
_GRID_PLACES = 5_000  # The boundary is refined between them.


def plot(model: Any, X: Any, y: Any = None, ax: Axes | None = None, **settings: Any) -> Axes:
    """Draw a trained classifier or regressor with its points, and return the Axes.

    `X` and `y` are as for Dataset, or `X` is one. Without `ax`, pyplot's current Axes is used.

    The picture settings are `title`, `shading`, `lines`, `equal_scale`, `hollow`, `plane`,
    `limits`, `without`, `class_names` and `colors`. `test`, `task`, `feature_names` and
    `label_name` go to the Dataset. `params`, `output`, `scale` and `target_scale` are as for a
    Recorder, and `classes` lists the labels in the order of the model's outputs.
    """
    if hasattr(model, "shape") and not callable(model):
        raise MlpvizError("Give the model first, as in plot(model, X, y).")
    options = ModelOptions.taken_from(settings)
    about = {name: settings.pop(name) for name in _ABOUT_DATA if name in settings}
    picture = PictureSettings.of(settings)
    for name in settings.keys() - _APPLYING:
        raise MlpvizError(f"{name} is for a whole figure: Scene(model, data=data, {name}=...).")
    if isinstance(X, Dataset) and (about or y is not None):
        raise MlpvizError(f"A Dataset has its own {next(iter(about), 'y')}. Drop that.")
    if ax is not None and not isinstance(ax, Axes):
        raise MlpvizError(f"ax must be one matplotlib Axes; got {type(ax).__name__}.")
    data = X if isinstance(X, Dataset) else dataset_for(model, X, y, **about)
    with TrainedModel(model, data, options).at_hand() as live:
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
        scale=tuple(map(to_rgb, scale)),
    )


def _draw(ax: Axes, view: View) -> None:
    frame, keys = view.frame(0), []
    _label_axes(ax, view)
    notes = figure_notes([view], [Decision()])
    if not view.plane_is_faithful:
        notes.append(NO_REGION)
    if notes:
        _write_notes(ax, view, " ".join(notes))
    width = matplotlib.rcParams["lines.linewidth"]
    if view.is_curve:
        ax.plot(*frame.curves(), color=view.theme.ink, linewidth=width, zorder=LINES, gid="curve")
    elif view.plane_is_faithful:
        keys += _draw_region(ax, frame, width)
    cover_between_bands(ax, view, view.plane.limits)
    keys = draw_points(ax, frame) + keys

    if keys:
        for key in keys:  # So that a legend of the user's own finds them.
            ax.add_artist(key)
        bar = view.targets.color_bar
        legend = ax.legend(
            keys,
            [str(key.get_label()) for key in keys],
            loc=_emptiest_corner(ax, view) if matplotlib.rcParams["legend.loc"] == "best" else None,
            ncols=len(keys) // 9 + 1,
            title=one_line(bar.label) if bar else None,
            fontsize="small" if len(keys) > 3 else None,
            handlelength=1.2,
            handletextpad=0.4,
        )
        for text in (legend.get_title(), *legend.get_texts()):
            text.set_parse_math(False)


def _label_axes(ax: Axes, view: View) -> None:
    """Labels that the user has set stay."""
    plane, picture = view.plane, view.picture
    ax.set_xlim(*plane.limits[:2])
    ax.set_ylim(*plane.limits[2:])
    names = list(plane.categories)
    if view.data.X.shape[1] == 1 and not view.is_curve:
        names[1] = tuple(view.class_names)
    for axis, label, categories in zip((ax.xaxis, ax.yaxis), plane.labels, names, strict=True):
        if not axis.get_label_text():
            axis.set_label_text(one_line(label), parse_math=False)
        if type(locator := axis.get_major_locator()) is AutoLocator:
            locator.set_params(nbins=5)
        if categories:
            axis.set_ticks(range(len(categories)), map(one_line, categories), parse_math=False)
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
    rows = round((_GRID_PLACES * (4 if is_stepwise else 1) / aspect) ** 0.5)
    field = frame.field(shape := (max(rows, 12), max(round(rows * aspect), 12)))
    draw_flat_region(ax, view, field, view.picture.shading)
    if view.targets.has_boundary:
        # The regions' own edges spare the model a second round of questions.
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
    lines = joined(list(neuron_lines(frame, frame.field(shape, neurons=True)).values()))
    style: dict[str, Any] = {"color": view.theme.muted, "linewidth": 0.6 * width, "linestyle": "--"}
    if backing := view.targets.line_backing:
        ax.plot(*lines.T, zorder=UNDERLINE, color=backing, linewidth=0.6 * width)
    ax.plot(*lines.T, zorder=UNDERLINE, gid="neurons", **style)
    return [Line2D([], [], label="neurons", **style)] if len(lines) else []


def _write_notes(ax: Axes, view: View, notes: str) -> None:
    """Under the axis label. Without a layout engine, the Axes gives up the room for them."""
    size, figure = FontProperties(size="x-small").get_size_in_points(), ax.figure
    lines = textwrap.wrap(notes, max(int(ax.bbox.width * 72 / figure.dpi / (0.56 * size)), 20))
    text = ax.annotate(
        "\n".join(lines), (0, 0), (0, -3), (ax.transAxes, ax.xaxis.label), "offset points"
    )
    text.set(size=size, color=view.theme.muted, va="top", parse_math=False)
    root, cell = ax.get_figure(root=True), ax.get_subplotspec()
    if cell and root is figure and not root.get_layout_engine():
        left, bottom, width, height = cell.get_position(root).bounds
        room = min(1.2 * size * len(lines) * figure.dpi / 72 / figure.bbox.height, height / 2)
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
