"""Recording a function and the arrays that it uses: NumPy, JAX, Flax, Equinox and micrograd."""
