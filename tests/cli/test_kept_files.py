"""No command replaces or removes a file that the user did not mean it to."""

import io
import json
import stat
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.cli.shell import SMALL, contents, refusal, run, start


def draw_own_pictures(numbers):
    Path("shots").mkdir(exist_ok=True)
    for number in numbers:
        Image.new("RGB", (8, 8), (number, 0, 0)).save(f"shots/{number}.png")


@pytest.mark.parametrize(
    "command", ["render xor", "compare xor --vary lr=0.1 --vary lr=0.2", "sweep xor --seeds 2"]
)
def test_numbered_frames_are_refused_before_training_if_a_name_is_taken(command):
    draw_own_pictures(range(3, 31))
    assert "would replace 3.png" in refusal(f"{command} --frames 5 -o a.gif -o shots/%d.png")


def test_a_saved_run_is_refused_before_any_output_is_drawn():
    run("train xor --frames 5 -o run.npz")
    draw_own_pictures([4])
    assert "would replace 4.png" in refusal("render run.npz -o a.gif -o shots/%d.png")


def test_only_unchanged_frames_of_an_earlier_film_are_removed():
    run("render xor --size 200x200 --frames 9 -o shots/%d.png")
    draw_own_pictures([3, 9])
    Path("shots/20.png").write_bytes(Path("shots/0.png").read_bytes())
    with Image.open("shots/5.png") as frame:
        frame.load()
        frame.putpixel((0, 0), (1, 2, 3))
        frame.save("shots/5.png")
    mine = {name: contents("shots")[name] for name in ("3.png", "5.png", "9.png", "20.png")}
    run("render xor --size 200x200 --frames 3 -o shots/%d.png")
    assert contents("shots").keys() == {"0.png", "1.png", "2.png", *mine}
    assert mine.items() <= contents("shots").items()


def test_a_bundle_replaces_only_its_own_unchanged_files():
    paths = [Path("post", n) for n in ("poster.png", "recipe.toml", "alt.txt", "player.html")]
    command = f"render xor {SMALL} --bundle post"
    Path("post").mkdir()
    for path in paths:
        path.write_text("mine")
        assert f"would replace {path.name} in post" in refusal(command)
        path.replace("post/index.md")
    run(command)
    run(f"{command} --hidden 3")
    for path in paths:
        ours = path.read_bytes()
        path.write_bytes(b" " + ours)
        assert f"would replace {path.name} in post" in refusal(command)
        path.write_bytes(ours)
    assert Path("post/index.md").read_text() == "mine"


def arrays_file():
    np.savez(file := io.BytesIO(), X=np.eye(2), header=np.arange(3))
    return file.getvalue()


@pytest.mark.parametrize(
    ("flags", "name", "content"),
    [
        ("-o a.png --save-recipe", "pyproject.toml", b'[project]\nname = "mine"\n'),
        ("-o", "package.json", json.dumps({"name": "mine", "weights": []}).encode()),
        ("-o", "mydata.npz", arrays_file()),
        ("-o", "index.html", b"<!doctype html><body>My blog</body>"),
    ],
)
def test_a_file_of_another_kind_is_refused_and_one_of_the_same_kind_replaced(flags, name, content):
    command = f"render xor {SMALL} {flags} {name}"
    Path(name).write_bytes(content)
    assert f"{name} exists and is not a" in refusal(command)
    Path(name).write_bytes(b"")
    run(command)
    first = Path(name).read_bytes()
    run(f"{command} --hidden 3")
    assert Path(name).read_bytes() != first


@pytest.mark.parametrize("name", ["run.npz", "a.mp4", "a.gif", "a.pdf", "%d.png"])
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_permissions(name, mode):
    path = Path(name.replace("%d", "0"))
    run(f"render xor {SMALL} -o {name}")
    path.chmod(mode)
    run(f"render xor {SMALL} -o {name}")
    assert stat.S_IMODE(path.stat().st_mode) == mode


@pytest.mark.parametrize("name", ["a.pdf", "a.svg", "a.png"])
def test_a_still_on_a_full_disk_is_one_error(name):
    run("train xor --frames 2 -o run.npz")
    run(f"render run.npz -o {name}")
    before = contents()
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9_000, 9_000))"
    _, errors = start(f"render run.npz -o {name}", limit).communicate()
    assert errors.startswith(f"Error: Could not write {name}: File too large.")
    assert (errors.count("\n"), contents()) == (1, before)
