import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.judging import evidence, scoring
from app.judging.judge import Finding, Findings, Mistake
from app.judging.question import Case, KeyPoint, Question, Rubric

CREDITS = st.sampled_from([0, 0.25, 0.5, 0.75, 1])


def verdict(weights, credits, unlisted=(), errors=0, count=None):
    rubric = Rubric(
        type="open",
        type_source="given",
        required_count=count,
        key_points=[KeyPoint(text=f"p{n}", weight=weight) for n, weight in enumerate(weights)],
        points_source="given",
    )
    findings = Findings(
        points=tuple(Finding(f"p{n}", credit, f"p{n}", "") for n, credit in enumerate(credits)),
        unlisted=tuple(Finding(f"u{n}", credit, f"u{n}", "") for n, credit in enumerate(unlisted)),
        mistakes=tuple(Mistake(f"e{n}", "") for n in range(errors)),
    )
    case = Case(Question(text="Why?"), rubric, " ".join(f"p{n} u{n} e{n}" for n in range(6)), "en")
    return scoring.score(case, evidence.check(case, findings))


@pytest.mark.parametrize(
    ("arguments", "score", "maximum"),
    [
        ({"weights": [1, 2], "credits": [1, 0.5]}, 2, 3),
        ({"weights": [1, 2], "credits": [1, 0], "errors": 3}, 0, 3),
        ({"weights": [1, 2], "credits": [0, 0], "unlisted": [1]}, 2, 3),
        ({"weights": [1, 1], "credits": [1, 0.5], "unlisted": [1]}, 2, 2),
        ({"weights": [1, 1], "credits": [1, 1], "unlisted": [1, 1]}, 2, 2),
        ({"weights": [5, 5, 5, 5], "credits": [1, 0.5, 0, 0], "unlisted": [1, 1], "count": 3}, 3, 3),
        ({"weights": [1] * 5, "credits": [1] * 5, "count": 3, "errors": 1}, 2, 3),
        ({"weights": [1], "credits": [1], "count": 3}, 1, 3),
    ],
)
def test_arithmetic(arguments, score, maximum):
    result = verdict(**arguments)
    assert (result.score, result.max_score) == (score, maximum)


def test_too_few_items_are_asked_for_and_not_a_point_already_made():
    assert "as many different items" in verdict([1], [1], count=3).feedback


@given(
    st.lists(st.tuples(st.sampled_from([0.5, 1, 3]), CREDITS), min_size=1, max_size=5),
    st.lists(CREDITS, max_size=5),
    st.integers(0, 3),
    st.none() | st.integers(1, 6),
)
def test_the_score_can_be_recomputed_and_a_further_item_never_costs(points, unlisted, errors, count):
    weights, credits = zip(*points, strict=True)
    result = verdict(weights, credits, unlisted, errors, count)
    earned = sum(point.weight * point.credit for point in result.analysis)
    assert result.score == max(0, earned - sum(error.penalty for error in result.error_analysis))
    assert earned <= result.max_score
    assert result.score >= verdict(weights, credits, (), errors, count).score
