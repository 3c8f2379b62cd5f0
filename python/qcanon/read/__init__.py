"""Reading: circuits from paths, Qiskit and scripts, and the tables that people bring."""
