"""Writes what the comparison of a chunk planned. A line whose SKU is taken is put off: another chunk may free it."""

from catalog_core.imports.phases.remove import free_skus_of_missing
from catalog_core.imports.tasks.account import LineAccount
from catalog_core.imports.tasks.context import TaskContext
from catalog_core.imports.tasks.report import Report
from catalog_core.imports.tasks.steps import rule_of
from catalog_core.imports.times.confirmations import confirmed_later
from catalog_core.imports.writing.as_compared import AsCompared
from catalog_core.imports.writing.recorder import Recorder
from catalog_core.imports.writing.rounds import write_round


def write_chunk(context: TaskContext) -> Report:
    earlier = context.workspace.report_before(context.task)
    plan, write = earlier.plan, context.write
    # Asked again, since a later job may have completed after the comparison.
    updated = [step.key for step in plan.steps if step.outcome == "updated" or step.is_in_doubt]
    confirmed = confirmed_later(context.runtime, context.job, updated)
    as_compared = AsCompared(lambda step: rule_of(step, plan, write, confirmed.get(step.key)), write, confirmed)
    rules = {step.key: as_compared.rule(step) for step in plan.steps}
    recorder = Recorder(context, as_compared.changes)
    if context.task.round > 0 and context.job.may_remove:
        free_skus_of_missing(context, recorder, {step.item.sku for step in plan.steps if step.item.sku})
    done = write_round(context, recorder, plan.steps, rules, look_first=earlier.findings.lines_with_item > 0)

    account = LineAccount(context)
    for step, result in done.settled:
        account.settle(step, plan, result)
    account.record_confirmed()
    return account.report(field_counts=done.field_counts, plan=plan.of(done.put_off))
