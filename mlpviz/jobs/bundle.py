"""Everything that a post needs, in one folder, in light and in dark."""

from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mlpviz.base.files import write_text
from mlpviz.base.settings import OutputSettings, PictureSettings
from mlpviz.jobs.job import Job
from mlpviz.jobs.outputs import protect_inputs
from mlpviz.jobs.recipe import write_recipe
from mlpviz.scene.scene import Scene

_SMALL_WIDTH = 640
_SMALL_BYTES = 2_000_000
_STRIP_MOMENTS = (0, 0.25, 0.6, 1)

_MARKDOWN = """\
<picture>
  <source media="(prefers-color-scheme: dark)" srcset="{folder}/small-dark.gif">
  <img src="{folder}/small.gif" width="{width}" alt="{alt}">
</picture>
"""
_HTML = """\
<video controls autoplay loop muted playsinline poster="{folder}/poster.png"
       width="{width}" style="max-width: 100%; height: auto" aria-label="{alt}">
  <source media="(prefers-color-scheme: dark)" src="{folder}/film-dark.mp4" type="video/mp4">
  <source src="{folder}/film.mp4" type="video/mp4">
  <picture>
    <source media="(prefers-color-scheme: dark)" srcset="{folder}/poster-dark.png">
    <img src="{folder}/poster.png" width="{width}" alt="{alt}">
  </picture>
</video>
"""


def write_bundle(job: Job, scene: Scene, folder: Path) -> None:
    picture, output = PictureSettings.among(job.settings), job.part(OutputSettings)
    texts = [folder / name for name in ("alt.txt", "snippet.md", "snippet.html")]
    protect_inputs(job, list(map(str, texts)))
    moving: dict[str, Any] = output | {"at_epoch": None, "transparent": False}
    still = {"transparent": output.get("transparent")}
    shrink = min(_SMALL_WIDTH / scene.size[0], 1)
    small = [max(round(side * shrink), 160) for side in scene.size]
    spread = [scene.epochs[round(share * (len(scene) - 1))] for share in _STRIP_MOMENTS]

    for ending, theme in (("", picture.theme.replace("dark", "light")), ("-dark", "dark")):
        themed = scene.restyled(theme=theme)
        themed.save(folder / f"film{ending}.mp4", **moving)
        fitted = moving | {"max_bytes": output.get("max_bytes", _SMALL_BYTES)}
        themed.restyled(size=small).save(folder / f"small{ending}.gif", **fitted)
        themed.save(folder / f"poster{ending}.png", **still)
        if not picture.morph:
            moments = output.get("at_epoch", spread)
            strip = themed.restyled(size=None)
            strip.save(folder / f"filmstrip{ending}.png", at_epoch=moments, **still)
    scene.save(folder / "player.html", **moving)

    recipe = folder / "recipe.toml"
    if not (job.recipe and recipe.exists() and recipe.samefile(job.recipe)):
        write_recipe(replace(job, outputs=[], bundle=str(folder)), recipe, public=True)
    fields = {"folder": quote(folder.resolve().name), "width": small[0], "alt": escape(scene.alt)}
    contents = (scene.alt + "\n", _MARKDOWN.format(**fields), _HTML.format(**fields))
    for path, content in zip(texts, contents, strict=True):
        write_text(path, content)
