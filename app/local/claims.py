"""Splitting a reference answer into the claims that become its key points."""

import re
from math import ceil

from app.judging.question import MAX_POINTS
from app.judging.quotes import fold, has_content
from app.local.sentences import sentences, size
from app.local.terms import terms, verdict

_LONGEST = 64
_MANY_SENTENCES = 5
"""A reference with more sentences than this has claims enough without cutting them into clauses."""
_SHORTEST_CLAUSE = 7
_LONGEST_ITEM = 12
_LONGEST_HEADING = 32
_EDGES = " \t\r，,；;。：:、"

_BRACKETS = re.compile(r"\([^()]*\)|（[^（）]*）|\[[^\[\]]*\]|\{[^{}]*\}|`[^`]*`")
_CODE_BLOCK = re.compile(r"```[^\n`]*\n(.*?)```", re.DOTALL)
_LEAD_IN = re.compile(r"[：]|:\s|——|包括|包含|分为|分成|是指|主要有|[有是为]|\b(?:are|includes?)\s")
_ITEM_BREAK = re.compile(r"[、，]|,\s(?:and\s|or\s)?|\sand\s|以及|(?<=\w\w)[和与](?=\w\w[^、，和与]{0,30}$)")
_CLAUSE_BREAK = re.compile(
    r"，(?!即|则|直到|而是|否则|是|如[^果]|例如|比如)|,\s(?=(?:and|but|whereas|while|so)\s)|(?<!,)\s(?=whereas\s)"
)
_DEPENDENT = re.compile(
    r"越|^(?:如果|若|当|假如|假设|由于|因为|虽然|只要|只有|对于|为了|(?i:if|when)\s)|[时下中后前了]$"
)
_LOOSE_START = re.compile(r"^(?:(?:and|but|whereas|while|so)\s+|但是?|而且?|并且)")


def claims(reference: str, question: str) -> list[str]:
    """From 1 to `MAX_POINTS` claims, in the reference's own words and order."""
    asked = terms(question)
    statements: list[list[str]] = []
    for at, part in enumerate(_CODE_BLOCK.split(reference)):
        if at % 2:
            statements.append([part.strip()])
            continue
        whole = [part[span.start : span.end] for span in sentences(part, _LONGEST)]
        statements += [
            _split(sentence.strip(_EDGES), asked, alone=len(whole) == 1, finely=len(whole) <= _MANY_SENTENCES)
            for sentence in whole
            if not (sentence.endswith((":", "：")) and size(sentence) <= _LONGEST_HEADING)
        ]
    found = list(
        {fold(claim): claim for split in statements for claim in split if has_content(claim)}.values()
    )
    # What the question already says is not the candidate's to earn, unless it is a choice that it offers.
    found = [claim for claim in found if terms(claim) - asked or size(claim) < _SHORTEST_CLAUSE] or found
    group = ceil(len(found) / MAX_POINTS) or 1
    return ["; ".join(found[at : at + group]) for at in range(0, len(found), group)] or [reference.strip()]


def _split(sentence: str, asked: frozenset[str], *, alone: bool, finely: bool) -> list[str]:
    # Nothing is cut inside brackets, so that formulas and calls stay whole.
    masked = _BRACKETS.sub(lambda match: "\0" * len(match[0]), sentence)
    start = _after_lead_in(masked, asked)
    announced = start and not masked[:start].endswith("are ")
    if (
        (alone or announced)
        and verdict(sentence) is None
        and (items := _items(sentence[start:], masked[start:]))
    ):
        return items
    if masked[:start].endswith(("：", "——")):
        sentence, masked = sentence[start:], masked[start:]
    return _clauses(sentence, masked, asked) if finely else [sentence]


def _clauses(sentence: str, masked: str, asked: frozenset[str]) -> list[str]:
    clauses: list[str] = []
    pending = 0
    for start, end in _pieces(masked, _CLAUSE_BREAK):
        clause, rest = sentence[pending:end], sentence[end:]
        # The comma before the last item of a list is no break between clauses.
        leans = _DEPENDENT.search(masked[start:end]) or (
            rest.startswith(", and") and "," in masked[start:end]
        )
        if not rest or (
            not leans and terms(clause) - asked and min(size(clause), size(rest)) >= _SHORTEST_CLAUSE
        ):
            clauses.append(_LOOSE_START.sub("", clause.strip(_EDGES)))
            pending = end
    return clauses


def _after_lead_in(sentence: str, asked: frozenset[str]) -> int:
    """Where the sentence stops restating the question, as "The three kinds are:" does."""
    start = 0
    for match in _LEAD_IN.finditer(sentence):
        lead = terms(sentence[: match.start()])
        if _ITEM_BREAK.search(sentence, start, match.start()) and len(lead - asked) > 2:
            break
        restates = lead and len(lead & asked) >= len(lead) / 2
        if (restates and (not start or match[0] == "：")) or (start and match.start() - start <= 2):
            start = match.end()
    return start


def _items(text: str, masked: str) -> list[str]:
    """The items of a text that is only a list of short ones."""
    pieces = _pieces(masked, _ITEM_BREAK)
    bare = [masked[start:end].replace("\0", "").strip(_EDGES) for start, end in pieces]
    is_list = len(pieces) > 1 and all(
        size(item) <= _LONGEST_ITEM and len(item.split()) <= 3 and not _DEPENDENT.search(item)
        for item in bare
    )
    # Two short clauses with a comma between them are a sentence.
    if not is_list or (len(pieces) == 2 and re.search("[，,]", masked)):
        return []
    return [text[start:end].strip(_EDGES + ".").removesuffix("等") for start, end in pieces]


def _pieces(text: str, breaks: re.Pattern[str]) -> list[tuple[int, int]]:
    edges = [0, *(edge for match in breaks.finditer(text) for edge in match.span()), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
