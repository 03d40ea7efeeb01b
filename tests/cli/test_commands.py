import json
import re
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import mlpviz as mv
from tests.cli.shell import FIRST_TUTORIAL, SMALL, WEIGHTS, attempt, contents, run, write_birds

GATES = WEIGHTS / "xor-gates.json"


def test_the_first_tutorial_is_one_command():
    result = run(
        f"render pets --weights {WEIGHTS}/pets-start.json {FIRST_TUTORIAL} --lr 0.001 "
        "--epochs 2000 --every 50 --size 240x240 -o pets.mp4 -o pets.gif -o pets.npz"
    )
    saved = mv.load("pets.npz")
    assert saved.epochs == list(range(0, 2001, 50))
    final = saved.networks[-1]
    first = [[2.49555156, -0.06216119, 1.94246267], [2.39601021, 1.99655528, -1.55634416]]
    assert np.abs(final.weights[0] - first).max() < 1e-6
    assert np.abs(final.biases[0] - [4.0339846, -1.05312121, -3.70170688]).max() < 1e-6
    assert np.abs(final.weights[1].ravel() - [6.86760801, 4.07779189, -7.70166874]).max() < 1e-6
    assert imageio_ffmpeg.count_frames_and_secs("pets.mp4")[0] == 4 * 41  # At least 24 a second.
    assert Image.open("pets.gif").n_frames == 41
    assert re.fullmatch(
        r"Wrote pets.gif: 41 frames, 6.0 s, 240x240, \d+ kB. Result: "
        r"train accuracy \S+ \(\d+ of 900\), test accuracy 97.0% \(97 of 100\)",
        result.stdout.splitlines()[-1],
    )


def test_penguins_make_a_film_of_three_classes(shared):
    result = run(
        f"render {shared}/data/penguins.csv --features bill_length_mm,body_mass_g --label species "
        "--size 300x300 --frames 5 -o penguins.gif"
    )
    assert "3 classes" in result.stderr
    assert int(re.search(r"\((\d+) of 342\)", result.stdout)[1]) > 310
    assert Image.open("penguins.gif").n_frames == 5


def test_the_suffix_picks_the_format_and_missing_folders_are_made():
    openings = {
        "a.GIF": b"GIF89a",
        "a.webp": b"RIFF",
        "a.webm": b"\x1aE\xdf\xa3",
        "a.html": b"<!",
        "new/er/a.png": b"\x89PNG",
        "a.svg": b"<?xml",
        "a.pdf": b"%PDF",
        "a.npz": b"PK",
        "a.json": b"{",
    }
    outputs = " ".join(f"-o {name}" for name in openings)
    result = run(f"render xor {SMALL} {outputs} -o frames/%02d.png")
    files = contents()
    assert files.keys() == {*openings, "frames/00.png", "frames/01.png", "frames/02.png"}
    assert all(files[name].startswith(opening) for name, opening in openings.items())
    assert len(result.stdout.splitlines()) == 10


def test_flags_train_as_the_keywords_do():
    run(
        "train moons --samples 60 --noise 0.3 --holdout 0.25 --no-scale --hidden 5,3 "
        "--activation relu,tanh --init-std 0.4 --inputs x1,x2,x1*x2 --optimizer momentum --lr 0.02 "
        "--batch-size 8 --weight-decay 0.01 --l1 0.001 --loss squared --epochs 60 "
        "--no-shuffle --seed 4 --every 20 -o run.npz"
    )
    expected = mv.train(
        mv.datasets.load("moons", samples=60, noise=0.3, holdout=0.25, seed=4),
        scale=False, hidden=[5, 3], activation=["relu", "tanh"], init_std=0.4,
        inputs=["x1", "x2", "x1*x2"], optimizer="momentum", lr=0.02, batch_size=8,
        weight_decay=0.01, l1=0.001, loss="squared", epochs=60, shuffle=False, seed=4, every=20,
    )  # fmt: skip
    expected.save("expected.npz")
    assert mv.load("run.npz").epochs == [0, 20, 40, 60]
    assert Path("run.npz").read_bytes() == Path("expected.npz").read_bytes()


def test_with_no_flags_the_picture_is_that_of_python():
    run("render xor -o shell.png")
    mv.Scene(mv.train(mv.datasets.load("xor"))).save("python.png")
    assert Path("shell.png").read_bytes() == Path("python.png").read_bytes()
    assert Image.open("shell.png").size == (1080, 1080)


