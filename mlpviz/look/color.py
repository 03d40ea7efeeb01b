"""Arithmetic on colours, held as (red, green, blue) from 0 to 1."""

import colorsys

import numpy as np
from matplotlib.colors import to_rgb

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError

Color = tuple[float, float, float]
LEVELS = 256
_READABLE = 4.5  # WCAG AA for small text.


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


def relit(color: Color, lightness: float, most_saturation: float) -> Color:
    hue, _, saturation = colorsys.rgb_to_hls(*color)
    return colorsys.hls_to_rgb(hue, lightness, min(saturation, most_saturation))


def contrast(first: Color, second: Color) -> float:
    """The WCAG contrast ratio."""
    channels = np.array([first, second])
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    dark, light = np.sort(linear @ [0.2126, 0.7152, 0.0722]) + 0.05
    return float(light / dark)


def readable(color: Color, background: Color, ink: Color) -> Color:
    """The colour, moved towards the ink until it can be read as text."""
    shades = (mix(color, ink, share / 20) for share in range(20))
    return next((shade for shade in shades if contrast(shade, background) >= _READABLE), ink)


def ramp(*stops: Color) -> Array:
    """LEVELS opaque pixels that pass through the stops, each packed into one uint32."""
    places, along = np.linspace(0, 1, len(stops)), np.linspace(0, 1, LEVELS)
    channels = [np.interp(along, places, channel) for channel in zip(*stops, strict=True)]
    rgba = np.column_stack([*channels, np.ones(LEVELS)])
    return np.round(rgba * 255).astype(np.uint8).view(np.uint32)[:, 0]


def level(share: Array) -> Array:
    """The position in a ramp of shares from 0 to 1."""
    return np.asarray(np.clip(share, 0, 1) * (LEVELS - 1) + 0.5, dtype=np.intp)


def unpacked(pixels: Array) -> Array:
    """Packed pixels as RGBA bytes."""
    return np.ascontiguousarray(pixels).view(np.uint8).reshape(*pixels.shape, 4)
