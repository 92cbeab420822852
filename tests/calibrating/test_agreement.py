import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from app.calibrating.agreement import compare, measure
from app.calibrating.report import Pair


def scores(count=60, noise=15, seed=0):
    rng = np.random.default_rng(seed)
    human = rng.integers(0, 11, count) * 10.0
    return np.clip(human - 8 + rng.normal(0, noise, count), 0, 100), human


def pairs(judge, human, **columns):
    rows = zip(judge, human, *columns.values(), strict=True)
    return [Pair(judge=j, human=h, **dict(zip(columns, rest, strict=True))) for j, h, *rest in rows]


def test_the_figures_are_those_of_scipy_and_scikit_learn():
    judge, human = scores()
    found = measure(
        pairs(judge, human, marks=[[(j > 50, h > 50)] for j, h in zip(judge, human, strict=True)])
    )
    grades = (judge / 10).round(), human / 10
    for figure, expected in (
        (found.pearson, stats.pearsonr(judge, human).statistic),
        (found.spearman, stats.spearmanr(judge, human).statistic),
        (found.kappa, metrics.cohen_kappa_score(*grades, weights="quadratic", labels=range(11))),
        (found.mean_error, metrics.mean_absolute_error(human, judge)),
        (found.bias, judge.mean() - human.mean()),
        (found.points.precision, metrics.precision_score(human > 50, judge > 50)),
        (found.points.recall, metrics.recall_score(human > 50, judge > 50)),
    ):
        assert figure.value == pytest.approx(expected, abs=1e-4)
        assert figure.low <= figure.value <= figure.high


@pytest.mark.parametrize("count", [0, 1, 19])
def test_under_twenty_labels_it_is_too_early(count):
    found = measure(pairs(*scores(count)))
    assert (found.too_early, found.pearson.value, found.mean_error.low) == (True, None, None)
    assert f"too early: {count} of the 20" in found.pearson.reason


def test_an_undefined_figure_is_null_with_a_reason():
    found = measure(pairs([50] * 20, [50] * 20))
    for figure in (found.pearson, found.spearman, found.kappa, found.length.correlation, found.points.recall):
        assert figure.value is None
        assert figure.reason
    assert found.mean_error.value == 0


def test_a_taste_for_length_shows():
    _, human = scores()
    length = np.random.default_rng(1).integers(5, 200, 60)
    assert measure(pairs(human * 0.95 + length / 40, human, length=length)).length.favours == "long"
    assert measure(pairs(*scores(), length=length)).length.favours == "neither"


def test_raters_are_held_against_each_other():
    first, second = scores()
    raters = [{"b": b, "a": a} for a, b in zip(first, second, strict=True)]
    found = measure(pairs(second, second, raters=[*raters[:40], *[{"a": 1}] * 20])).raters
    assert found.labels == 40
    assert found.pearson.value == pytest.approx(stats.pearsonr(first[:40], second[:40]).statistic, abs=1e-4)


def test_a_comparison_is_paired():
    judge, human = scores(noise=30)
    nearer = judge + (human - judge) * 0.05
    assert compare(judge, nearer, human).better == "after"
    assert compare(nearer, judge, human).better == "before"
    assert compare(judge, judge, human).better == "unclear"
    assert compare(judge[:10], human[:10], human[:10]).better == "unclear"
