"""Which of a file's entries are new to the bank, which change a question, and which change nothing."""

from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from uuid import UUID, uuid4

from app.files.rows import place, shown
from app.questions import store
from app.questions.entries import Entry, Remarks
from app.questions.items import Item


class Head(NamedTuple):
    """Where a stored question stands."""

    id: UUID
    status: str
    version: int
    external_id: str | None
    wording_hash: str
    item_hash: str


class Change(NamedTuple):
    entry: Entry
    id: UUID
    version: int


@dataclass
class Plan:
    remarks: Remarks
    created: list[Change] = field(default_factory=list)
    updated: list[Change] = field(default_factory=list)
    unchanged: int = 0


class Matcher:
    """A row is known by its id. One with no id, or with an id that is new, is known by its topic and question."""

    def __init__(self, heads: Iterable[Head], remarks: Remarks) -> None:
        self._remarks = deepcopy(remarks)
        self._plan = Plan(self._remarks)
        self._by_id: dict[str | UUID, Head] = {}
        self._by_wording: dict[str, list[Head]] = defaultdict(list)
        self._taken: dict[UUID, Entry] = {}
        for head in heads:
            self._by_id[head.id] = self._by_id[head.external_id or head.id] = head
            self._by_wording[head.wording_hash].append(head)

    def plan(self, entries: list[Entry]) -> Plan:
        entries = list(self._distinct(entries))
        # The surer match claims a question first: by its id, then with no id, then under a new id.
        unmatched = [entry for entry in entries if not self._match_by_id(entry)]
        for has_id in (False, True):
            unmatched = [
                e
                for e in unmatched
                if bool(e.columns["external_id"]) != has_id or not self._match_by_wording(e)
            ]
        # Keys that come in order go into an index much faster.
        ids = sorted((uuid4() for _ in unmatched), key=lambda new: new.int)
        self._plan.created = [Change(entry, new, 1) for entry, new in zip(unmatched, ids, strict=True)]
        return self._plan

    def _distinct(self, entries: list[Entry]) -> Iterable[Entry]:
        seen: dict[tuple[bool, str], Entry] = {}
        for entry in entries:
            own_id = entry.columns["external_id"]
            first = seen.setdefault((own_id is None, own_id or entry.columns["wording_hash"]), entry)
            if first is entry:
                yield entry
                continue
            where = place(first.sheet, first.row)
            if first.columns["item_hash"] == entry.columns["item_hash"]:
                self._plan.unchanged += 1
                self._remarks.warn(entry, "repeated_row", f"{where} is the same, so this one was left out.")
            elif own_id:
                self._remarks.refuse(entry, f"{where} has the id {shown(own_id)} too.")
            else:
                self._remarks.refuse(
                    entry,
                    f"{where} has the same question and topic, with other content. Give each an id, or remove one.",
                )

    def _match_by_id(self, entry: Entry) -> bool:
        name = entry.columns["external_id"]
        head = name and (self._by_id.get(store.as_uuid(name) or name) or self._by_id.get(name))
        if not head:
            return False
        if other := self._taken.get(head.id):
            self._remarks.refuse(
                entry, f"{place(other.sheet, other.row)} names the same question by its other id."
            )
        else:
            self._apply(entry, head, head.external_id)
        return True

    def _match_by_wording(self, entry: Entry) -> bool:
        own_id = entry.columns["external_id"]
        alike = self._by_wording.get(entry.columns["wording_hash"], ())
        if own_id:
            # An id is added to a question only where there is no doubt which.
            alike = alike if len(alike) == 1 and alike[0].external_id is None else ()
        heads = [head for head in alike if head.id not in self._taken]
        heads = [head for head in heads if head.status == "active"] or heads
        same = [head for head in heads if head.item_hash == entry.columns["item_hash"]]
        if same or len(heads) == 1:
            head = (same or heads)[0]
            self._apply(entry, head, own_id or head.external_id)
        elif heads:
            self._remarks.refuse(
                entry, f"{len(heads)} questions in the bank have this wording. Give the id of one."
            )
        return bool(heads)

    def _apply(self, entry: Entry, head: Head, own_id: str | None) -> None:
        self._taken[head.id] = entry
        if head.status == "retired":
            self._remarks.warn(entry, "retired", f"The question {head.id} is retired, and was left as it is.")
        if head.status == "retired" or (head.item_hash, head.external_id) == (
            entry.columns["item_hash"],
            own_id,
        ):
            self._plan.unchanged += 1
            return
        if own_id != entry.columns["external_id"]:
            item = Item.model_validate_json(entry.columns["item"])
            entry = replace(entry, columns=store.columns_of(item.model_copy(update={"id": own_id})))
        self._plan.updated.append(Change(entry, head.id, head.version + 1))
