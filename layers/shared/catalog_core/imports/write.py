"""Writes what the comparison of a chunk planned. A line whose SKU is taken is put off: another chunk may free it."""

from collections import Counter
from collections.abc import Iterable

from catalog_core.base.errors import Unavailable
from catalog_core.imports.job import FieldCount
from catalog_core.imports.job_change import JobChange
from catalog_core.imports.recorder import Recorder
from catalog_core.imports.remove import free_skus_of_missing
from catalog_core.imports.report import Plan, Report, Step
from catalog_core.imports.steps import ChunkTask
from catalog_core.items.write import Decision
from catalog_core.items.writer import Result, SkuTaken


def write_chunk(work: ChunkTask) -> Report:
    earlier = work.workspace.report_before(work.task)
    plan, recorder = earlier.plan, Recorder(work)
    rules = {step.key: work.rule_of(step, plan) for step in plan.steps}
    if work.task.round == 0:
        # Each write is conditional on the row that the comparison read, so it need not be read again.
        known = {step.key: step.before for step in plan.steps if step.before}
        results = recorder.write(rules, known=known, look_first=earlier.findings.lines_with_item > 0)
    else:
        if work.job.may_remove:
            free_skus_of_missing(work, {step.item.sku for step in plan.steps if step.item and step.item.sku})
        results = recorder.write(rules, look_first=True)

    put_off: list[Step] = []
    updates: list[JobChange | None] = []
    for step in plan.steps:
        result = _with_earlier_run(work, step, results[step.key])
        if isinstance(result, SkuTaken | Unavailable) and not work.job.is_last_round:
            put_off.append(step)
            continue
        work.settle(step, result)
        if isinstance(result, Decision) and result.outcome == "updated" and result.row:
            updates.append(recorder.change_to(step.before, result.row))
    return Report(
        counts=work.counts(),
        field_counts=_field_counts(change for change in updates if change),
        errors=work.errors,
        plan=Plan(steps=put_off, fields=plan.fields) if put_off else Plan(),
    )


def _with_earlier_run(work: ChunkTask, step: Step, result: Result) -> Result:
    """What a run of this task wrote before it died still counts as written."""
    if isinstance(result, Decision) and not result.write and result.row:
        author = result.row.author
        if author and author.job_id == work.job.id:
            return Decision(step.outcome, result.row, kept=result.kept if step.item else ())
    return result


def _field_counts(updates: Iterable[JobChange]) -> dict[str, FieldCount]:
    changed, cleared = Counter[str](), Counter[str]()
    for update in updates:
        for name, values in update.fields.items():
            changed[name] += 1
            cleared[name] += values["to"] is None
    return {name: FieldCount(changed=changed[name], cleared=cleared[name]) for name in changed}
