"""Making mutants: the edits, their combinations, and the corpus that holds them."""
