"""Splits the upload into chunks by key, so that the repeats of a key meet and the chunks can run side by side."""

from pathlib import Path
from tempfile import TemporaryDirectory

from catalog_core.aws.threads import side_by_side
from catalog_core.content.rows import SHARDS, spread
from catalog_core.imports.job import MAX_LINES, Census, Counts, Job, Report
from catalog_core.imports.lines import key_of, lines_of, pack, wrong_format
from catalog_core.imports.store import Workspace, key_digest

CHUNK_LINES = 2000
CHUNK_BYTES = 2 * 1024 * 1024
# Only the repeats of one key can make a chunk this large.
MAX_CHUNK_BYTES = 32 * 1024 * 1024
_BUFFERED_BYTES = 16 * 1024 * 1024


def split(job: Job, workspace: Workspace) -> Report:
    line_count = size = 0
    for block in workspace.upload():
        if not size and (refusal := wrong_format(block)):
            return Report(refusal=refusal)
        line_count += block.count(b"\n")
        size += len(block)
        if line_count + (not block.endswith(b"\n")) > MAX_LINES:
            return Report(refusal=f"The file has more than the limit of {MAX_LINES:,} lines, blank ones included.")
    chunks = 1 + max(line_count // CHUNK_LINES, size // CHUNK_BYTES)
    with TemporaryDirectory() as folder:
        return _deal(job, workspace, [Path(folder, str(part)) for part in range(chunks)])


def _deal(job: Job, workspace: Workspace, files: list[Path]) -> Report:
    system = job.snapshot and job.snapshot.system
    buffers = [bytearray() for _ in files]
    digests = [bytearray() for _ in range(SHARDS)]
    total = of_system = without_key = buffered = 0
    for line in lines_of(workspace.upload()):
        total += 1
        if key := key_of(line):
            # Apart from the shard, so that each chunk writes to all the table's partitions.
            place, shard = divmod(spread(key), SHARDS)
            if key.system == system:
                of_system += 1
                digests[shard] += key_digest(key)
        else:
            place = line.number
            without_key += 1
        buffers[place % len(files)] += pack(line)
        buffered += len(line.text) + 8
        if buffered > _BUFFERED_BYTES:
            _spill(buffers, files)
            buffered = 0
    _spill(buffers, files)
    if any(file.stat().st_size > MAX_CHUNK_BYTES for file in files):
        return Report(refusal="One externalId is repeated over more than 30 MB of the file. Give each item its own.")

    def upload(part: int) -> None:
        with files[part].open("rb") as chunk:
            workspace.put_chunk(part, chunk)

    side_by_side(upload, range(len(files)))
    if system:
        side_by_side(lambda shard: workspace.put_keys(shard, bytes(digests[shard])), range(SHARDS))
    return Report(Counts(total=total), Census(of_system, without_key), chunks=len(files))


def _spill(buffers: list[bytearray], files: list[Path]) -> None:
    for buffer, file in zip(buffers, files, strict=True):
        with file.open("ab") as chunk:
            chunk.write(buffer)
        buffer.clear()
