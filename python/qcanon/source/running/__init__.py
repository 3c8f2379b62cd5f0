"""Runs of pytest, and the statuses that they give."""
