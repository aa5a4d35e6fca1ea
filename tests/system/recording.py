"""What the ranks of a job saw: from the reports of report-rank, and in tests/data/launches.

A rank is a dictionary of sections, and a section is one of facts. Variables begin with "$".

    [task]       the job's program
    [parent N]   its ancestors
    [user_init]  a Slurm plugin, once for the step
    [task_init]  the plugin in the task's process. Only what differs from [task] is stored.

A recording has one row for each fact. Where the ranks disagree, it lists the value of each.

As a program, this turns reports into a recording: recording.py LINE <REPORTS
"""

import re
import sys

SEPARATOR = " | "
UNSET = "(unset)"
EMPTY = "(empty)"

# The others name hosts, users, ports and times.
RELEVANT = re.compile(r"\$(?!SLURM_RLIMIT).*(CUDA|GPU|CPU|TASK|RANK|LOCAL|_SIZE|BIND|NODEID|NNODES"
                      r"|PROCID|THREADS|HINT|DISTRIBUTION|JOB_ID|STEP_?ID|PARTITION|LAUNCHED"
                      r"|TORCHELASTIC_RUN_ID|_PIN_|MCA_(hwloc|rmaps|orte_bound|mca_base_envar))")
OF_THE_STEP = {"can-open", "$CUDA_VISIBLE_DEVICES", "$SLURM_STEP_GPUS"}


def rows_of(text):
    """Yields each fact's section, name and value. A section's heading has no name."""
    section = None
    for row in text.splitlines():
        if row.startswith("["):
            section = row.strip("[]")
            yield section, None, None
        elif row and not row.startswith("#"):
            name, _, value = row.partition(" ")
            yield section, name, value.strip()


def launcher_of(task):
    """The variable with the innermost launcher's local rank, if there is one."""
    for name in ("$LOCAL_RANK", "$OMPI_COMM_WORLD_LOCAL_RANK", "$MPI_LOCALRANKID"):
        if name in task:
            return name
    return "$SLURM_LOCALID" if "$SLURM_STEP_ID" in task else None


def local_rank(task):
    return int(task.get(launcher_of(task), 0))


def node_of(rank):
    return rank["task"].get("$SLURM_NODEID", "0")


def step_of(rank):
    return node_of(rank), rank["task"].get("$SLURM_JOB_ID"), rank["task"].get("$SLURM_STEP_ID")


def steps_of(ranks):
    steps = {}
    for rank in ranks:
        steps.setdefault(step_of(rank), []).append(rank)
    return list(steps.values())


def in_order(ranks):
    """Steps that start together get their numbers in any order, so their GPUs order them."""
    def of_rank(rank):
        return local_rank(rank["task"]), rank["task"].get("$CUDA_VISIBLE_DEVICES", "")

    steps = [sorted(step, key=of_rank) for step in steps_of(ranks)]
    steps.sort(key=lambda step: (node_of(step[0]), step[0]["task"]["can-open"]))
    return [rank for step in steps for rank in step]


def read_reports(text):
    ranks, rank = [], {}
    for section, name, value in rows_of(text):
        if section == "end":
            ranks.append(rank)
            rank = {}
        elif name:
            rank[section][name] = value
        elif section == "user_init":  # any report before it was of a task that was not a rank
            rank = {section: {}}
        else:
            rank[section] = {}
    for rank in ranks:
        if "task_init" in rank and rank["task_init"].pop("pid") != rank["task"]["pid"]:
            del rank["user_init"], rank["task_init"]
    return in_order(ranks)


def without_noise(rank, jobs):
    """Drops or renumbers all that would differ in the next recording."""
    pids = {facts["pid"]: str(100 - depth) for depth, facts in enumerate(lineage(rank))}

    def cleaned(name, value):
        if name == "$SLURM_TASK_PID":
            return pids.get(value, "1")
        if name == "$TORCHELASTIC_RUN_ID":
            return "1"
        if name == "$SLURM_JOB_ID":
            return jobs[value]
        value = re.sub(r"(job_?|\[)0*(\d+)\b", lambda job: job[1] + jobs.get(job[2], "1"), value)
        value = re.sub(r"/task_\d+", "/task_{LOCALID}", value)
        return re.sub(r"node1:\d+", "node1:1234", value)

    def is_kept(section, name):
        if section == "user_init":
            return name in OF_THE_STEP
        return RELEVANT.match(name) if name.startswith("$") else name not in ("pid", "memory")

    return {section: {name: cleaned(name, facts[name]) for name in facts if is_kept(section, name)}
            for section, facts in rank.items()}


def lineage(rank):
    """The task and then its ancestors."""
    return [rank["task"]] + [rank[section] for section in rank if section.startswith("parent")]


def format_recording(line, ranks):
    jobs = dict.fromkeys(rank["task"].get("$SLURM_JOB_ID") for rank in ranks)
    jobs = {job: str(number) for number, job in enumerate(jobs, 1)}
    ranks = [without_noise(rank, jobs) for rank in ranks]

    def values(section, name):
        return [rank.get(section, {}).get(name, UNSET) or EMPTY for rank in ranks]

    rows = [f"# {line}"]
    sections = dict.fromkeys(["task"] + [section for rank in ranks for section in rank])
    for section in sorted(sections, key=lambda section: section.endswith("_init")):
        rows += ["", f"[{section}]"]
        names = {name for rank in ranks for name in rank.get(section, {})}
        if section == "task_init":
            names |= {name for rank in ranks for name in rank["task"]}
            names = {name for name in names if values(section, name) != values("task", name)}
        for name in sorted(names, key=lambda name: (name.startswith("$"), name)):
            each = values(section, name)
            rows.append(f"{name:<31} {each[0] if len(set(each)) == 1 else SEPARATOR.join(each)}")
    return "\n".join(rows)


def read_recording(text, count):
    ranks = [{} for _ in range(count)]
    for section, name, value in rows_of(text):
        each = value.split(SEPARATOR) if name and SEPARATOR in value else [value] * count
        for rank, value in zip(ranks, each, strict=True):
            if not name:
                rank[section] = dict(rank["task"]) if section == "task_init" else {}
            elif value == UNSET:
                rank[section].pop(name, None)
            else:
                rank[section][name] = "" if value == EMPTY else value
    return ranks


if __name__ == "__main__":
    print(format_recording(sys.argv[1], read_reports(sys.stdin.read())))
