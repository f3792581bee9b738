"""Bling's product sheet. Every row is an item, and a variation takes its name from its parent."""

import re
from collections.abc import Set as AbstractSet
from functools import partial

from catalog_core.files import units, values
from catalog_core.files.cells import Row
from catalog_core.files.columns import Vocabulary
from catalog_core.files.draft import Draft, Read
from catalog_core.files.fields import measure
from catalog_core.files.formats.base import Format, folded
from catalog_core.files.numbers import Number
from catalog_core.files.table import Table

_DIMENSIONS = ("width", "height", "length")
_MARKS = folded(
    "Código Pai|Descrição Complementar|Cód. no fornecedor|URL Imagens Externas|Produto Variação|Valor IPI fixo"
    "|GTIN/EAN da embalagem|Grupo de Tags/Tags|Clonar dados do pai|Profundidade do produto"
)


class Bling(Format):
    name = "bling"
    key_roles = ("externalId", "sku")
    own_fields = ("description",)
    number_roles = ("grossWeight",)
    other_numbers = re.compile(
        r"valor(?:ipi|icms|base).*|estoquem(?:ax|in)imo|itenspcaixa|tributos|volumes|crossdocking|precodecompra"
    )
    tag_separator = re.compile(r"\|")
    usual_currency = "BRL"
    vocabulary = Vocabulary(
        {
            "externalId": "ID",
            "sku": "Código",
            "name": "Descrição",
            "description": "Descrição Complementar",
            "summary": "Descrição Curta",
            "status": "Situação",
            "price": "Preço",
            "cost": "Preço de custo",
            "stock": "Estoque",
            "weight": "Peso líquido (Kg)|Peso líquido",
            "grossWeight": "Peso bruto (Kg)|Peso bruto",
            "width": "Largura do Produto",
            "height": "Altura do Produto",
            "length": "Profundidade do produto",
            "unit": "Unidade de Medida",
            "barcode": "GTIN/EAN",
            "ncm": "NCM",
            "cest": "CEST",
            "brand": "Marca",
            "category": "Categoria do produto",
            "tags": "Grupo de Tags/Tags",
            "groupId": "Código Pai",
            "media": "URL Imagens Externas",
        }
    )

    @staticmethod
    def recognises(headers: AbstractSet[str]) -> bool:
        return {"codigo", "descricao"} <= headers and len(headers & _MARKS) >= (3 if "nome" in headers else 1)

    def __init__(self, table: Table, currency: str | None) -> None:
        super().__init__(table, currency)
        table.usual_mark = ","
        self._names: dict[str, str] = {}
        self._gross_weight = partial(measure, table, "weight", units.MEASURES["weight"]["kg"])

    def own_readers(self) -> dict[str, Read | None]:
        settled = self.columns.settled
        return {field: partial(self._dimension, field) for field in _DIMENSIONS if self.at.get(field) not in settled}

    def survey(self, row: Row) -> None:
        if not self.cell(row, "groupId"):
            code, name = self.sku(row), self.cell(row, "name")
            # Where two parents share a code, the choice must not depend on their order.
            self._names[code] = min(name, self._names.get(code, name))

    def key(self, row: Row) -> str:
        return super().key(row) or (self.sku(row) and f"sku:{self.sku(row)}")

    def draft(self, row: Row) -> Draft:
        draft = Draft(row, self.columns)
        self.fill(draft)
        if draft.peek("externalId") or "sku" not in self.at:
            self.put_key(draft, "externalId")
        elif "sku" in draft.payload:
            draft.payload["externalId"] = f"sku:{draft.payload['sku']}"
            draft.trace("externalId", "sku")
        elif not draft.peek("sku"):
            draft.refuse("sku", "is blank, and a row with no ID needs it as its key")
        self.put(draft, "description", "description" if draft.peek("description") else "summary")
        if "weight" not in draft.payload and "grossWeight" in self.at:
            draft.put("weight", self.at["grossWeight"], self._gross_weight)
        if "groupId" in draft.payload and draft.payload["name"]:
            self._name_child(draft)
        draft.put_pictures(self.pictures(draft))
        return draft

    def _dimension(self, field: str, draft: Draft, cell: str, index: int) -> Number | None:
        unit = draft.take("unit")
        factor = units.MEASURES[field].get(values.fold(unit) or "cm")
        if factor is None:
            raise ValueError(f'its unit, "{unit}" in "{self.columns.name("unit")}", is not Metro or Centímetro')
        return measure(self.table, field, factor, draft, cell, index)

    def _name_child(self, draft: Draft) -> None:
        parent = self._names.get(draft.peek("groupId"), "")
        own = draft.payload["name"]
        if parent and own.startswith(f"{parent} "):
            own = own.removeprefix(parent).lstrip(" -")
        options = values.named_values(own)
        for name, value in (options or {}).items():
            draft.put_option(name, value, "name")
        if not parent:
            message = "the parent is not in the file, so the name lacks the parent's"
            self.table.warnings.about_row(draft.row, self.columns.name("groupId"), message)
        elif own != parent:
            draft.payload["name"] = f"{parent} - {', '.join(options.values()) if options else own}"
