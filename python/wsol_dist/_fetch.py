"""The benchmark's official lists, from the reference's repository."""

import hashlib
import http.client
import os
import urllib.request
import uuid
from pathlib import Path

from . import _native
from ._errors import InputError

_REFERENCE = "https://raw.githubusercontent.com/clovaai/wsolevaluation"
_SCORED_LISTS = ("class_labels.txt", "image_sizes.txt", "localization.txt", "image_ids.txt")
_MOST_BYTES = 256 << 20
_PATIENCE_SECONDS = 60


def _git_blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wsol_dist" / "metadata"


def _download(lists_from: str, commit: str, name: str, blob: str) -> bytes:
    is_remote = "://" in lists_from
    source = f"{lists_from.rstrip('/')}/{commit}/{name}" if is_remote else os.path.join(lists_from, name)
    try:
        with urllib.request.urlopen(source, timeout=_PATIENCE_SECONDS) if is_remote else open(source, "rb") as stream:
            content: bytes = stream.read(_MOST_BYTES)
    except (OSError, http.client.HTTPException) as error:
        raise InputError(
            f"cannot fetch {source}: {error}. Without a network, pass the metadata folder of a checkout of "
            "clovaai/wsolevaluation as metadata_root"
        ) from error
    for candidate in (content, content.replace(b"\r", b"")):  # The second as Git for Windows checks files out.
        if _git_blob_id(candidate) == blob:
            return candidate
    raise InputError(f"{source} is not the official list: its digest differs from that at commit {commit}")


def _publish(path: Path, content: bytes) -> None:
    """Whole or not at all, however many ranks do so at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f"{path.name}.{uuid.uuid4().hex}.unpublished")
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def fetch_lists(
    dataset: str,
    split: str | None = None,
    *,
    metadata_root: str | os.PathLike[str] | None = None,
    lists_from: str | os.PathLike[str] | None = None,
) -> Path:
    """Gets the official lists of a split, by default val and test, and returns the metadata root that holds them.

    Each file is checked against its digest, and fetched only if it is not there. They go to the user's cache
    unless `metadata_root` is given, where a list that differs is never replaced. `lists_from`, or else the variable
    WSOL_LISTS_FROM, names a mirror or a checkout of the reference.
    """
    official = _native.official_lists(dataset)
    if official is None:
        raise InputError(f"{dataset} has no official lists; pass the metadata_root that holds {dataset}/<split>/")
    name, lists = official
    digests = {file: (commit, blob) for file, commit, blob in lists}
    root = _cache_folder() if metadata_root is None else Path(metadata_root)
    origin = os.fspath(lists_from or os.environ.get("WSOL_LISTS_FROM") or _REFERENCE)
    for one_split in [split] if split else ["val", "test"]:
        # The ids come last, because that file says that the split's lists are there.
        files = [f"{one_split}/{file}" for file in _SCORED_LISTS]
        if files[-1] not in digests:
            raise InputError(f"{name} has no official lists of {one_split!r} to fetch")
        for file in filter(digests.__contains__, files):
            commit, blob = digests[file]
            path = _native.dataset_folder(root, name) / file
            if path.exists() and _git_blob_id(path.read_bytes()) == blob:
                continue
            if path.exists() and metadata_root is not None:
                raise InputError(f"{path} differs from the official list and was kept; delete it to have it fetched")
            _publish(path, _download(origin, commit, f"metadata/{name}/{file}", blob))
    return root
