"""One strategy on one pair."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.comparing.comparer import Comparer
from app.comparing.contest import USES_K, Contest, Strategy
from app.comparing.cost import Calls, calls_for
from app.comparing.question_work import QUESTION_STEPS
from app.comparing.result import Result
from app.errors import JudgeError
from app.judging.once import Shelf, digest
from app.judging.question import Frozen
from app.judging.replies import Words
from app.providers.structured import Reply
from app.providers.trail import Call, Trail

_COUNTING_STEP = "reasoning_points"


class Variant(NamedTuple):
    strategy: Strategy
    k: int | None


def variants(strategies: Iterable[Strategy], ks: Sequence[int]) -> list[Variant]:
    """Each strategy at each k that it has. At 0 they are all `vanilla`, which is run once."""
    wanted = (
        Variant("vanilla", 0) if strategy == "vanilla" or k == 0 else Variant(strategy, k)
        for strategy in strategies
        for k in (sorted(ks) if strategy in USES_K else [None])
    )
    return sorted(dict.fromkeys(wanted), key=lambda variant: variant.strategy != "vanilla")


@dataclass(frozen=True)
class JudgedPair:
    contest: Contest
    human_winner: int | None
    subset: str | None = None

    def under(self, variant: Variant) -> Contest:
        return self.contest.model_copy(update={"strategy": variant.strategy, "k": variant.k or 0})


class Spent(Frozen):
    calls: int
    input_tokens: int
    output_tokens: int

    @classmethod
    def on(cls, calls: Sequence[Call]) -> "Spent":
        return cls(
            calls=len(calls),
            input_tokens=sum(call.input_tokens or 0 for call in calls),
            output_tokens=sum(call.output_tokens or 0 for call in calls),
        )


class Trial(Frozen):
    """It holds no text, and nothing that depends on the human verdict."""

    winner: int | None
    orders: tuple[int | None, ...]
    """The winner in each order; none where no model was needed."""
    crowd_judgments: int | None
    flags: tuple[str, ...]
    spent: Spent
    question_work: Spent
    """Apart from `spent`, since it falls to whichever trial first meets the question."""
    reasoning_length: int | None
    key_points: int | None


class Points(Reply):
    points: list[Words]


class Trials:
    """Makes each trial once. Another model, prompt or parameter makes it another trial."""

    def __init__(self, comparer: Comparer, shelf: Shelf) -> None:
        self._comparer = comparer
        self._shelf = shelf
        self._counting = comparer.llm.prompts.fingerprint(_COUNTING_STEP)

    async def done(self, contest: Contest) -> Trial | None:
        kept = await self._shelf.get(self._key(contest))
        return Trial.model_validate_json(kept) if kept else None

    async def calls(self, contests: Iterable[Contest]) -> Calls:
        """What these trials take together, with the work that they share counted once."""
        least = most = 0
        shared: dict[str, int] = {}
        for contest in contests:
            self._comparer.check(contest)
            own = calls_for(contest, contest.question_work())
            if not own.most:
                continue
            # One more call counts the key points.
            least, most = least + own.least + 1, most + own.most + 1
            # Crowd answers depend on the question's text alone, and a plan on all but the answers.
            terms = (contest.question, contest.criteria, contest.written_in())
            work = digest(
                contest.strategy, terms if contest.strategy == "eval_plan" else contest.question.text
            )
            if work not in shared:
                shared[work] = (await self._comparer.calls(contest)).most - own.most
        return Calls(least + sum(shared.values()), most + sum(shared.values()))

    async def run(self, contest: Contest) -> Trial:
        trail = Trail()
        result = await self._comparer.compare(contest, trail)
        orders = [order for pair in result.pairs for order in pair.orders]
        reasoning = orders[0].reasoning if orders else None
        trial = Trial(
            winner=result.winner,
            orders=tuple(order.winner for order in orders),
            crowd_judgments=result.crowd.used if result.crowd else None,
            flags=result.flags,
            spent=Spent.on([call for call in trail.calls if call.step not in QUESTION_STEPS]),
            question_work=Spent.on([call for call in trail.calls if call.step in QUESTION_STEPS]),
            reasoning_length=len(reasoning) if reasoning else None,
            key_points=await self._count_points(result, reasoning) if reasoning else None,
        )
        await self._shelf.put(self._key(contest), trial.model_dump_json())
        return trial

    async def _count_points(self, result: Result, reasoning: str) -> int | None:
        """None if the count fails: the verdict was paid for, and stands without it."""
        llm = self._comparer.llm
        prompt = llm.prompt(_COUNTING_STEP, result.language, analysis=reasoning)
        try:
            return len(set((await llm.ask(prompt, Points, Trail())).points))
        except JudgeError:
            return None

    def _key(self, contest: Contest) -> str:
        compared = contest.model_dump(exclude={"n", "k", "selection", "crowd_models"})
        return digest("trial", compared, self._comparer.identity(contest).version, self._counting)
