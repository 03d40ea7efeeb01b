"""The multilayer perceptron: weights, the forward pass, losses and backpropagation."""
