"""The kernel engine: random Fourier features into regularised least squares."""
