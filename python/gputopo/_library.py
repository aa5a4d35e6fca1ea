# SPDX-License-Identifier: Apache-2.0
"""Calls into libgputopo, and turns its values into Python's."""

from __future__ import annotations

import ctypes
import errno
import os
from _weakref import ref

from . import _declarations as c
from ._errors import Error, PlacementWarning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from re import Match
    from typing import Any

# A wheel holds a library of its own. A distribution's package uses the system's.
_BUNDLED = os.path.join(os.path.dirname(__file__), "libgputopo.so")
LIBRARY = _BUNDLED if os.path.exists(_BUNDLED) else c.SONAME


def _ctype_of(c_type: str) -> Any:
    if c_type == "const char *":
        return ctypes.c_char_p
    if c_type.endswith("*"):
        return ctypes.c_void_p
    if c_type.startswith("enum "):
        return ctypes.c_int
    return c.TYPES[c_type]


def encode(text: str) -> bytes:
    """Text as C takes it. C would stop reading at a NUL, so that is refused."""
    if "\0" in text:
        raise Error(errno.EINVAL, f"{text!r} holds a NUL character")
    return os.fsencode(text)


def _argument(value: object, ctype: Any) -> object:
    if ctype is ctypes.c_char_p and isinstance(value, str):
        return encode(value)
    # ctypes would drop the high bits without a word.
    if isinstance(value, int) and ctype(value).value != value:
        raise Error(errno.EINVAL, f"{value} is out of range")
    return value


class _Library:
    """The C functions as attributes. Each is set up on first use, which keeps the import short."""

    def __init__(self) -> None:
        try:
            self._handle = ctypes.CDLL(LIBRARY)
        except OSError as error:
            raise ImportError(f"gputopo cannot load its C library: {error}") from None
        self.prototypes = c.prototypes()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in self.prototypes:
            raise AttributeError(name)
        result_type, parameters = self.prototypes[name]
        names = [] if parameters == "void" else parameters.split(",")
        types = [_ctype_of(parameter.strip()) for parameter in names]
        function = self._handle[name]
        function.restype = _ctype_of(result_type)
        function.argtypes = types

        def call(*arguments: object) -> object:
            result = function(*map(_argument, arguments, types))
            return result.decode(errors="replace") if isinstance(result, bytes) else result

        setattr(self, name, call)
        return call


lib = _Library()


class Owned:
    """A pointer that a C function fills in through `slot`, and that is freed with this object."""

    # At exit, the module's globals may be gone before its objects.
    _dying: set[ref[Owned]] = set()
    _watch = ref

    def __init__(self, free: Callable[..., object]) -> None:
        self._free = free
        self._as_parameter_ = ctypes.c_void_p()
        self.slot = ctypes.byref(self._as_parameter_)

    @property
    def address(self) -> int:
        return self._as_parameter_.value or 0

    def __del__(self) -> None:
        """Another __del__ in the same cycle may still need it, so it goes only with the object."""
        free, pointer, dying = self._free, self._as_parameter_, self._dying

        def finish(reference: ref[Owned]) -> None:
            dying.discard(reference)
            free(pointer)

        dying.add(self._watch(self, finish))


class Record:
    """Named values that are plain data, so they can be compared and pickled."""

    def __init__(self, **values: object) -> None:
        vars(self).update(values)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({values})"


def check(status: int, action: str) -> int:
    """Raises an Error for a negative errno. `action` completes the words "cannot ..."."""
    if status < 0:
        raise Error(-status, f"cannot {action}: {os.strerror(-status)}")
    return status


_options: dict[str, c.Option] = {}


def option_table() -> dict[str, c.Option]:
    """The options that Python takes, by the program's names for them."""
    if not _options:
        found: dict[str, c.Option] = {}
        pointer = None
        while pointer := lib.gputopo_option_after("python", pointer):
            option = c.Option.from_address(pointer)
            found[option.name.decode()] = option
        _options.update(found)
    return _options


