"""Recording Keras 3 models, on any back end."""
