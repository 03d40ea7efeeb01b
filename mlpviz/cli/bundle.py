"""Everything that a post needs, in one folder, in light and in dark."""

import hashlib
import os
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from mlpviz.base.errors import MlpvizError, listing
from mlpviz.base.files import is_same_file, move_into_place, prepare, real, write_text
from mlpviz.base.progress import log
from mlpviz.cli.bundle_pictures import PLAYER, bundle_pictures, draw_pictures
from mlpviz.cli.job import Job
from mlpviz.cli.recipe import recipe_text
from mlpviz.cli.snippets import SNIPPET_NAMES, snippets
from mlpviz.export.film import reporting

if TYPE_CHECKING:
    from mlpviz.scene.scene import Scene

_RECIPE = "recipe.toml"
_CHECKSUMS = re.compile(rb"(?:<!--|#) mlpviz checksums: ([\w .=-]*)(?:-->)?\n\Z")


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


def write_bundle(job: Job, subject: Any, scene: "Scene", folder: Path) -> None:
    """The files move into place once all are drawn, so that an old bundle is never half new."""
    name = folder.name if folder.name not in ("", "..") else real(folder).name
    texts = {"alt.txt": scene.alt + "\n"}
    if not _is_own_recipe(job, folder):
        own = replace(job, outputs=[], bundle=str(folder))
        texts[_RECIPE] = recipe_text(own, folder, public=True)
    elif (job.settings.keys() | job.vary.keys()) - job.inherited - {"quiet", "seeds"}:
        log.warning(f"{job.recipe} is left as it is, without the flags that you added.")

    prepare(folder / "alt.txt")
    with reporting(folder), TemporaryDirectory(prefix=".mlpviz-", dir=folder) as drafts:
        widths = draw_pictures(job, subject, len(scene), Path(drafts))
        texts |= snippets(name, scene.alt, widths, job.picture.theme == "dark")
        for name, text in texts.items():
            write_text(Path(drafts, name), text)
        for twin in Path(drafts).glob("film-*.vtt"):  # All the films have the same captions.
            twin.unlink()
        _record_checksums(Path(drafts))
        check_bundle(job, folder)  # Files may have been edited during the drawing.
        recorded, names = _recorded_checksums(folder), _names(job, folder)
        unused = [
            path for path in folder.iterdir() if path.name in recorded.keys() - {*names, _RECIPE}
        ]
        stale = [path for path in unused if _checksum(path) == recorded[path.name]]
        for name in filter(lambda name: Path(drafts, name).exists(), names):
            move_into_place(Path(drafts, name), folder / name)
        for path in stale:
            if not any(is_same_file(path, kept) for kept in (*job.input_files, *job.outputs)):
                path.unlink()


def _names(job: Job, folder: Path) -> list[str]:
    recipe = [] if _is_own_recipe(job, folder) else [_RECIPE]
    subtitles = ["film.vtt"] if job.picture.say else []
    return [*bundle_pictures(job), *subtitles, "alt.txt", *SNIPPET_NAMES, *recipe]


def _checksum(path: Path) -> str:
    """Of the content, without its closing list of checksums."""
    if path.is_symlink() or not path.is_file():
        return ""
    return hashlib.sha256(_CHECKSUMS.sub(b"", path.read_bytes())).hexdigest()


def _record_checksums(folder: Path) -> None:
    """In closing comments. The recipe has its own, since it is not always written again."""
    found = {path.name: f"{path.name}={_checksum(path)}" for path in sorted(folder.iterdir())}
    comments = {_RECIPE: f"# mlpviz checksums: {found.pop(_RECIPE)}"} if _RECIPE in found else {}
    comments[PLAYER] = f"<!-- mlpviz checksums: {' '.join(found.values())} -->"
    for name, comment in comments.items():
        with (folder / name).open("ab") as file:
            file.write(f"{comment}\n".encode())


def _recorded_checksums(folder: Path) -> dict[str, str]:
    holders = [path for path in (folder / PLAYER, folder / _RECIPE) if path.is_file()]
    listed = b" ".join(found for path in holders for found in _CHECKSUMS.findall(path.read_bytes()))
    return dict(re.findall(r"(\S+)=(\S+)", listed.decode()))


def _is_own_recipe(job: Job, folder: Path) -> bool:
    return job.recipe is not None and is_same_file(folder / _RECIPE, job.recipe)
