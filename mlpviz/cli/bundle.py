"""Everything that a post needs, in one folder, in light and in dark."""

import hashlib
import os
import re
from dataclasses import replace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import quote

from mlpviz.base.errors import MlpvizError, listing
from mlpviz.base.files import is_same_file, move_into_place, prepare, real, write_text
from mlpviz.base.parsers import SMALLEST_SIDE
from mlpviz.base.progress import log
from mlpviz.base.settings import OutputSettings
from mlpviz.cli.job import Job
from mlpviz.cli.recipe import recipe_text
from mlpviz.export.film import reporting

if TYPE_CHECKING:
    from mlpviz.scene.scene import Scene

_SMALL_WIDTH = 640
_SMALL_BYTES = 2_000_000
_STRIP_MOMENTS = (0, 0.25, 0.6, 1)
_RECIPE, _PLAYER = "recipe.toml", "player.html"
_CHECKSUMS = re.compile(rb"(?:<!--|#) mlpviz checksums: ([\w .=-]*)(?:-->)?\n\Z")
_SNIPPETS = {
    "snippet.md": """\
<picture>
  <source media="(prefers-color-scheme: dark)" srcset="{folder}/small-dark.gif">
  <img src="{folder}/small.gif" width="{width}" style="max-width: 100%" alt="{alt}">
</picture>
""",
    "snippet.html": """\
<video controls autoplay loop muted playsinline poster="{folder}/poster.png"
       width="{width}" style="max-width: 100%; height: auto" aria-label="{alt}">
  <source media="(prefers-color-scheme: dark)" src="{folder}/film-dark.mp4" type="video/mp4">
  <source src="{folder}/film.mp4" type="video/mp4">
  <picture>
    <source media="(prefers-color-scheme: dark)" srcset="{folder}/poster-dark.png">
    <img src="{folder}/poster.png" width="{width}" alt="{alt}">
  </picture>
</video>
""",
}


def bundle_pictures(job: Job) -> dict[str, OutputSettings]:
    """Each picture's name and output settings. One `at_epoch` sets the poster, more the strip."""
    moments = job.output.at_epoch or ()
    moving = replace(job.output, at_epoch=None, transparent=False)
    still = OutputSettings(transparent=job.output.transparent)
    light = {
        "film.mp4": moving,
        "small.gif": replace(moving, max_bytes=moving.max_bytes or _SMALL_BYTES),
        "poster.png": replace(still, at_epoch=moments if len(moments) == 1 else None),
        "filmstrip.png": replace(still, at_epoch=moments if len(moments) > 1 else None),
    }
    if job.picture.morph:
        del light["filmstrip.png"]
    dark = {name.replace(".", "-dark."): settings for name, settings in light.items()}
    return {**light, **dark, _PLAYER: moving}


def bundle_files(job: Job) -> list[str]:
    """The paths that the job's bundle will write."""
    return [str(Path(job.bundle, n)) for n in _names(job, Path(job.bundle))] if job.bundle else []


def check_bundle(job: Job, folder: Path) -> None:
    """Refuse to replace a file, unless an earlier bundle wrote it and it has not changed since."""
    try:
        present = [name for name in _names(job, folder) if os.path.lexists(folder / name)]
        recorded = _recorded_checksums(folder) if present else {}
        taken = [name for name in present if recorded.get(name) != _checksum(folder / name)]
    except OSError as error:
        raise MlpvizError(f"Cannot read {error.filename}: {error.strerror}. Move it.") from None
    if taken:
        raise MlpvizError(
            f"The bundle would replace {listing(taken, 3)} in {folder}, which mlpviz did not write "
            "or which changed since. Choose another folder, or move what is in the way."
        )


