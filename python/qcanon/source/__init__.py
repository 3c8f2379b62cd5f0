"""`qcanon test`: mutants of Python source, judged by the user's own pytest suite.

    mutants/   reads the source, and says what text each mutant has
    running/   gives each mutant its status, by running pytest in a fresh fork
    proving/   proves survivors equivalent, or finds the call that shows their fault

`judging` takes these steps in order. The user's code never runs in the caller's process.
"""
