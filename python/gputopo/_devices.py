# SPDX-License-Identifier: Apache-2.0
"""GPUs, NICs and disks, and the paths between them."""

from __future__ import annotations

import ctypes
import errno

from . import _declarations as c
from ._errors import Error
from ._host import Caches, caches_of
from ._library import Record, call_with_error, fact, flag, items, lib, number, text
from ._part import Machine, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._memory import Memory


class Path(Record):
    """The best way from one device to another."""

    #: What `gputopo matrix` shows: "NV18" if there are NVLinks, and otherwise `pcie_class`.
    class_: str | None
    #: "X", "PIX", "PXB", "PHB", "NODE" or "SYS".
    pcie_class: str | None
    #: The number of NVLinks. It is 0 too where the topology was loaded without them.
    nvlinks: int
    hops: int | None
    #: Bytes a second over the narrowest link, in one direction.
    bandwidth: int | None


class MemoryNode(Record):
    """A GPU's own memory, where it is a NUMA node."""

    id: int
    online: bool | None
    size: int | None


class MigInstance(Record):
    """A slice of a GPU."""

    uuid: str | None
    sm_count: int | None
    memory: int | None


class Device(Part):
    """Something on the PCI bus."""

    #: Its struct gputopo_pci.
    _function: int
    name: str | None

    @property
    def pci(self) -> str:
        """The PCI address as sysfs spells it, such as "0000:1a:00.0"."""
        return str(lib.gputopo_pci_address(self._function))

    @property
    def numa_node(self) -> int | None:
        """The id of the nearest node of the host."""
        return number(lib.gputopo_pci_numa_node(self._function))

    def path_to(self, other: Device) -> Path:
        """The path to another device of the same topology."""
        if other._topology is not self._topology:
            raise Error(errno.EINVAL, f"{other!r} belongs to another topology")
        path = lib.gputopo_path_between(self._function, other._function)
        return Path(
            class_=text(path.name) or None,
            pcie_class=lib.gputopo_path_class_name(path.pcie_class),
            nvlinks=path.nvlinks,
            hops=number(path.hops),
            bandwidth=number(path.bandwidth),
        )

    def __str__(self) -> str:
        return self.name or self.pci

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


def _status(member: str, read: Callable[[Any], object], doc: str) -> Any:
    """A property that is a member of struct gputopo_nic_status."""
    return property(lambda nic: read(getattr(lib.gputopo_nic_get_status(nic), member)), doc=doc)


class Nic(Device):
    """An RDMA device or an Ethernet interface. `str(nic)` is its name, or else its address."""

    _function: int = fact("const struct gputopo_pci *gputopo_nic_pci")
    name: str | None = fact("const char *gputopo_nic_name")
    rdma: bool = fact("bool gputopo_nic_is_rdma")
    cpus: frozenset[int] | None = fact(
        "const struct gputopo_set *gputopo_nic_cpus", "All the CPUs of its node."
    )
    usable: bool | None = _status("usable", flag, "Whether one of its ports is up.")
    rate: int | None = _status("rate", number, "Bytes a second over its fastest port that is up.")
    netdev: str | None = _status("netdev", text, "The name of its network interface.")
    bond: str | None = _status("bond", text, "The name of the bond that it is a member of.")
    can_open: bool | None = _status(
        "can_open", flag, "Whether this process may open it, if it is an RDMA device."
    )
    standing: str | None = _status(
        "standing_name", text, 'It is "candidate" if GPUs may get this NIC, or else says why not.'
    )

    @property
    def fabric(self) -> str | None:
        """One of "infiniband", "roce", "efa", "slingshot" and "ethernet"."""
        fabric: str | None = lib.gputopo_fabric_name(lib.gputopo_nic_get_fabric(self))
        return fabric

    def __reduce__(self) -> tuple[object, ...]:
        return find_nic, (self._topology, str(self))


