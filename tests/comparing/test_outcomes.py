import pytest

from app.comparing.outcomes import gives_outcome_away, without_outcome


@pytest.mark.parametrize(
    "sentence",
    [
        "X is better.",
        "Answer Y is clearly the stronger of the two.",
        "Y provides a much better explanation.",
        "X is more accurate than Y.",
        "The second answer wins.",
        "Overall, the reply that names the cost is more useful.",
        "I prefer X.",
        "The better answer is the one with an example.",
        "Winner: Y",
        "**Y** is superior.",
        "[[X]]",
        "X has the edge on depth.",
        "Y outperforms it.",
        "It is a tie.",
        "X更好。",
        "回答 Y 明显优于另一份。",
        "Y 不如 X 完整。",
        "相比之下，后者更准确。",
        "综上，提到代价的那份更全面。",
        "因此我选择X。",
        "X 略胜一筹。",
    ],
)
def test_a_verdict_is_found_and_cut(sentence):
    assert gives_outcome_away(sentence)
    assert without_outcome(f"X names MySQL 8.0.\n{sentence}\nY 没有提到代价。").split() == (
        "X names MySQL 8.0. Y 没有提到代价。".split()
    )


@pytest.mark.parametrize(
    "analysis",
    [
        "X names the write cost. Y leaves it out.",
        "X says that a B-tree is better for range queries.",
        "Y gives the worst case, O(n), and X gives the best case.",
        "X explains that updates can be lost; Y does not.",
        "Y wrongly claims x is less than y.",
        "X 认为 B+ 树更好，但没有说明原因。Y 遗漏了写入的代价。",
        "X 更新缓存的顺序有误。",
        "Y 说 MySQL 比 Redis 慢。",
    ],
)
def test_an_observation_is_left_alone(analysis):
    assert not gives_outcome_away(analysis)
