"""Equivalence by transpiling: TBE, the canonical hash of transpiled circuits, and their stability.

    corpus × configurations → tasks → executor → digests → classes → rows → verification

Importing any module here but `digest` and `worker` imports neither Qiskit nor NumPy.
"""
