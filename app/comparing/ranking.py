"""From verdicts on pairs to an order."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import combinations, groupby

from app.comparing.result import PairVerdict, Standing
from app.comparing.strategies import Pair

JudgePairs = Callable[[Sequence[Pair]], Awaitable[list[PairVerdict]]]
Groups = list[list[int]]


async def round_robin(entrants: Sequence[int], judge: JudgePairs) -> tuple[Groups, list[PairVerdict]]:
    """Every pair meets. A win is worth two ties, and equal totals share a place."""
    pairs = await judge(list(combinations(sorted(entrants), 2)))

    def points(answer: int) -> int:
        record = standing(answer, pairs)
        return 2 * record.wins + record.ties

    return [list(group) for _, group in groupby(sorted(entrants, key=points, reverse=True), points)], pairs


async def knockout(entrants: Sequence[int], judge: JudgePairs) -> tuple[Groups, list[PairVerdict]]:
    """Losers leave. Answers that tie go on together, and the first of them plays for all."""
    groups = [[answer] for answer in entrants]
    pairs: list[PairVerdict] = []
    while len(groups) > 1:
        matches = list(zip(groups[::2], groups[1::2], strict=False))
        verdicts = await judge([(min(one[0], other[0]), max(one[0], other[0])) for one, other in matches])
        pairs += verdicts
        groups = groups[2 * len(matches) :] + [
            one + other if verdict.winner is None else one if verdict.winner == one[0] else other
            for (one, other), verdict in zip(matches, verdicts, strict=True)
        ]
    return groups, pairs


def standing(answer: int, pairs: Sequence[PairVerdict], same_as: int | None = None) -> Standing:
    winners = [pair.winner for pair in pairs if answer in pair.answers]
    wins, ties = winners.count(answer), winners.count(None)
    return Standing(wins=wins, ties=ties, losses=len(winners) - wins - ties, same_as=same_as)


def has_cycle(pairs: Sequence[PairVerdict]) -> bool:
    """Whether no order agrees with every win, as when 0 beat 1, 1 beat 2 and 2 beat 0."""
    wins = [(pair.winner, pair.loser) for pair in pairs if pair.winner is not None]
    while wins:
        beaten = {loser for _, loser in wins}
        rest = [(winner, loser) for winner, loser in wins if winner in beaten]
        if len(rest) == len(wins):
            return True
        wins = rest
    return False
