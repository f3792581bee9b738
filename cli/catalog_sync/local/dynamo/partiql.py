"""BatchExecuteStatement, for the two forms of statement that write items."""

import re
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from catalog_sync.local.dynamo.requests import Outcome, Request, Write, require_distinct
from catalog_sync.local.dynamo.table import Row, Table, Tables, Unusual, Value, key_of

_INSERT = re.compile(r"""INSERT INTO "([^"]+)" VALUE \{((?:'\w+':\?,)*'\w+':\?)\}""")
_UPDATE = re.compile(r'UPDATE "([^"]+)"((?: SET "\w+"=\?| REMOVE "\w+")+) WHERE "pk"=\? AND "sk"=\? AND "rev"=\?')


class _Insert(NamedTuple):
    table: str
    names: list[str]

    def write(self, table: Table, values: list[Value]) -> Write:
        """The write has no row if the statement fails."""
        if len(values) != len(self.names):
            raise Unusual
        row = dict(zip(self.names, values, strict=True))
        pk, sk = key_of(row)
        return Write(table, pk, sk, None if table.get(pk, sk) else row)

    def error(self) -> dict[str, str]:
        return {"Code": "DuplicateItem", "Message": "Duplicate primary key exists in table"}


class _Update(NamedTuple):
    table: str
    names: list[str]
    removed: list[str]

    def write(self, table: Table, values: list[Value]) -> Write:
        """The write has no row if the statement fails."""
        if len(values) != len(self.names) + 3:
            raise Unusual
        *new_values, pk_value, sk_value, revision = values
        pk, sk = key_of({"pk": pk_value, "sk": sk_value})
        stored = table.get(pk, sk)
        if stored is None or stored.get("rev") != revision:
            return Write(table, pk, sk, None)
        row: Row = stored.copy()
        row.update(zip(self.names, new_values, strict=True))
        for name in self.removed:
            row.pop(name, None)
        return Write(table, pk, sk, row)

    def error(self) -> dict[str, str]:
        return {"Code": "ConditionalCheckFailed", "Message": "The conditional request failed"}


@lru_cache(maxsize=1024)
def _parse(text: str) -> _Insert | _Update:
    if found := _INSERT.fullmatch(text):
        insert = _Insert(found[1], re.findall(r"\w+", found[2]))
        require_distinct(insert.names)
        return insert
    if found := _UPDATE.fullmatch(text):
        update = _Update(found[1], re.findall(r'SET "(\w+)"', found[2]), re.findall(r'REMOVE "(\w+)"', found[2]))
        require_distinct(["pk", "sk", *update.names, *update.removed])
        return update
    raise Unusual


class _Statement(Request):
    statement: str
    parameters: list[Value]


class BatchExecuteStatement(Request):
    statements: Annotated[list[_Statement], Meta(min_length=1, max_length=25)]

    def run(self, tables: Tables) -> Outcome:
        """Each statement succeeds or fails alone."""
        responses: list[dict[str, Any]] = []
        writes, keys = [], []
        for entry in self.statements:
            statement = _parse(entry.statement)
            write = statement.write(tables(statement.table), entry.parameters)
            keys.append((write.table, write.pk, write.sk))
            if write.row is None:
                responses.append({"TableName": statement.table, "Error": statement.error()})
            else:
                write.table.check(write.row)
                writes.append(write)
                responses.append({"TableName": statement.table})
        require_distinct(keys)
        return Outcome({"Responses": responses}, writes)
