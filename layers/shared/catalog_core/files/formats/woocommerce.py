"""WooCommerce's product CSV, in English or Brazilian Portuguese."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet
from functools import cached_property, lru_cache

from catalog_core.files import values
from catalog_core.files.cells import Row
from catalog_core.files.columns import Vocabulary
from catalog_core.files.draft import Draft, Read
from catalog_core.files.formats.base import Format, folded
from catalog_core.files.numbers import plain_number
from catalog_core.files.table import Table

_ATTRIBUTES = {number: (f"attribute{number}Name", f"attribute{number}Value") for number in range(1, 51)}
_NOT_INHERITED = ("barcode", "price", "salePrice", "saleStart", "saleEnd", "stock")
_VOLATILE = re.compile(r"meta(?:dados?)?(?:wcgla.*|yoastindexnowlastping)")
_LINE_BREAK = re.compile(r"\\?\\n")
_FORMULA_GUARDS = ("'=", "'+", "'-", "'@")
_MARKS = folded(
    "Published|Publicado|Parent|Ascendente|Regular price|Preço promocional|Is featured?|Em destaque?|Tax status"
    "|Visibility in catalog|Visibilidade no catálogo|In stock?|Em estoque?|Attribute 1 name|Nome do atributo 1"
)


class WooCommerce(Format):
    name = "woocommerce"
    own_fields = ("price", "stock", "description")
    number_roles = ("salePrice",)
    tag_separator = re.compile(r"(?<!\\),")
    vocabulary = Vocabulary(
        {
            "externalId": "ID",
            "type": "Type|Tipo",
            "sku": "SKU",
            "barcode": "GTIN, UPC, EAN, or ISBN|GTIN, UPC, EAN, ou ISBN",
            "name": "Name|Nome",
            "published": "Published|Publicado",
            "summary": "Short description|Descrição curta",
            "description": "Description|Descrição",
            "saleStart": "Date sale price starts|Data de preço promocional começa em",
            "saleEnd": "Date sale price ends|Data de preço promocional termina em",
            "stock": "Stock|Estoque",
            "weight": "Weight|Peso",
            "length": "Length|Comprimento",
            "width": "Width|Largura",
            "height": "Height|Altura",
            "salePrice": "Sale price|Preço promocional",
            "price": "Regular price|Preço|Preço normal|Price",
            "category": "Categories|Categorias",
            "tags": "Tags",
            "media": "Images|Imagens",
            "parent": "Parent|Ascendente",
            "brand": "Brands|Marcas",
            **{name: f"Attribute {n} name|Nome do atributo {n}" for n, (name, _) in _ATTRIBUTES.items()},
            **{value: f"Attribute {n} value(s)|Valores do atributo {n}" for n, (_, value) in _ATTRIBUTES.items()},
        }
    )

    @staticmethod
    def recognises(headers: AbstractSet[str]) -> bool:
        return bool(headers & {"type", "tipo"}) and len(headers & _MARKS) >= 2

    def __init__(self, table: Table, currency: str | None) -> None:
        super().__init__(table, currency)
        columns = self.columns
        volatile = [
            i
            for i, name in enumerate(columns.header)
            if _VOLATILE.fullmatch(values.fold(name)) and i not in columns.settled
        ]
        if volatile:
            columns.ignored.update(volatile)
            names = ", ".join(f'"{columns.names[index]}"' for index in volatile)
            table.warnings.about_file(f"dropped, since plug-ins change them on every export: {names}")
        self._attributes = [(name, value) for name, value in _ATTRIBUTES.values() if value in self.at]
        own = {self.at.get(role) for role in ("externalId", "sku", "type", *_NOT_INHERITED)}
        self._inherited = [index for index in range(len(columns.header)) if index not in own]
        self._variables: defaultdict[str, list[Row]] = defaultdict(list)  # by each way to name them
        self._named: set[str] = set()

    def own_readers(self) -> dict[str, Read | None]:
        return {"category": self._first_of_list, "brand": self._first_of_list}

    def survey(self, row: Row) -> None:
        if "variable" in _types(self.cell(row, "type")):
            for name in {f"id:{self.key(row)}", self.sku(row)} - {""}:
                if all(row.cells != other.cells for other in self._variables[name]):
                    self._variables[name].append(row)
        elif parent := self.cell(row, "parent"):
            self._named.add(parent)

    def parent_rows(self) -> AbstractSet[int]:
        return {row.number for name in self._named for row in self._variables.get(name, ())}

    @cached_property
    def _parent_keys(self) -> set[str]:
        return {self.key(row) for name in self._named for row in self._variables.get(name, ())}

    def drafts(self, rows: Iterable[Row]) -> Iterator[Draft]:
        for row in rows:
            if self.key(row) not in self._parent_keys or "variable" not in _types(self.cell(row, "type")):
                yield self.draft(row)
                continue
            for role in _NOT_INHERITED:
                if self.cell(row, role):
                    message = "not read, since a variable product is no item and its variations do not inherit this"
                    self.table.warnings.about_row(row.number, self.columns.name(role), message)

    def draft(self, row: Row) -> Draft:
        draft = Draft(row, self.columns)
        types = _types(draft.peek("type"))
        if types <= {"simple", "variable", "variation", "grouped", "downloadable"}:
            draft.take("type")
        self.put_key(draft, "externalId")
        if "variation" in types or draft.peek("parent") in self._variables:
            self._put_options(draft)
            self._inherit(draft)
        self._unescape(draft)
        self.fill(draft)
        self.put(draft, "description", "description" if draft.peek("description") else "summary")
        self._put_prices(draft)
        if draft.peek("stock") != "parent":  # which counts it for all its variations
            self.put(draft, "stock", "stock")
        if "published" in self.at and "status" not in draft.payload:
            draft.payload["status"] = "active" if _is_published(draft.take("published")) else "draft"
        if "grouped" in types or "downloadable" in types:
            draft.payload.setdefault("itemType", "bundle" if "grouped" in types else "digital")
        draft.put_pictures(self.pictures(draft))
        return draft

    def tags(self, cell: str) -> list[str]:
        return [part.replace("\\,", ",") for part in super().tags(cell)]

    def _first_of_list(self, draft: Draft, cell: str, index: int) -> str | None:
        names = self.tags(cell)
        if len(names) > 1:
            draft.left[index] = cell
        return names[0] if names else None

    def _put_options(self, draft: Draft) -> None:
        # A blank value means "any". It is no option, whatever list the parent has there.
        for name, value in self._attributes:
            if draft.peek(value):
                draft.put_option(draft.take(name), _unguarded(draft.take(value)).replace("\\,", ","), value)

    def _inherit(self, draft: Draft) -> None:
        name = draft.take("parent")
        parents = self._variables.get(name, ())
        if len(parents) == 1 and self.key(parents[0]):
            draft.payload["groupId"] = self.key(parents[0])
            draft.borrow(parents[0], self._inherited)
        elif len(parents) > 1:
            draft.refuse("parent", f'"{name}" names both row {parents[0].number} and row {parents[1].number}')
        elif name:
            draft.refuse("parent", f'the file has no variable product "{name}" with an ID; export it too')

    def _unescape(self, draft: Draft) -> None:
        for role in ("name", "summary", "description"):
            cell = draft.peek(role)
            if "\\n" in cell or cell.startswith("'"):
                # The exporter writes a line break as \n, and a typed \n as \\n. A real break may stand before it.
                text = cell.replace("\n\\n", "\\n")
                text = _LINE_BREAK.sub(lambda found: "\n" if len(found[0]) == 2 else "\\n", text)
                draft.cells[self.at[role]] = draft.left[self.at[role]] = _unguarded(text).strip()

    def _put_prices(self, draft: Draft) -> None:
        on_sale = bool(draft.peek("salePrice"))
        if on_sale and (draft.peek("saleStart") or draft.peek("saleEnd")):
            on_sale = False
            message = "a sale with dates is kept in metadata, and the price is the regular one"
            self.table.warnings.about_row(draft.row, self.columns.name("salePrice"), message)
        self.put(draft, "price", "salePrice" if on_sale else "price")
        if on_sale:
            self.put(draft, "compareAtPrice", "price")


@lru_cache(maxsize=64)
def _types(cell: str) -> frozenset[str]:
    return frozenset(map(values.fold, cell.split(","))) - {""}


def _is_published(cell: str) -> bool:
    return plain_number(cell) == 1 or cell.lower() == "true"


def _unguarded(cell: str) -> str:
    """The exporter writes an apostrophe before text that a spreadsheet would take for a formula."""
    return cell[1:] if cell.startswith(_FORMULA_GUARDS) else cell
