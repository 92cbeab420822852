"""From trials to the figures of each strategy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from app.comparing.contest import Strategy
from app.comparing.evaluation.trials import JudgedPair, Trial, Variant
from app.errors import JudgeError
from app.judging.question import Frozen


class Share(Frozen):
    """A proportion with its 95% Wilson interval."""

    value: float
    low: float
    high: float


class Figures(Frozen):
    """Over the pairs that were judged. A failed one is counted, and is in no figure. Null is undefined."""

    strategy: Strategy
    k: int | None
    pairs: int
    failures: dict[str, int]
    accuracy: Share | None
    """The verdict of both orders is the human one. A tie is wrong where people chose a winner."""
    accuracy_by_subset: dict[str, Share | None]
    one_order_accuracy: float | None
    """Of each order taken alone, which is what the paper measures."""
    consistency: float | None
    flags: dict[str, int]
    crowd_judgments: float | None
    calls: float | None
    input_tokens: float | None
    output_tokens: float | None
    reasoning_length: float | None
    key_points: float | None
    key_points_uncounted: int


def figures_of(variant: Variant, results: Sequence[tuple[JudgedPair, Trial | JudgeError]]) -> Figures:
    judged = [(pair, trial) for pair, trial in results if isinstance(trial, Trial)]
    trials = [trial for _, trial in judged]
    right = [(pair.subset, trial.winner == pair.human_winner) for pair, trial in judged]
    subsets = sorted({pair.subset for pair, _ in results if pair.subset})
    return Figures(
        strategy=variant.strategy,
        k=variant.k,
        pairs=len(judged),
        failures=Counter(error.code for _, error in results if isinstance(error, JudgeError)),
        accuracy=_share([hit for _, hit in right]),
        accuracy_by_subset={
            name: _share([hit for subset, hit in right if subset == name]) for name in subsets
        },
        one_order_accuracy=_mean(
            fmean(winner == pair.human_winner for winner in trial.orders or [trial.winner])
            for pair, trial in judged
        ),
        consistency=_mean(len(set(trial.orders)) == 1 for trial in trials if trial.orders),
        flags=Counter(flag for trial in trials for flag in trial.flags),
        crowd_judgments=_mean(trial.crowd_judgments for trial in trials),
        calls=_mean(trial.spent.calls for trial in trials),
        input_tokens=_mean(trial.spent.input_tokens for trial in trials),
        output_tokens=_mean(trial.spent.output_tokens for trial in trials),
        reasoning_length=_mean(trial.reasoning_length for trial in trials),
        key_points=_mean(trial.key_points for trial in trials),
        key_points_uncounted=sum(trial.key_points is None for trial in trials if trial.orders),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 4) if known else None


def _share(hits: Sequence[bool]) -> Share | None:
    # SciPy takes a second to import, which no other command should pay.
    from scipy.stats import binomtest

    if not hits:
        return None
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return Share(value=round(fmean(hits), 4), low=round(low, 4), high=round(high, 4))
