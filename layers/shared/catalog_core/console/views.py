"""What the API answers about the console."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from catalog_core.base.times import format_time
from catalog_core.console.sessions import Issued

CONSOLE_PATH = "/console"


class ConsoleLink(TypedDict):
    url: Annotated[str, Field(description="It signs in whoever opens it first, with the scopes of this key.")]
    expiresAt: str


def link_view(root: str, link: Issued) -> ConsoleLink:
    return {"url": f"{root}{CONSOLE_PATH}/enter?token={link.token}", "expiresAt": format_time(link.until)}
