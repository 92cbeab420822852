"""The path that every answer takes, from the API and from the command line alike."""

from collections.abc import Mapping

from app.errors import InvalidError, JudgeError
from app.judging import similarity
from app.judging.language import language_of, question_language
from app.judging.llm import together
from app.judging.offers import Offer
from app.judging.once import Once, Shelf
from app.judging.panel import DEFAULT_MODEL, Roster
from app.judging.phrases import say
from app.judging.policy import Policy
from app.judging.question import Case, Frozen, Language, Question, Rubric, Signal
from app.judging.quotes import fold, has_content
from app.judging.signals import Reading, Signals, with_readings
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

    def case(self, rubric: Rubric) -> Case:
        language = self.language or language_of(self.answer, question_language(self.question.text))
        return Case(
            self.question, rubric, self.answer, language, self.contexts, self.transcript, self.follow_up
        )


class Pipeline:
    def __init__(self, roster: Roster, policies: Mapping[str, Policy], *, shelf: Shelf | None = None) -> None:
        self.roster = roster
        self.once = Once(shelf)
        self.offers = {name: Offer(name, policy, roster, self.once) for name, policy in policies.items()}
        default = roster.panel(self.once)
        self._default_judge = default.lead
        self.rubrics = self.offers[DEFAULT_POLICY].panel.rubrics
        self.llms = default.configured
        self.llm = self.llms.get(DEFAULT_MODEL)
        self.embedder = roster.embedder

    @property
    def ready(self) -> bool:
        return self.roster.ready

    async def load(self) -> None:
        await self.roster.load()

    async def aclose(self) -> None:
        await self.roster.aclose()

    def offer(self, policy: str) -> Offer:
        if policy not in self.offers:
            raise InvalidError(
                f"The policy is unknown. Choose from: {', '.join(self.offers)}.", code="unknown_policy"
            )
        return self.offers[policy]

    def check(self, submission: Submission) -> None:
        """Refuse what this installation cannot judge, before it is accepted."""
        self.offer(submission.policy).check(submission.question, submission.signals)

    def identity(self, policy: str) -> JudgeInfo:
        """Who judges under a policy. One that has left the configuration has nobody."""
        offer = self.offers.get(policy)
        return (
            offer.identity if offer else JudgeInfo(kind=self._default_judge.kind, model=None, version="none")
        )

    async def judge(self, submission: Submission, trail: Trail) -> Outcome:
        """Judge one answer, or raise `JudgeError`. Either way the calls are on the trail."""
        self.check(submission)
        offer, question = self.offers[submission.policy], submission.question
        wanted = sorted({*offer.policy.signals, *submission.signals})
        if _says_nothing(question, submission.answer):
            case = submission.case(await offer.panel.rubrics.at_hand(question))
            verdict = offer.policy.lowest(case, say(case.language, "no_answer")).flagged("no_answer")
            verdict = with_readings(verdict, dict.fromkeys(wanted, Reading(None, "There is no answer.")))
        else:
            case = submission.case(await offer.panel.rubrics.of(question, trail))
            verdict = await self._verdict(offer, case, wanted, trail)
            if case.rubric.points_source == "generated":
                verdict = verdict.flagged("generated_rubric")
        judge = offer.identity
        if verdict.flags & {"no_answer", "off_topic"}:
            judge = judge.model_copy(update={"kind": "rule", "model": None})
        return Outcome(verdict=verdict, rubric=case.rubric, language=case.language, judge=judge)

    async def _verdict(self, offer: Offer, case: Case, wanted: list[Signal], trail: Trail) -> Verdict:
        policy = offer.policy
        if unsuitable := offer.unsuitable_for(case.rubric.type):
            raise JudgeError("policy_unsuitable", unsuitable, retryable=False)
        signals, readings = Signals(offer.panel, self.embedder, case, trail), {}
        # Valid items that nobody listed are far from the reference, so an open question is never skipped.
        if policy.skip_off_topic and case.rubric.type == "fact":
            readings["similarity"] = await signals.similarity()
            if similarity.band(readings["similarity"].value) == "off_topic":
                readings |= dict.fromkeys(wanted, Reading(None, "The answer was skipped as off topic."))
                verdict = policy.lowest(case, say(case.language, "off_topic")).flagged("off_topic")
                return with_readings(verdict, readings)
        work = {str(name): getattr(signals, name)() for name in wanted}
        # The local judge reports a similarity of its own.
        if self.embedder and not readings and (policy.embedding_weight or offer.identity.kind != "local"):
            work["similarity"] = signals.similarity(required=bool(policy.embedding_weight))
        verdict, *measured = await together(policy.judge(case, offer.panel, trail), *work.values())
        verdict = with_readings(verdict, readings | dict(zip(work, measured, strict=True)))
        return similarity.blend(verdict, policy.embedding_weight, case.language)


def _says_nothing(question: Question, answer: str) -> bool:
    """Whether the answer is blank, or only the question said back."""
    return not has_content(fold(answer).replace(fold(question.text), ""))
