"""A PNG for each frame, named by a pattern such as frames/%04d.png."""

import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from mlpviz.base.arrays import Array
from mlpviz.base.files import PathLike, prepare
from mlpviz.export.overlap import feed
from mlpviz.export.take import Take
from mlpviz.export.written import Written

_FIELD = re.compile(r"%(0\d)?d(?![a-zA-Z])")  # 50%done.png is an ordinary name.


def is_numbered(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".png" and bool(_FIELD.search(Path(path).name))


def write_numbered(take: Take, frames: Iterable[Array], pattern: Path) -> Written:
    folder = prepare(pattern).parent

    def name(number: int) -> str:
        return _FIELD.sub(lambda field: field[0] % number, pattern.name)

    with TemporaryDirectory(prefix=".mlpviz-", dir=folder) as drafts:

        def add(numbered: tuple[int, Array]) -> None:
            number, frame = numbered
            Image.fromarray(frame).convert("RGB").save(Path(drafts, name(number)), compress_level=3)

        feed(add, enumerate(frames))
        byte_count = sum(draft.stat().st_size for draft in Path(drafts).iterdir())
        for number in range(len(take)):
            Path(drafts, name(number)).replace(folder / name(number))
    # An earlier, longer film left an unbroken run. A number past a gap, like 2024.png, is not ours.
    number = len(take)
    while (stale := folder / name(number)).is_file():
        stale.unlink()
        number += 1
    return Written(pattern, byte_count, take.size, len(take), 0.0)
