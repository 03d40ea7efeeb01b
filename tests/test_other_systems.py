"""What Windows and macOS do differently, reproduced by mocks."""

import errno
import os
import pickle
import sys
import tempfile
import tomllib
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from click.testing import CliRunner
from matplotlib import font_manager
from matplotlib.figure import Figure
from packaging.requirements import Requirement

import mlpviz as mv
from mlpviz import __main__ as process
from mlpviz.base import errors, machine
from mlpviz.cli import console
from mlpviz.cli.main import main
from mlpviz.style import text
from tests.drawing import awkward

ROOT = Path(__file__).parents[1]


def raising(error):
    def fail(*arguments, **settings):
        raise error

    return fail


def test_an_unwritable_folder_is_tried_once_and_without_tempfile(monkeypatch, tmp_path):
    scene = mv.Scene(awkward("curve"))
    monkeypatch.setattr(tempfile, "TemporaryFile", raising(AssertionError("it retries for hours")))
    monkeypatch.setattr(Path, "touch", raising(PermissionError(errno.EACCES, "Access is denied")))
    with pytest.raises(mv.MlpvizError, match=r"Cannot write in the folder.*denied"):
        scene.save(tmp_path / "a.png")


@pytest.mark.parametrize("name", ["a.png", "a.mp4"])
def test_a_render_is_kept_when_a_viewer_holds_the_old_file(name, monkeypatch, tmp_path):
    target, replace = tmp_path / name, Path.replace
    target.write_bytes(b"old")
    target.with_stem("a-2").write_bytes(b"other")
    locked = raising(PermissionError(errno.EACCES, "Access is denied"))
    monkeypatch.setattr(Path, "replace", lambda a, b: (locked if b == target else replace)(a, b))
    with pytest.raises(mv.MlpvizError, match="open in another program, so the new file is a-3"):
        mv.Scene(awkward("curve"), size=(400, 400)).save(target)
    sizes = {path.stem: path.stat().st_size for path in tmp_path.iterdir()}
    assert sizes == {"a": 3, "a-2": 5, "a-3": sizes["a-3"]} and sizes["a-3"] > 2000


def test_a_recipe_names_a_table_on_another_drive_in_full(monkeypatch, tmp_path):
    table, recipe = ROOT / "gallery/data/birds.csv", tmp_path / "a.toml"
    monkeypatch.setattr(os.path, "relpath", raising(ValueError("path is on mount 'D:'")))
    job = ["train", table, "--label", "species", "--hidden", "2", "--epochs", "1"]
    job += ["-o", tmp_path / "a.npz", "--save-recipe", recipe]
    assert CliRunner().invoke(main, list(map(str, job))).exit_code == 0
    assert table.as_posix() in recipe.read_text()


def test_a_dead_pipe_on_windows_is_a_broken_pipe(monkeypatch):
    system = SimpleNamespace(platform="win32", stdout=sys.stdout, stderr=sys.stderr)
    monkeypatch.setattr(console, "sys", system)
    monkeypatch.setattr("click.echo", raising(OSError(errno.EINVAL, "Invalid argument")))
    result = CliRunner().invoke(main, ["datasets"], catch_exceptions=False)
    assert (result.exit_code, result.output) == (1, "")


def test_advice_on_windows_has_double_quotes(monkeypatch):
    assert errors.quoted("body mass") == "'body mass'"
    monkeypatch.setattr(errors, "sys", SimpleNamespace(platform="win32"))
    assert list(map(errors.quoted, ["a,b", "it's & so"])) == ["a,b", '"it\'s & so"']


def test_arguments_on_windows_arrive_as_they_were_typed(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("price", "9")
    (tmp_path / "a.txt").touch()
    typed = ["render", "moons", "--title", "$price", "--caption", "*"]
    monkeypatch.setattr(sys, "argv", ["mlpviz", *typed])
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(process, "gc", Mock())
    monkeypatch.setattr("mlpviz.cli.main._run", run := Mock())
    with pytest.raises(SystemExit):
        process.run()
    received = run.call_args.args[1]
    assert (received["title"], received["caption"]) == ("$price", "*")


def test_a_program_without_a_console_trains_and_saves(monkeypatch, tmp_path):
    """Under pythonw the standard streams are None."""
    for stream in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(sys, stream, None)
    run = mv.train(mv.Dataset([[0, 0], [1, 1]], [0, 1]), hidden=[2], epochs=3, every=1)
    assert mv.Scene(run, size=(401, 400)).save(tmp_path / "a.mp4").frames == 4


def test_threads_are_used_where_blas_cannot_be_seen(monkeypatch):
    unseen = machine.ThreadpoolController().select(internal_api="accelerate")
    monkeypatch.setattr(machine, "_blas", lambda: unseen)
    monkeypatch.setattr(os, "cpu_count", lambda: 10)
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    assert machine.blas_threads() == 10
    with machine.one_blas_thread():
        assert machine.blas_threads() == 1
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "2")
    assert machine.blas_threads() == 2


def test_the_last_resort_font_of_macos_is_passed_over(monkeypatch):
    manager = font_manager.fontManager
    listed = font_manager.FontEntry(manager.ttflist[0].fname, name=".LastResort")
    monkeypatch.setattr(manager, "ttflist", [listed, *manager.ttflist])
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: ["/System/LastResort.otf"])
    monkeypatch.setattr(manager, "addfont", raising(TypeError("argument of type 'NoneType'")))
    names = {font.name for font in text._installed.__wrapped__()}
    assert "DejaVu Sans" in names and ".LastResort" not in names


@pytest.mark.parametrize(("processor", "newest"), [("x86_64", False), ("arm64", True)])
def test_intel_macs_get_a_numba_that_has_a_wheel(processor, newest):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    system = {"sys_platform": "darwin", "platform_machine": processor}
    numba = [need for need in map(Requirement, listed) if need.name == "numba"]
    applying = [need for need in numba if not need.marker or need.marker.evaluate(system)]
    assert all("0.63.0" in need.specifier for need in applying) == newest


def test_a_figure_is_of_the_class_that_other_libraries_look_for():
    figure = mv.Scene(awkward("curve"), size=(400, 400)).figure()
    assert type(figure) is Figure
    assert pickle.loads(pickle.dumps(figure))._repr_png_() == figure._repr_png_()
