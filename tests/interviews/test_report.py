import asyncio
import json

import pytest

from tests.interviews.bank import FULL, HALF, begin
from tests.support.provider import correctness, error, literal_coverage, wrong

pytestmark = pytest.mark.anyio


async def override(api, item, percent, **fields):
    label = {"rater": "Mei", "percent": percent, "override": True, "note": "Heard it live."} | fields
    assert (await api.post(f"/v1/judgments/{item['judgment_id']}/labels", json=label)).status_code == 201


async def test_the_report_sums_up_by_topic_and_dimension_with_evidence(api, provider):
    candidate = await begin(api)
    await candidate.answer(1, HALF)
    await candidate.answer(2, "Well, it matches rows.")
    provider.on("correctness", correctness(wrong("线程比进程更重")))
    await candidate.answer(3, "进程是资源分配的单位，线程共享内存，线程比进程更重")
    await candidate.finish()
    report = await candidate.report()
    assert (report["final"], report["total"]) == (True, {"percent": 58.3, "counted": 3, "questions": 3})
    assert [(t["topic"], t["percent"]) for t in report["topics"]] == [("Databases", 62.5), ("操作系统", 50)]
    assert report["dimensions"] == {"coverage": 0.75, "correctness": 0.8889, "depth": 0}
    assert [remark["position"] for remark in report["strengths"]] == [2, 3, 1, 3]
    assert [(gap["kind"], gap["text"], gap["evidence"]) for gap in report["gaps"]] == [
        ("point", "it slows down writes", None),
        ("error", "That is false.", "线程比进程更重"),
    ]
    assert report["items"][0]["result"]["analysis"][0]["evidence"] == "it speeds up reads"


async def test_a_failed_or_pending_answer_is_never_a_zero(api, provider):
    candidate = await begin(api)
    assert (await candidate.report())["total"] == {"percent": None, "counted": 0, "questions": 3}
    await candidate.answer(1, FULL)
    provider.on("coverage", error(401, "Bad key."), literal_coverage)
    assert await candidate.answer(2, "it matches rows") == {"position": 2, "status": "failed", "result": None}
    provider.hold()
    await candidate.answer(3, "线程共享内存", wait=0)
    await candidate.finish()
    report = await api.read(f"{candidate.path}/report")
    assert [(item["status"], item["percent"]) for item in report["items"]] == [
        ("completed", 100),
        ("failed", None),
        ("pending", None),
    ]
    assert (report["final"], report["total"]["percent"], report["topics"][1]["percent"]) == (False, 100, None)
    page = (await api.get(f"{candidate.path}/report.html")).text
    assert all(text in page for text in ("Judging failed", "Being judged", "provisional", "Bad key."))
    assert "Bad key." not in (await candidate.call("GET", "/report")).text
    provider.release()
    await api.post(f"/v1/judgments/{report['items'][1]['judgment_id']}/retry")
    report = await candidate.report()
    assert (report["final"], report["total"]["percent"]) == (True, 83.3)


async def test_an_unanswered_question_counts_as_zero_only_once_the_interview_is_finished(api):
    candidate = await begin(api)
    await candidate.answer(1, FULL)
    assert (await candidate.report())["total"] == {"percent": 100, "counted": 1, "questions": 3}
    await candidate.finish()
    report = await candidate.report()
    assert (report["total"]["percent"], report["counts"]["unanswered"]) == (33.3, 2)
    assert [(item["status"], item["result"]) for item in report["items"][1:]] == [("unanswered", None)] * 2
    assert [(gap["position"], gap["kind"]) for gap in report["gaps"]] == [(2, "question"), (3, "question")]


async def test_an_override_counts_and_is_shown_as_one(api):
    candidate = await begin(api, question_ids=["index"])
    await candidate.answer(1, HALF)
    await candidate.finish()
    (item,) = (await candidate.report())["items"]
    await override(api, item, 10, rater="Li", override=False)
    assert (await candidate.report())["total"]["percent"] == 25
    await override(api, item, 90)
    report = await candidate.report()
    (item,) = report["items"]
    assert (report["total"]["percent"], item["result"]["percent"], item["override"]["rater"]) == (
        90,
        25,
        "Mei",
    )
    assert (report["gaps"], report["strengths"][0]["kind"]) == ([], "question")
    page = (await api.get(f"{candidate.path}/report.html")).text
    assert all(text in page for text in ("Overridden", "The judge gave 25%", "Heard it live."))
    for path in ("/report", "/report.html"):
        theirs = (await candidate.call("GET", path)).text
        assert ("90" in theirs, "Mei" in theirs, "Heard" in theirs) == (True, False, False)


async def test_the_page_keeps_text_as_text_and_speaks_the_interviews_language(api):
    candidate = await begin(api, question_ids=["thread"], candidate_id="</title><b>")
    await candidate.answer(1, "<script>alert(1)</script>线程共享内存")
    page = await api.get(f"{candidate.path}/report.html")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert ("<script>" in page.text, "</title><b>" in page.text) == (False, False)
    assert ("&lt;script&gt;" in page.text, "面试报告" in page.text) == (True, True)
    assert "Interview report" in (await api.get(f"{candidate.path}/report.html?language=en")).text


async def test_the_command_writes_the_report_as_json_or_as_a_page(api, command, tmp_path):
    candidate = await begin(api)
    await candidate.answer(1, FULL)
    report, page = await candidate.report(), (await api.get(f"{candidate.path}/report.html")).text
    arguments = ("export", "report", candidate.interview["id"])
    assert json.loads((await asyncio.to_thread(command, *arguments)).out) == report
    await asyncio.to_thread(command, *arguments, "-o", tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().strip() == page
