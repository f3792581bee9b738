"""A table with one item a row, headed by field names or their usual English, Portuguese and Spanish words."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import islice

from catalog_core.files import words
from catalog_core.files.cells import Row
from catalog_core.files.draft import Read
from catalog_core.files.fields import measure_by_unit_column
from catalog_core.files.formats.base import Format
from catalog_core.files.options import IGNORED, METADATA, WrongOption, map_hint
from catalog_core.files.units import MEASURES
from catalog_core.files.vocabulary import PLAIN, STAND_IN_FOR

_SAMPLED_CELLS = 1000
_DIGIT = re.compile(r"\d")
_UNIT = "(?:units?|uom|unitofmeasure)"
_UNIT_OF = "(?:unitof|(?:unidade?|unid|un)(?:de|do|das|del)?)"
_WEIGHT_UNIT = re.compile(rf".*weight{_UNIT}|{_UNIT_OF}(?:weight|peso)")
_LENGTH_UNIT = re.compile(rf".*(?:dimensions?|length){_UNIT}|{_UNIT_OF}(?:length|dimens\w+|longitud|comprimento)")


class Plain(Format):
    name = "plain"
    vocabulary = PLAIN
    tag_separator = re.compile(r"[,;|\n]")
    more_pictures = re.compile(r"(?:url)?(?:da)?(?:image[mn]?|photo|foto|picture)(?:url|link)?\d{1,3}(?:url)?")

    def arrange_columns(self) -> None:
        self._choose_stand_ins()
        self._set_aside("status", words.status, "has no word that is known for status")
        self._set_aside("itemType", words.item_type, "has no word that is known for itemType")
        self._set_aside("stock", lambda cell: not words.is_yes_or_no(cell), "holds yes and no, and no count")
        self._stop_at_doubts()
        self.warn_of_unknown()

    def usual_key_headers(self, roles: Iterable[str]) -> list[str]:
        return ["SKU"] if self.options.by_sku else ["ID", "SKU"]

    def own_readers(self) -> dict[str, Read | None]:
        """A column such as "Weight unit" counts where the header names no unit. It stays in metadata too."""
        readers: dict[str, Read | None] = {}
        for field, factors in MEASURES.items():
            unit_columns = self._unknown_like(_WEIGHT_UNIT if field == "weight" else _LENGTH_UNIT)
            if unit_columns and words.fold(self.columns.label(field)) not in factors:
                readers[field] = partial(measure_by_unit_column, self.table, field, unit_columns[0])
        return readers

    def is_heading(self, row: Row) -> bool:
        """A heading often stands in the first column, which is the key's."""
        key = row.cells[self.key_column(row)]
        if key and "name" in self.at and not self.cell(row, "name") and not _DIGIT.search(key):
            is_alone = len(row.cells) > 2 and sum(map(bool, row.cells)) == 1
            if is_alone and self._all_keys_have_digits:
                return True
        return super().is_heading(row)

    @cached_property
    def _all_keys_have_digits(self) -> bool:
        named = (row for row in self.table.sound_rows() if self.cell(row, "name"))
        return {bool(_DIGIT.search(key)) for row in named if (key := self.key(row))} == {True}

    def warn_of_unknown(self) -> None:
        if unknown := [f'"{self.columns.names[index]}"' for index in self.columns.unknown()]:
            message = f"kept in metadata.source, unless --map gives a field: {', '.join(unknown)}"
            self.table.warnings.about_file(message)

    def _choose_stand_ins(self) -> None:
        columns, at = self.columns, self.at
        # A bare "Item" may be a code or a name.
        item_is_code = "#" in (columns.name("item") or "")
        if "externalId" not in at or self.options.by_sku:
            for role in ("itemCode", "item" if item_is_code else "partNumber", "otherCode", "item"):
                columns.stand_in(role, "sku")
        if "externalId" not in at and "sku" in at:
            at["externalId"] = at["sku"]
        columns.stand_in("partNumber", "mpn")
        # Many price lists call the name "Descrição".
        if "name" not in at and "description" in at and columns.mapped.get(at["description"]) != "description":
            self._read_lone_description()
        elif not item_is_code and "item" in at and not self._numbers_the_rows(at["item"]):
            columns.stand_in("item", "name")
        columns.stand_in("listPrice", "price")
        columns.stand_in("listPrice", "compareAtPrice")
        if "salePrice" in at:
            columns.stand_in("compareAtPrice", "price")
        for role in STAND_IN_FOR:
            at.pop(role, None)

    def _numbers_the_rows(self, index: int) -> bool:
        return all(words.whole(cell).isdigit() for cell in self.table.filled_cells(index))

    def _set_aside(self, role: str, meaning: Callable[[str], object], reason: str) -> None:
        """A "Status" that holds only "In stock" and "Sold out" is not the item's status."""
        if role not in self.at or self.columns.is_mapped(role):
            return
        index = self.at[role]
        if any(self.table.filled_cells(index)) and not any(map(meaning, self.table.filled_cells(index))):
            del self.at[role]
            self.columns.mapped[index] = METADATA
            message = f'the column "{self.columns.names[index]}" {reason}'
            self.table.warnings.about_file(f"{message}, so it is kept in metadata")

    def _read_lone_description(self) -> None:
        """With no name beside it, it may be a name or a description, so it overwrites neither unasked."""
        columns, index = self.columns, self.at["description"]
        column = columns.names[index]
        as_name = map_hint(column, "name")
        choices = f"to update with it, give {as_name} or {map_hint(column, 'description')}"
        if self.options.replace or not self.options.by_sku:
            self.at["name"] = self.at.pop("description")
            self.name_is_borrowed = True
            message = "is read as the name" if self.options.replace else f"only names new items; {choices}"
        elif {at for at, name in enumerate(columns.header) if name} - columns.ignored <= {index, self.at.get("sku")}:
            # The table has nothing else to say.
            message = f"updates the description; to update the name, give {as_name}"
        else:
            columns.ignored.add(self.at.pop("description"))
            message = f"is not read, since it may hold names or descriptions; {choices}"
        self.table.warnings.about_file(f'"{column}" {message}')

    def _stop_at_doubts(self) -> None:
        """Guessing past such a column would leave items with no price, or put hidden ones on sale."""
        doubts = []
        for role, may_hold in (("price", self._may_hold_price), ("status", self._may_hold_status)):
            if role not in self.at and (found := list(filter(may_hold, self.columns.unknown()))):
                doubts.append(self._doubt(role, found))
        if not doubts and (column := self._lone_list_price()):
            choices = f"{map_hint(column, 'price')} or {map_hint(column, 'compareAtPrice')}"
            doubts.append(f'"{column}" is the only price, and may be the one to charge: give {choices}')
        if doubts:
            raise WrongOption(". Also, ".join(doubts), "map")

    def _may_hold_price(self, index: int) -> bool:
        return words.speaks_of_price(self.columns.header[index])

    def _may_hold_status(self, index: int) -> bool:
        header = self.columns.header[index]
        if words.speaks_of_status(header):
            return any(words.status(cell) in ("draft", "archived") for cell in self.table.filled_cells(index))
        return words.speaks_of_visibility(header)

    def _lone_list_price(self) -> str | None:
        """In a table that creates items, which would have no price."""
        column = self.columns.name("compareAtPrice")
        creates = "name" in self.at and not self.options.by_sku
        if column and creates and "price" not in self.at and not self.columns.is_mapped("compareAtPrice"):
            return column if words.fold(column).startswith("listprice") else None
        return None

    def _doubt(self, role: str, indexes: list[int]) -> str:
        names = self.columns.names
        readable = [index for index in indexes if role == "price" or self._holds_statuses(index)]
        if readable:
            read = "read it with " + " or ".join(map_hint(names[index], role) for index in readable)
        else:
            read = "its words are not known ones, so keep it with " + self._hints(indexes, METADATA)
        suspects = " or ".join(f'"{names[index]}"' for index in indexes)
        return f"the {role} may be in {suspects}: {read}, or ignore it with {self._hints(indexes, IGNORED)}"

    def _hints(self, indexes: list[int], field: str) -> str:
        return " ".join(map_hint(self.columns.names[index], field) for index in indexes)

    def _holds_statuses(self, index: int) -> bool:
        return all(map(words.status, islice(self.table.filled_cells(index), _SAMPLED_CELLS)))
