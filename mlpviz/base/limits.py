"""The sizes past which a job is refused before it starts."""

from typing import NamedTuple

from mlpviz.base.errors import MlpvizError


class Limit(NamedTuple):
    """The most of something that a job may have."""

    most: int
    unit: str
    remedy: str

    def check(self, count: int) -> None:
        if count > self.most:
            raise MlpvizError(
                f"{count:,} {self.unit} is past the limit of {self.most:,}. {self.remedy}"
            )


ROWS = Limit(2_000_000, "rows", "Use a sample of the rows.")
COLUMNS = Limit(3_072, "feature columns", "Keep fewer columns.")
CELLS = Limit(200_000_000, "values (rows × columns)", "Use fewer rows or columns.")
CLASSES = Limit(50, "classes", "Keep fewer classes, or merge the rare ones.")
CATEGORIES = Limit(100, "categories", "Leave the column out, or merge its rare values.")
BYTES = Limit(2_000_000_000, "bytes in a table, unpacked", "Use fewer rows or columns.")
IMAGE_PIXELS = Limit(80_000_000, "pixels in an image file", "Save a smaller copy of it.")
LAYERS = Limit(32, "hidden layers", "Use fewer layers.")
WIDTH = Limit(4_096, "neurons in a layer", "Use narrower layers.")
PARAMETERS = Limit(5_000_000, "parameters", "Use fewer or narrower layers.")
FRAMES = Limit(10_000, "frames", "Take snapshots less often.")
STORED_VALUES = Limit(
    400_000_000, "stored values (snapshots × the size of each)", "Take snapshots less often."
)
LOGGED = Limit(100, "logged names", "Log fewer, and keep the step out of their names.")
ARRAY_VALUES = Limit(
    3_200_000, "values in one snapshot's arrays", "Log a sample of the rows, or smaller images."
)
CHAPTERS = Limit(100, "chapters", "Make several stories.")
CAPTIONS = Limit(200, "captions in one scene", "Use fewer captions, or use chapters.")
TRIALS = Limit(100_000, "trainings in one sweep", "Use fewer seeds or settings.")
PIXELS = Limit(4_096 * 4_096, "pixels", "Choose a smaller size, such as 3840x2160.")
