"""`dedup` with a checkpoint or a cluster, for which the corpus is cut into shards."""
