"""A panel's place on the figure, and the means to put axes and words there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.measures import DIGIT_HEIGHT
from mlpviz.style.text import BOLD, REGULAR, one_line

# Drawing order within a panel. The parts that never move are adjacent, and cached as one layer.
FIELD, UNDERLINE, POINTS, LINES, BADGES = 0, 1, 2, 3, 4
_CIRCLE = 1.42  # In text sizes.


class Box(NamedTuple):
    """A rectangle in pixels, measured from the top left of the figure. It is `slot.box`.

    Parameters
    ----------
    left
        The distance from the figure's left edge.
    top
        The distance down from the figure's top edge.
    width
        The width of the rectangle.
    height
        The height of the rectangle.

    Examples
    --------
    >>> from mlpviz.panels import Box
    >>> narrow, wide = Box(0, 0, 310, 100).columns([1, 2], gap=10)
    >>> wide
    Box(left=110.0, top=0, width=200.0, height=100)
    """

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def aspect(self) -> float:
        return self.width / self.height

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> Box:
        """The box with each side moved inwards by that many pixels."""
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.left + left, self.top + top, max(width, 1), max(height, 1))

    def fitted(self, aspect: float) -> Box:
        """The largest box of this shape, at the top and centred."""
        width = min(self.width, self.height * aspect)
        return Box(self.left + (self.width - width) / 2, self.top, width, width / aspect)

    def columns(self, shares: list[float], gap: float) -> list[Box]:
        """Divide the box into columns.

        Parameters
        ----------
        shares
            The relative width of each column. For example, [1, 2] makes the second twice the first.
        gap
            The space between two columns, in pixels.

        Returns
        -------
        list of Box
            The columns, from left to right.
        """
        spans = _spans(self.left, self.width, shares, gap)
        return [Box(start, self.top, length, self.height) for start, length in spans]

    def rows(self, shares: list[float], gap: float) -> list[Box]:
        """Divide the box into rows.

        Parameters
        ----------
        shares
            The relative height of each row. For example, [1, 2] makes the second twice the first.
        gap
            The space between two rows, in pixels.

        Returns
        -------
        list of Box
            The rows, from top to bottom.
        """
        spans = _spans(self.top, self.height, shares, gap)
        return [Box(self.left, start, self.width, length) for start, length in spans]

    def snapped(self) -> Box:
        """The box rounded to whole pixels."""
        left, top = round(self.left), round(self.top)
        return Box(left, top, max(round(self.width), 1), max(round(self.height), 1))


def _spans(
    start: float, length: float, shares: list[float], gap: float
) -> list[tuple[float, float]]:
    per_share = max(length - gap * (len(shares) - 1), 1) / sum(shares)
    return [
        (start + sum(shares[:index]) * per_share + index * gap, share * per_share)
        for index, share in enumerate(shares)
    ]


@dataclass(frozen=True)
class Slot:
    """The part of a figure that belongs to one panel. A panel's `mount` receives one.

    Call `axes` to fill the slot with matplotlib axes. For several axes, divide `box` and call `at`
    for each part.

    Parameters
    ----------
    figure
        The matplotlib figure that all the panels share.
    box
        The slot's rectangle on the figure, in pixels.
    look
        The theme, fonts and text sizes to draw with.
    titled
        Whether the panel should write its title, because the figure has several panels.
    bare
        Whether the panel should leave out its ticks, because another panel shows the same ones.
    margin
        The free room on the left of the box, in pixels, where tick labels may go.
    legend
        What the figure's legend explains, so that the panel need not: "classes", "marks" or both.

    Examples
    --------
    >>> class TwoCharts:
    ...     def mount(self, slot, view):
    ...         left, right = slot.box.columns([1, 1], gap=10)
    ...         slot.at(left).axes("first", title="First").hist(view.points.X[:, 0])
    ...         slot.at(right).axes("second", title="Second").hist(view.points.X[:, 1])
    ...         return lambda frame: None
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[TwoCharts()], size=(400, 400)).figure()
    """

    figure: Figure
    box: Box
    look: Look
    titled: bool = False
    bare: bool = False
    margin: float = 0
    legend: frozenset[str] = frozenset()

    def at(self, box: Box) -> Slot:
        """Make a slot for another rectangle of the same figure.

        Parameters
        ----------
        box
            The rectangle, usually one of `slot.box.columns(...)` or `slot.box.rows(...)`.

        Returns
        -------
        Slot
            A slot like this one, in that rectangle.
        """
        return replace(self, box=box)

    def axes(self, label: str, title: str = "") -> Axes:
        """Fill the slot with axes in the theme's style, leaving room for ticks and axis labels.

        Parameters
        ----------
        label
            A name for the axes, which `Axes.get_label` returns. It is not drawn.
        title
            A title to write above the axes. By default there is none.

        Returns
        -------
        matplotlib.axes.Axes
            The new axes.
        """
        text = self.look.text
        inner = replace(self, titled=bool(title)).under_title(title, 3.8 * text)
        return self.blank_axes(label, inner.box.inset(3.8 * text, bottom=2.7 * text), ticks=True)

    def blank_axes(self, label: str, box: Box | None = None, ticks: bool = False) -> Axes:
        """Axes that fill a box exactly, on a gridspec cell of their own."""
        box = (box or self.box).snapped()
        left, bottom = self.fraction(box.left, box.bottom)
        right, top = self.fraction(box.right, box.top)
        cell = self.figure.add_gridspec(1, 1, left=left, bottom=bottom, right=right, top=top)[0]
        ax: Axes = self.figure.add_subplot(cell, label=label)
        ax.xaxis.set_visible(ticks)
        ax.yaxis.set_visible(ticks)
        ax.spines[:].set_zorder(POINTS)
        return ax

    @property
    def title_height(self) -> float:
        return 1.55 * self.look.text if self.titled else 0.0

    def under_title(self, title: str, indent: float = 0, notes: Sequence[str] = ()) -> Slot:
        """Write the title, if this slot takes one, and give the rest. A note follows if it fits."""
        if self.titled:
            look, left, room = self.look, self.box.left + indent, self.box.width - indent
            title = look.elided(title, room, bold=True)
            self.write(left, self.box.top + look.text, title, bold=True)
            taken = look.width(title, bold=True) + 0.7 * look.text
            note = look.fitting(notes, room - taken, look.small)
            self.write(left + taken, self.box.top + look.text, note, look.small, look.theme.muted)
        return self.at(self.box.inset(top=self.title_height))

    def write_heading(self, heading: str, notes: Sequence[str] = ()) -> None:
        """Write a heading just above the slot. A note follows if it fits."""
        above = self.box._replace(top=self.box.top - 1.45 * self.look.text)
        replace(self, box=above, titled=True).under_title(heading, notes=notes)

    def write(
        self,
        x: float,
        baseline: float,
        text: str = "",
        size: float | None = None,
        color: Color | None = None,
        bold: bool = False,
        align: str = "left",
        ax: Axes | None = None,
        **style: Any,
    ) -> Text:
        """Words at a place in pixels, belonging to the axes `ax` or else to the figure."""
        return (ax or self.figure).text(
            *self.fraction(round(x), round(baseline)),
            one_line(text),
            transform=self.figure.transFigure,
            fontsize=size or self.look.text,
            color=color or self.look.theme.ink,
            fontweight=BOLD if bold else REGULAR,
            horizontalalignment=align,
            verticalalignment="baseline",
            zorder=BADGES + 1,
            **style,
        )

    def centre(self, text: Text, x: float, y: float) -> None:
        """Move centre-aligned words so that their middle is at a place in pixels."""
        baseline = y + float(text.get_fontsize()) * DIGIT_HEIGHT / 2
        if (place := self.fraction(round(x), round(baseline))) != text.get_position():
            text.set_position(place)

    def write_centred(self, x: float, y: float, text: str = "", **style: Any) -> Text:
        artist = self.write(x, y, text, align="center", **style)
        self.centre(artist, x, y)
        return artist

    def circle_number(self, x: float, y: float, number: int, size: float, ax: Axes) -> None:
        """Write a neuron's number in a circle, with its centre at a place in pixels."""
        style = circle_style(self.look, circle_diameter(self.look, number, size))
        across, up = self.fraction(round(x), round(y))
        ax.add_artist(
            Line2D([across], [up], transform=self.figure.transFigure, clip_on=False, **style)
        )
        self.write_centred(x, y, str(number), size=size, bold=True, ax=ax)

    def fraction(self, x: float, y: float) -> tuple[float, float]:
        width, height = self.figure.bbox.size
        return x / width, 1 - y / height


def circle_diameter(look: Look, number: int, size: float) -> float:
    """The diameter of the circle around a neuron's number, for text of this size."""
    return max(_CIRCLE * size, look.width(str(number), size, bold=True) + 0.45 * size)


def circle_style(look: Look, diameter: float) -> dict[str, Any]:
    """The marker under a neuron's number. No other number is put in a circle."""
    return {
        "linestyle": "none",
        "marker": "o",
        "markersize": diameter,
        "markerfacecolor": look.theme.background,
        "markeredgecolor": look.theme.ink,
        "markeredgewidth": max(diameter / 20, 0.9),
        "zorder": BADGES,
    }


def reword(artist: Text, text: str, color: Color | None = None) -> None:
    """Change words between frames. Even empty ones count as moving, since they may yet appear."""
    artist.set_text(text)
    if color and color != artist.get_color():
        artist.set_color(color)
    if not text:
        artist.stale = True
