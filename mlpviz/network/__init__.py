"""The multilayer perceptron as plain weights, and its forward pass."""
