"""The probability of each example's true class, given held-out evidence and its label."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from twotails.checks.labels.noise_model import NoiseModel, bayes, fit_logits, weighted_sum

# Ambiguity must raise the log likelihood by this much, or it is taken to be 0.
AMBIGUITY_GAIN = 5
# Labels alone cannot say whether a near miss is the model's fault or the label's. Without
# ambiguity nearly all are the model's, and with it nearly all the label's. The estimate stands
# this far from the first fit towards the second, and its interval spans the range.
AMBIGUITY_BELIEVED, BELIEVED_RANGE = 0.6, (0.3, 0.9)
# A weak model's near misses are its own. Between these error rates, belief in ambiguity fades.
STRONG_MODEL_ERROR, WEAK_MODEL_ERROR = 0.1, 0.2
LOG_MIX_UP_VARIANCE_BY_ERROR = (WEAK_MODEL_ERROR, 0.3), (0, -3)
# In examples, so they matter only in a small data set.
OWN_MISTAKES, OWN_MISTAKES_SPREAD = 0.5, 2
# From little noise alone, a fit to very noisy labels can stall by giving up on the evidence.
STARTING_LOG_ODDS = (3.4, 1.5, 0.6)
# Likewise from no ambiguity, where most wrong labels are near misses.
STARTING_AMBIGUITY = 0.9
SAME_FIT = 1  # In log likelihood.
WEIGHT_FOLDS = 5
RESAMPLES = 8
FITTED_CELLS = 400_000


@dataclass(frozen=True)
class Posterior:
    probabilities: np.ndarray
    """Of each true class, shape (examples, classes)."""
    held_out: np.ndarray
    """The same, before the example's own label is seen."""
    ambiguity: float
    own_error: float
    """The share of true classes that the model expects to guess wrongly."""
    rate_spread: float
    """The standard deviation of the share of wrong labels."""

    @property
    def held_out_guess(self) -> np.ndarray:
        return self.held_out.argmax(axis=1)


def infer_true_classes(
    linear: list[np.ndarray],
    sharp: list[np.ndarray],
    labels: np.ndarray,
    *,
    allow_ambiguity: bool = True,
    resamples: int = RESAMPLES,
) -> Posterior:
    """Each source of evidence has shape (examples, classes).

    The noise is fitted to the `linear` sources, which are on the scale of probabilities. They
    level off for clear examples, so the wrong labels among those must be put down to noise;
    log probabilities would explain the same labels as doubt, and find none. With the noise
    held fixed, the `sharp` sources then tell a second-best class from an absurd one.
    """
    rng = np.random.default_rng(0)
    coarse, fine = standardise(linear), standardise(sharp)
    sample = rng.permutation(len(labels))[: max(FITTED_CELLS // coarse.shape[1], 5000)]
    models, own_error = _fit_noise(coarse, labels, sample, allow_ambiguity)

    def likelihood_under(models: list[NoiseModel], believed: float) -> np.ndarray:
        likelihoods = [model.label_likelihood(coarse, labels) for model in models]
        share = _strength(own_error) * believed
        return likelihoods[0] ** (1 - share) * likelihoods[-1] ** share

    def logits_from(rows: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
        weights, bias = fit_logits(fine[rows], likelihood[rows])
        return weighted_sum(fine, weights) + bias

    # Held out once more, or a lone wrong label would pick whichever source excuses it.
    likelihood, logits = likelihood_under(models, AMBIGUITY_BELIEVED), np.empty(fine.shape[:2])
    parts = rng.permutation(len(labels)) % WEIGHT_FOLDS
    for part in range(WEIGHT_FOLDS):
        logits[parts == part] = logits_from(sample[parts[sample] != part], likelihood)[
            parts == part
        ]
    probabilities, prior, _ = bayes(logits, likelihood)
    # Among a handful of disagreements, the fit cannot tell that none is the model's own mistake.
    wrong_count = wrong_share(probabilities, labels).sum()
    share_believed = wrong_count / (wrong_count + OWN_MISTAKES)
    probabilities *= share_believed
    probabilities[np.arange(len(labels)), labels] += 1 - share_believed

    rates = []
    for believed in np.linspace(*BELIEVED_RANGE, resamples):
        drawn = rng.choice(sample, len(sample))
        refitted = [
            model.fit(coarse[drawn], labels[drawn], ambiguity=model.ambiguity, steps=25)
            for model in models
        ]
        likelihood = likelihood_under(refitted, believed)
        redone = bayes(logits_from(drawn, likelihood), likelihood)[0]
        rates.append(wrong_share(redone, labels).mean())
    wrong = wrong_share(probabilities, labels)
    variance = (np.var(rates) if rates else 0) + np.mean(wrong * (1 - wrong)) / len(wrong)
    variance += (OWN_MISTAKES_SPREAD / len(wrong)) ** 2
    return Posterior(probabilities, prior, models[-1].ambiguity, own_error, float(variance**0.5))


def _fit_noise(
    coarse: np.ndarray, labels: np.ndarray, sample: np.ndarray, allow_ambiguity: bool
) -> tuple[list[NoiseModel], float]:
    """The fit without ambiguity, that with it if the labels call for it, and the model's error."""
    fitted = coarse[sample], labels[sample]
    starts = [replace(NoiseModel.start(coarse), log_odds_right=odds) for odds in STARTING_LOG_ODDS]
    even = min((start.fit(*fitted, ambiguity=0) for start in starts), key=lambda fit: fit.loss)
    own_error = 1 - float(softmax(even.logits(coarse), axis=1).max(axis=1).mean())
    if own_error > WEAK_MODEL_ERROR:
        # Its confusions between classes would be taken for the labeller's, so hold the noise even.
        variance = float(np.exp(np.interp(own_error, *LOG_MIX_UP_VARIANCE_BY_ERROR)))
        even = replace(even, mix_up_variance=min(variance, even.mix_up_variance))
        even = even.fit(*fitted, ambiguity=0)
    if allow_ambiguity and _strength(own_error):
        starts = [
            even,
            replace(even, ambiguity=STARTING_AMBIGUITY, log_odds_right=min(STARTING_LOG_ODDS)),
        ]
        from_little, from_much = (start.fit(*fitted, ambiguity=None) for start in starts)
        ambiguous = from_much if from_much.loss < from_little.loss - SAME_FIT else from_little
        if even.loss - ambiguous.loss > AMBIGUITY_GAIN:
            return [even, ambiguous], own_error
    return [even], own_error


def _strength(own_error: float) -> float:
    return float(np.interp(own_error, [STRONG_MODEL_ERROR, WEAK_MODEL_ERROR], [1, 0]))


def wrong_share(probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Summed over the other classes: one minus the label's own share would round to 0."""
    is_other = np.arange(probabilities.shape[1]) != labels[:, None]
    return np.minimum((probabilities * is_other).sum(axis=1), 1)


def standardise(sources: list[np.ndarray]) -> np.ndarray:
    """Shape (examples, classes, sources), in Fortran order."""
    evidence = np.array([source.T for source in sources], dtype=np.float64, order="C").T
    evidence -= evidence.mean(axis=1, keepdims=True)
    squares = np.einsum("ijk,ijk->k", evidence, evidence) / evidence[..., 0].size
    evidence /= np.maximum(squares**0.5, 1e-9)
    return evidence
