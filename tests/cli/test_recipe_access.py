"""What somebody else's recipe may read and write. The working folder is tmp_path/project."""

import shutil
from importlib import import_module
from pathlib import Path

import pytest

import mlpviz as mv
from mlpviz.base.checksums import has_checksum
from tests.cli.shell import ROOT, SMALL, WEIGHTS, attempt, contents, refusal, run, write_birds

QUICK = 'size = "240x240"\nepochs = 3\nframes = 3\nhidden = 2\n'
KINDS = ["png", "svg", "pdf", "gif", "webp", "mp4", "webm", "html", "vtt", "json", "npz"]


def recipe(text, path="theirs/r.toml"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)
    return f"render {path}"


@pytest.fixture(params=["dots", "absolute", "home", "linked folder"])
def outside(request, tmp_path, monkeypatch):
    """A way for the recipe to name a folder beside the working folder."""
    private = tmp_path / "private"
    write_birds(private / "birds.csv")
    shutil.copy(WEIGHTS / "pets-start.json", private / "start.json")
    import_module("matplotlib.font_manager")  # It keeps its list of fonts in the real home.
    monkeypatch.setenv("HOME", str(private))
    Path("theirs").mkdir()
    Path("theirs/link").symlink_to(private)
    ways = {"dots": "../../private", "absolute": private, "home": "~", "linked folder": "link"}
    return ways[request.param]


def test_a_recipe_reaches_nothing_outside(outside, tmp_path):
    xor = 'source = "xor"\noutput = "a.png"\n'
    for text in [
        'source = "@/birds.csv"\noutput = "a.npz"',
        'source = "@/absent.csv"\noutput = "a.npz"',
        'source = ["@/a.npz", "@/b.npz"]\noutput = "a.png"',
        xor + 'test = "@/birds.csv"',
        xor + 'weights = "@/start.json"',
        xor + 'vary.weights = ["@/start.json", "b.json"]',
        xor + '[[chapter]]\nsource = "@/birds.csv"',
        xor + '[[chapter]]\nweights = "@/start.json"',
        xor + '[[chapter]]\n[chapter.vary]\ntest = ["@/birds.csv", "b.csv"]',
        'source = "xor"\noutput = ["a.png", "@/new/a.png"]',
        'source = "xor"\noutput = "@/a.json"',
        'source = "xor"\noutput = "@/new/%d.png"',
        'source = "xor"\nbundle = "@/post"',
        'source = "xor"\noutput = "@/a.mp4"\n[[chapter]]',
        'source = "xor"\noutput = "@/a.png"\nseeds = 2',
        'source = "xor"\noutput = "@/a.png"\nact = "all"',
    ]:
        error = refusal(recipe(text.replace("@", str(outside))))
        assert f"{tmp_path / 'private'}" in error and "is outside" in error, text
    assert {path.name for path in (tmp_path / "private").glob("[!.]*")} == {
        "birds.csv",
        "start.json",
    }


@pytest.mark.parametrize(
    ("link", "lines"),
    [
        ("theirs/t.csv", 'source = "t.csv"\noutput = "a.png"'),
        ("table", 'source = "table"\noutput = "a.png"'),
        ("theirs/a.png", 'source = "xor"\noutput = "a.png"'),
        ("theirs/%d.png", 'source = "xor"\noutput = "%d.png"'),
        ("theirs/a.vtt", 'source = "xor"\noutput = "a.mp4"\nsay = "0:Look"'),
    ],
)
def test_a_link_to_a_file_outside_is_refused(link, lines, tmp_path):
    command = recipe(lines)
    Path(link).symlink_to(tmp_path / "far")
    assert "is outside" in refusal(command)


