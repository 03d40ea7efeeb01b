"""Everything that a post needs, in one folder, in light and in dark."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from mlpviz.base.files import is_same_file, prepare, real, write_text
from mlpviz.base.parsers import SMALLEST_SIDE
from mlpviz.base.progress import log
from mlpviz.base.settings import OutputSettings, PictureSettings
from mlpviz.jobs import snippets
from mlpviz.jobs.job import Job
from mlpviz.jobs.recipe import recipe_text

if TYPE_CHECKING:
    from mlpviz.scene.scene import Scene

_SMALL_WIDTH = 640
_SMALL_BYTES = 2_000_000
_STRIP_MOMENTS = (0, 0.25, 0.6, 1)
_RECIPE = "recipe.toml"


def pictures(job: Job) -> dict[str, dict[str, Any]]:
    """Each picture's name and output settings. One `at_epoch` sets the poster, more the strip."""
    given, moments = job.part(OutputSettings), OutputSettings.among(job.settings).at_epoch or ()
    moving = given | {"at_epoch": None, "transparent": None}
    still = {"transparent": given.get("transparent")}
    light = {
        "film.mp4": moving,
        "small.gif": {"max_bytes": _SMALL_BYTES} | moving,
        "poster.png": still | {"at_epoch": moments if len(moments) == 1 else None},
        "filmstrip.png": still | {"at_epoch": moments if len(moments) > 1 else None},
    }
    if PictureSettings.among(job.settings).morph:
        del light["filmstrip.png"]
    dark = {name.replace(".", "-dark."): settings for name, settings in light.items()}
    return {**light, **dark, "player.html": moving}


def new_files(job: Job) -> list[str]:
    """The paths that the job's bundle will write."""
    if not job.bundle:
        return []
    recipe = [] if _is_own_recipe(job, Path(job.bundle)) else [_RECIPE]
    return [str(Path(job.bundle, n)) for n in (*pictures(job), "alt.txt", *snippets.NAMES, *recipe)]


def write_bundle(job: Job, scene: "Scene", folder: Path) -> None:
    """The files move into place once all are drawn, so that an old bundle is never half new."""
    shrink = min(_SMALL_WIDTH / scene.size[0], 1)
    small = [max(round(side * shrink), SMALLEST_SIDE) for side in scene.size]
    name = folder.name if folder.name not in ("", "..") else real(folder).name
    texts = {"alt.txt": scene.alt + "\n", **snippets.snippets(name, small[0], scene.alt)}
    if not _is_own_recipe(job, folder):
        own = replace(job, outputs=[], bundle=str(folder))
        texts[_RECIPE] = recipe_text(own, folder, public=True)
    elif (job.settings.keys() | job.vary.keys()) - job.inherited - {"quiet", "seeds"}:
        log.warning(f"{job.recipe} is left as it is, without the flags that you added.")

    prepare(folder / "alt.txt")
    with TemporaryDirectory(prefix=".mlpviz-", dir=folder) as drafts:
        _draw(job, scene, small, Path(drafts))
        for name, text in texts.items():
            write_text(Path(drafts, name), text)
        for draft in list(Path(drafts).iterdir()):
            draft.replace(folder / draft.name)


def _draw(job: Job, scene: "Scene", small: list[int], folder: Path) -> None:
    light = PictureSettings.among(job.settings).theme.replace("dark", "light")
    themed = {"": scene.restyled(theme=light), "dark": scene.restyled(theme="dark")}
    spread = [scene.epochs[round(share * (len(scene) - 1))] for share in _STRIP_MOMENTS]
    for name, settings in pictures(job).items():
        kind, _, ending = Path(name).stem.partition("-")
        view = scene if kind == "player" else themed[ending]
        if kind == "small":
            view = view.restyled(size=small)
        elif kind == "filmstrip":
            view, settings = view.restyled(size=None), dict(settings)
            settings["at_epoch"] = settings["at_epoch"] or spread
        view.save(folder / name, **settings)


def _is_own_recipe(job: Job, folder: Path) -> bool:
    return job.recipe is not None and is_same_file(folder / _RECIPE, job.recipe)
