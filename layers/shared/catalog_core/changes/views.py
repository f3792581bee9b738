"""What the endpoints of the change log take and answer."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from catalog_core.content.stored import Author


class AuthorView(TypedDict):
    key: Annotated[str, Field(description="The first 8 digits of the API key.")]
    keyName: NotRequired[str]
    jobId: NotRequired[str]


def author_view(author: Author | None) -> AuthorView | None:
    """None for a write of a release that kept no authors."""
    if author is None:
        return None
    view: AuthorView = {"key": author.key}
    if author.key_name:
        view["keyName"] = author.key_name
    if author.job_id:
        view["jobId"] = author.job_id
    return view
