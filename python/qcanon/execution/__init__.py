"""Running tasks elsewhere: in child processes or on a Dask cluster, with a checkpoint."""
