"""From an image file to a Dataset: positions in, colours out. Only the pixels are kept."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filetype import is_image
from PIL import Image, ImageOps, UnidentifiedImageError

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.files import PathLike, is_file, reading
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings, parsed
from mlpviz.data.dataset import Dataset
from mlpviz.data.photo import FEWEST_PIXELS, Photo

USUAL_RESOLUTION = 256
# Pillow knows these, but it has no pixels for them, or runs another program to get them.
_UNREAD = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}
_OTHER_PICTURES = {".eps", ".heic", ".heif", ".svg"}  # They are refused as pictures, not as tables.
_OPENING_BYTES = 512
_REDUCING_GAP = 3  # A quick first reduction stops at this many times the final size.
_WHITE_16_BIT = 65_535
_PALE = 0.85  # A transparent picture that is lighter than this would be lost on white.
_NETWORK = {"hidden": [256, 128, 128, 128], "activation": "sine", "precision": "single"}
_DESCENT = {"lr": 0.06, "schedule": "linear", "batch_size": 1024, "frames": 60}
_ROWS_SEEN = 2_000_000  # In a whole training.
_EPOCHS = (10, 300)  # The fewest and the most.


def read_image(
    path: PathLike,
    *,
    resolution: int = USUAL_RESOLUTION,
    holdout: float | None = None,
    seed: int = 0,
) -> Dataset:
    """Read a picture as a Dataset, in which each pixel is a row.

    `X` holds each pixel's position as (x, y), row by row from the top left. The long side runs
    from -1 to 1, and y runs up. `y` holds its red, green and blue, each from 0 to 1. A grey picture
    has three equal columns. `train` learns such data with a network of sine neurons.

    Parameters
    ----------
    path : str or Path
        An image file in any format that Pillow reads, such as JPEG or PNG.
    resolution : int, default 256
        The number of pixels on the long side. A smaller picture is not enlarged.
    holdout : float, optional
        The share of the pixels to set aside as test rows.
    seed : int, default 0
        The random seed that picks the pixels for `holdout`.

    Returns
    -------
    Dataset
        The pixels. Its `photo` has their `height` and `width`.

    Examples
    --------
    >>> from PIL import Image
    >>> Image.new("RGB", (600, 400), "red").save("red.png")
    >>> data = mv.read_image("red.png")
    >>> data.photo.width, data.photo.height, data.y[0].tolist()
    (256, 171, [1.0, 0.0, 0.0])
    """
    settings = DataSettings.of({"resolution": resolution, "holdout": holdout})
    return image_data(path, settings).narrowed(settings, parsed("seed", seed))


def is_image_file(path: str) -> bool:
    """By its name, or else by how it starts. A table's header may start as a bitmap does."""
    if not is_file(path):
        return False
    suffix = Path(path).suffix.lower()
    if suffix in _OTHER_PICTURES or Image.registered_extensions().get(suffix) in _formats():
        return True
    with reading(path) as stream:
        opening = stream.read(_OPENING_BYTES)
    return b"\0" in opening and is_image(opening)


def image_data(path: PathLike, settings: DataSettings, credit: str = "") -> Dataset:
    """All the pixels of a file, for checked settings."""
    fitting = {"resolution", "holdout", "task" if settings.task == "regression" else ""}
    if misplaced := sorted(settings.given().keys() - fitting):
        raise MlpvizError(f"{option(misplaced[0])} does not apply to a picture. Remove it.")
    colors = _colors(path, settings.resolution or USUAL_RESOLUTION)
    photo = Photo(colors.shape[0], colors.shape[1], credit)
    epochs = int(np.clip(round(_ROWS_SEEN / (photo.height * photo.width)), *_EPOCHS))
    return Dataset(
        photo.positions().reshape(-1, 2),
        colors.reshape(-1, 3),
        task="regression",
        feature_names=["x", "y"],
        label_name=["red", "green", "blue"],
        name=Path(path).stem,
        suggested=_NETWORK | _DESCENT | {"epochs": epochs},
    ).with_photo(photo)


def _formats() -> list[str]:
    Image.init()
    return [name for name in Image.ID if name not in _UNREAD]


