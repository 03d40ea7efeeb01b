"""Making the page: the command, the class, and what the file holds."""

import gzip
import json
import re
import webbrowser
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import pytest

import mlpviz as mv
from mlpviz.playground import markup, offer, wording
from mlpviz.training.trainer import Trainer
from tests.cli.shell import ROOT, WEIGHTS, attempt, run
from tests.passengers import passengers
from tests.playground.lab import WEB

MODULES = {path.relative_to(WEB).as_posix(): path.read_text("utf-8") for path in WEB.rglob("*.js")}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def config_of(path):
    return json.loads(re.search('json">(.*?)</script>', Path(path).read_text("ascii"))[1])


def test_the_page_for_moons_is_small_and_fits_in_markdown():
    assert "contains the weights and all 300 rows" in run("playground moons -o lab.html").stdout
    page = Path("lab.html").read_bytes()
    assert len(gzip.compress(page, 6)) < 100_000
    assert not re.search(rb"\n\s|\{[{%#]|https?://", page.partition(b"<body")[2])


def test_it_holds_no_unused_column_and_no_folder(tmp_path):
    rows = (f"person{n},{n % 7},{n % 5},{987000 + n},{'ab'[n % 2]}" for n in range(30))
    Path("people.csv").write_text("\n".join(["who,a,b,salary,kind", *rows]))
    line = f"playground {tmp_path / 'people.csv'} --features a,b --hidden 2 --epochs 1 -o lab.html"
    run(line)
    page = Path("lab.html").read_text()
    assert not re.search(f"person\\d|salary|98700\\d,|{tmp_path.name}", page)
    assert config_of("lab.html")["datasets"][0]["columns"][0] == [n % 7 for n in range(30)]


def test_every_kind_of_source_with_weights(moons):
    moons.save("run.npz")
    Path("r.toml").write_text('source = "xor"\nepochs = 3\noutput = "film.mp4"\nsize = "slide"')
    link = "'playground.tensorflow.org/#networkShape=3' --epochs 2"
    for source, sizes in {
        "run.npz": [2, 4, 3, 1],
        "r.toml": [2, 6, 1],
        f"{WEIGHTS / 'and-gate.json'}": [2, 1],
        f"xor --weights {WEIGHTS / 'xor-gates.json'}": [2, 2, 1],
        link: [2, 3, 1],
    }.items():
        run(f"playground {source} --controls batch-size --controls lr -o lab.html")
        config = config_of("lab.html")
        assert (config["network"]["sizes"], config["controls"]) == (sizes, ["lr", "batch_size"])
    assert not Path("film.mp4").exists()


def test_a_dataset_or_a_trained_model():
    from sklearn.neural_network import MLPClassifier

    data = mv.datasets.load("xor")
    assert config_of(mv.Playground(data).save("a.html"))["snapshots"][-1]["time"] == 200
    model = MLPClassifier([7], solver="lbfgs", random_state=0).fit(data.X, data.y)
    assert config_of(mv.Playground(model, data).save("a.html"))["network"]["sizes"] == [2, 7, 1]


def test_weights_alone_keep_their_categories_and_get_a_scale_that_fits():
    frame = passengers(gaps=False)
    data = mv.Dataset(frame[["port", "sex"]], frame["fare"] + 1000, task="regression")
    network = mv.train(data, hidden=[2], epochs=1, quiet=True).networks[-1]
    own = config_of(mv.Playground(network).save("a.html"))["datasets"][0]
    assert own["plane"]["categories"] == [["Cork", "Dover", "Hull"], ["female", "male"]]
    assert own["plane"]["labels"] == ["port", "sex"] and own["columns"] == [[], [], []]
    assert 1000 < own["targetRange"][0] < own["targetRange"][1] < 1100


