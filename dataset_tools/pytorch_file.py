"""Reads the files of torch.save, in its three formats, without importing or calling anything that they name.

A file's tensors come back as StoredTensor. Any object that is not a plain value or a container comes back as an
Opaque, which keeps only its data.
"""

import io
import math
import pickle
import struct
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import torch

LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
MAX_PICKLE_BYTES = 1 << 30
STORAGE_TYPES = {
    "FloatStorage": torch.float32,
    "DoubleStorage": torch.float64,
    "HalfStorage": torch.float16,
    "BFloat16Storage": torch.bfloat16,
    "LongStorage": torch.int64,
    "IntStorage": torch.int32,
    "ShortStorage": torch.int16,
    "CharStorage": torch.int8,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
    "ComplexFloatStorage": torch.complex64,
    "ComplexDoubleStorage": torch.complex128,
    "QInt8Storage": torch.int8,
    "QUInt8Storage": torch.uint8,
    "QInt32Storage": torch.int32,
    "UntypedStorage": torch.uint8,
}


class UnreadableError(Exception):
    """The message names what the file is, and a way round."""


class Opaque(dict[Any, Any]):
    """Stands for an instance of any class, or the result of any function. Its attributes and items are its keys."""

    stands_for = "object"

    def __init__(self, *arguments: Any, **_keywords: Any) -> None:
        self.arguments = arguments
        # Python 2 pickled an OrderedDict as a call with a list of pairs.
        if self.stands_for == "collections.OrderedDict" and arguments:
            self.update(arguments[0])

    __hash__ = object.__hash__  # type: ignore[assignment]  # It may be a key, as an enumeration's member is.

    def __setstate__(self, state: Any) -> None:
        for part in state if isinstance(state, tuple) else (state,):
            if isinstance(part, dict):
                self.update({key: value for key, value in part.items() if key != "_metadata"})

    def append(self, _item: Any) -> None:
        """Unpickling a list's subclass needs this, and nothing here needs the items."""


@dataclass
class Storage:
    dtype: torch.dtype
    data: bytes = b""


@dataclass
class StoredTensor:
    storage: Storage
    offset: int
    shape: tuple[int, ...]
    stride: tuple[int, ...]

    def load(self) -> torch.Tensor:
        data, dtype = self.storage.data, self.storage.dtype
        if math.prod(self.shape) > max(len(data), 1 << 20):
            raise ValueError(f"a tensor of shape {self.shape} has only {len(data)} bytes")
        flat = torch.frombuffer(bytearray(data), dtype=dtype) if data else torch.empty(0, dtype=dtype)
        return flat.as_strided(self.shape, self.stride, self.offset).clone(memory_format=torch.contiguous_format)


class InertUnpickler(pickle.Unpickler):
    """`stored` holds what the pickle refers to by key, and gains the storages that it declares."""

    def __init__(self, file: IO[bytes], stored: dict[str, Any]) -> None:
        super().__init__(file, encoding="latin1")
        self.stored = stored

    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "torch" and name in STORAGE_TYPES:
            return STORAGE_TYPES[name]
        if module == "torch._utils" and name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return lambda storage, offset, shape, stride, *_: StoredTensor(storage, offset, shape, stride)
        if module == "torch._utils" and name in ("_rebuild_parameter", "_rebuild_parameter_with_state"):
            return lambda tensor, *_: tensor
        return type("Opaque", (Opaque,), {"stands_for": f"{module}.{name}"})

    def persistent_load(self, saved: Any) -> Any:
        if not isinstance(saved, tuple):
            return self.stored[str(saved)]
        if saved[0] != "storage":
            return saved[1] if saved[0] == "module" else saved[0]  # A layer's class, beside its source code.
        if len(saved) > 5 and saved[5] is not None:
            raise UnreadableError("shares parts of a storage as PyTorch 0.3 did; load and save it with PyTorch 1")
        return self.stored.setdefault(str(saved[2]), Storage(saved[1]))


def read_exactly(file: IO[bytes], count: int) -> bytes:
    start = file.tell()
    if not 0 <= count <= file.seek(0, io.SEEK_END) - start:
        raise EOFError("it ends too soon")
    file.seek(start)
    return file.read(count)


def read_integers(file: IO[bytes], count: int) -> tuple[int, ...]:
    return struct.unpack(f"<{count}q", read_exactly(file, 8 * count))


