"""The functions that a generated test file carries. They may use Qiskit, and nothing of qcanon."""
