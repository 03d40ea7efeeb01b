"""Users' panels are drawn truly, however they update their artists, and ours are cached."""

import numpy as np
import pytest
from matplotlib.axis import XAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

import mlpviz as mv
from mlpviz.geometry.contours import joined
from mlpviz.scene.renderer.layers import Renderer
from mlpviz.scene.renderer.sprite import Canvas
from tests.drawing import assert_same_picture, awkward, pixels_of


def late_mover(ax):
    (line,) = ax.plot([0, 1], [0, 1])
    return lambda frame: frame.epoch > 3 and line.set_ydata([1, 0])


def fresh_artists(ax):
    def update(frame):
        ax.clear()
        ax.hist(frame.outputs[:, 1])
        ax.set_title(f"epoch {frame.epoch}")

    return update


def moving_limits(ax):
    ax.plot([0, 9], [0, 9])
    return lambda frame: ax.set_xlim(0, frame.epoch + 1)


def fancy_text(ax):
    texts = [
        ax.text(0.5, 0.5, "", rotation=30, bbox={"facecolor": "yellow"}),
        ax.text(0.1, 0.1, "", va="top"),
        ax.text(0.99, 0.9, "", clip_on=True),
    ]
    return lambda frame: [text.set_text(f"مرحبا {frame.epoch}") for text in texts]


def colour_mapped(ax):
    image = ax.imshow(np.zeros((2, 3)), vmin=-2, vmax=2)
    ax.figure.colorbar(image)
    ax.twinx().plot([0, 2], [0, 1], "r")
    return lambda frame: image.set_data(frame.network.weights[0] * frame.epoch)


def restyled_line(ax):
    (line,) = ax.plot([0, 1, 2], [0, 1, 0], "o-")
    ax.plot([0, 2], [0.5, 0.5], "k", linewidth=9, zorder=3)

    def update(frame):
        step = frame.position
        line.set(color=f"C{step}", linewidth=1 + 2 * step, zorder=step + 1.5, visible=step != 1)
        line.set(linestyle=["-", "-", "--", ":"][step], marker="os^ "[step], markersize=9 + step)

    return update


def listed_points(ax):
    numbers, words = ax.plot([0, 0], [0, 0], "o-")[0], ax.twiny().plot(["a", "b"], [0, 1])[0]
    ax.set(xlim=(0.5, 9), ylim=(0, 4), xscale="log")

    def update(frame):
        numbers.set_data([1, 2.5 + frame.position], [frame.position, 3])
        words.set_data(["b", "a"], [frame.position, 1])

    return update


def overlapping_axes(ax):
    """Each axes covers part of the one before, and one line escapes its own half-way through."""
    lines = []
    for index, left in enumerate((0.1, 0.25, 0.65)):
        box = ax.figure.add_axes((left, 0.2, 0.25, 0.4), facecolor=f"C{index}", ylim=(0, 4))
        box.set(xlim=(0, 1), xticks=[], yticks=[])
        lines += box.plot([], [], color=f"C{index + 3}", linewidth=9)

    def update(frame):
        for index, line in enumerate(lines):
            line.set_data([-1.0, 5.0], [frame.position, index])
        lines[1].set_clip_on(frame.position < 2)

    return update


def changing_backdrop(ax):
    return lambda frame: ax.figure.set_facecolor(str(1 - frame.position / 9))


def recoloured_by_value(ax):
    scale = {"vmin": 0, "vmax": 4}
    mesh = ax.pcolormesh(np.zeros((2, 3)), **scale)
    dots = ax.scatter([0.5, 2.5], [1, 1], s=900, c=[0, 0], edgecolors="w", **scale)
    inset = ax.inset_axes((0.4, 0.6, 0.2, 0.2), xticks=[], yticks=[])
    corner = inset.pcolormesh(np.zeros((1, 1)), **scale)

    def update(frame):
        mesh.set_array(np.eye(2, 3) * frame.position)
        dots.set_array([frame.position, 0])
        corner.set_array([[4 - frame.position]])

    return update


def changed_in_place(ax):
    turn = Affine2D()
    patch = ax.add_patch(PathPatch(Path([(0, 0), (1, 0), (1, 0.2)])))
    ax.plot([0.1, 0.9], [0.3, 0.3], linewidth=5, transform=turn + ax.transData)
    dots = ax.scatter([0.2], [0.9], s=400)
    lines, band = ax.hlines([0.7], 0.0, 0.5, linewidth=5), ax.fill_between([0.6, 0.9], 0.6, 0.7)
    ax.set(xlim=(0, 1), ylim=(0, 1))

    def update(frame):
        patch.get_path().vertices[2, 1] = 0.2 + frame.position / 9
        for collection in (lines, band):
            collection.get_paths()[0].vertices[1, 1] = 0.5 + frame.position / 9
        turn.clear().rotate_deg(9 * frame.position)
        dots.get_offsets()[0, 0] = 0.2 + frame.position / 9

    return update


def changed_parts(ax):
    ax.plot([0, 1], [0, 1], label="name")
    legend, table = ax.legend(loc="upper left"), ax.table([["cell"]], loc="center")

    def update(frame):
        legend.get_texts()[0].set_text(f"epoch {frame.epoch}")
        table[0, 0].get_text().set_text("#" * frame.position)
        ax.get_xticklabels()[1].set_color(f"C{frame.position}")

    return update


