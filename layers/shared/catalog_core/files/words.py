"""Headers and keywords, in English, Portuguese and Spanish."""

import re
from functools import lru_cache
from unicodedata import combining, normalize

from catalog_core.content.payload import ITEM_TYPES

LONGEST_HEADER = 200

_YES = frozenset({"true", "yes", "y", "1", "sim", "si", "s", "verdadeiro", "verdadero", "vrai"})
_NO = frozenset({"false", "no", "n", "0", "nao", "falso", "faux"})
_STATUS_WORDS = {
    "active": "active publish published enabled visible ativo ativa activo activa publicado visivel habilitado",
    "draft": "draft unpublished hidden private pending staging rascunho borrador oculto privado",
    "archived": "archived inactive disabled discontinued trash arquivado inativo inativa excluido desativado"
    " descontinuado archivado inactivo inactiva deleted eliminado",
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words.split()}
_ITEM_TYPES = {
    **{name: name for name in ITEM_TYPES},
    "produto": "product",
    "producto": "product",
    "servico": "service",
    "servicio": "service",
    "kit": "bundle",
}
_PRICE = re.compile(
    r"\b(?:prices?|pricing|precos?|precios?|prix|prezzo|tarifa?|pvp|p v p|msrp|rrp|mrp|srp)\b|price|preis|prijs"
    r"|^(?:valor|vlr?|p) (?:de |a )?(?:unit\w*|un|ven[dt]a|vista|prazo|final|atacado|varejo|publico|lista)\b"
    r"|^(?:importe|(?:unit )?rate|retail|wholesale|atacado|varejo|mayoreo|menudeo)$"
)
# Not every code: some are other words too, such as CAD and PEN.
_CURRENCY_HEADERS = frozenset({"USD", "EUR", "GBP", "BRL", "MXN", "ARS", "$", "US$", "R$", "€", "£"})
_VISIBILITY = re.compile(
    r"\b(?:visib\w+|visivel|(?:en|dis)abled?|archived?|ar[cq][hu]ivado|hidden|oculto|habilitado|(?:un)?published"
    r"|publicado|discontinued|descontinuado|exibir|mostrar)\b"
    r"|^(?:is |product |produto |item )?(?:online|(?:in)?ac?tiv[eo]|actif|aktiv|attivo|deleted|excluido|eliminado)"
    r"(?: 0 1| [ys] n| yes no| sim nao| si no)?$"
)
_PRODUCT_STATUS = re.compile(
    r"(?:product|item|post|listing|variant|publish|publication)(?:status|state)"
    r"|(?:status|situacao|estado)(?:do|del?)?(?:produc?to|item|articulo)"
)
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")


@lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    text = text.removeprefix("g:")  # a feed's table may keep the prefix of its XML
    return "".join(
        letter for letter in normalize("NFKD", text).casefold() if letter.isalnum() and not combining(letter)
    )


def fold(text: str) -> str:
    """A header or keyword without its case, accents, spaces and punctuation."""
    return _folded(text[:LONGEST_HEADER])


def folded(headers: str) -> frozenset[str]:
    return frozenset(map(fold, headers.split("|")))


def _words_of(header: str) -> list[str]:
    return [word for part in re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", header[:LONGEST_HEADER]) if (word := fold(part))]


def speaks_of_price(header: str) -> bool:
    return header.upper() in _CURRENCY_HEADERS or bool(_PRICE.search(" ".join(_words_of(header))))


def speaks_of_status(header: str) -> bool:
    return bool(_PRODUCT_STATUS.fullmatch(fold(header)))


def speaks_of_visibility(header: str) -> bool:
    return bool(_VISIBILITY.search(" ".join(_words_of(header))))


def whole(cell: str) -> str:
    """11 for 11.0, as programs save a column of numbers that has blanks."""
    found = _WHOLE_NUMBER.fullmatch(cell)
    return found[1] if found else cell


@lru_cache(maxsize=256)
def status(cell: str, header: str = "") -> str | None:
    """Yes and no answer the header: yes is active under "Published", and archived under "Archived"."""
    # A number keeps its sign, however that is written: WooCommerce's -1 is not a yes.
    word = whole(cell) if fold(whole(cell)).isdigit() else fold(cell)
    if word not in _YES and word not in _NO:
        return _STATUSES.get(word)
    asked = next((_STATUSES[each] for each in _words_of(header) if each in _STATUSES), "active")
    if word in _YES:
        return asked
    return "draft" if asked == "active" else "active"


def is_yes_or_no(cell: str) -> bool:
    word = fold(cell)
    return word.isalpha() and (word in _YES or word in _NO)


def item_type(cell: str) -> str | None:
    return _ITEM_TYPES.get(fold(cell))
