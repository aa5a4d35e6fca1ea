# SPDX-License-Identifier: Apache-2.0
"""Find each GPU's NUMA node, CPUs and NICs, and place processes near it.

    import gputopo

    gputopo.bind()                    # this rank, as `gputopo run` would place it
    gputopo.bind(device)              # this process, near the GPU that it has chosen
    gputopo.where().verdict           # "local"
    gputopo.load().gpu(0).cpus        # frozenset({0, 1, 2, ...})

Attributes have the names of the program's JSON keys, and an unknown value is None. Only the
functions of `gputopo.cuda` start CUDA in this process.
"""

# A worker imports this on every start. So the package avoids costly standard modules such as
# typing and re, and imports its own modules for placing, memory and CUDA when they are first used.

import os as _os

from ._devices import Device, Disk, Gpu, MemoryNode, MigInstance, Nic, Path
from ._errors import Error, PlacementWarning
from ._host import Caches, Host, Node, Socket
from ._library import lib as _lib
from ._load import bind, load
from ._topology import Topology

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import arch, cuda
    from ._memory import address_of, locate
    from ._placement import Binding, Placement
    from ._where import Place, where

__version__: str = _lib.gputopo_version()

__all__ = [
    "Binding",
    "Caches",
    "Device",
    "Disk",
    "Error",
    "Gpu",
    "Host",
    "MemoryNode",
    "MigInstance",
    "Nic",
    "Node",
    "Path",
    "Place",
    "Placement",
    "PlacementWarning",
    "Socket",
    "Topology",
    "address_of",
    "arch",
    "bind",
    "cuda",
    "load",
    "locate",
    "where",
]


def _import_the_rest() -> None:
    from importlib import import_module

    # The package's functions import these when they need them.
    for name in ("re", "subprocess", "warnings"):
        import_module(name)

    for name in ("arch", "cuda"):
        import_module(f".{name}", __name__)
    for module, name in (
        ("._placement", "Binding"),
        ("._memory", "address_of"),
        ("._memory", "locate"),
        ("._placement", "Placement"),
        ("._where", "Place"),
        ("._where", "where"),
    ):
        globals()[name] = getattr(import_module(module, __name__), name)


# A child would wait for ever for a module that another thread was importing during the fork.
_os.register_at_fork(before=_import_the_rest)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'gputopo' has no attribute '{name}'")
        _import_the_rest()
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
