"""What a task did, and what it leaves for later tasks of its chunk."""

from typing import NamedTuple

from msgspec import Struct

from catalog_core.base.advice import Message
from catalog_core.content.canonical import Item, ItemKey
from catalog_core.content.stored import Stored
from catalog_core.imports.counts import Counts, FieldCount, Findings, Sales, Suspect
from catalog_core.imports.job import LineError, Reading
from catalog_core.items.write import Outcome, PriceRole


class PlannedWrite(Struct, kw_only=True, omit_defaults=True):
    key: ItemKey
    # The item's row and what would become of it, as the comparison found them.
    before: Stored | None = None
    outcome: Outcome = "unchanged"
    # It had nothing to write, but an older job was at work on the item. It is read again once that has ended.
    is_in_doubt: bool = False


class ComparedUpdate(Struct, frozen=True, kw_only=True, gc=False):
    """An update that nothing stood in the way of. It need not be worked out twice."""

    after: Stored
    # The JSON of its `JobChange`, which keeps its numbers exact.
    change: bytes


class Step(PlannedWrite, kw_only=True):
    """What a line of the file is to do to its item."""

    # The line's place in its chunk, and those of the lines that repeat it.
    position: int
    copies: tuple[int, ...] = ()
    item: Item
    fields: int = 0  # an index into `Plan.fields`
    barcode: str | None = None
    price_role: PriceRole | None = None
    exported_from: str | None = None
    unedited: tuple[str, ...] = ()
    # For an item that it creates, so that a task which runs twice records the same one.
    voop_id: str | None = None
    update: ComparedUpdate | None = None


class UndoStep(PlannedWrite, kw_only=True):
    """What an undo is to take back of one item."""

    # Each is the JSON of a `JobChange`, which keeps its numbers exact.
    changes: list[bytes]
    # Whether the job created the item.
    removes: bool = False


class Zeroing(NamedTuple):
    """The stock and the locations of one item that are to go to 0."""

    key: ItemKey
    paths: tuple[str, ...]


class Plan(Struct, frozen=True, kw_only=True, omit_defaults=True):
    steps: list[Step] = []
    # The sets of fields that steps cover. None is the whole item.
    fields: list[frozenset[str] | None] = []

    def of(self, steps: list[Step]) -> "Plan":
        """Gives the plan with only these of its steps."""
        return Plan(steps=steps, fields=self.fields) if steps else Plan()


class Report(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Of a task that ran twice, the report that was stored first counts."""

    counts: Counts = Counts()
    field_counts: dict[str, FieldCount] = {}
    findings: Findings = Findings()
    first_suspect: Suspect | None = None
    sales: dict[str, Sales] = {}
    errors: list[LineError] = []
    # Each is the JSON of a `KeptValue`, which keeps its numbers exact.
    kept: list[bytes] = []
    # The jobs that must end before this one goes on.
    behind: frozenset[str] = frozenset()
    # Why the whole job fails.
    refusal: Message | str | None = None

    # From the split.
    chunks: int = 0
    reading: Reading | None = None
    redated_to: int | None = None
    to_zero: int = 0
    snapshot_error: Message | str | None = None

    # Still to be written, and still to be removed.
    plan: Plan = Plan()
    undo_steps: list[UndoStep] = []
    missing_ids: list[str] = []
