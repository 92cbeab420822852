"""The ways of judging a pair. Each judges both orders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.comparing.asking import PairReply, Sitting, Tagged, side_by_side
from app.comparing.contest import Strategy
from app.comparing.critiques import Critiques, Note
from app.comparing.result import ComparisonFlag, OrderVerdict, PairVerdict
from app.judging.llm import together

Pair = tuple[int, int]

STEP_OF: dict[Strategy, str] = {
    "crowd": "compare_informed",
    "vanilla": "compare",
    "majority": "compare",
    "aggregate": "compare_aggregate",
    "criteria": "compare_criteria",
    "long_prompt": "compare_long",
    "eval_plan": "compare_planned",
}
_SAMPLING_TEMPERATURE = 1.0
_ROOM_FOR_DETAIL = 1024


@dataclass(frozen=True)
class Referee:
    """Judges pairs by the contest's strategy. `crowd` comes with `critiques`, and `eval_plan` with a `plan`."""

    sitting: Sitting
    critiques: Critiques | None = None
    plan: str | None = None

    async def judge(self, pairs: Sequence[Pair]) -> list[PairVerdict]:
        if self.critiques is None:
            return await together(*(self._both_orders(a, b, {}) for a, b in pairs))
        sides = [side for a, b in pairs for side in ((a, b), (b, a))]
        notes = dict(zip(sides, await self.critiques.notes(sides, self.sitting.contest.k // 2), strict=True))
        return await together(*(self._both_orders(a, b, {a: notes[a, b], b: notes[b, a]}) for a, b in pairs))

    async def _both_orders(self, a: int, b: int, notes: dict[int, list[Note]]) -> PairVerdict:
        one, other = await together(self._order(a, b, notes), self._order(b, a, notes))
        agreed = one.winner == other.winner
        used = (len(notes[a]), len(notes[b])) if notes else None
        flags: list[ComparisonFlag] = [] if agreed else ["order_disagreement"]
        if used and min(used) < self.sitting.contest.k // 2:
            flags.append("few_crowd_judgments" if any(used) else "no_crowd_judgments")
        return PairVerdict(
            answers=(a, b),
            winner=one.winner if agreed else None,
            orders=(one, other),
            crowd_judgments=used,
            flags=tuple(flags),
        )

    async def _order(self, a: int, b: int, notes: dict[int, list[Note]]) -> OrderVerdict:
        contest = self.sitting.contest
        strategy, answers, votes = contest.applied_strategy, side_by_side(contest, a, b), None
        if strategy in {"majority", "aggregate"}:
            samples = await self._samples(answers)
            votes = {side: sum(sample.winner == side for sample in samples) for side in ("A", "B", "tie")}
            judgments = [("judgment", f"{sample.analysis}\nwinner: {sample.winner}") for sample in samples]
            reply = (
                _majority(samples)
                if strategy == "majority"
                else await self._ask(strategy, answers, judgments)
            )
        elif strategy == "crowd":
            background = [
                (f"note-{side}-is-{note.label.lower()}", note.text)
                for side, answer in (("a", a), ("b", b))
                for note in notes[answer]
            ]
            reply = await self._ask(strategy if background else "vanilla", answers, background)
        else:
            reply = await self._ask(strategy, answers, [("plan", self.plan)] if self.plan else [])
        winner = {"A": a, "B": b}.get(reply.winner)
        return OrderVerdict(a=a, b=b, winner=winner, reasoning=reply.analysis, votes=votes)

    async def _ask(self, strategy: Strategy, answers: Tagged, more: Tagged) -> PairReply:
        prompt = self.sitting.prompt(STEP_OF[strategy], [*answers, *more])
        room = 0 if strategy == "vanilla" else _ROOM_FOR_DETAIL
        return await self.sitting.llm.ask(prompt, PairReply, self.sitting.trail, extra_tokens=room)

    async def _samples(self, answers: Tagged) -> list[PairReply]:
        llm, trail = self.sitting.llm, self.sitting.trail
        prompt = replace(self.sitting.prompt(STEP_OF["vanilla"], answers), temperature=_SAMPLING_TEMPERATURE)
        return await together(*(llm.ask(prompt, PairReply, trail) for _ in range(self.sitting.contest.k)))


def _majority(samples: list[PairReply]) -> PairReply:
    """A sample with the commonest verdict. A split vote is a tie, with a sample from each camp."""
    votes = Counter(sample.winner for sample in samples)
    most = max(votes.values())
    leading = list({sample.winner: sample for sample in samples if votes[sample.winner] == most}.values())
    if len(leading) == 1:
        return leading[0]
    return PairReply(analysis="\n\n".join(sample.analysis for sample in leading), winner="tie")
