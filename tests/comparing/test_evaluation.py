import json
import re

import pytest

from tests.comparing.judges import answers, first_place, script, shown, truly
from tests.support.provider import error

WORTHS = [(35, 55, "b"), (65, 15, "a"), (25, 45, "a"), (5, 75, "b")]


@pytest.fixture
def evaluate(command, provider, tmp_path, monkeypatch):
    """The judge is right on two pairs, differs from the person on one, and goes by place on the last."""
    monkeypatch.chdir(tmp_path)
    script(provider, lambda a, b: (first_place if 5 in (a, b) else truly)(a, b))
    rows = [
        {"id": n, "question": f"Why {n % 2}?", "human_winner": winner, "subset": "easy" if n < 2 else "hard"}
        | dict(zip(("answer_a", "answer_b"), answers(a, b), strict=True))
        for n, (a, b, winner) in enumerate(WORTHS)
    ]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return lambda *options, file="pairs.jsonl", **settings: command("evaluate", file, *options, **settings)


@pytest.fixture
def _no_plot(monkeypatch):
    monkeypatch.setattr("app.commands.evaluate_pairs._draw", lambda *_: None)


def test_one_command_reports_every_strategy_at_every_k(evaluate, provider, tmp_path):
    least, most = map(
        int, re.search(r"(\d+) to (\d+) calls", evaluate("--k", "0,2,4", "--n", 4, "--dry-run").out).groups()
    )
    assert not provider.requests
    result = evaluate("--k", "0,2", "--k", 4, "--n", 4)
    assert least == len(provider.requests) < most
    assert re.search(r"crowd +4 +4 +0 +50.0% +15.0%–85.0% +62.5% +75.0%", result.out)
    report = json.loads((tmp_path / "pairs-evaluation/report.json").read_text())
    assert [(row["strategy"], row["k"], row["calls"]) for row in report["figures"]] == [
        *(("vanilla", 0, 2), ("crowd", 2, 10), ("crowd", 4, 10), ("majority", 2, 4), ("majority", 4, 8)),
        *(("aggregate", 2, 6), ("aggregate", 4, 10), ("criteria", None, 2), ("long_prompt", None, 2)),
        ("eval_plan", None, 2),
    ]
    vanilla = report["figures"][0]
    assert (vanilla["input_tokens"], vanilla["output_tokens"], vanilla["key_points"]) == (200, 40, 2)
    assert vanilla["reasoning_length"] == len("compare: A has 35, B has 55.") - 0.25
    assert {name: share["value"] for name, share in vanilla["accuracy_by_subset"].items()} == {
        "easy": 1,
        "hard": 0,
    }
    assert report["question_work"]["calls"] == 2 * 4 + 2
    assert (tmp_path / "pairs-evaluation/plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.usefixtures("_no_plot")
def test_it_goes_on_from_where_it_stopped(evaluate, provider, tmp_path):
    options = ("--strategy", "crowd", "--k", 2, "--n", 2, "--json")
    provider.before = lambda asked: (
        error(400) if asked.step.startswith("compare") and 25 in shown(asked) else None
    )
    (row,) = json.loads(evaluate(*options).out)["figures"]
    assert (row["pairs"], row["failures"], row["accuracy"]["value"]) == (3, {"provider_rejected": 1}, 0.6667)
    with (tmp_path / "pairs-evaluation/progress.jsonl").open("a") as journal:
        journal.write('\n["a line cut sh')
    provider.before = None
    provider.requests.clear()
    (row,) = json.loads(evaluate(*options).out)["figures"]
    assert (row["pairs"], row["failures"], len(provider.requests)) == (4, {}, 4 + 2 + 1)
    assert evaluate(*options, "--dry-run").out.startswith("0 comparisons")
    assert evaluate(*options, "--dry-run", llm_model="another").out.startswith("4 comparisons")


def test_it_stops_when_every_call_fails(evaluate, provider):
    provider.before = lambda _: error(401)
    result = evaluate("--k", 2, "--n", 1, "--concurrency", 1)
    assert result.status == 1
    assert "20 failures in a row" in result.err
    assert "API key" in result.err


@pytest.mark.usefixtures("_no_plot")
def test_a_spreadsheet_of_pairs_is_read(evaluate, tmp_path):
    header = "Pairs to check\n题目;Answer A;Answer B;Winner\n"
    text = header + "为什么？;worth 1;worth 2;B\n\n为什么？;worth 3;;A\n为什么？;worth 4;worth 4;Tie\n"
    (tmp_path / "pairs.csv").write_bytes(text.encode("utf-16"))
    (row,) = json.loads(evaluate("--strategy", "vanilla", "--json", file="pairs.csv").out)["figures"]
    assert (row["pairs"], row["accuracy"]["value"]) == (3, 1)


@pytest.mark.parametrize(
    ("options", "settings", "cause"),
    [
        (("--strategy", "best"), {}, "'crowd', 'vanilla'"),
        (("--k", "1"), {}, "2 or more"),
        (("--k", "many"), {}, "integer"),
        (("--min-pearson", "0.5"), {}, "--min-pearson"),
        (("--output", "pairs.jsonl/out"), {}, "Cannot write"),
        ((), {"llm_base_url": "", "llm_model": ""}, "needs a language model"),
    ],
)
def test_a_mistake_is_named_before_any_call(evaluate, provider, options, settings, cause):
    result = evaluate(*options, **settings)
    assert (result.status, provider.requests) == (1, [])
    assert cause in result.err


def test_a_bad_row_is_named(evaluate, tmp_path):
    with (tmp_path / "pairs.jsonl").open("a") as file:
        file.write('\n{"question": "Why?", "answer_a": "x", "answer_b": "y", "human_winner": "c"}')
    assert "Row 5: human_winner" in evaluate().err
