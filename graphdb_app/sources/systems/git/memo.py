"""The commits that were read before, as Parquet, so that the next reading asks git only for new ones."""

import sys
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from graphdb_app.sources.systems.git.history import Change, Commit, Identity

BATCH = 10_000
_TEXTS = pa.list_(pa.string())
_SCHEMA = pa.schema(
    {"sha": pa.string(), "subject": pa.string(), "time": pa.float64(), "committed": pa.float64()}
    | dict.fromkeys(("parents", "signers", "coauthors", "reviewers", "tickets", "changes"), _TEXTS)
)


def packed(commits: list[Commit], version: str) -> bytes:
    """`version` stands for all that decides how a commit is read."""
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink, _SCHEMA.with_metadata({"version": version}), write_statistics=False
    ) as writer:
        for start in range(0, len(commits), BATCH):
            columns = zip(*map(_row, commits[start : start + BATCH]), strict=True)
            writer.write_table(pa.table(list(map(list, columns)), schema=_SCHEMA))
    return bytes(sink.getvalue())


def unpacked(memo: bytes | None, version: str) -> dict[str, Commit]:
    """By sha. A memo is only a copy, so a damaged one is as good as none."""
    try:
        file = pq.ParquetFile(pa.BufferReader(memo or b""))
        if file.schema_arrow.metadata != {b"version": version.encode()}:
            return {}
        batches = (batch.to_pydict().values() for batch in file.iter_batches(BATCH))
        return {each.sha: each for columns in batches for each in map(_commit, *columns)}
    except (pa.ArrowException, OSError):
        return {}


def _row(commit: Commit) -> tuple[object, ...]:
    people = ((commit.author, commit.committer), commit.coauthors, commit.reviewers)
    changes = ((each.status, each.path, each.old_path) for each in commit.changes)
    lists = (commit.parents, *map(_flat, people), commit.tickets, _flat(changes))
    return commit.sha, commit.subject, commit.time, commit.committed, *lists


def _commit(sha: str, subject: str, time: float, committed: float, *lists: list[str]) -> Commit:
    parents, signers, coauthors, reviewers, tickets, changes = lists
    author, committer = _identities(signers)
    return Commit(
        *(sys.intern(sha), list(map(sys.intern, parents)), author, time, committer, committed, subject),
        *(tuple(_identities(coauthors)), tuple(_identities(reviewers)), tuple(tickets)),
        list(map(Change, changes[::3], map(sys.intern, changes[1::3]), changes[2::3])),
    )


def _flat(groups: Iterable[tuple[str | None, ...]]) -> list[str | None]:
    return [each for group in groups for each in group]


def _identities(flat: list[str]) -> Iterator[Identity]:
    return zip(map(sys.intern, flat[::2]), map(sys.intern, flat[1::2]), strict=True)
