"""Shopify's product CSV: a row for each variant or further image, with the product's own cells on its first row."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet
from decimal import Decimal
from functools import partial

from catalog_core.files import values
from catalog_core.files.cells import Row
from catalog_core.files.columns import Vocabulary
from catalog_core.files.draft import Draft, Picture, Read
from catalog_core.files.fields import by_rule, measure
from catalog_core.files.formats.base import Format, folded
from catalog_core.files.numbers import readings
from catalog_core.files.table import Table

_OPTIONS = [(f"option{number}Name", f"option{number}Value") for number in (1, 2, 3)]
_PRODUCT_ROLES = ("name", "description", "brand", "category", "tags", "status", "published", *dict(_OPTIONS))
_PICTURE_ROLES = ("media", "position", "alt")
_OTHER_PRODUCT_CELLS = re.compile(r"seo.*|giftcard|.*productcategory|.*productmetafields.*|included.*|option\dlinkedto")
_MARKS = folded(
    "Body (HTML)|Option1 Name|Option1 Value|Variant SKU|Variant Price|Variant Grams|Image Src|URL handle"
    "|Product image URL|Published on online store"
)


class ShopifyCsv(Format):
    name = "shopify"
    key_roles = ("groupId",)
    own_fields = ("stock", "status")
    other_numbers = re.compile(r"(?:compareat)?price.+")  # for each market
    vocabulary = Vocabulary(
        {
            "groupId": "Handle|URL handle",
            "name": "Title",
            "description": "Body (HTML)|Description",
            "brand": "Vendor",
            "category": "Type|Custom Product Type",
            "tags": "Tags",
            "published": "Published|Published on online store",
            "status": "Status",
            **{role: role for pair in _OPTIONS for role in pair},
            "sku": "Variant SKU|SKU",
            "price": "Variant Price|Price",
            "compareAtPrice": "Variant Compare At Price|Compare-at price",
            "cost": "Cost per item",
            "weight": "Variant Grams|Weight value (grams)",
            "tracker": "Variant Inventory Tracker|Inventory tracker",
            "stock": "Variant Inventory Qty|Inventory quantity",
            "barcode": "Variant Barcode|Barcode",
            "media": "Image Src|Product image URL",
            "position": "Image Position",
            "alt": "Image Alt Text",
            "variantImage": "Variant Image|Variant image URL",
        }
    )

    @staticmethod
    def recognises(headers: AbstractSet[str]) -> bool:
        return bool(headers & {"handle", "urlhandle"} and headers & _MARKS)

    def __init__(self, table: Table, currency: str | None) -> None:
        super().__init__(table, currency)
        self._handle = self.at["groupId"]
        self._last_rows: dict[str, int] = {}
        self._option_roles = [(name, value) for name, value in _OPTIONS if value in self.at]
        self._option_columns = [self.at[value] for _, value in self._option_roles]
        self._picture_columns = {self.at[role] for role in _PICTURE_ROLES if role in self.at} | {*self.columns.media}
        self._first_row_columns = [self.at[role] for role in _PRODUCT_ROLES if role in self.at]
        self._product_columns = self._first_row_columns + [
            index for index, name in enumerate(self.columns.header) if _OTHER_PRODUCT_CELLS.fullmatch(values.fold(name))
        ]

    def own_readers(self) -> dict[str, Read | None]:
        readers: dict[str, Read | None] = {"sku": by_rule(lambda cell: values.code(_unmarked(cell)) or None)}
        if self.at.get("weight") not in self.columns.settled:
            readers["weight"] = partial(measure, self.table, "weight", Decimal("0.001"))
        return readers

    def survey(self, row: Row) -> None:
        self._last_rows[row.cells[self._handle]] = row.number

    def key(self, row: Row) -> str:
        handle = row.cells[self._handle]
        chosen = [_unmarked(row.cells[index]) for index in self._option_columns if row.cells[index]]
        if not handle or not (chosen or self.cell(row, "price")):
            return ""
        if "externalId" in self.at:
            return super().key(row)
        escaped = [value.replace("%", "%25").replace("/", "%2F") for value in chosen if value != "Default Title"]
        return "/".join([handle, *escaped])

    def sku(self, row: Row) -> str:
        return _unmarked(super().sku(row))

    def drafts(self, rows: Iterable[Row]) -> Iterator[Draft]:
        # A sorted sheet scatters a product's rows, so each product is held until its last one.
        products: defaultdict[str, list[Row]] = defaultdict(list)
        for row in rows:
            handle = row.cells[self._handle]
            if not handle:
                yield self._refused(row, "is blank, and it names the product")
                continue
            products[handle].append(row)
            if row.number == self._last_rows[handle]:
                yield from self._product(products.pop(handle))

    def _product(self, rows: list[Row]) -> Iterator[Draft]:
        first = next((row for row in rows if self.cell(row, "name")), rows[0])
        variants = [row for row in rows if self._is_variant(row)]
        if not variants:
            yield self._refused(first, "this product has no row with an option value or a price")
            return
        if len(variants) < len(rows):
            self._warn_of_unread([row for row in rows if not self._is_variant(row)], first)
        pictures = self._pictures(rows)
        for row in variants:
            yield self._variant(row, first, pictures)

    def _is_variant(self, row: Row) -> bool:
        return bool(self.cell(row, "price")) or any(row.cells[index] for index in self._option_columns)

    def _variant(self, row: Row, first: Row, pictures: list[Picture]) -> Draft:
        differing = {}
        if row is not first:
            own, lead = row.cells, first.cells
            differing = {index: own[index] for index in self._first_row_columns if own[index] not in ("", lead[index])}
            if differing:
                row = row._replace(cells=["" if index in differing else cell for index, cell in enumerate(own)])
        draft = Draft(row, self.columns)
        draft.borrow(first, self._product_columns)
        self.fill(draft)
        if "externalId" in self.at:
            self.put_key(draft, "externalId")
        elif "groupId" in draft.payload:
            draft.payload["externalId"] = self.key(row)
            draft.trace("externalId", "groupId")
        problems = len(draft.problems)
        self._put_options(draft)
        if len(draft.problems) > problems and "externalId" not in self.at:
            draft.payload["externalId"] = None  # It is made of the options, so it may be wrong too.
        self._put_status(draft)
        if "tracker" not in self.at or draft.peek("tracker"):
            self.put(draft, "stock", "stock")
        if url := draft.take("variantImage"):
            pictures = [Picture(url, "", (row.number, draft.names[self.at["variantImage"]])), *pictures]
        draft.put_pictures(pictures)
        if draft.peek("media"):
            for index in self._picture_columns:
                draft.left[index] = ""
        for index, cell in differing.items():
            draft.left[index] = cell
            message = "differs from the product's first row, which wins; it is kept in metadata"
            self.table.warnings.about_row(row.number, draft.names[index], message)
        return draft

    def _put_options(self, draft: Draft) -> None:
        for name_role, value_role in self._option_roles:
            name, value = draft.take(name_role), _unmarked(draft.take(value_role))
            if value and value != "Default Title":
                draft.put_option(name, value, value_role)

    def _put_status(self, draft: Draft) -> None:
        status = draft.peek("status")
        if values.fold(status) == "unlisted":  # on sale, to those who have the link
            draft.payload["status"] = "active"
        else:
            self.put(draft, "status", "status" if status else "published")

    def _pictures(self, rows: list[Row]) -> list[Picture]:
        ranked: list[tuple[Decimal, int, Picture]] = []
        for row in rows:
            for index in self.columns.media:
                if url := row.cells[index]:
                    position = readings(self.cell(row, "position")).values.get(".", Decimal("Infinity"))
                    picture = Picture(url, self.cell(row, "alt"), (row.number, self.columns.names[index]))
                    ranked.append((position, len(ranked), picture))
        return [picture for _, _, picture in sorted(ranked)]

    def _warn_of_unread(self, picture_rows: list[Row], first: Row) -> None:
        read = {self._handle, *self._picture_columns}
        for row in picture_rows:
            for index, cell in enumerate(row.cells):
                if cell and index not in read and not (index in self._product_columns and cell == first.cells[index]):
                    message = "not read, since a row with no option value and no price only adds an image"
                    self.table.warnings.about_row(row.number, self.columns.names[index], message)

    def _refused(self, row: Row, message: str) -> Draft:
        draft = Draft(row, self.columns)
        draft.refuse("groupId", message)
        return draft


def _unmarked(cell: str) -> str:
    """Shopify writes an apostrophe before text that a spreadsheet would take for a number."""
    return cell[1:].lstrip() if cell.startswith("'") else cell
