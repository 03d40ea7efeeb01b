"""Measure mlpviz against baselines in the same run, and print a Markdown table.

    python scripts/benchmark.py [GROUP ...]

The groups are listed in GROUPS below. It needs the test extras, a quiet machine, and about
an hour for everything.
"""

import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    arrays,
    commands,
    drawing,
    embedding,
    features,
    findings,
    photos,
    pieces,
    playground,
    plotting,
    processes,
    recording,
    scale,
    sweeps,
    training,
)

GROUPS = {
    "drawing": drawing.measure,
    "kinds": drawing.measure_kinds,
    "arrays": arrays.measure,
    "embedding": embedding.measure,
    "photos": photos.measure,
    "pieces": pieces.measure,
    "playground": playground.measure,
    "plotting": plotting.measure,
    "training": training.measure,
    "recording": recording.measure,
    "findings": findings.measure,
    "sweeps": sweeps.measure,
    "processes": processes.measure,
    "commands": commands.measure,
    "features": features.measure,
    "scale": scale.measure,
}


def main(names: list[str]) -> None:
    if not set(names) <= GROUPS.keys():
        sys.exit(__doc__)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Work | mlpviz | Baseline | Result | Goal |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in names or GROUPS:
            for row in GROUPS[name](Path(folder)):
                print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
