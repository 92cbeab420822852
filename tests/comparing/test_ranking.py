import random
from collections import Counter

import pytest

from tests.comparing.judges import answers, compare, dry_run, notes, script, shown, truly

pytestmark = pytest.mark.anyio


async def test_the_true_order_comes_out_however_the_answers_are_shuffled(start, provider):
    script(provider)
    api, worths, prompts = await start(cache_days=0), [1, 2, 3, 4, 5], set()
    for seed in range(4):
        random.Random(seed).shuffle(worths)
        provider.requests.clear()
        result = await compare(api, answers(*worths))
        assert [[worths[i] for i in place] for place in result["ranking"]] == [[5], [4], [3], [2], [1]]
        assert result["winner"] == worths.index(5)
        assert [standing["wins"] for standing in result["standings"]] == [worth - 1 for worth in worths]
        prompts.add(frozenset(asked.text for asked in provider.requests))
    assert len(prompts) == 1


async def test_the_other_answers_are_the_crowd_and_a_pair_is_judged_once(api, provider):
    script(provider, telling=True)
    result = await compare(api, answers(1, 2, 3, 4, 5), k=16)
    met = Counter(frozenset(shown(asked)) for asked in provider.asked("crowd_judgment"))
    assert (len(met), set(met.values()), len(provider.asked("outcome_removal"))) == (10, {1}, 10)
    for asked in provider.asked("compare_informed"):
        a, b = shown(asked)
        assert sorted(notes(asked, "a")) == [(a, other) for other in range(a + 1, 6) if other != b]
    assert (result["crowd"]["source"], result["crowd"]["answers"], result["n"]) == ("answers", 3, None)


async def test_sixteen_answers_fit_the_default_budget_and_a_knockout_is_cheaper(api, provider):
    script(provider)
    texts = answers(*random.Random(1).sample(range(16), 16))
    assert await dry_run(api, texts, k=16) == {
        "least_calls": 360,
        "most_calls": 480,
        "budget": 1000,
        "within_budget": True,
    }
    result = await compare(api, texts, k=16, mode="knockout")
    assert (texts[result["winner"]], result["ranking"], len(result["pairs"])) == (*answers(15), None, 15)
    assert len(provider.requests) == 150


async def test_ties_repeats_and_empty_answers_take_their_places(api, provider):
    script(provider)
    texts = ["", *answers(1, 9, 1), "Another worth 9", "An answer worth 5"]
    result = await compare(api, texts)
    assert (result["winner"], result["best"], result["ranking"]) == (None, [2, 4], [[2, 4], [5], [1, 3], [0]])
    assert result["standings"][3] == {"wins": 1, "ties": 0, "losses": 3, "same_as": 1}
    assert result["standings"][2] == {"wins": 3, "ties": 1, "losses": 0, "same_as": None}
    assert result["reasoning"].startswith("Answers 2, 4 share first place")
    assert (await compare(api, texts, mode="knockout"))["best"] == [2, 4]


async def test_a_cycle_is_flagged(api, provider):
    script(provider, lambda a, b: truly(b, a) if {a, b} == {1, 3} else truly(a, b))
    result = await compare(api, answers(0, 1, 2, 3), strategy="vanilla")
    assert (result["ranking"], result["flags"]) == ([[1, 2, 3], [0]], ["cycle"])
