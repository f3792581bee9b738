"""An item's metadata as rows of a path and a text: `{"source": {"Shelf": 4}}` is `source / Shelf` and `4`."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from catalog_core.console.wording import field_text

# A path repeats all the keys above it, so whole ones could make a page thousands of times the size of its item.
_MAX_PATH = 200

Tree = Mapping[str, Any]


class Leaf(NamedTuple):
    path: str
    text: str


class ChangedLeaf(NamedTuple):
    path: str
    # None is absent.
    before: str | None
    after: str | None


def leaves(tree: Tree) -> list[Leaf]:
    return [Leaf(leaf.path, leaf.after or "") for leaf in changed_leaves({}, tree)]


def changed_leaves(old: Tree, new: Tree, above: str = "") -> Iterator[ChangedLeaf]:
    for key in {**old, **new}:
        path = above + key
        if len(path) > _MAX_PATH:
            path = "…" + path[-_MAX_PATH:]
        before, after = _text_at(old, key), _text_at(new, key)
        if before != after:
            yield ChangedLeaf(path, before, after)
        yield from changed_leaves(_branch_at(old, key), _branch_at(new, key), f"{path} / ")


def _text_at(tree: Tree, key: str) -> str | None:
    """None where the key is absent, or leads on to other keys."""
    if key not in tree or _branch_at(tree, key):
        return None
    return field_text(tree[key], "metadata")


def _branch_at(tree: Tree, key: str) -> Tree:
    value = tree.get(key)
    return value if isinstance(value, dict) else {}
