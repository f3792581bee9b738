"""JSON Lines and JSON documents, of items or of Shopify products."""

import json
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from msgspec import DecodeError, Raw
from msgspec.json import Decoder

from catalog_core.base.errors import InvalidInput, Problem
from catalog_core.base.jsonio import loads
from catalog_core.files.delimited import text_lines
from catalog_core.files.entries import Entry, EntryMaker, RowError, Warnings
from catalog_core.files.options import FileError, ReadOptions, WrongOption
from catalog_core.files.shopify_json import shopify_items

# Each value with its number. One that cannot be parsed is its InvalidInput.
Values = Callable[[], Iterator[tuple[int, Any]]]
_WRAPPERS = ("items", "products", "product")
_top_level: Callable[[bytes | Raw], list[Raw] | dict[str, Raw]] = Decoder(list[Raw] | dict[str, Raw]).decode


def starts_like_json(data: bytes) -> bool:
    return data[:1000].decode(json.detect_encoding(data), "ignore").lstrip().startswith(("{", "["))


def json_entries(
    data: bytes, options: ReadOptions, warnings: Warnings, now: int | None
) -> tuple[str, str, Iterator[Entry]]:
    """The format's name, and the entries."""
    if options.maps:
        raise WrongOption("--map is for the columns of a table, and this file is JSON", "map")
    encoding = options.encoding or json.detect_encoding(data)

    def lines() -> Iterator[str]:
        # Bytes that are not text pass through, to fail only their own line.
        return text_lines(data, encoding, "surrogateescape")

    values: Values
    if options.format == "jsonl" or (options.format != "json" and _has_a_value_a_line(lines())):
        name, unit, values = "jsonl", "line", lambda: _line_values(lines())
    else:
        if not encoding.startswith("utf-8"):
            data = "".join(lines()).encode(errors="surrogateescape")
        parts = _split(data.removeprefix(BOM_UTF8))
        name, unit, values = "json", "item", lambda: enumerate((_parse(bytes(part)) for part in parts), 1)
    top = [value for _, value in islice(values(), 20)]
    if not top:
        raise FileError("it has no products")
    is_shopify = options.format == "shopify" or any(_is_shopify_product(value) for value in top)
    if (
        options.system is None
        and not options.by_sku
        and not any(isinstance(value, dict) and "externalSystem" in value for value in top)
    ):
        raise WrongOption("give --system NAME: the shop or ERP that these products come from", "system")
    if is_shopify:
        unit = "line" if unit == "line" else "product"
        return "shopify", unit, _variants(values, unit, options, warnings, now)
    return name, unit, _items(values, unit, options, warnings, now)


def _has_a_value_a_line(lines: Iterator[str]) -> bool:
    """A document has one line, opens with a bracket, or spreads its first object over several lines."""
    top = list(islice((line.strip() for line in lines if not line.isspace()), 2))
    if len(top) < 2:
        return False
    first, second = top
    if first.startswith("{"):
        return first.endswith("}") or (second.startswith("{") and not first.endswith("["))
    return not first.startswith("[") and second.startswith("{") and second.endswith("}")


def _parse(data: bytes) -> Any:
    try:
        return loads(data)
    except InvalidInput as error:
        return error


def _line_values(lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield number, _parse(line.rstrip().encode(errors="surrogateescape"))


def _split(data: bytes) -> list[Raw]:
    """A document's products, still unparsed: parsed all at once, they take ten times the file's size."""
    try:
        document = _top_level(data)
        if isinstance(document, dict):
            inner = [document[name] for name in _WRAPPERS if name in document and "externalId" not in document]
            whole = inner[0] if inner else Raw(data)
            document = _top_level(whole)
            return document if isinstance(document, list) else [whole]
    except (DecodeError, UnicodeError, RecursionError) as error:
        offset = re.search(r"\(byte (\d+)\)", str(error))
        line = data.count(b"\n", 0, int(offset[1]) if offset else len(data)) + 1
        raise FileError(f"it is not a valid JSON list or object, at line {line}: {error}") from None
    return document


def _is_shopify_product(value: object) -> bool:
    return isinstance(value, dict) and "variants" in value and "externalId" not in value


def _items(values: Values, unit: str, options: ReadOptions, warnings: Warnings, now: int | None) -> Iterator[Entry]:
    maker = EntryMaker({}, options.by_sku, now)
    for number, payload in values():
        if isinstance(payload, InvalidInput):
            yield maker.failed(number, {}, [RowError(None, str(payload))])
            continue
        if isinstance(payload, dict):
            for field, given in (("externalSystem", options.system), ("currency", options.currency)):
                if given and not payload.get(field):
                    payload[field] = given
                elif given and str(payload[field]).strip().lower() != given.lower():
                    warnings.about_row(number, None, f'its own {field} is used, and not "{given}"', unit)
        yield maker.entry(number, payload, None)


def _variants(values: Values, unit: str, options: ReadOptions, warnings: Warnings, now: int | None) -> Iterator[Entry]:
    def products() -> Iterator[tuple[int, list[dict[str, Any]], Problem | None]]:
        for number, product in values():
            try:
                if isinstance(product, InvalidInput):
                    raise product
                yield number, shopify_items(product, options.system or "", options.currency), None
            except (InvalidInput, ValueError) as error:
                yield number, [], Problem("", str(error))

    # The mapper has already moved the SKUs that repeat within one product.
    holders = {(_sku(item), item["externalId"]) for _, items, _ in products() for item in items}
    counts = Counter(sku for sku, _ in holders if sku)
    maker = EntryMaker({}, options.by_sku, now)
    for number, items, problem in products():
        if problem:
            yield maker.failed(number, {}, [RowError(None, problem.message)])
        for item in items:
            if counts[sku := _sku(item)] > 1:
                item.pop("sku", None)
                item["itemCode"] = sku
                warnings.about_row(number, None, f'the SKU "{sku}" repeats, so it goes to itemCode', unit)
            yield maker.entry(number, item, None)


def _sku(item: dict[str, Any]) -> str:
    return str(item.get("sku") or item.get("itemCode") or "")
