import asyncio
import io

import pytest
from openpyxl import Workbook

from tests.calibration.graded import answer, lenient, post
from tests.support.api import QUESTION, problem

pytestmark = pytest.mark.anyio


def workbook(key):
    book, file = Workbook(), io.BytesIO()
    book.active.append(["Judgment ID", "Reviewer", "Percent", "Point hits", "Note", "Override"])
    book.active.append([key, "李梅", 0.5, "yes, no, -", "太浅", True])
    book.active["C2"].number_format = "0%"
    book.save(file)
    return file.getvalue()


TEXTS = {
    "clean.csv": ('judgment_id,rater,percent,point_hits,note,override\n{},李梅,50,"1,0,-",太浅,yes', "utf-8"),
    "excel.csv": (
        "十月复核\r\n\r\n编号;评分人;分数;要点命中;备注;改判\r\n{};李梅;1,5;是 否 -;太浅;是",
        "gbk",
    ),
    "export.tsv": (
        "id\trater\tpercent\thuman_score\thits\tnote\toverride\n{}\t李梅\t66.7\t1.5\ty n ?\t太浅\t1",
        "utf-16",
    ),
}


async def upload(api, data, name="labels.csv", **fields):
    return await api.post("/v1/labels/import", files={"file": (name, data)}, data=fields)


@pytest.mark.parametrize("name", [*TEXTS, "book.xlsx"])
async def test_a_file_as_people_save_it_gives_the_same_label_once(api, name):
    key = (await api.judge())["id"]
    data = TEXTS[name][0].format(key.upper()).encode(TEXTS[name][1]) if name in TEXTS else workbook(key)
    replies = [(await upload(api, data, name)).json() for _ in range(2)]
    assert [(reply["imported"], reply["unchanged"]) for reply in replies] == [(1, 0), (0, 1)]
    (label,) = (await api.read(f"/v1/judgments/{key}/labels"))["items"]
    said = [label[field] for field in ("rater", "percent", "point_hits", "note", "override", "picked")]
    assert said == ["李梅", 50, [True, False, None], "太浅", True, "random"]


async def test_one_bad_row_refuses_the_file_and_each_is_named(api):
    good, other = (await api.judge())["id"], (await api.judge("Another."))["id"]
    rows = [
        "id,score",
        f"{good},2",
        f"{other},4",
        "17,1",
        f"{good},3",
        f"{other[::-1].replace('-', '')},1",
        f"{good},x",
    ]
    detail = problem(await upload(api, "\n".join(rows), rater="Tom"), 422, "bad_rows")
    for cause in (
        "Row 3: score: Must be from 0 to 3",
        "Row 4: Its `judgment_id`",
        "in Row 2",
        "Row 6: No judgment",
        "Row 7",
    ):
        assert cause in detail
    assert "names no rater" in problem(await upload(api, "\n".join(rows[:2])), 422, "bad_rows")
    assert "`grade`" in problem(await upload(api, f"id,grade\n{good},2", rater="Tom"), 422, "no_scores")
    assert (await api.read(f"/v1/judgments/{good}/labels"))["items"] == []


async def test_the_commands_go_from_a_spreadsheet_to_a_calibration(api, command, tmp_path):
    def run(*arguments):
        return asyncio.to_thread(command, *arguments)

    rows = [f"{(await api.judge(answer(number)))['id']},{lenient(number)}" for number in range(20)]
    (tmp_path / "labels.csv").write_text("\n".join(["id,grade", *rows, f"{rows[0][:36]},"]))
    assert "too early" in (await run("agreement")).out
    assert "Too few labels" in (await run("calibrate")).err
    imported = await run(
        "import-labels", tmp_path / "labels.csv", "--rater", "Tom", "--column", "grade=percent"
    )
    assert "Imported 20; 0 unchanged; 1 with no score." in imported.out
    assert "Pearson:    0.99" in (await run("agreement")).out
    assert "is active" in (await run("calibrate")).out

    await post(api, "questions", **QUESTION, id=7, reference_answer="it speeds up reads; it takes space")
    (tmp_path / "found.csv").write_text("question_id,context\n7,So it takes space.\n7,Unrelated.")
    golden = await run("golden", "--contexts", tmp_path / "found.csv")
    assert "66.7%, context recall 0.50, faithfulness 0.50" in golden.out
    assert golden.status == 3
    assert "Missed: it slows down writes" in golden.out