def test_until_solved_stops_early():
    run("train xor --hidden 6 --batch-size full --until-solved 5 --epochs 5000 -o run.npz")
    saved = mv.load("run.npz")
    assert saved.stopped == "solved"
    assert saved.epochs[-1] < 200


def test_each_picture_flag_changes_the_picture():
    run("train iris --hidden 3 --epochs 20 --every 5 -o run.npz")
    flags = [
        "", "--theme dark", "--theme print", "--title Irises", "--caption Mine", "--shading hard",
        "--neurons 1", "--plane 3,4", "--at-epoch 5", "--panels loss", "--without 1.2",
        "--class-names a,b,c", "--colors teal,gold,navy", "--transparent", "--no-lines",
    ]  # fmt: skip
    for number, flag in enumerate(flags):
        run(f"render run.npz --size 500x500 --plane 1,2 {flag} -o {number}.png")
    assert len(set(contents().values())) == len(flags) + 1


@pytest.mark.parametrize(
    ("flags", "milliseconds"),
    [("--duration 2", 2000), ("--fps 10 --hold 1", 1300), ("--fps 5 --engine celluloid", 600)],
)
def test_timing_flags(flags, milliseconds):
    run(f"render xor {SMALL} {flags} --max-bytes 2MB -o a.gif")
    gif, total = Image.open("a.gif"), 0
    for frame in range(gif.n_frames):
        gif.seek(frame)
        total += gif.info["duration"]
    assert total == milliseconds


def test_a_saved_run_is_thinned():
    run("train xor --epochs 20 --every 1 -o run.npz")
    run("train run.npz --every 10 -o thin.npz")
    assert mv.load("thin.npz").epochs == [0, 10, 20]
    assert "4 frames" in run("render run.npz --frames 4 --size 200x200 -o a.gif").stdout


def test_a_still_beside_a_film_takes_the_settings_for_stills():
    result = run("render xor --epochs 60 --every 30 --size 200x200 --at-epoch 0 -o a.gif -o a.png")
    film, still = result.stdout.splitlines()
    assert "3 frames" in film
    assert "100%" in film
    assert "100%" not in still


def test_weights_and_data_are_each_drawn_alone():
    assert run(f"render {GATES} --size 300x200 -o net.svg").stdout.startswith("Wrote net.svg")
    assert "accuracy" not in run("render moons --panels data --size 200x200 -o a.png").stdout
    assert "(4 of 4)" in run(f"render xor --weights {GATES} --size 200x200 -o a.png").stdout


def test_a_table_with_a_test_file_and_from_standard_input():
    write_birds()
    write_birds("more.csv", rows=10)
    choice = "--features wing,mass --label species --epochs 2"
    run(f"train birds.csv {choice} --test more.csv -o file.npz")
    run(f"train - {choice} -o piped.npz", input=Path("birds.csv").read_bytes())
    file, piped = mv.load("file.npz"), mv.load("piped.npz")
    assert (len(piped.data), len(file.data.test)) == (40, 10)
    assert np.array_equal(file.networks[-1].weights[0], piped.networks[-1].weights[0])


def test_standard_input_is_not_read_twice():
    write_birds()
    result = attempt(
        "compare - --label species --vary features=wing,mass --vary features=wing,bill -o a.png",
        input=Path("birds.csv").read_bytes(),
    )
    assert result.exit_code == 1
    assert "can be read only once" in result.stderr


