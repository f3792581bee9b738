"""Records how the checks of one turn go, many sources to a call."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from catalog_core.lanes.turn import Turn
from catalog_core.media import rules
from catalog_core.media.rules import Source
from catalog_core.storage.record_store import RecordStore, Update

# Only a download that takes longer is marked as `fetching`, since the mark costs a write.
SLOW_SECONDS = 1.0

Rule = Callable[[Source], Source]


@dataclass
class _Check:
    # As it is stored, as far as is known.
    source: Source
    began_at: float
    ending: Rule | None = None


class Progress:
    """Any thread may begin and end a check. Only the thread that runs the turn calls `record`."""

    def __init__(self, sources: RecordStore[Source], turn: Turn[Source]) -> None:
        self._sources = sources
        self._turn = turn
        self._checks: dict[str, _Check] = {}

    def begin(self, source: Source) -> None:
        self._checks[source.id] = _Check(source, time.monotonic())

    def end(self, source: Source, ending: Rule) -> None:
        self._checks[source.id].ending = ending

    def record(self) -> None:
        """If it fails, its results are dropped. Their sources are then still due, and are checked again."""
        updates: list[Update[Source]] = []
        for check in self._checks.copy().values():
            if check.ending:
                updates.append(_update(check.source, check.ending))
                del self._checks[check.source.id]
            elif time.monotonic() - check.began_at >= SLOW_SECONDS:
                updates.append(_update(check.source, rules.started))

        for source in self._sources.settle_many(updates):
            if source is None:
                self._turn.close()  # Its catalog is being deleted.
            elif source.id in self._checks:
                self._checks[source.id].source = source


def _update(source: Source, rule: Rule) -> Update[Source]:
    return Update(source.key, source, lambda current: current and rule(current))
