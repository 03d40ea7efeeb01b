"""Imports point one way, and heavy libraries stay where they belong."""

import ast
from pathlib import Path

import pytest

import mlpviz

PACKAGE = Path(mlpviz.__file__).parent
CORE = {"base", "data", "network", "run"}
MAY_IMPORT = {
    "base": set(),
    "data": {"base"},
    "datasets": {"base", "data"},
    "network": {"base", "data"},
    "run": CORE,
    "training": CORE,
    "recording": CORE,
    "export": {"base"},
    "look": {"base"},
    "panels": CORE | {"look"},
    "scene": CORE | {"look", "panels", "export"},
    "experiments": CORE | {"training", "scene"},
    "jobs": CORE | {"datasets", "training", "export", "scene", "experiments"},
    "cli": {"base", "datasets", "run", "jobs"},
}


def imports_in(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path.name, f"{node.module}.{alias.name}") for alias in node.names)


def test_every_folder_has_a_rule():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_point_one_way(folder):
    used = {name.split(".")[1] for _, name in imports_in(folder) if name.startswith("mlpviz.")}
    assert used - {folder, "__version__"} <= MAY_IMPORT[folder]


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_only_drawing_imports_matplotlib_and_only_training_numba(folder):
    for file, name in imports_in(folder):
        assert "pyplot" not in name
        if name.startswith("matplotlib"):
            assert folder in ("look", "panels", "scene") or (folder, file) == (
                "export",
                "celluloid_engine.py",
            )
        if name.startswith("numba"):
            assert folder == "training"


def test_every_public_name_loads():
    assert all(getattr(mlpviz, name) for name in dir(mlpviz))
