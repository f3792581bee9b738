"""The mapper of Shopify's product JSON, under the name that programs import."""

from catalog_core.files.shopify_json import MissingVariants, PartialItem, shopify_items

__all__ = ["MissingVariants", "PartialItem", "shopify_items"]
