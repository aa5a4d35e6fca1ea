# SPDX-License-Identifier: Apache-2.0
"""Compiles the C library and the program for the Python package. pyproject.toml has the rest.

It does without Autotools, which people who run pip seldom have. It honours CC, CFLAGS, LDFLAGS
and PKG_CONFIG, and takes the version and the libraries' names from configure.ac.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

try:
    from setuptools.command.bdist_wheel import bdist_wheel
except ImportError:  # before setuptools 70.1
    from wheel.bdist_wheel import bdist_wheel

CONFIGURE = Path("configure.ac").read_text()
VERSION = re.findall(r"AC_INIT\(\[gputopo\], \[(.+?)\]", CONFIGURE)[0]
LAZY_LIBRARIES = re.findall(
    r"GPUTOPO_LAZY_LIBRARY\(\[(\w+)\], \[(.+?)\], \[(.+?)\], \[(.+?)\]", CONFIGURE
)

# Autotools builds in build/, so this keeps to a folder of its own there.
BUILD = Path("build/python")


def setting(name: str, default: str = "") -> list[str]:
    return shlex.split(os.environ.get(name, default))


def run(command: list[str]) -> str:
    """Runs a build tool, and returns what it printed."""
    try:
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise CompileError(
            f"{command[0]} failed. Building gputopo needs a C compiler and libc's headers.\n{error}"
        ) from None


def feature_flags(prefix: str, package: str, least_version: str) -> list[str]:
    """The compiler flags for one library, or none if its headers are missing."""
    try:
        command = [*setting("PKG_CONFIG", "pkg-config"), "--cflags"]
        includes = run([*command, f"{package} >= {least_version}"])
    except CompileError:
        print(f"Building without {package}, whose headers pkg-config does not find.")
        return []
    return [f"-DHAVE_{prefix}", *shlex.split(includes)]


def configuration() -> list[str]:
    """The compiler flags that stand for configure's results."""
    strings = {
        "PACKAGE_VERSION": VERSION,
        "SAMPLE_DIRECTORY": "/usr/share/gputopo/samples",
        "SETTINGS_PATH": "/etc/gputopo.conf",
    }
    features = []
    for prefix, package, least_version, soname in LAZY_LIBRARIES:
        features += feature_flags(prefix, package, least_version)
        strings[f"{prefix}_SONAME"] = soname
        strings[f"{prefix}_DIRECTORY"] = ""
    defines = [f'-D{name}="{value}"' for name, value in strings.items()]
    return ["-std=c11", "-D_GNU_SOURCE", "-Iinclude", "-Icommon", *defines, *features]


def compile_folder(folder: str, flags: list[str]) -> list[str]:
    """Compiles every C file below a folder, and returns the paths of the objects."""
    command = [*setting("CC", "cc"), *flags, f"-I{folder}", "-fPIC", "-fvisibility=hidden"]
    command += ["-O2", *setting("CFLAGS")]

    def compile_file(source: Path) -> str:
        target = BUILD / "objects" / source.with_suffix(".o")
        target.parent.mkdir(parents=True, exist_ok=True)
        run([*command, "-c", str(source), "-o", str(target)])
        return str(target)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(compile_file, sorted(Path(folder).rglob("*.c"))))


def link(target: Path, arguments: list[str]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    command = [*setting("CC", "cc"), *setting("CFLAGS"), *setting("LDFLAGS")]
    run([*command, "-o", str(target), *arguments, "-ldl", "-pthread"])


class BuildNative(build_ext):
    """Builds a plain shared library, which ctypes loads, and the program."""

    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split(".")) + ".so"

    def build_extension(self, extension: Extension) -> None:
        flags = configuration()
        library = compile_folder("common", flags) + compile_folder("lib", flags)
        program = compile_folder("src", flags)

        # Without -Bsymbolic, another libgputopo in the process could answer this one's own calls.
        shared = ["-shared", "-Wl,-Bsymbolic", "-Wl,--no-undefined"]
        link(Path(self.get_ext_fullpath(extension.name)), [*shared, *library])

        # As a data file it is installed as it is. An entry point would start Python first.
        link(BUILD / "gputopo", [*program, *library])
        self.distribution.data_files.append(("bin", [str(BUILD / "gputopo")]))


class WheelForAnyPython(bdist_wheel):
    """Nothing here uses Python's C API, so one wheel serves every version."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    version=VERSION,
    ext_modules=[Extension("gputopo.libgputopo", sources=[])],
    data_files=[
        ("share/gputopo", ["data/schema.json"]),
        ("share/gputopo/samples", sorted(map(str, Path("data/samples").glob("*.tar.gz")))),
    ],
    cmdclass={"build_ext": BuildNative, "bdist_wheel": WheelForAnyPython},
    options={"build": {"build_base": str(BUILD)}},
)
