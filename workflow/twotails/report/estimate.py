"""A rough idea of how long a run will take."""

from twotails.config.experiment import Experiment

# Seconds on one core of a recent CPU, measured with the default models and schedules.
EMBED_SECONDS = {"image": 0.09, "text": 0.01, "features": 0.0}
EPOCH_SECONDS = {
    "pretrained": 0.00004,
    "mlp": 0.0002,
    "small_cnn": 0.0012,
    "resnet9": 0.04,
    "wide_resnet": 0.6,
    "finetune": 0.1,
}
RETRAINED_VARIANTS = 5
START_SECONDS = 4
SCORE_SECONDS = 0.006


def estimate_time(
    experiment: Experiment, *, kind: str, examples: int, tests: int, cores: int
) -> str:
    model = experiment.model
    if model.name not in EPOCH_SECONDS:
        return "Time: unknown for your own model; each stage shows the time that it has left."
    policies = len(experiment.augmented.policies)
    epochs = (experiment.split_a.epochs + experiment.split_b.epochs) * experiment.second_split
    epochs += policies * experiment.augmented.epochs
    per_seed = examples * epochs * EPOCH_SECONDS[model.name] + (6 + 2 * policies) * START_SECONDS
    seconds = len(experiment.seeds) * per_seed + examples * SCORE_SECONDS + 10 * START_SECONDS
    if tests and experiment.retrains:
        per_run = examples * experiment.retrain.epochs * EPOCH_SECONDS[model.name]
        seconds += experiment.retrain.seeds * (RETRAINED_VARIANTS * per_run + START_SECONDS)
    seconds *= 2 if experiment.self_check else 1
    if model.embeds:
        seconds += (examples + tests) * EMBED_SECONDS[kind]
    minutes = max(1, round(seconds / cores / 60))
    amount = f"{minutes} min" if minutes < 120 else f"{minutes / 60:.0f} hours"
    return (
        f"Time: roughly {amount} on {cores} CPU core(s); less on a GPU or with cached embeddings."
    )
