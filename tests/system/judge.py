"""Says whether a job of lines.txt is placed as that table asks. It shares no code with gputopo.

The job's program is an unmodified one, and the line's recording shows what it gets without gputopo.

    judge.py NAME prefix|plugin OUTPUT <REPORTS    prints the verdict, and fails if it is not enough
    judge.py FACT <REPORTS                         prints "placement", or a fact such as "memory"
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from recording import launcher_of, local_rank, node_of, read_recording, read_reports, steps_of

HERE = Path(__file__).resolve().parent
RECORDINGS = HERE.parent / "data" / "launches"
MODES = ("prefix", "plugin")

# The machines of rig.sh have 16 CPUs, divided evenly among their nodes.
CPUS = 16
GPU_NODES = {"S": [0, 0, 0, 0, 1, 1, 1, 1], "R": [3, 2, 1, 0], "B": [0, 0, 0, 0, 1, 1, 1, 1]}


@dataclass
class Line:
    name: str
    ranks: int
    wanted: dict  # for each mode: "good", "no-worse", "same" or "-"
    command: str
    exactly: dict = field(default_factory=dict)

    @property
    def gpu_nodes(self):
        return GPU_NODES[self.name[0]]

    def recorded(self):
        return read_recording((RECORDINGS / f"{self.name}.txt").read_text(), self.ranks)


def read_lines():
    lines = []
    for row in (HERE / "lines.txt").read_text().splitlines():
        if row.startswith("\t"):
            mode, placement = row.strip().split(": ")
            lines[-1].exactly[mode] = placement
        elif row and not row.startswith("#"):
            name, ranks, prefix, plugin, _, command = row.split(None, 5)
            lines.append(Line(name, int(ranks), {"prefix": prefix, "plugin": plugin}, command))
    return {line.name: line for line in lines}


def parse_list(text):
    ranges = [part.partition("-") for part in text.split(",") if part]
    return union(range(int(first), int(last or first) + 1) for first, _, last in ranges)


def union(sets):
    return set().union(*sets)


def visible_gpus(task):
    """The GPUs that CUDA would number from 0. Its indexes count only those that can be opened."""
    can_open = [int(gpu) for gpu in task["can-open"].split()]
    if "$CUDA_VISIBLE_DEVICES" not in task:
        return can_open
    visible = []
    for name in task["$CUDA_VISIBLE_DEVICES"].split(","):
        if name.startswith("GPU-") and int(name.split("-")[1]) in can_open:
            visible.append(int(name.split("-")[1]))
        elif name.isdigit() and int(name) < len(can_open):
            visible.append(can_open[int(name)])
        else:
            break
    return visible


def is_slurm_task(task):
    return launcher_of(task) == "$SLURM_LOCALID"


def takes_all_gpus(task):
    if not is_slurm_task(task):
        return not launcher_of(task)
    return task["$SLURM_STEP_NUM_TASKS"] == "1" or "per_task" in task.get("$SLURMD_TRES_BIND", "")


def driven_gpus(task):
    """A program takes GPU `local rank mod count`, or all where they are its own."""
    visible = visible_gpus(task)
    if takes_all_gpus(task) or not visible:
        return visible
    return [visible[local_rank(task) % len(visible)]]


def shown(ranks):
    """Such as "0-1@0 8-9@45", where the second rank has CPUs 8 and 9, and GPUs 4 and 5."""
    tasks = [rank["task"] for rank in ranks]
    return " ".join(task["cpus"] + "@" + "".join(map(str, driven_gpus(task))) for task in tasks)


@dataclass
class Score:
    far: int  # ranks with a CPU that is far from their GPUs
    overlapping: int  # ranks that share a CPU
    cpus: int
    gpus: int


def score(line, ranks):
    masks = [parse_list(rank["task"]["cpus"]) for rank in ranks]
    gpus = [driven_gpus(rank["task"]) for rank in ranks]
    node_size = CPUS // len(set(line.gpu_nodes))
    far = overlapping = 0
    for k, mask in enumerate(masks):
        far += not {cpu // node_size for cpu in mask} <= {line.gpu_nodes[gpu] for gpu in gpus[k]}
        overlapping += bool(mask & union(masks[:k] + masks[k + 1:]))
    return Score(far, overlapping, len(union(masks)), len(union(gpus)))


def best_score(bare):
    """No CPU of a step is idle, and no GPU while ranks share another."""
    cpus = gpus = 0
    for step in steps_of(bare):
        task = step[0]["task"]
        givers = "task" if is_slurm_task(task) else "parent 1"
        cpus += len(union(parse_list(rank[givers]["cpus"]) for rank in step))
        gpus += min(len(step), int(task.get("$SLURM_GPUS_ON_NODE", len(task["can-open"].split()))))
    return Score(0, 0, cpus, gpus)


def is_good(got, best):
    return not got.far and not got.overlapping and got.cpus >= best.cpus and got.gpus >= best.gpus


def verdict_on_one_node(line, ranks, bare):
    got, without, best = score(line, ranks), score(line, bare), best_score(bare)
    if is_good(got, best):
        return "good"
    if is_good(without, best) or got.far > without.far or got.overlapping > without.overlapping:
        return "worse"
    return "worse" if got.gpus < without.gpus else "no-worse"


def verdict(line, ranks, bare):
    """That of the worst node."""
    def on(node, some):
        return [rank for rank in some if node_of(rank) == node]

    nodes = set(map(node_of, bare))
    verdicts = [verdict_on_one_node(line, on(node, ranks), on(node, bare)) for node in nodes]
    return max(verdicts, key=["good", "no-worse", "worse"].index)


def memory_faults(line, mode, ranks):
    """The plugin may leave the policy alone."""
    for rank in ranks:
        memory = rank["task"].get("memory", "default")
        policy = re.search(r":([\d,-]+)", memory)
        nodes = {line.gpu_nodes[gpu] for gpu in driven_gpus(rank["task"])}
        pages = {int(node) for node in re.findall(r"N(\d+)=", memory)}
        is_right = parse_list(policy[1]) | pages <= nodes if policy else mode == "plugin"
        if not is_right:
            yield f"the memory of {shown([rank])} is not near its GPU: {memory}"


def faults(line, mode, ranks, bare, output):
    """A warning never excuses a placement."""
    def state(some):
        return [(rank["task"]["cpus"], visible_gpus(rank["task"])) for rank in some]

    wanted, got = line.wanted[mode], verdict(line, ranks, bare)
    if got == "worse" or wanted == "good" and got != "good":
        yield f"the placement is {got}, and must be {wanted}"
    if wanted == "same" and state(ranks) != state(bare):
        yield "the CPUs and the order of the GPUs must stay as they were"
    if line.exactly.get(mode, shown(ranks)) != shown(ranks):
        yield f"the placement must be {line.exactly[mode]}"
    if got == "good":
        yield from memory_faults(line, mode, ranks)
        if "gputopo: warning" in output:
            yield "the placement is good, and yet there is a warning"


def explain(line, mode, ranks, bare, output):
    """Returns whether all is right, and what to tell the reader."""
    found = list(faults(line, mode, ranks, bare, output))
    summary = [f"{line.name} {mode} is {verdict(line, ranks, bare)}: {shown(ranks)}"]
    if not found:
        return True, summary
    details = [f"without gputopo: {shown(bare)}", line.command, *dict.fromkeys(output.splitlines())]
    return False, summary + found + details


def main(arguments):
    ranks = read_reports(sys.stdin.read())
    if arguments == ["placement"]:
        print(shown(ranks))
    elif len(arguments) == 1:
        print(*(rank["task"].get(arguments[0], "-").split(" N")[0] for rank in ranks))
    else:
        name, mode, output = arguments
        line = read_lines()[name]
        is_right, words = explain(line, mode, ranks, line.recorded(), output)
        print(*words, sep="\n")
        sys.exit(not is_right)


if __name__ == "__main__":
    main(sys.argv[1:])
