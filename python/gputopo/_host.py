# SPDX-License-Identifier: Apache-2.0
"""The host side of a topology: CPUs, sockets, caches and NUMA nodes."""

from __future__ import annotations

from . import _declarations as c
from ._library import Record, fact, items, lib, number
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

    name: str | None = fact("const char *gputopo_host_name")
    cpu_model: str | None = fact("const char *gputopo_host_cpu_model")
    cpus: frozenset[int] | None = fact(
        "const struct gputopo_set *gputopo_host_cpus", "The CPUs that are online."
    )
    allowed_cpus: frozenset[int] | None = fact(
        "const struct gputopo_set *gputopo_host_allowed_cpus",
        "The CPUs that this process could use when the topology was loaded.",
    )
    allowed_nodes: frozenset[int] | None = fact(
        "const struct gputopo_set *gputopo_host_allowed_nodes",
        "The nodes whose memory this process could use when the topology was loaded.",
    )
    page_size: int | None = fact("int64_t gputopo_host_page_size")
    huge_page_size: int | None = fact(
        "int64_t gputopo_host_huge_page_size", "The size of a transparent huge page."
    )
    driver_version: str | None = fact(
        "const char *gputopo_host_driver_version", "The version of the GPUs' kernel module."
    )

    @property
    def caches(self) -> Caches:
        return caches_of(self._topology, lib.gputopo_host_cpus(self))

    @property
    def gpu_count(self) -> int | None:
        """The number of the machine's GPUs, in any state."""
        is_known = lib.gputopo_host_source(self, c.GPUTOPO_HOST_GPUS)
        return len(items("gputopo_gpu", self)) if is_known else None

    def __repr__(self) -> str:
        return f"<Host {self.cpu_model}>"


class Socket(Part):
    """One processor package."""

    id: int | None = fact("int gputopo_group_id")
    cpus: frozenset[int] | None = fact("const struct gputopo_set *gputopo_group_cpus")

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

    id: int = fact(
        "int gputopo_node_id",
        "The kernel's number for it. These have gaps, so an id is not an index.",
    )
    cpus: frozenset[int] | None = fact("const struct gputopo_set *gputopo_node_cpus")
    memory: int | None = fact("int64_t gputopo_node_memory", "The size of its memory.")

    @property
    def kind(self) -> str | None:
        """One of "cpu", "gpu-memory", "memory" and "empty"."""
        return c.NODE_KINDS.get(lib.gputopo_node_get_kind(self))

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
