#!/usr/bin/env python3
"""torch-gain.py [BUILD]: what four PyTorch processes that share a machine gain from placement.

Rank 0 launches small kernels on the GPU, as a server or a training loop does. The other ranks
resize images on the CPU, as data loaders do. All keep PyTorch's default settings.
"""

import importlib.util
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

RANKS = 4
ROUNDS = 3
WARM_UP_SECONDS = 1
SECONDS = 5
KERNELS_PER_STEP = 200
IMAGES_PER_STEP = 8


class Result(NamedTuple):
    images_per_second: float
    gpu_steps_per_second: float
    median_milliseconds: float
    slow_milliseconds: float  # the 99th percentile


def gpu_step() -> Callable[[], None]:
    import torch

    values = torch.zeros(1024, device="cuda")

    def step() -> None:
        for _ in range(KERNELS_PER_STEP):
            values.add_(1)
        torch.cuda.synchronize()

    return step


def cpu_step() -> Callable[[], None]:
    import torch

    images = torch.rand(IMAGES_PER_STEP, 3, 512, 512)

    def step() -> None:
        torch.nn.functional.interpolate(images, size=(224, 224), mode="bilinear", antialias=True)

    return step


def repeat(step: Callable[[], None], seconds: float) -> list[float]:
    """The seconds that each step took."""
    durations = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        step()
        durations.append(time.perf_counter() - start)
    return durations


def be_rank(rank: int) -> None:
    step = gpu_step() if rank == 0 else cpu_step()
    step()

    # All ranks begin together, when their input is closed.
    print("ready", flush=True)
    sys.stdin.read()
    repeat(step, WARM_UP_SECONDS)
    print(json.dumps(repeat(step, SECONDS)))


def run_job(prefix: list[str]) -> Result:
    """`prefix` comes before each rank's command, with its number for {rank}."""
    pipes = []
    for rank in range(RANKS):
        command = [word.format(rank=rank) for word in prefix]
        command += [sys.executable, __file__, "--rank", str(rank)]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdin and process.stdout
        pipes.append((process.stdin, process.stdout))
    for _, output in pipes:
        if not output.readline():
            sys.exit("a rank failed")
    for start, _ in pipes:
        start.close()

    on_gpu, *on_cpu = (json.load(output) for _, output in pipes)
    return Result(
        images_per_second=sum(IMAGES_PER_STEP * len(steps) / sum(steps) for steps in on_cpu),
        gpu_steps_per_second=len(on_gpu) / sum(on_gpu),
        median_milliseconds=1000 * statistics.median(on_gpu),
        slow_milliseconds=1000 * statistics.quantiles(on_gpu, n=100)[-1],
    )


def summary(values: tuple[float, ...]) -> str:
    digits = 0 if min(values) >= 100 else 2
    spread = f"{min(values):.{digits}f} to {max(values):.{digits}f}"
    return f"{statistics.median(values):.{digits}f} ({spread})"


def main(build: str = "build") -> None:
    program = str(Path(build, "src/gputopo"))
    has_gpu = subprocess.run([program, "get", "pci"], capture_output=True).returncode == 0
    if not has_gpu or not importlib.util.find_spec("torch"):
        print("The benchmark of four PyTorch processes needs a GPU and PyTorch, so it is skipped.")
        return

    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.pop(name, None)
    by_hand = f"OMP_NUM_THREADS={max(1, len(os.sched_getaffinity(0)) // RANKS)}"
    prefixes: dict[str, list[str]] = {
        "nothing": [],
        "gputopo run": [program, "run", "--rank", "{rank}", "--ranks", str(RANKS), "--"],
        by_hand: ["env", by_hand],
    }
    rounds = [{name: run_job(prefix) for name, prefix in prefixes.items()} for _ in range(ROUNDS)]

    print("| Before each process | Images/s | GPU steps/s | Median, ms | 99th percentile, ms |")
    print("|---|--:|--:|--:|--:|")
    for name in prefixes:
        columns = zip(*(results[name] for results in rounds))
        print(f"| {name} | {' | '.join(map(summary, columns))} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--rank"]:
        be_rank(int(sys.argv[2]))
    else:
        main(*sys.argv[1:])
