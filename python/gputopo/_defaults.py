# SPDX-License-Identifier: Apache-2.0
"""The defaults of the site and the user: gputopo.conf and GPUTOPO_OPTIONS."""

from __future__ import annotations

from . import _declarations as c
from ._errors import Error, PlacementWarning, report
from ._library import Owned, check, items, lib, make_environment, read_warnings, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

#: The options that can be defaults. A test compares them with those of `gputopo run`.
LOAD_OPTIONS = ("hints", "nic-map", "nics", "no-driver", "vendor")
PLAN_OPTIONS = (
    "assign", "cpus", "fill", "gpu", "gpus-per-rank", "mem", "mems", "min-cores", "no-smt", "ranks",
    "rebind", "reserve", "scope", "set-env", "top-up", "view", "visible", "visible-as",
)

#: Those of them that take no value.
FLAGS = ("fill", "no-driver", "no-smt", "rebind", "top-up")


def _warn(message: str) -> None:
    """A mistake in a default never stops a job, not even a strict one."""
    report([PlacementWarning("bad-default", message)], strict=False)


def read_defaults(env: Mapping[str, str] | None, is_this_machine: bool) -> dict[str, str]:
    """The value of each option that has a default."""
    settings = Owned(lib.gputopo_settings_free)
    environment = None if env is None else make_environment(env)
    flags = 0 if is_this_machine else c.GPUTOPO_SETTINGS_OTHER_MACHINE
    check(lib.gputopo_settings_load(environment, flags, settings.slot), "read the defaults")
    report(read_warnings("gputopo_settings_warning", settings), strict=False)

    defaults = {}
    for setting in map(c.Setting.from_address, items("gputopo_settings", settings)):
        for option in LOAD_OPTIONS + PLAN_OPTIONS:
            is_flag = option in FLAGS
            effect = lib.gputopo_setting_effect(setting.name, setting.value, option, is_flag)
            if effect == c.GPUTOPO_SETTING_SETS:
                defaults[option] = "yes" if is_flag else text(setting.value) or ""
            elif effect == c.GPUTOPO_SETTING_UNDOES:
                defaults.pop(option, None)
                if option in ("fill", "top-up"):
                    defaults[option] = "no"
            elif effect < 0:
                _warn(f"{text(setting.origin)}: the value of {option} is wrong, so it is ignored")
    return defaults


def with_fitting_defaults(
    attempt: Callable[[dict[str, str]], Owned], defaults: dict[str, str]
) -> Owned:
    """Calls `attempt` with the defaults, and first removes from them any that make it fail."""
    try:
        return attempt(defaults)
    except Error:
        if not defaults:
            raise

    # If this fails too, the fault is the caller's own.
    result = attempt({})
    fitting: dict[str, str] = {}
    for name, value in list(defaults.items()):
        try:
            result = attempt({**fitting, name: value})
            fitting[name] = value
        except Error as error:
            del defaults[name]
            _warn(f"the default of {name} is ignored: {error}")
    return result
