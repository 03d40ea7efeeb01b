"""Recording scikit-learn's multilayer perceptrons."""
