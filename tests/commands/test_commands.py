import json

import pytest

from tests.support.provider import coverage, error, point

GRADE = ("grade", "-q", "What is an index?", "-k", "speeds up reads", "-k", "takes space", "--type", "fact")
ROW = {
    "question": "索引是什么？",
    "key_points": ["加快查询", "占用空间"],
    "type": "fact",
    "max_score": 5,
    "id": "x",
}
SCORED = [("加快查询，占用空间", 5), ("能加快查询", 3), ("不知道", 0), ("一种结构", 1)]


def scored_file(folder, rows=SCORED, encoding="utf-8", newline="\n"):
    lines = [json.dumps(ROW | {"answer": a, "human_score": score}, ensure_ascii=False) for a, score in rows]
    path = folder / "scored.jsonl"
    path.write_text("\n\n".join(lines), encoding, newline=newline)
    return path


def test_migrate(command, empty_database_url):
    assert "from empty to revision" in command("migrate", database_url=empty_database_url).out
    assert "up to date" in command("migrate", database_url=empty_database_url).out


def test_grade_prints_for_a_person(command):
    result = command(*GRADE, "-k", "[red]x\x1b[2J", "-a", "It speeds up reads.")
    assert result.status == 0
    assert "Score: 1 of 3 (33.3%)" in result.out
    assert "[red]x" in result.out
    assert "\x1b" not in result.out
    assert "Feedback: Say what it costs." in result.out


def test_grade_shows_a_failure_and_no_score(command, provider):
    provider.on("depth", error(401))
    result = command(*GRADE, "-a", "It speeds up reads.")
    assert (result.status, result.out) == (1, "")
    assert "provider_auth" in result.err


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("gbk", "\n")]
)
def test_evaluate(command, tmp_path, encoding, newline):
    result = command("evaluate", scored_file(tmp_path, encoding=encoding, newline=newline))
    for line in ("Pearson:    0.981", "Spearman:   0.949", "Mean error: 7.5 points of 100", "Failures:   0"):
        assert line in result.out


def test_evaluate_leaves_failures_out_of_the_figures(command, provider, tmp_path):
    provider.before = lambda asked: error(401) if asked.answer == "一种结构" else None
    out = command("evaluate", scored_file(tmp_path)).out
    assert "Failures:   1" in out
    assert "Mean error: 3.3 points" in out


def test_evaluate_names_a_bad_line_before_it_judges(command, provider, tmp_path):
    result = command("evaluate", scored_file(tmp_path, [*SCORED, ("太高", 6)]))
    assert (result.status, provider.requests) == (1, [])
    assert "Line 9: human_score is above max_score" in result.err


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        (("--min-pearson", 0.9, "--max-error", 7.5, "--max-bias", 8), 0, ""),
        (("--min-pearson", 0.99), 3, "Missed --min-pearson 0.99: it is 0.98"),
        (("--max-bias", 7), 3, "Missed --max-bias 7: it is 7.5"),
        (("--plot", "plot.bmp"), 1, ".png"),
        (("--max-unstable", 0), 1, "needs --stability"),
        (("--against", "nothing"), 1, "policy is unknown"),
    ],
)
def test_evaluate_sets_its_exit_status(command, tmp_path, options, status, said):
    result = command("evaluate", scored_file(tmp_path), *options)
    assert result.status == status
    assert said in result.err


def test_neither_a_failure_nor_an_undefined_figure_passes_a_threshold(command, provider, tmp_path):
    provider.before = lambda asked: error(401) if asked.answer == "能加快查询" else None
    result = command("evaluate", scored_file(tmp_path, SCORED[1:]), "--min-pearson", -1)
    assert result.status == 3
    assert "--max-failures 0: it is 1" in result.err
    assert "--min-pearson -1: it is undefined" in result.err


def test_evaluate_compares_two_policies_and_draws_a_plot(command, tmp_path):
    options = ("--against", "coverage", "--plot", tmp_path / "plot.svg", "--json")
    report = json.loads(command("evaluate", scored_file(tmp_path, SCORED * 5), *options).out)
    assert report["agreement"]["pearson"]["low"] < 0.981 < report["agreement"]["pearson"]["high"]
    assert report["against"]["difference"]["mean_error"]["value"] == 0
    assert (report["usage"]["calls"], report["against"]["usage"]["calls"]) == (60, 20)
    assert "Judge, percent" in (tmp_path / "plot.svg").read_text()


def test_evaluate_lists_unstable_answers(command, provider, tmp_path):
    path = tmp_path / "one.jsonl"
    row = ROW | {"key_points": [{"text": "加快查询", "weight": 3}], "answer": "加快查询", "human_score": 5}
    path.write_text(json.dumps(row))
    provider.on("coverage", coverage(point("full", "加快查询")), coverage(point()))
    result = command("evaluate", path, "--stability", 5, "--max-unstable", 0)
    assert result.status == 3
    assert "Line 1: variance 2 among [3.0, 0.0, 0.0]" in result.out


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"llm_model": ""}, "JUDGE_LLM_MODEL"),
        ({"llm_base_url": ""}, "JUDGE_LLM_BASE_URL"),
        ({"llm_base_url": "localhost:8080"}, "JUDGE_LLM_BASE_URL"),
        ({"llm_timeout": "soon"}, "JUDGE_LLM_TIMEOUT"),
        ({"llm_provider": "nobody"}, "JUDGE_LLM_PROVIDER"),
        ({"llm_api_key": "密钥-private"}, "JUDGE_LLM_API_KEY"),
    ],
)
def test_a_wrong_setting_stops_start_up_by_name(command, settings, named):
    result = command("serve", **settings)
    assert result.status == 1
    assert named in result.err
    assert "private" not in result.err


def test_serve_needs_a_key_to_leave_loopback(command):
    result = command("serve", "--host", "0.0.0.0")
    assert result.status == 1
    assert "JUDGE_API_KEY" in result.err
