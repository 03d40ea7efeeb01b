import errno
from pathlib import Path

import pytest

from mlpviz.base.errors import MlpvizError
from mlpviz.base.files import is_same_file, prepare, replacing, write_text
from tests.cli.shell import contents


@pytest.mark.parametrize(
    ("fault", "seen"),
    [(OSError(errno.ENOSPC, "No space"), MlpvizError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_fault_leaves_the_earlier_file_and_no_draft(fault, seen):
    write_text("a.txt", "earlier")
    with pytest.raises(seen), replacing("a.txt") as draft:
        draft.write_text("half")
        raise fault
    assert contents() == {"a.txt": b"earlier"}


def test_of_two_writers_the_later_to_finish_wins():
    with replacing("a.txt") as slow:
        slow.write_text("slow")
        write_text("a.txt", "quick")
    assert contents() == {"a.txt": b"slow"}


def test_a_link_is_written_through_even_into_a_missing_folder():
    Path("a.txt").symlink_to("site/a.txt")
    assert is_same_file("a.txt", "site/../site/a.txt")
    write_text("a.txt", "new")
    assert Path("a.txt").is_symlink()
    assert Path("site/a.txt").read_text() == "new"


def test_a_folder_that_takes_no_files_is_named(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(MlpvizError, match="the folder disc: Read-only file system"):
        prepare("disc/a.gif")
