"""The player as a piece of HTML, for notebooks."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mlpviz.base.settings import OutputSettings
from mlpviz.export.film import Film
from mlpviz.export.formats import FRAGMENT
from mlpviz.export.shoot import check_format, shoot


def player_html(film: Film, settings: OutputSettings, max_bytes: int | None = None) -> str:
    """Self-contained ASCII, within both `max_bytes` and the settings' own limit.

    Nothing is logged: the player itself says so if snapshots had to be dropped.
    """
    limits = [limit for limit in (max_bytes, settings.max_bytes) if limit is not None]
    settings = replace(settings, max_bytes=min(limits, default=None))
    check_format(FRAGMENT, film.size, len(film), settings)
    with TemporaryDirectory() as folder:
        path = Path(folder, "player.html")
        shoot(film, FRAGMENT, path, settings)
        return path.read_text(encoding="ascii")
