"""A table with one item a row, headed by field names or their usual English, Portuguese and Spanish words."""

import re
from collections.abc import Callable
from itertools import islice

from catalog_core.files import words
from catalog_core.files.formats.base import Format
from catalog_core.files.options import IGNORED, METADATA, WrongOption, map_hint
from catalog_core.files.vocabulary import PLAIN, STAND_IN_FOR

_SAMPLED_CELLS = 1000


class Plain(Format):
    name = "plain"
    vocabulary = PLAIN
    tag_separator = re.compile(r"[,;|\n]")
    more_pictures = re.compile(r"(?:url)?(?:da)?(?:image[mn]?|photo|foto|picture)(?:url|link)?\d{1,3}(?:url)?")

    def arrange_columns(self) -> None:
        self._choose_stand_ins()
        self._set_aside("status", words.status)
        self._set_aside("itemType", words.item_type)
        self._stop_at_doubts()
        self.warn_of_unknown()

    def warn_of_unknown(self) -> None:
        if unknown := [f'"{self.columns.names[index]}"' for index in self.columns.unknown()]:
            message = f"kept in metadata.source, unless --map gives a field: {', '.join(unknown)}"
            self.table.warnings.about_file(message)

    def _choose_stand_ins(self) -> None:
        columns, at = self.columns, self.at
        # A bare "Item" may be a code or a name.
        item_is_code = "#" in (columns.name("item") or "")
        if "externalId" not in at or self.options.by_sku:
            for role in ("itemCode", "item" if item_is_code else "partNumber", "item"):
                columns.stand_in(role, "sku")
        if "externalId" not in at and "sku" in at:
            at["externalId"] = at["sku"]
        columns.stand_in("partNumber", "mpn")
        # Many price lists call the name "Descrição".
        if columns.stand_in("description", "name"):
            self._borrow_name()
        if not item_is_code:
            columns.stand_in("item", "name")
        columns.stand_in("listPrice", "price")
        columns.stand_in("listPrice", "compareAtPrice")
        if "salePrice" in at:
            columns.stand_in("compareAtPrice", "price")
        for role in STAND_IN_FOR:
            at.pop(role, None)

    def _set_aside(self, role: str, meaning: Callable[[str], str | None]) -> None:
        """A "Status" that holds only "In stock" and "Sold out" is not the item's status."""
        if role not in self.at or self.columns.is_mapped(role):
            return
        index = self.at[role]
        if any(self.table.filled_cells(index)) and not any(map(meaning, self.table.filled_cells(index))):
            del self.at[role]
            self.columns.mapped[index] = METADATA
            message = f'the column "{self.columns.names[index]}" has no word that is known for {role}'
            self.table.warnings.about_file(f"{message}, so it is kept in metadata")

    def _borrow_name(self) -> None:
        self.name_is_borrowed = True
        column = self.columns.names[self.at["name"]]
        self.table.warnings.about_file(
            f'"{column}" only names new items; to update with it, give {map_hint(column, "name")} or '
            f"{map_hint(column, 'description')}"
        )

    def _stop_at_doubts(self) -> None:
        """Guessing past such a column would leave items with no price, or put hidden ones on sale."""
        doubts = []
        for role, speaks in (("price", words.speaks_of_price), ("status", words.speaks_of_visibility)):
            found = [index for index in self.columns.unknown() if speaks(self.columns.header[index])]
            if found and role not in self.at:
                doubts.append(self._doubt(role, found))
        if doubts:
            raise WrongOption(". Also, ".join(doubts), "map")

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
