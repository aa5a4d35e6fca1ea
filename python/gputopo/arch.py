# SPDX-License-Identifier: Apache-2.0
"""What each CUDA compute capability can do. This is a table, and needs no GPU or driver."""

from __future__ import annotations

import errno

from . import _declarations as c
from ._errors import Error
from ._library import Record, items, lib, text

__all__ = ["Architecture", "find", "table"]


class Architecture(Record):
    """A row of the table. Sizes are bytes."""

    compute_capability: str
    architecture: str
    cores_per_sm: int
    warp_size: int
    max_threads_per_block: int
    max_threads_per_multiprocessor: int
    max_warps_per_multiprocessor: int
    max_blocks_per_multiprocessor: int | None
    max_registers_per_thread: int
    max_registers_per_block: int
    max_registers_per_multiprocessor: int
    max_shared_memory_per_block: int
    max_shared_memory_per_block_optin: int | None
    max_shared_memory_per_multiprocessor: int | None
    reserved_shared_memory_per_block: int
    cluster_supported: bool
    async_copy_supported: bool
    bulk_copy_supported: bool
    redux_supported: bool


def capability_text(capability: int) -> str | None:
    """The C library's 90 as "9.0". A negative number is unknown."""
    return f"{capability // 10}.{capability % 10}" if capability >= 0 else None


def _read_row(pointer: int) -> Architecture:
    row = c.Arch.from_address(pointer)
    values = {"compute_capability": capability_text(row.capability), "architecture": text(row.name)}
    for key in Architecture.__annotations__:
        if key not in values:
            member = key.replace("multiprocessor", "sm").replace("shared_memory", "shared")
            values[key] = getattr(row, member) if getattr(row, member) >= 0 else None
    return Architecture(**values)


def table() -> tuple[Architecture, ...]:
    """Every row, from the oldest capability to the newest."""
    return tuple(map(_read_row, items("gputopo_arch")))


def find(capability: str | int | tuple[int, int]) -> Architecture | None:
    """The row for "9.0", "sm_90", 90 or (9, 0), or None if the table lacks that capability."""
    if isinstance(capability, tuple):
        capability = "{}.{}".format(*capability)
    if isinstance(capability, str):
        parsed = lib.gputopo_arch_parse(capability)
        if parsed < 0:
            raise Error(errno.EINVAL, f'"{capability}" is not a compute capability, like "9.0"')
        capability = parsed
    row = lib.gputopo_arch_find(capability)
    return _read_row(row) if row else None
