"""The versions that results depend on."""

__version__ = "0.1.0"


def qiskit_version() -> str:
    """The version of the Qiskit that transpiles."""
    import qiskit

    return str(qiskit.__version__)
