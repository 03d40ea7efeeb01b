"""How the models of other libraries usually give their answers, for each kind of task."""

from typing import NamedTuple

from mlpviz.data.task import Classification, Regression, Task


class Conventions(NamedTuple):
    """What to expect of a user's model."""

    # The methods to ask for its outputs, the best one first. The first is scikit-learn's.
    methods: tuple[str, ...]
    plain_output: str  # What the sums of its last layer are.
    only_output: str | None  # What its outputs are, if they can be only one thing.
    gives_labels: bool  # Whether it may answer with labels in place of outputs.
    width_error: str  # It ends the error for a wrong number of outputs.
    # The same, where a single output and numbers as labels suggest that the task is wrong.
    task_error: str


_REGRESSION_WIDTH = (
    "the data has {targets}. Return one column for each target, or give Dataset a column of y "
    "for each output."
)
_CONVENTIONS: dict[type[Task], Conventions] = {
    Classification: Conventions(
        methods=("predict_proba", "decision_function", "__call__", "predict", "forward"),
        plain_output="logits",
        only_output=None,
        gives_labels=True,
        width_error=(
            "the data has {count} classes ({classes}). Give one output for each class; "
            "Dataset(X, y, classes=[...]) can add classes without rows."
        ),
        task_error=(
            "the data has {count} classes. For a regression, write "
            "Dataset(X, y, task='regression'); else give one output for each class."
        ),
    ),
    Regression: Conventions(
        methods=("predict", "__call__", "forward"),
        plain_output="values",
        only_output="values",
        gives_labels=False,
        width_error=_REGRESSION_WIDTH,
        task_error=_REGRESSION_WIDTH,
    ),
}


def conventions_for(task: Task) -> Conventions:
    return _CONVENTIONS[type(task)]