def _colors(path: PathLike, resolution: int) -> Array:
    """(height, width, 3), upright and from 0 to 1. Of an animation, it is the first frame."""
    with reading(path) as stream, _damage(path), Image.open(stream, formats=_formats()) as image:
        limits.IMAGE_PIXELS.check(image.width * image.height)
        share = min(resolution / max(image.size), 1)
        sides = [round(side * share) for side in image.size]
        if min(sides) < FEWEST_PIXELS:
            raise MlpvizError(
                f"{path} would have only {sides[0]} × {sides[1]} pixels. Give a picture with at "
                f"least {FEWEST_PIXELS} on each side, or a larger {option('resolution')}."
            )
        image.draft(None, (_REDUCING_GAP * sides[0], _REDUCING_GAP * sides[1]))
        profile = image.info.get("icc_profile")
        ImageOps.exif_transpose(image, in_place=True)
        short, long = sorted(sides)
        size = (long, short) if image.width > image.height else (short, long)
        if image.mode.startswith(("I", "F")):
            return np.dstack([_deep_greys(image, size)] * 3)
        return _on_background(_in_srgb(_resized(_without_palette(image), size), profile))


@contextmanager
def _damage(path: PathLike) -> Iterator[None]:
    """Pillow's warnings are about metadata, which is dropped, or about size, which is checked."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (MlpvizError, MemoryError):
        raise
    except Image.DecompressionBombError:
        limit = limits.IMAGE_PIXELS
        raise MlpvizError(
            f"{path} is past the limit of {limit.most:,} {limit.unit}. {limit.remedy}"
        ) from None
    except UnidentifiedImageError:
        raise MlpvizError(
            f"{path} is damaged, or is not an image that mlpviz reads. Save it as JPEG or PNG."
        ) from None
    except Exception as error:  # Each format's reader has its own errors.
        raise MlpvizError(
            f"{path} is damaged: {str(error).rstrip('.') or 'it ends too soon'}. Use another copy."
        ) from None


def _resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=_REDUCING_GAP)


def _without_palette(image: Image.Image) -> Image.Image:
    """In a mode whose values can be averaged."""
    is_grey = Image.getmodebase(image.mode) == "L"
    mode = ("L" if is_grey else "RGB") + ("A" if image.has_transparency_data else "")
    return image if image.mode in (mode, "CMYK") else image.convert(mode)


def _deep_greys(image: Image.Image, size: tuple[int, int]) -> Array:
    """Greys of more than 8 bits, which Pillow's own conversion would cut off at 255."""
    values = np.array(image, dtype=np.float32)
    values[~np.isfinite(values)] = 0
    is_clear = values == image.info.get("transparency", np.nan)
    low, high = float(values.min()), float(values.max())
    black, white = 0.0, 1.0 if image.mode == "F" else _WHITE_16_BIT
    # Measurements, and cameras of fewer bits, would come out cut off or nearly black.
    if low < high and (low < black or not white / 16 < high <= white):
        log.warning(f"The picture's values run from {low:g}, as black, to {high:g}, as white.")
        black, white = low, high
    values[is_clear] = white
    small = np.asarray(_resized(Image.fromarray(values), size), dtype=np.float64)
    return np.clip((small - black) / (white - black), 0, 1)


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """As RGBA, in the colours that a viewer shows. Like a viewer, it ignores a broken profile."""
    from PIL import ImageCms

    plain = image.convert("RGBA")
    if profile and image.mode in ("RGB", "RGBA", "CMYK"):
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            mode = "RGB" if image.mode == "CMYK" else image.mode
            shown = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode)
            return (shown or plain).convert("RGBA")
    return plain


def _on_background(image: Image.Image) -> Array:
    """Transparent parts become white, or black around a picture that is itself nearly white."""
    values = np.asarray(image) / 255
    colors, opacity = values[..., :3], values[..., 3:]
    is_pale = (colors * opacity).mean() > _PALE * opacity.mean()
    return np.asarray(colors * opacity + (1 - opacity) * (0 if is_pale else 1))
