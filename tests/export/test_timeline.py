"""Films with chapters and captions, read back from every format."""

import re
import subprocess
from itertools import groupby

import imageio_ffmpeg
import pytest
from playwright.sync_api import expect

from mlpviz import MlpvizError
from mlpviz.export.timeline import ChapterMark, Cue
from tests.export.browsers import is_in_view, pixels, scrolls_sideways
from tests.export.films import (
    busy_picture,
    delays_in,
    film_of,
    number_on,
    numbers_in,
    seconds_of,
    write,
)

AWKWARD = "a=b; #1 \\ <b>é</b> {{x}} \\"
CHAPTERS = [
    ChapterMark("First", range(20), 1, {}),
    ChapterMark(AWKWARD, range(20, 30), 1, {"duration": 2.0, "hold": 0.5}),
]
CUES = [Cue("Wait here", range(5, 12), 5, 2), Cue("a --> b & <i>c</i>", range(22, 30), 22, 1)]
# The seconds on each frame, worked out by hand.
SECONDS = (
    dict.fromkeys(range(20), 0.05) | dict.fromkeys(range(20, 30), 0.2) | {5: 2, 22: 1, 29: 0.7}
)


def story(**about):
    return film_of(30, title="The whole", chapters=CHAPTERS, cues=CUES, **about)


def seconds_by_frame(path):
    numbers = numbers_in(path)
    if path.suffix in (".gif", ".webp"):
        return {n: delay / 1000 for n, delay in zip(numbers, delays_in(path), strict=True)}
    each = seconds_of(path) / len(numbers)
    return {number: each * len(list(copies)) for number, copies in groupby(numbers)}


def through_ffmpeg(path, form):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", str(path), "-f", form, "-"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif", ".webp"])
def test_each_frame_lasts_as_long_as_its_chapter_and_caption_ask(tmp_path, suffix):
    written = write(story(), tmp_path / f"film{suffix}")
    assert seconds_by_frame(written.path) == pytest.approx(SECONDS, abs=0.011)
    assert written.seconds == pytest.approx(sum(SECONDS.values()), abs=0.011)


def test_ffmpeg_reads_the_chapters_and_the_captions_as_they_were_given(tmp_path):
    path = write(story(), tmp_path / "film.mp4").path
    found = re.findall(
        r"TIMEBASE=1/(\d+)\nSTART=(\d+)\nEND=(\d+)\ntitle=(.*)", through_ffmpeg(path, "ffmetadata")
    )
    chapters = [
        (int(a) / int(base), int(b) / int(base), re.sub(r"\\(.)", r"\1", title).strip())
        for base, a, b, title in found
    ]
    assert chapters == [(0, 2.95, "First"), (2.95, 6.25, AWKWARD)]
    assert through_ffmpeg(tmp_path / "film.vtt", "srt").split("\n\n")[0].splitlines()[1:] == [
        "00:00:00,250 --> 00:00:02,550",
        "Wait here",
    ]
    ending = "00:00:03.350 --> 00:00:06.250\na --&gt; b &amp; &lt;i&gt;c&lt;/i&gt;\n"
    assert (tmp_path / "film.vtt").read_text().endswith(ending)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["film.mp4", "film.vtt"]


@pytest.mark.parametrize("limits", [{"max_bytes": "50kB"}, {"duration": 0.05}])
def test_a_film_that_drops_frames_keeps_those_with_captions_and_their_time(tmp_path, limits):
    found = seconds_by_frame(write(story(paint=busy_picture), tmp_path / "a.gif", **limits).path)
    assert len(found) < 30
    assert found.keys() >= {0, 5, 12, 19, 20, 22, 29}
    assert found[5] >= 1.98 and found[22] >= 0.98
    assert min(found.values()) >= 0.02


def test_captions_beside_a_video_replace_only_our_own(tmp_path):
    video, subtitles = tmp_path / "film.mp4", tmp_path / "film.vtt"
    write(story(), video)
    write(story(), video, hold=1)
    write(film_of(3), video)
    assert not subtitles.exists()  # They would have been shown over the wrong film.

    write(story(), video)
    edited, before = subtitles.read_text().replace("Wait", "Warte"), video.read_bytes()
    subtitles.write_text(edited)
    with pytest.raises(MlpvizError, match=r"film\.vtt exists"):
        write(story(), video, hold=2)
    assert video.read_bytes() == before
    write(film_of(3), video)
    assert subtitles.read_text() == edited


def test_captions_can_be_written_alone(tmp_path):
    write(story(), tmp_path / "film.mp4")
    assert (
        write(story(), tmp_path / "a.vtt").path.read_text() == (tmp_path / "film.vtt").read_text()
    )
    with pytest.raises(MlpvizError, match="has none"):
        write(film_of(3), tmp_path / "b.vtt")


def test_the_page_goes_to_a_chapter_and_plays_through_the_waits(visit, tmp_path):
    page = visit(write(story(), tmp_path / "film.html").path.read_text(), width=375)
    buttons = page.get_by_role("group", name="Chapters").get_by_role("button")
    expect(buttons.nth(1)).to_have_text(f"2{AWKWARD}")
    assert is_in_view(page, buttons.nth(1)) and not scrolls_sideways(page)
    # The picture has the words.
    assert page.locator(".mlpviz-caption").bounding_box()["width"] < 20
    for index, first in enumerate((0, 20)):
        buttons.nth(index).click()
        expect(page.locator(".mlpviz-caption")).to_have_text(f"epoch {10 * first}")
        expect(buttons.nth(index)).to_have_attribute("aria-current", "true")
    assert 20 in (number_on(pixels(page.locator(".mlpviz-stage"))) for _ in range(20))

    page.evaluate("""() => {
        const root = document.querySelector('.mlpviz-player');
        window.seen = {};
        new MutationObserver(() => seen[root.dataset.frame] ??= performance.now())
            .observe(root, {attributeFilter: ['data-frame']});
    }""")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function("seen[29]")
    seen = page.evaluate("seen")
    assert seen["23"] - seen["22"] > 950  # A slow machine can only make it longer.
