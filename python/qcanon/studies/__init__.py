"""Measuring the methods themselves: `evaluate`, `stability`, `sample` and `risk`."""
