"""Read arrays from an .npz without trusting it: each is checked before any memory is taken."""

import math
import zipfile

import numpy as np
from numpy.lib import format as npy

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError

Shape = tuple[int | range, ...]


def read_array(archive: zipfile.ZipFile, name: str, shape: Shape, kind: str = "f") -> Array:
    """The array `name`, if it has this shape and dtype kind. A range allows several lengths."""
    if f"{name}.npy" not in archive.namelist():
        raise MlpvizError(f"the array {name!r} is missing")
    member = archive.getinfo(f"{name}.npy")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise MlpvizError(f"the array {name!r} is packed in a way that NumPy does not write")
    with archive.open(member) as stream:
        first = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
        found, _, dtype = read_header(stream)
        if dtype.kind != kind or dtype.itemsize > 8:
            raise MlpvizError(f"the array {name!r} holds {dtype}, not plain numbers of its kind")
        fits = len(found) == len(shape) and all(
            side in wanted if isinstance(wanted, range) else side == wanted
            for side, wanted in zip(found, shape, strict=True)
        )
        if not fits:
            raise MlpvizError(f"the array {name!r} has the wrong shape, {found}")
        # Reading to the member's very end is also what makes zipfile compare its checksum.
        if stream.tell() + math.prod(found) * dtype.itemsize != member.file_size:
            raise MlpvizError(f"the array {name!r} does not hold the values that it claims")
        stream.seek(0)
        array: Array = npy.read_array(stream, allow_pickle=False)
    if kind == "f" and not np.isfinite(array).all():
        raise MlpvizError(f"the array {name!r} holds NaN or infinity")
    return array
