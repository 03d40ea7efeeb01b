"""The band at the foot of a figure, in which its captions appear."""

from collections.abc import Callable, Sequence

from matplotlib.patches import Rectangle

from mlpviz.scene.decorations import page_box
from mlpviz.scene.story.typeset import MATHS_FONT, Span, lines_of
from mlpviz.style.color import mix
from mlpviz.style.look import Look
from mlpviz.style.slot import Box, Slot, reword

_LARGEST = 1.35  # Of ordinary text.
_PADDING = 0.65  # In the captions' size.
_SPARE = 0.3  # Words measured one by one can be a little narrower than their line.
_SHADE = 0.35  # Of the band, from the background to the colour of rules.
_USUAL_SHARE, _LARGEST_SHARE = 0.16, 0.4  # Of the figure's height.


class CaptionBand:
    """Room for the longest of some captions, at one size of text, so that nothing jumps.

    The band runs from edge to edge, and its words keep to the margins of the figure above it.
    """

    def __init__(self, captions: Sequence[str], size: tuple[int, int], look: Look) -> None:
        self._look, (self._width, height), self._page = look, size, page_box(size)
        for self.text_size in range(round(_LARGEST * look.text), 0, -1):
            lines = [self._lines(caption) for caption in captions]
            self.height = round(self.text_size * (max(map(_height, lines)) + 2 * _PADDING))
            share = _USUAL_SHARE if self.text_size > look.text else _LARGEST_SHARE
            widest = max(sum(span.width for span in line) for own in lines for line in own)
            if self.height <= share * height and widest * self.text_size <= self._page.width:
                break

    def mount(self, slot: Slot, captions: Sequence[str]) -> Callable[[int | None], None]:
        """The function that it gives takes the index of the caption to show, if any."""
        size, theme = self.text_size, self._look.theme
        box = Box(0, slot.figure.bbox.height - self.height, self._width, self.height)
        shade = mix(theme.background, theme.rule, _SHADE)
        backing = Rectangle((0, 0), 1, slot.fraction(0, box.top)[1], facecolor=shade, linewidth=0)
        slot.figure.add_artist(backing)

        written = []
        for index, lines in enumerate(map(self._lines, captions)):
            top = box.top + (box.height - _height(lines) * size) / 2
            for line in lines:
                x = self._page.left
                baseline = top + max(span.above for span in line) * size
                top += _height([line]) * size
                for text, is_maths, width, *_ in line:
                    artist = slot.write(
                        x, baseline, size=size, parse_math=is_maths, label="caption"
                    )
                    artist.set_math_fontfamily(MATHS_FONT)
                    written.append((index, artist, text))
                    x += width * size

        shown: list[int | None] = []

        def show(wanted: int | None) -> None:
            if [wanted] != shown:
                shown[:] = [wanted]
                backing.set_visible(wanted is not None)
                for index, artist, text in written:
                    reword(artist, text if index == wanted else "")

        return show

    def _lines(self, caption: str) -> list[list[Span]]:
        return lines_of(caption, self._look, self._page.width / self.text_size - _SPARE)


def _height(lines: list[list[Span]]) -> float:
    return sum(max(s.above for s in line) + max(s.below for s in line) for line in lines)
