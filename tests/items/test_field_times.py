"""Random partial writes through the pure rule and the stored row, against a model that keeps every field apart."""

import random
from dataclasses import dataclass

import msgspec
import pytest

from catalog_core.base.errors import Conflict
from catalog_core.base.times import format_time
from catalog_core.content import rows
from catalog_core.content.canonical import parse_item
from catalog_core.content.payload import CONTENT_FIELDS
from catalog_core.content.stamps import ALL_FIELDS
from catalog_core.items import rules
from catalog_core.items.write import Entry, Write
from tests.support.api import item

PLAIN = ["price", "stock", "cost"]
PARTS = ["/metadata/a", "/metadata/b"]
NOW = 1000


@dataclass
class Field:
    value: int | None
    as_of: int
    source_time: int = 0
    owner: str | None = None


def modelled(fields, values, covered, as_of, source_time, owner):
    def claims(name):
        return owner is not None and name in PLAIN

    def is_older(name):
        field = fields[name]
        if claims(name) and field.owner != owner:
            return False
        return as_of < field.as_of or (source_time is not None and source_time < field.source_time)

    foreign = {name for name in covered if fields[name].owner not in (None, owner)}
    if foreign and owner:
        return "conflict", []
    differing = {name for name in covered if fields[name].value != values[name]}
    kept = {name for name in differing if name in foreign or is_older(name)}
    moving = [name for name in covered if name not in kept | foreign and not (owner and is_older(name))]
    has_news = any(
        (source_time or 0) > fields[name].source_time or (claims(name) and fields[name].owner != owner)
        for name in moving
    )
    if differing - kept or has_news:
        for name in moving:
            old = Field(None, 0, 0, owner) if claims(name) and fields[name].owner != owner else fields[name]
            fields[name] = Field(values[name], max(old.as_of, as_of), max(old.source_time, source_time or 0), old.owner)
    return "updated" if differing - kept else "stale" if kept - foreign else "unchanged", sorted(kept)


def payload(values, source_time):
    metadata = {name[-1]: values[name] for name in PARTS if values[name]}
    time = source_time and format_time(source_time)
    return item(**{name: values[name] for name in PLAIN}, metadata=metadata, sourceUpdatedAt=time)


def stored_again(row):
    return rows.from_row(msgspec.to_builtins(rows.to_row("shop", msgspec.structs.replace(row, rev="r", voop_id="v"))))


@pytest.mark.parametrize("seed", range(10))
def test_the_rule_agrees_with_the_model(seed):
    noise = random.Random(seed)
    outcomes = set()
    for _ in range(30):
        fields = {name: Field(None, 1) for name in PLAIN + PARTS}
        stored = stored_again(rules.upsert(Entry(parse_item(item(), NOW)), Write(now=NOW, as_of=1), None).row)
        for _ in range(12):
            values = {name: noise.choice([None, 1, 2]) for name in fields}
            covered = noise.sample(sorted(fields), noise.randint(1, 5))
            as_of, source_time = noise.randint(1, 6), noise.choice([None, None, 1, 2, 3])
            owner = noise.choice([None] * 6 + ["erp", "erp", "pim"])
            entry = Entry(parse_item(payload(values, source_time), NOW, partial=True), frozenset(covered))
            write = Write(now=NOW, as_of=as_of, owner=owner, intent="claim" if owner else "upsert")
            try:
                decision = rules.upsert(entry, write, stored)
                found = decision.outcome, list(decision.kept)
                stored = stored_again(decision.row) if decision.write else stored
                assert not rules.upsert(entry, write, stored).write, "the same again must write nothing"
            except Conflict:
                found = "conflict", []

            assert found == modelled(fields, values, covered, as_of, source_time, owner)
            expected = payload({name: field.value for name, field in fields.items()}, None)
            assert stored.hash == parse_item(expected, NOW).hash
            assert stored.owners == {name: field.owner for name, field in fields.items() if field.owner}
            outcomes.add(found[0])
    assert outcomes == {"updated", "unchanged", "stale", "conflict"}


def test_every_content_field_has_its_letter():
    assert ALL_FIELDS == CONTENT_FIELDS


def test_the_stamps_of_metadata_stay_few_and_still_protect():
    def write(stored, name, as_of):
        entry = Entry(parse_item(item(metadata={name: as_of}), NOW), frozenset({f"/metadata/{name}"}))
        return rules.upsert(entry, Write(now=NOW, as_of=as_of), stored)

    stored = None
    for n in range(1, 300):
        stored = write(stored, f"key{n}", n).row
        assert len(stored.stamps) <= 65
    assert {write(stored, f"key{n}", n - 1).outcome for n in range(1, 300)} == {"stale"}
