"""`qcanon suite`: the smallest set of tests that kills every killable mutant.

The core chooses the tests. `command` finds it the classes to kill, `noise` the rates of error, and
`findings` holds its answer. `writing` turns that into a pytest file, and `carrying` copies in what
the file needs of `runtime`.
"""
