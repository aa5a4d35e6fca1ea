# SPDX-License-Identifier: Apache-2.0
"""A topology of the C library, and what its parts share."""

from __future__ import annotations

import ctypes

from . import _declarations as c
from ._source import Source


class Machine:
    """A struct gputopo_topology, which lives as long as `owner`."""

    def __init__(self, source: Source, address: int, owner: object) -> None:
        self._source = source
        self._as_parameter_ = ctypes.c_void_p(address)
        self._owner = owner

    def __reduce__(self) -> tuple[object, ...]:
        without_cuda = Source(**vars(self._source))
        without_cuda.flags &= ~c.GPUTOPO_LOAD_CUDA
        return type(self), (without_cuda,)


class Part:
    """An object that a topology owns. It keeps that topology alive."""

    def __init__(self, topology: Machine, pointer: int) -> None:
        self._topology = topology
        self._as_parameter_ = ctypes.c_void_p(pointer)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other._address == self._address

    def __hash__(self) -> int:
        return hash(self._address)

    def __reduce__(self) -> str | tuple[object, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled, but its topology can")

    @property
    def _address(self) -> int | None:
        return self._as_parameter_.value
