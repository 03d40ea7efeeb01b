"""Captions on a scene, and scenes chained in a story."""

import re

import numpy as np
import pytest

import mlpviz as mv
from mlpviz.scene.story.typeset import lines_of
from mlpviz.style.look import Look
from mlpviz.style.theme import THEMES
from tests.drawing import assert_same_picture
from tests.export.films import delays_in, difference, read

SIZE = "520x480"


@pytest.fixture(scope="module")
def run():
    return mv.train(mv.datasets.load("moons"), hidden=[3], epochs=40, every=10, quiet=True)


def said(figure):
    return "".join(text.get_text() for text in figure.texts if text.get_label() == "caption")


def pointed_at(figure):
    """The middle of the first outline, in pixels."""
    line = next(artist for artist in figure.artists if artist.get_label() == "pointer")
    path = line.get_xydata()
    outline = path[: np.flatnonzero(np.isnan(path[:, 0]))[0]] * figure.bbox.size
    return (outline.min(axis=0) + outline.max(axis=0)) / 2


def axes(figure, label):
    return [ax for ax in figure.axes if ax.get_label() == label]


def page_count(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


def test_a_caption_is_never_shown_before_its_epoch_or_after_its_stretch(run):
    scene = mv.Scene(run, size=SIZE, say=["31:Late: yes, late", "0-10:Early"])
    shown = [said(scene.figure(epoch)) for epoch in run.epochs]
    assert shown == ["Early", "Early", "", "", "Late: yes, late"]


def test_a_longer_caption_is_held_longer_and_nothing_moves_for_it(run, tmp_path):
    long = "Every word of this much longer caption needs a little time to be read. " * 2
    scene = mv.Scene(run, size=SIZE, say={10: "Short", "10-10": long})
    path = scene.save(tmp_path / "film.gif", duration=0.6).path
    frames, seconds = read(path), np.array(delays_in(path)) / 1000
    assert scene.epochs == [0, 10, 10, 20, 30, 40]
    assert seconds[1] >= 2 and seconds[2] >= len(long.split()) / 3
    assert np.delete(seconds, [1, 2]) == pytest.approx(0.1)
    changed = np.flatnonzero(difference(frames[1], frames[2]).any(axis=(1, 2)))
    lowest = min(ax.get_tightbbox().y0 for ax in scene.figure().axes)
    assert changed.min() > 480 - lowest


def test_fast_frames_match_a_full_redraw_in_any_order(run):
    scene = mv.Scene(run, size=SIZE, say=["10-10@neuron 1:One $x^2$", "30@row 4:Two"])
    order = [4, 0, 1, 2, 3, 1]
    for position, frame in zip(order, scene.film.draw(order), strict=True):
        figure = scene.figure(run.epochs[position])
        figure.canvas.draw()
        assert (difference(frame, np.asarray(figure.canvas.buffer_rgba())) > 60).mean() < 2e-4


def test_it_points_at_the_row_the_place_and_the_neuron(run):
    def shown(target, **settings):
        figure = mv.Scene(run, say=f"end@{target}:Here", **settings).figure()
        return figure, pointed_at(figure)

    for target, place in (("row 17", run.data.X[17]), ("-0.5, 0.25", (-0.5, 0.25))):
        figure, found = shown(target)
        assert found == pytest.approx(axes(figure, "decision")[0].transData.transform(place), abs=1)
    figure, found = shown("Neuron 2")
    assert found == pytest.approx(axes(figure, "neuron-1-2")[0].bbox.get_points().mean(0), abs=1)
    for panel in ("diagram", "decision"):
        figure, found = shown("neuron 1.3", panels=panel)
        (number,) = (text for text in axes(figure, panel)[0].texts if text.get_text() == "3")
        assert found == pytest.approx(number.get_window_extent().get_points().mean(0), abs=8)


@pytest.mark.parametrize(
    ("caption", "maths"),
    [
        ("It costs $5-$10, or $5 to $10", []),
        ("Class $$ against $$$ and $", []),
        ("cost ($) and price ($), US$ and A$, $/kg", []),
        (r"\$x\$ as typed", []),
        (r"Rate $\eta$, loss ($L = (y - a)^2$) for $3", [r"$\eta$", "$L = (y - a)^2$"]),
    ],
)
def test_only_what_is_marked_as_maths_is_set_as_maths(caption, maths):
    (line,) = lines_of(caption, Look(THEMES["light"], ("DejaVu Sans",), 20), 100)
    assert [span.text for span in line if span.is_maths] == maths
    assert "".join(span.text for span in line) == caption.replace(r"\$", "$")


def test_names_stay_text_beside_a_caption_with_maths(run):
    figure = mv.Scene(run, class_names=["$a$", "$$"], title="$x$", say=r"0:So $\alpha$").figure()
    assert [text.get_text() for text in figure.texts if text.get_parse_math()] == [r"$\alpha$"]


@pytest.mark.parametrize("size", ["square", "slide", "phone", "320x320"])
def test_captions_stay_inside_the_figure(run, size):
    caption = r"A sum $\sum_{i=1}^n \frac{a_i}{b_i}$ and " + "w" * 70 + " and some more words" * 3
    figure = mv.Scene(run, size=size, say=f"0:{caption}").figure()
    floor = min(ax.get_tightbbox().y0 for ax in figure.axes)
    for text in (text for text in figure.texts if text.get_label() == "caption"):
        box = text.get_window_extent()
        assert 0 < box.x0 < box.x1 < figure.bbox.width and 0 < box.y0 < box.y1 < floor


def test_text_on_a_phone_is_legible_at_its_width(run):
    figure = mv.Scene(run, size="phone").figure()
    assert min(text.get_fontsize() for text in figure.texts) * 375 / 720 >= 11


@pytest.mark.parametrize(
    ("caption", "cause"),
    [
        ("No epoch", "an epoch, a colon"),
        ("-1:Before", "an epoch, a colon"),
        ("10:", "an epoch, a colon"),
        ("Note: a word", "Begin it with a number"),
        ("41:Too late", "after the last frame, which is at 40"),
        ("20-10:Backwards", "ends before it starts"),
        ("12-18:Between", "covers no snapshot"),
        ("0@tile 3:What", "a neuron, a row or a place"),
        ("0@neuron 4:Absent", "have 3 neurons"),
        ("0@row 300:Absent", "300 training rows"),
        ("0@90,0:Far", "outside the picture"),
        (r"0:$\frack{1}$", "cannot be read"),
    ],
)
def test_a_mistaken_caption_is_refused_with_its_cause(run, caption, cause):
    with pytest.raises(mv.MlpvizError, match=cause):
        mv.Scene(run, size=SIZE, say=caption)


def test_a_caption_that_training_never_reached_is_left_out_and_said_to_be(caplog):
    stop = mv.Callback(lambda epoch, network: epoch >= 3)
    run = mv.train(mv.datasets.load("moons"), hidden=[3], epochs=40, callbacks=[stop], quiet=True)
    scene = mv.Scene(run, size=SIZE, say=["1:It starts", "30:All is well"])
    assert said(scene.figure()) == "It starts"
    assert "well" not in scene.alt
    assert "'30:All is well' is left out" in caplog.text


def test_a_story_is_its_scenes_in_turn(run, tmp_path):
    scenes = [
        mv.Scene(run.data, size=SIZE),
        mv.Scene(run, size=SIZE, theme="dark", say=["10:One", "30:Two"]),
        mv.compare({"a": run, "b": run}, size=SIZE),
    ]
    story = mv.Story(scenes)
    wanted = [frame for scene in scenes for frame in scene.frames()]
    assert len(story) == len(wanted) == 11
    assert all(map(np.array_equal, story.frames(), wanted))
    assert page_count(story.save(tmp_path / "deck.pdf").path) == 1 + 3 + 1
    assert_same_picture(wanted[-1], read(story.save(tmp_path / "last.png").path)[0])


def test_chapters_take_one_size_and_their_own_titles_and_moments(run, tmp_path):
    step = mv.step(run, say="backward@neuron 2:Errors")
    story = mv.Story(
        {"Data": run.data, "Early": (run, {"at_epoch": 10}), "Step": step}, size="blog"
    )
    assert (story.size, story.titles) == ((1200, 800), ["Data", "Early", "Step"])
    assert story.film.captions[1].startswith("epoch 10,")
    assert {c.split(":")[0] for c in story.film.captions if "Errors" in c} == {"Errors. Backward"}
    assert page_count(story.save(tmp_path / "deck.pdf").path) == 1 + 1 + 4
    assert mv.Story([run, step]).size == (1920, 1080)


def test_a_story_plays_in_a_notebook_and_fits_a_limit(run, tmp_path):
    story = mv.Story([run.data, mv.Scene(run, say="10:One")], size=SIZE)
    assert '"chapters":[{"title":"300 points of the moons data","first":0}' in story._repr_html_()
    whole = story.save(tmp_path / "whole.gif")
    small = story.save(tmp_path / "small.gif", max_bytes=whole.byte_count // 2)
    assert small.size[0] < whole.size[0] and small.seconds == whole.seconds


def test_what_is_not_a_story_is_refused(run):
    for chapters, cause in (
        ([], "list of scenes"),
        (mv.Scene(run), "list of scenes"),
        ([run, 3], "Chapter 2: A Scene shows"),
        ([(run, {"theme": "dark"})], "one chapter are duration"),
    ):
        with pytest.raises(mv.MlpvizError, match=cause):
            mv.Story(chapters)


def test_a_gif_keeps_the_colours_of_a_short_chapter(run, tmp_path):
    odd = mv.Scene(run.data, colors=["green", "magenta"], say="0@row 1:Here")
    story = mv.Story([run, run, odd, run, run, run], size="320x320")
    found = read(story.save(tmp_path / "story.gif").path)[10]
    assert (difference(found, next(story.film.draw([10]))) > 50).mean() < 1e-3
