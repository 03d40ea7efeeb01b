"""The weights that the two tutorials publish."""

from pathlib import Path

import mlpviz as mv

FOLDER = Path(__file__).parents[2] / "gallery" / "weights"


def published(name):
    return mv.Network.load(FOLDER / f"{name}.json")
