"""What is put to the entailment model about one answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from app.local.passages import Text, nearest
from app.local.sheet import Point, Sheet
from app.local.vectors import Pair, Relation

_WINDOW = 64
_GIST = 40

Relations = Mapping[Pair, Relation]


@dataclass(frozen=True)
class Match:
    """A key point or a pitfall, and the sentences of the answer that are most like it, the best first."""

    point: Point
    window: tuple[int, ...]
    sentence: str
    passage: str

    @property
    def by_sentence(self) -> Pair:
        return self.sentence, self.point.text.whole

    @property
    def by_passage(self) -> Pair:
        return self.passage, self.point.text.whole


@dataclass(frozen=True)
class Plan:
    sheet: Sheet
    answer: Text
    points: tuple[Match, ...]
    pitfalls: tuple[Match, ...]
    backward: Pair
    """Whether the reference bears out the gist of the answer."""

    @property
    def pairs(self) -> list[Pair]:
        matches = (*self.points, *self.pitfalls)
        return [self.backward, *(pair for match in matches for pair in (match.by_sentence, match.by_passage))]


def plan(sheet: Sheet, answer: Text) -> Plan:
    """However long the answer is, each point costs at most two pairs."""
    asked, reference = sheet.question.all_terms, sheet.reference

    def match(point: Point) -> Match:
        window = nearest(answer, point.text, asked, _WINDOW)
        return Match(point, tuple(window), answer.sentences[window[0]], answer.joined(window))

    backward = (
        reference.joined(nearest(reference, answer, asked, _WINDOW)),
        answer.joined(nearest(answer, reference, asked, _GIST)),
    )
    return Plan(sheet, answer, tuple(map(match, sheet.points)), tuple(map(match, sheet.pitfalls)), backward)
