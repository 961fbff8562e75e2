"""The size of the subgroup that an example belongs to, from clustering its class."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

# Clustering takes quadratic time and memory.
MOST_CLUSTERED = 2000
# No one level of the tree is the right one, so several are averaged.
CLUSTER_COUNTS = {"ward": (4, 6, 8, 12), "average": (8, 15, 30, 60)}


def log_subgroup_size(features: np.ndarray, trusted: np.ndarray, *, method: str) -> np.ndarray:
    """Clusters the `trusted` rows of unit-length `features`; the others join their nearest."""
    clustered = features[np.random.default_rng(0).permutation(trusted)[:MOST_CLUSTERED]]
    # From one matrix product, which is many times quicker than SciPy's pair by pair.
    exact = clustered.astype(np.float64)
    products = exact @ exact.T
    squares = products.diagonal() + products.diagonal()[:, None] - 2 * products
    tree = linkage(np.sqrt(squareform(squares, checks=False).clip(min=0)), method)
    levels = [fcluster(tree, count, "maxclust") for count in CLUSTER_COUNTS[method]]
    sizes = np.mean([np.log(np.bincount(clusters)[clusters]) for clusters in levels], axis=0)
    chunks = np.array_split(features, len(features) // MOST_CLUSTERED + 1)
    return np.concatenate([sizes[(chunk @ clustered.T).argmax(axis=1)] for chunk in chunks])
