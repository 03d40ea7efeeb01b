"""Try a job's figure and captions on untrained runs, so that a mistake costs no training."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mlpviz.cli.job import Job
from mlpviz.experiments.alignment import steps_of
from mlpviz.experiments.variants import validate_scene
from mlpviz.training.trainer import Trainer


def check_scene(
    job: Job, untrained: Any, trainers: Sequence[Trainer], is_chapter: bool = False
) -> int:
    """Give the frames that it has even so, which for a morph is all of them.

    A chapter with `at_epoch` shows nothing later.
    """
    frames, picture = validate_scene(untrained, job.picture), job.picture
    if not picture.say:
        return frames
    from mlpviz.scene.scene import Scene
    from mlpviz.scene.story.narration import past_the_end

    scene = Scene.of(untrained, replace(picture, node_maps=False, align="epochs"))
    scene.check(job.output, is_trained=False)
    by_steps = picture.align == "steps"
    planned = max(t.plan.epochs * (steps_of(t) if by_steps else 1) for t in trainers)
    end = scene.epochs[-1] if picture.demonstration or job.is_step else planned
    if job.output.at_epoch and is_chapter and not job.is_step:
        end = min(end, max(job.output.at_epoch))
    for caption in picture.say:
        if not isinstance(caption.moment, str) and caption.moment > end:
            raise past_the_end(caption, end)
    return frames
