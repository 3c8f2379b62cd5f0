"""Equivalence by transpiling: TBE, the canonical hash of transpiled circuits, and their stability.

    corpus × configurations → tasks → executor → digests → classes → rows → verification

A digest is the hash of one transpiled circuit. No module here imports Qiskit until it is called.
"""
