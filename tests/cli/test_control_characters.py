"""Control characters in a user's text reach neither the terminal nor an SVG."""

import json
import shlex
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import pytest

import mlpviz as mv
from tests.cli.shell import SMALL, attempt

ODD = "\x1b]0;t\x07\x1b[2J\x08\x9b\u202e"
TABLE = shlex.quote(f"t{ODD}\udcff.json")
READ = f"{TABLE} --label 4 --hidden 2"


def raw_controls(text):
    return {c for c in text if c != "\n" and unicodedata.category(c) in ("Cc", "Cf", "Cs")}


def said(line, exit_code=0):
    result = attempt(line, color=True)  # As in a terminal, where click removes nothing.
    assert result.exit_code == exit_code, result.stderr
    assert not raw_controls(result.stdout + result.stderr), line
    return result.stdout + result.stderr


@pytest.fixture(autouse=True)
def table(workplace):
    rows = [(n % 7, n % 5, "uvw"[n % 3] + ODD, "ab"[n % 2] + ODD) for n in range(30)]
    text = json.dumps(
        [{k + ODD: cell for k, cell in zip("pqry", row, strict=True)} for row in rows]
    )
    Path(shlex.split(TABLE)[0]).write_text(text, encoding="utf-8")


def test_nothing_that_is_printed_holds_them():
    assert r"p\x1b]0;t\x07" in said(f"train {READ} --epochs 2 -o {shlex.quote(ODD)}.npz -o a.npz")
    for line in (
        "info a.npz",
        "trace a.npz",
        "trace a.npz --format csv",
        f"sweep {TABLE} --label 4 --hidden 2 --epochs 1 --seeds 2 --workers 1 "
        f"--vary features=1,2 --vary {shlex.quote(f'features=p{ODD},3')}",
    ):
        assert r"\x1b" in said(line)
    assert json.loads(said("info a.npz --json"))
    assert r"\x1b" in said(f"render {TABLE} --label absent -o a.png", exit_code=1)
    assert r"\x1b" in said(f"render {shlex.quote(ODD)}.csv -o a.png", exit_code=1)


def test_python_prints_none_either(caplog):
    caplog.set_level("INFO", "mlpviz")
    data = mv.read_table(shlex.split(TABLE)[0], label=4)
    run = mv.train(data, hidden=[2], epochs=1)
    with pytest.raises(mv.MlpvizError) as caught:
        mv.load(f"{ODD}.npz")
    for thing in (caplog.messages[0], data, mv.trace(run), mv.Playground(run), caught.value):
        assert r"\x1b" in str(thing) and not raw_controls(str(thing))


@pytest.mark.parametrize(
    "command",
    [
        f"render {READ} {SMALL}",
        f"render {READ} --epochs 1 --panels decision,diagram/confusion,neurons --title @ "
        "--caption @ --neuron-names @,b --say 0:@",
        f"compare {READ} {SMALL} --vary features=1,2 --vary features=p@,3",
        f"step {READ} --epochs 1",
    ],
    ids=["plain", "named", "compare", "step"],
)
def test_an_svg_is_well_formed(command):
    said(f"{command.replace('@', shlex.quote(ODD))} -o a.svg -o a.pdf")
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")
    assert not raw_controls(Path("a.svg").read_text(encoding="utf-8"))
