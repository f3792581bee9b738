"""Reads and writes by key. A request with a field that is not declared here is left to ministack."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from catalog_sync.local.dynamo.table import Row, Table, Tables, Unusual, key_of


class Request(Struct, rename="pascal", forbid_unknown_fields=True, kw_only=True):
    pass


class Write(NamedTuple):
    table: Table
    pk: str
    sk: str
    row: Row | None


class Outcome(NamedTuple):
    answer: dict[str, Any]
    writes: Sequence[Write] = ()


class GetItem(Request):
    table_name: str
    key: Row
    consistent_read: bool = False

    def run(self, tables: Tables) -> Outcome:
        row = tables(self.table_name).get(*key_of(self.key))
        return Outcome({"Item": row} if row else {})


class _Keys(Request):
    keys: Annotated[list[Row], Meta(min_length=1, max_length=100)]
    consistent_read: bool = False


class BatchGetItem(Request):
    request_items: Annotated[dict[str, _Keys], Meta(min_length=1, max_length=1)]

    def run(self, tables: Tables) -> Outcome:
        ((name, wanted),) = self.request_items.items()
        table, keys = tables(name), [key_of(key) for key in wanted.keys]
        require_distinct(keys)
        rows = [row for pk, sk in keys if (row := table.get(pk, sk))]
        return Outcome({"Responses": {name: rows}, "UnprocessedKeys": {}})


class _Conditional(Request, kw_only=True):
    table_name: str
    condition_expression: str | None = None
    expression_attribute_values: Row | None = None

    def _write(self, table: Table, key: Row, row: Row | None) -> Write:
        """ministack judges the conditions that are not known here, and words each failure."""
        pk, sk = key_of(key)
        stored = table.get(pk, sk)
        match self.condition_expression:
            case None:
                holds = self.expression_attribute_values is None
            case "attribute_not_exists(pk)":
                holds = self.expression_attribute_values is None and stored is None
            case "rev = :rev":
                holds = stored is not None and self.expression_attribute_values == {":rev": stored.get("rev")}
            case _:
                holds = False
        if not holds:
            raise Unusual
        return Write(table, pk, sk, row)


class PutItem(_Conditional):
    item: Row

    def write(self, tables: Tables) -> Write:
        table = tables(self.table_name)
        table.check(self.item)
        return self._write(table, self.item, self.item)

    def run(self, tables: Tables) -> Outcome:
        return Outcome({}, [self.write(tables)])


class _Delete(_Conditional):
    key: Row

    def write(self, tables: Tables) -> Write:
        return self._write(tables(self.table_name), self.key, None)


class _Action(Request):
    put: PutItem | None = None
    delete: _Delete | None = None


class TransactWriteItems(Request):
    transact_items: Annotated[list[_Action], Meta(min_length=1, max_length=100)]
    # Not remembered: a repeated transaction fails on its conditions, and its writer then finds its own revision.
    client_request_token: str = ""

    def run(self, tables: Tables) -> Outcome:
        return _all_of({}, [action.put or action.delete for action in self.transact_items], tables)


class _PutRequest(Request):
    item: Row


class _DeleteRequest(Request):
    key: Row


class _BatchEntry(Request):
    put_request: _PutRequest | None = None
    delete_request: _DeleteRequest | None = None

    def action(self, table_name: str) -> PutItem | _Delete | None:
        if self.put_request:
            return PutItem(table_name=table_name, item=self.put_request.item)
        return _Delete(table_name=table_name, key=self.delete_request.key) if self.delete_request else None


class BatchWriteItem(Request):
    request_items: Annotated[
        dict[str, Annotated[list[_BatchEntry], Meta(min_length=1, max_length=25)]], Meta(min_length=1, max_length=1)
    ]

    def run(self, tables: Tables) -> Outcome:
        ((name, entries),) = self.request_items.items()
        return _all_of({"UnprocessedItems": {}}, [entry.action(name) for entry in entries], tables)


def _all_of(answer: dict[str, Any], actions: Sequence[PutItem | _Delete | None], tables: Tables) -> Outcome:
    writes = [action.write(tables) for action in actions if action]
    if len(writes) < len(actions):
        raise Unusual
    require_distinct([(write.table, write.pk, write.sk) for write in writes])
    return Outcome(answer, writes)


def require_distinct(keys: Sequence[object]) -> None:
    if len(set(keys)) < len(keys):
        raise Unusual
