import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.judging.language import language_of
from app.judging.quotes import Quotable, fold


@pytest.mark.parametrize(
    ("answer", "quote", "evidence"),
    [
        ("It uses a  B-Tree\nindex.", "b-tree index", "B-Tree\nindex"),
        ("复杂度是Ｏ（１），很快", "复杂度是 O(1), 很快。", "复杂度是Ｏ（１），很快"),
        ("先查缓存。没命中怎么办？回源到MySQL 8.0再写回", "回源到 mysql 8.0", "回源到MySQL 8.0"),
        ("NoSQL is not SQL", "SQL", "SQL"),
        ("it does not block writes", "it does ... writes", "it does not block writes"),
        ("Die Straße", "STRASSE", "Straße"),
        ("*", "*", "*"),
    ],
)
def test_a_true_quotation_gives_the_answers_own_text(answer, quote, evidence):
    text = Quotable(answer)
    assert text[text.find(quote)] == evidence


@pytest.mark.parametrize(
    ("answer", "quote"),
    [
        ("I would use NoSQL", "SQL"),
        ("用NoSQL", "SQL"),
        ("It is O(n²)", "O(n)"),
        ("It is O(n!)", "O(n)"),
        ("k is 600", "k is 60"),
        ("version 8.0", "version 80"),
        ("a != b", "a = b"),
        ("Solution:", ":"),
        ("anything", ""),
        ("anything", "..."),
        ("first then second", "second … first"),
    ],
)
def test_a_near_miss_is_not_a_quotation(answer, quote):
    assert Quotable(answer).find(quote) is None


@given(st.text(max_size=60), st.text(max_size=10))
def test_whatever_is_found_lies_in_the_answer(answer, quote):
    span = Quotable(answer).find(quote)
    assert span is None or (0 <= span.start < span.end <= len(answer) and fold(answer[span.start : span.end]))


@pytest.mark.parametrize(
    ("text", "default", "language"),
    [
        ("用 Redis 做 cache aside，miss 就 fallback 到 MySQL read replica", "en", "zh"),
        ("不清楚", "en", "zh"),
        ("RRF (倒数排名融合) is the way to merge the ranked lists", "zh", "en"),
        ("It is a tree", "zh", "en"),
        ("O(n log n)", "zh", "zh"),
        ("Redis", "en", "en"),
    ],
)
def test_language(text, default, language):
    assert language_of(text, default) == language
