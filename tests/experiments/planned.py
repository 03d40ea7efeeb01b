from mlpviz.planning.planner import Kind, Planner
from mlpviz.planning.request import Request


def compared(source, vary, **settings):
    """The runs of a comparison by name, without a picture. `source` is a Dataset or a name."""
    if isinstance(source, str):
        request = Request([source], settings, vary)
    else:
        request = Request.of_call(source, settings, vary)
    return Planner(quiet=True).plan(request, False, Kind.COMPARISON).carry_out().result