def followers(ax):
    (line,) = ax.plot([0, 1], [0, 1], label="name")
    note = ax.annotate("here", (0, 0), (0.5, 0.5), arrowprops={})
    ax.legend()

    def update(frame):
        line.set_ydata([frame.position % 2, 1])
        note.xy = (frame.position / 4, 0.1)

    return update


def changed_scale(ax):
    ax.plot([1, 2, 3], [1, 10, 100])
    ax.set_ylim(1, 100)
    return lambda frame: ax.set_yscale(["linear", "log"][frame.position % 2])


def turned_in_space(ax):
    solid = ax.figure.add_axes((0.2, 0.2, 0.6, 0.5), projection="3d")
    solid.plot([0, 1, 1], [0, 0, 1], [0, 1, 0], linewidth=5)
    return lambda frame: solid.view_init(20, 30 * frame.position)


def unmarked_styles(ax):
    lines, text = ax.hlines([0.2], 0, 1, linewidth=6), ax.text(0.5, 0.2, "boxed")
    image = ax.figure.figimage(np.full((40, 40, 4), 255, np.uint8), 200, 200)

    def update(frame):
        lines.set_linestyle(["-", ":"][frame.position % 2])
        text.set_bbox({"facecolor": f"C{frame.position}"})
        image.get_array()[..., 0] = 60 * frame.position

    return update


class Custom:
    def __init__(self, mount_on):
        self.mount_on = mount_on

    def mount(self, slot, view):
        return self.mount_on(slot.axes("custom", "Mine"))


@pytest.mark.parametrize(
    "mount_on",
    [
        late_mover,
        fresh_artists,
        moving_limits,
        fancy_text,
        colour_mapped,
        restyled_line,
        listed_points,
        overlapping_axes,
        changing_backdrop,
        recoloured_by_value,
        changed_in_place,
        changed_parts,
        followers,
        changed_scale,
        turned_in_space,
        unmarked_styles,
    ],
)
def test_any_update_matches_a_full_redraw(mount_on):
    scene = mv.Scene(awkward("dead neuron"), panels=[Custom(mount_on)], size=(400, 400))
    for frame, epoch in zip(scene.frames(), scene.epochs, strict=True):
        assert_same_picture(frame, pixels_of(scene.figure(epoch)))


def test_a_users_panel_is_drawn_in_every_frame_and_our_fixed_parts_once(monkeypatch):
    drawn, draw = [], XAxis.draw

    def counted(axis, renderer):
        drawn.append(axis.axes.get_label())
        draw(axis, renderer)

    monkeypatch.setattr(XAxis, "draw", counted)
    panels = ["decision", "neurons", "hidden-space", "diagram", "loss", Custom(late_mover)]
    assert len(list(mv.Scene(awkward("dead neuron"), panels=panels).frames())) == 4
    assert [drawn.count(label) for label in ("decision", "loss", "custom")] == [1, 1, 4]


def test_a_canvas_is_used_again_only_when_no_part_of_its_frame_is_held():
    film = mv.Scene(awkward("deep relu"), size=(300, 300)).film
    held, addresses = [], set()
    for number, frame in enumerate(film.draw([0, 4, 1, 2, 3] * 4)):
        addresses.add(frame.ctypes.data)
        if number < 3:
            part = [frame[50:], frame.view(np.uint32).ravel(), frame.data][number]
            held.append((part, np.array(part)))
    assert all(np.array_equal(part, copy) for part, copy in held)
    assert len(addresses) == len(held) + 2


def test_a_panel_that_returns_no_update_is_told_so():
    scene = mv.Scene(awkward("one frame"), panels=[Custom(lambda ax: None)])
    with pytest.raises(mv.MlpvizError, match=r"Custom\.mount must return a function"):
        scene.figure()


@pytest.mark.parametrize("width", [0.5, 1.0, 2.6])
@pytest.mark.parametrize("alpha", [0.3, 1.0])
def test_thin_lines_are_painted_as_matplotlib_paints_them(width, alpha):
    figure = Figure((3, 2), dpi=72)
    ax = figure.add_axes((0.13, 0.21, 0.7, 0.6), xlim=(0, 1), ylim=(0, 1))
    style = {"solid_capstyle": "butt", "solid_joinstyle": "bevel", "snap": False}
    (line,) = ax.plot([], [], color="navy", linewidth=width, alpha=alpha, **style)
    renderer, canvas = Renderer(figure), Canvas.like(figure)
    x = np.linspace(-0.2, 1.2, 90)
    wave = np.column_stack([x, 0.5 + 0.6 * np.sin(7 * x)])
    straight = [[(0.31, -9), (0.31, 9)], [(0.5, 0.43), (0.9, 0.43)], [(0.1, 0.1), (0.1, 0.1)]]
    for shift in (0, 0.013):  # The second frame must hold nothing of the first.
        line.set_data(joined([wave, *map(np.array, straight)]).T + shift)
        renderer.draw(canvas)
        plain = FigureCanvasAgg(figure)
        plain.draw()
        fast = np.asarray(canvas.agg.buffer_rgba())
        assert_same_picture(fast, np.asarray(plain.buffer_rgba())[..., :3])
