"""One parallel map, on local processes or a Dask cluster, that can resume."""

from phytospec.parallel.mapping import parallel_map, worker_count
from phytospec.parallel.resuming import checkpoints

__all__ = ["checkpoints", "parallel_map", "worker_count"]
