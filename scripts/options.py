#!/usr/bin/env python3
"""options.py BUILD [--check]: writes the files that come from the library's table of options.

They are the man page's list of options, and the types of Python's keywords. With --check, it only
fails if one is out of date.
"""

import ctypes
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).resolve().parents[1]
OF_COMMAND, PLACEMENT, COMMON = range(3)

KEYWORDS_HEAD = '''# SPDX-License-Identifier: Apache-2.0
"""The keyword arguments, for editors and type checkers. `make options` writes this file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Literal, Protocol, TypedDict, Union

from ._devices import Gpu


class TorchDevice(Protocol):
    @property
    def type(self) -> str: ...


Device = Union[int, str, Gpu, TorchDevice]
Devices = Union[Device, Iterable[Device]]
'''

PYTHON_TYPES = {
    "": "bool",
    "FILE": "str | PathLike[str]",
    "LIST": "Devices | Iterable[Devices]",
    "MAP": "str | Mapping[int, str] | Mapping[str, str] | Mapping[Gpu, str]",
    "SECONDS": "float",
}


class Row(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("argument", ctypes.c_char_p),
        ("group", ctypes.c_int),
        ("help", ctypes.c_char_p),
        ("details", ctypes.c_char_p),
    )


class Option(NamedTuple):
    name: str
    argument: str
    group: int
    text: str


def options_of(library: ctypes.CDLL, user: str) -> list[Option]:
    options = []
    pointer = None
    while pointer := library.gputopo_option_after(user.encode(), pointer):
        row = pointer.contents
        summary = row.help.decode()
        text = f"{summary[0].upper()}{summary[1:]}. {(row.details or b'').decode()}".strip()
        options.append(Option(row.name.decode(), (row.argument or b"").decode(), row.group, text))
    return options


def man_entry(option: Option, commands: list[str]) -> str:
    head = f"\\fB--{option.name}\\fR"
    if option.argument:
        head += f" {option.argument}" if "|" in option.argument else f" \\fI{option.argument}\\fR"
    if commands:
        head += f" (for {', '.join(commands)})"
    sentences = re.sub(r"(?<=\w\.) ", "\n", option.text)
    return f".TP\n{head}\n{sentences}\n".replace("-", "\\-")


def man_options(library: ctypes.CDLL, commands: list[str]) -> str:
    users: dict[Option, list[str]] = {}
    for command in commands:
        for option in options_of(library, command):
            users.setdefault(option, []).append(command)

    def entries(group: int, usual_users: list[str]) -> str:
        return "".join(
            man_entry(option, [] if names == usual_users else names)
            for option, names in users.items()
            if option.group == group
        )

    planners = next(names for option, names in users.items() if option.name == "ranks")
    return (
        '.SH OPTIONS\n.\\" "make options" writes this section.\n'
        "Names are never abbreviated, and values may have any letter case.\n"
        "Where an option has choices, the first one is the default.\n"
        f".SS Options of all commands\n{entries(COMMON, commands)}"
        f".SS Placement options\nThese are for {', '.join(planners)}.\n"
        f"{entries(PLACEMENT, planners)}"
        f".SS Options of single commands\n{entries(OF_COMMAND, [])}"
    )


def python_type(argument: str) -> str:
    if "|" in argument:
        return "Literal[" + ", ".join(f'"{word}"' for word in argument.split("|")) + "]"
    return PYTHON_TYPES.get(argument, "int")


def keywords(library: ctypes.CDLL) -> str:
    # "gpu" is a parameter of its own.
    options = [option for option in options_of(library, "python") if option.name != "gpu"]
    text = KEYWORDS_HEAD
    for name, is_for_plan in (("LoadOptions", False), ("PlanOptions", True)):
        text += f"\n\nclass {name}(TypedDict, total=False):\n"
        for option in options:
            if (option.group == PLACEMENT) == is_for_plan:
                keyword = option.name.replace("-", "_")
                text += f"    {keyword}: {python_type(option.argument)} | None\n"
    return text + "\n\nclass Options(LoadOptions, PlanOptions, total=False):\n    pass\n"


def main(build: Path, only_checks: bool) -> None:
    library = ctypes.CDLL(str(build / "lib/.libs/libgputopo.so"))
    library.gputopo_option_after.restype = ctypes.POINTER(Row)
    overview = subprocess.check_output([build / "src/gputopo", "--help"], text=True)
    commands = re.findall(r"^  ([a-z]+)", overview, re.MULTILINE)

    page = (SOURCE / "docs/gputopo.1").read_text()
    before, after = page[:page.index(".SH OPTIONS")], page[page.index(".SH OUTPUT"):]
    files = {
        "docs/gputopo.1": before + man_options(library, commands) + after,
        "python/gputopo/_keywords.py": keywords(library),
    }
    for name, text in files.items():
        if not only_checks:
            (SOURCE / name).write_text(text)
        elif (SOURCE / name).read_text() != text:
            sys.exit(f"{name} is out of date: run 'make options'")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), "--check" in sys.argv)
