"""DynamoDB's billed units, computed from the sizes in a call: the emulator's own figures are wrong."""

from collections import Counter
from math import ceil
from typing import Any

# A row that waits in a lane is in the index too, from which it is later removed.
_INDEX_UNITS = 2


def units(operation: str, request: dict[str, Any], answer: dict[str, Any]) -> Counter[str]:
    reads = writes = 0.0
    if operation in ("PutItem", "DeleteItem", "UpdateItem"):
        writes = _write(request)
    elif operation == "TransactWriteItems":
        writes = sum(_write(step, 2) for action in request["TransactItems"] for step in action.values())
    elif operation == "BatchExecuteStatement":
        writes = sum(_statement(statement) for statement in request["Statements"])
    elif operation == "BatchWriteItem":
        actions = [action for table in request["RequestItems"].values() for action in table]
        writes = sum(_write(step) for action in actions for step in action.values())
    elif operation == "GetItem":
        reads = _read(row_bytes(answer.get("Item", {})))
    elif operation == "BatchGetItem":
        rows = [row for table in answer["Responses"].values() for row in table]
        absent = sum(len(table["Keys"]) for table in request["RequestItems"].values()) - len(rows)
        reads = sum(_read(row_bytes(row)) for row in rows) + absent
    elif operation == "Query":
        reads = _read(sum(map(row_bytes, answer.get("Items", ())))) / (1 if request.get("ConsistentRead") else 2)
    return Counter({"read units": reads, "write units": writes})  # type: ignore[dict-item]


def _read(size: int) -> int:
    return max(1, ceil(size / 4096))


def _write(step: dict[str, Any], price: int = 1) -> int:
    row = step.get("Item", {})
    return price * max(1, ceil(row_bytes(row) / 1024)) + _INDEX_UNITS * ("lane" in row)


def _statement(statement: dict[str, Any]) -> int:
    """It sets every attribute of its row. Their names take about what the revision in its condition does."""
    size = sum(_value_size(*next(iter(value.items()))) for value in statement["Parameters"])
    sets_lane = "'lane':?" in statement["Statement"] or '"lane"=?' in statement["Statement"]
    return ceil(size / 1024) + _INDEX_UNITS * sets_lane


def row_bytes(row: dict[str, Any]) -> int:
    return sum(len(name) + _value_size(*next(iter(value.items()))) for name, value in row.items())


def _value_size(kind: str, value: Any) -> int:
    if kind == "S":
        return len(value.encode())
    return {"B": len(str(value)) * 3 // 4, "N": len(str(value)) // 2 + 2}.get(kind, 1)
