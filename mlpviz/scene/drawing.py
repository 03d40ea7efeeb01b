"""From a composition to pixels: the frames of a film, or one still as PNG, SVG or PDF."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.files import PathLike, replacing
from mlpviz.base.machine import keep_freed_memory
from mlpviz.base.settings import OutputSettings
from mlpviz.export.film import Film, SaveResult
from mlpviz.scene.composition import Composition
from mlpviz.scene.renderer.layers import Renderer
from mlpviz.scene.renderer.sprite import Canvases

STILL_SUFFIXES = (".png", ".svg", ".pdf")
MOST_MOMENTS = 20


class FrameDrawer:
    """A function that draws any frames of one composition, on a live figure that is built once."""

    def __init__(self, composition: Composition) -> None:
        self._composition = composition
        self._renderer: Renderer | None = None

    def __call__(self, positions: Sequence[int]) -> Iterator[Array]:
        if self._renderer is None:
            keep_freed_memory()
            self._figure, self._show = self._composition.build()
            self._renderer = Renderer(self._figure, self._figure.foreign)
        canvases = Canvases(self._figure)
        for position in positions:
            # The style is left before each yield, so it never leaks into the caller's own plots.
            with self._figure.styled():
                self._show(position)
                pixels = canvases.frame(self._renderer.draw)
            yield pixels


def film_of(composition: Composition) -> Film:
    theme = composition.look.theme
    flat = [theme.background, theme.ink, theme.muted, theme.rule, theme.neutral]
    flat += [
        shade for swatch in composition.views[0].swatches for shade in (swatch.color, swatch.tint)
    ]
    return Film(
        composition.size,
        composition.captions,
        FrameDrawer(composition),
        composition.title,
        composition.alt,
        [(round(255 * red), round(255 * green), round(255 * blue)) for red, green, blue in flat],
    )


def figure_at(composition: Composition, position: int) -> Figure:
    figure, show = composition.build()
    with figure.styled():
        show(position)
    return figure.as_plain()


def png_of(composition: Composition, position: int) -> bytes:
    import imageio.v3 as imageio

    pixels = next(FrameDrawer(composition)([position]))[..., :3]
    return imageio.imwrite("<bytes>", pixels, extension=".png")


def write_still(composition: Composition, path: PathLike, settings: OutputSettings) -> SaveResult:
    suffix, moments = Path(path).suffix.lower(), settings.at_epoch or ()
    if len(moments) > 1 and suffix != ".pdf":
        composition, moments = composition.strip(moments), ()
    positions = list(dict.fromkeys(composition.position_at(epoch) for epoch in moments or [None]))
    # Drawn in memory, because matplotlib's writers do not survive a failed write.
    picture = io.BytesIO()
    if suffix == ".pdf":
        _write_pages(composition, positions, picture, settings.transparent)
    elif suffix == ".svg" or settings.transparent:
        about = {"Date": None, "Description": composition.alt} if suffix == ".svg" else {}
        figure, background = figure_at(composition, positions[0]), _background(settings.transparent)
        figure.savefig(picture, format=suffix[1:], metadata=about, **background)
    else:
        picture.write(png_of(composition, positions[0]))
    content = picture.getvalue()
    if settings.max_bytes and len(content) > settings.max_bytes:
        raise MlpvizError(
            f"{path} would take {words.byte_size(len(content))}, and {option('max_bytes')} "
            f"shrinks only films. Choose a smaller {option('size')}."
        )
    with replacing(path) as draft:
        draft.write_bytes(content)
    return SaveResult(Path(path), len(content), composition.size, len(positions), 0)


def _write_pages(
    composition: Composition, positions: list[int], file: io.BytesIO, clear: bool
) -> None:
    from matplotlib.backends.backend_pdf import PdfPages

    figure, show = composition.build()
    about = {"CreationDate": None, "Title": composition.title}
    with figure.styled(), PdfPages(file, metadata=about) as pages:
        for position in positions:
            show(position)
            pages.savefig(figure, **_background(clear))


def _background(transparent: bool) -> dict[str, Any]:
    return {"facecolor": "none"} if transparent else {}
