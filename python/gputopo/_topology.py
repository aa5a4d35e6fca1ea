# SPDX-License-Identifier: Apache-2.0
"""A loaded machine, and what can be asked of it as a whole."""

from __future__ import annotations

import ctypes
import errno

from . import _declarations as c
from ._devices import Disk, Gpu, Nic, find_gpu, find_nic
from ._errors import Error, PlacementWarning, enforce, report
from ._host import Host, Node, Socket
from ._library import call_with_error, check, fact, items, lib, make_set, read_warnings
from ._options import as_text, device_name, from_keywords, refuse_others
from ._part import Machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from typing_extensions import Unpack

    from ._keywords import Device, Devices, PlanOptions
    from ._placement import Placement
    from ._source import Source

# These say which GPU has which ordinal.
_NUMBERING = (
    "CUDA_DEVICE_ORDER",
    "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "HIP_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
)


def _numbering(source: Source) -> list[str | None]:
    return [source.environment().get(name) for name in _NUMBERING]


class Topology(Machine):
    """A machine as it was when `gputopo.load()` read it. It never changes, so threads may share it.

    Unpickling one loads it again, without CUDA.
    """

    is_this_machine: bool = fact("bool gputopo_is_this_machine", "Whether it may be bound to.")

    def __init__(self, source: Source) -> None:
        self._numbering = _numbering(source)
        topology = source.load()
        super().__init__(source, topology.address, topology)

    @property
    def warnings(self) -> tuple[PlacementWarning, ...]:
        """What cost the load a fact."""
        return read_warnings("gputopo_warning", self)

    @property
    def host(self) -> Host:
        return Host(self, self._as_parameter_.value or 0)

    @property
    def sockets(self) -> tuple[Socket, ...]:
        groups = items("gputopo_group", self, c.GPUTOPO_GROUP_SOCKET)
        return tuple(Socket(self, group) for group in groups)

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The NUMA nodes, by id."""
        return tuple(Node(self, node) for node in items("gputopo_node", self))

    @property
    def gpus(self) -> tuple[Gpu, ...]:
        """Every GPU in any state, in PCI order."""
        return tuple(Gpu(self, gpu) for gpu in items("gputopo_gpu", self))

    @property
    def visible(self) -> tuple[Gpu, ...]:
        """The GPUs that CUDA would show, by ordinal. It raises if their order is unknown."""
        devices = items("gputopo_visible", self)
        if not devices and any(gpu.state == "ok" for gpu in self.gpus):
            causes = [one.message for one in self.warnings if one.code == "order-unknown"]
            cause = causes[0] if causes else "which GPU has which ordinal is unknown"
            raise Error(errno.ENODATA, f"{cause}; load(cuda=True) asks CUDA")
        return tuple(Gpu(self, gpu, ordinal) for ordinal, gpu in enumerate(devices))

    @property
    def nics(self) -> tuple[Nic, ...]:
        """The NICs, in PCI order."""
        return tuple(Nic(self, nic) for nic in items("gputopo_nic", self))

    @property
    def disks(self) -> tuple[Disk, ...]:
        """The NVMe controllers, in PCI order."""
        return tuple(Disk(self, disk) for disk in items("gputopo_disk", self))

    def gpu(self, name: Device) -> Gpu:
        """The GPU with that ordinal, PCI address, UUID or prefix of one, MIG name or "minor:N"."""
        return find_gpu(self, device_name(name))

    def nic(self, name: str) -> Nic:
        """The NIC with that name or PCI address."""
        return find_nic(self, name)

    def nearest_gpu(self, cpus: Iterable[int] | None = None) -> Gpu:
        """The visible GPU nearest some CPUs, by default those of the calling thread."""
        gpu = ctypes.c_void_p()
        check(lib.gputopo_gpu_nearest(self, make_set(cpus), ctypes.byref(gpu)), "find a near GPU")
        return Gpu(self, gpu.value or 0)

    def pick(
        self, count: int, *, among: Devices | None = None, with_gpu: Device | None = None
    ) -> tuple[Gpu, ...]:
        """The `count` best-connected GPUs, in PCI order. NVLinks need a load with `nvml=True`.

        They are chosen from `among`, or else from the visible ones, and include `with_gpu`.
        """
        names = [None if name is None else as_text(name) for name in (among, with_gpu)]
        picked = (ctypes.c_void_p * min(max(count, 0), len(self.gpus)))()
        if call_with_error(lib.gputopo_pick_named, self, *names, picked, count):
            message = "NVLinks are unknown, so only PCIe counts; a load with nvml=True finds them"
            report([PlacementWarning("nvlink-unknown", message)])
        return tuple(Gpu(self, gpu or 0) for gpu in picked)

    def place(
        self, gpu: Devices | None = None, *, strict: bool = False, **options: Unpack[PlanOptions]
    ) -> Placement:
        """Where this process should run, as `gputopo run` would decide. It binds nothing.

        With `gpu`, it is for a process that has chosen that GPU, or those GPUs. An ordinal means
        what it would mean to CUDA now. `options` are those of `gputopo plan`, such as `mem="bind"`.
        """
        from ._plan import own_options

        return self._answer(own_options(gpu, options), strict, is_for_self=True)[0]

    def plan(
        self, *, gpu: Devices | None = None, strict: bool = False, **options: Unpack[PlanOptions]
    ) -> list[Placement]:
        """A placement for each rank of a job, as `gputopo plan` gives them, with its options."""
        return self._answer(from_keywords({"gpu": gpu, **options}), strict, is_for_self=False)

    def _answer(self, values: dict[str, str], strict: bool, is_for_self: bool) -> list[Placement]:
        from ._placement import read_row
        from ._plan import Request

        refuse_others(values, are_for_plan=True)
        is_stale = self.is_this_machine and self._numbering != _numbering(self._source)
        request = Request(Topology(self._source) if is_stale else self, values, is_for_self)
        plan = request.plan({})
        warnings = read_warnings("gputopo_plan_warning", plan)
        notes = read_warnings("gputopo_plan_note", plan)
        if strict:
            enforce(warnings)
        report(warnings)
        rows = enumerate(items("gputopo_plan_rank", plan))
        return [read_row(request, index, row, warnings, notes) for index, row in rows]

    def __repr__(self) -> str:
        return f"<Topology of {self._source.path or 'this machine'}>"
