"""`evaluate`: verdicts held against labels."""
