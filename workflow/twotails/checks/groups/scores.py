"""How far a cluster is a consistent error or a rare group. 0 means that it is none."""

from twotails.checks.groups.clusters import Cluster

FEWEST_IN_ERROR, FEWEST_IN_RARE = 8, 5
# A cluster of this size gets half the score of a very large one.
HALF_AT_ERROR = 10
BLATANT = 0.45
# Of the usual cosine within its class: a cluster with less to the rest of it is foreign.
KINSHIP, LEAST_LEAN = 0.15, 0.1
# Below this cosine between its rows, a class is too loose for anything to be foreign to it.
COHERENT = 0.03
# Of the cosine to the rival. A cluster that is nearer to its class merely lies between the two.
AS_NEAR, AS_NEAR_IF_FOREIGN = 0.7, 0.9
# Of the cosine within the cluster. One that is further from a class has little to do with it.
RELATED = 0.4
BEYOND_CHANCE = 4  # Standard errors.
RARE_SHARE, LEAST_RARITY, LEAST_GAP = 0.055, 1, 0.03
SUPPORT_WEIGHT, LEAN_WEIGHT = 3, 2
BY_CHANCE = 0.005


def leans(cluster: Cluster) -> bool:
    """Whether it looks like the rival, and does not merely fall to it for want of a better."""
    is_related = cluster.to_rival > RELATED * cluster.within
    # Scattered wrong labels that have joined a rare group would lend it their likeness.
    return cluster.lean > 0 and is_related and cluster.core_likeness > RELATED


def as_consistent_error(cluster: Cluster, scattered: float) -> float:
    """`scattered` is the share of the rival's neighbours that have the cluster's label anyway."""
    size = len(cluster.members)
    by_chance = scattered + BEYOND_CHANCE * (scattered * (1 - scattered) / size) ** 0.5
    if size < FEWEST_IN_ERROR or cluster.support <= by_chance or not leans(cluster):
        return 0
    weight = size / (size + HALF_AT_ERROR)
    pull = (cluster.lean + cluster.to_rival - cluster.to_class) * weight
    kinship = cluster.to_whole_class / cluster.class_within
    is_foreign = (
        kinship < KINSHIP
        and cluster.class_within > COHERENT
        and cluster.lean > LEAST_LEAN
        and cluster.to_class < AS_NEAR_IF_FOREIGN * cluster.to_rival
    )
    # Between classes that are alike, no cluster is foreign to either.
    is_blatant = pull > BLATANT and cluster.to_class < AS_NEAR * cluster.to_rival
    return pull + weight * min(max(1 - kinship, 0), 1) if is_foreign or is_blatant else 0


def as_rare_group(cluster: Cluster, prior: float, rarity: float) -> float:
    """It is small and stands apart, and best if it takes its label with it when it is held out.

    `prior` is its class's share of the data: the chance that any neighbour has its label.
    `rarity` is its members' mean, which tells a subgroup from a corner of a larger one.
    """
    size = len(cluster.members)
    is_one = (
        size >= FEWEST_IN_RARE
        and cluster.share <= RARE_SHARE
        and rarity > LEAST_RARITY
        and cluster.within > cluster.to_class + LEAST_GAP
        and prior ** (size * cluster.support - 1) < BY_CHANCE
    )
    score = rarity + SUPPORT_WEIGHT * cluster.support + LEAN_WEIGHT * cluster.lean
    return max(score, 0) if is_one else 0
