"""The change log as a follower reads it."""

from urllib.parse import quote


def history(api, external_id="1", query=""):
    return api.listed(f"/item/history?externalSystem=erp&externalId={quote(str(external_id))}{query}", "changes")


def follow(api, cursor="", limit=100):
    """All changes after a cursor, and the cursor after them."""
    changes = []
    while True:
        page = api.get(f"/changes?cursor={cursor}&limit={limit}").data
        changes, cursor = changes + page["changes"], page["nextCursor"]
        if not page["hasMore"]:
            return changes, cursor


def brief(changes):
    return [(change["type"].removeprefix("item."), change["externalId"], change["version"]) for change in changes]


class Mirror:
    def __init__(self, api):
        self.api = api
        self.cursor = api.get("/changes?cursor=latest").data["nextCursor"]
        self.items = api.items()

    def catch_up(self):
        changes, self.cursor = follow(self.api, self.cursor, limit=7)
        for change in changes:
            self.items[change["externalId"]] = change["item"]
        self.items = {key: entry for key, entry in self.items.items() if entry}
        return self.items
