"""What the model predicts for each real row of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.table.dot_stacks import DotStacks
from mlpviz.panels.table.target_scatter import TargetScatter
from mlpviz.panels.view import View
from mlpviz.style.look import Look
from mlpviz.style.slot import Slot


@dataclass(frozen=True)
class Predictions(BasePanel):
    """The model's prediction for each real row. It is exact for any number of features.

    With classes, each row is a dot, placed by the chance that the model gives it, and the rows are
    grouped into lanes. With a numeric target, the targets and the predictions are drawn against
    the columns that matter most. The name of this panel is "predictions".

    Parameters
    ----------
    group_by
        One or two columns to group the rows by. By default, the Scene's setting is used. Without
        that, they are the columns that the model relies on most.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Predictions(group_by=["x1"])])
    """

    group_by: Sequence[str] | None = None

    name, alt = "predictions", "the model's prediction for each row"
    shows_points = shows_rows = True
    needs_one_shape = False

    def check(self, view: View) -> None:
        asked = self.option("group_by", view) or ()
        if not len(asked) == len({*map(view.data.feature_index, asked)}) <= 2:
            raise MlpvizError(
                f"{option('group_by')} takes one or two different columns; got {listing(asked)}."
            )

    def caption(self, view: View) -> str:
        return self._chart(view).caption()

    def notes(self, views: Sequence[View]) -> list[str]:
        return [*self._chart(views[0]).notes(), *views[0].gap_notes()]

    def details(self, views: Sequence[View]) -> list[str]:
        return [self._chart(views[0]).detail()]

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        return {"classes"} if self._chart(view).needs_legend(slot) else set()

    def label_width(self, view: View, look: Look) -> float:
        return self._chart(view).label_width(look)

    def height(self, view: View, look: Look) -> float:
        return self._chart(view).least_height(look)

    def mount(self, slot: Slot, view: View) -> Update:
        return self._chart(view).mount(slot.under_title("Predictions", -slot.margin), self.name)

    def _chart(self, view: View) -> DotStacks | TargetScatter:
        return (DotStacks if view.class_names else TargetScatter)(
            view, self.option("group_by", view)
        )
