"""How many calls a contest takes."""

from math import comb
from typing import NamedTuple

from app.comparing.contest import Contest


class Calls(NamedTuple):
    """If none fails: a retry is not counted."""

    least: int
    most: int


def calls_for(contest: Contest, written: int = 0, *, maybe_cached: bool = False) -> Calls:
    """`written` counts the crowd answers, or the plan, that the question has already. Samples are never cached."""
    entrants, strategy = len(contest.entrants()), contest.applied_strategy
    if entrants < 2:
        return Calls(0, 0)
    orders = 2 * (entrants - 1 if contest.mode == "knockout" else comb(entrants, 2))
    samples = orders * contest.k if strategy in {"majority", "aggregate"} else 0
    verdicts = 0 if strategy == "majority" else orders
    crowd_judgments = rewrites = 0
    if strategy == "crowd":
        crowd = len(contest.crowd) or contest.crowd_to_write()
        among_themselves = entrants > 2
        crowd_judgments = entrants * crowd + among_themselves * comb(entrants, 2)
        # A judgment that involves the opponent is passed over, which brings one more into use.
        rewrites = min(crowd_judgments, entrants * (contest.k // 2 + among_themselves))
    certain, cacheable = contest.question_work() - written + samples, crowd_judgments + verdicts
    return Calls(certain + (0 if maybe_cached else cacheable), certain + cacheable + rewrites)
