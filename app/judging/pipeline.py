"""The path that every answer takes, from the API and from the command line alike."""

from app.errors import InvalidError
from app.judging import evidence, scoring
from app.judging.judge import Finding, Findings, Judge, Scope
from app.judging.language import language_of, question_language
from app.judging.once import Once, Shelf, digest
from app.judging.phrases import say
from app.judging.question import Case, Frozen, Language, Question, Signal
from app.judging.quotes import fold, has_content
from app.judging.rubrics import Rubrics
from app.judging.verdict import JudgeInfo, Outcome, Verdict
from app.providers.trail import Trail

DEFAULT_POLICY = "key_points"


class Submission(Frozen):
    """An answer to be judged."""

    question: Question
    answer: str
    policy: str = DEFAULT_POLICY
    language: Language | None = None
    contexts: tuple[str, ...] = ()
    signals: tuple[Signal, ...] = ()
    transcript: bool = False
    follow_up: str | None = None


class Pipeline:
    def __init__(self, judge: Judge, *, shelf: Shelf | None = None) -> None:
        self._judge = judge
        self.once = Once(shelf)
        self.rubrics = Rubrics(judge, self.once)

    @property
    def ready(self) -> bool:
        return self._judge.ready

    async def load(self) -> None:
        await self._judge.load()

    async def aclose(self) -> None:
        await self._judge.aclose()

    def check(self, submission: Submission) -> None:
        """Refuse what this installation cannot judge, before it is accepted."""
        question = submission.question
        if submission.policy != DEFAULT_POLICY:
            raise InvalidError(
                f"The policy is unknown. Choose from: {DEFAULT_POLICY}.", code="unknown_policy"
            )
        if self._judge.kind == "local" and not (question.reference or question.key_points):
            raise InvalidError(
                "The local judge needs `reference_answer` or `key_points`. "
                "Configure a language model to judge from the question alone.",
                code="reference_required",
            )

    def identity(self, policy: str) -> JudgeInfo:
        version = digest(policy, self._judge.fingerprint)[:16]
        return JudgeInfo(kind=self._judge.kind, model=self._judge.model, version=version)

    async def judge(self, submission: Submission, trail: Trail) -> Outcome:
        """Judge one answer, or raise `JudgeError`. Either way the calls are on the trail."""
        self.check(submission)
        question, answer = submission.question, submission.answer
        language = submission.language or language_of(answer, question_language(question.text))
        judge = self.identity(submission.policy)
        if _says_nothing(question, answer):
            case = Case(question, await self.rubrics.at_hand(question), answer, language)
            verdict, judge = _no_answer(case), judge.model_copy(update={"kind": "rule", "model": None})
        else:
            case = Case(
                question, await self.rubrics.of(question, trail), answer, language, submission.contexts
            )
            findings = await self._judge.examine(case, Scope(), trail)
            verdict = scoring.score(case, evidence.check(case, findings))
            if case.rubric.points_source == "generated":
                verdict = verdict.model_copy(update={"flags": verdict.flags | {"generated_rubric"}})
        return Outcome(verdict=verdict, rubric=case.rubric, language=language, judge=judge)


def _says_nothing(question: Question, answer: str) -> bool:
    """Whether the answer is blank, or only the question said back."""
    return not has_content(fold(answer).replace(fold(question.text), ""))


def _no_answer(case: Case) -> Verdict:
    reason = say(case.language, "no_answer")
    points = tuple(Finding(point.text, 0.0, "", reason) for point in case.rubric.key_points)
    verdict = scoring.score(case, evidence.Checked(Findings(points), frozenset({"no_answer"})))
    return verdict.model_copy(
        update={"reasoning": reason, "feedback": say(case.language, "no_answer_advice")}
    )
