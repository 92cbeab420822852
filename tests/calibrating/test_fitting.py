import numpy as np
import pytest

from app.calibrating import fitting
from app.calibrating.answers import Example, Wording, question_key
from app.calibrating.conformal import bound
from app.calibrating.estimating import Estimator, Neighbourhood
from app.calibrating.fitting import fit
from app.calibrating.mixed import fit_mixed
from app.calibrating.model import Fit
from app.judging.question import Question

WORDINGS = {str(n): Wording(asked=f"Question {n}?", expected="The reference.") for n in range(30)}
VOCABULARY = ["alpha", "bravo", "charlie", "delta", "echo", "栈", "队列", "链表"]


def examples(count, questions=range(10), seed=0):
    """People weigh a signal that the score ignores, are kinder on some questions, and reward one word in each."""
    rng, made = np.random.default_rng(seed), []
    for question in rng.choice(questions, count):
        percent, signal, words = rng.uniform(0, 100), rng.normal(), rng.choice(VOCABULARY, 3)
        human = 20 + 0.3 * percent + 8 * signal + question % 3 * 8 + 20 * (VOCABULARY[question % 8] in words)
        made.append(
            Example(
                question=str(question),
                answer=" ".join(words),
                percent=percent,
                figures={"signals.anything": signal},
                human=np.clip(human + rng.normal(0, 4), 0, 100),
            )
        )
    return made


def estimated(fitted, labelled, others):
    """Columns of human, estimate, low and high."""
    neighbours = [labelled[at] for at in fitted.neighbours]
    estimators = {
        key: Estimator(fitted.model, wording, [e for e in neighbours if e.question == key])
        for key, wording in WORDINGS.items()
    }
    return np.array([[e.human, *dict(estimators[e.question].estimate(e)).values()] for e in others]).T


def coverage(human, _, low, high):
    return ((low <= human) & (human <= high)).mean()


@pytest.fixture(scope="module")
def many():
    labelled = examples(400, range(20))
    return Fit.model_validate_json(fit(labelled, WORDINGS).model_dump_json()), labelled


def test_many_labels_teach_it_the_signals_the_question_and_the_words(many):
    columns = estimated(*many, examples(500, range(20), seed=1))
    assert many[0].method == "mixed"
    assert np.corrcoef(*columns[:2])[0, 1] > 0.9
    assert 0.85 < coverage(*columns) < 0.95


def test_a_question_with_no_label_gets_a_wider_interval_that_still_covers(many):
    known, new = (estimated(*many, examples(400, asked, seed=2)) for asked in (range(20), range(20, 30)))
    assert (new[3] - new[2]).mean() > 1.5 * (known[3] - known[2]).mean()
    assert 0.84 < coverage(*new) < 0.96


def test_the_closed_forms_equal_a_real_leaving_out():
    questions = {key: [e for e in examples(60, range(4)) if e.question == key] for key in "0123"}
    fitted = fit_mixed(questions, WORDINGS)
    first, *rest = questions["0"]
    # The shared weights keep a trace of the answer, so the two agree closely and not exactly.
    percent, doubt = Neighbourhood(fitted.mixed, WORDINGS["0"], rest).predict(first)
    assert (percent, doubt) == pytest.approx(tuple(fitted.without_answer[0]), rel=0.05)
    assert (fitted.without_question[:, 1] > fitted.without_answer[:, 1]).all()


@pytest.mark.parametrize("direction", [1, -1])
def test_few_labels_give_a_line_that_never_falls(direction):
    labelled = [e.model_copy(update={"human": 50 + direction * e.percent / 3}) for e in examples(25)]
    fitted = fit(labelled, WORDINGS)
    assert fitted.method == "line"
    assert fitted.model.line.slope == pytest.approx(max(0, direction / 3))


def test_doubtful_labels_help_the_fit_and_do_not_judge_it():
    labelled = examples(300)
    helped = fit([e.model_copy(update={"random": at < 40}) for at, e in enumerate(labelled)], WORDINGS)
    alone = fit(labelled[:40], WORDINGS)
    assert helped.validation.labels == 40
    assert helped.validation.raw == alone.validation.raw
    assert helped.validation.calibrated.mean_error < 0.7 * alone.validation.calibrated.mean_error


def test_labels_beyond_one_questions_limit_test_the_fit(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_NEIGHBOURS", 50)
    fitted = fit(examples(120, [0]), WORDINGS)
    assert (fitted.neighbours, fitted.validation.labels) == (list(range(70, 120)), 120)
    assert fitted.validation.calibrated.pearson > 0.85
    assert fitted.model.new_spread is None


def test_an_empty_answer_keeps_the_rules_score(many):
    blank = Example(question="0", answer="", percent=0, figures={}, by_rule=True, human=0)
    _, percent, low, high = estimated(*many, [blank]).ravel()
    assert (percent, low) == (0, 0) < (high, high)
    assert fit([*examples(20), *[blank] * 10], WORDINGS).model.rule_margin == 0


@pytest.mark.parametrize(("count", "rank"), [(9, 9), (19, 18), (20, 19), (99, 90)])
def test_the_conformal_bound_allows_for_the_size_of_the_sample(count, rank):
    assert bound(np.arange(count, 0, -1.0)) == rank


def test_a_question_is_known_by_its_content():
    key = question_key(Question(text="What is  RRF？", reference="Ranks."))
    assert key == question_key(Question(text="what is rrf?\n", reference="Ranks.", type="fact"))
    assert key != question_key(Question(text="What is RRF?", reference="Something else."))
