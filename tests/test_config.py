import pytest

from app.assembly import build_pipeline
from app.errors import SetupError
from app.resources import shipped
from app.settings import Settings

pytestmark = pytest.mark.anyio

DEPTH = (shipped("prompts") / "en/depth.jinja").read_text(encoding="utf-8")


def fault_in(folder, toml):
    (folder / "judge.toml").write_text(toml)
    with pytest.raises(SetupError) as caught:
        build_pipeline(
            Settings(config=folder / "judge.toml", llm_base_url="http://127.0.0.1:9", llm_model="m")
        )
    return str(caught.value)


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ("polices = 1", "polices: unknown key"),
        ("policies.x.method = 'best'", "policies.x.method: must be one of"),
        ("policies.x = {}", "policies.x.method"),
        ("policies.fast.sample = 3", "policies.fast.sample: unknown key"),
        ("policies.fast.samples = 0", "policies.fast.samples"),
        ("policies.fast.error_penalty = nan", "policies.fast.error_penalty"),
        ("policies.fast.criteria = 'x'", "policies.fast.criteria: unknown key"),
        ("policies.fast.models = ['gone']", "policies.fast.models: no model is named `gone`"),
        ("policies.fast.signals = ['faith']", "policies.fast.signals.0"),
        ("policies.fast.prompts = 'nowhere'", "policies.fast.prompts"),
        (
            "policies.rubric.dimensions = [{name = 'tone', max = 2}]",
            "policies.rubric.dimensions.0: needs a description",
        ),
        ("models.b = {model = 'b'}", "models.b: needs a base URL"),
        ("models.b = {model = 'b', provider = 'openai', api_key_env = 'sk-secret'}", "models.b.api_key_env"),
        (
            "models.b = {model = 'b', provider = 'openai', apikey = 'sk-secret'}",
            "models.b.apikey: unknown key",
        ),
        ("models.default = {model = 'b', provider = 'openai'}", "models.default"),
        ("prices.m = {input = -1}", "prices.m.input"),
        ("models = [", "JUDGE_CONFIG: Invalid"),
    ],
)
def test_a_mistake_stops_start_up_and_names_the_key(tmp_path, toml, named):
    fault = fault_in(tmp_path, toml)
    assert named in fault
    assert "sk-secret" not in fault


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("dept.jinja", DEPTH, "replaces no prompt"),
        ("depth.jinja", "{% if %}", "en/depth.jinja"),
        ("depth.jinja", "Be strict.", "lacks the block `system`"),
        ("depth.jinja", DEPTH.replace("question.text", "questoin.text"), "`questoin`"),
        ("depth.jinja", DEPTH.replace("_answer", "_material"), "never shows the `answer`"),
        ("depth.jinja", DEPTH.replace("_answer", "_gone"), "_gone.jinja"),
    ],
)
def test_so_does_a_mistake_in_a_prompt(tmp_path, name, text, named):
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / name).write_text(text, encoding="utf-8")
    assert named in fault_in(tmp_path, "prompts = '.'")


async def test_a_replaced_prompt_is_used_and_makes_another_judge_version(api, start_with, provider, tmp_path):
    (tmp_path / "mine/en").mkdir(parents=True)
    (tmp_path / "mine/en/depth.jinja").write_text(
        DEPTH.replace("- level:", "Be strict.\n- level:"), encoding="utf-8"
    )
    for toml in ("prompts = 'mine'", "policies.key_points.prompts = 'mine'"):
        assert (await (await start_with(toml)).judge())["judge"] != (await api.judge())["judge"]
    assert ["Be strict." in asked.text for asked in provider.asked("depth")] == [True, False]


async def test_a_policy_of_ones_own_with_a_priced_model(start_with, provider, monkeypatch):
    monkeypatch.setenv("SECOND_KEY", "second-key")
    api = await start_with(f"""
        models.second = {{base_url = "{provider.url}", model = "big", api_key_env = "SECOND_KEY"}}
        prices.big = {{input = 2, output = 10}}
        policies.mine = {{method = "fast", models = ["second"], credit = "whole"}}
    """)
    judgment = await api.judge(policy="mine")
    assert (judgment["judge"]["model"], judgment["usage"]["cost"]) == ("big", (100 * 2 + 20 * 10) / 1e6)
    assert provider.requests[0].headers["authorization"] == "Bearer second-key"
