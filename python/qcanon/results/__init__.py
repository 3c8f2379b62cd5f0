"""Results: the table that `dedup` returns, its files, and how figures are estimated and printed."""
