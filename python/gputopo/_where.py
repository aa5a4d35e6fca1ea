# SPDX-License-Identifier: Apache-2.0
"""Where this process is now."""

from __future__ import annotations

from . import _declarations as c
from ._library import Owned, Record, lib, number, read_set, set_text, text
from ._part import Machine
from ._placement import Placement, read_row
from ._plan import Request
from ._source import Source
from ._topology import Topology


class Place(Record):
    """What `gputopo where` says, as read back from the kernel."""

    host: str
    #: Its rank on this machine.
    rank: int
    #: The PCI addresses of the GPUs that it was bound to. Without a binding, the one GPU is the
    #: device `rank mod count`, which most programs take.
    gpus: tuple[str, ...]
    ordinals: tuple[int | None, ...]
    #: The CPUs that any of its threads may use.
    cpus: frozenset[int] | None
    #: The calling thread's policy, or "default".
    mem_policy: str
    mem_nodes: frozenset[int] | None
    #: One of "local", "remote", "unbound" and "unknown".
    verdict: str
    #: What `gputopo run` would give. It is None under GPUTOPO_DISABLE=1.
    planned: Placement | None

    def as_dict(self) -> dict[str, object]:
        """The keys and values of `gputopo where --json`, for a log."""
        return {
            "host": self.host,
            "rank": self.rank,
            "gpus": list(self.gpus),
            "cpus": set_text(self.cpus),
            "mem_policy": self.mem_policy,
            "mem_nodes": set_text(self.mem_nodes),
            "verdict": self.verdict,
            "planned": self.planned and _row_as_dict(self.planned),
        }


def _row_as_dict(placement: Placement) -> dict[str, object]:
    return {
        "rank": placement.rank,
        "gpus": list(map(str, placement._gpus)),
        "cpus": set_text(placement.cpus),
        "exclusive": placement.exclusive,
        "threads": placement.threads,
        "mem_policy": placement.mem_policy,
        "mem_nodes": set_text(placement.mem_nodes),
        "nics": list(map(str, placement._nics)),
        "env": placement.env,
        "exports": placement.exports,
    }


def _read_planned(source: Source, place: c.Place, owner: Owned) -> Placement | None:
    if not place.planned:
        return None
    machine = Machine(source, place.topology, owner)
    request = Request(machine, {"for-command": "yes"}, is_for_self=True)
    planned = read_row(request, 0, place.planned, warnings=(), notes=())
    planned._load_whole = lambda: Topology(source)
    return planned


def where() -> Place:
    """Where this process's threads are now, and whether that is near its GPU."""
    source = Source.for_rank({})
    record = Owned(lib.gputopo_place_free)
    source.call(lib.gputopo_where_with, source.plan_options({}, None), record.slot)
    place = c.Place.from_address(record.address)
    gpus = [place.gpus[index] for index in range(place.gpu_count)]
    policy = c.MEMORY_POLICIES[place.memory_policy]
    return Place(
        host=text(place.host),
        rank=place.rank,
        gpus=tuple(lib.gputopo_pci_address(lib.gputopo_gpu_pci(gpu)) for gpu in gpus),
        ordinals=tuple(number(place.ordinals[index]) for index in range(len(gpus))),
        cpus=read_set(place.cpus),
        mem_policy="default" if policy == "none" else policy,
        mem_nodes=read_set(place.memory_nodes),
        verdict=lib.gputopo_verdict_name(place.verdict),
        planned=_read_planned(source, place, record),
    )
