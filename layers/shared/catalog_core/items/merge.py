"""Puts the covered fields of an entry into a stored document, sparing those behind a barrier."""

from typing import Any, NamedTuple

from catalog_core.base.errors import InvalidInput
from catalog_core.content.canonical import Document, same_value
from catalog_core.content.coverage import METADATA, Coverage, part_below, parts_above, path_of
from catalog_core.content.stamps import is_part, label_of
from catalog_core.items.field_times import Barriers, Labels

# Inside metadata, null is a value.
_ABSENT: Any = object()
# A path leads through a value that is no object.
_BLOCKED: Any = object()


class Merged(NamedTuple):
    content: Document
    differs: bool
    kept: tuple[str, ...]


class Reverted(NamedTuple):
    value: Document | None
    gone_back: list[str]
    spared: list[str]


def merge(stored: Document, entry: Document, coverage: Coverage, barriers: Barriers) -> Merged:
    content = dict(stored)
    differs = False
    kept: list[str] = []
    for name in coverage.names:
        value = entry.get(name)
        is_same = same_value(name, stored.get(name), value)
        if name in barriers.owned or name in barriers.later:
            if not is_same:
                kept.append(name)
            continue
        differs = differs or not is_same
        if value is None:
            content.pop(name, None)
        elif name in content:
            content[name] = value
    # In the entry's order, which a set of names does not have.
    for name, value in entry.items():
        if name not in content and name in coverage.names and name not in kept:
            content[name] = value

    if coverage.parts and not same_value(METADATA, stored.get(METADATA), entry.get(METADATA)):
        metadata = _merged_metadata(stored.get(METADATA, {}), entry.get(METADATA, {}), coverage, barriers.later, kept)
        differs = differs or not same_value(METADATA, stored.get(METADATA), metadata or None)
        content[METADATA] = metadata
        if not metadata:
            del content[METADATA]
    return Merged(content, differs, tuple(sorted(kept)))


def _merged_metadata(stored: Document, entry: Document, coverage: Coverage, later: Labels, kept: list[str]) -> Any:
    """Adds to `kept` the parts that gave way."""
    has_later_parts = any(map(is_part, later))

    def sparing_later(part: str, old: Any, new: Any) -> Any:
        if _is_same(old, new):
            return old
        if later and any(label_of(name) in later for name in (*parts_above(part), part)):
            kept.append(part)
            return old
        if not (has_later_parts and all(side is _ABSENT or isinstance(side, dict) for side in (old, new))):
            return new
        olds: Document = {} if old is _ABSENT else old
        news: Document = {} if new is _ABSENT else new
        inside = {
            key: sparing_later(part_below(part, key), olds.get(key, _ABSENT), news.get(key, _ABSENT))
            for key in news | olds
        }
        present = {key: value for key, value in inside.items() if value is not _ABSENT}
        return present if present or new == {} else _ABSENT

    metadata = stored
    for part in coverage.parts:
        path = path_of(part)
        old, new = _value_at(stored, path), _value_at(entry, path)
        if new is _BLOCKED or (old is _BLOCKED and new is not _ABSENT):
            raise InvalidInput.at(METADATA, f"{part} leads through a value that is not a JSON object")
        value = old if old is _BLOCKED else sparing_later(part, old, new)
        if value is not old:
            metadata = _with_value(metadata, path, value)
    return {} if metadata is _ABSENT else metadata


def revert_metadata(current: Document | None, before: Document | None, after: Document | None) -> Reverted:
    """Takes back, part by part, a change from `before` to `after`. A part that has changed again since is spared."""
    gone_back: list[str] = []
    spared: list[str] = []

    def revert(part: str, now: Any, old: Any, new: Any) -> Any:
        if _is_same(old, new):
            return now
        is_untouched = _is_same(now, new)
        are_objects = all(side is _ABSENT or isinstance(side, dict) for side in (now, old, new))
        nows, olds, news = (side if isinstance(side, dict) else {} for side in (now, old, new))
        if not (are_objects and (olds or news)):
            (gone_back if is_untouched else spared).append(part)
            return old if is_untouched else now
        inside = {
            key: revert(part_below(part, key), *(side.get(key, _ABSENT) for side in (nows, olds, news)))
            for key in nows | olds | news
        }
        present = {key: value for key, value in inside.items() if value is not _ABSENT}
        return old if is_untouched else present or (now if not nows else _ABSENT)

    value = revert(METADATA, *(side or _ABSENT for side in (current, before, after)))
    return Reverted(None if value is _ABSENT else value, gone_back, spared)


def _is_same(one: Any, other: Any) -> bool:
    if one is _ABSENT or other is _ABSENT:
        return one is other
    return one == other if type(one) is str else same_value(METADATA, [one], [other])


def _value_at(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        if value is _ABSENT or value is None:
            return _ABSENT
        if not isinstance(value, dict):
            return _BLOCKED
        value = value.get(key, _ABSENT)
    return value


def _with_value(container: Any, path: tuple[str, ...], value: Any) -> Any:
    """A copy. An object that loses its last key goes too, as if it had never been sent."""
    if not path:
        return value
    copy = dict(container) if isinstance(container, dict) else {}
    inner = _with_value(copy.get(path[0]), path[1:], value)
    if inner is _ABSENT:
        copy.pop(path[0], None)
    else:
        copy[path[0]] = inner
    return copy or _ABSENT
