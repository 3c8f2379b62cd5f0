"""The report on a run: its counts, its mutation score, and the survivors worth a test."""
