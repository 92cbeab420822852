import pytest
from scipy import stats

from tests.calibration.graded import graded, label, lenient, post

pytestmark = pytest.mark.anyio


async def test_agreement_waits_for_twenty_labels_picked_at_random(api):
    assert "too early: 0 of the 20" in (await api.read("/v1/agreement"))["message"]
    judgments = await graded(api, range(19))
    (doubtful,) = await graded(api, [23], human=lambda _: 0, picked="doubtful")
    await label(api, doubtful, 0, rater="Tom")
    early = await api.read("/v1/agreement")
    assert (early["too_early"], early["pearson"]["value"], early["doubtful_labels"]) == (True, None, 1)

    judgments += await graded(api, [19], language="zh")
    report = await api.read("/v1/agreement")
    expected = stats.pearsonr([each["percent"] for each in judgments], [lenient(n) for n in range(20)])
    assert (report["labels"], report["message"]) == (20, None)
    assert report["pearson"]["value"] == pytest.approx(expected.statistic, abs=1e-4)
    assert report["worst"][0]["judgment_id"] == doubtful["id"]
    assert [(group["key"], group["labels"]) for group in report["by"]["language"]] == [("en", 19), ("zh", 1)]
    (question,) = report["by"]["question"]
    assert question["name"] == "What is a database index?"
    for query, count in (
        ({"language": "zh"}, 1),
        ({"question": question["key"]}, 20),
        ({"policy": "fast"}, 0),
    ):
        assert (await api.read("/v1/agreement", **query))["labels"] == count


async def test_an_answer_counts_once_by_its_raters_current_labels_and_not_once_erased(api):
    judgment = await api.judge()
    await label(api, judgment, 0)
    await label(api, judgment, 60, point_hits=[True, False, True])
    await label(api, judgment, 80, rater="Tom")
    report = await api.read("/v1/agreement")
    assert (report["labels"], report["bias"]["value"], report["raters"]["mean_error"]["value"]) == (
        1,
        -3.3,
        20,
    )
    assert (report["points"]["precision"]["value"], report["points"]["recall"]["value"]) == (0.5, 0.5)

    regraded = await post(api, f"judgments/{judgment['id']}/regrade", policy="coverage")
    assert (await api.read("/v1/agreement", judge_version=regraded["judge"]["version"]))["labels"] == 1
    await label(api, regraded, 70)
    assert (await api.read("/v1/agreement"))["labels"] == 1

    await api.delete(f"/v1/judgments/{judgment['id']}")
    assert (await api.read("/v1/agreement"))["labels"] == 0
    refused = await post(api, f"judgments/{judgment['id']}/labels", 409, rater="Mei", percent=1)
    assert refused["code"] == "erased"
