"""Runs that are awkward to draw, and ways to read a figure back."""

from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.text import Text

import mlpviz as mv

WEIGHTS = Path(__file__).parents[1] / "gallery" / "weights"


def blobs(classes, rows=120, seed=0):
    y = np.arange(rows) % classes
    angle = 2 * np.pi * y / classes
    noise = np.random.default_rng(seed).normal(0, 1.2 / classes, (rows, 2))
    return np.column_stack([np.cos(angle), np.sin(angle)]) + noise, y


def still(data, weights, biases, activations):
    return mv.Run(data, [0], [mv.Network(weights, biases, activations)])


def _dead_neuron():
    net = mv.Network(
        [[[1.0, 0.1, -0.5], [0.2, 0.1, 1.0]], [[1.0], [1.0], [-1.0]]],
        [[0.1, -9.0, 0.2], [0.0]],
        ["relu", "sigmoid"],
    )
    return mv.train(mv.Dataset(*blobs(2)), weights=net, epochs=6, every=2)


def _sampled():
    recorder = mv.Recorder(mv.Dataset(*blobs(2)), every=1)
    for epoch in range(3):
        recorder(epoch, lambda X, e=epoch: 1 / (1 + np.exp((e + 1) * (np.hypot(*X.T) - 1))))
    return recorder.run


_MAKERS = {
    "step xor": lambda: mv.train(mv.datasets.load("xor"), weights=WEIGHTS / "xor-gates.json"),
    "deep relu": lambda: mv.train(
        mv.Dataset(*blobs(3)).with_holdout(0.2), hidden=[4, 3, 3], activation="relu", frames=5
    ),
    "dead neuron": _dead_neuron,
    "one frame": lambda: mv.train(mv.Dataset(*blobs(2)), hidden=[1], epochs=0),
    "no hidden layer": lambda: mv.train(mv.Dataset(*blobs(3)), hidden=[], epochs=9, frames=3),
    "curve": lambda: mv.train(mv.datasets.load("wave", samples=60), epochs=20, frames=3),
    "surface": lambda: mv.train(
        mv.datasets.load("playground-plane", samples=80), hidden=[5], epochs=9, frames=3
    ),
    "one feature": lambda: mv.train(
        mv.Dataset(blobs(3)[0][:, 0], blobs(3)[1]), hidden=[2], epochs=20, frames=3
    ),
    "derived inputs": lambda: mv.train(
        mv.Dataset(*blobs(2)), hidden=[2], inputs="x1,radius", activation="sine", frames=3
    ),
    "images": lambda: mv.train(mv.datasets.load("digits"), hidden=[6], epochs=2, frames=3),
    "sampled": _sampled,
}
AWKWARD = list(_MAKERS)


@cache
def awkward(name):
    return _MAKERS[name]()


def axes_of(figure):
    return {ax.get_label(): ax for ax in figure.axes}


def shown_texts(figure):
    texts = list(figure.texts)
    for ax in figure.axes:
        texts += ax.texts
        for axis in (ax.xaxis, ax.yaxis):
            if ax.axison and axis.get_visible():
                texts += [axis.label, *axis.get_ticklabels()]
        if ax.get_legend():
            texts += ax.get_legend().findobj(Text)
    return [text for text in texts if text.get_visible() and text.get_text().strip()]


def words_of(figure):
    return " ".join(text.get_text() for text in shown_texts(figure))


def pixels_of(figure):
    """A full redraw by matplotlib."""
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba())[..., :3]


def color_at(pixels, ax, place):
    x, y = ax.transData.transform(place)
    return pixels[int(len(pixels) - y), int(x)].astype(int)


def line_of(ax, label):
    points = np.vstack([line.get_xydata() for line in ax.lines if line.get_label() == label])
    return points[~np.isnan(points[:, 0])]


def points_of(ax, marker=None, **style):
    """The single points with this marker and style, in rising order."""
    lines = [
        line
        for line in ax.lines
        if line.get_label() == "points"
        and marker in (None, line.get_marker())
        and all(getattr(line, f"get_{name}")() == value for name, value in style.items())
    ]
    return in_order(np.vstack([np.empty((0, 2)), *(line.get_xydata() for line in lines)]))


def in_order(places):
    return places[np.lexsort(places.round(6).T[::-1])]


def dashed_line(ax):
    points = next(line for line in ax.lines if line.is_dashed()).get_xydata()
    return points[~np.isnan(points[:, 0])]


def assert_same_picture(fast, full):
    """Sub-pixel rounding may shift a few levels. A missing or stale mark differs by far more."""
    difference = np.abs(fast[..., :3].astype(int) - full).max(axis=2)
    assert difference.mean() < 0.8
    assert (difference > 48).sum() <= 8  # Matplotlib can leave out an image's corner pixel.


def assert_text_is_legible(figure):
    figure.draw_without_rendering()
    boxes = [(t.get_text(), t.get_window_extent().padded(-2)) for t in shown_texts(figure)]
    assert min(text.get_fontsize() for text in shown_texts(figure)) >= 10
    for index, (text, box) in enumerate(boxes):
        assert figure.bbox.contains(*box.min), text
        assert figure.bbox.contains(*box.max), text
        assert not [(text, other) for other, far in boxes[:index] if box.overlaps(far)]


def around(ax, places, pixels):
    """For each place, eight others that many pixels away."""
    ring = pixels * np.exp(2j * np.pi * np.arange(8) / 8).view(float).reshape(8, 2)
    near = ax.transData.transform(places)[:, None] + ring
    return ax.transData.inverted().transform(near.reshape(-1, 2))
