"""The processes in which the user's code runs, and the jobs that they are given."""
