"""The score to expect on new rows, as cross-validation measured it."""

from typing import NamedTuple

from mlpviz.data.dataset import Dataset

# In accuracy or R². A training that ends this far behind another is clearly the worse one.
CLEARLY_WORSE = 0.04


class Estimate(NamedTuple):
    """The score to expect on new rows, from cross-validation, as `run.estimate`.

    Attributes
    ----------
    score : float
        The accuracy or R² on the rows that were held out.
    rows : int
        How many rows were held out, over all the folds.
    beats_guessing : bool
        Whether the score is better than always guessing the commonest class, or the mean.
    gain : float
        The share of that guess's errors that the networks of the folds put right.
    training_score : float
        What those networks scored on their own training rows.
    date_name : str
        If the latest rows were the ones held out, the name of the date column.
    column : str
        A feature that scores about as well by itself, if there is one.
    column_score : float
        The score of that feature.

    Examples
    --------
    >>> data = mv.datasets.load("moons", samples=100)
    >>> mv.train(data, hidden=[4], epochs=20, cross_validate=True).estimate.rows
    100
    """

    score: float
    rows: int
    beats_guessing: bool
    gain: float
    training_score: float
    date_name: str = ""
    column: str = ""
    column_score: float = 0.0

    def holds_for(self, training_score: float) -> bool:
        """Whether it is fair to a network with this score. One that got stuck would do worse."""
        return training_score >= min(self.training_score - CLEARLY_WORSE, self.score)

    def text(self, data: Dataset) -> str:
        """As in "held-out accuracy 82.5% (cross-validated)"."""
        score = _score_text(self.score, data)
        if self.date_name:
            rows = "training rows" if data.test else "rows"
            return f"held-out {score} (on the latest {self.rows:,} {rows})"
        sample = f" on {self.rows:,} rows" if self.rows < len(data) else ""
        if data.test:  # Those rows are held out too.
            return f"cross-validated {score}{sample}"
        return f"held-out {score} (cross-validated{sample})"

    def labels(self, data: Dataset) -> list[str]:
        """Wordings to follow the score in a figure's header, from the fullest to the shortest."""
        score = data.task.score
        if self.date_name:
            fullest, *others = score.labels(f"the latest {self.rows:,} rows", "held out")
            return [f"{fullest} (held out)", others[-1]]
        fullest, *others = score.labels("unseen rows", "cross-validated")
        brief = others[-1] if score.needs_name else f"right, {others[-1]}"
        return [f"{fullest} (cross-validated)", brief]

    def column_text(self, data: Dataset) -> str:
        """The remark that one column scores as well as the network, or nothing."""
        if not self.column:
            return ""
        score = _score_text(self.column_score, data)
        degree = "about as well" if self.column_score < self.score + CLEARLY_WORSE else "better"
        return f"The column {self.column} alone scores {degree} (held-out {score})."


def _score_text(score: float, data: Dataset) -> str:
    return f"{data.task.score.name} {data.task.score.rough_text(score)}"
