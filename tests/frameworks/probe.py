"""What the manual's recipes leave to their reader. Importing it starts PyTorch's threads."""

import json
import os
from pathlib import Path

import torch

import gputopo


def compute(threads):
    usual = torch.get_num_threads()
    torch.set_num_threads(threads)
    (torch.ones(1 << 22) + 1).sum()
    torch.set_num_threads(usual)


def masks():
    """Every thread's CPUs, from the kernel's own files."""
    found = set()
    for status in Path("/proc/self/task").glob("*/status"):
        try:
            found.add(status.read_text().split("Cpus_allowed_list:")[1].split()[0])
        except (FileNotFoundError, ProcessLookupError):
            pass
    return found


class Masks(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return " ".join(masks())


def train():
    """Appends a line to the file that REPORT names."""
    threads = torch.get_num_threads()

    # A larger team than any before makes OpenMP start new threads.
    compute(5)
    loader = torch.utils.data.DataLoader(
        Masks(), batch_size=None, num_workers=2, multiprocessing_context="fork"
    )
    workers = sorted(set(" ".join(loader).split()))
    place = gputopo.where()
    report = {
        "pid": os.getpid(),
        "gpu": place.gpus[0],
        "threads": sorted(masks()),
        "workers": workers,
        "count": threads,
        "verdict": place.verdict,
    }
    with open(os.environ["REPORT"], "a") as file:
        file.write(json.dumps(report) + "\n")


compute(2)
