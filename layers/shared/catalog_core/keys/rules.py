"""API keys: their form, scopes and tiers."""

import re
import secrets
from collections.abc import Iterable
from enum import StrEnum
from hashlib import sha256

from catalog_core.base.errors import Forbidden, InvalidInput
from catalog_core.base.records import Record
from catalog_core.base.validation import text
from catalog_core.content.stored import Author

KEY_PATTERN = re.compile("vpk_(live|test)_[0-9a-f]{32}")
TIERS = {"free": 100, "pro": 1_000, "enterprise": 10_000}

# Short, since each item that the key writes carries it.
_key_name = text(40)
_CATALOG_NAME = re.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}")


class Scope(StrEnum):
    READ = "catalog:read"
    WRITE = "catalog:write"
    IMPORTS = "bulk_import:manage"
    WEBHOOKS = "webhook:manage"


class ApiKey(Record, frozen=True, kw_only=True):
    kind = "key"
    digest: str
    prefix: str
    catalog_name: str
    scopes: tuple[Scope, ...]
    created_at: int
    test: bool = False
    tier: str | None = None
    revoked_at: int | None = None
    name: str | None = None
    # Its catalog has been deleted, and so is no longer listed.
    catalog_deleted: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.digest, "key"

    @property
    def catalog(self) -> str:
        """Starts every row key and object key."""
        return sandbox_of(self.catalog_name) if self.test else self.catalog_name

    @property
    def author(self) -> Author:
        return Author(self.prefix, self.name)

    def require(self, *scopes: Scope, any_of: bool = False) -> None:
        lacking = [scope for scope in scopes if scope not in self.scopes]
        has_one = len(lacking) < len(scopes)
        if not lacking or (any_of and has_one):
            return
        conjunction = " or " if any_of else " and "
        raise Forbidden(f"This needs a key with the scope {conjunction.join(lacking)}.")


def sandbox_of(catalog_name: str) -> str:
    """No name has a `~`, so a sandbox twin is never another's catalog."""
    return f"{catalog_name}~test"


def digest_of(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def new_key(
    catalog: str, scopes: Iterable[str], tier: str | None, test: bool, name: str | None, now: int
) -> tuple[str, ApiKey]:
    """The key's text, which is shown once, and what is stored of it."""
    if not _CATALOG_NAME.fullmatch(catalog):
        raise InvalidInput.at("catalog", "must be 1 to 63 letters, digits, dots, dashes or underscores")
    if tier is not None and tier not in TIERS:
        raise InvalidInput.at("tier", f"must be one of {', '.join(TIERS)}")
    chosen = set(scopes) or set(Scope)
    if not chosen.issubset(Scope):
        raise InvalidInput.at("scope", f"must be one of {', '.join(Scope)}")
    try:
        name = _key_name(name)
    except ValueError as error:
        raise InvalidInput.at("name", str(error)) from None
    digits = secrets.token_hex(16)
    secret = f"vpk_{'test' if test else 'live'}_{digits}"
    return secret, ApiKey(
        digest=digest_of(secret),
        prefix=digits[:8],
        catalog_name=catalog,
        scopes=tuple(scope for scope in Scope if scope in chosen),
        created_at=now,
        test=test,
        tier=tier,
        name=name,
    )
