"""Takes a task's writes to the one writer, with each change recorded in the job's journal first."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from catalog_core.aws.dynamo import Written
from catalog_core.base.errors import Unavailable
from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.imports.job_change import Contents, JobChange, is_recorded, job_change, were_made
from catalog_core.imports.tasks.context import TaskContext
from catalog_core.imports.times.snapshots import begin_protection
from catalog_core.imports.writing.as_compared import KnownChanges
from catalog_core.imports.writing.journal import Journal, decode_change
from catalog_core.items.store import RowChange
from catalog_core.items.write import Decision
from catalog_core.items.writer import Result, Rule, write_items


class Recorder:
    """For a dry run or a held job it records the same, and writes no item."""

    def __init__(self, context: TaskContext, known_changes: KnownChanges | None = None) -> None:
        self._context = context
        self._known_changes = known_changes or {}
        self._journal = Journal(context.runtime, context.job.catalog, context.job.id)
        self._recorded: list[JobChange] = []
        self._results: dict[ItemKey, Result] = {}

    def write(
        self, rules: Mapping[ItemKey, Rule], known: Mapping[ItemKey, Stored] | None = None, look_first: bool = False
    ) -> dict[ItemKey, Result]:
        """Only the changes that a file's lines make can be suspect."""
        return self._write(rules, known, look_first, may_be_suspect=self._context.job.undo_of is None)

    def write_missing(
        self, rules: Mapping[ItemKey, Rule], known: Mapping[ItemKey, Stored] | None = None
    ) -> dict[ItemKey, Result]:
        """Writes items that the file lacks. They have no later round, so a busy store makes the task run again."""
        results = self._write(rules, known, look_first=False, may_be_suspect=False)
        if any(isinstance(result, Unavailable) for result in results.values()):
            raise Unavailable
        return results

    def _write(
        self,
        rules: Mapping[ItemKey, Rule],
        known: Mapping[ItemKey, Stored] | None,
        look_first: bool,
        may_be_suspect: bool,
    ) -> dict[ItemKey, Result]:
        commit = partial(self._commit, may_be_suspect)
        look_first = look_first or self._context.job.only_pretends
        results = write_items(self._context.items, rules, known=known, commit=commit, look_first=look_first)
        self._results |= results
        return results

    def settle(self, waiting: Collection[ItemKey] = ()) -> dict[ItemKey, JobChange]:
        """Takes back the records of changes that were never made, and gives each item's last change that was.

        It checks those of the runs of this task that died, too. `waiting` are the items that a later round will write.
        """
        made: list[JobChange] = []
        refused: list[JobChange] = []
        doubtful = self._journal.of_other_runs(self._context.task, self._results.keys())
        for change in self._recorded:
            result = self._results[change.key]
            if isinstance(result, Decision) and result.row and result.row.rev == change.rev:
                made.append(change)
            else:
                # A write that the store did not answer may have been made.
                (doubtful if isinstance(result, Unavailable) else refused).append(change)

        doubtful = [change for change in doubtful if change.key not in waiting]
        proven = self._proven(doubtful, made) if doubtful else []
        proven_revs = {change.rev for change in proven}
        refused += [change for change in doubtful if change.rev not in proven_revs]
        self._journal.take_back(self._context.task, [change.rev for change in refused if change.rev])
        return {change.key: change for change in sorted([*proven, *made], key=lambda change: change.version)}

    def _proven(self, doubtful: Sequence[JobChange], made: Sequence[JobChange]) -> list[JobChange]:
        own = {change.key: change for change in made}
        if self._context.job.only_pretends:
            # Another run may be at work beside this one, and each must leave the other's record of the same change.
            return [change for change in doubtful if change.key in own and own[change.key].version == change.version]
        by_key: dict[ItemKey, list[JobChange]] = {}
        for change in doubtful:
            by_key.setdefault(change.key, []).append(change)
        rows = self._context.items.read(by_key)
        return [change for key, changes in by_key.items() for change in were_made(changes, own.get(key), rows.get(key))]

    def _commit(self, may_be_suspect: bool, ready: Iterable[RowChange]) -> dict[ItemKey, Written]:
        context, changes = self._context, list(ready)
        if not changes:
            return {}
        recorded = [self._record_of(each, may_be_suspect) for each in changes if is_recorded(each.before, each.after)]
        self._journal.record(context.task, recorded)
        if not self._recorded:
            begin_protection(context.runtime, context.job)
        self._recorded += recorded
        return context.items.write(changes)

    def _record_of(self, change: RowChange, may_be_suspect: bool) -> JobChange:
        before, after = change
        if before and (known := self._known_changes.get((before.key, before.rev))):
            return replace(decode_change(known), rev=after.rev)
        # The values of an item that was really created are in the item and its history.
        with_values = self._context.job.only_pretends
        return job_change(before, after, Contents.of(before, after, may_be_suspect), with_values)
