"""--say, and recipes with chapters."""

import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

from mlpviz.cli import outputs
from mlpviz.training.trainer import Trainer
from tests.cli.shell import ROOT, contents, refusal, run
from tests.export.films import read, video_facts

WRITE_OUTPUTS = outputs.write_outputs
OPENING = 'source = "moons"\noutput = "a.gif"\nhidden = [3]\nepochs = 6\nsize = "400x400"\n'


def write(text, opening=OPENING):
    Path("story.toml").write_text(opening + text, encoding="utf-8")


@pytest.fixture
def stories(monkeypatch):
    """What would have been written."""
    made = []
    monkeypatch.setattr(outputs, "write_outputs", lambda job, story, *_: made.append(story))
    return made


def test_say_records_its_epochs_and_keeps_its_commas():
    says = "--say '37:One, two: three' --say '3@neuron 2:First'"
    run(f"render moons --hidden 3 --epochs 50 --frames 2 --size 400x400 {says} -o a.html -o a.vtt")
    captions = re.findall(r'"(?:First|One, two: three)\. epoch (\d+),', Path("a.html").read_text())
    assert captions == ["3", "37", "50"]
    assert Path("a.vtt").read_text().endswith("\nOne, two: three\n")


def test_the_version_2_fixture_renders_and_is_saved_again_unchanged():
    shutil.copy(ROOT / "tests/fixtures/recipe-v2.toml", "story.toml")
    run("render story.toml --save-recipe again.toml")
    titles = re.findall(r"title +: (.*)", video_facts("story.mp4"))
    assert titles == ["A short story", "The points", "Training", "Two rates"]
    assert len(re.findall(rb"/Type /Page\b", Path("story.pdf").read_bytes())) == 5
    first, again = (tomllib.loads(Path(name).read_text()) for name in ("story.toml", "again.toml"))
    assert again == first


def test_nothing_trains_twice_and_sharing_changes_no_frame(monkeypatch, stories):
    fit, rates = Trainer.fit, []
    monkeypatch.setattr(Trainer, "fit", lambda t, *rest: rates.append(t.plan.lr) or fit(t, *rest))
    chapters = [
        'panels = ["data"]',
        'frames = 3\nsay = "1.5:Now"',
        'every = 2\ntheme = "dark"',
        "row = 0\nlr = 0.7\nat_epoch = 5",
        "morph = true",
        "vary.lr = [0.02, 0.1]",
    ]
    write("lr = 0.02\n" + "".join(f"[[chapter]]\n{chapter}\n" for chapter in chapters))
    run("render story.toml")
    assert rates == [0.02, 0.1]
    (story,) = stories
    assert "at epoch 5" in story.alt

    monkeypatch.setattr(outputs, "write_outputs", WRITE_OUTPUTS)
    write("")
    run("render story.toml --lr 0.02 --every 2 --theme dark -o %d.png")
    shared = [frame[..., :3] for frame in story.film.draw(story.film.chapters[2].frames)]
    assert np.array_equal(shared, read("%d.png"))


def test_flags_override_every_chapter_and_files_lie_beside_the_recipe(stories):
    run("train moons --hidden 2 --epochs 2 -o in/run.npz")
    chapters = '[[Chapters]]\ntheme = "print"\n[[Chapters]]\nSource = "run.npz"\ntitle = "Own"\n'
    Path("in/story.toml").write_text(OPENING + chapters)
    run("render in/story.toml --theme dark --title Whole")
    (story,) = stories
    assert (story.title, story.titles[1]) == ("Whole", "Own")
    assert all(
        frame[0, 0].max() < 40
        for frame in (next(story.film.draw([at]))[..., :3] for at in (0, len(story) - 1))
    )


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ('pannels = ["loss"]', "Chapter 2: Unknown key 'pannels'"),
        ('panels = ["los"]\ntitle = "Last"', r"Chapter 2 \(Last\): .*'los'"),
        ('say = "7:Late"', "Chapter 2: .*last frame, which is at 6"),
        ('say = "5:Late"\nat_epoch = 2', "Chapter 2: .*last frame, which is at 2"),
        ('say = "1@neuron 4:Absent"', "Chapter 2: .*3 neurons"),
        ('say = "1@50,50:Far"', "Chapter 2: .*outside"),
        ("say = '1:$\\oops$'", "Chapter 2: The formula"),
        ('say = "1:$\\alpha$"', "single quotes"),
        ('say = "1:$\\theta$"', "single quotes"),
        ('source = "absent.csv"', "Chapter 2: There is no file"),
        ("row = 9999", "Chapter 2: .*row"),
        ("duration = 2\nfps = 3", "Chapter 2: .*not both"),
        ('output = "b.gif"', "Chapter 2: output applies to the whole story"),
        ("step = true", 'act = "all"'),
        ("[vary]\nlr = [0.1, 0.2]", r"Write \[chapter.vary\]"),
        ("vary.lr = [0.1]", "Chapter 2: A comparison takes 2"),
    ],
)
def test_a_mistake_in_the_last_chapter_is_reported_before_any_training(last, cause):
    write(f"[[chapter]]\n[[chapter]]\n{last}\n")
    assert re.search(cause, refusal("render story.toml"))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("[chapter]\nlr = 1", "render story.toml", "double brackets"),
        ("[[chapter]]", "render story.toml --say 1:Where", "belongs to one chapter"),
        ("[[chapter]]", "render story.toml -o run.npz", "story cannot be saved as run.npz"),
        ("[[chapter]]", "render story.toml --bundle post", "cannot be saved as a bundle"),
        ("[[chapter]]", "render story.toml -o mine.mp4", "mine.vtt exists"),
        ("[[chapter]]", "train story.toml -o run.npz", "has chapters"),
        ("[[chapter]]", "trace story.toml", "has chapters"),
        ("", "render story.toml --say 1:Text -o mine.mp4", "mine.vtt exists"),
        ("", "render story.toml --say 7:Late", "last frame, which is at 6"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_training(text, line, cause):
    write(text)
    Path("mine.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:02.000\nMy own words\n")
    assert cause in refusal(line)


def test_a_bundle_has_one_file_of_captions_and_can_be_made_again():
    line = "render moons --hidden 2 --epochs 2 --frames 2 --size 300x300 --say 1:Now --bundle post"
    run(line)
    assert [name for name in contents("post") if name.endswith(".vtt")] == ["film.vtt"]
    run("render post/recipe.toml --say 1:Later")
    assert Path("post/film.vtt").read_text().endswith("Later\n")
