"""The film of one step of backpropagation."""