def test_a_name_may_begin_with_a_tilde(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_birds(tmp_path / "birds.csv")
    run("train ~/birds.csv --label species --epochs 1 -o ~/run.npz -o ~draft.npz")
    assert Path("~draft.npz").read_bytes() == (tmp_path / "run.npz").read_bytes()


def test_trace_prints_the_published_table():
    line = f"trace xor --weights {GATES} --neuron-names OR,NAND,AND"
    assert run(f"{line} --format csv --save-recipe t.toml").stdout.splitlines() == [
        "x1,x2,OR,NAND,AND,target",
        "0,0,0,1,0,0",
        "0,1,1,1,1,1",
        "1,0,1,1,1,1",
        "1,1,1,0,0,0",
    ]
    assert run(f"{line} --format markdown --rows 1").stdout.splitlines()[2:] == [
        "| 0 | 0 | 0 | 1 | 0 | 0 |"
    ]
    assert run(line).stdout.split()[:6] == ["x1", "x2", "OR", "NAND", "AND", "target"]


def test_info():
    run("train moons --hidden 3 --epochs 4 --every 2 -o run.npz")
    assert "3, from epoch 0 to 4" in run("info run.npz").stdout
    facts = json.loads(run("info run.npz --json").stdout)
    assert (facts["epochs"], facts["data"]["rows"], len(facts["neurons"])) == ([0, 2, 4], 300, 3)


def test_datasets():
    names = [line.split()[0] for line in run("datasets").stdout.splitlines()]
    assert {"pets", "xor", "checkerboard", "moons", "circles", "spirals", "blobs"} < set(names)


def test_json_has_standard_output_to_itself():
    write_birds()
    result = run(
        f"sweep birds.csv --label species --vary hidden=2 --seeds 2 --workers 1 --json {SMALL} "
        "-o sheet.png --save-recipe sweep.toml"
    )
    [found] = json.loads(result.stdout)
    assert (found["settings"], found["seeds"]) == ({"hidden": [2]}, 2)
    assert "Wrote sheet.png" in result.stderr
    assert "Wrote sweep.toml" in result.stderr


def test_quiet_leaves_only_warnings_and_results():
    write_birds()
    assert run(f"render birds.csv --label species {SMALL} -o a.gif --quiet").output == ""
    assert run("train xor --epochs 1 -o a.npz --save-recipe a.toml --quiet").output == ""
    assert "no effect" in run("render xor --epochs 1 --theme dark -o a.npz --quiet").stderr
    assert "1 of 1" in run("sweep xor --seeds 1 --quiet").stdout


def test_divergence_is_an_error_and_keeps_the_earlier_film():
    Path("a.gif").write_text("earlier")
    result = attempt("render moons --activation relu --optimizer sgd --lr 1e6 -o a.gif")
    assert result.exit_code == 1
    assert re.search(r"diverged at epoch \d+.*--lr 0.03", result.stderr)
    assert contents() == {"a.gif": b"earlier"}


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("render xor --epochs 1 --theme dark -o a.npz", "--theme has no effect: no picture"),
        (f"render xor {SMALL} --fps 3 --hold 1 -o a.png", "--fps, --hold have no effect: no film"),
        (f"render xor {SMALL} --node-maps -o a.png", "Add --panels diagram"),
        (f"render xor {SMALL} --panels loss --no-lines -o a.png", "--no-lines has no effect"),
        (f"render xor {SMALL} --panels loss --neurons 2 -o a.png", "Add --panels neurons"),
        (f"render xor {SMALL} --morph -o a.png", "--frames has no effect"),
        (f"render xor {SMALL} --panels data -o a.png", "--epochs, --frames have no effect"),
        (f"train xor --weights {GATES} --no-shuffle -o a.npz", "--no-shuffle has no effect"),
        ("sweep xor --seeds 1 --size blog", "--size has no effect"),
        ("sweep xor --seeds 1 --lr 0.1 --vary lr=0.2", "--lr is varied"),
        (f"sweep xor --seeds 1 --weights {GATES} --vary lr=0.2", "--lr has no effect"),
    ],
)
def test_a_setting_with_no_use_is_named(line, warning):
    assert warning in run(line).stderr


@pytest.mark.parametrize("pace", ["", "--frames 4", "--every 50"])
def test_a_training_records_the_epochs_that_are_asked_for(pace):
    run(f"render moons {pace} --at-epoch 5,20 --at-epoch 33 -o strip.svg -o run.npz")
    epochs = mv.load("run.npz").epochs
    assert {0, 5, 20, 33, 100} <= set(epochs)
    assert len(epochs) == {"": 120, "--frames 4": 5, "--every 50": 6}[pace]
    assert all(f">Epoch {epoch}<" in Path("strip.svg").read_text() for epoch in (5, 20, 33))


@pytest.mark.parametrize("command", ["compare", "sweep --seeds 1 --workers 1"])
def test_an_experiment_records_the_epochs_that_are_asked_for(command):
    run(f"{command} moons --vary hidden=2 --vary hidden=3 --frames 6 --at-epoch 7,41 -o a.svg")
    assert [Path("a.svg").read_text().count(f">Epoch {epoch}<") for epoch in (7, 41)] == [2, 2]


def test_repeats_of_a_list_flag_add_up():
    run(f"render xor {SMALL} --without 1.1 --without 1.3 --panels decision --panels loss -o a.png")
    run(f"render xor {SMALL} --without 1.1,1.3 --panels decision,loss -o b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
