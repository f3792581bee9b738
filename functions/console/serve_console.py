"""Serves every page of the console."""

from catalog_core.console.endpoint import ConsoleEndpoint

handler = ConsoleEndpoint()
