# SPDX-License-Identifier: Apache-2.0
"""A request for a plan: Python's keyword arguments, as the text that the planner takes."""

from __future__ import annotations

import os

from ._defaults import with_fitting_defaults
from ._devices import Gpu
from ._library import Owned, call_with_error, check, lib, make_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ._topology import Topology


def _option_text(value: object, separator: str = ",") -> str:
    """A value as the command line spells it. A list in a list is the GPUs of one rank."""
    from collections.abc import Iterable, Mapping

    if isinstance(value, Mapping):
        return ",".join(f"{key}={item}" for key, item in value.items())
    if isinstance(value, Gpu):
        return value._device_name
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    return separator.join(_option_text(item, "+") for item in value)


def as_text(options: Mapping[str, object]) -> dict[str, str]:
    """Keyword arguments as the program's options. None is the same as not giving one."""
    return {
        name.replace("_", "-"): _option_text(value)
        for name, value in options.items()
        if value is not None
    }


def new_plan_options(env: Mapping[str, str]) -> Owned:
    """A struct gputopo_plan_options that has this environment."""
    options = Owned(lib.gputopo_plan_options_free)
    action = "set the options"
    check(lib.gputopo_plan_options_new(options.slot), action)
    check(lib.gputopo_plan_options_set_environment(options, make_environment(env)), action)
    return options


class Request:
    """It keeps the environment of its moment, so planning it again gives the same answer."""

    def __init__(
        self, topology: Topology, options: Mapping[str, object], is_for_self: bool
    ) -> None:
        self.topology = topology
        self._is_for_self = is_for_self
        self._env = dict(os.environ) if topology._source.env is None else topology._source.env
        self._options = as_text(options)
        self._defaults = dict(topology._source.plan_defaults)
        if is_for_self:
            self._options["count-threads"] = "yes"
            if isinstance(options.get("gpu"), (list, tuple)):
                self._options.setdefault("gpus-per-rank", str(self._options["gpu"].count(",") + 1))

    def plan(self, set_env: str | None = None) -> Owned:
        """A new struct gputopo_plan. `set_env` replaces the option of that name."""
        values = self._options if set_env is None else {**self._options, "set-env": set_env}
        return with_fitting_defaults(lambda defaults: self._plan(values, defaults), self._defaults)

    def _plan(self, values: dict[str, str], defaults: dict[str, str]) -> Owned:
        options = new_plan_options(self._env)
        for name, value in defaults.items():
            call_with_error(lib.gputopo_plan_options_set_default, options, name, value)
        for name, value in values.items():
            call_with_error(lib.gputopo_plan_options_set, options, name, value)

        plan = Owned(lib.gputopo_plan_free)
        planner = lib.gputopo_plan_self if self._is_for_self else lib.gputopo_plan_new
        call_with_error(planner, self.topology, options, plan.slot)
        return plan
