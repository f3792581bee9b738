"""Compares one chunk with the catalog, and writes no item. It finds what would change, and what the guards ask."""

from collections.abc import Iterable
from typing import NamedTuple
from uuid import uuid4

from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.files.options import place
from catalog_core.imports import guards, removal
from catalog_core.imports.job import Findings, Suspect
from catalog_core.imports.options import Snapshot
from catalog_core.imports.report import Plan, Report, Step
from catalog_core.imports.steps import ChunkTask
from catalog_core.items.service import offer_new_signatures
from catalog_core.items.write import Decision, Entry
from catalog_core.items.writer import Result, decide


class _Found(NamedTuple):
    rows: dict[ItemKey, Stored]
    # In a snapshot's range of keys.
    items_of_system: int
    missing_ids: list[str]
    spared_items: int


def compare(work: ChunkTask) -> Report:
    plan = work.read_steps()
    keys, snapshot = work.chunk.keys, work.job.options.snapshot
    if keys and snapshot:
        found = _sort_out(work, snapshot, work.items.in_range(keys))
    else:
        found = _Found(
            work.items.read([step.key for step in plan.steps]), items_of_system=0, missing_ids=[], spared_items=0
        )

    to_write: list[Step] = []
    suspects: list[Suspect] = []
    with_media: list[tuple[Entry, Result]] = []
    lines_with_item = 0
    for step in plan.steps:
        before = found.rows.get(step.key)
        lines_with_item += bool(before and before.hash)
        result = decide(work.rule_of(step, plan), before)
        if step.item and step.item.has_media:
            with_media.append((Entry(step.item, plan.fields[step.fields]), result))
        if isinstance(result, Decision) and result.write:
            step.before, step.outcome = before, result.outcome
            if step.item and result.outcome == "created":
                step.voop_id = str(uuid4())
            to_write.append(step)
            if suspect := _suspect(work, step, result):
                suspects.append(suspect)
        else:
            work.settle(step, result)

    if not (work.job.options.dry_run or work.job.options.release):
        offer_new_signatures(work.runtime, work.job.catalog, with_media)
    return Report(
        counts=work.counts(),
        errors=work.errors,
        findings=Findings(
            items_of_system=found.items_of_system,
            missing_items=len(found.missing_ids),
            spared_items=found.spared_items,
            lines_with_item=lines_with_item,
            suspect_lines=len(suspects),
        ),
        first_suspect=min(suspects, key=lambda suspect: suspect.line_number, default=None),
        plan=Plan(steps=to_write, fields=plan.fields) if to_write else Plan(),
        missing_ids=found.missing_ids,
    )


def _sort_out(work: ChunkTask, snapshot: Snapshot, stored: Iterable[Stored]) -> _Found:
    """Into the rows that the file has a line for, even a bad one, and the items that it lacks."""
    in_file = {line.key for line in work.chunk.lines}
    rows: dict[ItemKey, Stored] = {}
    missing_ids: list[str] = []
    items = spared = 0
    for row in stored:
        is_present = not removal.is_removed(row, snapshot)
        items += is_present
        if row.key in in_file:
            rows[row.key] = row
        elif is_present and removal.may_remove(row, work.write):
            missing_ids.append(row.key.id)
        elif is_present:
            spared += 1
    return _Found(rows, items, missing_ids, spared)


def _suspect(work: ChunkTask, step: Step, decision: Decision) -> Suspect | None:
    if work.job.skips_hold or decision.outcome != "updated" or not (step.before and decision.row):
        return None
    suspicion = guards.suspicion(step.before.content(), decision.row.content())
    if suspicion is None:
        return None
    number = work.chunk.lines[step.position].number
    return Suspect(line_number=number, description=f"{place(work.job.reading.unit, number)} ({step.key}) {suspicion}")
