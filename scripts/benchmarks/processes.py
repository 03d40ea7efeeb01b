"""Whole commands, each as a new process."""

import statistics
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import tutorial
from benchmarks.measuring import MLPVIZ, Row, duration, faster, process, within

_RECIPE = (
    "--optimizer sgd --batch-size 1 --no-shuffle --lr 0.001 --weight-decay 0 --epochs 2000 "
    "--every 50 -o pets.mp4"
)


def measure(folder: Path) -> Iterator[Row]:
    def median(command: Sequence[object], rounds: int) -> float:
        return statistics.median(process(command, folder).seconds for _ in range(rounds))

    job = [*MLPVIZ, "render", "pets", "--weights", tutorial.START, *_RECIPE.split()]
    process(job, folder)
    by_hand = median([sys.executable, tutorial.__file__, "by-hand.mp4"], 3)
    yield faster(
        "The first tutorial's whole job", median(job, 5), by_hand, "NumPy and celluloid", 10
    )

    bare = median([sys.executable, "-c", "import click"], 15)
    yield within("`mlpviz --help`", median([*MLPVIZ, "--help"], 15), bare, "Python and click", 3)

    train = [*MLPVIZ, "train", "xor", "-o", "run.npz"]
    cold, warm = (process(train, folder, env={"NUMBA_CACHE_DIR": "numba"}) for _ in range(2))
    seconds = cold.seconds - warm.seconds
    is_told = "Compiling" in cold.output and "Compiling" not in warm.output
    yield Row(
        "First training after install",
        duration(cold.seconds),
        f"the second: {duration(warm.seconds)}",
        f"{duration(seconds)} of compiling",
        "under 10 s, with a message",
        seconds < 10 and is_told,
    )
