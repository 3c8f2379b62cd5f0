"""Fixtures for tests that start the command as a process of its own."""

import signal

import pytest


@pytest.fixture
def interruptible():
    """Lets Ctrl-C reach child processes.

    A shell starts a background job with SIGINT ignored, and children inherit that. A handled
    signal, in contrast, has its default action again in a child.
    """
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
