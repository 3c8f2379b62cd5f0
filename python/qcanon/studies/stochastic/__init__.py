"""Stochastic benchmarks: `sample` measures them, and `risk` says how far to trust a verdict."""
