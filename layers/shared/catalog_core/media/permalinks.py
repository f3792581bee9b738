"""Links that need no key and never change. Each has a token, made with a secret of its catalog."""

import hmac
import re
import secrets
from typing import NamedTuple

from catalog_core.aws.runtime import Runtime
from catalog_core.base.errors import NotFound
from catalog_core.base.records import Record
from catalog_core.media.rules import Asset
from catalog_core.storage.record_store import RecordStore

# Users keep these links, so the extensions, the path and the token's formula are stored data.
_EXTENSIONS = {
    "image/jpeg": "jpg",
    "image/png": "png",
    "image/gif": "gif",
    "image/webp": "webp",
    "image/avif": "avif",
    "image/heic": "heic",
    "image/bmp": "bmp",
    "image/tiff": "tif",
    "application/pdf": "pdf",
}
_CONTENT_TYPES = {extension: content_type for content_type, extension in _EXTENSIONS.items()}
_PATH = re.compile(
    r"/assets/(?P<catalog>[\w.~-]{1,80})/(?P<token>[0-9a-f]{32})/(?P<id>[0-9a-f]{64})\.(?P<extension>[a-z]+)\Z",
    re.ASCII,
)
NO_FILE = "There is no file at this link."


class LinkSecret(Record, frozen=True, kw_only=True):
    kind = "link_secret"
    catalog: str
    secret: str

    @property
    def key(self) -> tuple[str, str]:
        return _secret_key(self.catalog)


class LinkedFile(NamedTuple):
    catalog: str
    asset_id: str
    content_type: str


def secret_of(runtime: Runtime, catalog: str) -> LinkSecret:
    """Made when a link is first shown, so that the files of an earlier release need no step of their own."""
    store, key = _secrets_of(runtime), _secret_key(catalog)
    new = LinkSecret(catalog=catalog, secret=secrets.token_hex(32))
    return store.settle(key, store.get(key), lambda existing: existing or new) or new


def path_of(secret: LinkSecret, asset: Asset) -> str:
    name = f"{asset.id}.{_EXTENSIONS[asset.content_type]}"
    return f"/assets/{secret.catalog}/{_token(secret, name)}/{name}"


def file_at(runtime: Runtime, path: str) -> LinkedFile:
    """Raises NotFound unless the path ends with one that `path_of` has made."""
    link = _PATH.search(path)
    secret = _secrets_of(runtime).get(_secret_key(link["catalog"])) if link else None
    if link and secret and hmac.compare_digest(link["token"], _token(secret, f"{link['id']}.{link['extension']}")):
        return LinkedFile(secret.catalog, link["id"], _CONTENT_TYPES[link["extension"]])
    raise NotFound(NO_FILE)


def _token(secret: LinkSecret, name: str) -> str:
    return hmac.digest(secret.secret.encode(), name.encode(), "sha256")[:16].hex()


def _secret_key(catalog: str) -> tuple[str, str]:
    # The ShowMedia policy allows a write to no other partition.
    return f"{catalog}#links", "secret"


def _secrets_of(runtime: Runtime) -> RecordStore[LinkSecret]:
    return RecordStore(runtime.table("MEDIA"), LinkSecret)
