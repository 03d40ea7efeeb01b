"""Run mlpviz as a user does: in this process where that will do, else in its own."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from mlpviz.cli.main import main
from mlpviz.training.trainer import Trainer

ROOT = Path(__file__).parents[2]
WEIGHTS = ROOT / "gallery" / "weights"
SMALL = "--size 240x240 --frames 3 --epochs 3"
FIRST_TUTORIAL = "--optimizer sgd --batch-size 1 --no-shuffle --weight-decay 0"


def attempt(line, **how):
    runner = CliRunner()
    runner.mix_stderr = False  # As in every click from 8.2 on.
    return runner.invoke(main, shlex.split(line), catch_exceptions=False, prog_name="mlpviz", **how)


def run(line, **how):
    result = attempt(line, **how)
    assert result.exit_code == 0, result.output
    return result


def interrupt_training(monkeypatch, when):
    """Press Ctrl-C at the start of each training whose plan is such."""
    fit = Trainer.fit

    def fit_unless_interrupted(trainer, *arguments):
        if when(trainer.plan):
            raise KeyboardInterrupt
        return fit(trainer, *arguments)

    monkeypatch.setattr(Trainer, "fit", fit_unless_interrupted)


def refusal(line, **how):
    """The one error line of a command that must fail before training and change no file."""
    before = contents()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trainer, "fit", lambda *_: pytest.fail("training began"))
        result = attempt(line, **how)
    assert result.exit_code in (1, 2), result.output
    assert result.stdout == ""
    assert contents() == before
    [error] = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    assert result.stderr.endswith(error + "\n")
    return error


def contents(folder="."):
    files = filter(os.path.isfile, Path(folder).rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def start(line, before="", **environment):
    """A process that leads its own group, as a terminal's command does. `before` runs first."""
    program = f"{before}\nfrom mlpviz.cli.main import main\nmain(prog_name='mlpviz')"
    return subprocess.Popen(
        [sys.executable, "-c", program, *shlex.split(line)],
        env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )


def write_birds(path="birds.csv", names=("finch", "wren"), rows=40):
    lines = [
        f"{names[i % 2]},{80 - 30 * (i % 2) + i % 7},{20 + i % 5},{i % 3}.5" for i in range(rows)
    ]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join(["species,wing,mass,bill", *lines, ""]), encoding="utf-8")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """An empty working folder for each test."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
