"""Arithmetic on colours, held as (red, green, blue) from 0 to 1."""

from itertools import chain

import numpy as np
from matplotlib.colors import to_rgb

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError

Color = tuple[float, float, float]
LEVELS = 256
_READABLE = 4.5  # WCAG AA for small text.
_LUMINANCE = (0.2126, 0.7152, 0.0722)
_TO_CONES = np.array([(0.4122, 0.5363, 0.0515), (0.2119, 0.6807, 0.1074), (0.0883, 0.2817, 0.63)])
_TO_OKLAB = np.array(
    [(0.2105, 0.7936, -0.0041), (1.978, -2.4286, 0.4506), (0.0259, 0.7828, -0.8087)]
)


def parse(name: str) -> Color:
    try:
        return to_rgb(name)
    except ValueError:
        raise MlpvizError(
            f"{name!r} is not a colour. Use a name such as teal, or a code such as #1a66a8."
        ) from None


def mix(first: Color, second: Color, share: float) -> Color:
    red, green, blue = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return red, green, blue


def relit(color: Color, lightness: float, most_chroma: float) -> Color:
    """The same hue at another lightness, in Oklab, where equal numbers look equally strong."""
    turn, _, chroma = hue_of(color)
    return from_hue(turn, lightness, min(chroma, most_chroma))


def hue_of(color: Color) -> tuple[float, float, float]:
    """Its share of the way round Oklab's wheel, its lightness and its chroma."""
    lightness, a, b = _oklab(color)
    return np.arctan2(b, a) / (2 * np.pi), lightness, np.hypot(a, b)


def from_hue(turn: float, lightness: float, chroma: float) -> Color:
    a, b = chroma * np.cos(2 * np.pi * turn), chroma * np.sin(2 * np.pi * turn)
    cones = np.linalg.solve(_TO_OKLAB, (lightness, a, b)) ** 3
    light = np.linalg.solve(_TO_CONES, cones).clip(0, 1)
    red, green, blue = np.where(
        light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055
    ).tolist()
    return red, green, blue


def contrast(first: Color, second: Color) -> float:
    """The WCAG contrast ratio."""
    dark, light = sorted(_linear(color) @ _LUMINANCE + 0.05 for color in (first, second))
    return float(light / dark)


def readable(color: Color, background: Color, ink: Color) -> Color:
    """The same hue, made darker or lighter until it can be read as text on the background."""
    turn, lightness, chroma = hue_of(color)
    lightnesses = np.linspace(lightness, hue_of(ink)[1], 25)[1:]
    shades = chain(
        [color],
        (from_hue(turn, own, chroma * min(own / max(lightness, 0.01), 1)) for own in lightnesses),
    )
    return next((shade for shade in shades if contrast(shade, background) >= _READABLE), ink)


def distance(first: Color, second: Color) -> float:
    """How different two colours look. It is 1 from black to white."""
    return float(np.linalg.norm(_oklab(first) - _oklab(second)))


def ramp(*stops: Color) -> Array:
    """LEVELS opaque pixels that pass through the stops, each packed into one uint32."""
    places, along = np.linspace(0, 1, len(stops)), np.linspace(0, 1, LEVELS)
    channels = [np.interp(along, places, channel) for channel in zip(*stops, strict=True)]
    rgba = np.column_stack([*channels, np.ones(LEVELS)])
    return np.round(rgba * 255).astype(np.uint8).view(np.uint32)[:, 0]


def level(share: Array) -> Array:
    """The position in a ramp of shares from 0 to 1."""
    return np.asarray(np.clip(share, 0, 1) * (LEVELS - 1) + 0.5, dtype=np.intp)


def opaque(shares: Array) -> Array:
    """Packed pixels from a last axis of red, green and blue, each from 0 to 1."""
    return np.asarray(level(shares) @ (1, 1 << 8, 1 << 16) + (255 << 24), dtype=np.uint32)


def unpacked(pixels: Array) -> Array:
    """Packed pixels as RGBA bytes."""
    return np.ascontiguousarray(pixels).view(np.uint8).reshape(*pixels.shape, 4)


def _oklab(color: Color) -> Array:
    return np.asarray(_TO_OKLAB @ np.cbrt(_TO_CONES @ _linear(color)))


def _linear(color: Color) -> Array:
    channels = np.array(color)
    curved = ((channels + 0.055) / 1.055) ** 2.4
    return np.asarray(np.where(channels <= 0.04045, channels / 12.92, curved))
