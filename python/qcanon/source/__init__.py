"""`qcanon test`: mutants of Python source, judged by the user's own pytest suite.

    files → sites → baseline → mutants → triage → trials → findings

The user's code runs only in the processes of `workers`, never in the caller's.
"""
