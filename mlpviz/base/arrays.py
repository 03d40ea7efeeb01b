"""The array type that annotations use. Comments beside the code give the shapes."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
