import pytest

from tests.support.provider import correctness, coverage, error, item, point, wrong

pytestmark = pytest.mark.anyio

ALL = coverage(point("full", "speeds up"), point("full", "space"), point("full", "Well"))
NONE = coverage(point(), point(), point())


def by_model(**replies):
    return lambda asked: replies[asked.body["model"]]


@pytest.fixture
async def panel(start_with, provider):
    models = "".join(f'models.{name} = {{base_url = "{provider.url}", model = "{name}"}}\n' for name in "abc")
    return await start_with(f'{models}policies.key_points.models = ["a", "b", "c"]')


async def test_samples_are_separate_draws_merged_by_point(start_with, provider):
    api = await start_with("policies.key_points.samples = 3")
    provider.on("coverage", ALL, NONE, coverage(point("full", "speeds up"), point("half", "takes"), point()))
    judgment = await api.judge()
    assert [(each["credit"], each["evidence"]) for each in judgment["analysis"]] == [
        (1, "speeds up"),
        (0.5, "takes"),
        (0, None),
    ]
    assert (judgment["score"], sorted(judgment["samples"])) == (1.5, [0, 1.5, 3])
    assert (judgment["signals"]["variance"], judgment["flags"]) == (1.5, ["unstable"])
    again = await api.judge()
    assert (again["usage"]["calls"], again["signals"]["variance"], again["flags"]) == (9, 0, [])
    assert {asked.body["temperature"] for asked in provider.requests} == {0.7}


async def test_blame_needs_a_majority(panel, provider):
    said = {
        "a": correctness(wrong("it takes"), wrong("Well")),
        "b": correctness(wrong("takes space")),
        "c": correctness(),
    }
    provider.on("correctness", by_model(**said))
    judgment = await panel.judge()
    assert (judgment["score"], judgment["errors"], judgment["judge"]["model"]) == (1, ["it takes"], "a, b, c")


async def test_unlisted_items_are_matched_across_judges(panel, provider):
    def listing(*items):
        return coverage(point(), point(), point(), items=items)

    said = {
        "a": listing(item("trie"), item("heap")),
        "b": listing(item("Prefix tree", evidence="a trie")),
        "c": listing(),
    }
    provider.on("coverage", by_model(**said))
    judgment = await panel.judge("Use a trie or a heap.", type="open", required_count=2)
    assert [(each["point"], each["credit"]) for each in judgment["analysis"][3:]] == [
        ("trie", 1),
        ("heap", 0),
    ]


async def test_one_judges_failure_is_not_averaged_away(panel, provider):
    provider.on("coverage", by_model(a=ALL, b=ALL, c=error(401)))
    judgment = await panel.judge()
    assert (judgment["status"], judgment["score"]) == ("failed", None)


async def test_a_panel_meets_one_rubric(panel, provider):
    await panel.judge(key_points=None, reference_answer="one; two")
    assert [asked.body["model"] for asked in provider.asked("key_points")] == ["a"]
