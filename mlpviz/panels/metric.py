"""Any one of a run's metrics over time, such as a number that the user logged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from mlpviz.base.errors import unknown
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.chart import mount_chart, series_of
from mlpviz.panels.parts.curves import Curve, own_curves
from mlpviz.panels.view import View
from mlpviz.run.run import Run
from mlpviz.style.slot import Slot


@dataclass(frozen=True)
class Metric(BasePanel):
    """The series `run.metrics[metric]`, beside its `test_` or `val_` twin if it has one."""

    metric: str

    name, alt, shape = "metric-NAME", "a metric over time", "strip"
    joins_runs = True

    @classmethod
    def named(cls, name: str) -> Self | None:
        return cls(name.removeprefix("metric-")) if name.startswith("metric-") else None

    def check(self, view: View) -> None:
        self._name_in(view.run)

    def mount(self, slot: Slot, view: View) -> Update:
        show = self.mount_runs(slot, own_curves(view))
        return lambda frame: show(frame.epoch)

    def mount_runs(self, slot: Slot, curves: Sequence[Curve]) -> Callable[[float], None]:
        series = [found for c in curves for found in series_of([c], self._name_in(c.run))]
        name = self._name_in(curves[0].run)
        return mount_chart(slot, series, name, name, f"metric-{self.metric}")

    def _name_in(self, run: Run) -> str:
        """A typed panel name has lost its letter case and its underscores."""
        typed = {name.lower().replace("_", "-"): name for name in run.metrics}
        if self.metric not in run.metrics and self.metric not in typed:
            raise unknown("metric", self.metric, run.metrics)
        return self.metric if self.metric in run.metrics else typed[self.metric]
