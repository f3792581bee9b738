"""Takes a task's writes to the one writer, with each change recorded in the job's journal first."""

from collections.abc import Mapping, Sequence

from catalog_core.aws.dynamo import Written
from catalog_core.base.errors import Unavailable
from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.imports.job_change import JobChange, job_change
from catalog_core.imports.journal import Journal
from catalog_core.imports.steps import ChunkTask
from catalog_core.items.store import Change
from catalog_core.items.write import Decision
from catalog_core.items.writer import Result, Rule, write_items


class Recorder:
    """For a dry run or a held job it records the same, and writes no item."""

    def __init__(self, work: ChunkTask) -> None:
        self._work = work
        self._journal = Journal(work.runtime, work.job.catalog, work.job.id)
        self._recorded: dict[str, JobChange] = {}

    def write(
        self,
        rules: Mapping[ItemKey, Rule],
        *,
        known: Mapping[ItemKey, Stored] | None = None,
        look_first: bool = False,
    ) -> dict[ItemKey, Result]:
        work = self._work
        look_first = look_first or work.job.only_pretends
        results = write_items(work.items, rules, known=known, commit=self._commit, look_first=look_first)
        refused = [rev for rev, change in self._recorded.items() if _is_refused(rev, results[change.key])]
        self._journal.take_back(work.task, refused)
        return results

    def change_to(self, before: Stored | None, row: Stored) -> JobChange | None:
        """What a write did, whether this run of the task made it or an earlier one."""
        return self._recorded.get(row.rev or "") or job_change(before, row)

    def _commit(self, changes: Sequence[Change]) -> dict[ItemKey, Written]:
        recorded = [found for change in changes if (found := job_change(change.before, change.after))]
        self._journal.record(self._work.task, recorded)
        self._recorded |= {change.rev: change for change in recorded if change.rev}
        return self._work.items.write(changes)


def _is_refused(rev: str, result: Result) -> bool:
    """A write that the store did not answer may have been made, so its record stays."""
    if isinstance(result, Decision):
        return result.row is None or result.row.rev != rev
    return not isinstance(result, Unavailable)
