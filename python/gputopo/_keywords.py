# SPDX-License-Identifier: Apache-2.0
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


class LoadOptions(TypedDict, total=False):
    no_driver: bool | None
    hints: str | PathLike[str] | None
    vendor: Literal["auto", "nvidia", "amd"] | None
    nics: Devices | Iterable[Devices] | None
    nic_map: str | Mapping[int, str] | Mapping[str, str] | Mapping[Gpu, str] | None
    driver_timeout: float | None


class PlanOptions(TypedDict, total=False):
    rank: int | None
    ranks: int | None
    gpus_per_rank: int | None
    assign: Literal["round-robin", "block", "spread", "nearest"] | None
    view: Literal["auto", "whole"] | None
    scope: Literal["exclusive", "l3", "node", "socket", "gpu", "given"] | None
    cpus: Devices | Iterable[Devices] | None
    rebind: bool | None
    no_smt: bool | None
    reserve: int | None
    fill: bool | None
    min_cores: int | None
    top_up: bool | None
    mem: Literal["preferred", "bind", "interleave", "host", "none"] | None
    mems: Devices | Iterable[Devices] | None
    visible: Literal["keep", "first", "only"] | None
    visible_as: Literal["uuid", "index"] | None
    set_env: Devices | Iterable[Devices] | None
    job_gpus: Devices | Iterable[Devices] | None
    rank_gpus: Devices | Iterable[Devices] | None


class Options(LoadOptions, PlanOptions, total=False):
    pass
