"""Fitting the mixed model.

human = figures · weights + (the question's own part) + noise. Questions share only the weights, so the
covariance is one block a question plus a term of low rank, and no matrix is larger than one question's labels.
Leaving out an answer, or a whole question, then has a closed form (Rasmussen and Williams, Gaussian Processes
for Machine Learning, 5.4.2).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from app.calibrating.answers import Example, Wording
from app.calibrating.design import Kernels, figures_of, scaled, scaling_of
from app.calibrating.likeness import Floats
from app.calibrating.model import Mixed

# Logarithms of the variances, for scores of variance 1: the five of `Mixed.variances`, then the prior of the
# weight of the judge's percent and that of the other weights. The prior holds them steady on few labels.
_PRIOR = np.log([0.08, 0.05, 0.15, 0.15, 0.15, 0.3, 0.02])
_PRIOR_VARIANCE = 2
_BOUNDS = [(-9, 2)] * 4 + [(-4.5, 2), (-6, 2), (-9, 2)]
_TUNED_ON_LABELS = 2000
_TUNED_ON_QUESTIONS = 300
_FOLDS = 5
_RETUNED_UP_TO = 1000


@dataclass(frozen=True)
class _Block:
    design: Floats
    kernels: Floats
    human: Floats


class _Posterior:
    def __init__(self, blocks: Sequence[_Block], logs: Floats) -> None:
        self.blocks, self.variances = blocks, np.exp(logs[:5])
        self.priors = np.array([1, np.exp(logs[5]), *[np.exp(logs[6])] * (blocks[0].design.shape[1] - 2)])
        self._inverses = [np.linalg.inv(np.tensordot(self.variances, block.kernels, 1)) for block in blocks]
        self._pulls = [inverse @ block.design for inverse, block in zip(self._inverses, blocks, strict=True)]
        both = list(zip(blocks, self._pulls, strict=True))
        self.covariance = np.linalg.inv(np.diag(1 / self.priors) + sum(b.design.T @ pull for b, pull in both))
        self.weights = self.covariance @ sum(pull.T @ block.human for block, pull in both)

    def parts(self) -> Iterator[tuple[_Block, Floats, Floats]]:
        """Each block with its share of the whole inverse covariance, and of that times the scores."""
        for block, inverse, pull in zip(self.blocks, self._inverses, self._pulls, strict=True):
            yield (
                block,
                inverse - pull @ self.covariance @ pull.T,
                inverse @ block.human - pull @ self.weights,
            )

    def left_out(self) -> Floats:
        """Each example's mean and standard deviation without itself, and then without its whole question."""
        answers, wholes = [], []
        for block, precision, pull in self.parts():
            own, apart = precision.diagonal(), np.linalg.inv(precision)
            answers.append(np.column_stack([block.human - pull / own, own**-0.5]))
            wholes.append(np.column_stack([block.human - apart @ pull, apart.diagonal() ** 0.5]))
        return np.array([np.concatenate(answers), np.concatenate(wholes)])

    def loss(self) -> tuple[float, Floats]:
        """Minus twice the log marginal likelihood, and its gradient in the logarithms."""
        loss = np.log(self.priors).sum() - sum(
            np.linalg.slogdet(m)[1] for m in (self.covariance, *self._inverses)
        )
        gradient = np.zeros(5)
        for block, precision, pull in self.parts():
            loss += block.human @ pull
            gradient += self.variances * np.tensordot(block.kernels, precision - np.outer(pull, pull), 2)
        by_weight = 1 - (self.covariance.diagonal() + self.weights**2) / self.priors
        return loss, np.array([*gradient, by_weight[1], by_weight[2:].sum()])


@dataclass(frozen=True)
class MixedFit:
    mixed: Mixed
    without_answer: Floats
    """For each example in turn, its percent and standard deviation had it been left out."""
    without_question: Floats


def fit_mixed(questions: Mapping[str, Sequence[Example]], wordings: Mapping[str, Wording]) -> MixedFit:
    rows = {key: figures_of(examples, wordings[key]) for key, examples in questions.items()}
    scaling = scaling_of([row for some in rows.values() for row in some])
    human = np.array([example.human for examples in questions.values() for example in examples])
    mean, deviation = human.mean(), human.std() or 1
    blocks = []
    for key, examples in questions.items():
        design = scaled(rows[key], scaling)
        scores = (np.array([example.human for example in examples]) - mean) / deviation
        blocks.append(_Block(design, Kernels(wordings[key], examples, design).among(), scores))
    posterior = _Posterior(blocks, _tuned(blocks))
    mixed = Mixed(
        scaling=scaling,
        mean=mean,
        deviation=deviation,
        weights=posterior.weights.tolist(),
        covariance=posterior.covariance.tolist(),
        variances=posterior.variances.tolist(),
    )
    left_out = _cross_fitted(blocks) if len(human) <= _RETUNED_UP_TO else posterior.left_out()
    without_answer, without_question = left_out * deviation
    for estimates in (without_answer, without_question):
        estimates[:, 0] = (estimates[:, 0] + mean).clip(0, 100)
    return MixedFit(mixed, without_answer, without_question)


def _cross_fitted(blocks: Sequence[_Block]) -> Floats:
    """Variances that were tuned on a label flatter its estimate, and narrow the intervals, so each is left out."""
    sizes = [len(block.human) for block in blocks]
    folds = np.arange(sum(sizes)) % _FOLDS
    left_out = np.empty((2, len(folds), 2))
    for fold in range(_FOLDS):
        kept = zip(blocks, np.split(folds != fold, np.cumsum(sizes)[:-1]), strict=True)
        others = [_Block(b.design[k], b.kernels[:, k][:, :, k], b.human[k]) for b, k in kept if k.any()]
        left_out[:, folds == fold] = _Posterior(blocks, _tuned(others)).left_out()[:, folds == fold]
    return left_out


def _tuned(blocks: Sequence[_Block]) -> Floats:
    """Seven numbers need no more labels than these, taken from the questions that have most."""
    largest = sorted(blocks, key=lambda block: -len(block.human))[:_TUNED_ON_QUESTIONS]
    enough = np.searchsorted(np.cumsum([len(block.human) for block in largest]), _TUNED_ON_LABELS) + 1

    def objective(logs: Floats) -> tuple[float, Floats]:
        loss, gradient = _Posterior(largest[:enough], logs).loss()
        away = logs - _PRIOR
        return loss + float(away @ away) / _PRIOR_VARIANCE, gradient + 2 * away / _PRIOR_VARIANCE

    logs: Floats = optimize.minimize(objective, _PRIOR, jac=True, bounds=_BOUNDS, options={"maxiter": 30}).x
    return logs
