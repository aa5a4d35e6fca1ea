# SPDX-License-Identifier: Apache-2.0
"""One rank's row of a plan, as plain data that can be split, pickled and bound to."""

from __future__ import annotations

import errno
import os
import sys

from . import _declarations as c
from ._binding import Change
from ._devices import Gpu, Nic, find_again, find_nic
from ._errors import Error, PlacementWarning, enforce, report
from ._library import Owned, check, flag, lib, make_set, number, read_set, read_warnings, set_text
from ._plan import WORDS, Request, Variables, read_variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ._part import Machine
    from ._topology import Topology


class Placement:
    """Where one process should run. `Topology.place()` and `Topology.plan()` make these."""

    rank: int = 0
    #: CUDA's numbers for its GPUs, in the process that planned.
    ordinals: tuple[int | None, ...] = ()
    cpus: frozenset[int] | None = None
    #: How many threads it should run: one for each core, or fewer if it shares them or has a quota.
    threads: int | None = None
    #: Whether no other rank, and no process on another GPU, gets its cores.
    exclusive: bool = False
    #: One of "preferred", "bind", "interleave", "host" and "none".
    mem_policy: str = "none"
    mem_nodes: frozenset[int] | None = None
    #: Why the plan is not what was asked for.
    warnings: tuple[PlacementWarning, ...] = ()
    #: Decisions that are right, but may surprise.
    notes: tuple[PlacementWarning, ...] = ()

    _machine: Machine | None = None
    _gpus: tuple[Gpu, ...] = ()
    _nics: tuple[Nic, ...] = ()
    _variables = Variables([])
    #: `gputopo.bind()` reads only what a rank needs, and most programs ask for no more.
    _load_whole: Callable[[], Machine] | None = None

    def _complete(self) -> None:
        if self._load_whole is None:
            return
        whole = self._load_whole()
        self._gpus = tuple(find_again(whole, gpu.pci, gpu._later_ordinal) for gpu in self._gpus)
        self._nics = tuple(find_nic(whole, str(nic)) for nic in self._nics)
        self._machine = whole
        self._load_whole = None

    @property
    def topology(self) -> Topology:
        """The machine that it was planned for."""
        self._complete()
        return self._machine  # type: ignore[return-value]

    @property
    def gpus(self) -> tuple[Gpu, ...]:
        self._complete()
        return self._gpus

    @property
    def nics(self) -> tuple[Nic, ...]:
        self._complete()
        return self._nics

    @property
    def memory_nodes(self) -> frozenset[int] | None:
        """The nodes that its memory should come from. It is another name for `mem_nodes`."""
        return self.mem_nodes

    @property
    def cores(self) -> tuple[frozenset[int], ...] | None:
        """Its CPUs, as one set for each core."""
        if self.threads is None:
            return None
        count = self._core_count()
        return tuple(self._cpus_of_part(index, count) for index in range(count))

    @property
    def env(self) -> dict[str, str]:
        """The variables that the options `visible` and `set_env` ask for."""
        return self._variables.of_kind(c.GPUTOPO_VARIABLE_ASKED)

    @property
    def exports(self) -> dict[str, str]:
        """The variables that `gputopo run` always sets, such as GPUTOPO_GPU."""
        return self._variables.of_kind(c.GPUTOPO_VARIABLE_ALWAYS)

    def environ(self, *words: str) -> dict[str, str]:
        """`env`, and the variables for these words of `set_env`, such as "threads" and "ucx".

        A variable that the user has set already is left out. This does not change `os.environ`.
        """
        variables = self.env
        for word in words:
            if word not in WORDS:
                raise Error(errno.EINVAL, f'"{word}" is not one of {", ".join(WORDS)}')
            found, warnings = self._variables.for_word(word)
            variables.update(found)
            report(warnings)
        return variables

    def split(self, count: int) -> list[Placement]:
        """That many placements with disjoint cores. It fails if there are fewer cores."""
        cores = self._core_count()
        if not 0 < count <= cores:
            raise Error(errno.ERANGE, f"cannot split {cores} cores into {count} parts")
        return [self._part(index, count) for index in range(count)]

    def bind(
        self, *, strict: bool = False, thread: bool = False, spare_pinned: bool = False
    ) -> Binding:
        """Binds this process at once, and puts `env` and `exports` into `os.environ`.

        Use the result in a `with` statement to undo all that at the end of the block.
        `thread` binds the calling thread alone, and sets no variable.
        `spare_pinned` leaves alone the threads that have fewer CPUs than the calling one.
        `strict` raises the first warning, and leaves the process as it was.
        Under GPUTOPO_DISABLE=1, nothing changes.
        """
        flags = c.GPUTOPO_BIND_THREAD if thread else 0
        if spare_pinned:
            flags |= c.GPUTOPO_BIND_SPARE_PINNED
        if strict:
            enforce(self.warnings)
        binding = Binding(self, flags)
        own_warnings = binding.warnings[len(self.warnings):]
        try:
            if strict:
                enforce(own_warnings)
            report(own_warnings)
        except PlacementWarning:
            binding.restore()
            raise
        return binding

    def worker_init(self, worker_id: int, workers: int | None = None) -> None:
        """Binds one worker of a pool to its own part of the cores. It suits `worker_init_fn`.

        Inside a worker of PyTorch's DataLoader, the number of workers need not be given. Where
        there are more workers than cores, neighbouring workers share one.
        """
        if workers is None:
            workers = _data_loader_workers()
        if not 0 <= worker_id < workers:
            raise Error(errno.EINVAL, f"there is no worker {worker_id} among {workers}")

        part = self
        if self.threads is None:
            message = "which CPUs share a core is unknown, so the workers share all of them"
            report([PlacementWarning("cores-unknown", message)])
        else:
            count = min(workers, self._core_count())
            part = self._part(worker_id * count // workers, count)

        # Every worker would repeat the other warnings, which the parent has seen.
        own_warnings = Binding(part, 0).warnings[len(self.warnings):]
        report([warning for warning in own_warnings if warning.code == "bind-failed"])

    def _core_count(self) -> int:
        count = lib.gputopo_core_count(self._machine, make_set(self.cpus)) if self._machine else -1
        if count < 0:
            raise Error(errno.ENODATA, "cannot split the CPUs: which share a core is unknown")
        return int(count)

    def _cpus_of_part(self, index: int, count: int) -> frozenset[int]:
        part = Owned(lib.gputopo_set_free)
        status = lib.gputopo_cpus_part(self._machine, make_set(self.cpus), index, count, part.slot)
        check(status, "split the CPUs")
        return read_set(part) or frozenset()

    def _part(self, index: int, count: int) -> Placement:
        part = Placement()
        vars(part).update(vars(self))
        part.cpus = self._cpus_of_part(index, count)

        # A rank may have fewer threads than cores. Its parts keep that proportion.
        part.threads = max(1, (self.threads or 1) * part._core_count() // self._core_count())
        part._variables = self._variables.replacing(
            OMP_NUM_THREADS=str(part.threads), GPUTOPO_CPUS=set_text(part.cpus) or ""
        )
        return part

    def __getstate__(self) -> dict[str, object]:
        self._complete()
        return vars(self)

    def __repr__(self) -> str:
        gpus = ",".join(map(str, self._gpus)) or "none"
        return f"<Placement of rank {self.rank}: GPU {gpus}, CPUs {set_text(self.cpus)}>"


class Binding:
    """What a bind did, as read back from the kernel. Dropping it leaves the process bound."""

    #: What was asked for.
    placement: Placement
    #: The CPUs that the calling thread has.
    cpus: frozenset[int]
    #: The policy that was set, or "none". "host" reads back as "bind".
    mem_policy: str = "none"
    mem_nodes: frozenset[int] | None = None
    #: Whether it now runs and allocates near its GPUs. None without a GPU whose node is known.
    is_near: bool | None = None
    #: The placement's warnings, and then those of binding itself.
    warnings: tuple[PlacementWarning, ...]

    _change: Change | None = None

    def __init__(self, placement: Placement, flags: int) -> None:
        self.placement = placement
        self.warnings = placement.warnings
        if placement._machine is None:
            self.cpus = frozenset(os.sched_getaffinity(0))
            return
        if lib.gputopo_settings_disabled(None):
            flags |= c.GPUTOPO_BIND_DRY
        self._change = Change(self, placement, flags)
        outcomes = [c.Binding.from_address(record.address) for record in self._change.records]
        self.cpus = read_set(outcomes[0].cpus) or frozenset()
        self.is_near = flag(outcomes[0].is_near)
        self.mem_policy = c.MEMORY_POLICIES[outcomes[-1].memory_policy]
        self.mem_nodes = read_set(outcomes[-1].memory_nodes)
        for record in self._change.records:
            self.warnings += read_warnings("gputopo_binding_warning", record)

    def restore(self) -> None:
        """Gives back the old CPUs, memory policy and variables. A second call does nothing."""
        if self._change:
            self._change.restore()

    def __enter__(self) -> Binding:
        if not self._change:
            return self
        self._change.enter(self.cpus)

        # The mask tells a child its number of threads, but nothing replaces the other variables.
        lost = ", ".join(sorted(self.placement.env.keys() - {"OMP_NUM_THREADS"}))
        if lost and self._change.overlaps:
            message = f"another thread's block is open, so neither sets {lost}; use environ()"
            report([PlacementWarning("env-not-set", message)])
        return self

    def __exit__(self, *exception: object) -> None:
        self.restore()

    def __repr__(self) -> str:
        return f"<Binding to {self.placement!r}, is_near={self.is_near}>"


def _data_loader_workers() -> int:
    data = sys.modules.get("torch.utils.data")
    worker = data.get_worker_info() if data else None
    if worker is None:
        raise Error(errno.EINVAL, "outside a DataLoader, worker_init needs the number of workers")
    return int(worker.num_workers)


def read_row(
    request: Request,
    index: int,
    pointer: int,
    warnings: tuple[PlacementWarning, ...],
    notes: tuple[PlacementWarning, ...],
) -> Placement:
    """Copies a struct gputopo_rank."""
    machine = request.machine
    row = c.Rank.from_address(pointer)
    placement = Placement()
    placement.rank = row.rank
    placement.ordinals = tuple(number(row.ordinals[i]) for i in range(row.gpu_count))
    placement.cpus = read_set(row.cpus)
    placement.threads = number(row.threads)
    placement.exclusive = row.exclusive
    placement.mem_policy = c.MEMORY_POLICIES[row.memory_policy]
    placement.mem_nodes = read_set(row.memory_nodes)
    placement.warnings = warnings
    placement.notes = notes
    placement._machine = machine
    placement._gpus = tuple(
        Gpu(machine, row.gpus[i], ordinal) for i, ordinal in enumerate(placement.ordinals)
    )
    placement._nics = tuple(Nic(machine, row.nics[i]) for i in range(row.nic_count))
    placement._variables = Variables(read_variables(row), request, index)
    return placement
