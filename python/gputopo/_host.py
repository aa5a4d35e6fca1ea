# SPDX-License-Identifier: Apache-2.0
"""The host side of a topology: CPUs, sockets, caches and NUMA nodes."""

from __future__ import annotations

from . import _declarations as c
from ._library import Record, items, lib, number, read_set
from ._part import Machine, Part


class Caches(Record):
    """The size in bytes of one CPU cache of each level."""

    l1d: int | None
    l2: int | None
    l3: int | None


def caches_of(topology: Machine, cpus: int | None) -> Caches:
    """The caches of the CPUs in a struct gputopo_set."""
    if not cpus:
        return Caches(l1d=None, l2=None, l3=None)
    return Caches(
        l1d=number(lib.gputopo_cache_size(topology, cpus, c.GPUTOPO_GROUP_L1D)),
        l2=number(lib.gputopo_cache_size(topology, cpus, c.GPUTOPO_GROUP_L2)),
        l3=number(lib.gputopo_cache_size(topology, cpus, c.GPUTOPO_GROUP_L3)),
    )


class Host(Part):
    """The machine as a whole."""

    @property
    def name(self) -> str | None:
        name: str | None = lib.gputopo_host_name(self)
        return name

    @property
    def cpu_model(self) -> str | None:
        model: str | None = lib.gputopo_host_cpu_model(self)
        return model

    @property
    def cpus(self) -> frozenset[int] | None:
        """The CPUs that are online."""
        return read_set(lib.gputopo_host_cpus(self))

    @property
    def allowed_cpus(self) -> frozenset[int] | None:
        """The CPUs that this process could use when the topology was loaded."""
        return read_set(lib.gputopo_host_allowed_cpus(self))

    @property
    def allowed_nodes(self) -> frozenset[int] | None:
        """The nodes whose memory this process could use when the topology was loaded."""
        return read_set(lib.gputopo_host_allowed_nodes(self))

    @property
    def page_size(self) -> int | None:
        return number(lib.gputopo_host_page_size(self))

    @property
    def huge_page_size(self) -> int | None:
        """The size of a transparent huge page."""
        return number(lib.gputopo_host_huge_page_size(self))

    @property
    def caches(self) -> Caches:
        return caches_of(self._topology, lib.gputopo_host_cpus(self))

    @property
    def gpu_count(self) -> int | None:
        """The number of the machine's GPUs, in any state."""
        if not lib.gputopo_host_source(self, c.GPUTOPO_HOST_GPUS):
            return None
        count: int = lib.gputopo_gpu_count(self)
        return count

    @property
    def driver_version(self) -> str | None:
        """The version of the GPUs' kernel module."""
        version: str | None = lib.gputopo_host_driver_version(self)
        return version

    def __repr__(self) -> str:
        return f"<Host {self.cpu_model}>"


class Socket(Part):
    """One processor package."""

    @property
    def id(self) -> int | None:
        return number(lib.gputopo_group_id(self))

    @property
    def cpus(self) -> frozenset[int] | None:
        return read_set(lib.gputopo_group_cpus(self))

    @property
    def cores(self) -> int | None:
        """The number of its cores."""
        return number(lib.gputopo_core_count(self._topology, lib.gputopo_group_cpus(self)))

    @property
    def caches(self) -> Caches:
        return caches_of(self._topology, lib.gputopo_group_cpus(self))

    def __repr__(self) -> str:
        return f"<Socket {self.id}>"


class Node(Part):
    """A NUMA node."""

    @property
    def id(self) -> int:
        """The kernel's number for it. These have gaps, so an id is not an index."""
        return int(lib.gputopo_node_id(self))

    @property
    def kind(self) -> str | None:
        """One of "cpu", "gpu-memory", "memory" and "empty"."""
        return c.NODE_KINDS.get(lib.gputopo_node_get_kind(self))

    @property
    def cpus(self) -> frozenset[int] | None:
        return read_set(lib.gputopo_node_cpus(self))

    @property
    def memory(self) -> int | None:
        """The size of its memory."""
        return number(lib.gputopo_node_memory(self))

    @property
    def free_memory(self) -> int | None:
        """The bytes that are unused at this moment. It is unknown for another machine."""
        return number(lib.gputopo_node_free_memory(self._topology, self.id))

    @property
    def distances(self) -> dict[int, int | None] | None:
        """The firmware's distance to each node, by id. A node's distance to itself is 10."""
        if lib.gputopo_node_distance(self, self) < 0:
            return None
        return {
            lib.gputopo_node_id(other): number(lib.gputopo_node_distance(self, other))
            for other in items("gputopo_node", self._topology)
        }

    def __repr__(self) -> str:
        return f"<Node {self.id}>"
