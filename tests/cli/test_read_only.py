"""Folders that really cannot be written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import mlpviz as mv

# Root may write anywhere, unless it gives that up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def command(line, folder, **environment):
    return subprocess.run(
        [*AS_A_USER, sys.executable, "-m", "mlpviz", *line.split()],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def test_a_read_only_output_folder_is_named_before_training(tmp_path):
    (tmp_path / "locked").mkdir(mode=0o500)
    done = command("render xor --epochs 1000000000 -o locked/a.mp4", tmp_path)
    assert done.returncode == 1
    assert "locked: Permission denied" in done.stderr


def test_a_read_only_package_compiles_once_into_the_users_cache(tmp_path):
    package = tmp_path / "site" / "mlpviz"
    shutil.copytree(Path(mv.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder, _, _ in os.walk(package):
        Path(folder).chmod(0o555)
    places = {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    first, second = (command("train xor -o run.npz", tmp_path, **places) for _ in range(2))
    assert "Compiling" in first.stderr
    assert (second.returncode, second.stderr) == (0, "")
    assert "4 of 4" in second.stdout
    assert not list(package.rglob("__pycache__"))
