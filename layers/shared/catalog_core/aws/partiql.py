"""Conditional puts as PartiQL statements: the one form that DynamoDB takes in a batch at the price of a plain write."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    from types_boto3_dynamodb.type_defs import BatchStatementRequestTypeDef as Statement

MAX_STATEMENTS = 25
# DynamoDB takes 16 MB a request. Smaller ones also end well within the client's timeout.
MAX_BATCH_BYTES = 4_000_000


def put(table: str, row: Mapping[str, Any], revision: str | None, attributes: tuple[str, ...]) -> "Statement":
    """Fails unless the stored row has this revision. None stands for no row.

    Those of `attributes` that `row` lacks are removed.
    """
    if not revision:
        return {"Statement": _insert(table, tuple(row), attributes), "Parameters": list(row.values())}
    values = dict(row)
    condition = values.pop("pk"), values.pop("sk"), {"S": revision}
    return {"Statement": _update(table, tuple(values), attributes), "Parameters": [*values.values(), *condition]}


def check_names(names: Iterable[str], attributes: tuple[str, ...]) -> None:
    if unknown := set(names) - {"pk", "sk", *attributes}:
        raise ValueError(f"a later write would not remove {sorted(unknown)}: add them to the attributes")


@cache
def _insert(table: str, names: tuple[str, ...], attributes: tuple[str, ...]) -> str:
    check_names(names, attributes)
    pairs = ",".join(f"'{name}':?" for name in names)
    return f'INSERT INTO "{table}" VALUE {{{pairs}}}'


@cache
def _update(table: str, names: tuple[str, ...], attributes: tuple[str, ...]) -> str:
    check_names(names, attributes)
    clauses = [f'SET "{name}"=?' for name in names]
    clauses += [f'REMOVE "{name}"' for name in attributes if name not in names]
    return f'UPDATE "{table}" {" ".join(clauses)} WHERE "pk"=? AND "sk"=? AND "rev"=?'


def batches(statements: Iterable["Statement"]) -> Iterator[list["Statement"]]:
    batch: list[Statement] = []
    weight = 0
    for statement in statements:
        size = len(msgspec.json.encode(statement))
        if batch and (len(batch) == MAX_STATEMENTS or weight + size > MAX_BATCH_BYTES):
            yield batch
            batch, weight = [], 0
        batch.append(statement)
        weight += size
    if batch:
        yield batch
