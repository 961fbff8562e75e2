"""How far a cluster is a consistent error or a rare group. 0 means that it is none."""

from twotails.checks.groups.clusters import Cluster

FEWEST_IN_ERROR, FEWEST_IN_RARE = 8, 5
# A cluster of this size gets half the score of a very large one.
HALF_AT_ERROR = 10
LEAST_ERROR = 0.25
# Of the cosine to the rival. A cluster that is nearer to its class merely lies between the two.
AS_NEAR = 0.7
# Of the cosine within the cluster. One that is further from a class has little to do with it.
RELATED, APART = 0.4, 0.9
BEYOND_CHANCE = 4  # Standard errors.
RARE_SHARE, MOST_KEPT, LEAST_GAP = 0.055, 0.7, 0.03
BY_CHANCE = 0.005


def leans(cluster: Cluster) -> bool:
    """Whether it looks like the rival, and does not merely fall to it for want of a better."""
    return cluster.lean > 0 and cluster.to_rival > RELATED * cluster.within


def as_consistent_error(cluster: Cluster, scattered: float) -> float:
    """`scattered` is the share of the rival's neighbours that have the cluster's label anyway."""
    size = len(cluster.members)
    by_chance = scattered + BEYOND_CHANCE * (scattered * (1 - scattered) / size) ** 0.5
    is_one = (
        size >= FEWEST_IN_ERROR
        and cluster.support > by_chance
        and leans(cluster)
        and cluster.to_class < AS_NEAR * cluster.to_rival
    )
    score = (cluster.lean + cluster.to_rival - cluster.to_class) * size / (size + HALF_AT_ERROR)
    return score if is_one and score > LEAST_ERROR else 0


def as_rare_group(cluster: Cluster, prior: float) -> float:
    """It is small, stands apart, and takes its label with it when it is held out.

    `prior` is its class's share of the data: the chance that any neighbour has its label.
    """
    size = len(cluster.members)
    is_one = (
        size >= FEWEST_IN_RARE
        and cluster.share <= RARE_SHARE
        and cluster.kept < MOST_KEPT
        and cluster.within > max(cluster.to_class + LEAST_GAP, cluster.to_rival / APART)
        and prior ** (size * cluster.support - 1) < BY_CHANCE
    )
    # Tightness counts for less than distance, or sets of near copies would come first.
    apart = 0.6 * cluster.within - cluster.to_class - 0.3 * cluster.to_rival
    return 1 + apart + 0.1 * (cluster.support - cluster.kept) if is_one else 0
