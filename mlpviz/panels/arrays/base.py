"""What the panels of arrays share: a name, a title, and fonts for the user's words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Generic, Self, TypeVar

import matplotlib
from numpy.typing import ArrayLike

from mlpviz.base.errors import MlpvizError
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.view import View
from mlpviz.style.slot import Slot
from mlpviz.style.text import families_for

Content = TypeVar("Content")


class ArrayPanel(BasePanel, Generic[Content]):
    """A panel of one array. It checks its options once for each run, into its `Content`."""

    values: str | ArrayLike
    labels: bool | Iterable[object] | None
    title: str | None

    moves = True
    needs_data = needs_network = needs_one_shape = False

    def __init__(self, values: str | ArrayLike) -> None:
        """Each subclass is a dataclass, whose first field is this one."""

    def __post_init__(self) -> None:
        if isinstance(self.labels, Iterator):  # The labels are read again for each new layout.
            object.__setattr__(self, "labels", list(self.labels))

    @classmethod
    def named(cls, name: str) -> Self | None:
        kind, _, array = name.partition("-")
        return cls(array) if array and f"{kind.lower()}-NAME" == cls.name else None

    @classmethod
    def option_names(cls) -> list[str]:
        """None of them: a panel's `title` is not the figure's."""
        return []

    @property
    def array_name(self) -> str:
        """The name of the logged array, or nothing for an array that was passed."""
        return self.values if isinstance(self.values, str) else ""

    @property
    def heading(self) -> str:
        return self.array_name if self.title is None else self.title

    @property
    def label(self) -> str:
        """The label of its axes."""
        return self.name.replace("NAME", self.array_name).removesuffix("-")

    @property
    def called(self) -> str:
        """How a message names this panel."""
        return type(self).__name__ + (f"({self.array_name!r})" if self.array_name else "")

    def check(self, view: View) -> None:
        if not isinstance(self.title, str | None):
            raise MlpvizError(f"The title of {self.called} must be text; got {self.title!r}.")
        self._families(view)

    def content(self, view: View) -> Content:
        return view.cached(self, lambda: self.read(view))

    def mount(self, slot: Slot, view: View) -> Update:
        families = tuple(dict.fromkeys([*slot.look.families, *self._families(view)]))
        slot = replace(slot, look=replace(slot.look, families=families))
        with matplotlib.rc_context({"font.family": [*families, "sans-serif"]}):
            return self.draw(slot, view, self.content(view))

    def read(self, view: View) -> Content:
        """Check the array and the options against the run."""
        raise NotImplementedError

    def texts(self, content: Content) -> Sequence[str]:
        """The user's words that it may write, apart from the title."""
        raise NotImplementedError

    def draw(self, slot: Slot, view: View, content: Content) -> Update:
        raise NotImplementedError

    def _families(self, view: View) -> tuple[str, ...]:
        texts = [self.heading, self.array_name, *self.texts(self.content(view))]
        return families_for(texts, view.picture.font)