def _as_keyword(found: Match[str]) -> str:
    name, value = found.group(1), found.group(2) or ""
    keyword = name.replace("-", "_")
    rest = value and f" {value}"
    option = option_table().get(name)
    if not option:
        is_undone = name.startswith("no-") and name[3:] in option_table()
        return f"{keyword[3:]}=False{rest}" if is_undone else found.group()
    if not option.argument:
        return f"{keyword}=True{rest}"
    if value.isdecimal():
        return f"{keyword}={value}"
    if value in option.argument.decode().split("|"):
        return f'{keyword}="{value}"'
    return keyword + rest


def in_python(message: str) -> str:
    """A message of the library's, with `scope="node"` in place of "--scope node"."""
    if "--" not in message:
        return message

    import re

    return re.sub(r"--([\w-]+)(?: (\w+(?:-\w+)?)(?![-:.,]\w))?", _as_keyword, message)


def call_with_error(function: Callable[..., Any], *arguments: object) -> int:
    """Calls a function whose last parameter is a struct gputopo_error, and raises what it says."""
    error = c.Error()
    status: int = function(*arguments, ctypes.byref(error))
    if status < 0:
        raise Error(-status, in_python(error.message.decode(errors="replace")))
    return status


def number(value: int) -> int | None:
    """A getter's number, which is negative if unknown."""
    return value if value >= 0 else None


def flag(value: int) -> bool | None:
    """A getter's 0 or 1, which is negative if unknown."""
    return bool(value) if value >= 0 else None


def text(value: bytes | None) -> str | None:
    """A string member of a struct."""
    return None if value is None else value.decode(errors="replace")


def items(prefix: str, *owner: object) -> list[Any]:
    """The pointers or strings that the function PREFIX_at() lists."""
    item_at = getattr(lib, f"{prefix}_at")
    found: list[Any] = []
    while (item := item_at(*owner, len(found))) is not None:
        found.append(item)
    return found


def read_warning(pointer: int) -> PlacementWarning:
    warning = c.Warning.from_address(pointer)
    message = text(warning.message) or ""

    # A default is written as the program spells it.
    if not warning.blames_default:
        message = in_python(message)
    return PlacementWarning(text(warning.code) or "", message, warning.blames_default)


def read_warnings(prefix: str, owner: object) -> tuple[PlacementWarning, ...]:
    """A list of struct gputopo_warning, named as for items()."""
    return tuple(map(read_warning, items(prefix, owner)))


def read_set(pointer: object) -> frozenset[int] | None:
    """The ids of a struct gputopo_set, which is NULL if unknown."""
    listed: str | None = lib.gputopo_set_text(pointer)
    if listed is None:
        return None
    ids: set[int] = set()
    for span in filter(None, listed.split(",")):
        first, _, last = span.partition("-")
        ids.update(range(int(first), int(last or first) + 1))
    return frozenset(ids)


_READERS = {"int": number, "int64_t": number, "const struct gputopo_set *": read_set}


def fact(getter: str, doc: str | None = None, read: Callable[[int], object] | None = None) -> Any:
    """A property that a C function of one pointer gives. `getter` declares that function for `lib`,
    as in "int gputopo_gpu_minor". Unless `read` is given, its type tells how to read the result."""
    name, result_type = c.split_head(getter)
    lib.prototypes[name] = result_type, "const void *"
    reader: Any = read or _READERS.get(result_type, lambda result: result)
    return property(lambda self: reader(getattr(lib, name)(self)), doc=doc)


def make_set(ids: Iterable[int] | None) -> Owned:
    """A struct gputopo_set, or NULL for None."""
    made = Owned(lib.gputopo_set_free)
    if ids is not None:
        listed = ",".join(map(str, ids))
        check(lib.gputopo_set_parse(listed, made.slot), f"make a set of {listed}")
    return made


def set_text(ids: Iterable[int] | None) -> str | None:
    """The ids as a Linux list, such as "0-7,32-39"."""
    listed: str | None = lib.gputopo_set_text(make_set(ids))
    return listed


def make_environment(variables: Mapping[str, str]) -> ctypes.Array[ctypes.c_char_p]:
    """An array in the form of C's `environ`."""
    entries = [encode(f"{name}={value}") for name, value in variables.items()]
    return (ctypes.c_char_p * (len(entries) + 1))(*entries)
