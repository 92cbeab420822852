"""Sentences, claims and rules, which need no model."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.judging.question import MAX_POINTS
from app.local.claims import claims
from app.local.sentences import LONGEST, sentences, size

TEXTS = st.lists(
    st.sampled_from([*"ab 12.,;\n:(）。，、是和缓存?", "are ", "```\n", " and "]), max_size=200
).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "先查缓存。没命中怎么办？回源到MySQL 8.0再写回",
            ["先查缓存。", "没命中怎么办？", "回源到MySQL 8.0再写回"],
        ),
        ("Use a map, e.g. a dict. It takes 0.5 s.", ["Use a map, e.g. a dict.", "It takes 0.5 s."]),
        ("1. cheap\n2) fast\n- safe", ["cheap", "fast", "safe"]),
        ("Call os.path.join if a != b", ["Call os.path.join if a != b"]),
        ("42.", ["42."]),
    ],
)
def test_sentences(text, expected):
    assert [text[start:end] for start, end in sentences(text)] == expected


@given(TEXTS)
def test_sentences_are_in_order_and_short_enough_to_read(text):
    spans = sentences(text)
    assert all(left.end <= right.start for left, right in pairwise(spans))
    assert all(0 < size(text[start:end]) <= LONGEST for start, end in spans)


@pytest.mark.parametrize(
    ("question", "reference", "expected"),
    [
        (
            "事务有哪些特性？",
            "事务的特性包括：原子性、一致性、隔离性和持久性。",
            ["原子性", "一致性", "隔离性", "持久性"],
        ),
        ("Which are the primary colours?", "Red, green and blue", ["Red", "green", "blue"]),
        (
            "How is it scored?",
            "It is max(a, b, c) for the three runs.",
            ["It is max(a, b, c) for the three runs."],
        ),
        ("Swap them.", "Use a tuple:\n```python\na, b = b, a\n```", ["a, b = b, a"]),
        (
            "How do they differ?",
            "A list can be changed in place, whereas a tuple is fixed once it is made.",
            ["A list can be changed in place", "a tuple is fixed once it is made."],
        ),
        (
            "何时扩容？",
            "如果元素个数超过了阈值，就把数组扩大到原来的两倍。",
            ["如果元素个数超过了阈值，就把数组扩大到原来的两倍"],
        ),
    ],
)
def test_claims(question, reference, expected):
    assert claims(reference, question) == expected


def test_a_long_reference_loses_nothing_to_the_limit_on_points():
    found = claims(" ".join(f"Rule r{n} applies." for n in range(170)), "Which rules?")
    assert len(found) <= MAX_POINTS
    assert all(f"r{n} " in " ".join(found) for n in range(170))


@given(TEXTS.filter(str.strip))
def test_any_reference_gives_claims(reference):
    found = claims(reference, "缓存是什么？")
    assert 1 <= len(found) <= MAX_POINTS
    assert all(claim.strip() for claim in found)
