# SPDX-License-Identifier: Apache-2.0
"""The two ways in: load a topology, or bind this process in one call."""

from __future__ import annotations

import errno
import os

from . import _declarations as c
from ._errors import Error, PlacementWarning, enforce, report
from ._library import Owned, lib, read_warning, read_warnings
from ._options import from_keywords, full_path, of_load, refuse_others
from ._part import Machine
from ._source import Source
from ._topology import Topology

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from typing_extensions import Unpack

    from ._keywords import Devices, LoadOptions, Options
    from ._placement import Binding, Placement


def _without_defaults(values: dict[str, str], defaults: bool) -> dict[str, str]:
    return values if defaults else {**values, "no-defaults": "yes"}


def load(
    source: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    *,
    links: bool = False,
    nvml: bool | None = None,
    cuda: bool = False,
    defaults: bool = True,
    strict: bool = False,
    **options: Unpack[LoadOptions],
) -> Topology:
    """Describes this machine, or the one in `source`, which is anything that `--from` takes.

    `env` replaces the process's environment, for this load and for the plans made from it.
    `links` adds PCIe bandwidths and every NIC's rate.
    `nvml=True` adds NVLinks and MIG instances. By default NVML is asked only for a GPU's node or a
    MIG name that nothing else explains, and with `nvml=False` it is never asked.
    `cuda=True` adds memory sizes and clocks, and the ordinals of a machine with mixed models.
    `defaults=False` ignores gputopo.conf and GPUTOPO_OPTIONS, here and in those plans.
    `strict` raises the first warning.
    `options` are the program's, such as `vendor`, `hints`, `nics` and `nic_map`.

    Drivers are asked in a child process, which has `driver_timeout` seconds.
    """
    values = from_keywords(options)
    refuse_others(values, are_for_plan=False)
    flags = c.GPUTOPO_LOAD_DEFAULT
    if links:
        flags |= c.GPUTOPO_LOAD_LINKS
    if nvml:
        flags |= c.GPUTOPO_LOAD_NVML
    if cuda:
        flags |= c.GPUTOPO_LOAD_CUDA

    topology = Topology(
        Source(
            path=None if source is None else full_path(source),
            env=None if env is None else dict(env),
            flags=flags,
            flags_if_needed=c.GPUTOPO_LOAD_NVML_IF_NEEDED if nvml is None else 0,
            options=_without_defaults(values, defaults),
        )
    )
    if strict:
        enforce(topology.warnings)
    report(topology.warnings)
    return topology


def _place_self(
    source: Source, values: dict[str, str], options: Owned
) -> tuple[Placement, list[PlacementWarning]]:
    """This process's placement, and those of its warnings that no other rank reports."""
    from ._placement import read_row
    from ._plan import Request

    record = Owned(lib.gputopo_binding_free)
    own_warnings: list[PlacementWarning] = []
    log = c.LOG(lambda warning, data: own_warnings.append(read_warning(warning)))

    # Under GPUTOPO_DISABLE=1, the library changes nothing by itself, and lets no name fail.
    flags = 0 if lib.gputopo_settings_disabled(None) else c.GPUTOPO_BIND_DRY
    source.call(lib.gputopo_place_self, options, flags, record.slot, log=log)
    outcome = c.Binding.from_address(record.address)
    request = Request(Machine(source, outcome.topology, record), values, is_for_self=True)
    warnings = read_warnings("gputopo_binding_warning", record)
    notes = read_warnings("gputopo_plan_note", outcome.plan)
    return read_row(request, 0, outcome.rank, warnings, notes), own_warnings


def _is_callers_mistake(error: Error, values: Mapping[str, str]) -> bool:
    if error.errno in (errno.ENOMEM, errno.ETIMEDOUT):
        return False
    return "hints" in values or error.errno in (errno.EINVAL, errno.ENODEV, errno.ECANCELED)


def bind(
    gpu: Devices | None = None,
    *,
    strict: bool = False,
    thread: bool = False,
    spare_pinned: bool = False,
    defaults: bool = True,
    **options: Unpack[Options],
) -> Binding:
    """Binds this process as `gputopo run` would, or with `gpu` to that GPU's share of the cores.

    `gpu` is an ordinal, "cuda:1", a torch.device, any other name of a GPU, or a list of those.
    `options` are those of `gputopo run`. `Placement.bind()` explains the other arguments.

    It may be called again, and before or after `import torch`. A memory policy covers only the
    calling thread and those that start later. Only a wrong argument or `strict` makes it raise.
    """
    from ._placement import Placement
    from ._plan import own_options

    values = own_options(gpu, options)
    is_disabled = lib.gputopo_settings_disabled(None)
    source = Source.for_rank(_without_defaults(of_load(values), defaults))
    checked = source.plan_options(values, None)
    try:
        placement, own_warnings = _place_self(source, values, checked)
    except Error as error:
        if not is_disabled and (strict or _is_callers_mistake(error, values)):
            raise
        placement = Placement()
        if not is_disabled:
            message = f"{error}; the process stays where it is"
            placement.warnings = (PlacementWarning("not-placed", message),)
        own_warnings = list(placement.warnings)

    placement._load_whole = lambda: Topology(source)
    if not strict:
        report(own_warnings)
    return placement.bind(strict=strict, thread=thread, spare_pinned=spare_pinned)
