"""Keep the repository's pictures small."""

from pathlib import Path

import numpy as np
from PIL import Image

from mlpviz.base.checksums import add_checksum
from mlpviz.export.palette import Palette, packed


def save_small(picture: Image.Image, path: Path) -> None:
    """In 255 colours. Pillow's own choices of them band the shading, or tint the small marks."""
    frame = np.array(picture.convert("RGBA"))
    palette = Palette.of_still(frame)
    small = Image.frombytes("P", picture.size, palette.indices(packed(frame)).tobytes())
    small.putpalette(palette.colors.tobytes())
    small.save(path, optimize=True)
    add_checksum(path, path.suffix)  # Without it, the picture's recipe would not replace it.
