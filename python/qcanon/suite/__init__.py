"""`qcanon suite`: the smallest set of tests that kills every killable mutant.

The core chooses the tests. `command` finds it the classes to kill, `findings` holds its answer, and
`writing` turns that into a pytest file, with the functions of `runtime` copied in.
"""
