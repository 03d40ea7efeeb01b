"""The three themes, and one colour, tint and marker for each class."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.base.errors import MlpvizError, option
from mlpviz.style.color import (
    Color,
    contrast,
    distance,
    from_hue,
    hue_of,
    mix,
    parse,
    readable,
    relit,
)

# Each marker with the size that gives it about the weight of the circle.
MARKERS = (
    ("o", 1.0), ("^", 1.18), ("s", 0.9), ("D", 0.82), ("v", 1.18),
    ("P", 1.2), ("X", 1.2), ("<", 1.18), ("p", 1.12), (">", 1.18), ("*", 1.5),
)  # fmt: skip
_GOLDEN_TURN = 0.381966
# The tints of the two main colours are chosen by eye. Those of other colours are computed.
_CHOSEN_TINTS = {parse("#d16a08"): parse("#fde9d1"), parse("#1a5fb4"): parse("#d9e7f9")}
_LEAST_DISTANCE = 0.13  # Two colours that are closer than this could be taken for each other.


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
        A colour for the class's name, which is readable on the background and on the tint.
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
        The colour of what goes up: a positive weight or sum, and the second of two classes.
    negative
        The colour of what goes down: a negative weight or sum, and the first of two classes.
    gradient
        The colour of gradients. No class has this colour.
    warning
        The colour of text that reports a fault. Nothing else has this colour.
    plain
        The colour of points whose colour says nothing, such as those along a fitted curve.
    palette
        The colours of the classes, in order.
    scale
        The colours of a regression's scale, from low to high.
    runs
        The colours from which the runs of a comparison get theirs.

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
    warning: Color
    plain: Color
    palette: tuple[Color, ...]
    scale: tuple[Color, ...]
    runs: tuple[Color, ...]

    @property
    def is_dark(self) -> bool:
        return sum(self.background) < 1.5

    @property
    def faint(self) -> Color:
        """The shade of a region about which nothing is said, such as where a neuron is off."""
        return mix(self.background, self.neutral, 0.22)

    @property
    def quiet(self) -> Color:
        """The colour of marks that should not draw the eye."""
        return mix(self.muted, self.rule, 0.55)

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
            tints = [(grey, grey, grey) for grey in np.linspace(0.95, 0.78, count).tolist()]
        return [
            Swatch(
                chosen[k],
                tints[k],
                readable(chosen[k], tints[k], self.ink),
                *MARKERS[k % len(MARKERS)],
            )
            for k in range(count)
        ]

    def run_colors(self, count: int, swatches: Sequence[Swatch]) -> list[Color]:
        """A colour for each run of a comparison. Those that look like a class come last."""

        def likeness(shade: Color) -> float:
            nearest = min((distance(shade, swatch.color) for swatch in swatches), default=1)
            return max(_LEAST_DISTANCE - nearest, 0)

        ranked = sorted(self.runs, key=likeness)
        return [ranked[index % len(ranked)] for index in range(count)]

    def tint(self, color: Color) -> Color:
        """A pale version for regions, on which the colour's own points stand out."""
        if self.is_dark:
            # A dark orange is brown, so warm hues lean towards red.
            turn, lightness, chroma = hue_of(color)
            lean = 0.075 * max(1 - abs(turn - 0.18) / 0.16, 0)
            return from_hue(turn - lean, 0.19 + 0.175 * lightness, min(0.5 * chroma, 0.055))
        # Darker colours get darker tints, which tells apart hues that look alike.
        lightness = 0.958 - 0.0052 * min(contrast(color, self.background), 13)
        return _CHOSEN_TINTS.get(color) or relit(
            mix(color, self.background, 0.55), lightness, 0.033
        )

    def _colors(self, count: int) -> list[Color]:
        if self.name == "print":
            return [(grey, grey, grey) for grey in np.linspace(0.52, 0.1, count).tolist()]
        # Past the palette, hues step round the wheel at three lightnesses.
        lightnesses = (0.62, 0.78, 0.5) if self.is_dark else (0.42, 0.28, 0.55)
        further = [
            colorsys.hls_to_rgb((0.99 + k * _GOLDEN_TURN) % 1, lightnesses[k % 3], 0.6)
            for k in range(count - len(self.palette))
        ]
        return [*self.palette, *further][:count]


def _colors(codes: str) -> tuple[Color, ...]:
    return tuple(map(parse, codes.split()))


_LIGHT = Theme(
    "light",
    background=parse("#ffffff"),
    ink=parse("#1b2029"),
    muted=parse("#59626f"),
    rule=parse("#d9dde3"),
    neutral=parse("#d5dae2"),
    positive=parse("#1a5fb4"),
    negative=parse("#d16a08"),
    gradient=parse("#7a3db8"),
    warning=parse("#c4203c"),
    plain=parse("#7f8b9b"),
    palette=_colors(
        "#d16a08 #1a5fb4 #1d956d #5f0055 #d770a7 #472d0e #96994b #362080 #2a9fd6 #60666e"
    ),
    scale=_colors("#b85500 #f0a862 #f4f2ee #7fb0e6 #17539e"),
    runs=_colors("#00525c #af5198 #c8a400 #00b3db #2f0086 #716500 #7075f7 #580e00 #ff7198"),
)
_DARK = Theme(
    "dark",
    background=parse("#14171c"),
    ink=parse("#eef1f5"),
    muted=parse("#a5afbb"),
    rule=parse("#363d47"),
    neutral=parse("#3d4552"),
    positive=parse("#5aaaff"),
    negative=parse("#ff9d3c"),
    gradient=parse("#c98bff"),
    warning=parse("#ff6b7d"),
    plain=parse("#8794a5"),
    palette=_colors(
        "#ff9d3c #5aaaff #43dab5 #de4c8c #ebbbff #f7f16e #a0803a #8a60f0 #b5ecf5 #8694a3"
    ),
    scale=_colors("#ffc078 #c27425 #343941 #3b7cc0 #8cc6ff"),
    runs=_colors("#c3fd65 #ffb3ff #00a0af #9572f7 #a98e00 #b7b7a8 #9b37a9 #277800 #7a6d76"),
)
_PRINT = Theme(
    "print",
    background=parse("#ffffff"),
    ink=parse("#000000"),
    muted=parse("#444444"),
    rule=parse("#bbbbbb"),
    neutral=parse("#d0d0d0"),
    positive=parse("#000000"),
    negative=parse("#8c8c8c"),
    gradient=parse("#555555"),
    warning=parse("#000000"),
    plain=parse("#858585"),
    palette=(),
    scale=_colors("#f4f4f4 #303030"),
    runs=_colors("#000000 #000000 #000000 #555555 #555555 #555555 #999999 #999999 #999999"),
)
THEMES = {theme.name: theme for theme in (_LIGHT, _DARK, _PRINT)}
