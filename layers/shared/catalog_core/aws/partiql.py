"""Conditional puts as PartiQL statements: the one form that DynamoDB takes in a batch at the price of a plain write."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    from types_boto3_dynamodb.type_defs import BatchStatementRequestTypeDef as Statement

MAX_STATEMENTS = 25
# DynamoDB takes 16 MB a request. Smaller ones also end well within the client's timeout.
MAX_BATCH_BYTES = 4_000_000


def insert(table: str, row: Mapping[str, Any]) -> "Statement":
    """Fails if the row exists."""
    names = ["pk", "sk", *_besides_key(row)]
    pairs = ",".join(f"'{name}':?" for name in names)
    return {"Statement": f'INSERT INTO "{table}" VALUE {{{pairs}}}', "Parameters": [row[name] for name in names]}


def replace(table: str, row: Mapping[str, Any], revision: str, attributes: Iterable[str]) -> "Statement":
    """Fails unless the stored row has this revision. Those of `attributes` that `row` lacks are removed."""
    names = _besides_key(row)
    clauses = [f'SET "{name}"=?' for name in names]
    clauses += [f'REMOVE "{name}"' for name in attributes if name not in row]
    return {
        "Statement": f'UPDATE "{table}" {" ".join(clauses)} WHERE "pk"=? AND "sk"=? AND "rev"=?',
        "Parameters": [*(row[name] for name in names), row["pk"], row["sk"], {"S": revision}],
    }


def _besides_key(row: Mapping[str, Any]) -> list[str]:
    return [name for name in row if name not in ("pk", "sk")]


def batches(statements: Sequence["Statement"]) -> Iterator[list["Statement"]]:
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
