"""The part of a partition that a query reads."""

from typing import Any, NamedTuple

_LOWEST_KEY = "\x00"


class KeyRange(NamedTuple):
    pk: str
    prefix: str = ""
    # The highest sort key.
    through: str | None = None

    def has(self, sk: str) -> bool:
        return sk.startswith(self.prefix) and (self.through is None or sk <= self.through)

    def has_more(self, after: str | None, descending: bool) -> bool:
        """Whether a key could be left to read. DynamoDB refuses bounds that cross, and a start outside them."""
        lowest = self.prefix or _LOWEST_KEY
        if not self.has(lowest):
            return False
        if not after:
            return True
        if descending:
            return after > lowest
        return after < lowest or (self.has(after) and after != self.through)

    def params(self) -> dict[str, Any]:
        expression, values = "pk = :pk", {":pk": self.pk}
        if self.through is not None and self.through.startswith(self.prefix):
            expression += " AND sk BETWEEN :a AND :b"
            values |= {":a": self.prefix or _LOWEST_KEY, ":b": self.through}
        elif self.prefix:
            expression += " AND begins_with(sk, :x)"
            values |= {":x": self.prefix}
        return {
            "KeyConditionExpression": expression,
            "ExpressionAttributeValues": {name: {"S": value} for name, value in values.items()},
            "ConsistentRead": True,
        }
