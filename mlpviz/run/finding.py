"""A cause of a training's failure, and the words for each kind of cause."""

from typing import NamedTuple

# Each kind with its cause, as one short sentence. Figures and the playground show these.
CAUSES = {
    "no-zero-grad": "The gradients are not cleared between steps.",
    "no-update": "The weights are never updated.",
    "wrong-parameters": "The optimiser does not hold the model's weights.",
    "detached": "No gradient reaches part of the model.",
    "double-softmax": "The loss expects logits, but gets probabilities.",
    "wrong-output": "The last layer does not suit the loss.",
    "broadcast": "The loss compares every prediction with every target.",
    "shuffled-labels": "The rows and their labels do not match.",
    "recreated": "A new model is made inside the loop.",
    "no-activation": "Without an activation, the layers act as one linear layer.",
    "constant-init": "The neurons start equal, so they stay equal.",
    "unscaled": "The inputs are not scaled.",
    "rate-high": "The learning rate is too high.",
    "rate-low": "The learning rate is too low.",
    # The remaining kinds are only found in trainings of mlpviz's own.
    "too-short": "The training is too short.",
    "too-small": "The network is too small.",
    "unlucky-start": "The starting weights were unlucky.",
    "init-size": "The starting weights have the wrong size.",
    "vanishing": "The gradients vanish in the sigmoid layers.",
    "imbalanced": "A class is too rare to affect the loss.",
    "penalty-high": "The penalty on the weights is too strong.",
}
ONE_LINE = "One neuron draws one straight line."


class Finding(NamedTuple):
    """One thing that is wrong with a training, as listed by `run.findings`.

    Attributes
    ----------
    kind : str
        The kind of mistake, such as "no-zero-grad" or "rate-high".
    evidence : str
        What was seen, or what happened when the training was tried again with one change.
    remedy : str
        The line to change, unless the evidence already names it.

    Examples
    --------
    >>> finding = mv.train(mv.datasets.load("circles"), hidden=[4], init_std=0).findings[0]
    >>> finding.kind
    'constant-init'
    """

    kind: str
    evidence: str
    remedy: str = ""

    @property
    def message(self) -> str:
        """The cause, the evidence and the remedy, as sentences."""
        return " ".join(filter(None, [CAUSES.get(self.kind), self.evidence, self.remedy]))

    @property
    def brief(self) -> str:
        """The message without its evidence."""
        return self._replace(evidence="").message


class Diagnosis(NamedTuple):
    """What is wrong with a training, and sentences on what is unusual in it but may be meant."""

    findings: tuple[Finding, ...] = ()
    observations: tuple[str, ...] = ()
