"""Learning-rate schedules."""

from twotails.config.training import Training


def learning_rate(settings: Training, epochs_done: float) -> float:
    """The rate after `epochs_done` epochs, which may be a fraction."""
    factor = 1.0
    if settings.schedule == "steps":
        drops = sum(epochs_done >= milestone for milestone in settings.milestones)
        factor = settings.milestone_factor**drops
    elif settings.schedule == "triangle":
        done, peak = epochs_done / settings.epochs, settings.warmup_share
        factor = done / peak if done < peak else (1 - done) / (1 - peak)
    return settings.learning_rate * factor
