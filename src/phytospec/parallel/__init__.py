"""One parallel map, on local processes or a Dask cluster, that can resume."""

from phytospec.parallel._checkpoints import checkpoints
from phytospec.parallel._map import parallel_map, worker_count

__all__ = ["checkpoints", "parallel_map", "worker_count"]
