# SPDX-License-Identifier: Apache-2.0
"""Changing this process's CPUs, memory policy and variables, and undoing that.

A child inherits the CPUs and the policy of the thread that starts it. So a thread in a `with` block
must not be moved by another thread's binding, nor by the end of that.
"""

from __future__ import annotations

import _thread
import ctypes
import errno
import os
import sys
from _weakref import ref

from . import _declarations as c
from ._errors import Error
from ._library import Owned, call_with_error, check, lib, make_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ._placement import Placement

_lock = _thread.allocate_lock()
#: The changes that can still be undone, from the oldest to the newest.
_changes: list[Change] = []


def _forget_other_threads() -> None:
    global _lock
    _lock = _thread.allocate_lock()
    _changes[:] = [change for change in _changes if change.is_own]


os.register_at_fork(after_in_child=_forget_other_threads)


def _is_other_block_open() -> bool:
    return any(change.is_open_block and not change.is_own for change in _changes)


def _swap_variables(variables: Mapping[str, str | None]) -> dict[str, str | None]:
    """Puts them into the environment, and returns the values that they had."""
    old_values = {name: os.environ.get(name) for name in variables}
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    return old_values


def _fit_torch(threads: int | None, old_variables: Mapping[str, str | None]) -> int | None:
    """PyTorch counts its threads when it is imported. Returns the count that this replaces."""
    torch = sys.modules.get("torch")
    is_users = "OMP_NUM_THREADS" in os.environ and "OMP_NUM_THREADS" not in old_variables
    if not torch or not hasattr(torch, "set_num_threads") or not threads or is_users:
        return None

    # A smaller count is the program's own choice, unless it came from an earlier binding.
    count = int(torch.get_num_threads())
    if count < threads and str(count) != old_variables.get("OMP_NUM_THREADS"):
        return None
    torch.set_num_threads(threads)
    return count


def _bind(placement: Placement, flags: int, *, cpus: bool, memory: bool) -> Owned:
    """A new struct gputopo_binding. A placement may be split or unpickled, so it has no C row."""
    cpu_set = make_set(placement.cpus if cpus else None)
    node_set = make_set(placement.mem_nodes if memory else None)
    gpus = [gpu._address for gpu in placement._gpus]
    row = c.Rank(
        gpus=(ctypes.c_void_p * len(gpus))(*gpus),
        gpu_count=len(gpus),
        cpus=cpu_set.address,
        memory_policy=c.MEMORY_POLICIES.index(placement.mem_policy),
        memory_nodes=node_set.address,
    )
    record = Owned(lib.gputopo_binding_free)
    flags |= c.GPUTOPO_BIND_BEST_EFFORT
    call_with_error(lib.gputopo_bind, placement._machine, ctypes.byref(row), flags, record.slot)
    return record


class Change:
    """One binding, in two layers: what is the calling thread's own, and what all threads share."""

    def __init__(self, owner: object, placement: Placement, flags: int) -> None:
        self._owner = ref(owner)
        self._thread = _thread.get_ident()
        self._is_block = False
        self._has_ended = False
        self._shared: Owned | None = None
        self._old_variables: dict[str, str | None] = {}
        self._old_torch_threads: int | None = None
        self._variables = placement._variables.all()
        #: Whether the variables are left out, since another thread's block needs other values.
        self.overlaps = False
        with _lock:
            _changes[:] = [change for change in _changes if change._has_ended or change._owner()]
            self._apply(placement, flags)

        #: A struct gputopo_binding for each layer. The first set the CPUs, the last the memory.
        self.records = [record for record in (self._shared, self._own) if record]

    def _apply(self, placement: Placement, flags: int) -> None:
        is_for_thread = bool(flags & (c.GPUTOPO_BIND_THREAD | c.GPUTOPO_BIND_DRY))
        is_alone = is_for_thread or _is_other_block_open()
        self._own = _bind(placement, flags | c.GPUTOPO_BIND_THREAD, cpus=is_alone, memory=True)
        if not is_alone:
            self._shared = _bind(placement, flags, cpus=True, memory=False)
            variables = {name: value for name, value, _ in self._variables}
            self._old_variables = _swap_variables(variables)
            self._old_torch_threads = _fit_torch(placement.threads, self._old_variables)
        if not is_for_thread:
            _changes.append(self)
        if is_alone and not is_for_thread:
            self._withdraw_variables()

    @property
    def is_own(self) -> bool:
        return self._thread == _thread.get_ident()

    @property
    def is_open_block(self) -> bool:
        return self._is_block and not self._has_ended

    def _withdraw_variables(self) -> None:
        """All threads have one environment. No variable is better than another GPU's."""
        self.overlaps = True
        first = next(index for index, change in enumerate(_changes) if change.is_open_block)
        for change in reversed(_changes[first:]):
            old = change._old_variables
            for name, _, kind in change._variables:
                if name in old and kind != c.GPUTOPO_VARIABLE_RECORD:
                    _swap_variables({name: old[name]})

    def enter(self, cpus: frozenset[int]) -> None:
        with _lock:
            if self._has_ended or not self.is_own:
                return
            if self not in _changes:
                _changes.append(self)
            self._is_block = True

            # Another thread may have bound the whole process in the meantime.
            if not all(change.is_own for change in _changes[_changes.index(self):]):
                os.sched_setaffinity(0, cpus)
                self._withdraw_variables()

    def _undo_shared(self) -> None:
        _swap_variables(self._old_variables)
        if self._shared:
            check(lib.gputopo_binding_restore(self._shared), "restore the old binding")
        if self._old_torch_threads:
            sys.modules["torch"].set_num_threads(self._old_torch_threads)

    def restore(self) -> None:
        """Ends this thread's later changes too. The last block to end restores what is shared."""
        if self._has_ended:
            return
        if not self.is_own:
            raise Error(errno.EINVAL, "only the thread that bound can restore its memory policy")
        with _lock:
            later = _changes[_changes.index(self):] if self in _changes else [self]
            for change in reversed(later):
                if change.is_own and not change._has_ended:
                    change._has_ended = True
                    check(lib.gputopo_binding_restore(change._own), "restore the old binding")
            while _changes and _changes[-1]._has_ended and not _is_other_block_open():
                _changes.pop()._undo_shared()
