"""From a composition to pixels: the frames of a film, or one still as PNG, SVG or PDF."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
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
from mlpviz.style.look import SMALLEST_TEXT

STILL_SUFFIXES = (".png", ".svg", ".pdf")
MOST_MOMENTS = 20
COLUMN_WIDTH, PHONE_WIDTH = 720, 300  # In CSS pixels.


class FrameDrawer:
    """A function that draws any frames of one composition, on a live figure that is built once."""

    def __init__(self, composition: Composition) -> None:
        self._composition = composition
        self._renderer: Renderer | None = None

    def __call__(self, positions: Sequence[int]) -> Iterator[Array]:
        ratio = self._composition.picture.pixel_ratio
        if self._renderer is None:
            keep_freed_memory()
            self._figure, self._show = self._composition.build()
            with self._figure.magnified(ratio):
                self._renderer = Renderer(self._figure, self._figure.foreign)
        canvases = Canvases(self._figure)
        for position in positions:
            # The style is left before each yield, so it never leaks into the caller's own plots.
            with self._figure.styled():
                self._show(position)
                with self._figure.magnified(ratio):
                    pixels = canvases.frame(self._renderer.draw)
            yield pixels

    def least_width(self) -> int:
        """The narrowest that the figure may be shown, for its smallest text to stay legible."""
        next(self([len(self._composition.epochs) - 1]))
        texts = [*self._figure.texts, *(text for ax in self._figure.axes for text in ax.texts)]
        sizes = [float(text.get_fontsize()) for text in texts if text.get_text()]
        smallest = max(min([self._composition.look.small, *sizes]), SMALLEST_TEXT)
        return math.ceil(self._composition.size[0] * SMALLEST_TEXT / smallest)


def film_of(composition: Composition, laid_out: Callable[[tuple[int, int], float], Film]) -> Film:
    """`laid_out` gives the same film for another size and pixel ratio."""
    theme, drawer = composition.look.theme, FrameDrawer(composition)
    flat = [theme.background, theme.ink, theme.muted, theme.rule, theme.neutral]
    flat += [
        shade for swatch in composition.views[0].swatches for shade in (swatch.color, swatch.tint)
    ]
    least_width = cache(drawer.least_width)

    @cache
    def at_size(pixels: tuple[int, int]) -> Film:
        """Pixels for a dense screen go first. Then the layout changes, so text never shrinks."""
        if (ratio := pixels[0] / composition.size[0]) <= 1:
            return laid_out(pixels, 1)
        film = laid_out((composition.size[0], math.ceil(pixels[1] / ratio)), ratio)
        return replace(film, size=pixels, draw=lambda at: (f[: pixels[1]] for f in film.draw(at)))

    def narrower() -> list[Film]:
        widths = [width for width in (COLUMN_WIDTH, PHONE_WIDTH) if 1.07 * width < least_width()]
        return [laid_out(composition.size_for(width), 2) for width in widths]

    return Film(
        composition.pixel_size,
        composition.captions,
        drawer,
        at_size,
        composition.title,
        composition.alt,
        [(round(255 * red), round(255 * green), round(255 * blue)) for red, green, blue in flat],
        composition.picture.pixel_ratio,
        least_width,
        narrower,
        composition.stops,
        composition.seconds,
    )


def figure_at(composition: Composition, position: int) -> Figure:
    figure, show = composition.build()
    with figure.styled():
        show(position)
    figure.set_dpi(figure.dpi * composition.picture.pixel_ratio)
    return figure.as_plain()


def png_of(frame: Array) -> bytes:
    import imageio.v3 as imageio

    return imageio.imwrite("<bytes>", frame[..., :3], extension=".png")


def write_still(
    composition: Composition, film: Film, path: PathLike, settings: OutputSettings
) -> SaveResult:
    """`film` is the composition's own, whose figure may be built already."""
    suffix = Path(path).suffix.lower()
    shown, positions = composition.still(settings.at_epoch or (), suffix == ".pdf")
    composition, draw = shown, film.draw if shown is composition else FrameDrawer(shown)
    # Drawn in memory, because matplotlib's writers do not survive a failed write.
    picture = io.BytesIO()
    if suffix == ".pdf":
        _write_pages(composition, positions, picture, settings.transparent)
    elif suffix == ".svg" or settings.transparent:
        about = {"Date": None, "Description": composition.alt} if suffix == ".svg" else {}
        figure, background = figure_at(composition, positions[0]), _background(settings.transparent)
        figure.savefig(picture, format=suffix[1:], metadata=about, **background)
    else:
        picture.write(png_of(next(draw(positions))))
    content = picture.getvalue()
    if settings.max_bytes and len(content) > settings.max_bytes:
        raise MlpvizError(
            f"{path} would take {words.byte_size(len(content))}, and {option('max_bytes')} "
            f"shrinks only films. Choose a smaller {option('size')}."
        )
    with replacing(path) as draft:
        draft.write_bytes(content)
    return SaveResult(Path(path), len(content), composition.pixel_size, len(positions), 0)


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
