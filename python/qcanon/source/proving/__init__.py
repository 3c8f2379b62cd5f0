"""Whether a survivor is equivalent, and if it is not, the call that shows it."""
