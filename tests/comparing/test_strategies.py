import pytest

from tests.comparing.judges import STRATEGIES, answers, compare, dry_run, first_place, script, shown, tagged
from tests.support.provider import error

pytestmark = pytest.mark.anyio

PAIR = answers(35, 55)


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_a_liking_for_first_place_gives_a_tie(api, provider, strategy):
    script(provider, first_place)
    result = await compare(api, PAIR, strategy=strategy)
    assert (result["winner"], result["ranking"], result["flags"]) == (None, [[0, 1]], ["order_disagreement"])
    assert [order["winner"] for order in result["pairs"][0]["orders"]] == [0, 1]
    assert "A has 35" in result["reasoning"] and "A has 55" in result["reasoning"]
    for mode in ("ranking", "knockout"):
        result = await compare(api, answers(1, 2, 3), strategy=strategy, mode=mode, k=2)
        assert (result["winner"], result["best"]) == (None, [0, 1, 2])


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_the_calls_are_within_the_dry_run(api, provider, strategy):
    script(provider, telling=True)
    for texts, fields in (
        (PAIR, {}),
        (PAIR, {}),
        (answers(45, 65), {"language": "zh"}),
        (answers(1, 2, 3, 4), {"k": 2}),
        (answers(5, 6, 7, 8, 9), {"mode": "knockout", "k": 2, "crowd": answers(10), "selection": "balanced"}),
    ):
        provider.requests.clear()
        said = await dry_run(api, texts, strategy=strategy, **fields)
        assert not provider.requests
        result = await compare(api, texts, strategy=strategy, **fields)
        assert result["winner"] == len(texts) - 1
        assert said["least_calls"] <= len(provider.requests) == result["usage"]["calls"] <= said["most_calls"]


@pytest.mark.parametrize(
    ("strategy", "steps"),
    [
        ("vanilla", {"compare": 2}),
        ("majority", {"compare": 8}),
        ("aggregate", {"compare": 8, "compare_aggregate": 2}),
        ("criteria", {"compare_criteria": 2}),
        ("long_prompt", {"compare_long": 2}),
        ("eval_plan", {"compare_plan": 1, "compare_planned": 2}),
    ],
)
async def test_each_baseline_makes_its_own_calls(api, provider, strategy, steps):
    script(provider)
    said = await dry_run(api, PAIR, strategy=strategy)
    await compare(api, PAIR, strategy=strategy)
    assert {asked.step: len(provider.asked(asked.step)) for asked in provider.requests} == steps
    assert said["least_calls"] == said["most_calls"] == sum(steps.values())


@pytest.mark.parametrize("strategy", ["crowd", "majority", "aggregate"])
async def test_k_0_is_vanilla(api, provider, strategy):
    script(provider)
    assert (await compare(api, PAIR, strategy=strategy, k=0))["strategy"] == "vanilla"
    assert [asked.step for asked in provider.requests] == ["compare"] * 2


@pytest.mark.parametrize(("ballots", "winner"), [((55, 35, 55, None), 1), ((55, 35, 55, 35), None)])
async def test_majority_counts_samples_in_each_order(api, provider, ballots, winner):
    cast = {35: list(ballots), 55: list(ballots)}

    def vote(asked):
        a, b = shown(asked)
        choice = cast[a].pop()
        return {"analysis": f"For {choice}.", "winner": {a: "A", b: "B"}.get(choice, "tie")}

    provider.on("compare", vote)
    result = await compare(api, PAIR, strategy="majority")
    assert (result["winner"], result["flags"]) == (winner, [])
    assert result["pairs"][0]["orders"][0]["votes"]["B"] == 2
    assert ("For 35." in result["reasoning"]) == (winner is None)
    assert all(asked.body["temperature"] > 0 for asked in provider.requests)


async def test_aggregate_reads_the_samples_of_its_own_order(api, provider):
    script(provider)
    await compare(api, PAIR, strategy="aggregate", k=3)
    for asked in provider.asked("compare_aggregate"):
        a, b = shown(asked)
        assert (
            tagged(asked)[2:] == [("judgment", f"compare: A has {a}, B has {b}.\nwinner: {'AB'[b > a]}")] * 3
        )


async def test_the_plan_is_made_once_and_blind(api, provider):
    script(provider)
    for texts in (PAIR, answers(1, 2)):
        await compare(api, texts, strategy="eval_plan")
    (planning,) = provider.asked("compare_plan")
    assert "worth" not in planning.text
    assert tagged(provider.asked("compare_planned")[-1])[2] == ("plan", "1. Find its worth.\n2. Weigh it.")


@pytest.mark.parametrize("reply", [error(400), {"analysis": "Both.", "winner": "C"}, {"winner": "A"}])
async def test_one_failed_order_is_no_verdict(api, provider, reply):
    script(provider)
    provider.before = lambda asked: reply if shown(asked)[0] == 55 else None
    result = await compare(api, PAIR, strategy="vanilla")
    assert (result["status"], result["winner"], result["best"], result["pairs"]) == ("failed", None, [], [])


@pytest.mark.parametrize(
    ("texts", "ranking", "flags"),
    [
        (["Same.", " Same.\n"], [[0, 1]], ["identical_answers"]),
        (["。。。", "5"], [[1], [0]], ["no_answer"]),
        (["✅", ""], [[0], [1]], ["no_answer"]),
        (["", " \n"], [[0, 1]], ["identical_answers", "no_answer"]),
    ],
)
async def test_identical_and_empty_answers_need_no_call(api, provider, texts, ranking, flags):
    assert (await dry_run(api, texts))["most_calls"] == 0
    result = await compare(api, texts)
    assert (result["ranking"], result["flags"], result["judge"]["kind"]) == (ranking, flags, "rule")
    assert not provider.requests
