"""The refusal for what cannot be shown of a model that is known only at real rows."""

from mlpviz.base.errors import MlpvizError, option


def plane_refusal(subject: str, remedy: str = "") -> MlpvizError:
    """The error for a `subject` that needs the model's answers between the rows."""
    remedy = remedy or f"Use {option('panels', ['predictions'])}, which shows the real rows."
    return MlpvizError(
        "This model takes whole numbers, as an Embedding does, so it has no answers between the "
        f"rows. {subject} needs those. {remedy}"
    )
