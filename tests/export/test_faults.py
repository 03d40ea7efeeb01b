"""Each failure is one error, and leaves the earlier file whole and nothing else behind."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlpviz.base.errors import MlpvizError
from mlpviz.export import video
from tests.export.films import FILES, NAMES, film_of, picture, snapshots_in, write

VIDEOS = FILES[:2]


@pytest.fixture
def processes(monkeypatch):
    """Every process that the test starts. All must have ended, and been waited for."""
    started = []

    class Watched(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Watched)
    yield started
    assert all(process.returncode is not None for process in started)
    assert not any(thread.name.startswith("mlpviz") for thread in threading.enumerate())


@pytest.fixture
def earlier(tmp_path, name, processes):
    """The path of a finished film, which must be untouched when the test ends."""
    write(film_of(3), tmp_path / name)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    yield tmp_path / name
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def film_that(act, at=20):
    def paint(number, size):
        if number == at:
            act()
        return picture(number, size)

    return film_of(60, paint=paint)


@pytest.mark.parametrize("at", [6, 20, 59])
@pytest.mark.parametrize("name", VIDEOS)
def test_the_encoder_is_killed(earlier, processes, at):
    with pytest.raises(
        MlpvizError, match=rf"Could not write .*{earlier.name}: (ffmpeg stopped|the file)"
    ):
        write(film_that(lambda: processes[-1].kill(), at), earlier)


@pytest.mark.parametrize("name", VIDEOS)
def test_the_encoder_succeeds_with_frames_missing(earlier, monkeypatch):
    append, skips = video._append, iter([True])
    monkeypatch.setattr(video, "_append", lambda *given: next(skips, False) or append(*given))
    with pytest.raises(MlpvizError, match="holds 9 of 10 frames"):
        write(film_of(10), earlier, fps=30)


@pytest.mark.parametrize("name", VIDEOS)
def test_the_encoder_does_not_start(earlier, monkeypatch):
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(earlier.with_name("missing")))
    with pytest.raises(MlpvizError, match="ffmpeg did not start"):
        write(film_of(3), earlier)


@pytest.mark.parametrize("name", NAMES)
def test_ctrl_c(earlier, ctrl_c_works):
    with pytest.raises(KeyboardInterrupt):
        write(film_that(lambda: signal.raise_signal(signal.SIGINT), at=21), earlier)


@pytest.mark.parametrize("name", NAMES)
def test_an_error_in_drawing_passes_through(earlier):
    with pytest.raises(ZeroDivisionError):
        write(film_that(lambda: 1 / 0, at=21), earlier)


def run_python(code, config, **options):
    start = "from tests.export.films import *\nfrom mlpviz.base.errors import MlpvizError\n"
    command = [sys.executable, "-B", "-c", start + code]
    return subprocess.run(command, cwd=config.rootpath, capture_output=True, text=True, **options)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("name", NAMES)
def test_a_full_disk(earlier, pytestconfig):
    code = f"""
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))
try:
    write(film_of(40, paint=busy_picture), {str(earlier)!r})
except MlpvizError as error:
    print(error)
"""
    done = run_python(code, pytestconfig)
    assert (done.stderr, done.stdout.count("\n")) == ("", 1)
    assert done.stdout.startswith(f"Could not write {earlier}: ")
    assert "File too large" in done.stdout


def test_no_ffmpeg_on_path(tmp_path, pytestconfig):
    path = tmp_path / "film.mp4"
    run_python(f"write(film_of(3), {str(path)!r})", pytestconfig, env={"PATH": ""}, check=True)
    assert snapshots_in(path) == [0, 1, 2]


@pytest.mark.parametrize("name", FILES)
def test_two_renders_to_one_path(tmp_path, processes, name):
    both_under_way = threading.Barrier(2, timeout=60)

    def render(first):
        def paint(number, size):
            if number == 11:
                both_under_way.wait()
            return picture(first + number, size)

        return write(film_of(30, paint=paint), tmp_path / name)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(render, [0, 100]))
    assert list(tmp_path.iterdir()) == [tmp_path / name]
    assert snapshots_in(tmp_path / name) in (list(range(30)), list(range(100, 130)))
