"""The three themes, and one colour, tint and marker for each class."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.base.errors import MlpvizError, option
from mlpviz.style.color import Color, contrast, from_hue, hue_of, mix, parse, readable, relit

# Each marker with the size that gives it about the weight of the circle.
MARKERS = (
    ("o", 1.0), ("^", 1.18), ("s", 0.9), ("D", 0.82), ("v", 1.18),
    ("P", 1.2), ("X", 1.2), ("<", 1.18), ("p", 1.12), (">", 1.18), ("*", 1.5),
)  # fmt: skip
_GOLDEN_TURN = 0.381966


@dataclass(frozen=True)
class Swatch:
    """The colours and the marker of one class. `view.swatches` has one for each class.

    A colour is a tuple of red, green and blue, each from 0 to 1, which matplotlib accepts.

    Parameters
    ----------
    color
        The colour of the class's points.
    tint
        A paler colour for the class's region, on which its points stand out.
    text
        A colour for the class's name, which is readable on the background.
    marker
        The matplotlib marker of the class's points, such as "o" or "^".
    marker_scale
        The factor on the marker's size that makes it look as large as a circle.
    edge
        The colour of the marker's outline, if it needs one of its own.

    Examples
    --------
    >>> class FirstClass:
    ...     def mount(self, slot, view):
    ...         swatch, places = view.swatches[0], view.places[view.points.y == 0]
    ...         slot.axes("first").scatter(*places.T, color=swatch.color, marker=swatch.marker)
    ...         return lambda frame: None
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[FirstClass()], size=(400, 400)).figure()
    """

    color: Color
    tint: Color
    text: Color
    marker: str
    marker_scale: float
    edge: Color | None = None


@dataclass(frozen=True)
class Theme:
    """The colours of a figure. It is `view.theme`.

    A panel that takes its colours from here suits the light, dark and print themes alike.
    A colour is a tuple of red, green and blue, each from 0 to 1, which matplotlib accepts.

    Parameters
    ----------
    name
        The theme's name: "light", "dark" or "print".
    background
        The colour of the page.
    ink
        The colour of ordinary text and of the most important lines.
    muted
        The colour of less important text and lines, such as axis labels.
    rule
        The colour of frames and grid lines.
    neutral
        The shade where a neuron fires, if that neuron votes for no class.
    positive
        The colour of positive weights.
    negative
        The colour of negative weights.
    gradient
        The colour of gradients and errors. No class has this colour.
    palette
        The colours of the classes, in order.
    scale
        The colours of a regression's scale, from low to high.

    Examples
    --------
    >>> class Halfway:
    ...     def mount(self, slot, view):
    ...         slot.axes("halfway").axhline(0.5, color=view.theme.muted)
    ...         return lambda frame: None
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[Halfway()], size=(400, 400)).figure()
    """

    name: str
    background: Color
    ink: Color
    muted: Color
    rule: Color
    neutral: Color
    positive: Color
    negative: Color
    gradient: Color
    palette: tuple[Color, ...]
    scale: tuple[Color, ...]

    @property
    def is_dark(self) -> bool:
        return sum(self.background) < 1.5

    @property
    def faint(self) -> Color:
        """Where a neuron that votes for no class is negative."""
        return mix(self.background, self.neutral, 0.33)

    @property
    def negative_name(self) -> str:
        return "grey" if self.name == "print" else "red"

    def against(self, color: Color) -> Color:
        """The ink or the background, whichever stands out more on this colour."""
        return max(self.ink, self.background, key=lambda own: contrast(own, color))

    def swatches(self, count: int, colors: Sequence[str] | None = None) -> list[Swatch]:
        if colors and len(colors) < count:
            raise MlpvizError(
                f"{option('colors')} gives {len(colors)} colours for {count} classes. "
                "Give one for each."
            )
        chosen = [parse(color) for color in colors] if colors else self._colors(count)
        tints = [self.tint(color) for color in chosen]
        if self.name == "print" and not colors:
            tints = [(grey, grey, grey) for grey in np.linspace(0.92, 0.72, count).tolist()]
        return [
            Swatch(
                chosen[k],
                tints[k],
                readable(chosen[k], self.background, self.ink),
                *MARKERS[k % len(MARKERS)],
            )
            for k in range(count)
        ]

    def tint(self, color: Color) -> Color:
        """A pale version for regions, on which the colour's own points stand out."""
        if self.is_dark:
            # A dark orange is brown, so warm hues lean towards red.
            turn, lightness, chroma = hue_of(color)
            lean = 0.075 * max(1 - abs(turn - 0.18) / 0.16, 0)
            return from_hue(turn - lean, 0.2 + 0.19 * lightness, min(0.5 * chroma, 0.065))
        # Darker colours get darker tints, which tells apart hues that look alike.
        lightness = 0.95 - 0.0085 * min(contrast(color, self.background), 13)
        return relit(mix(color, self.background, 0.55), lightness, 0.042)

    def _colors(self, count: int) -> list[Color]:
        if self.name == "print":
            return [(grey, grey, grey) for grey in np.linspace(0.42, 0, count).tolist()]
        # Past the palette, hues step round the wheel at three lightnesses.
        lightnesses = (0.62, 0.78, 0.5) if self.is_dark else (0.42, 0.28, 0.55)
        further = [
            colorsys.hls_to_rgb((0.99 + k * _GOLDEN_TURN) % 1, lightnesses[k % 3], 0.6)
            for k in range(count - len(self.palette))
        ]
        return [*self.palette, *further][:count]


def _theme(name: str, basics: str, palette: str, scale: str) -> Theme:
    background, ink, muted, rule, neutral, positive, negative, gradient = map(parse, basics.split())
    many = (tuple(map(parse, colors.split())) for colors in (palette, scale))
    return Theme(name, background, ink, muted, rule, neutral, positive, negative, gradient, *many)


THEMES = {
    theme.name: theme
    for theme in (
        _theme(
            "light",
            "#ffffff #1f2328 #57606a #d0d7de #d9dce4 #3d4f66 #c8324b #8a35c9",
            "#c55f00 #1a66a8 #1d956d #5f0055 #d770a7 #472d0e #96994b #362080 #2a9fd6 #60666e",
            "#14518a #6fa8d8 #ecebe8 #eda05a #a84a00",
        ),
        _theme(
            "dark",
            "#14171c #eef1f5 #a5afbb #363d47 #3a414d #b4c4da #ff7b8a #c98bff",
            "#ff9d3c #5aaaff #43dab5 #de4c8c #ebbbff #f7f16e #a0803a #8a60f0 #b5ecf5 #8694a3",
            "#8cc6ff #3b7cc0 #343941 #c27425 #ffc078",
        ),
        _theme(
            "print",
            "#ffffff #000000 #444444 #999999 #d4d4d4 #000000 #8c8c8c #555555",
            "",
            "#f4f4f4 #303030",
        ),
    )
}
