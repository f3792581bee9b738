"""Compares one chunk with the catalog, and writes no item. It finds what would change, and what the guards ask."""

from collections import Counter
from typing import NamedTuple
from uuid import uuid4

from msgspec.structs import replace

from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.files.options import place
from catalog_core.imports import removal
from catalog_core.imports.counts import Findings, Sales, Suspect
from catalog_core.imports.guards.suspicion import takes_off_sale
from catalog_core.imports.job import Job
from catalog_core.imports.job_change import Contents
from catalog_core.imports.reading.lines import Line
from catalog_core.imports.tasks.account import LineAccount
from catalog_core.imports.tasks.context import TaskContext
from catalog_core.imports.tasks.report import Plan, Report, Step
from catalog_core.imports.tasks.steps import plan_of, rule_of
from catalog_core.imports.tasks.workspace import Chunk
from catalog_core.imports.times.confirmations import confirmed_later
from catalog_core.imports.times.turns import may_overwrite, still_beside
from catalog_core.imports.writing.as_compared import compared_update, is_unopposed
from catalog_core.items.service import offer_new_signatures
from catalog_core.items.write import Decision, Entry
from catalog_core.items.writer import Result, decide


class _Found(NamedTuple):
    rows: dict[ItemKey, Stored]
    # In a snapshot's range of keys: how many items there are, and those that the file lacks.
    items_of_system: int = 0
    lacking: tuple[Stored, ...] = ()


class _Review:
    """What the hold and the job's warnings need to know of a chunk's lines."""

    def __init__(self, job: Job, chunk: Chunk[Line]) -> None:
        self._job = job
        self._lines = chunk.lines
        # By the names in `Findings`.
        self.findings = Counter[str]()
        self.sales_ending = Counter[str]()
        self.first_suspect: Suspect | None = None

    def see(self, step: Step, before: Stored | None, result: Result) -> None:
        if not (before and before.hash):
            return
        self.findings["lines_with_item"] += 1
        if not isinstance(result, Decision):
            return
        if step.item.by_sku:
            self.findings["lines_by_sku"] += 1
        if step.exported_from and result.outcome == "unchanged" and before.hash != step.item.hash and not result.kept:
            self.findings["outdated_rows"] += 1

    def see_update(self, step: Step, contents: Contents) -> None:
        if self._job.skips_hold:
            return
        if takes_off_sale(contents.old, contents.new):
            self.sales_ending[step.key.system] += 1
        if step.item.by_sku and contents.old["name"] != contents.new["name"]:
            self.findings["renames_by_sku"] += 1
        if found := contents.suspicion:
            self.findings.update(suspect_lines=1, new_skus=int(found.is_new_sku))
            number = self._lines[step.position].number
            if self.first_suspect is None or number < self.first_suspect.line_number:
                description = f"{place(self._job.reading.unit, number)} ({step.key}) {found.reason}"
                self.first_suspect = Suspect(line_number=number, description=description)


def compare(context: TaskContext) -> Report:
    job, write, account = context.job, context.write, LineAccount(context)
    plan, errors = plan_of(account.chunk, job.options, write.now)
    for position, error in errors.items():
        account.fail(position, error)

    # Before the items are read, since one that ends in between may have written after that.
    older_jobs = still_beside(context.runtime, job)
    found = _read_items(context, account.chunk, plan)
    results = {step.key: decide(rule_of(step, plan, write), found.rows.get(step.key)) for step in plan.steps}
    removable = [row.key for row in found.lacking if removal.may_remove(row, write)]
    updated = [key for key, result in results.items() if isinstance(result, Decision) and result.outcome == "updated"]
    confirmed = confirmed_later(context.runtime, job, [*updated, *removable])
    missing_ids = [key.id for key in removable if not (key in confirmed and confirmed[key].lists_the_item)]

    review = _Review(job, account.chunk)
    to_write: list[Step] = []
    behind: set[str] = set()
    with_media: list[tuple[Entry, Result]] = []
    for step in plan.steps:
        before, result = found.rows.get(step.key), results[step.key]
        if step.key in confirmed:
            result = decide(rule_of(step, plan, write, confirmed[step.key]), before)
        review.see(step, before, result)
        if step.item.has_media:
            with_media.append((Entry(step.item, plan.fields[step.fields]), result))
        if isinstance(result, Decision) and result.write:
            step.before, step.outcome = before, result.outcome
            step.voop_id = str(uuid4()) if result.outcome == "created" else None
            if result.outcome == "updated" and before and result.row:
                contents = Contents.of(before, result.row, may_be_suspect=True)
                review.see_update(step, contents)
                if not result.kept and is_unopposed(step.key, write, confirmed):
                    step.update = compared_update(before, result.row, contents)
            to_write.append(step)
        elif older_jobs and before and (rivals := _rivals(older_jobs, job, step, plan, result)):
            behind |= rivals
            step.is_in_doubt = True
            to_write.append(step)
        else:
            account.settle(step, plan, result)

    account.record_confirmed()
    if not (job.options.dry_run or job.options.release):
        offer_new_signatures(context.runtime, job.catalog, with_media)
    return account.report(
        findings=Findings(
            items_of_system=found.items_of_system,
            missing_items=len(missing_ids),
            spared_items=len(found.lacking) - len(missing_ids),
            **review.findings,
        ),
        first_suspect=review.first_suspect,
        sales={system: Sales(ending=count) for system, count in review.sales_ending.items()},
        behind=frozenset(behind),
        plan=plan.of(to_write),
        missing_ids=missing_ids,
    )


def _rivals(older_jobs: list[Job], job: Job, step: Step, plan: Plan, result: Result) -> set[str]:
    """Gives those of the older jobs that could still change what a step has found to be right."""
    if not isinstance(result, Decision):
        return set()
    return {older.id for older in older_jobs if may_overwrite(older, job, step.key.system, plan.fields[step.fields])}


def _read_items(context: TaskContext, chunk: Chunk[Line], plan: Plan) -> _Found:
    """A snapshot reads its whole range of keys, to find the items that the file has no line for, not even a bad one."""
    snapshot = context.job.options.snapshot
    if not (snapshot and chunk.keys):
        return _Found(context.items.read([step.key for step in plan.steps]))
    in_file = {line.key for line in chunk.lines}
    rows: dict[ItemKey, Stored] = {}
    lacking: list[Stored] = []
    items = 0
    for row in context.items.in_range(chunk.keys):
        is_present = not removal.is_removed(row, snapshot)
        items += is_present
        if row.key in in_file:
            rows[row.key] = row
        elif is_present:
            lacking.append(replace(row, document=b""))  # There may be many more than the chunk has lines.
    return _Found(rows, items, tuple(lacking))