def test_typed_paths_and_the_recipes_own_folder_may_be_anywhere(tmp_path):
    write_birds("../theirs/birds.csv")
    write_birds("../more.csv")
    Path("../mine.png").write_text("mine")
    text = f'source = "birds.csv"\nlabel = "species"\ntest = "/absent.csv"\n{QUICK}output = "a.png"'
    command = recipe(text, "../theirs/r.toml") + " --test ../more.csv"
    run(command)
    run(f"{command} -o ../mine.png")
    assert Path("../mine.png").read_bytes() == Path("../theirs/a.png").read_bytes()


@pytest.mark.parametrize("kind", KINDS)
def test_a_recipe_replaces_only_what_mlpviz_wrote(kind):
    path = Path(f"a.{kind}")
    command = recipe(f'source = "xor"\n{QUICK}say = "0:Look"\noutput = "../{path}"')
    run(f"render xor {SMALL} --hidden 3 --say 0:See -o {path}")
    typed = path.read_bytes()
    run(command)
    ours = path.read_bytes()
    run(command)
    assert typed != ours == path.read_bytes()
    others = [b"", b"mine", (WEIGHTS / "or-gate.json").read_bytes()]
    if kind != "npz":  # Nobody edits a run file, which is known by its header.
        others.append(ours[: len(ours) // 2] + b" " + ours[len(ours) // 2 :])
    for content in others:
        path.write_bytes(content)
        assert path.name in refusal(command)


def test_a_file_that_appears_during_the_training_is_kept(monkeypatch):
    fit = mv.Trainer.fit
    monkeypatch.setattr(
        mv.Trainer, "fit", lambda *given: (Path("a.png").write_text("mine"), fit(*given))[1]
    )
    assert attempt(recipe(f'source = "xor"\n{QUICK}output = "../a.png"')).exit_code == 1
    assert Path("a.png").read_text() == "mine"


@pytest.mark.parametrize(("key", "flag"), [("quiet = true", ""), ("", " --quiet")])
def test_a_quiet_recipe_says_what_it_read_and_wrote(key, flag):
    write_birds()
    write_birds("more.csv")
    Path("alias.csv").symlink_to("more.csv")
    text = 'source = "../birds.csv"\nlabel = "species"\ntest = "../alias.csv"\nsay = "0:Look"\n'
    command = recipe(f'{text}{QUICK}{key}\noutput = ["a.mp4", "a.npz", "a.json"]')
    before = contents()
    said = run(command + flag).stderr
    assert len(written := contents().keys() - before.keys()) == 4
    assert all(f"Wrote {name}" in said for name in written)
    assert all(name in said.splitlines()[0] for name in ("reads", "birds.csv", "more.csv"))


def test_a_recipe_that_fails_half_way_names_what_it_wrote():
    text = f'source = "xor"\n{QUICK}quiet = true\nmax_bytes = "1kB"\noutput = ["%d.png", "b.gif"]'
    result = attempt(recipe(text))
    assert result.exit_code == 1 and Path("theirs/0.png").exists()
    assert "may already have written some of: theirs/%d.png" in result.stderr


def test_a_saved_recipe_is_replaced_only_until_it_is_edited():
    command = "train xor --epochs 1 -o a.npz --save-recipe r.toml"
    run(command)
    saved = Path("r.toml").read_text()
    Path("r.toml").write_text(saved, newline="\r\n")
    run(f"{command} --hidden 3")
    assert "hidden = [3]" in Path("r.toml").read_text()
    for text in (saved.replace("epochs = 1", "epochs = 2"), f"{saved}# Mine\n", 'source = "xor"'):
        Path("r.toml").write_text(text)
        assert "not a recipe exactly as mlpviz saved it" in refusal(command)


def test_saving_a_recipe_that_cannot_run_from_here_says_so():
    said = run("train xor --epochs 1 -o ../a.npz --save-recipe r.toml").stderr
    assert "../a.npz is outside the working folder" in said


def test_the_gallerys_recipes_may_replace_their_pictures():
    pictures = list(ROOT.glob("gallery/pictures/*"))
    assert pictures and [path for path in pictures if not has_checksum(path, path.suffix)] == []
