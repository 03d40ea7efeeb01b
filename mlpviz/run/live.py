"""One notebook output that is redrawn in place while a model trains."""

import time
from collections.abc import Callable
from typing import Any

import mlpviz
from mlpviz.base.progress import in_notebook, log
from mlpviz.run.run import Run

_SIZE = (640, 640)
_LEAST_PAUSE_SECONDS = 0.5
_PAUSE_PER_DRAWING = 3  # So that drawing takes at most a quarter of the time.


class LiveView:
    """A notebook output that shows a run while it grows.

    `live=True` makes one for you in `train`, `record_fit` and Recorder.

    Parameters
    ----------
    run_so_far : function
        A function without arguments that returns the Run as it stands.

    Examples
    --------
    >>> recorder = mv.Recorder(mv.datasets.load("xor"))
    >>> view = mv.LiveView(lambda: recorder.run)
    >>> view.tick()  # doctest: +SKIP
    """

    def __init__(self, run_so_far: Callable[[], Run]) -> None:
        self._run_so_far = run_so_far
        self._output: Any = None
        self._next_drawing = 0.0
        if not in_notebook():
            log.warning("live=True shows training only in a notebook.")
            self._next_drawing = float("inf")

    def tick(self) -> None:
        """Redraw the output, unless it was drawn a moment ago.

        Call this as often as you like. The output is drawn once more when the cell ends.
        """
        started = time.monotonic()
        if started >= self._next_drawing:
            self._draw()
            pause = _PAUSE_PER_DRAWING * (time.monotonic() - started)
            self._next_drawing = time.monotonic() + max(pause, _LEAST_PAUSE_SECONDS)

    def _draw(self, is_final: bool = False) -> None:
        from IPython.core.getipython import get_ipython
        from IPython.display import Pretty, display

        run = self._run_so_far()
        title = None if is_final else "Training"  # It is too early for a verdict.
        ends = run.keeping(sorted({0, len(run) - 1}))
        figure = (
            Pretty(run.mismatch)
            if run.mismatch
            else mlpviz.Scene(ends, size=_SIZE, title=title).figure()
        )
        if self._output is None:
            self._output = display(figure, display_id=True)
            shell: Any = get_ipython()
            self._events = shell.events
            self._events.register("post_run_cell", self._finish)
        else:
            self._output.update(figure)

    def _finish(self, result: object) -> None:
        self._events.unregister("post_run_cell", self._finish)
        self._draw(is_final=True)
        self._output, self._next_drawing = None, 0.0
