"""Keep JAX arrays readable after a training step has deleted them.

A step that is compiled with `donate_argnums` reuses the memory of its arguments, and so deletes
them. The recorder may need those weights later, so it works on copies.
"""

import sys
from typing import Any


class SafeCopies:
    """A maker of copies of one model's arrays, which keeps the latest copy."""

    def __init__(self) -> None:
        self._latest: Any = None

    def of(self, tree: Any) -> Any:
        """A copy of a container of arrays, or the previous copy if they have been deleted since.

        A container without JAX arrays is returned as it is.
        """
        jax = sys.modules.get("jax")
        arrays = [a for a in jax.tree.leaves(tree) if isinstance(a, jax.Array)] if jax else []
        if arrays and not any(array.is_deleted() for array in arrays):
            self._latest = _copy(tree)
        return self._latest if arrays and self._latest is not None else tree


def _copy(tree: Any) -> Any:
    import jax

    def copy_part(part: Any) -> Any:
        # JAX would sort a dict's keys, and their order is a hint to the order of the layers.
        if type(part) is dict:
            return {key: _copy(value) for key, value in part.items()}
        return part.copy() if isinstance(part, jax.Array) else part

    return jax.tree.map(copy_part, tree, is_leaf=lambda part: type(part) is dict)
