import pytest

from app.questions import cells


@pytest.mark.parametrize(
    "cell",
    [
        "只看排名\nk 取 60",
        "只看排名；\r\n\r\nk 取 60；",
        "只看排名; k 取 60;",
        "只看排名；k 取 60",
        "1. 只看排名\n2. k 取 60",
        "1.只看排名 2.k 取 60",
        "1、只看排名；2、k 取 60",
        "（1）只看排名（2）k 取 60",
        "1) 只看排名, 2) k 取 60",
        "①只看排名②k 取 60",
        "一、只看排名\n二、k 取 60",
        "- 只看排名\n* k 取 60",
        "• 只看排名 • k 取 60",
        '["只看排名", "k 取 60"]',
        "['只看排名', 'k 取 60']",
        ["只看排名", None, "k 取 60"],
    ],
)
def test_key_points_in_one_cell(cell):
    assert cells.points_of(cell, "weight") == [{"text": "只看排名"}, {"text": "k 取 60"}]


@pytest.mark.parametrize(
    "text",
    [
        "1.5 times faster",
        "-1 means none",
        "for (;;) never ends",
        "O(1) or O(2)",
        "a, b、c",
        "[0, 1]",
        "k (2)",
    ],
)
def test_what_only_looks_like_a_list_is_one_point(text):
    assert cells.points_of(text, "weight") == [{"text": text}]


def test_lines_win_over_semicolons():
    assert cells.split("1. a; b\n   and c\n2. d") == ["a; b\nand c", "d"]


@pytest.mark.parametrize(
    "cell",
    ["a（2分）", "a (weight 2)", "a [2 points]", "a（权重：2）", {"a": 2}, [{"要点": "a", "分值": "2"}]],
)
def test_weights(cell):
    assert cells.points_of(cell, "weight") == [{"text": "a", "weight": 2}]
