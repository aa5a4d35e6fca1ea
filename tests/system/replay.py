"""Shows gputopo what each rank of lines.txt saw on a real node, and judges the result.

replay.py PROGRAM BUILD [NAME...] prints TAP.
"""

import copy
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import judge
from recording import lineage

# The machines of rig.sh, as specs.
HOSTS = {"S": "sockets=2 cores=4 threads=2", "R": "sockets=4 cores=2 threads=2",
         "B": "sockets=2 cores=8 threads=1"}

TASK_PID = 100


def address_of(gpu):
    return f"0000:{21 + gpu}:00.0"


def variables_of(facts):
    return {name[1:]: value for name, value in facts.items() if name.startswith("$")}


def strings(words):
    return "".join(word + "\0" for word in words)


class Node:
    """A made-up machine, which can take the point of view of any recorded process."""

    def __init__(self, folder, name, program, build):
        self.root = Path(folder, name)
        self.program = program
        self.plugin = f"{build}/tests/bin/as-plugin"
        spec = [f"host {HOSTS[name]} numbering=adjacent"]
        for gpu, node in enumerate(judge.GPU_NODES[name]):
            uuid = f"GPU-{gpu:08}-0000-0000-0000-000000000000"
            spec.append(f"gpu at={address_of(gpu)} node={node} uuid={uuid}")
        subprocess.run([f"{build}/tests/bin/make-machine", self.root], input="\n".join(spec),
                       text=True, check=True)

    def put(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def forget_process(self):
        for pattern in ("proc/[0-9]*", "proc/self", "sys/fs/cgroup"):
            for folder in self.root.glob(pattern):
                shutil.rmtree(folder)
        for device in self.root.glob("dev/nvidia[0-9]"):
            device.unlink()

    def put_process(self, folder, facts, pid, parent):
        status = {"Name": facts.get("name", "gputopo"), "Pid": pid, "PPid": parent,
                  "Cpus_allowed_list": facts["cpus"], "Mems_allowed_list": facts.get("mems")}
        rows = [f"{name}:\t{value}\n" for name, value in status.items() if value]
        self.put(f"proc/{folder}/status", "".join(rows))
        self.put(f"proc/{folder}/cmdline", strings(shlex.split(facts.get("command", "gputopo"))))
        if "environ" not in facts:
            self.put(f"proc/{folder}/environ", strings(map("=".join, variables_of(facts).items())))

    def put_cgroup(self, task):
        cgroup = task["cgroup"].replace("{LOCALID}", task.get("$SLURM_LOCALID", "0"))
        _, controller, path = cgroup.split(":")
        folder = Path("sys/fs/cgroup", controller, path.lstrip("/"))
        file = "cpuset.effective_cpus" if controller else "cpuset.cpus.effective"
        self.put("proc/self/cgroup", cgroup + "\n")
        for above, cpus in zip([folder, *folder.parents], task["cpusets"].split()):
            if cpus != "-":
                self.put(above / file, cpus + "\n")

    def become(self, processes):
        """The first is the process itself, and the others are its ancestors."""
        self.forget_process()
        pids = [TASK_PID - depth for depth in range(len(processes))] + [1]
        for depth, facts in enumerate(processes):
            self.put_process(pids[depth] if depth else "self", facts, pids[depth], pids[depth + 1])
        self.put_cgroup(processes[0])
        for gpu in processes[0]["can-open"].split():
            self.put(f"dev/nvidia{gpu}", "")

    def run(self, command, processes):
        """Returns what the command printed, and its warnings."""
        self.become(processes)
        variables = {name: os.environ[name] for name in os.environ if name.endswith("SAN_OPTIONS")}
        variables.update(variables_of(processes[0]), GPUTOPO_SYSROOT=str(self.root))
        result = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)
        if result.returncode != 0:
            raise RuntimeError(f"{command[0]} exited with {result.returncode}: {result.stderr}")
        return result.stdout, result.stderr


def bind(task, cpus):
    if not judge.parse_list(cpus) <= judge.parse_list(task["cpusets"].split()[0]):
        raise RuntimeError(f"CPUs {cpus} are not all in the rank's cpuset")
    task["cpus"] = cpus


def under_prefix(node, rank):
    """Changes the rank as `gputopo run` would, and returns the warnings."""
    answer, warnings = node.run([node.program, "run", "--dry-run", "--json"], lineage(rank))
    row, = json.loads(answer)["ranks"]
    task = rank["task"]
    bind(task, row["cpus"])
    if row["mem_policy"] != "none":
        task["memory"] = f"{row['mem_policy']}:{row['mem_nodes']}"
    for name, value in {**row["exports"], **row["env"]}.items():
        if value is not None:
            task[f"${name}"] = value
    return warnings


def step_gpus(user_init):
    """Slurm 22.05 hides the other steps' GPUs from a plugin, and then counts the rest from 0."""
    can_open, listed = user_init["can-open"].split(), user_init["$SLURM_STEP_GPUS"].split(",")
    return map(int, can_open if len(can_open) == len(listed) else listed)


def under_plugin(node, rank):
    """The same for the plugin, which sees only the tasks of srun."""
    if not judge.is_slurm_task(rank["task"]):
        return ""
    task, before_wrapper = rank["task"], rank["task_init"]
    addresses = ",".join(map(address_of, step_gpus(rank["user_init"])))
    answer, warnings = node.run([node.plugin, addresses], [before_wrapper] + lineage(rank)[1:])
    for name, _, value in (row.partition(" ") for row in answer.splitlines()):
        if name == "cpus":
            bind(task, value)
        elif task.get(name) == before_wrapper.get(name):  # else a wrapper sets it afterwards
            task[name] = value
    return warnings


def replay(node, line, mode):
    """Returns the verdict, whether it is the right one, and what to tell the reader."""
    bare = line.recorded()
    ranks = copy.deepcopy(bare)
    place = under_prefix if mode == "prefix" else under_plugin
    try:
        warnings = "".join(place(node, rank) for rank in ranks)
    except RuntimeError as error:
        return "failed", False, [line.command, *str(error).splitlines()]
    return judge.verdict(line, ranks, bare), *judge.explain(line, mode, ranks, bare, warnings)


def main(program, build, *names):
    lines = judge.read_lines()
    counts = {mode: Counter() for mode in ("bare", *judge.MODES)}
    number = 0
    with tempfile.TemporaryDirectory() as folder:
        nodes = {name: Node(folder, name, program, build) for name in HOSTS}
        for line in [lines[name] for name in names or lines]:
            counts["bare"][judge.verdict(line, line.recorded(), line.recorded())] += 1
            for mode in (mode for mode in judge.MODES if line.wanted[mode] != "-"):
                verdict, is_right, words = replay(nodes[line.name[0]], line, mode)
                counts[mode][verdict] += 1
                number += 1
                print("ok" if is_right else "not ok", number, "-", line.name, mode)
                print(*(f"# {text}" for text in words), sep="\n")
    for mode, verdicts in counts.items():
        print(f"# {mode}:", ", ".join(f"{verdicts[name]} {name}" for name in sorted(verdicts)))
    print(f"1..{number}")


if __name__ == "__main__":
    main(*sys.argv[1:])
