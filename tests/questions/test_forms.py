"""One bank, in every form."""

import io
import json
from typing import get_args

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from app.questions import entries, exporting
from app.questions.items import Item
from app.questions.schemas import Format, ImportOptions, QuestionRequest

BANK = [
    QuestionRequest(**fields).item()
    for fields in (
        {
            "topic": "检索",
            "question": "什么是 RRF？",
            "reference_answer": "按排名融合，k 取 60。",
            "key_points": ["只看排名", {"text": "k 取 60", "weight": 2}],
        },
        {
            "topic": "SQL",
            "question": "What is an index?",
            "reference_answer": "A tree; it is fast.",
            "key_points": ["a tree", "fast"],
        },
    )
]
TABLE = [
    ["题目", "标准答案", "得分点", "类型"],
    ["什么是 RRF？", "按排名融合，k 取 60。", "只看排名；k 取 60（2分）", "检索"],
    ["What is an index?", "A tree; it is fast.", "1. a tree\n2. fast", "SQL"],
]
RECORDS = [dict(zip(["questionText", "Answer", "keyPoints", "type"], row, strict=True)) for row in TABLE[1:]]
YAML = """
检索:
  - 问题: 什么是 RRF？
    参考答案: 按排名融合，k 取 60。
    评分要点: [只看排名, {text: k 取 60, weight: 2}]
SQL:
  - question: What is an index?
    reference-answer: |
      A tree; it is fast.
    key points: a tree; fast
"""
MARKDOWN = """---
title: Bank
---
# Our bank
For interviewers.
##一、检索
### 1. 什么是 RRF？
按排名融合，k 取 60。
#### 评分要点
- 只看排名
- k 取 60（2分）

---
SQL
---
###\u3000Q2: What is an index?
**Answer:** A tree; it is fast.

**Key points**
1. a tree
2. fast
"""


def table(separator):
    return "\r\n".join(["面试题库", "", *(separator.join(f'"{cell}"' for cell in row) for row in TABLE), ""])


def sheets():
    book = Workbook()
    for *row, topic in TABLE[1:]:
        sheet = book.create_sheet(topic)
        for line in (["面试题库"], [], TABLE[0][:3], [], row):
            sheet.append(line)
    book.save(out := io.BytesIO())
    return out.getvalue()


def items(data, name):
    file = entries.read(data, name, ImportOptions())
    assert file.remarks.errors == []
    return [Item.model_validate_json(entry.columns["item"]) for entry in file.entries]


FORMS = {
    "list.json": json.dumps(RECORDS).encode(),
    "grouped.json": json.dumps({r["type"]: [r | {"type": None}] for r in RECORDS}).encode("utf-8-sig"),
    "a.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
    "a.yaml": YAML.encode(),
    "a.csv": table(",").encode("utf-8-sig"),
    "gbk.csv": table(";").encode("gbk"),
    "a.tsv": table("\t").encode(),
    "unicode.txt": table("\t").encode("utf-16"),
    "a.xlsx": sheets(),
    "a.md": MARKDOWN.encode(),
    "gbk.md": MARKDOWN.replace("\n", "\r\n").encode("gbk"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_questions(name):
    assert items(FORMS[name], name) == BANK


def test_a_markdown_reference_keeps_its_code_and_its_own_headings():
    reference = "Like so:\n\n```sh\n# list\nKey points: none\n```\n\nType: any\n\n### Example\n\nls"
    text = f"# 类型\n## How?\n难度：easy\n\n{reference}\n### Key points\n- a; b\n## Explain ls\nIt lists."
    first, second = items(text.encode(), "a.md")
    assert (first.topic, first.difficulty, first.reference_answer) == ("类型", "easy", reference)
    assert [point.text for point in first.key_points] == ["a; b"]
    assert (second.question, second.reference_answer) == ("Explain ls", "It lists.")


def test_a_markdown_heading_that_could_be_either_is_reported():
    file = entries.read(b"# Notes\nText.\n# SQL\n## Why?\nBecause.", "a.md", ImportOptions())
    assert [(error.row, "level of a topic" in error.message) for error in file.remarks.errors] == [(1, True)]


PIECES = [
    *"a库;；,'\"=-#`\\\n\t 1\x85\x01",
    "1. ",
    "(2分)",
    "```",
    "\n# ",
    "\n---\n",
    "Answer",
    "Tags: ",
    "null",
    "[]",
    "<!--",
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).filter(str.strip)
AMOUNT = st.sampled_from([1, 2, 0.5, 1 / 3])
ITEM = st.fixed_dictionaries(
    {"question": TEXT},
    optional={
        **dict.fromkeys(("id", "topic", "difficulty", "reference_answer"), TEXT),
        "tags": st.lists(TEXT, max_size=2),
        "type": st.sampled_from(["fact", "open"]),
        "required_count": st.integers(1, 3),
        "key_points": st.lists(st.fixed_dictionaries({"text": TEXT, "weight": AMOUNT}), max_size=2),
        "pitfalls": st.lists(st.fixed_dictionaries({"text": TEXT, "penalty": AMOUNT}), max_size=2),
    },
).map(lambda fields: QuestionRequest(**fields).item())


@settings(max_examples=40, phases=[Phase.generate])
@given(st.lists(ITEM, min_size=1, max_size=4))
def test_an_export_reads_back_the_same_whatever_the_text(bank):
    for kind in get_args(Format):
        exporting.write(out := io.BytesIO(), bank, kind)
        assert items(out.getvalue(), f"bank.{kind}") == bank, out.getvalue()
