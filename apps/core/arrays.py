"""Named arrays in one file, which is read by mapping it into memory.

The file is a run of `.npy` records: the names, and then an array for each. Unlike the members of
an `.npz`, each is aligned, so it can be used where it lies. None can hold a Python object.
"""

import math
import mmap
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, overload

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]

ALIGNMENT = 64


def write_arrays(file: IO[bytes], arrays: Arrays) -> None:
    for array in (np.array(list(arrays), str), *arrays.values()):
        npy.write_array(file, array, version=(1, 0), allow_pickle=False)
        file.write(bytes(-file.tell() % ALIGNMENT))


def map_arrays(path: Path) -> Arrays:
    """Return read-only arrays, or raise ValueError if the file is cut short or of another kind."""
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

        def take() -> NDArray[Any]:
            npy.read_magic(file)
            shape, is_fortran, dtype = npy.read_array_header_1_0(file)
            array = np.frombuffer(memory, dtype, math.prod(shape), file.tell())
            file.seek(array.nbytes + -array.nbytes % ALIGNMENT, 1)
            return array.reshape(shape, order="F" if is_fortran else "C")

        return {name: take() for name in take().tolist()}


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    """Name a part's arrays so that they can lie beside others, until `part` takes them out."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}."
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}


class Texts(Sequence[str]):
    """Texts of any lengths in two arrays. Each is decoded only when it is asked for."""

    def __init__(self, arrays: Arrays) -> None:
        self._bytes, self._starts = arrays["bytes"], arrays["starts"]

    @staticmethod
    def pack(texts: Iterable[str]) -> Arrays:
        encoded = [text.encode() for text in texts]
        starts = np.cumsum([0, *map(len, encoded)])
        return {"bytes": np.frombuffer(b"".join(encoded), np.uint8), "starts": starts}

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[one] for one in range(len(self))[index]]
        index = range(len(self))[index]
        return self._bytes[self._starts[index] : self._starts[index + 1]].tobytes().decode()

    def holding(self, text: str) -> NDArray[np.bool_]:
        """Return which hold this text. It may also be found across the end of one."""
        found = [match.start() for match in re.finditer(re.escape(text.encode()), self._bytes.data)]
        flags = np.zeros(len(self), bool)
        flags[self._starts.searchsorted(found, "right") - 1] = True
        return flags
