import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from app.errors import RequestError
from app.files import delimited, workbooks
from app.files.names import Fields
from app.files.reader import read

FIELDS = Fields(
    {"question": ["题目", "问题"], "note": ["备注"], "points": ["要点"]}, ["question"], ["points"]
)


def values(data, name, **options):
    data = data.encode() if isinstance(data, str) else data
    return [row.values for row in read(data, name, FIELDS, **options).rows]


def refusal(data, name, **options):
    with pytest.raises(RequestError) as raised:
        values(data, name, **options)
    return f"{raised.value.code}: {raised.value}"


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_what_excel_and_notepad_save(encoding, separator):
    text = '题目\r\n\r\n序号|题目（必填）| NOTE \r\n||\r\n1|什么是索引？|"一，二;\n三"\r\n2||\r\n'
    (row,) = read(text.replace("|", separator).encode(encoding), "a.CSV", FIELDS).rows
    assert (row.row, row.values) == (5, {"question": "什么是索引？", "note": "一，二;\n三"})


def test_a_named_encoding():
    assert values("question\n資料庫".encode("big5"), "a.csv", encoding="big5") == [{"question": "資料庫"}]
    assert "not text in ascii" in refusal("question\n库", "a.csv", encoding="ascii")
    assert "unknown_encoding" in refusal("question\nq", "a.csv", encoding="zlib")


def test_columns_are_mapped_and_never_guessed():
    text = "题目,问题,Extra,要点1,要点2\na,b,c,d,e"
    assert "Both `题目` and `问题`" in refusal(text, "a.csv")
    assert values(text, "a.csv", columns={"问题": "question", "extra": "note"}) == [
        {"question": "b", "note": "c", "points": ["d", "e"]}
    ]
    assert "no column `Other`" in refusal(text, "a.csv", columns={"问题": "", "Other": "note"})
    assert "not a field" in refusal(text, "a.csv", columns={"问题": "nope"})
    assert "`Extra`" in read(text.encode(), "a.csv", FIELDS, columns={"问题": ""}).notes[0]


def test_sheets_are_read_as_they_look():
    book = workbook(
        Help=[["Fill in the other sheets"]],
        Cache=[["Bank"], [], ["note", "question"], ["shared", 0.8], [None, 7], ["x", "#NAME?"], ["=A4", "q"]],
        Sheet2=[["question"], ["a_x000D_b"]],
        Old=[["question"], ["gone"]],
    )
    book["Cache"].merge_cells("A4:A5")
    book["Cache"]["B4"].number_format, book["Cache"]["B5"].number_format = "0%", "000"
    book["Old"].sheet_state = "hidden"
    reading = read(saved(book), "a.xlsx", FIELDS)
    first, second, error, formula, last = reading.rows
    assert [first.values, second.values] == [{"note": "shared", "question": q} for q in ("80%", "007")]
    assert (error.place, error.group, error.fault) == (
        "Cache, row 6",
        "Cache",
        "Cell B6 holds the error #NAME?.",
    )
    assert "no saved value" in formula.fault
    assert (last.values, last.group) == ({"question": "a\rb"}, None)
    assert ["`Help`" in reading.notes[0], "`Old`" in reading.notes[1]] == [True, True]


