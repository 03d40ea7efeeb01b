import numpy as np

from tests.export.films import film_of, picture, read, write


def test_frames_are_exact(tmp_path):
    path = write(film_of(3), tmp_path / "%04d.png").path
    assert np.array_equal(read(path), [picture(number)[..., :3] for number in range(3)])


def test_only_the_earlier_films_frames_are_removed(tmp_path):
    others = {"100% 7.png", "100% 00007.png", "100% 2024.png", "100% 0007.png.bak", "0007.png"}
    for name in others:
        (tmp_path / name).write_text("mine")
    write(film_of(12), tmp_path / "100% %04d.png")
    write(film_of(2), tmp_path / "100% %04d.png")
    assert {file.name for file in tmp_path.iterdir()} == others | {"100% 0000.png", "100% 0001.png"}


def test_a_byte_limit_is_said_not_to_apply(tmp_path):
    result = write(film_of(2), tmp_path / "%d.png", max_bytes="1kB")
    assert result.notes == ["max_bytes does not apply to numbered frames."]
