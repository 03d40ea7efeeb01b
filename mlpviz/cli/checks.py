"""Try a job's figure and captions on untrained runs, so that a mistake costs no training."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mlpviz.cli.job import Job
from mlpviz.experiments.alignment import steps_of
from mlpviz.experiments.variants import DataMaker, Variant, untrained, validate_scene
from mlpviz.training.trainer import Trainer


def check_scene(
    job: Job, subject: Any, trainers: Sequence[Trainer], is_chapter: bool = False
) -> int:
    """Give the frames that it has even so, which for a morph is all of them.

    A chapter with `at_epoch` shows nothing later.
    """
    frames, picture = validate_scene(subject, job.picture), job.picture
    if not picture.say:
        return frames
    from mlpviz.scene.scene import Scene
    from mlpviz.scene.story.narration import past_the_end

    scene = Scene.of(subject, replace(picture, node_maps=False, align="epochs"))
    scene.check(job.output, is_trained=False)
    by_steps = picture.align == "steps"
    planned = max(t.plan.epochs * (steps_of(t) if by_steps else 1) for t in trainers)
    end = (
        scene.composed(scene.picture).clock[-1] if picture.demonstration or job.is_step else planned
    )
    if (held := job.output.at_epoch) and is_chapter and not job.is_step:
        end = min(end, held[0]) if len(held) == 1 else 0  # A filmstrip has no clock.
    for caption in picture.say:
        if not isinstance(caption.moment, str) and caption.moment > end:
            raise past_the_end(caption, end)
    return frames


def check_sheet(
    job: Job, make_data: DataMaker, tried: Sequence[Variant], is_chapter: bool = False
) -> None:
    trainers = [variant.trainer(make_data) for variant in tried]
    sheet = {v.name: {"": untrained(t)} for v, t in zip(tried, trainers, strict=True)}
    check_scene(job, sheet, trainers, is_chapter)
