"""Holding a judge's findings to the rule that credit and blame both need a quotation."""

from dataclasses import dataclass, replace

from app.judging.judge import Depth, Finding, Findings, Mistake
from app.judging.phrases import say
from app.judging.question import Case
from app.judging.quotes import Quotable, Span, fold
from app.judging.verdict import Flag


@dataclass(frozen=True)
class Checked:
    """Findings whose every quotation is the answer's own text, and what the check came across."""

    findings: Findings
    flags: frozenset[Flag]


class Evidence:
    """Looks quotations up in one answer, and gathers the flags that this raises."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._answer = Quotable(case.answer)
        self._question = fold(case.question.text)
        self.flags: set[Flag] = set()

    def locate(self, quote: str) -> Span | None:
        """Where a quotation that something depends on is. The question said back proves nothing."""
        span = None if fold(quote) == self._question else self._answer.find(quote)
        if span is None:
            self.flags.add("unverified_evidence")
        return span

    def quote(self, quote: str) -> str:
        """The answer's own text for a quotation, or nothing."""
        span = self.locate(quote)
        return self._answer[span] if span else ""

    def finding(self, finding: Finding) -> Finding:
        if finding.credit == 0:
            span = self._answer.find(finding.quote)
            return replace(finding, quote=self._answer[span] if span else "")
        quote = self.quote(finding.quote)
        if not quote:
            reason = say(self._case.language, "not_found", reason=finding.reason)
            return replace(finding, credit=0.0, quote="", reason=reason, disputed=False)
        if finding.disputed:
            self.flags.add("reference_disputed")
        return replace(finding, quote=quote)

    def unlisted(self, items: tuple[Finding, ...], points: tuple[Finding, ...]) -> tuple[Finding, ...]:
        """An item that has the name or the very words of one already credited earns nothing more."""
        seen = {fold(text) for point in points if point.credit for text in (point.point, point.quote)}
        checked = []
        for item in map(self.finding, items):
            marks = {fold(item.point), fold(item.quote)}
            if item.credit and marks & seen:
                # Either a repeat, or two items under one careless quotation. A person can tell which.
                self.flags.add("needs_review")
                item = replace(
                    item, credit=0.0, reason=say(self._case.language, "repeated", reason=item.reason)
                )
            elif item.credit:
                seen |= marks
            checked.append(item)
        return tuple(checked)

    def mistakes(self, mistakes: tuple[Mistake, ...]) -> tuple[Mistake, ...]:
        """One statement is one mistake, however often it is reported. Each listed pitfall counts for itself."""
        kept: list[tuple[Span, Mistake]] = []
        for mistake in sorted(mistakes, key=lambda mistake: mistake.pitfall is None):
            span = self.locate(mistake.quote)
            if span and (mistake.pitfall or not any(span.overlaps(other) for other, _ in kept)):
                kept.append((span, replace(mistake, quote=self._answer[span])))
                if mistake.disputed:
                    self.flags.add("reference_disputed")
        return tuple(mistake for _, mistake in kept)

    def depth(self, depth: Depth) -> Depth:
        quote = self.quote(depth.quote) if depth.level else ""
        if depth.level and not quote:
            return Depth(0.0, "", say(self._case.language, "not_found", reason=depth.reason))
        return replace(depth, quote=quote)


def check(case: Case, findings: Findings) -> Checked:
    evidence = Evidence(case)
    points = tuple(map(evidence.finding, findings.points))
    checked = replace(
        findings,
        points=points,
        unlisted=evidence.unlisted(findings.unlisted, points) if case.rubric.type == "open" else (),
        mistakes=None if findings.mistakes is None else evidence.mistakes(findings.mistakes),
        depth=findings.depth and evidence.depth(findings.depth),
    )
    if findings.needs_review:
        evidence.flags.add("needs_review")
    return Checked(checked, frozenset(evidence.flags))
