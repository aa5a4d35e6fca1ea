# SPDX-License-Identifier: Apache-2.0
"""How the package fails and warns."""

from __future__ import annotations

import errno
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType


class Error(OSError):
    """A failure. `errno` is the C library's code, and `strerror` names the cause."""

    __module__ = "gputopo"

    def __str__(self) -> str:
        return self.strerror or super().__str__()


class PlacementWarning(UserWarning):
    """Something that cost a fact or changed a decision. `code` is stable, and `message` is not."""

    __module__ = "gputopo"

    def __init__(self, code: str, message: str, blames_default: bool = False) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self._blames_default = blames_default

    def __str__(self) -> str:
        return f"{self.message} [{self.code}]"


class StrictError(Error, PlacementWarning):
    """A warning that `strict=True` has made a failure."""

    def __init__(self, code: str, message: str) -> None:
        Error.__init__(self, errno.ECANCELED, f"{message} [{code}]")
        self.code = code
        self.message = message

    def __reduce__(self) -> tuple[object, ...]:
        return StrictError, (self.code, self.message)


def _callers_level() -> int:
    """The stack level, as report() counts, of the first frame outside this package."""
    level = 1
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    return level


def enforce(found: Iterable[PlacementWarning]) -> None:
    """Raises the first warning that counts under `strict=True`."""
    for warning in found:
        if not warning._blames_default:
            raise StrictError(warning.code, warning.message)


def report(found: Iterable[PlacementWarning]) -> None:
    """Passes each one to the `warnings` module."""
    for warning in found:
        import warnings

        warnings.warn(warning, stacklevel=_callers_level())
