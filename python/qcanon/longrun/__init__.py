"""Runs that outlive a process or outgrow a machine: checkpoints, and Dask clusters."""
