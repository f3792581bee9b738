"""The Python client of Catalog Sync. Each name is imported on first use, so that the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from catalog_sync.client.client import Client
    from catalog_sync.client.errors import (
        ApiError,
        ClientError,
        InvalidSignature,
        NotConfigured,
        Unreachable,
        Unsendable,
    )
    from catalog_sync.client.verify import verify_webhook
    from catalog_sync.shopify import MissingVariants, shopify_items

__all__ = [
    "ApiError",
    "Client",
    "ClientError",
    "InvalidSignature",
    "MissingVariants",
    "NotConfigured",
    "Unreachable",
    "Unsendable",
    "shopify_items",
    "verify_webhook",
]
_MODULES = {
    "Client": "client.client",
    "verify_webhook": "client.verify",
    "shopify_items": "shopify",
    "MissingVariants": "shopify",
}

# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'client.errors')}"), name)