def test_without_an_output_it_opens_a_private_file(monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(webbrowser, "open", lambda address: not opened.append(address))
    run("playground xor --epochs 1")
    path = Path(url2pathname(urlparse(opened[0]).path))
    assert markup.is_playground(path) and not path.parent.stat().st_mode & 0o077
    monkeypatch.setattr(webbrowser, "open", lambda address: False)
    assert "No browser could be started" in attempt("playground xor --epochs 1").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("moons --samples 10001 -o a.html", "10,001 rows is past the limit of 10,000"),
        ("moons --hidden 200,200 -o a.html", "parameters is past the limit of 20,000"),
        ("moons --controls rate -o a.html", "Unknown control 'rate'"),
        ("iris --plane 1,nope -o a.html", "Unknown feature 'nope'"),
        ("moons --colors red -o a.html", "1 colours for 2 classes"),
        ("moons -o a.mp4", "ends in .html"),
        ("moons -o mine.html", "is not a playground, so it would be lost"),
    ],
)
def test_bad_input_is_refused_before_training(line, message, monkeypatch):
    monkeypatch.setattr(Trainer, "fit", lambda *_: pytest.fail("It trained."))
    Path("mine.html").write_text("<p>Mine</p>")
    result = attempt(f"playground {line}")
    assert result.exit_code == 1 and message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["mine.html"]


def test_it_replaces_only_a_playground_that_stands_alone(moons):
    page = mv.Playground(moons)
    for fragment in (True, False, True):
        page.save("lab.html", fragment)
    for text in (f"<p>Mine</p>{page._repr_html_()}", f"{page._repr_html_()}<p>Mine</p>"):
        Path("post.html").write_text(text)
        with pytest.raises(mv.MlpvizError, match="would be lost"):
            page.save("post.html")


def test_what_has_no_weights_is_refused():
    from sklearn.tree import DecisionTreeClassifier

    data = mv.datasets.load("xor")
    with pytest.raises(mv.MlpvizError, match="A playground needs weights"):
        mv.Playground(DecisionTreeClassifier().fit(data.X, data.y), data)
    with pytest.raises(mv.MlpvizError, match="takes a Run"):
        mv.Playground("moons")
    with pytest.raises(mv.MlpvizError, match="Unknown playground setting 'panels'"):
        mv.Playground(data, panels="loss")


def test_too_many_snapshots_are_thinned_and_the_page_says_so():
    data = mv.datasets.load("xor")
    run = mv.train(data, hidden=[100, 100], epochs=29, lr=0.001, every=1, quiet=True)
    config = config_of(mv.Playground(run).save("lab.html"))
    assert config["notes"] == ["The page holds 19 of the run's 30 snapshots."]
    assert np.isin([0, 29], [snapshot["time"] for snapshot in config["snapshots"]]).all()


def test_the_network_is_apart_from_the_drawing_and_that_from_the_controls():
    may_import = {"model": set(), "files": {"model"}, "drawing": {"model"}}
    for name, code in MODULES.items():
        folder = name.partition("/")[0]
        if folder in may_import:
            assert set(re.findall(r'from "\.\./(\w+)/', code)) <= may_import[folder], name
        if folder in ("model", "files"):
            assert not re.search(r"\b(document|window|HTML\w+)\b[.}]", code), name


def test_the_wording_controls_and_limits_are_used_and_documented():
    code, template = "".join(MODULES.values()), (WEB / "playground.html").read_text("utf-8")
    assert set(re.findall(r'say\("(\w+)"', code)) <= wording.WORDS.keys()
    assert [key for key in wording.WORDS if key.removeprefix("hint_") not in code] == []
    assert set(re.findall(r'data-control="(\w+)"', template)) == set(offer.CONTROLS)
    manual = (ROOT / "docs" / "playground.md").read_text("utf-8")
    assert all(f"`{name}`" in manual for name in offer.CONTROLS)
    assert all(f" {limit.most:,} " in manual for limit in offer.LIMITS.values())


def test_a_model_that_changed_size_is_held_from_its_last_change():
    xor = mv.datasets.load("xor")
    networks = [mv.train(xor, hidden=width, epochs=0).networks[0] for width in (2, 3, 4, 4)]
    mv.Playground(mv.Run(xor, range(4), networks), controls="lr").save("lab.html")
    config = config_of("lab.html")
    assert [snapshot["time"] for snapshot in config["snapshots"]] == [2, 3]
    assert "2 of the run's 4 snapshots" in config["notes"][0]
