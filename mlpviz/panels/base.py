"""What a panel is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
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
    """Any object with a `mount` method, which can then be given in `Scene(panels=...)`.

    Your class does not need to inherit from this one. To give your panel a caption, alt text or
    a shape in the layout, inherit from `BasePanel`.

    Examples
    --------
    >>> class Epoch:
    ...     def mount(self, slot, view):
    ...         text = slot.axes("epoch").text(0.1, 0.5, "")
    ...         return lambda frame: text.set_text(f"Epoch {frame.epoch:g}")
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[Epoch()], size=(400, 400)).figure()
    """

    def mount(self, slot: Slot, view: View) -> Update:
        """Create the panel's axes and artists once, and return a function that updates them.

        Parameters
        ----------
        slot
            The part of the figure that belongs to this panel.
        view
            Everything that is the same in every frame, such as the points and the colours.

        Returns
        -------
        callable
            A function that takes a `Frame` and updates the artists to show it. Frames may come in
            any order, so it must not depend on the frame before.
        """


class Tiles(NamedTuple):
    """How a panel of small tiles would fill a box."""

    size: tuple[float, float]
    tile_side: float  # The square root of a tile's area.
    empty_cells: int
    is_complete: bool  # Whether there is a legible tile for all that it could show.


class BasePanel:
    """A base class for a panel that has its own caption, alt text or shape in the layout.

    Inherit from it, define `mount`, and set any of the attributes below.

    A subclass can be a dataclass whose fields are its options. A field with the name of a picture
    setting, such as `shading`, is checked like that setting. Read it with `option`, which gives the
    Scene's value where the field is None.

    Attributes
    ----------
    name : str
        The panel's name in messages.
    alt : str
        The words that follow "It shows" in the figure's alt text.
    shape : str
        The shape that the layout gives the panel. A "box" can have any shape, a "plane" has the
        shape of the other panels that show input space, and a "strip" is wide and low. A panel of
        "tiles" is placed beside the first panel. A "band" lies under it, with the same width.

    Examples
    --------
    >>> class Mistakes(mv.panels.BasePanel):
    ...     alt, shape = "the number of mistakes", "strip"
    ...
    ...     def caption(self, view):
    ...         return "The number counts the misclassified points."
    ...
    ...     def mount(self, slot, view):
    ...         text = slot.axes("mistakes").text(0.1, 0.5, "")
    ...         return lambda frame: text.set_text(str(frame.wrong.sum()))
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> "the number of mistakes" in mv.Scene(run, panels=[Mistakes()]).alt
    True
    """

    name: ClassVar[str] = "custom"  # As typed in `panels`.
    alt: ClassVar[str] = "a custom panel"  # It follows "It shows" in the alt text.
    shape: ClassVar[Literal["box", "plane", "strip", "tiles", "band"]] = "box"
    shows_points: ClassVar[bool] = False  # So the classes must be named.
    shows_rows: ClassVar[bool] = (
        False  # It draws a table's rows in its own way, with its own notes.
    )
    marks_mistakes: ClassVar[bool] = False  # So the outlines must be explained.
    yields_caption: ClassVar[bool] = False  # If a panel of tiles has a caption, that one is used.
    joins_runs: ClassVar[bool] = False  # In a comparison, `mount_runs` draws all runs in one panel.
    holds_panels: ClassVar[bool] = False  # All that it draws is mlpviz's own panels and words.
    has_camera: ClassVar[bool] = False  # It follows `camera` and `orbit`.
    widens_plane: ClassVar[bool] = True  # To fill its box, it may show more of the plane.
    widest: ClassVar[float] = 2.3  # The greatest ratio of width to height that it can fill.
    least_share: ClassVar[float] = 0.44  # Of a box that it shares with tiles.
    needs_data: ClassVar[bool] = True
    needs_network: ClassVar[bool] = True
    moves: ClassVar[bool] = False  # It changes from frame to frame, even without a network.
    needs_training: ClassVar[bool] = False  # It follows a run over its epochs.
    needs_one_shape: ClassVar[bool] = True  # It is mounted anew wherever the layers change.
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
        """The panel's dataclass fields that have the name of a picture setting."""
        own = {field.name for field in fields(cls)} if is_dataclass(cls) else ()
        return [name for name in PictureSettings.names() if name in own]

    def option(self, name: str, view: View) -> Any:
        """The panel's own value of a picture setting, or the Scene's value if it has none."""
        own = getattr(self, name, None)
        return getattr(view.picture, name) if own is None else own

    @property
    def follows_clock(self) -> bool:
        """Whether it differs from frame to frame."""
        return self.needs_network or self.moves

    def suits(self, task: Task) -> bool:
        """Whether it can show a run with this task."""
        return self.needs_task is None or isinstance(task, self.needs_task)

    def check(self, view: View) -> None:
        """Raise an `MlpvizError` if this panel cannot show the run."""

    def caption(self, view: View) -> str:
        """Give a sentence on how to read the panel, to go under the title.

        Parameters
        ----------
        view
            The run that the panel shows, with its points and colours.

        Returns
        -------
        str
            The sentence, or "" for none. It may be left out of a figure that has too little room.
        """
        return ""

    def notes(self, views: Sequence[View]) -> list[str]:
        """Give the facts that a reader needs in order to trust the panel, such as what it omits.

        Parameters
        ----------
        views
            One view for each run in the figure. Only a comparison has more than one.

        Returns
        -------
        list of str
            A few words for each fact, such as "3 points lie outside". They are written under the
            panel and in the alt text. Unlike the caption, they are always shown.
        """
        return []

    def details(self, views: Sequence[View]) -> list[str]:
        """Sentences for the alt text alone: what a reader can do without, such as the method."""
        return []

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        """What it has no room to explain by itself: its "classes", its "marks", both or neither."""
        return {"classes", "marks"} if self.shows_points else set()

    def uses_plane(self, view: View) -> bool:
        """Whether it draws on the plotted plane, which the figure then explains."""
        return self.shape == "plane"

    def is_empty(self, view: View) -> bool:
        """Whether it has nothing to show. In a comparison, that run then leaves it out."""
        return False

    def label_width(self, view: View, look: Look) -> float:
        """The room that it wants on its left. Bands and the panel above them share the widest."""
        return 0

    def height(self, view: View, look: Look) -> float:
        """For the shape "band": the height that it wants. For the panel above, the least."""
        return 8 * look.text if self.shape == "band" else 0

    def tiles(self, view: View, box: Box, look: Look, aspect: float) -> Tiles:
        """For the shape "tiles": how it would fill a box, beside a plane of this aspect."""
        return Tiles((box.width, box.height), (box.width * box.height) ** 0.5, 0, True)

    def mount(self, slot: Slot, view: View) -> Update:
        """Create the panel's axes and artists once, and return a function that updates them.

        Parameters
        ----------
        slot
            The part of the figure that belongs to this panel.
        view
            Everything that is the same in every frame, such as the points and the colours.

        Returns
        -------
        callable
            A function that takes a `Frame` and updates the artists to show it. Frames may come in
            any order, so it must not depend on the frame before.
        """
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