def fill_storage(file: IO[bytes], storage: Storage) -> None:
    (count,) = read_integers(file, 1)
    storage.data = read_exactly(file, count * storage.dtype.itemsize)


def read_zip(file: IO[bytes]) -> Any:
    """The format since PyTorch 1.6."""
    with zipfile.ZipFile(file) as archive:
        names = {name.partition("/")[2]: name for name in archive.namelist()}
        if "constants.pkl" in names:
            raise UnreadableError("is a TorchScript program; save torch.jit.load(path).state_dict() instead")
        if "data.pkl" not in names:
            raise UnreadableError("is a zip archive, but not one of torch.save; unpack it, and convert the checkpoint")
        if "byteorder" in names and archive.read(names["byteorder"]) == b"big":
            raise UnreadableError("was saved on a big-endian machine; load it with PyTorch here, and save it again")
        if archive.getinfo(names["data.pkl"]).file_size > MAX_PICKLE_BYTES:
            raise UnreadableError("holds over 1 GiB besides its tensors, which is the limit; save the state_dict alone")
        storages: dict[str, Storage] = {}
        content = InertUnpickler(io.BytesIO(archive.read(names["data.pkl"])), storages).load()
        for key, storage in storages.items():
            storage.data = archive.read(names[f"data/{key}"])
        return content


def read_pickles(file: IO[bytes]) -> Any:
    """The format until PyTorch 1.5: five pickles, then the storages."""
    storages: dict[str, Storage] = {}
    if InertUnpickler(file, storages).load() != LEGACY_MAGIC:
        raise UnreadableError(
            "is a pickle, but not of torch.save; load it as it was saved, and save it with torch.save"
        )
    _version, _system, content, keys = (InertUnpickler(file, storages).load() for _ in range(4))
    for key in keys:
        fill_storage(file, storages[key])
    return content


def read_tar(file: IO[bytes]) -> Any:
    """The format of PyTorch 0.1, which torchvision's first weights have."""
    stored: dict[str, Any] = {}

    def next_pickle(source: IO[bytes]) -> Any:
        return InertUnpickler(source, stored).load()

    with tarfile.open(fileobj=file, mode="r:") as archive:
        parts = {member.name: archive.extractfile(member) for member in archive}
        storages, tensors, index = parts.get("storages"), parts.get("tensors"), parts.get("pickle")
        if storages is None or tensors is None or index is None:
            raise UnreadableError("is a tar archive, but not one of torch.save; unpack it, and convert the checkpoint")
        for _ in range(next_pickle(storages)):
            key, _device, dtype = next_pickle(storages)
            stored[str(key)] = Storage(dtype)
            fill_storage(storages, stored[str(key)])
        for key, whole_key, offset, count in next_pickle(storages):
            whole = stored[str(whole_key)]
            size = whole.dtype.itemsize
            stored[str(key)] = Storage(whole.dtype, whole.data[offset * size : (offset + count) * size])
        for _ in range(next_pickle(tensors)):
            key, storage_key, _type = next_pickle(tensors)
            (dimensions,) = struct.unpack("<i4x", read_exactly(tensors, 8))
            shape, stride = read_integers(tensors, dimensions), read_integers(tensors, dimensions)
            stored[str(key)] = StoredTensor(stored[str(storage_key)], read_integers(tensors, 1)[0], shape, stride)
        return next_pickle(index)


def read_saved(path: Path) -> Any:
    """Raises UnreadableError for a file of another kind, and whatever its damage leads to for a damaged one."""
    with path.open("rb") as file:
        head = file.read(512)
        file.seek(0)
        if head.startswith(b"PK\3\4"):
            return read_zip(file)
        if head[257:262] == b"ustar":
            return read_tar(file)
        if head.startswith(b"\x80"):
            return read_pickles(file)
    if not head:
        raise UnreadableError("is empty; copy or download it again")
    if head.startswith(b"version https://git-lfs"):
        raise UnreadableError("is a Git LFS pointer, not the file itself; run git lfs pull")
    if head.lstrip().startswith(b"<"):
        raise UnreadableError("is a web page (HTML) that a server sent in the file's place; download it again")
    if head.startswith(b"\x1f\x8b"):
        raise UnreadableError("is compressed with gzip; unpack it, and convert the checkpoint")
    raise UnreadableError(
        "is no file of torch.save; in the program that wrote it, torch.save(model.state_dict(), path)"
    )
