"""The SQLite file of one catalog: its schema, and how items are put in and taken out."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import apsw
import msgspec

from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.search.records import Position
from catalog_core.search.rules import LAYOUT, Entry, Label, entry_of
from catalog_core.search.terms import TALLIED, folded

ORDERS = {"name": "by_name", "price": "by_price", "-price": "by_price_down", "-updatedAt": "by_newest"}

_SCHEMA = f"""
CREATE TABLE about (id, layout, segments, changes, items);
CREATE TABLE items (id INTEGER PRIMARY KEY, {", ".join(Entry._fields)});
CREATE VIRTUAL TABLE finder USING fts5 (
    terms, content='', detail=none, columnsize=0, prefix='1 2', tokenize="ascii tokenchars _"
);
CREATE TABLE tallies (term PRIMARY KEY, count) WITHOUT ROWID;
CREATE TABLE labels (kind, by_name, name, slug, count, PRIMARY KEY (kind, by_name, name, slug)) WITHOUT ROWID;
"""
_INSERT = f"INSERT INTO items VALUES (NULL{', ?' * len(Entry._fields)})"
_decode_labels = msgspec.json.Decoder(list[Label]).decode


class About(NamedTuple):
    # That of the catalog's `IndexState`.
    id: str
    layout: int
    position: Position
    items: int


class Index:
    def __init__(self, path: Path, flags: int = apsw.SQLITE_OPEN_READWRITE) -> None:
        self._db = apsw.Connection(str(path), flags=flags)

    @classmethod
    @contextmanager
    def opened(cls, path: Path) -> Iterator["Index"]:
        with closing(cls(path)) as index:
            # No other process reads the file, and it does not outlast this one.
            index.rows("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
            yield index

    @classmethod
    def build(cls, path: Path, id: str, position: Position, pages: Iterable[Sequence[Stored]]) -> None:
        """`pages` are all of the catalog's items, read after the log was at `position`."""
        with closing(cls(path, apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE)) as index:
            index.rows("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA cache_size = -64000")
            with index._db:
                index.rows(_SCHEMA)
                index.rows("INSERT INTO about VALUES (?, ?, ?, ?, 0)", id, LAYOUT, position.segments, position.changes)
                for items in pages:
                    index._add(items)
                # Only now, since sorting once is quicker.
                index.rows("CREATE UNIQUE INDEX keys ON items (key)")
                for column in ORDERS.values():
                    index.rows(f"CREATE INDEX {column} ON items ({column}, key)")

    def close(self) -> None:
        self._db.close()

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return self._db.execute(sql, values).fetchall()

    def about(self) -> About:
        ((id, layout, segments, changes, items),) = self.rows("SELECT * FROM about")
        return About(id, layout, Position(segments, changes), items)

    def tally(self, term: str) -> int:
        return sum(count for (count,) in self.rows("SELECT count FROM tallies WHERE term = ?", term))

    def is_sound(self) -> bool:
        return self.rows("PRAGMA quick_check(1)") == [("ok",)]

    def compact(self) -> None:
        self.rows("INSERT INTO finder (finder) VALUES ('optimize')")

    def replace(self, keys: Collection[ItemKey], items: Sequence[Stored]) -> None:
        """`items` are those of the keys that exist now."""
        with self._db:
            self._remove(keys)
            self._add(items)

    def move_to(self, position: Position) -> None:
        self.rows("UPDATE about SET segments = ?, changes = ?", position.segments, position.changes)

    def _add(self, items: Sequence[Stored]) -> None:
        entries = [entry_of(item) for item in items]
        ((last_id,),) = self.rows("SELECT ifnull(max(id), 0) FROM items")
        self._db.executemany(_INSERT, entries)
        # By the row, since FTS5 writes out what it holds in memory at each INSERT ... SELECT.
        terms = [entry.terms for entry in entries]
        self._db.executemany("INSERT INTO finder (rowid, terms) VALUES (?, ?)", enumerate(terms, last_id + 1))
        self._count(terms, [entry.labels for entry in entries], +1)

    def _remove(self, keys: Collection[ItemKey]) -> None:
        removing = "DELETE FROM items WHERE key = ? RETURNING id, terms, labels"
        # FTS5 is far quicker with rising IDs.
        removed: list[Any] = sorted(self._db.executemany(removing, [(str(key),) for key in keys]))
        forgetting = "INSERT INTO finder (finder, rowid, terms) VALUES ('delete', ?, ?)"
        self._db.executemany(forgetting, [(id, terms) for id, terms, _ in removed])
        self._count([terms for _, terms, _ in removed], [labels for _, _, labels in removed], -1)

    def _count(self, terms: Sequence[str], labels: Sequence[bytes], sign: int) -> None:
        """Adds items to the counts, or takes them off. A count may stay behind at 0."""
        self.rows("UPDATE about SET items = items + ?", sign * len(terms))
        term_counts = Counter(" ".join(terms).split(" "))
        self._db.executemany(
            "INSERT INTO tallies VALUES (?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
            [(term, sign * count) for term, count in term_counts.items() if term.startswith(TALLIED)],
        )
        label_counts = Counter(label for text in labels for label in _decode_labels(text))
        self._db.executemany(
            "INSERT INTO labels VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
            [(kind, folded(name), name, slug, sign * count) for (kind, name, slug), count in label_counts.items()],
        )
