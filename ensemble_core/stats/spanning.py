"""The minimum spanning tree of a full matrix. SciPy's would take a distance of 0 for a missing link."""

import numpy as np

from ensemble_core.arrays import Array


def spanning_tree(distances: Array) -> Array:
    """Each point's parent, by Prim's method. The first point is the root, and has -1."""
    parents = np.zeros(len(distances), np.intp)
    reach = distances[0].copy()
    waiting = np.arange(len(distances)) > 0
    for _ in range(len(distances) - 1):
        point = np.where(waiting, reach, np.inf).argmin()
        waiting[point] = False
        closer = waiting & (distances[point] < reach)
        reach[closer] = distances[point, closer]
        parents[closer] = point
    parents[0] = -1
    return parents
