# SPDX-License-Identifier: Apache-2.0
"""Host memory near a GPU."""

from __future__ import annotations

import ctypes
import errno

from . import _declarations as c
from ._errors import Error
from ._library import Owned, check, lib, read_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Union

    from _typeshed import WriteableBuffer

    from ._part import Part

    Memory = Union[WriteableBuffer, tuple[int, int]]

_CAUSES = {
    errno.ENODATA: "the node of the GPU is unknown",
    errno.EXDEV: "the topology is another machine's",
    errno.EPERM: "the kernel refuses, as a container's seccomp profile often makes it",
    errno.EFAULT: "part of the range is not mapped",
    errno.EIO: "some pages are pinned or shared with another process",
}


def _check(status: int, action: str) -> int:
    if -status in _CAUSES:
        raise Error(-status, f"cannot {action}: {_CAUSES[-status]}")
    return check(status, action)


def _range_of(memory: Memory) -> tuple[int, int]:
    if isinstance(memory, tuple):
        return memory
    view = memoryview(memory)
    if view.readonly or not view.c_contiguous:
        raise Error(errno.EINVAL, "the buffer must be writable and contiguous")
    start = (ctypes.c_ubyte * 0).from_buffer(view)
    return ctypes.addressof(start), view.nbytes


def allocate(gpu: Part, size: int, touch: bool, strict: bool) -> memoryview:
    flags = c.GPUTOPO_STAGING_TOUCH if touch else 0
    if strict:
        flags |= c.GPUTOPO_STAGING_STRICT
    free = lib.gputopo_memory_free
    mapping = Owned(lambda pointer: pointer and free(pointer, size))
    _check(lib.gputopo_memory_staging(gpu, size, flags, mapping.slot), f"allocate {size} bytes")

    # Every view of the memory refers to the array, so the mapping lives as long as they do.
    array = (ctypes.c_ubyte * size).from_address(mapping.address)
    vars(array)["mapping"] = mapping
    return memoryview(array).cast("B")


def move_near(gpu: Part, memory: Memory) -> None:
    address, size = _range_of(memory)
    _check(lib.gputopo_memory_move_near(gpu, ctypes.c_void_p(address), size), "move the pages")


def address_of(buffer: WriteableBuffer) -> int:
    """The address of a buffer's first byte, for calls such as cudaHostRegister()."""
    return _range_of(buffer)[0]


def locate(memory: Memory) -> dict[int, int]:
    """How many bytes of a buffer, or of a pair of an address and a size, lie on each node.

    Pages that were never written to lie nowhere, and are not counted.
    """
    address, size = _range_of(memory)
    start = ctypes.c_void_p(address)
    nodes = Owned(lib.gputopo_set_free)
    _check(lib.gputopo_memory_nodes(start, size, nodes.slot), "find the pages")
    return {
        node: _check(lib.gputopo_memory_bytes_on(start, size, node), "find the pages")
        for node in sorted(read_set(nodes) or ())
    }
