"""What the model predicts for each real row of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.table import dot_stacks, lane_chart, target_scatter
from mlpviz.panels.table.columns import gap_notes
from mlpviz.panels.table.lanes import lanes_of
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
    shows_points = shows_rows = marks_mistakes = True
    needs_one_shape = False

    def check(self, view: View) -> None:
        asked = self.option("group_by", view) or ()
        if not len(asked) == len({*map(view.data.feature_index, asked)}) <= 2:
            raise MlpvizError(
                f"{option('group_by')} takes one or two different columns; got {listing(asked)}."
            )

    def caption(self, view: View) -> str:
        if not view.class_names:
            return "Each dot is a row, at the height of its true value."
        each, total = dot_stacks.rows_per_dot(view), view.points.total
        subject = f"one of {total:,} rows" if each == 1 else f"about {each:,} of {total:,} rows"
        if len(view.class_names) > 2:
            return f"Each dot is {subject}. The further right, the better the answer."
        return f"Each dot is {subject}, in the colour of its true class."

    def notes(self, views: Sequence[View]) -> list[str]:
        view, notes = views[0], []
        if view.class_names:
            if (each := dot_stacks.rows_per_dot(view)) > 1:
                notes.append(f"1 dot is about {each:,} rows")
            if len(view.class_names) > 2 and view.shows("mistakes"):
                notes.append("Outlined dots are wrong")
            return notes + gap_notes(view)
        if not view.points.is_complete:
            notes.append(f"{len(view.points):,} of {view.points.total:,} rows drawn")
        if view.shows("mistakes"):
            notes += _miss_notes(view)
        if far := int(view.is_far.sum()):
            notes.append(f"{words.count(far, 'far row')} left out")
        if view.points.filled[:, [facet.column for facet in self._facets(view)]].any():
            notes.append("Rows with a gap on an axis are not drawn there")
        return notes + gap_notes(view)

    def details(self, views: Sequence[View]) -> list[str]:
        view = views[0]
        if not view.class_names:
            names = (view.data.feature_names[facet.column] for facet in self._facets(view))
            return [f"Targets and predictions are drawn against {listing(dict.fromkeys(names))}."]
        names = (split.name for split in lanes_of(view, self.option("group_by", view)).splits)
        return [f"The rows are grouped by {' and '.join(names) or 'their true class'}."]

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        """The classes are named in their colours, on their sides or on their lanes."""
        count, is_grouped = len(view.class_names), bool(self.option("group_by", view))
        has_lanes = not is_grouped and count <= lane_chart.most_lanes(slot)
        is_named = (count == 2 or has_lanes) and view.theme.name != "print"
        return set() if is_named or not count else {"classes"}

    def label_width(self, view: View, look: Look) -> float:
        if not view.class_names:
            return target_scatter.label_width(view, look)
        return lane_chart.label_width(view, look, lanes_of(view, self.option("group_by", view)))

    def mount(self, slot: Slot, view: View) -> Update:
        slot = slot.under_title("Predictions", -slot.margin)
        if not view.class_names:
            return target_scatter.mount_target_scatter(slot, view, self._facets(view), self.name)
        asked = self.option("group_by", view)
        return dot_stacks.mount_dot_stacks(
            slot, view, lanes_of(view, asked), bool(asked), self.name
        )

    def _facets(self, view: View) -> list[target_scatter.Facet]:
        group_by = self.option("group_by", view)
        return view.cached(("facets", group_by), lambda: target_scatter.facets_of(view, group_by))


def _miss_notes(view: View) -> list[str]:
    miss, form = words.rounded(target_scatter.large_miss(view)), view.data.target_format
    above = f"over {miss} times" if form.is_log else f"over {form.with_unit(miss)} above"
    colors = [f"Blue: {above} its prediction", "Orange: as far below"]
    if view.picture.colors or view.theme.name == "print":
        colors = [f"Marked: {above} its prediction, or as far below"]
    return [*colors, "Stems: the largest misses"]
