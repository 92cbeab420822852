"""From the names that people give columns to the fields that they mean."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from app.errors import InvalidError
from app.files.rows import Reading, shown

_LONGEST_NAME = 200
_NOT_A_LETTER = re.compile(r"[\W_]+")
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|【[^【】]*】")
_SKIP = ""


@dataclass(frozen=True)
class Fields:
    """What a caller wants from a file."""

    aliases: Mapping[str, Sequence[str]]
    """Each field's other names. Case, width, spaces, punctuation and a remark in brackets never matter."""
    required: Sequence[str]
    """A header, or a record, is known by having at least one of these."""
    lists: Sequence[str] = ()
    """These may be spread over numbered columns, as `Point 1` and `Point 2`, and then come as a list."""


def plain(name: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", name).casefold())


def mapping_of(pairs: Iterable[str]) -> dict[str, str]:
    """An explicit mapping from options that each say `COLUMN=FIELD`, or `COLUMN=` to leave one out."""
    mapping = {}
    for pair in pairs:
        column, equals, name = pair.rpartition("=")
        if not equals:
            raise InvalidError(f"Map a column as COLUMN=FIELD, not as {shown(pair)}.", code="invalid_mapping")
        mapping[column] = name.strip()
    return mapping


Layout = dict[str, list[int]]
"""Where each field is among a header's names."""


class Names:
    """The names of one file. An explicit mapping wins over a field's own name, and that over an alias."""

    def __init__(self, fields: Fields, columns: Mapping[str, str], reading: Reading) -> None:
        self.fields, self._reading = fields, reading
        self._known = {plain(a): (name, 2) for name, aliases in fields.aliases.items() for a in aliases}
        self._known |= {plain(name): (name, 1) for name in fields.aliases}
        for column, name in columns.items():
            if name and name not in fields.aliases:
                raise InvalidError(
                    f"{shown(column)} is mapped to {shown(name)}, which is not a field. "
                    f"Choose from: {', '.join(fields.aliases)}.",
                    code="invalid_mapping",
                )
            self._known[plain(column) or column] = (name or _SKIP, 0)
        self._unseen = {plain(column) or column: column for column in columns}
        self._meaning = lru_cache(4096)(self._look_up)
        self.layout = lru_cache(256)(self._lay_out)

    def field_of(self, name: str) -> str | None:
        return self._meaning(name)[0]

    def fit(self, header: Iterable[str]) -> int:
        """How many fields these names give, or 0 if none of them is a required one."""
        found = {self.field_of(name) for name in header} - {None, _SKIP}
        return 0 if found.isdisjoint(self.fields.required) else len(found)

    def missing(self) -> str:
        wanted = (name for field in self.fields.required for name in (field, *self.fields.aliases[field]))
        return f"Name a column {' or '.join(map(shown, list(wanted)[:6]))}, or map one with COLUMN=FIELD."

    def check_mapping_was_used(self) -> None:
        for column in self._unseen.values():
            raise InvalidError(f"The file has no column {shown(column)} to map.", code="invalid_mapping")

    def _look_up(self, name: str) -> tuple[str | None, int]:
        if len(name) > _LONGEST_NAME:
            return None, 0
        bare = plain(_REMARK.sub("", unicodedata.normalize("NFKC", name)))
        for key in (plain(name) or name, bare):
            if key in self._known:
                self._unseen.pop(key, None)
                return self._known[key]
        field, rank = self._known.get(bare.rstrip("0123456789一二三四五六七八九十"), (None, 0))
        return (field, rank) if field in self.fields.lists else (None, 0)

    def _lay_out(self, header: tuple[str, ...]) -> Layout:
        claims: dict[str, list[int]] = defaultdict(list)
        for index, name in enumerate(header):
            if field := self.field_of(name):
                claims[field].append(index)
            elif field is None and name.strip():
                self._reading.note(f"The column {shown(name)} is not a known field, and was left out.")
        return {field: self._chosen(field, header, indexes) for field, indexes in claims.items()}

    def _chosen(self, field: str, header: tuple[str, ...], indexes: list[int]) -> list[int]:
        best = min(self._meaning(header[index])[1] for index in indexes)
        chosen = [index for index in indexes if self._meaning(header[index])[1] == best]
        first = shown(header[chosen[0]])
        for index in sorted(set(indexes) - set(chosen)):
            self._reading.note(f"The column {shown(header[index])} was left out: {first} gives `{field}`.")
        numbered = all(re.search(r"[\d一二三四五六七八九十]", header[index]) for index in chosen)
        if len(chosen) > 1 and not (numbered and field in self.fields.lists):
            raise InvalidError(
                f"Both {first} and {shown(header[chosen[1]])} could be `{field}`. "
                f"Rename one, or say which with COLUMN={field}.",
                code="ambiguous_columns",
            )
        return chosen


def values_of(layout: Layout, cells: Sequence[Any]) -> dict[str, Any]:
    values = {}
    for field, indexes in layout.items():
        filled = [cells[index] for index in indexes if index < len(cells) and not is_blank(cells[index])]
        values[field] = (filled if len(indexes) > 1 else filled[0]) if filled else None
    return values


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
