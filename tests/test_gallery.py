import runpy
import shlex
import tomllib
from pathlib import Path

import imageio.v3 as imageio
import pytest
from click.testing import CliRunner

from mlpviz.cli import commands
from mlpviz.cli.main import main
from mlpviz.cli.recipe import recipe_text

ROOT = Path(__file__).parents[1]
GALLERY = ROOT / "gallery"
SCRIPT = runpy.run_path(str(ROOT / "scripts" / "gallery.py"))
RECIPES = sorted(GALLERY.glob("recipes/*.toml"))


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.stem)
def test_a_recipe_renders_and_is_the_command_beside_it(recipe, tmp_path, monkeypatch):
    command = shlex.split(" ".join(SCRIPT["command_of"](recipe)[:-1]))[1:]
    # The sweep is cut short: its long runs are tested elsewhere.
    small = ["--size", "480x400", *(["--epochs", "2000"] if command[0] == "sweep" else [])]

    def invoke(*arguments):
        given = [*arguments, *small, "-o", str(tmp_path / "a.png")]
        result = CliRunner().invoke(main, given, catch_exceptions=False)
        assert result.exit_code == 0, result.output

    monkeypatch.chdir(GALLERY)
    invoke("render", str(recipe))
    assert imageio.imread(tmp_path / "a.png").std() > 5
    texts = []
    for name in {"render", command[0]}:
        monkeypatch.setattr(commands, name, lambda job, *_: texts.append(recipe_text(job, GALLERY)))
    invoke("render", str(recipe))
    invoke(*command)
    typed, written = (tomllib.loads(text) for text in texts)
    assert {"act": "all"} | typed == {"act": "all"} | written


def test_the_page_is_current_and_the_pictures_are_small():
    assert (GALLERY / "README.md").read_text(encoding="utf-8") == SCRIPT["page"]()
    pictures = sorted(GALLERY.glob("pictures/*"))
    assert [picture.stem for picture in pictures] == [recipe.stem for recipe in RECIPES]
    assert sum(picture.stat().st_size for picture in pictures) < 8_000_000
