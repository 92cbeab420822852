"""Several judges' findings as one. Merging is by point, so that the explanation agrees with the score."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median, pvariance
from typing import TypeVar

from app.judging.evidence import Checked
from app.judging.judge import Advice, Depth, Finding, Findings, Mistake
from app.judging.phrases import say
from app.judging.question import Case, Language
from app.judging.quotes import Quotable, fold
from app.judging.verdict import Verdict

T = TypeVar("T", Finding, Mistake)

UNSTABLE_ABOVE = 1


def with_spread(verdict: Verdict, scores: Sequence[float]) -> Verdict:
    """Report how far the separate verdicts' scores lie apart."""
    if len(scores) < 2:
        return verdict
    variance = round(pvariance(scores), 4)
    update = {
        "samples": tuple(round(score, 4) for score in scores),
        "signals": verdict.signals | {"variance": variance},
    }
    verdict = verdict.model_copy(update=update)
    return verdict.flagged("unstable") if variance > UNSTABLE_ABOVE else verdict


def merge(case: Case, every: Sequence[Checked]) -> Checked:
    if len(every) == 1:
        return every[0]
    found, answer = [checked.findings for checked in every], Quotable(case.answer)

    def overlap(one: T, other: T) -> bool:
        spans = answer.find(one.quote), answer.find(other.quote)
        return bool(spans[0] and spans[1] and spans[0].overlaps(spans[1]))

    items = _groups([f.unlisted for f in found], lambda a, b: fold(a.point) == fold(b.point) or overlap(a, b))
    merged = Findings(
        points=tuple(middle(votes, case.language) for votes in zip(*(f.points for f in found), strict=True)),
        unlisted=tuple(middle(votes, case.language, absent=len(found) - len(votes)) for votes in items),
        mistakes=_majority_mistakes(found, overlap),
        depth=_middle_depth([f.depth for f in found if f.depth]),
    )
    # Advice and remarks are taken only from a judge who saw it as the panel did.
    alike = next((f for f in found if _pattern(f) == _pattern(merged)), None)
    merged = replace(
        merged, advice=alike.advice if alike else Advice(), remarks=alike.remarks if alike else ""
    )
    return Checked(merged, frozenset().union(*(checked.flags for checked in every)))


def middle(votes: Sequence[Finding], language: Language, absent: int = 0) -> Finding:
    """The median credit, explained by the judge who gave it, or the next above. An absent vote is no credit."""
    credits = [vote.credit for vote in votes] + [0.0] * absent
    credit = median(credits)
    speaker = min((vote for vote in votes if vote.credit >= credit), key=lambda vote: vote.credit)
    if len(set(credits)) == 1:
        return speaker
    listed = ", ".join(f"{each:.2g}" for each in sorted(credits))
    return replace(speaker, credit=credit, reason=say(language, "split", votes=listed, reason=speaker.reason))


def _groups(lists: Sequence[Sequence[T]], same: Callable[[T, T], bool]) -> list[list[T]]:
    """What several judges say of one thing, together. No judge has two votes in a group."""
    groups: list[list[T]] = []
    for items in lists:
        free = list(range(len(groups)))
        for item in items:
            at = next((at for at in free if any(same(item, other) for other in groups[at])), None)
            if at is None:
                groups.append([item])
            else:
                groups[at].append(item)
                free.remove(at)
    return groups


def _majority_mistakes(
    found: Sequence[Findings], overlap: Callable[[Mistake, Mistake], bool]
) -> tuple[Mistake, ...] | None:
    """Blame needs more than half of the judges."""
    if found[0].mistakes is None:
        return None
    groups = _groups(
        [f.mistakes or () for f in found],
        lambda a, b: a.pitfall == b.pitfall if a.pitfall and b.pitfall else overlap(a, b),
    )
    kept = []
    for votes in groups:
        blaming = [vote for vote in votes if not vote.disputed]
        if 2 * len(blaming) > len(found):
            named = [vote for vote in blaming if vote.pitfall]
            kept.append(named[0] if 2 * len(named) > len(found) else replace(blaming[0], pitfall=None))
        elif 2 * len(votes) > len(found):
            kept.append(next(vote for vote in votes if vote.disputed))
    return tuple(kept)


def _middle_depth(votes: Sequence[Depth]) -> Depth | None:
    return sorted(votes, key=lambda vote: vote.level)[len(votes) // 2] if votes else None


def _pattern(findings: Findings) -> tuple[list[float], float, int]:
    unlisted = sum(item.credit for item in findings.unlisted)
    return [point.credit for point in findings.points], unlisted, len(findings.mistakes or ())
