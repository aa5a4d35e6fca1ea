# SPDX-License-Identifier: Apache-2.0
"""A loaded machine, and what can be asked of it as a whole."""

from __future__ import annotations

import ctypes
import errno

from . import _declarations as c
from ._devices import Disk, Gpu, Nic
from ._errors import Error, PlacementWarning, report
from ._host import Host, Node, Socket
from ._library import call_with_error, check, items, lib, make_set, read_warnings
from ._request import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Union

    from ._part import Part
    from ._placement import Placement
    from ._source import Source

    GpuName = Union[int, str, Gpu]


class Topology:
    """A machine as it was when `gputopo.load()` read it. It never changes, so threads may share it.

    Unpickling one loads it again, without CUDA.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._as_parameter_ = source.load()

    @property
    def is_this_machine(self) -> bool:
        """Whether it may be bound to."""
        return bool(lib.gputopo_is_this_machine(self))

    @property
    def warnings(self) -> tuple[PlacementWarning, ...]:
        """What cost the load a fact."""
        return read_warnings("gputopo_warning", self)

    @property
    def host(self) -> Host:
        return Host(self, self._as_parameter_.address)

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
        """The GPUs that CUDA would show, by ordinal. It is empty if their order is unknown."""
        devices = enumerate(items("gputopo_visible", self))
        return tuple(Gpu(self, gpu, ordinal) for ordinal, gpu in devices)

    @property
    def nics(self) -> tuple[Nic, ...]:
        """The NICs, in PCI order."""
        return tuple(Nic(self, nic) for nic in items("gputopo_nic", self))

    @property
    def disks(self) -> tuple[Disk, ...]:
        """The NVMe controllers, in PCI order."""
        return tuple(Disk(self, disk) for disk in items("gputopo_disk", self))

    def gpu(self, name: GpuName) -> Gpu:
        """The GPU with that ordinal, PCI address, UUID or prefix of one, MIG name or "minor:N"."""
        text = name._device_name if isinstance(name, Gpu) else str(name)
        gpu = ctypes.c_void_p()
        call_with_error(lib.gputopo_gpu_find, self, text, ctypes.byref(gpu))
        return Gpu(self, gpu.value or 0, int(text) if text.isdecimal() else None)

    def nic(self, name: str) -> Nic:
        """The NIC with that name or PCI address."""
        for nic in self.nics:
            if name in (nic.name, nic.pci):
                return nic
        raise Error(errno.ENODEV, f'there is no NIC "{name}"')

    def nearest_gpu(self, cpus: Iterable[int] | None = None) -> Gpu:
        """The visible GPU nearest some CPUs, by default those of the calling thread."""
        gpu = ctypes.c_void_p()
        check(lib.gputopo_gpu_nearest(self, make_set(cpus), ctypes.byref(gpu)), "find a near GPU")
        return Gpu(self, gpu.value or 0)

    def pick(
        self, count: int, *, among: Iterable[GpuName] | None = None, with_gpu: GpuName | None = None
    ) -> tuple[Gpu, ...]:
        """The `count` best-connected GPUs, in PCI order. NVLinks need a load with `nvml=True`.

        They are chosen from `among`, or else from the visible ones, and include `with_gpu`.
        """
        if among is None:
            candidates = [gpu for gpu in self.gpus if gpu.state == "ok"]
        else:
            candidates = list(dict.fromkeys(map(self.gpu, among)))
        required = None if with_gpu is None else self.gpu(with_gpu)
        if not 0 < count <= len(candidates):
            raise Error(errno.EINVAL, f"cannot pick {count} GPUs out of {len(candidates)}")
        if required and required not in candidates:
            raise Error(errno.EINVAL, f"GPU {required} is not among those to pick from")

        if len(candidates) > 1 and not all(gpu._knows_nvlinks for gpu in candidates):
            message = "NVLinks are unknown, so only PCIe counts; a load with nvml=True finds them"
            report([PlacementWarning("nvlink-unknown", message)], strict=False)
        offered = (ctypes.c_void_p * len(candidates))(*(gpu._address for gpu in candidates))
        picked = (ctypes.c_void_p * count)()
        check(lib.gputopo_pick(offered, len(offered), required, picked, count), "pick GPUs")
        return tuple(Gpu(self, gpu or 0) for gpu in picked)

    def place(
        self,
        gpu: GpuName | Iterable[GpuName] | None = None,
        *,
        strict: bool = False,
        **options: object,
    ) -> Placement:
        """Where this process should run, as `gputopo run` would decide. It binds nothing.

        With `gpu`, it is for a process that has chosen that GPU, or those GPUs.
        `options` are those of `gputopo plan`, such as `no_smt=True` or `mem="bind"`.
        """
        request = Request(self, {"keep_policy": True, "gpu": gpu, **options}, is_for_self=True)
        return self._answer(request, strict)[0]

    def plan(self, *, strict: bool = False, **options: object) -> list[Placement]:
        """A placement for each rank of a job, as `gputopo plan` gives them, with its options."""
        return self._answer(Request(self, options, is_for_self=False), strict)

    def _answer(self, request: Request, strict: bool) -> list[Placement]:
        from ._placement import read_plan

        plan = request.plan()
        report(read_warnings("gputopo_plan_warning", plan), strict)
        return read_plan(request, plan)

    def _check_owns(self, part: Part) -> None:
        if part._topology is not self:
            raise Error(errno.EINVAL, f"{part!r} belongs to another topology")

    def __reduce__(self) -> tuple[object, ...]:
        return Topology, (self._source.without_cuda(),)

    def __repr__(self) -> str:
        return f"<Topology of {self._source.path or 'this machine'}>"