def write_bundle(job: Job, scene: "Scene", folder: Path) -> None:
    """The files move into place once all are drawn, so that an old bundle is never half new."""
    shrink = min(_SMALL_WIDTH / scene.size[0], 1)
    small = [max(round(side * shrink), SMALLEST_SIDE) for side in scene.size]
    name = folder.name if folder.name not in ("", "..") else real(folder).name
    texts = {"alt.txt": scene.alt + "\n", **_snippets(name, small[0], scene.alt)}
    if not _is_own_recipe(job, folder):
        own = replace(job, outputs=[], bundle=str(folder))
        texts[_RECIPE] = recipe_text(own, folder, public=True)
    elif (job.settings.keys() | job.vary.keys()) - job.inherited - {"quiet", "seeds"}:
        log.warning(f"{job.recipe} is left as it is, without the flags that you added.")

    prepare(folder / "alt.txt")
    with reporting(folder), TemporaryDirectory(prefix=".mlpviz-", dir=folder) as drafts:
        _draw(job, scene, small, Path(drafts))
        for name, text in texts.items():
            write_text(Path(drafts, name), text)
        _record_checksums(Path(drafts))
        check_bundle(job, folder)  # Files may have been edited during the drawing.
        for name in _names(job, folder):
            move_into_place(Path(drafts, name), folder / name)


def _names(job: Job, folder: Path) -> list[str]:
    recipe = [] if _is_own_recipe(job, folder) else [_RECIPE]
    return [*bundle_pictures(job), "alt.txt", *_SNIPPETS, *recipe]


def _checksum(path: Path) -> str:
    """Of the content, without its closing list of checksums."""
    if path.is_symlink() or not path.is_file():
        return ""
    return hashlib.sha256(_CHECKSUMS.sub(b"", path.read_bytes())).hexdigest()


def _record_checksums(folder: Path) -> None:
    """In closing comments. The recipe has its own, since it is not always written again."""
    found = {path.name: f"{path.name}={_checksum(path)}" for path in sorted(folder.iterdir())}
    comments = {_RECIPE: f"# mlpviz checksums: {found.pop(_RECIPE)}"} if _RECIPE in found else {}
    comments[_PLAYER] = f"<!-- mlpviz checksums: {' '.join(found.values())} -->"
    for name, comment in comments.items():
        with (folder / name).open("ab") as file:
            file.write(f"{comment}\n".encode())


def _recorded_checksums(folder: Path) -> dict[str, str]:
    holders = [path for path in (folder / _PLAYER, folder / _RECIPE) if path.is_file()]
    listed = b" ".join(found for path in holders for found in _CHECKSUMS.findall(path.read_bytes()))
    return dict(re.findall(r"(\S+)=(\S+)", listed.decode()))


def _draw(job: Job, scene: "Scene", small: list[int], folder: Path) -> None:
    light = job.picture.theme.replace("dark", "light")
    themed = {"": scene.restyled(theme=light), "dark": scene.restyled(theme="dark")}
    spread = [scene.epochs[round(share * (len(scene) - 1))] for share in _STRIP_MOMENTS]
    for name, settings in bundle_pictures(job).items():
        kind, _, ending = Path(name).stem.partition("-")
        view = scene if kind == "player" else themed[ending]
        if kind == "small":
            view = view.restyled(size=small)
        elif kind == "filmstrip":
            view = view.restyled(size=None)
            settings = replace(settings, at_epoch=settings.at_epoch or tuple(spread))
        view.write(folder / name, settings)


def _is_own_recipe(job: Job, folder: Path) -> bool:
    return job.recipe is not None and is_same_file(folder / _RECIPE, job.recipe)


def _snippets(folder: str, width: int, alt: str) -> dict[str, str]:
    """By file name, for a post that lies beside the folder."""
    # A blank line would end Markdown's HTML block, and site generators act on braces.
    safe = escape(" ".join(alt.split())).replace("{", "&#123;")
    fields = {"folder": quote(folder), "width": width, "alt": safe}
    return {name: template.format(**fields) for name, template in _SNIPPETS.items()}
