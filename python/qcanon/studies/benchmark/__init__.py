"""`bench`: comparators timed and scored beside qcanon."""
