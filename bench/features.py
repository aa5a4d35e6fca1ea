#!/usr/bin/env python3
"""features.py [BUILD [WORD]]: times each feature on a made-up machine and on ten times that.

It prints the tables of bench/features.md. With WORD, it times only the features that have it.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROUNDS = 11
GPUS_PER_SOCKET = 4
SMALL_SOCKETS = 2
LARGE_SOCKETS = 10 * SMALL_SOCKETS

# In these, {gpus} is the machine's number of GPUs, {half} is half that, and {many} four times that.
COMMANDS = [
    "get numa_node 0000:13:00.0",
    "get cpus 3",
    "get nics 3",
    "show",
    "show --json",
    "show --cuda --nvml",
    "show --vendor amd --from amd",
    "show --from capture.tar.gz",
    "show --from hwloc.xml",
    "show --from matrix.txt",
    "run --dry-run --rank 3 --ranks {gpus}",
    "where",
    "plan",
    "plan --ranks {many}",
    "plan --ranks {many} --scope l3",
    "plan --assign spread --ranks {half}",
    "plan --min-cores 16 --ranks {half}",
    "plan --visible first --set-env omp,ucx,nccl --json",
    "matrix",
    "pick {half}",
    "tree",
    "tree --svg - --ranks {gpus}",
    "doctor",
    "doctor --expect capture.tar.gz",
    "ps",
    "diff capture.tar.gz",
    "capture -",
    "export gres",
    "export hwloc",
    "export prometheus",
    "export rankfile",
    "export slurm-mask",
    "cuda --peers",
    "arch",
]

STATEMENTS = [
    "gputopo.load()",
    "gputopo.load(nvml=True)",
    "[gpu.cpus for gpu in machine.gpus]",
    "[gpu.nics for gpu in machine.gpus]",
    "[node.cpus for node in machine.nodes]",
    "[first.path_to(nic) for nic in machine.nics]",
    "machine.nearest_gpu(first.cpus)",
    "machine.pick(gpus // 2)",
    "machine.place(gpu=3)",
    "machine.plan(ranks=4 * gpus)",
    "[row.environ() for row in machine.plan()]",
    "machine.place(gpu=3).split(4)",
    "pickle.loads(pickle.dumps(machine.plan()))",
    "gputopo.bind().restore()",
    "gputopo.where()",
    "first.allocate(16 << 20)",
]


class Cost(NamedTuple):
    milliseconds: float
    mebibytes: float


def pci_lines(sockets: int, gpu_kind: str) -> list[str]:
    """A switch for each GPU, with a NIC on each and a disk on every second one."""
    lines = []
    for gpu in range(sockets * GPUS_PER_SOCKET):
        domain = f"{gpu // 8:04x}"
        bus = 16 + gpu % 8 * 16
        place = f"node={gpu // 2} switch={bus:x}"
        lines.append(f"{gpu_kind} at={domain}:{bus + 3:x}:00.0 {place}")
        lines.append(f"nic at={domain}:{bus + 4:x}:00.0 {place} name=mlx5_{gpu}")
        if gpu % 2:
            lines.append(f"disk at={domain}:{bus + 5:x}:00.0 {place} controller=nvme{gpu}")
    return lines


def spec(sockets: int, gpu_kind: str) -> str:
    """With interleaved numbers, no set of CPUs is a simple range."""
    host = f"host sockets={sockets} nodes={2 * sockets} cores=48 threads=2 l3-cores=8"
    filler = f"filler node=0 count={60 * sockets}"
    return "\n".join([f"{host} numbering=interleaved", *pci_lines(sockets, gpu_kind), filler, ""])


class Machine:
    """A folder that gputopo takes for this machine, and the same machine in each file format."""

    def __init__(self, build: Path, folder: Path, sockets: int) -> None:
        self.build = build
        self.folder = folder
        self.gpus = sockets * GPUS_PER_SOCKET
        self.program = str(build / "src/gputopo")
        self.environment = {
            **os.environ,
            "GPUTOPO_SYSROOT": str(folder / "nvidia"),
            "GPUTOPO_CUDA_LIBRARY": str(build / "tests/bin/.libs/cuda.so"),
            "GPUTOPO_NVML_LIBRARY": str(build / "tests/bin/.libs/nvml.so"),
            "PYTHONPATH": str(Path(__file__).resolve().parent.parent / "python"),
            "PYTHONWARNINGS": "ignore",
        }
        libraries = [str(build / "lib/.libs"), os.environ.get("LD_LIBRARY_PATH", "")]
        self.environment["LD_LIBRARY_PATH"] = ":".join(filter(None, libraries))

        folder.mkdir()
        maker = str(build / "tests/bin/make-machine")
        self.output([maker, "nvidia"], spec(sockets, "gpu nvlinks=switch*18"))
        self.output([maker, "amd"], spec(sockets, "amd xgmi=all"))
        self.output([self.program, "capture", "capture.tar.gz"])
        for name, command in [
            ("hwloc.xml", ["export", "hwloc"]),
            ("matrix.txt", ["matrix"]),
        ]:
            (folder / name).write_text(self.output([self.program, *command]))
        for gpu in range(self.gpus):
            self.add_process(gpu)

    def add_process(self, gpu: int) -> None:
        pid = 9000000 + gpu
        process = self.folder / f"nvidia/proc/{pid}"
        cpus = self.output([self.program, "get", "cpus", str(gpu)])
        (process / "fd").mkdir(parents=True)
        (process / "fd/3").symlink_to(f"/dev/nvidia{gpu}")
        (process / "comm").write_text("job\n")
        (process / "numa_maps").write_text(f"0 default anon=9 N{gpu // 2}=9 kernelpagesize_kB=4\n")
        (process / f"task/{pid}").mkdir(parents=True)
        (process / f"task/{pid}/status").write_text(f"Cpus_allowed_list:\t{cpus}")

    def output(self, command: list[str], text: str = "") -> str:
        result = subprocess.run(
            command,
            input=text,
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=self.environment,
        )
        if result.returncode != 0:
            sys.exit(f"{' '.join(command)} failed: {result.stderr}")
        return result.stdout

    def time_process(self, line: str, rounds: int) -> Cost:
        """A child of Python would count Python's memory as its own, so bench/compare starts it."""
        report = self.output([str(self.build / "bench/compare"), str(rounds), "1", line, line])
        milliseconds, mebibytes = re.findall(r"([\d.]+) (?:ms|MiB) ", report)
        return Cost(float(milliseconds), float(mebibytes))

    def time_inside(self, command: list[str]) -> Cost:
        """For a program that times itself."""
        whole = self.time_process(" ".join(command), rounds=1)
        return Cost(float(self.output(command)), whole.mebibytes)

    def time_command(self, command: str) -> Cost:
        words = command.format(gpus=self.gpus, half=self.gpus // 2, many=4 * self.gpus)
        return self.time_process(f"{self.program} {words}", ROUNDS)

    def time_call(self, name: str) -> Cost:
        return self.time_inside([str(self.build / "bench/calls"), name])

    def time_statement(self, statement: str) -> Cost:
        script = str(Path(__file__).resolve())
        index = str(STATEMENTS.index(statement))
        return self.time_inside([sys.executable, script, "--statement", index])


def print_statement_time(statement: str) -> None:
    setup = """
import pickle, gputopo
machine = gputopo.load(nvml=True)
gpus = len(machine.gpus)
first = machine.gpu(0)
"""
    # Each round has a new topology, so that nothing is remembered from the round before.
    seconds = timeit.repeat(statement, setup, repeat=5, number=1)
    print(statistics.median(seconds) * 1000)


def print_table(
    title: str, features: list[str], measure: Callable[[Machine, str], Cost], pair: list[Machine]
) -> None:
    print(f"\n| {title} | Small, ms | Large, ms | Ratio | Small, MiB | Large, MiB |")
    print("|---|--:|--:|--:|--:|--:|")
    for feature in features:
        small, large = (measure(machine, feature) for machine in pair)
        ratio = large.milliseconds / small.milliseconds
        times = f"{small.milliseconds:.3f} | {large.milliseconds:.3f} | {ratio:.1f}"
        memory = f"{small.mebibytes:.1f} | {large.mebibytes:.1f}"
        print(f"| `{feature}` | {times} | {memory} |", flush=True)


def main(folder: str = "build", word: str = "") -> None:
    build = Path(folder).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        small = Machine(build, Path(scratch, "small"), SMALL_SOCKETS)
        large = Machine(build, Path(scratch, "large"), LARGE_SOCKETS)
        calls = small.output([str(build / "bench/calls")]).split()
        for title, features, measure in [
            ("Command", COMMANDS, Machine.time_command),
            ("C", calls, Machine.time_call),
            ("Python", STATEMENTS, Machine.time_statement),
        ]:
            chosen = [feature for feature in features if word in feature]
            print_table(title, chosen, measure, [small, large])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--statement"]:
        print_statement_time(STATEMENTS[int(sys.argv[2])])
    else:
        main(*sys.argv[1:])