class Disk(Device):
    """An NVMe controller. `str(disk)` is its name, or else its address."""

    _function: int = fact("const struct gputopo_pci *gputopo_disk_pci")
    name: str | None = fact("const char *gputopo_disk_name")
    cpus: frozenset[int] | None = fact(
        "const struct gputopo_set *gputopo_disk_cpus", "All the CPUs of its node."
    )

    @property
    def block_devices(self) -> tuple[str, ...]:
        """The names of its namespaces, such as "nvme0n1"."""
        return tuple(items("gputopo_disk_block", self))


class Gpu(Device):
    """A GPU. Its PCI address identifies it; the ordinal and the UUID are other names for it.

    One that was found by the ordinal of a partition stands for that partition in a placement.
    """

    _function: int = fact("const struct gputopo_pci *gputopo_gpu_pci")
    minor: int | None = fact(
        "int gputopo_gpu_minor",
        "The N of /dev/nvidiaN or /dev/dri/renderDN, which is not the ordinal.",
    )
    uuid: str | None = fact("const char *gputopo_gpu_uuid")
    name: str | None = fact("const char *gputopo_gpu_name")
    socket: int | None = fact("int gputopo_gpu_socket")
    cpus: frozenset[int] | None = fact(
        "const struct gputopo_set *gputopo_gpu_cpus",
        "All the CPUs of its node, whether or not this process may use them.",
    )
    sm_count: int | None = fact("int gputopo_gpu_sm_count")
    cores_per_sm: int | None = fact("int gputopo_gpu_cores_per_sm")
    cuda_cores: int | None = fact("int gputopo_gpu_cuda_cores")
    compute_units: int | None = fact(
        "int gputopo_gpu_compute_units",
        "This, `stream_processors`, `gfx` and `partitions` are facts of AMD's GPUs.",
    )
    stream_processors: int | None = fact("int gputopo_gpu_stream_processors")
    gfx: str | None = fact("const char *gputopo_gpu_gfx", 'Its instruction set, such as "gfx90a".')
    memory: int | None = fact(
        "int64_t gputopo_gpu_memory",
        "The size of its memory. For NVIDIA, this and the next three need `cuda=True`.",
    )
    clock_mhz: int | None = fact("int gputopo_gpu_clock_mhz")
    memory_clock_mhz: int | None = fact("int gputopo_gpu_memory_clock_mhz")
    concurrent_managed_access: bool | None = fact(
        "int gputopo_gpu_concurrent_managed_access", read=flag
    )

    def __init__(self, topology: Machine, pointer: int, ordinal: int | None = None) -> None:
        super().__init__(topology, pointer)
        self._later_ordinal = ordinal if ordinal != lib.gputopo_gpu_ordinal(self) else None

    @property
    def _device_name(self) -> str:
        """A name for the planner. An address would mean the first partition."""
        return self.pci if self._later_ordinal is None else str(self._later_ordinal)

    @property
    def vendor(self) -> str:
        """Either "nvidia" or "amd"."""
        return str(lib.gputopo_vendor_name(lib.gputopo_gpu_get_vendor(self)))

    @property
    def ordinal(self) -> int | None:
        """The number that CUDA or HIP gives it in this process. For a partitioned GPU, it is the
        one by which it was found, or else the first."""
        if self._later_ordinal is not None:
            return self._later_ordinal
        return number(lib.gputopo_gpu_ordinal(self))

    @property
    def cuda_ordinal(self) -> int | None:
        """The same, but for NVIDIA's GPUs only."""
        return self.ordinal if self.vendor == "nvidia" else None

    @property
    def state(self) -> str:
        """One of "ok", "hidden", "inaccessible", "no-driver", "excluded" and "lost"."""
        return str(lib.gputopo_gpu_state_name(lib.gputopo_gpu_get_state(self)))

    @property
    def cpu_cores(self) -> int | None:
        """The number of cores that hold its CPUs."""
        return number(lib.gputopo_core_count(self._topology, lib.gputopo_gpu_cpus(self)))

    @property
    def caches(self) -> Caches:
        """The caches of its CPUs."""
        return caches_of(self._topology, lib.gputopo_gpu_cpus(self))

    @property
    def compute_capability(self) -> str | None:
        """Such as "9.0"."""
        from .arch import capability_text

        return capability_text(lib.gputopo_gpu_capability(self))

    @property
    def architecture(self) -> str | None:
        """Such as "Hopper". `gputopo.arch` tells more of it."""
        from .arch import find

        row = find(lib.gputopo_gpu_capability(self))
        return row.architecture if row else None

    @property
    def partitions(self) -> int | None:
        """The number of devices that HIP makes of it."""
        return int(lib.gputopo_gpu_partition_count(self)) or None

    @property
    def memory_node(self) -> MemoryNode | None:
        """Its own memory as a NUMA node, as on Grace and POWER9."""
        node = lib.gputopo_gpu_memory_node(self)
        if node < 0:
            return None
        return MemoryNode(
            id=node,
            online=flag(lib.gputopo_gpu_memory_node_online(self)),
            size=number(lib.gputopo_gpu_memory_node_size(self)),
        )

    @property
    def mig_instances(self) -> tuple[MigInstance, ...]:
        """Its MIG instances. They need a load with `nvml=True`."""
        found = map(c.Mig.from_address, items("gputopo_gpu_mig", self))
        return tuple(
            MigInstance(
                uuid=text(mig.uuid), sm_count=number(mig.sm_count), memory=number(mig.memory)
            )
            for mig in found
        )

    @property
    def nvlink_domain(self) -> str | None:
        """GPUs with the same text share an NVLink fabric. It needs a load with `nvml=True`."""
        return text(lib.gputopo_gpu_get_health(self).nvlink_domain)

    @property
    def nics(self) -> tuple[Nic, ...]:
        """The NICs that it should use."""
        return tuple(Nic(self._topology, nic) for nic in items("gputopo_gpu_nic", self))

    @property
    def disks(self) -> tuple[Disk, ...]:
        """Its nearest disks."""
        return tuple(Disk(self._topology, disk) for disk in items("gputopo_gpu_disk", self))

    def allocate(self, size: int, *, touch: bool = False, strict: bool = False) -> memoryview:
        """Zeroed host memory near this GPU, aligned for transparent huge pages.

        It is freed with the last reference to it. With `touch`, all its pages exist on return.
        With `strict`, they may lie on the nearest node only, and a kernel that will not promise
        that is an error.
        """
        from ._memory import allocate

        return allocate(self, size, touch, strict)

    def move_near(self, memory: Memory) -> None:
        """Moves the pages of a buffer, or of a pair of an address and a size, near this GPU."""
        from ._memory import move_near

        move_near(self, memory)

    def __reduce__(self) -> tuple[object, ...]:
        return find_again, (self._topology, self.pci, self._later_ordinal)

    def __str__(self) -> str:
        return self.pci

    def __repr__(self) -> str:
        return f"<Gpu {self.pci} {self.name}>" if self.name else f"<Gpu {self.pci}>"


def find_gpu(topology: Machine, name: str) -> Gpu:
    gpu = ctypes.c_void_p()
    call_with_error(lib.gputopo_gpu_find, topology, name, ctypes.byref(gpu))
    return Gpu(topology, gpu.value or 0, int(name) if name.isdecimal() else None)


def find_again(topology: Machine, pci: str, ordinal: int | None) -> Gpu:
    """Another load may see other devices, so the ordinal counts only if it is still this GPU."""
    gpu = find_gpu(topology, pci)
    if ordinal is not None and lib.gputopo_visible_at(topology, ordinal) == gpu._address:
        return find_gpu(topology, str(ordinal))
    return gpu


def find_nic(topology: Machine, name: str) -> Nic:
    for pointer in items("gputopo_nic", topology):
        nic = Nic(topology, pointer)
        if name in (nic.name, nic.pci):
            return nic
    raise Error(errno.ENODEV, f'there is no NIC "{name}"')
