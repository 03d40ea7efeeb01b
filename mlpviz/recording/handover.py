"""Carry a run out of a process that a trainer has started, and back to the user's own."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path

from mlpviz.run.run import Run, load


class Handover:
    """A private folder of runs, which every copy of a recorder can reach."""

    def __init__(self) -> None:
        self._home, self._folder, self._seen = os.getpid(), Path(tempfile.mkdtemp("-mlpviz")), 0
        weakref.finalize(self, _remove, self._home, self._folder)

    @property
    def is_away(self) -> bool:
        return os.getpid() != self._home

    def send(self, run: Run) -> None:
        self._seen += 1
        run.save(self._folder / f"{self._seen}.npz")

    def receive(self) -> Run | None:
        """The latest run that another process has sent, once."""
        if (sent := len(list(self._folder.glob("[0-9]*.npz")))) <= self._seen:
            return None
        self._seen = sent
        return load(self._folder / f"{sent}.npz")


def _remove(home: int, folder: Path) -> None:
    if os.getpid() == home:
        shutil.rmtree(folder, ignore_errors=True)