@pytest.mark.parametrize(
    ("value", "group"),
    [
        ([{"question": "q"}], None),
        ({"question": "q"}, None),
        ({"version": 2, "meta": {"by": "x"}, "questions": [{"question": "q"}]}, None),
        ({"题目": [{"题目": "q"}]}, None),
        ({"Cache": [{"question": "q"}], "Empty": []}, "Cache"),
        ({"topics": {"Cache": {"questions": [{"question": "q"}]}}}, "Cache"),
        ([{"name": "Cache", "questions": [{"question": "q"}]}], "Cache"),
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.yml"])
def test_records_in_lists_and_groups(value, group, name):
    (row,) = read(json.dumps(value).encode(), name, FIELDS).rows
    assert (row.values, row.group) == ({"question": "q"}, group)


def test_a_group_may_have_the_name_of_a_wrapper():
    data = json.dumps({"Data": [{"question": "a"}], "Cache": [{"question": "b"}]}).encode()
    assert [row.group for row in read(data, "a.json", FIELDS).rows] == ["Data", "Cache"]


def test_utf_8_that_looks_untidy_is_still_utf_8():
    assert values("question\n#<!-- (2分) 库\x01".encode(), "a.csv") == [{"question": "#<!-- (2分) 库\x01"}]


def test_yaml_keeps_what_was_typed():
    text = "- &a {question: no, note: 010}\n- {<<: *a, note: 1.10}\n---\nquestion: 12:30\nnote: 2"
    assert [list(row.values()) for row in values(text, "a.yaml")] == [
        ["no", "010"],
        ["no", "1.10"],
        ["12:30", 2],
    ]


@pytest.mark.parametrize(
    ("text", "name", "fault"),
    [
        ("question\nq\na,b", "a.csv", "more cells"),
        ('{"question": "q\u2028"}\n\n{"question"', "a.jsonl", "not valid JSON"),
        ('[{"question": "q"}, null, 4]', "a.json", "not a record"),
    ],
)
def test_a_bad_row_has_its_place(text, name, fault):
    good, bad = read(text.encode(), name, FIELDS).rows
    assert (good.fault, bad.row) == (None, 3)
    assert fault in bad.fault


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
REFUSED = {
    "empty.csv": ("", "empty_file"),
    "header.csv": ("question\n", "empty_file"),
    "other.csv": ("a,b\n1,2", "no_header"),
    "other.json": ('[{"a": 1}]', "no_header"),
    "quote.csv": ('question\nq\n"open\nq', "Row 3 has a quotation mark"),
    "a.pdf": ("x", "unknown_format"),
    "a.xlsx": ("question", "not an .xlsx"),
    "a.xls": (b"\xd0\xcf\x11\xe0", "Save it as"),
    "cut.json": ("[\n{", "line 2"),
    "twice.json": ('{"a": [], "a": []}', "`a` is given twice"),
    "twice.yaml": ("a: 1\na: 2", "given twice (line 2)"),
    "deep.json": ("[" * 100_000, "nested"),
    "deep.yaml": ("[" * 100_000, "nest"),
    "loop.yaml": ("&a [*a]", "no finished anchor"),
    "bomb.yaml": (ALIAS_BOMB, "200 MiB"),
    "long.csv": ("question\n" + "q\n" * 50_001, "50,000 rows"),
    "wide.csv": ("question" + ",a" * 1000, "1,000 columns"),
    "hollow.json": ("[" + "{}," * 4_000_000, "200 MiB"),
    "large.csv": (bytes(20 * 2**20 + 1), "20 MiB"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_is_refused_with_its_cause(name):
    data, cause = REFUSED[name]
    assert cause in refusal(data, name)


@pytest.mark.parametrize(("mebibytes", "cause"), [(201, "200 MiB"), (30, "200 times")])
def test_a_zip_bomb_is_refused(mebibytes, cause):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(mebibytes * 2**20))
    assert cause in refusal(out.getvalue(), "a.xlsx")


def test_cells_that_repeat_a_text_count_in_full():
    book = workbook(A=[["question", "note"], ["q" * 30_000, "n"], *[[None, "n"]] * 7500])
    book["A"].merge_cells("A2:A7502")
    assert "200 MiB" in refusal(saved(book), "a.xlsx")


AWKWARD = [
    "=1+1",
    "'=1",
    "''@a",
    "'a",
    " -1",
    "\tx",
    "007",
    "1-2",
    "#N/A",
    "a\r\nb",
    "_x000D_",
    "\x01",
    'a;="b"',
]
CELLS = st.lists(st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip), max_size=5)


@settings(max_examples=10)
@given(CELLS)
def test_what_is_written_reads_back_and_stays_text(cells):
    rows = [[cell, 1.5] for cell in AWKWARD + cells]
    expected = [{"question": cell, "note": "1.5"} for cell, _ in rows]
    for separator in ",\t":
        lines = [delimited.line(row, separator) for row in [["question", "note"], *rows]]
        assert not any(line.startswith((b'"=', b'"-', b'"+', b'"@', b'"\t')) for line in lines)
        assert values(delimited.BOM + b"".join(lines), "a.csv") == expected
    workbooks.write(out := io.BytesIO(), ["question", "note"], rows)
    assert values(out.getvalue(), "a.xlsx") == expected
    assert {(cell.data_type, cell.number_format) for cell in load_workbook(out).active["A"]} == {("s", "@")}


def test_a_cell_is_never_cut_short():
    with pytest.raises(RequestError, match="Row 2 has a cell longer"):
        workbooks.write(io.BytesIO(), ["question"], [["q" * 40_000]])
