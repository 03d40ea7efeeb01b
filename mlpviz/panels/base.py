"""What a panel is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import PictureSettings, parsed
from mlpviz.data.task import Task
from mlpviz.panels.parts.curves import Curve
from mlpviz.panels.view import Frame, View
from mlpviz.style.look import Look
from mlpviz.style.slot import Box, Slot

Update = Callable[[Frame], object]
Moment = TypeVar("Moment")  # A frame, its position, or an epoch.


@runtime_checkable
class Panel(Protocol):
    """Anything with this method can go in `Scene(panels=...)`."""

    def mount(self, slot: Slot, view: View) -> Update:
        """Create the axes and artists once, and return a function that updates them for a frame.

        Frames may come in any order.
        """


class Tiles(NamedTuple):
    """How a panel of small tiles would fill a box."""

    size: tuple[float, float]
    tile_side: float  # The square root of a tile's area.
    empty_cells: int
    is_complete: bool  # Whether there is a legible tile for all that it could show.


class BasePanel:
    """A panel that tells the figure about itself. Subclass it, and define `mount`.

    A subclass that is a dataclass holds its own options. One that is named like a picture setting
    is checked as that setting, and where it is None the Scene's is used.
    """

    name: ClassVar[str] = "custom"  # As typed in `panels`.
    alt: ClassVar[str] = "a custom panel"  # It follows "It shows" in the alt text.
    # "plane" takes the plane's aspect, "strip" is wide and low, and "tiles" joins the lead.
    shape: ClassVar[Literal["box", "plane", "strip", "tiles"]] = "box"
    shows_points: ClassVar[bool] = False  # The legend names the classes.
    rings_wrong: ClassVar[bool] = False  # The legend explains the rings.
    yields_caption: ClassVar[bool] = False  # Tiles beside it need the caption more.
    joins_runs: ClassVar[bool] = False  # In a comparison, `mount_runs` draws one for all.
    has_camera: ClassVar[bool] = False  # It follows `camera` and `orbit`.
    widens_plane: ClassVar[bool] = True  # To fill its box, it may show more of the plane.
    widest: ClassVar[float] = 2.1  # The greatest aspect that it can fill.
    needs_data: ClassVar[bool] = True
    needs_network: ClassVar[bool] = True
    needs_training: ClassVar[bool] = False  # It follows a run over its epochs.
    needs_one_shape: ClassVar[bool] = True  # It follows neurons, so the layers must not change.
    needs_task: ClassVar[type[Task] | None] = None  # If it can show only one kind of task.

    def __post_init__(self) -> None:
        for name in self.option_names():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, parsed(name, value))

    @classmethod
    def named(cls, name: str) -> Self | None:
        """The panel that a typed name stands for, if it is of this class."""
        return cls() if name == cls.name else None

    @classmethod
    def option_names(cls) -> list[str]:
        own = getattr(cls, "__dataclass_fields__", ())
        return [name for name in PictureSettings.names() if name in own]

    def option(self, name: str, view: View) -> Any:
        """Its own value of a picture setting, or else the Scene's."""
        own = getattr(self, name, None)
        return getattr(view.picture, name) if own is None else own

    def suits(self, task: Task) -> bool:
        """Whether it can show a run with this task."""
        return self.needs_task is None or isinstance(task, self.needs_task)

    def check(self, view: View) -> None:
        """Refuse a run that this panel cannot show."""

    def caption(self, view: View) -> str:
        """A sentence on how to read the panel, for the foot of the figure."""
        return ""

    def notes(self, views: Sequence[View]) -> list[str]:
        """What a reader must know to trust the panel. These are never dropped for lack of room."""
        return []

    def uses_plane(self, view: View) -> bool:
        """Whether it draws on the plotted plane, which the figure then explains."""
        return self.shape == "plane"

    def is_empty(self, view: View) -> bool:
        """Whether it has nothing to show. In a comparison, that run then leaves it out."""
        return False

    def tiles(self, view: View, box: Box, look: Look, aspect: float) -> Tiles:
        """For the shape "tiles": how it would fill a box, beside a plane of this aspect."""
        return Tiles((box.width, box.height), (box.width * box.height) ** 0.5, 0, True)

    def mount(self, slot: Slot, view: View) -> Update:
        raise MlpvizError(f"{type(self).__name__} needs a mount(slot, view) method.")

    def mount_runs(self, slot: Slot, curves: Sequence[Curve]) -> Callable[[float], None]:
        """With `joins_runs`: draw all these runs, and return a function of the epoch."""
        raise MlpvizError(f"{type(self).__name__} needs a mount_runs(slot, curves) method.")


@dataclass(frozen=True)
class PlainPanel(BasePanel):
    """A user's object with only a `mount` method, which gets the defaults for all else."""

    panel: Panel

    def mount(self, slot: Slot, view: View) -> Update:
        return checked_update(self.panel, self.panel.mount(slot, view))


def checked_update(panel: object, update: Update) -> Update:
    if not callable(update):
        raise MlpvizError(f"{type(panel).__name__}.mount must return a function of the frame.")
    return update


def combined(updates: Sequence[Callable[[Moment], object]]) -> Callable[[Moment], None]:
    def update(moment: Moment) -> None:
        for one in updates:
            one(moment)

    return update


def typed_name(name: str) -> str:
    """A name as it is matched within a panel's: without its letter case or underscores."""
    return name.lower().replace("_", "-")
