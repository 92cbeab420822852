"""The differences that rules find, with no model."""

import numpy as np
import pytest

from app.local.clashes import Clashes, swapped
from app.local.passages import Text, pieces
from app.local.vectors import Encoded


def text(whole):
    spans = pieces(whole)
    return Text.of(whole, spans, [Encoded(np.ones(2), np.ones((1, 2)))] * len(spans))


def clashes(point, sentence):
    found, point = Clashes(text(sentence), text(point).all_terms), text(point)
    return any(
        check(point, sentence) for check in (found.other_number, found.other_complexity, found.other_name)
    )


@pytest.mark.parametrize(
    ("point", "sentence"),
    [
        ("默认超时是 30 秒", "默认超时是 300 秒"),
        ("A page holds 4096 bytes", "Each page holds 512 bytes"),
        ("The reply carries n + 1", "It carries n + 2"),
        ("404", "It is 500"),
        ("Sorting takes O(n log n)", "Sorting takes O(log n)"),
        ("HTTP", "HTTPS"),
    ],
)
def test_something_else_in_the_place_of_a_figure_or_name_clashes(point, sentence):
    assert clashes(point, sentence)


@pytest.mark.parametrize(
    ("point", "sentence"),
    [
        ("默认超时是 30 秒", "默认超时是三十秒，2019 年改的"),
        ("A page holds 4096 bytes", "A page holds 4,096 bytes on 64-bit systems"),
        ("It grows at a load of 0.75", "It grows at a load of 75%"),
        ("The chance is about 0.3679", "The chance is about 0.37"),
        ("Of 60 seconds it is idle for 56.9 seconds", "It is idle for 57 seconds"),
        ("There are three copies", "It keeps 3 copies"),
        ("It halves, e.g. from 80 nodes to 40 nodes", "It halves, so 10 nodes become 5 nodes"),
        ("Sorting takes O(n log n)", "Sorting takes O(N*log(N)), and O(1) space"),
        ("O(n^2)", "O(n²)"),
        ("API", "Through APIs"),
    ],
)
def test_another_spelling_or_a_further_figure_does_not(point, sentence):
    assert not clashes(point, sentence)


@pytest.mark.parametrize(
    ("point", "sentence", "expected"),
    [
        ("The server signs what the client sends", "The client signs what the server sends", True),
        ("主库把日志发送给从库", "从库把日志发送给主库", True),
        ("It stores keys and values", "It stores values and keys", False),
        ("The parent starts the child", "The child is started by the parent", False),
        ("The heap is larger than the stack", "The stack is smaller than the heap", False),
    ],
)
def test_swapped_roles(point, sentence, expected):
    assert swapped([(sentence, point)]) == [expected]
