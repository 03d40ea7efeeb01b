"""The contract that every writer keeps."""

import threading
import weakref

import pytest

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import OutputSettings
from mlpviz.export.save import FILM_SUFFIXES, check_film, is_film
from tests.export.films import (
    FILES,
    NAMES,
    difference,
    film_of,
    number_on,
    numbers_in,
    picture,
    read,
    snapshots_in,
    write,
)


def test_the_contract_covers_every_format():
    assert [name.removeprefix("film") for name in FILES] == list(FILM_SUFFIXES)


@pytest.mark.parametrize("engine", ["imageio", "celluloid"])
@pytest.mark.parametrize("name", NAMES)
def test_each_frame_shows_its_own_snapshot(tmp_path, name, engine):
    path = tmp_path / "new folder" / name
    result = write(film_of(5), path, engine=engine)
    assert snapshots_in(path) == [0, 1, 2, 3, 4]
    assert max(difference(frame, picture(number_on(frame))).mean() for frame in read(path)) < 2
    files = list(path.parent.iterdir())
    assert len(files) == (1 if name in FILES else 5)
    assert result.byte_count == sum(file.stat().st_size for file in files)
    assert (result.path, result.size, result.frames, result.notes) == (path, (176, 160), 5, [])
    assert not any(tmp_path.name.encode() in file.read_bytes() for file in files)


@pytest.mark.parametrize("name", NAMES)
def test_130_frames_then_5_then_1_to_the_same_path(tmp_path, name):
    for count in (130, 5, 1):
        write(film_of(count), tmp_path / name, fps=30)
        assert numbers_in(tmp_path / name) == list(range(count))


@pytest.mark.parametrize("size", [(600, 600), (820, 700), (1920, 1080)])
@pytest.mark.parametrize("name", NAMES)
def test_exact_size_and_upright(tmp_path, name, size):
    write(film_of(2, size), tmp_path / name, fps=30)
    last = read(tmp_path / name)[-1]
    assert last.shape == (size[1], size[0], 3)
    assert difference(last, picture(1, size)).mean() < 2


@pytest.mark.parametrize("name", NAMES[1:])
def test_odd_sizes_are_kept_where_the_format_allows(tmp_path, name):
    assert write(film_of(3, (177, 161)), tmp_path / name, fps=30).notes == []
    assert [frame.shape for frame in read(tmp_path / name)] == [(161, 177, 3)] * 3


@pytest.mark.parametrize("name", NAMES)
def test_a_film_in_which_nothing_moves(tmp_path, name):
    write(film_of(4, paint=lambda n, size: picture(7, size)), tmp_path / name, fps=30)
    assert numbers_in(tmp_path / name) == [7] * 4


@pytest.mark.parametrize("engine", ["imageio", "celluloid"])
@pytest.mark.parametrize("name", NAMES)
def test_frames_are_drawn_on_the_calling_thread_and_let_go(tmp_path, name, engine):
    drawn, alive, threads = [], [], set()

    def paint(number, size):
        frame = picture(number, size)
        drawn.append(weakref.ref(frame))
        alive.append(sum(reference() is not None for reference in drawn))
        threads.add(threading.current_thread())
        return frame

    write(film_of(40, paint=paint), tmp_path / name, engine=engine)
    assert max(alive) <= 12
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("name", ["-a.mp4", "xor:1.mp4", "50%d é.MP4", "-a.GIF", "a'b\".webm"])
def test_awkward_names(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write(film_of(3), name)
    assert [file.name for file in tmp_path.iterdir()] == [name]
    assert snapshots_in(tmp_path / name) == [0, 1, 2]


def test_which_paths_are_films():
    assert all(map(is_film, ["a.mp4", "A.WebM", "a.HTML", "frames/%04d.png", "f_%d.PNG"]))
    assert not any(map(is_film, ["a.png", "a.svg", "mp4", "50%done.png", "%d/a.png", "%d.svg"]))


@pytest.mark.parametrize(
    ("name", "size", "count", "settings", "words"),
    [
        ("a.mp4", (200, 200), None, {"fps": 5, "duration": 2}, "duration or fps, not both"),
        ("a.webp", (16_384, 200), None, {}, "side of WebP is past the limit of 16,383"),
        ("a.gif", (5_000, 5_000), None, {}, "25,000,000 pixels is past the limit"),
        ("%d.png", (200, 200), 10_001, {}, "10,001 frames is past the limit of 10,000"),
        ("a.gif", (200, 200), 0, {}, "no frames"),
        ("a.gif", (200, 200), None, {"max_bytes": 2}, "Give a unit"),
        ("a.mp5", (200, 200), None, {}, "Did you mean '.mp4'"),
        ("file/a.mp4", (200, 200), None, {}, "Cannot write in the folder"),
    ],
)
def test_refusals_come_before_any_work(tmp_path, name, size, count, settings, words):
    (tmp_path / "file").touch()
    with pytest.raises(MlpvizError, match=words):
        check_film(tmp_path / name, size, count, OutputSettings(**settings))
