"""The Python call, with one seed and no progress."""

import twotails


def audit(*given, **options):
    return twotails.audit(*given, **{"seeds": 1, "progress": False} | options)


def flagged(found):
    return (found.verdicts["verdict"] == "mislabeled").to_numpy()
