"""An array as a matrix, a colour image or a sheet of tiles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.panels.arrays import reading
from mlpviz.panels.arrays.base import ArrayPanel
from mlpviz.panels.arrays.matrix import mount_matrix
from mlpviz.panels.arrays.sheet import mount_sheet
from mlpviz.panels.arrays.stack import Stack, as_tiles, looks_colored, scale_ends, scale_notes
from mlpviz.panels.base import Update
from mlpviz.panels.view import View
from mlpviz.style.slot import Slot

_MOST_TILES = 100


@dataclass(frozen=True, eq=False)
class Image(ArrayPanel[Stack]):
    """An array as a matrix, a colour image or a sheet of tiles.

    The shape of one snapshot decides: (rows, columns) is a matrix, (height, width, 3) is a colour
    image, and (tiles, height, width) is a sheet. Tiles in colour are (tiles, height, width, 3) or
    (tiles, 3, height, width). A small matrix has its numbers printed. One colour scale serves the
    whole film, and it is centred on 0 if any value is negative.
    The name "image-W" stands for `Image("W")`.

    Parameters
    ----------
    values
        The name of a logged array, or your own array. See `fixed` for how your own is read.
    tile
        The (height, width) of a tile, if each row of the array is one flattened picture.
    reference
        Fixed pictures of the same shape, such as the inputs of an autoencoder. Each is drawn next
        to its tile, and they set the colour scale. To name them, give a dict such as `{"in": X}`.
    labels
        A name for each row of a matrix, or for each tile. A square matrix uses them for its
        columns too. True writes the numbers, from 0.
    limits
        The (low, high) values at the ends of the colour scale.
    rgb
        Whether the array is in colour. Give True for (3, height, width), which is otherwise three
        tiles. Colours go from 0 to 1, or from 0 to 255.
    fixed
        True if your own array is the same in every frame, and False if its first axis has an
        entry for each snapshot. By default it changes if it has three or more axes, and the first
        is as long as the run. You are asked if it also has the shape of one colour image, or
        of one snapshot of a logged array.
    title
        The words above the panel. By default they are the name of the array.

    Examples
    --------
    >>> import numpy as np
    >>> W = np.random.default_rng(0).normal(size=(3, 5, 2))
    >>> run = mv.Run.from_arrays([0, 10, 20], unit="step", W=W)
    >>> overlap = mv.panels.Image(W @ W.transpose(0, 2, 1), title="overlap of each pair")
    >>> scene = mv.Scene(run, panels=["image-W", overlap])
    """

    values: str | ArrayLike
    _: KW_ONLY
    tile: tuple[int, int] | None = None
    reference: ArrayLike | Mapping[str, ArrayLike] | None = None
    labels: bool | Iterable[object] | None = None
    limits: Sequence[float] | None = None
    rgb: bool | None = None
    fixed: bool | None = None
    title: str | None = None

    name, alt, widest = "image-NAME", "an array as an image", 1.6

    def read(self, view: View) -> Stack:
        what, tile = f"The array of {self.called}", self._tile()
        tiles = as_tiles(self._snapshots(view, what), tile, self.rgb, what)
        total = tiles.shape[1]
        notes = [f"The first {_MOST_TILES} of {total:,} tiles"] if total > _MOST_TILES else []
        if len(tiles) < len(view.sequence) and total > 1 and self.fixed is None:
            notes.append("The same in every frame")
        if tiles.shape[4:] == (4,):
            notes.append("Transparency is not drawn")

        def kept(array: Array) -> Array:
            return array[:, :_MOST_TILES, ..., :3] if array.ndim == 5 else array[:, :_MOST_TILES]

        references, what = {}, f"reference of {self.called}"
        for name, own in reading.fixed_arrays(self.reference, "reference", what).items():
            is_shaped = tile and own.shape[-2:] == tile
            pictures = as_tiles(own[None], None if is_shaped else tile, self.rgb, what)
            if pictures.shape[1:] != tiles.shape[1:]:
                raise MlpvizError(
                    f"{what} has the shape {own.shape}. Give it the shape of one snapshot of the "
                    "array, so that each picture has its own."
                )
            references[name] = kept(pictures)[0]
        tiles = kept(tiles)
        ends = scale_ends(tiles, list(references.values()))
        if self.limits is not None:
            remedy = f"limits of {self.called} must be (low, high)"
            ends = tuple(reading.checked_ends(self.limits, 1, remedy)[0].tolist())
        stack = Stack(tiles, references, [], ends, notes + scale_notes(tiles, ends))
        named = tiles.shape[2] if stack.is_matrix else total
        return stack._replace(labels=reading.row_names(self.labels, named, self.called))

    def _tile(self) -> tuple[int, int] | None:
        if self.tile is None:
            return None
        sides = reading.as_array(self.tile, f"tile of {self.called}")
        if sides.shape != (2,) or sides.dtype.kind not in "iu" or sides.min() < 1:
            raise MlpvizError(
                f"tile of {self.called} must be (height, width), such as (8, 8); got {self.tile!r}."
            )
        return int(sides[0]), int(sides[1])

    def _snapshots(self, view: View, what: str) -> Array:
        if isinstance(self.values, str):
            if self.fixed:
                raise MlpvizError(
                    f"{self.called} is logged, so it does not take fixed=True. To show only its "
                    f"last snapshot, give run.arrays[{self.values!r}][-1]."
                )
            return reading.logged(self.values, view)
        values = reading.numbers(self.values, what)
        moves = values.ndim > 2 and len(values) == len(view.sequence)
        if self.fixed is not None:
            moves = not self.fixed
        elif moves and len(values) > 1 and self._could_be_fixed(values.shape, view):
            raise MlpvizError(
                f"{what} has the shape {values.shape}, and the run has {len(values):,} snapshots. "
                "Is it the same in every frame? Then give fixed=True. Does it have a picture for "
                "each snapshot? Then give fixed=False."
            )
        return reading.for_each_snapshot(values, view, what) if moves else values[np.newaxis]

    def _could_be_fixed(self, shape: tuple[int, ...], view: View) -> bool:
        """Whether it is shaped like one image with channels, or like a logged array's snapshot."""
        if any(shape == own.shape[1:] for own in view.sequence.arrays.values()):
            return True
        has_channels = looks_colored(shape) if self.rgb is None else self.rgb
        return len(shape) == 3 and (has_channels or shape[-1] == 1)

    def texts(self, content: Stack) -> Sequence[str]:
        return [*content.labels, *content.references]

    def notes(self, views: Sequence[View]) -> list[str]:
        return [note for view in views for note in self.content(view).notes]

    def draw(self, slot: Slot, view: View, content: Stack) -> Update:
        if content.is_matrix:
            return mount_matrix(slot, self.label, self.heading, content)
        return mount_sheet(slot, self.label, self.heading, content, self.array_name or "now")
