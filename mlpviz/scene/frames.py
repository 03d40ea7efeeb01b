"""From a composition to pixels."""

from collections.abc import Iterator, Sequence

from mlpviz.base.arrays import Array
from mlpviz.base.machine import keep_freed_memory
from mlpviz.export.film import Film
from mlpviz.scene.composition import Composition
from mlpviz.scene.renderer import Canvases, Renderer


class Drawer:
    """Draws any frames of one composition, on a live figure that is built once, when needed."""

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
        Drawer(composition),
        composition.title,
        composition.alt,
        [(round(255 * red), round(255 * green), round(255 * blue)) for red, green, blue in flat],
    )
