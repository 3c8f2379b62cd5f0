"""Running work outside this process, and keeping what is finished.

A `Task` names some circuits of a corpus, and an executor runs tasks: `local` in child processes
here, and `cluster` in child processes of Dask's workers. Both get their children from `processes`.
`tasks.execute` tries again what a dead child lost, and `checkpoint` stores results.
"""
