"""Makes, checks and revokes keys, and counts the requests of those with a tier."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from catalog_core.aws.dynamo import Key
from catalog_core.aws.runtime import Runtime
from catalog_core.base.errors import Conflict, NotFound, Unauthorized
from catalog_core.base.times import HOUR, MINUTE
from catalog_core.keys.rules import KEY_PATTERN, TIERS, ApiKey, digest_of, new_key
from catalog_core.storage.record_store import RecordStore

_UNKNOWN = "The API key is unknown or revoked."


class Usage(NamedTuple):
    limit: int
    used: int
    resets_at: int


def _keys(runtime: Runtime) -> RecordStore[ApiKey]:
    return RecordStore(runtime.table("KEYS"), ApiKey)


def authenticate(runtime: Runtime, secret: str | None) -> ApiKey:
    if not secret:
        raise Unauthorized("Send an API key, as 'Authorization: Bearer KEY' or 'X-API-Key: KEY'.")
    if not KEY_PATTERN.fullmatch(secret):
        raise Unauthorized(_UNKNOWN)
    return key_with_digest(runtime, digest_of(secret))


def key_with_digest(runtime: Runtime, digest: str) -> ApiKey:
    key = _keys(runtime).get((digest, "key"))
    if key is None or key.revoked_at:
        raise Unauthorized(_UNKNOWN)
    return key


def count_request(runtime: Runtime, key: ApiKey) -> Usage | None:
    if key.tier is None:
        return None
    minute = runtime.clock.now() // MINUTE
    resets_at = (minute + 1) * MINUTE
    used = runtime.table("RATES").add_one(Key(f"{key.catalog}#{key.digest}", str(minute)), resets_at + HOUR)
    return Usage(TIERS[key.tier], used, resets_at)


def create_key(
    runtime: Runtime,
    catalog: str,
    scopes: Iterable[str] = (),
    tier: str | None = None,
    test: bool = False,
    name: str | None = None,
) -> str:
    secret, key = new_key(catalog, scopes, tier, test, name, runtime.clock.now())
    _keys(runtime).put_many([key])
    return secret


def list_keys(runtime: Runtime) -> list[ApiKey]:
    return sorted(_keys(runtime).scan(), key=lambda key: key.created_at)


def revoke_key(runtime: Runtime, prefix: str) -> ApiKey:
    """Takes the 8 digits that a listing shows, with or without `vpk_live_`, or the whole key."""
    digits = prefix.rpartition("_")[2]
    matches = [key for key in list_keys(runtime) if key.prefix == digits or key.digest == digest_of(prefix)]
    if not matches:
        raise NotFound("No key has that prefix. Give the 8 digits that `keys list` shows.")
    if len(matches) > 1:
        raise Conflict("Two keys have that prefix. Give the whole key.")
    return revoke(runtime, matches[0])


def revoke(runtime: Runtime, key: ApiKey) -> ApiKey:
    now = runtime.clock.now()
    return _keys(runtime).change(key, lambda current: replace(current, revoked_at=current.revoked_at or now)) or key


def forget_catalog(runtime: Runtime, key: ApiKey) -> None:
    _keys(runtime).change(key, lambda current: replace(current, catalog_deleted=True))
