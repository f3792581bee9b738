"""What an import uploads, as a file of known size: storage needs the size first, and a retry the bytes again."""

import gzip
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from catalog_sync.client.coverage import Fields, covered_by
from catalog_sync.client.errors import Unsendable
from catalog_sync.client.exact_json import encode

FilePath = str | os.PathLike[str]
# The path of a file, or items. An item that is bytes is a line already.
Source = FilePath | Iterable[Mapping[str, Any] | bytes]

_WORTH_PACKING = 64 * 1024
# Gzip, and the zip of a workbook.
_PACKED = (b"\x1f\x8b", b"PK")


class Content(NamedTuple):
    file: IO[bytes]
    fields: Fields


@contextmanager
def content_of(source: Source, fields: Fields = None, *, pack: bool = False) -> Iterator[Content]:
    """With `pack`, a file is gzipped where that saves time."""
    if isinstance(source, str | os.PathLike):
        with _opened(source, pack) as file:
            yield Content(file, fields)
        return
    if isinstance(source, bytes | Mapping):
        raise TypeError("An import takes the path of a file, or an iterable of items or of lines as bytes.")
    with TemporaryFile(buffering=1024 * 1024) as spool:
        yield Content(spool, _write_lines(source, fields, spool))


@contextmanager
def _opened(path: FilePath, pack: bool) -> Iterator[IO[bytes]]:
    with open(path, "rb") as file:
        is_small = file.seekable() and os.fstat(file.fileno()).st_size < _WORTH_PACKING
        pack = pack and not is_small
        if file.seekable() and not pack:
            yield file
            return
        with TemporaryFile() as spool:
            start = file.read(2)
            if pack and start not in _PACKED:
                with gzip.GzipFile("", "wb", compresslevel=1, fileobj=spool) as packed:
                    packed.write(start)
                    shutil.copyfileobj(file, packed)
            else:
                spool.write(start)
                shutil.copyfileobj(file, spool)
            yield spool


def _write_lines(items: Iterable[Mapping[str, Any] | bytes], asked: Fields, spool: IO[bytes]) -> Fields:
    """Gives the fields that the items cover."""
    fields = asked
    for number, item in enumerate(items, 1):
        try:
            spool.write((item.removesuffix(b"\n") if isinstance(item, bytes) else encode(item)) + b"\n")
            covered = covered_by(item, asked)
        except Unsendable as error:
            raise Unsendable(f"Item {number}: {error}") from None
        if number > 1 and covered != fields:
            raise Unsendable(
                f"Item {number} covers other fields than those before it, and an import has one list of fields. "
                "Use items.bulk_upsert, or give as `fields` some that all the items cover."
            )
        fields = covered
    return fields
