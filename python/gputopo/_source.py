# SPDX-License-Identifier: Apache-2.0
"""Where a topology comes from: the options of a load, as plain data."""

from __future__ import annotations

import os

from . import _declarations as c
from ._driver import DriverCallback
from ._library import Owned, Record, call_with_error, check, lib, make_environment
from ._options import make_options, option_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

_ACTION = "set the options"

# A job is waiting, and can do without the answer.
_BIND_MILLISECONDS = 10_000
_LOAD_MILLISECONDS = 60_000


class Source(Record):
    path: str | None
    env: dict[str, str] | None
    flags: int
    #: The flags that let a driver be asked where nothing else tells, unless a default forbids it.
    flags_if_needed: int
    #: The caller's options, by the program's names for them.
    options: dict[str, str]

    @staticmethod
    def for_rank(options: dict[str, str]) -> Source:
        """This machine, as `gputopo run` loads it."""
        drivers = 0 if lib.gputopo_settings_disabled(None) else c.GPUTOPO_LOAD_DRIVERS_IF_NEEDED
        flags = c.GPUTOPO_LOAD_DEFAULT
        return Source(path=None, env=None, flags=flags, flags_if_needed=drivers, options=options)

    def environment(self) -> Mapping[str, str]:
        return os.environ if self.env is None else self.env

    def plan_options(self, values: Mapping[str, str], env: Mapping[str, str] | None) -> Owned:
        """A struct gputopo_plan_options for a load or a plan of this machine."""
        source = {} if self.path is None else {"from": self.path}
        return make_options({**source, **self.options, **values}, env)

    def call(
        self,
        function: Callable[..., object],
        options: Owned,
        *rest: object,
        is_for_rank: bool = True,
        log: object = None,
    ) -> None:
        """Calls a C function that loads. It takes a struct gputopo_options, in which the drivers
        are guarded, and then `options`, the `rest` and an error."""
        usual = _BIND_MILLISECONDS if is_for_rank else _LOAD_MILLISECONDS
        callback = DriverCallback(option_number(options, "driver-timeout", usual) / 1000)
        flags = c.GPUTOPO_LOAD_CORES if is_for_rank else self.flags
        if not option_number(options, "no-driver", 0):
            flags |= self.flags_if_needed
        load = Owned(lib.gputopo_options_free)
        check(lib.gputopo_options_new(load.slot), _ACTION)
        check(lib.gputopo_options_set_flags(load, flags), _ACTION)
        check(lib.gputopo_options_set_source(load, self.path), _ACTION)
        if self.env is not None:
            check(lib.gputopo_options_set_environment(load, make_environment(self.env)), _ACTION)
        lib.gputopo_options_set_driver_callback(load, callback, None)
        lib.gputopo_options_set_log(load, log, None)
        try:
            call_with_error(function, load, options, *rest)
        finally:
            if callback.interruption:
                raise callback.interruption

    def load(self) -> Owned:
        """A new struct gputopo_topology."""
        topology = Owned(lib.gputopo_free)
        options = self.plan_options({}, self.env)
        self.call(lib.gputopo_load_with, options, topology.slot, is_for_rank=False)
        return topology
