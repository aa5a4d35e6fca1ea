# SPDX-License-Identifier: Apache-2.0
"""A request for a plan, and the environment variables of the plan's rows."""

from __future__ import annotations

from . import _declarations as c
from ._errors import PlacementWarning
from ._library import Owned, call_with_error, items, lib, read_warnings, text
from ._options import from_keywords
from ._part import Machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Optional

    #: A variable's name, its value or None to unset it, and its kind.
    Listed = list[tuple[str, Optional[str], int]]
    Answer = tuple[Listed, tuple[PlacementWarning, ...]]

#: The words of `set_env`.
WORDS = ("threads", "omp", "ucx", "nccl")


def own_options(gpu: object, keywords: Mapping[str, object]) -> dict[str, str]:
    """The options with which a Python process plans for itself."""
    values = from_keywords({"gpu": gpu, **keywords})
    values["count-threads"] = "yes"
    if isinstance(gpu, (list, tuple)):
        values.setdefault("gpus-per-rank", str(values["gpu"].count(",") + 1))
    return values


def read_variables(row: c.Rank) -> Listed:
    variables = (c.Variable.from_address(row.variables[i]) for i in range(row.variable_count))
    return [(one.name.decode(), text(one.value), one.kind) for one in variables]


class Request:
    """It keeps the environment of its moment, so planning it again gives the same answer."""

    def __init__(self, machine: Machine, values: dict[str, str], is_for_self: bool) -> None:
        self.machine = machine
        self._values = values
        self._is_for_self = is_for_self
        self._env = dict(machine._source.environment())
        self._answers: dict[str, list[Answer]] = {}

    def plan(self, changes: Mapping[str, str]) -> Owned:
        """A new struct gputopo_plan."""
        options = self.machine._source.plan_options({**self._values, **changes}, self._env)
        plan = Owned(lib.gputopo_plan_free)
        planner = lib.gputopo_plan_self if self._is_for_self else lib.gputopo_plan_new
        call_with_error(planner, self.machine, options, plan.slot)
        return plan

    def with_word(self, word: str) -> list[Answer]:
        """Each row's variables and the warnings, had `set_env` been this word."""
        if word not in self._answers:
            plan = self.plan({"set-env": word})
            warnings = read_warnings("gputopo_plan_warning", plan)
            unset = tuple(warning for warning in warnings if warning.code == "env-not-set")
            rows = map(c.Rank.from_address, items("gputopo_plan_rank", plan))
            self._answers[word] = [(read_variables(row), unset) for row in rows]
        return self._answers[word]


class Variables:
    """Those of a row, and on demand those that a word of `set_env` would have added to it."""

    def __init__(self, listed: Listed, request: Request | None = None, index: int = 0) -> None:
        self._listed = listed
        self._request = request
        self._index = index
        self._by_word: dict[str, Answer] = {}
        self._replacements: dict[str, str] = {}

    def all(self, listed: Listed | None = None) -> Listed:
        found = self._listed if listed is None else listed
        return [(name, self._replacements.get(name, value), kind) for name, value, kind in found]

    def of_kind(self, wanted: int, listed: Listed | None = None) -> dict[str, str]:
        found = self.all(listed)
        return {name: value for name, value, kind in found if kind == wanted and value is not None}

    def for_word(self, word: str) -> tuple[dict[str, str], tuple[PlacementWarning, ...]]:
        """The variables that a word asks for, and the warnings about those that it cannot have."""
        if word not in self._by_word and self._request:
            self._by_word[word] = self._request.with_word(word)[self._index]
        listed, warnings = self._by_word.get(word, ([], ()))
        return self.of_kind(c.GPUTOPO_VARIABLE_ASKED, listed), warnings

    def replacing(self, **replacements: str) -> Variables:
        """A copy in which those variables, wherever they are set, have other values."""
        other = Variables(self._listed, self._request, self._index)
        other._by_word = self._by_word
        other._replacements = replacements
        return other

    def __getstate__(self) -> dict[str, object]:
        """Another process has another mask and environment, so it must not plan again."""
        for word in WORDS:
            self.for_word(word)
        return {**vars(self), "_request": None}
