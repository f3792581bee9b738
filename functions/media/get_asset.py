"""Serves a permalink: the stored file, or with `?w=` its thumbnail."""

from catalog_core.api.assets import AssetEndpoint

handler = AssetEndpoint()
