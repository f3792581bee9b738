"""Takes the updates that a comparison worked out, for as long as all that they were decided on still holds."""

from collections.abc import Callable, Container
from functools import partial

from catalog_core.base.jsonio import dumps
from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.imports.job_change import Contents, job_change
from catalog_core.imports.tasks.report import ComparedUpdate, Step
from catalog_core.items import versions
from catalog_core.items.write import Decision, Write
from catalog_core.items.writer import Rule

KnownChanges = dict[tuple[ItemKey, str | None], bytes]


def is_unopposed(key: ItemKey, write: Write, confirmed_later: Container[ItemKey]) -> bool:
    """Whether no later job bears on the item. Only its row then decides what a step does."""
    return key not in confirmed_later and not write.later_snapshots(key.system)


def compared_update(before: Stored, after: Stored, contents: Contents) -> ComparedUpdate:
    return ComparedUpdate(after=after, change=dumps(job_change(before, after, contents)))


class AsCompared:
    def __init__(self, rule_of: Callable[[Step], Rule], write: Write, confirmed_later: Container[ItemKey]) -> None:
        self._rule_of = rule_of
        self._write = write
        self._confirmed_later = confirmed_later
        # The JSON of each `JobChange`, by the key and the revision of the row to which it is made.
        self.changes: KnownChanges = {}

    def rule(self, step: Step) -> Rule:
        if not (step.before and step.update and is_unopposed(step.key, self._write, self._confirmed_later)):
            return self._rule_of(step)
        self.changes[step.key, step.before.rev] = step.update.change
        return partial(self._unless_row_has_moved, step, step.before, step.update.after)

    def _unless_row_has_moved(self, step: Step, before: Stored, after: Stored, stored: Stored | None) -> Decision:
        if stored is None or stored.rev != before.rev:
            return self._rule_of(step)(stored)
        return Decision("updated", versions.written_now(after, before, self._write), write=True)
