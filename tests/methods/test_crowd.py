import pytest

from tests.comparing.judges import answers, script
from tests.support.api import ANSWER
from tests.support.provider import coverage, error, point

pytestmark = pytest.mark.anyio

WORTH_65 = f"{ANSWER} It is worth 65."


async def test_critiques_are_background_to_each_verdict(api, provider):
    script(provider, telling=True)
    judgment = await api.judge(WORTH_65, policy="crowd")
    assert (judgment["score"], judgment["flags"]) == (2, [])
    assert judgment["signals"] == {"crowd_judgments": 8, "crowd_judgments_used": 2}
    for step in ("coverage", "correctness", "depth"):
        (asked,) = provider.asked(step)
        assert asked.answer == WORTH_65
        assert [f"has {worth}" in asked.text for worth in (60, 70, 80)] == [False, True, True]
        assert "is better" not in asked.text
        assert f"{asked.fenced('critique').split()[1]} has 65" in asked.fenced("critique")
    await api.judge(*answers(5), policy="crowd")
    assert len(provider.asked("crowd_answer")) == 8


async def test_words_from_a_critique_are_no_evidence(api, provider):
    script(provider)
    provider.on("coverage", coverage(point("full", "has 70"), point(), point()))
    judgment = await api.judge(WORTH_65, policy="crowd")
    assert "has 70" in provider.asked("coverage")[0].text
    assert (judgment["score"], judgment["flags"]) == (0, ["unverified_evidence"])


async def test_a_failing_crowd_is_never_passed_over_in_silence(api, provider):
    script(provider)
    provider.on("crowd_answer", error(400), *answers(90))
    judgment = await api.judge(WORTH_65, policy="crowd")
    assert (judgment["flags"], judgment["signals"]["crowd_judgments"]) == (["crowd_calls_failed"], 7)
    provider.on("crowd_judgment", error(400))
    assert (await api.judge(*answers(5), policy="crowd"))["status"] == "failed"


async def test_every_configured_model_writes_its_share(start, provider, tmp_path):
    script(provider)
    config = tmp_path / "judge.toml"
    config.write_text(
        f'[models.other]\nbase_url = "{provider.url}"\nmodel = "other"\n'
        '[policies.small]\nmethod = "crowd"\nn = 4\nk = 1\nselection = "praising"\n'
    )
    judgment = await (await start(config=config)).judge(WORTH_65, policy="small")
    assert judgment["signals"] == {"crowd_judgments": 4, "crowd_judgments_used": 1}
    writers = sorted(
        (asked.body["model"], asked.body["temperature"]) for asked in provider.asked("crowd_answer")
    )
    assert writers == [("other", 0.4), ("other", 1), ("scripted", 0.4), ("scripted", 1)]
