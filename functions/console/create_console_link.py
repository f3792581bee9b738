from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.console import sessions, views
from catalog_core.keys.rules import Scope


@Route("POST", "/console-links", tuple(Scope), status=201, any_scope=True)
def handler(request: Request) -> views.ConsoleLink:
    """Get a link that opens the console signed in with this key. It works once, within 15 minutes."""
    return views.link_view(request.root, sessions.new_link(request.runtime, request.key))
