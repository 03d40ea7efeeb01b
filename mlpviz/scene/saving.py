"""Hand films to `export` until every file is written.

Each of its encodings says which size of film it needs next. That size is smaller than the one that
was asked for if the format cannot hold it, or if the last attempt took too many bytes. This module
has the film laid out for that size, and hands it down.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from mlpviz.base.files import PathLike
from mlpviz.base.progress import log
from mlpviz.base.settings import OutputSettings
from mlpviz.export.encoding import Encoding, encode_together
from mlpviz.export.film import Film, SaveResult
from mlpviz.export.html import PlayerLayout
from mlpviz.export.save import FilmFile, check_film, is_player, through_engine

if TYPE_CHECKING:
    from mlpviz.scene.film_layout import FilmLayout


class FilmOutput(NamedTuple):
    """A film to write."""

    layout: FilmLayout
    path: PathLike
    settings: OutputSettings
    keeps_size: bool = False  # If bytes are short, it gives up snapshots before pixels.
    suits_narrow_screens: bool = True  # If it is a player, it holds layouts for them too.


def write_films(outputs: Sequence[FilmOutput], says_changes: bool = True) -> list[SaveResult]:
    """Outputs of one layout share one drawing. Their notes are also logged as warnings."""
    for output in outputs:
        film = output.layout.film
        check_film(output.path, film.size, len(film), output.settings, bool(film.cues))
    quiet = all(output.settings.quiet for output in outputs)
    carried = cache(through_engine)  # Frames are shared only among outputs that get the same film.
    with ExitStack() as drafts:
        savings = [_Saving(output, carried, drafts) for output in outputs]
        for saving in savings:
            for encoding, film in saving.next_films():
                encoding.forecast(film)
        pending = savings
        while pending:
            encode_together([pair for saving in pending for pair in saving.next_films()], quiet)
            # A file that cannot move into place must not cost the others theirs.
            with ExitStack() as finishing:
                for saving in pending:
                    if saving.file.is_ready:
                        finishing.callback(saving.finish)
            pending = [saving for saving in pending if not saving.file.is_ready]
    results = [saving.result for saving in savings]
    if says_changes:
        for result in results:
            for note in result.notes:
                log.warning("%s: %s", result.path.name, note)
    return results


def player_html(layout: FilmLayout, max_bytes: int) -> str:
    """A fragment for a notebook. It holds this one layout, since a cell must be quick."""
    settings = OutputSettings(max_bytes=max_bytes, fragment=True)
    with TemporaryDirectory() as folder:
        path = Path(folder, "player.html")
        output = FilmOutput(layout, path, settings, suits_narrow_screens=False)
        write_films([output], says_changes=False)
        return path.read_text(encoding="ascii")


class _Saving:
    """A file that is being written, and the layout that each of its encodings started from."""

    result: SaveResult

    def __init__(
        self, output: FilmOutput, carried: Callable[[Film, str], Film], drafts: ExitStack
    ) -> None:
        layout, path, settings, keeps_size, suits_narrow_screens = output
        self._carried, self._engine, self._is_player = carried, settings.engine, is_player(path)
        self._layouts = [layout]
        if self._is_player and suits_narrow_screens:
            self._layouts += layout.for_narrow_screens()
        film, for_player = self._film_of(layout), self._for_player(self._layouts)
        self.file = drafts.enter_context(FilmFile(film, path, settings, keeps_size, for_player))

    def next_films(self) -> list[tuple[Encoding, Film]]:
        """Each encoding that is not done, with a film of the size that it needs."""
        pairs = zip(self.file.encodings, self._needed_layouts(), strict=False)
        return [(each, self._film_of(layout)) for each, layout in pairs if not each.is_done]

    def finish(self) -> None:
        self.result = self.file.finish(self._for_player(self._needed_layouts()))

    def _needed_layouts(self) -> list[FilmLayout]:
        if not self.file.encodings:
            return self._layouts
        pairs = zip(self._layouts, self.file.encodings, strict=True)
        return [layout.with_pixels(encoding.size) for layout, encoding in pairs]

    def _for_player(self, layouts: Sequence[FilmLayout]) -> list[PlayerLayout]:
        """Other formats do without these, because finding a least width draws a frame."""
        if not self._is_player:
            return []
        return [PlayerLayout(self._film_of(own), own.least_width, own.tabs) for own in layouts]

    def _film_of(self, layout: FilmLayout) -> Film:
        return self._carried(layout.film, self._engine)
