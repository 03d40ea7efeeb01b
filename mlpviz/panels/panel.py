"""What a panel is."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Protocol, TypeVar, runtime_checkable

from mlpviz.look.slot import Slot
from mlpviz.panels.frame import Frame
from mlpviz.panels.view import View

Update = Callable[[Frame], object]
Moment = TypeVar("Moment")  # A frame, its position, or an epoch.


@runtime_checkable
class Panel(Protocol):
    """Anything with this method can go in `Scene(panels=...)`."""

    def mount(self, slot: Slot, view: View) -> Update:
        """Create the axes and artists once, and return a function that updates them for a frame.

        Frames may come in any order.
        """


class Standard:
    """What the built-in panels tell the figure around them."""

    name: ClassVar[str]
    shows_plane: ClassVar[bool] = False  # It takes the plane's aspect, and the plane is explained.
    shows_points: ClassVar[bool] = False  # The legend names the classes.
    rings_wrong: ClassVar[bool] = False
    needs_data: ClassVar[bool] = True
    needs_network: ClassVar[bool] = True

    def check(self, view: View) -> None:
        """Refuse a run that this panel cannot show."""

    def caption(self, view: View) -> str:
        """A sentence on how to read the panel, for the foot of the figure."""
        return ""

    def mount(self, slot: Slot, view: View) -> Update:
        raise NotImplementedError


def together(updates: Sequence[Callable[[Moment], object]]) -> Callable[[Moment], None]:
    def update(moment: Moment) -> None:
        for one in updates:
            one(moment)

    return update
