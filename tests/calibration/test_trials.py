import pytest

from tests.calibration.graded import POINTS, answer, graded, post
from tests.support.api import QUESTION, problem, until
from tests.support.provider import correctness, coverage, error, literal_coverage, point, wrong

pytestmark = pytest.mark.anyio


async def test_stability_lists_the_answers_that_waver(api, provider):
    wavering, _, _ = [await api.judge(text, candidate_id="li") for text in (answer(3), answer(2), " ")]
    turns = iter([True, False, False])
    provider.on(
        "coverage",
        lambda asked: (
            coverage(*[point()] * 3) if asked.answer == answer(3) and next(turns) else literal_coverage(asked)
        ),
    )
    trial = await post(api, "trials/stability")
    (unstable,) = trial["stability"]["unstable"]
    assert (trial["stability"]["answers"], trial["usage"]["calls"]) == (2, 18)
    assert (unstable["judgment_id"], sorted(unstable["scores"]), unstable["variance"]) == (
        wavering["id"],
        [0, 3, 3],
        2,
    )
    assert len((await api.read("/v1/judgments"))["items"]) == 3

    audit = f"/v1/trials/{trial['id']}/repeats/{unstable['repeat_ids'][0]}/audit"
    assert "speeds up" in str(await api.read(audit))
    await api.delete("/v1/candidates/li")
    assert "speeds up" not in str(await api.read(audit))
    assert (await api.read(f"/v1/trials/{trial['id']}"))["stability"]["answers"] == 0


async def test_a_comparison_gives_the_paired_difference_and_the_cost(api, provider):
    provider.on("correctness", correctness(wrong("Answer")))
    await graded(api, range(22), human=lambda number: round(number % 4 / 3 * 100, 1))
    await graded(api, [22], picked="doubtful")
    before = await api.read("/v1/agreement")
    provider.before = lambda asked: error(401) if asked.answer == answer(0) else None
    trial = await post(api, "trials/comparison", policy="coverage")
    report = trial["comparison"]
    assert (report["labels"], report["better"], report["after"]["mean_error"]["value"]) == (21, "after", 0)
    assert report["mean_error"]["low"] < report["mean_error"]["value"] < report["mean_error"]["high"] < 0
    assert (trial["usage"]["calls"], report["usage_before"]["calls"]) == (23, 66)
    assert [failure["code"] for failure in trial["failures"]] == ["provider_auth"]
    assert await api.read("/v1/agreement") == before


async def test_a_trial_survives_an_erasure_and_a_restart_and_can_be_cancelled(api, start, provider):
    erased, _ = await api.judge(answer(1)), await api.judge(answer(2))
    provider.hold()
    provider.requests.clear()
    begun = [await api.post("/v1/trials/stability", json={}, params={"wait": 0}) for _ in range(2)]
    await until(lambda: provider.requests)
    assert [response.status_code for response in begun] == [202, 202]
    assert (await post(api, f"trials/{begun[1].json()['id']}/cancel", 200))["repeats"]["cancelled"] == 6
    await api.delete(f"/v1/judgments/{erased['id']}")
    await api.runtime.runner.aclose()
    provider.release()
    trial = await (await start()).read(begun[0].headers["location"], wait=30)
    assert (trial["status"], trial["repeats"]["completed"], trial["repeats"]["erased"]) == ("completed", 3, 3)
    assert [each["status"] for each in (await api.read("/v1/trials"))["items"]] == ["cancelled", "completed"]


async def test_a_trial_with_nothing_to_judge_is_refused(api):
    for kind in ("stability", "comparison", "golden"):
        problem(await api.post(f"/v1/trials/{kind}", json={"policy": "key_points"}), 422, "nothing_to_judge")
        problem(await api.post(f"/v1/trials/{kind}", json={"policy": "nothing"}), 422, "unknown_policy")


@pytest.fixture
async def bank(api):
    references = {"whole": "; ".join(POINTS), "thin": answer(2), "none": None}
    return [
        await post(
            api, "questions", **QUESTION | {"id": key, "question": f"{key}?", "reference_answer": text}
        )
        for key, text in references.items()
    ]


async def test_the_golden_set_finds_thin_references_and_measures_contexts(api, bank):
    report = (await post(api, "trials/golden", contexts={"whole": ["Yes, it takes space."]}))["golden"]
    thin, whole = report["questions"]
    assert (report["full_marks"], report["skipped"]) == (1, [bank[2]["id"]])
    assert (thin["percent"], thin["missed"], thin["faithfulness"]) == (66.7, ["it slows down writes"], None)
    assert thin["notes"]["context_recall"] == "No contexts were given."
    assert (whole["context_recall"], whole["faithfulness"]) == pytest.approx((1 / 3, 1 / 3), abs=1e-3)
    assert report["context_recall"] == {"value": whole["context_recall"], "questions": 1, "reason": None}
    problem(await api.post("/v1/trials/golden", json={"contexts": {"typo": []}}), 404, "not_found")
