"""Bad input gets one error with the remedy, before training, and changes no file."""

import os
from pathlib import Path

import pytest

import mlpviz as mv
from tests.cli.shell import WEIGHTS, refusal, write_birds

NINE_RATES = " ".join(f"--vary lr=0.0{n}" for n in range(1, 10))
MANY_SEEDS = " ".join(f"--vary epochs={n}" for n in range(1, 62))


@pytest.fixture(autouse=True)
def earlier_files(workplace):
    write_birds()
    gates = mv.Network.load(WEIGHTS / "xor-gates.json")
    gates.save("gates.json")
    mv.Run(mv.datasets.load("xor"), [0], [gates]).save("run.npz")
    Path("a.mp4").write_text("an earlier film")
    Path("r.toml").write_text('source = "xor"\noutput = "a.mp4"')


MISTYPED = {
    "rendr xor": "render",
    "render xor --hiden 3 -o a.mp4": "--hidden",
    "render mons -o a.mp4": "Did you mean 'moons'?",
    "render brids.csv -o a.mp4": "There is no file brids.csv",
    "render gone.npz -o a.mp4": "Cannot read gone.npz",
    "render gone.toml": "Cannot read gone.toml",
    "render xor -o a.mp5": "Did you mean '.mp4'?",
    "render xor --activation rleu -o a.mp4": "Did you mean 'relu'?",
    "render xor --panels decison -o a.mp4": "Did you mean 'decision'?",
    "render xor --colors red,blurple -o a.mp4": "'blurple' is not a colour",
    "render xor --font Nope -o a.mp4": "Unknown font",
    "render xor --inputs x1,x3 -o a.mp4": "Unknown input 'x3'",
    "render birds.csv --label speceis -o a.mp4": "species",
    "render birds.csv --label species --plane wnig,mass -o a.mp4": "wing",
    "compare xor --vary hiden=2 --vary hiden=3 -o a.mp4": "Did you mean 'hidden'?",
    "info birds.csv": "not a whole mlpviz run file",
    "render https://example.invalid/birds.csv -o a.mp4": "nothing is downloaded",
}
BAD_VALUES = {
    "render xor": "Name the file to write",
    "render xor --lr -1 -o a.mp4": "--lr must be a number above 0; got '-1'",
    "render xor --lr nan -o a.mp4": "--lr must be",
    "render xor --epochs 1.5 -o a.mp4": "--epochs must be a whole number",
    "render xor --hidden 4,x -o a.mp4": "as in 8,4, or none",
    "render xor --optimizer adamw -o a.mp4": "one of sgd, momentum, rmsprop, adam",
    "render xor --size 100 -o a.mp4": "as in 1080x1080",
    "render xor --max-bytes lots -o a.mp4": "such as 2MB",
    "render xor --max-bytes 2 -o a.mp4": "Give a unit",
    "render moons --holdout 20 -o a.mp4": "at most 0.99",
    "render xor --without 1.9 -o a.mp4": "no neuron 1.9",
    "render xor --class-names a,b,c -o a.mp4": "3 names for 2 classes",
    "render xor --hidden 30,30 --panels diagram --edge-labels numbers -o a.mp4": "--edge-labels",
    "render xor --weights run.npz -o a.mp4": "mlpviz train run.npz -o weights.json",
    "render xor --save-recipe r.txt -o a.mp4": "must end in .toml",
    "trace xor --format xml": "one of text, markdown, csv",
    "compare xor --vary lr -o a.mp4": "NAME=VALUE",
    "compare xor --vary lr=0.1,0.2 -o a.mp4": "give each value by itself",
    "compare xor --vary theme=dark --vary theme=light -o a.mp4": "the same for every run",
    "compare xor --vary hidden=2 --vary hidden=4 --without 1.3 -o a.mp4": "no neuron 1.3",
    "sweep xor --vary hidden=4 --vary hidden=2 --without 1.3 -o a.mp4": "no neuron 1.3",
    "sweep xor --seeds 0": "--seeds must be",
}
CONFLICTS = {
    "render xor --every 2 --frames 3 -o a.mp4": "not both",
    "render xor --fps 2 --duration 3 -o a.mp4": "not both",
    "render xor --fps 2 --duration 3 --bundle post": "not both",
    "render xor --at-epoch 3 -o a.mp4": "--at-epoch is for stills",
    "render xor --transparent -o a.mp4": "--transparent is for stills",
    "render xor --morph --at-epoch 1,2 -o a.png": "A morph shows one snapshot",
    "render xor --build-up --at-epoch 1 -o a.png": "A build-up has no epochs",
    "render xor --noise 0.1 -o a.mp4": "does not apply",
    "render birds.csv --samples 10 -o a.mp4": "is for built-in sets",
    "render xor --weights gates.json --epochs 5 -o a.mp4": "Step neurons cannot be trained",
    "render run.npz --lr 0.1 -o a.mp4": "finished run, so --lr cannot change it",
    "render run.npz --no-scale -o a.mp4": "--no-scale cannot change it",
    "render run.npz --holdout 0.2 -o a.mp4": "--holdout cannot change it",
    "render gates.json --hidden 8 -o a.png": "holds only weights",
    "render gates.json -o a.npz": "weights cannot be saved as a.npz",
    "train xor -o a.mp4": "use mlpviz render",
    "train r.toml -o b.npz -o a.mp4": "use mlpviz render",
    "trace gates.json": "needs data",
    "trace run.npz --at-epoch 1,2": "one epoch",
    "compare xor -o a.mp4": "--vary lr=0.001",
    "compare run.npz run.npz --vary lr=1 -o a.mp4": "several run files, or one source",
    "compare r.toml r.toml -o a.mp4": "A recipe must be the only source",
    "compare xor --vary lr=0.1 --vary lr=0.2 -o a.npz": "comparison cannot be saved as a.npz",
    "sweep run.npz": "needs data",
    "sweep xor --vary seed=1": "--seeds",
}
PAST_LIMITS = {
    "render moons --samples 3000000 -o a.mp4": "limit of 2,000,000",
    "render xor --hidden 5000 -o a.mp4": "limit of 4,096",
    f"render xor --hidden {'2,' * 33} -o a.mp4": "limit of 32",
    "render xor --hidden 4000,4000 -o a.mp4": "limit of 5,000,000",
    "render xor --frames 10001 -o a.mp4": "limit of 10,000",
    "render xor --every 1e-320 -o a.mp4": "limit of 10,000",
    "train xor --hidden 1000,1000 --every 1 --epochs 999 -o a.npz": "limit of 400,000,000",
    "render xor --size 5000x5000 -o a.png": "limit of 16,777,216",
    "render xor --size 20000x200 -o a.mp4": "limit of 16,383",
    f"render xor --at-epoch {'1,' * 21} -o a.png": "at most 20",
    f"compare xor {NINE_RATES} --vary lr=1 -o a.mp4": "2 to 9 runs; got 10",
    f"compare {'gone.npz ' * 10} -o a.mp4": "2 to 9 runs; got 10",
    "sweep xor --seeds 100001": "limit of 100,000",
    f"sweep xor {MANY_SEEDS} -o a.png": "limit of 60",
}
BAD_PLACES = {
    "render xor -o birds.csv/a.mp4": "Cannot write in the folder birds.csv",
    "render xor --bundle birds.csv": "Cannot write in the folder birds.csv",
    "render xor -o a.mp4 --save-recipe birds.csv/r.toml": "Cannot write in the folder",
    f"train xor -o {'a' * 300}.npz": "too long",
    "render run.npz -o ./run.npz": "is an input",
    "train xor --weights gates.json -o gates.json": "is an input",
    "render r.toml --save-recipe r.toml": "is an input",
    "render xor -o a.mp4 -o ./a.mp4": "twice",
    "render xor --bundle post -o post/film.mp4": "twice",
    "render xor --bundle post --save-recipe post/recipe.toml": "twice",
}
REFUSED = MISTYPED | BAD_VALUES | CONFLICTS | PAST_LIMITS | BAD_PLACES


@pytest.mark.parametrize("line", REFUSED, ids=lambda line: line[:70])
def test_refused(line):
    assert REFUSED[line] in refusal(line)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_output_that_is_an_input_through_a_link(link):
    link("run.npz", "alias.npz")
    assert "is an input" in refusal("render run.npz -o alias.npz")
    assert "is an input" in refusal("render alias.npz -o run.npz")


@pytest.mark.parametrize("name", ["alt.txt", "film-dark.mp4", "recipe.toml"])
def test_an_input_inside_a_bundle(name):
    Path("post").mkdir()
    os.link("birds.csv", f"post/{name}")
    assert "is an input" in refusal("render birds.csv --label species --bundle post")


def test_an_output_that_is_no_ordinary_file():
    Path("folder.png").mkdir()
    os.mkfifo("pipe.png")
    Path("loop.png").symlink_to("loop.png")
    assert "is a folder" in refusal("render xor -o folder.png")
    assert "not an ordinary file" in refusal("render xor -o pipe.png")
    assert "not an ordinary file" in refusal("render xor -o loop.png")


def test_empty_standard_input():
    assert "standard input" in refusal("render - -o a.mp4", input="").lower()
