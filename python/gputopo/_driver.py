# SPDX-License-Identifier: Apache-2.0
"""Asking a GPU driver in a child process, so that its hang or crash does not end the job."""

from __future__ import annotations

import ctypes
import errno
import marshal
import os
import sys

from . import _declarations as c
from ._library import LIBRARY

# A driver may print, or call exit(0). So the answer has its own descriptor, and ends with a NUL.
# The alarm ends a child whose parent is gone.
_CHILD = """
import ctypes, marshal, os, signal, sys
library, question, variables, seconds = marshal.load(sys.stdin.buffer)
signal.alarm(int(seconds) + 2)
report = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
os.environb.clear()
os.environb.update(variables)
answer = ctypes.c_char_p()
if ctypes.CDLL(library).gputopo_driver_answer(question, ctypes.byref(answer)) == 0:
    report.write(answer.value + bytes(1))
report.close()
os._exit(0)
"""

# A driver needs a moment to clean up after a process. One that is wedged never finishes.
_GRACE_SECONDS = 0.5


def _variables_of(question: c.Question) -> dict[bytes, bytes]:
    variables = {}
    for entry in question.environment:
        if entry is None:
            break
        name, _, value = entry.partition(b"=")
        variables[name] = value
    variables.pop(b"", None)
    return variables


def _ask(question: c.Question, seconds: float) -> bytes:
    """Raises an OSError with the errno and the cause that the library expects."""
    from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

    request = marshal.dumps((LIBRARY, question.text, _variables_of(question), seconds))
    command = [sys.executable or "python3", "-I", "-S", "-c", _CHILD]
    child = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    try:
        answer = child.communicate(request, timeout=seconds)[0]
    except TimeoutExpired:
        child.kill()
        try:
            child.communicate(timeout=_GRACE_SECONDS)
        except TimeoutExpired:
            pass
        raise OSError(errno.ETIMEDOUT, f"it took more than {seconds:g} s") from None
    if not answer.endswith(b"\0"):
        raise OSError(errno.ECONNRESET, "it ended the process that asked it")
    return answer


class DriverCallback:
    """A gputopo_driver_callback for one load."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._has_hung = False
        #: What a signal handler has raised meanwhile, which C could not pass on.
        self.interruption: BaseException | None = None
        self._as_parameter_ = c.DRIVER_CALLBACK(self._answer)

    def _answer(self, question: int, answer: int, error: int, data: int) -> int:
        try:
            # The drivers share one kernel module, so a second one would only double the wait.
            if self._has_hung or self.interruption:
                raise OSError(errno.ECONNRESET, "it was not asked, since another driver hangs")
            text = _ask(c.Question.from_address(question), self._seconds)
        except OSError as failure:
            self._has_hung |= failure.errno == errno.ETIMEDOUT
            c.Error.from_address(error).message = os.fsencode(failure.strerror or "")
            return -(failure.errno or errno.EIO)
        except BaseException as interruption:
            self.interruption = interruption
            return -errno.EINTR

        strdup = ctypes.CDLL(None).strdup
        strdup.restype = ctypes.c_void_p
        copy = strdup(text)
        ctypes.c_void_p.from_address(answer).value = copy
        return 0 if copy else -errno.ENOMEM
