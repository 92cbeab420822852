"""What is put to the entailment model about one answer, and what it says."""

from collections.abc import Mapping
from dataclasses import dataclass

from app.local.passages import Text, nearest
from app.local.vectors import Pair, Relation

_WINDOW = 64
_GIST = 40


@dataclass(frozen=True)
class Sheet:
    """The question's side, which is the same for every answer."""

    question: Text
    reference: Text
    points: tuple[Text, ...]


@dataclass(frozen=True)
class Match:
    """A key point, and the sentences of the answer that are most like it, the best first."""

    point: Text
    window: tuple[int, ...]
    by_sentence: Pair
    by_window: Pair


@dataclass(frozen=True)
class Plan:
    sheet: Sheet
    answer: Text
    matches: tuple[Match, ...]
    backward: Pair
    """Whether the reference bears out the gist of the answer."""

    @property
    def pairs(self) -> list[Pair]:
        return [
            self.backward,
            *(pair for match in self.matches for pair in (match.by_sentence, match.by_window)),
        ]


Relations = Mapping[Pair, Relation]


def plan(sheet: Sheet, answer: Text) -> Plan:
    """However long the answer is, each point costs at most two pairs."""
    asked, reference = sheet.question.all_terms, sheet.reference
    matches = []
    for point in sheet.points:
        window = nearest(answer, point, asked, _WINDOW)
        pairs = (answer.sentences[window[0]], point.whole), (answer.joined(window), point.whole)
        matches.append(Match(point, tuple(window), *pairs))
    backward = (
        reference.joined(nearest(reference, answer, asked, _WINDOW)),
        answer.joined(nearest(answer, reference, asked, _GIST)),
    )
    return Plan(sheet, answer, tuple(matches), backward)
