# SPDX-License-Identifier: Apache-2.0
"""Python's keyword arguments as the library's options, which have the names of the program's."""

from __future__ import annotations

import ctypes
import errno
import os
import sys

from . import _declarations as c
from ._errors import Error
from ._library import Owned, call_with_error, check, lib, make_environment, option_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_ACTION = "set the options"


def device_name(device: object) -> str:
    """The library's name for a GPU, which may be given as PyTorch names devices."""
    name = str(getattr(device, "_device_name", device))
    if name == "cuda":
        torch = sys.modules.get("torch")
        is_chosen = torch and torch.cuda.is_initialized()
        return str(torch.cuda.current_device() if torch and is_chosen else 0)
    return "none" if name == "cpu" else name.removeprefix("cuda:")


def as_text(value: object, separator: str = ",") -> str:
    """A value as the command line spells it. A list in a list is the GPUs of one rank."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if hasattr(value, "items"):
        return ",".join(f"{device_name(key)}={item}" for key, item in value.items())
    if hasattr(value, "__iter__") and not isinstance(value, str):
        return separator.join(as_text(item, "+") for item in value)
    return device_name(value)


def full_path(path: str | os.PathLike[str]) -> str:
    """A path that means the same file in another process, which may have another folder."""
    path = os.fspath(path)
    if path in ("", "-") or path.startswith(("/", "sample:")):
        return path
    try:
        return os.path.join(os.getcwd(), path)
    except FileNotFoundError:
        return path


def _is_of_plan(name: str) -> bool:
    return name == "count-threads" or option_table()[name].group == c.GPUTOPO_OPTION_PLACEMENT


def from_keywords(keywords: Mapping[str, object]) -> dict[str, str]:
    """The options by the program's names. None is the same as not giving one."""
    values = {}
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        if name not in option_table():
            raise Error(errno.ENOENT, f"there is no option {keyword}")
        if option_table()[name].argument == b"FILE" and isinstance(value, (str, os.PathLike)):
            values[name] = full_path(value)
        elif value is not None:
            values[name] = as_text(value)
    return values


def of_load(values: Mapping[str, str]) -> dict[str, str]:
    """Those of the options that concern the load, and not a plan."""
    return {name: value for name, value in values.items() if not _is_of_plan(name)}


def refuse_others(values: Mapping[str, str], *, are_for_plan: bool) -> None:
    for name in values:
        if _is_of_plan(name) != are_for_plan:
            function = "load()" if are_for_plan else "place() and plan()"
            raise Error(errno.EINVAL, f"{name.replace('-', '_')} is an option of {function}")


def make_options(values: Mapping[str, str], env: Mapping[str, str] | None) -> Owned:
    """A struct gputopo_plan_options with these values, over the defaults."""
    options = Owned(lib.gputopo_plan_options_free)
    check(lib.gputopo_plan_options_new(options.slot), _ACTION)
    if env is not None:
        check(lib.gputopo_plan_options_set_environment(options, make_environment(env)), _ACTION)
    for name, value in values.items():
        call_with_error(lib.gputopo_plan_options_set, options, name, value)
    check(lib.gputopo_plan_options_read_defaults(options, "python"), _ACTION)
    return options


def option_number(options: Owned, name: str, otherwise: int) -> int:
    value = c.Value()
    status = lib.gputopo_plan_options_get(options, name, ctypes.byref(value))
    return otherwise if status < 0 else int(value.number)
