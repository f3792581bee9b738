"""The two PartiQL statements that the product sends. Those of moto have no conditions or stream records."""

import re
from typing import NamedTuple

from moto.dynamodb.exceptions import MockValidationException

_INSERT = re.compile(r"""INSERT INTO "([\w.-]+)" VALUE \{('\w+':\?(?:,'\w+':\?)*)\}""")
_UPDATE = re.compile(
    r'UPDATE "([\w.-]+)"((?: SET "\w+"=\?)*)((?: REMOVE "\w+")*) WHERE "pk"=\? AND "sk"=\? AND "rev"=\?'
)


class Parsed(NamedTuple):
    verb: str
    table: str
    # The key, and what is set.
    values: dict
    removed: tuple = ()
    revision: dict | None = None


def parse(statement):
    text, parameters = statement["Statement"], statement["Parameters"]
    if insert := _INSERT.fullmatch(text):
        return Parsed("Insert", insert[1], dict(zip(re.findall(r"\w+", insert[2]), parameters, strict=True)))
    update = _UPDATE.fullmatch(text)
    assert update, f"the tests do not know this statement: {text}"
    names, removed = (re.findall(r'"(\w+)"', clauses) for clauses in (update[2], update[3]))
    values = dict(zip([*names, "pk", "sk"], parameters[:-1], strict=True))
    return Parsed("Update", update[1], values, tuple(removed), parameters[-1])


def execute_batch(backend, statements):
    batch = [parse(statement) for statement in statements]
    if not 1 <= len(batch) <= 25:
        raise MockValidationException("Member must have length between 1 and 25")
    if len({(entry.table, entry.values["pk"]["S"], entry.values["sk"]["S"]) for entry in batch}) < len(batch):
        raise MockValidationException("Provided list of item keys contains duplicates")
    return [_execute(backend, entry) for entry in batch]


def _execute(backend, statement):
    item = backend.get_item(statement.table, {name: statement.values[name] for name in ("pk", "sk")})
    stored = item.to_json()["Attributes"] if item else {}
    if statement.verb == "Insert" and stored:
        return _failure("DuplicateItem", "Duplicate primary key exists in table")
    if statement.verb == "Update" and stored.get("rev") != statement.revision:
        return _failure("ConditionalCheckFailed", "The conditional request failed")
    kept = {name: value for name, value in stored.items() if name not in statement.removed}
    try:
        backend.put_item(statement.table, kept | statement.values)
    except MockValidationException as error:
        return _failure("ValidationError", error.message)
    return {"TableName": statement.table}


def _failure(code, message):
    return {"Error": {"Code": code, "Message": message}}
