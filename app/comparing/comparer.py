"""The path that every comparison takes, from the API and from the command line alike."""

from collections.abc import Mapping, Sequence

from app.comparing import ranking
from app.comparing.asking import Sitting
from app.comparing.contest import Contest
from app.comparing.cost import Calls, calls_for
from app.comparing.critiques import CRITIQUE_STEPS, Critiques
from app.comparing.explaining import explain
from app.comparing.question_work import QUESTION_STEPS, CrowdWriter, has_plan, plan_for
from app.comparing.result import ComparisonFlag, CrowdUse, PairVerdict, Result
from app.comparing.strategies import STEP_OF, Referee
from app.errors import InvalidError
from app.judging.llm import Llm
from app.judging.once import Once, digest
from app.judging.verdict import JudgeInfo
from app.providers.trail import Trail

_STEPS = (*STEP_OF.values(), *CRITIQUE_STEPS, *QUESTION_STEPS)


class Comparer:
    """`llm` judges. All of `models` write the crowd, unless a contest names some."""

    def __init__(self, llm: Llm | None, models: Mapping[str, Llm], once: Once) -> None:
        self._llm = llm
        self._models = models
        self._once = once

    @property
    def llm(self) -> Llm:
        if self._llm is None:
            raise InvalidError(
                "Comparing answers needs a language model, and none is configured. "
                "Set JUDGE_LLM_BASE_URL and JUDGE_LLM_MODEL.",
                code="llm_required",
            )
        return self._llm

    def check(self, contest: Contest) -> None:
        """Refuse what this installation cannot compare, before it is accepted."""
        _ = self.llm
        if not set(contest.crowd_models) <= set(self._models):
            raise InvalidError(
                f"crowd_models: A model is unknown. Choose from: {', '.join(self._models)}.",
                code="unknown_model",
            )
        if contest.strategy == "crowd" and contest.k == 1:
            raise InvalidError("k: `crowd` takes k/2 judgments a side, so k must be 0, or 2 or more.")

    def identity(self, contest: Contest) -> JudgeInfo:
        terms = (contest.applied_strategy, contest.mode, contest.parameters())
        writers = self._writers(contest) if contest.crowd_to_write() else []
        judge = self._llm and (self._llm.chat.fingerprint, self._llm.prompts.fingerprint(*_STEPS))
        version = digest(terms, judge, [llm.chat.fingerprint for llm in writers])[:16]
        if self._llm is None or len(contest.entrants()) < 2:
            return JudgeInfo(kind="rule", model=None, version=version)
        return JudgeInfo(kind="llm", model=self._llm.chat.spec.model, version=version)

    async def calls(self, contest: Contest, *, maybe_cached: bool = False) -> Calls:
        self.check(contest)
        if contest.strategy == "eval_plan":
            written = int(await has_plan(self.llm, contest, self._once))
        else:
            writer = CrowdWriter(self._writers(contest), self._once)
            written = await writer.written(contest.question, contest.crowd_to_write())
        return calls_for(contest, written, maybe_cached=maybe_cached)

    async def compare(self, contest: Contest, trail: Trail) -> Result:
        """Compare the answers, or raise `JudgeError`. Either way the calls are on the trail."""
        self.check(contest)
        sitting = Sitting(self.llm, contest, contest.written_in(), trail)
        # Seated by their text, so that the order in which they were sent decides nothing.
        entrants = sorted(contest.entrants(), key=lambda i: digest(contest.answers[i]))
        referee = await self._referee(sitting, entrants) if len(entrants) > 1 else Referee(sitting)
        play = ranking.knockout if contest.mode == "knockout" else ranking.round_robin
        groups, pairs = await play(entrants, referee.judge)
        return _result(sitting, groups, pairs, _crowd_use(contest, referee.critiques))

    def _writers(self, contest: Contest) -> list[Llm]:
        names = sorted(set(contest.crowd_models) & set(self._models))
        return [self._models[name] for name in names or self._models]

    async def _referee(self, sitting: Sitting, entrants: Sequence[int]) -> Referee:
        contest = sitting.contest
        if contest.strategy == "eval_plan":
            return Referee(sitting, plan=await plan_for(sitting, self._once))
        if contest.applied_strategy != "crowd":
            return Referee(sitting)
        writer = CrowdWriter(self._writers(contest), self._once)
        written = await writer.answers(contest.question, contest.crowd_to_write(), sitting.trail)
        critiques = Critiques(sitting, contest.crowd or written)
        await critiques.judge(entrants)
        return Referee(sitting, critiques)


def _crowd_use(contest: Contest, critiques: Critiques | None) -> CrowdUse | None:
    if critiques is None:
        return None
    others = len(contest.entrants()) - 2
    return CrowdUse(
        source="supplied" if contest.crowd else "answers" if others else "generated",
        answers=len(critiques.crowd) + others,
        **critiques.counts(),
    )


def _result(
    sitting: Sitting, groups: ranking.Groups, judged: list[PairVerdict], crowd: CrowdUse | None
) -> Result:
    """Bring back the answers that no model had to read: the repeats, and the empty ones."""
    contest = sitting.contest
    firsts, entrants = contest.firsts(), contest.entrants()
    empty = sorted(set(firsts) - set(entrants))
    pairs = judged + [
        PairVerdict(answers=(min(one, none), max(one, none)), winner=one, orders=(), flags=("no_answer",))
        for one in entrants
        for none in empty
    ]
    places = [
        tuple(i for i, first in enumerate(firsts) if first in group) for group in (*groups, empty) if group
    ]
    raised: dict[ComparisonFlag, object] = {
        "identical_answers": len(set(firsts)) < len(firsts),
        "no_answer": empty,
        "cycle": ranking.has_cycle(judged),
        "crowd_calls_failed": crowd and crowd.failed,
    }
    flags = {flag for flag, holds in raised.items() if holds}.union(*(pair.flags for pair in pairs))
    return Result(
        language=sitting.language,
        winner=places[0][0] if len(places[0]) == 1 else None,
        best=places[0],
        ranking=None if contest.mode == "knockout" else tuple(places),
        standings=tuple(
            ranking.standing(first, pairs, None if first == i else first) for i, first in enumerate(firsts)
        ),
        pairs=tuple(pairs),
        crowd=crowd,
        reasoning=explain(sitting.language, places[: len(groups)], pairs, len(firsts)),
        flags=tuple(sorted(flags)),
    )
