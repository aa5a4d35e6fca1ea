#!/usr/torch/bin/python -E
"""torchrun itself, on machine S of rig.sh.

--numa-binding asks CUDA for each GPU's PCI address, and the machine has no CUDA. This answers those
questions. torchrun then finds the CPUs in sysfs and binds its workers as it always does.
"""

from types import SimpleNamespace

import torch
from torch.distributed.run import main

BUSES = [0x21, 0x22, 0x23, 0x24, 0x41, 0x42, 0x43, 0x44]


def properties(index):
    return SimpleNamespace(pci_domain_id=0, pci_bus_id=BUSES[index], pci_device_id=0)


torch.accelerator.is_available = lambda: True
torch.accelerator.current_accelerator = lambda: torch.device("cuda")
torch.accelerator.device_count = torch.cuda.device_count = lambda: len(BUSES)
torch.cuda.get_device_properties = properties
main()
