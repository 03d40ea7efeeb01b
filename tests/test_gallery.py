import runpy
import shlex
import shutil
from pathlib import Path

import imageio.v3 as imageio
import pytest
from click.testing import CliRunner

from mlpviz.cli.main import main

ROOT = Path(__file__).parents[1]
GALLERY = ROOT / "gallery"
SCRIPT = runpy.run_path(str(ROOT / "scripts" / "gallery.py"))
RECIPES = sorted(GALLERY.glob("recipes/*.toml"))


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.stem)
def test_a_recipe_and_the_command_beside_it_give_the_same_picture(recipe, tmp_path, monkeypatch):
    for folder in ("weights", "data"):
        shutil.copytree(GALLERY / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    command = shlex.split(" ".join(SCRIPT["command_of"](recipe)[:-1]))[1:]
    # The sweep is cut short: its long runs are tested elsewhere.
    small = ["--size", "480x400", *(["--epochs", "2000"] if command[0] == "sweep" else [])]
    for name, arguments in (("a.png", ["render", str(recipe)]), ("b.png", command)):
        result = CliRunner().invoke(main, [*arguments, *small, "-o", name], catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert imageio.imread("a.png").std() > 5
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_the_page_is_current_and_the_pictures_are_small():
    assert (GALLERY / "README.md").read_text(encoding="utf-8") == SCRIPT["page"]()
    pictures = sorted(GALLERY.glob("pictures/*"))
    assert [picture.stem for picture in pictures] == [recipe.stem for recipe in RECIPES]
    assert sum(picture.stat().st_size for picture in pictures) < 8_000_000
