"""The code that a generated test file carries. It may use Qiskit, and nothing else of qcanon."""
