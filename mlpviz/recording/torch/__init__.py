"""Recording PyTorch modules, and Lightning's callback."""
