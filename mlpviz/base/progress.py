"""Progress bars and notices. Both go to standard error, and only warnings show by default."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("mlpviz")

_PATIENCE_SECONDS = 0.4


def in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


@contextmanager
def progress(
    label: str, total: float, unit: str, quiet: bool = False
) -> Iterator[Callable[[float], object]]:
    """Yield a function that takes the amount done so far. Quick jobs show no bar."""
    if quiet or not (in_notebook() or sys.stderr.isatty()):
        yield lambda done: None
        return
    from tqdm import tqdm

    # A text bar needs no widgets, and on standard output a notebook does not paint it red.
    with tqdm(
        total=total,
        desc=label,
        file=sys.stdout if in_notebook() else sys.stderr,
        leave=False,
        delay=_PATIENCE_SECONDS,
        ncols=78,
        nrows=24,  # A terminal that reports no size, as in some containers, would hide the bar.
        bar_format="{desc} {bar} {n:,.0f}/{total:,.0f} " + unit + ", {remaining} left",
    ) as bar:
        yield lambda done: bar.update(done - bar.n)
