"""Draw the frames of any matplotlib figure, redrawing only the artists that change."""

from mlpviz.scene.renderer.canvas import Canvases
from mlpviz.scene.renderer.layers import Renderer

__all__ = ["Canvases", "Renderer"]
