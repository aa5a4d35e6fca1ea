"""The same situations through the command, C and Python, as the kernel shows them afterwards.

The machine is made up, but this process really has its CPUs, 0 and 1, and its node, 0.
"""

import os
import subprocess
import sys
import unittest
from typing import NamedTuple

from support import BUILD, Case

HOST = "host sockets=1 cores=2 threads=1"
NVIDIA = f"{HOST}\ngpu at=01 node=0\ngpu at=02 node=0"
AMD = f"{HOST} driver=none\namd at=01 node=0\namd at=02 node=0"
NEEDS_NVML = "host sockets=2 cores=1 threads=1\ngpu at=01 nvml-node=0"
# What concerns the whole job is told by its first rank.
RANK_0 = {"LOCAL_RANK": "0", "LOCAL_WORLD_SIZE": "2"}
RANK_1 = {"LOCAL_RANK": "1", "LOCAL_WORLD_SIZE": "2"}

REPORT = ["sh", "-c", "grep Cpus_allowed_list /proc/self/status; head -n1 /proc/self/numa_maps"]
PYTHON = """
import gputopo, os, sys
end = sys.argv.index("--")
gputopo.bind(**dict(word.split("=") for word in sys.argv[1:end]))
os.execvp(sys.argv[end + 1], sys.argv[end + 1:])
"""


class Situation(NamedTuple):
    cpus: str
    policy: str = "prefer:0"
    warning: str = ""
    machine: str = NVIDIA
    env: dict = RANK_1
    options: tuple = ()
    settings: str = ""
    prefix: tuple = ()


SITUATIONS = {
    "a rank": Situation("1"),
    "a rank on AMD": Situation("1", machine=AMD),
    "no GPU": Situation("0-1", "default", "GPU", machine=f"{HOST} driver=none", env=RANK_0),
    "a GPU by name": Situation("1", env={}, options=("gpu=1",)),
    "values in any case": Situation("0-1", "bind:0", options=("scope=Node", "mem=BIND")),
    "not distributed": Situation("0-1", env={"LOCAL_RANK": "-1"}),
    "a rank past the size": Situation(
        "0-1", "default", "only 2 ranks", env={**RANK_1, "LOCAL_RANK": "5"}
    ),
    "disabled": Situation("0-1", "default", env={**RANK_1, "GPUTOPO_DISABLE": "1"}),
    "disabled, with no such GPU": Situation(
        "0-1", "default", env={"GPUTOPO_DISABLE": "1"}, options=("gpu=7",)
    ),
    "a user's default": Situation("1", "bind:0", env={**RANK_1, "GPUTOPO_OPTIONS": "--mem bind"}),
    "a site's default": Situation("0-1", settings="scope = node"),
    "an option over a default": Situation("1", settings="scope = node", options=("scope=gpu",)),
    "a wrong default": Situation(
        "0", "bind:0", "nearby", env=RANK_0, settings="scope = nearby\nmem = bind"
    ),
    "a default that does not fit": Situation(
        "0", "bind:0", "no GPU 9", env=RANK_0, settings="gpu = 9\nmem = bind"
    ),
    "the user's own policy": Situation("1", "interleave:0", prefix=("numactl", "--interleave=all")),
    "below a run": Situation(
        "1", "bind:0", prefix=(BUILD / "src/gputopo", "run", "--mem=bind", "--")
    ),
}


@unittest.skipUnless({0, 1} <= os.sched_getaffinity(0), "this process lacks CPU 0 or 1")
class WaysIn(Case):
    def setUp(self):
        super().setUp()
        os.sched_setaffinity(0, {0, 1})

    def start(self, way, options=(), prefix=(), command=REPORT):
        words = {
            "run": [BUILD / "src/gputopo", "run", *(f"--{option}" for option in options)],
            "C": [BUILD / "tests/bin/bind-self", *options],
            "Python": [sys.executable, "-S", "-c", PYTHON, *options],
        }[way]
        words = [*prefix, *words, "--", *command]
        return subprocess.run(words, capture_output=True, text=True, timeout=60)

    def outcome(self, way, options=(), prefix=()):
        result = self.start(way, options, prefix)
        self.assertEqual(result.returncode, 0, result.stderr)
        _, cpus, _, policy, *_ = result.stdout.split()
        return cpus, policy, result.stderr

    def check(self, situation, way):
        settings = self.machine(situation.machine) / "gputopo.conf"
        settings.write_text(situation.settings)
        with unittest.mock.patch.dict(os.environ, situation.env, GPUTOPO_CONFIG=str(settings)):
            cpus, policy, errors = self.outcome(way, situation.options, situation.prefix)
        self.assertEqual((cpus, policy), (situation.cpus, situation.policy))
        self.assertIn(situation.warning, errors)
        self.assertEqual(bool(errors), bool(situation.warning), errors)

    def test_every_situation_ends_alike(self):
        self.need("numactl")
        if subprocess.run(["numactl", "--preferred=0", "true"], capture_output=True).returncode:
            self.skipTest("this kernel refuses memory policies")
        for name, situation in SITUATIONS.items():
            for way in ("run", "C", "Python"):
                with self.subTest(name, way=way):
                    self.check(situation, way)

    def test_a_mistyped_option_stops_each(self):
        self.machine(NVIDIA)
        for way in ("run", "C", "Python"):
            for option, cause in (("scope=nearby", "nearby"), ("gpu=7", "no GPU 7")):
                result = self.start(way, [option])
                self.assertEqual((result.stdout, result.returncode != 0), ("", True))
                self.assertIn(cause, result.stderr)

    def test_a_failing_driver_takes_no_job_with_it(self):
        for fault in ("block", "crash", "exit"):
            os.environ["STANDIN_FAULT"] = f"{fault}:nvmlInit_v2"
            for way in ("run", "Python", "C"):
                with self.subTest(fault, way=way):
                    self.machine(NEEDS_NVML)
                    cpus, _, errors = self.outcome(way, ["driver-timeout=2"])
                    self.assertEqual(cpus, "0-1")
                    self.assertIn("is unknown" if way == "C" else "NVML did not answer", errors)

    def test_a_driver_that_answers_gives_the_node(self):
        self.machine(NEEDS_NVML)
        for way in ("run", "Python"):
            self.assertEqual(self.outcome(way, ["mem=none"])[::2], ("0", ""))

    def test_a_stalled_file_of_the_driver_leaves_the_job_unplaced(self):
        self.need("strace")
        root = self.machine(NVIDIA)
        information = next(root.glob("proc/driver/nvidia/gpus/*/information"))
        stall = ["strace", "-fo", "/dev/null", "-P", information, "-einject=read:delay_enter=3s"]
        os.environ["ASAN_OPTIONS"] = "detect_leaks=0"
        for way in ("run", "Python"):
            os.environ.pop("CUDA_VISIBLE_DEVICES", None)
            self.assertEqual(self.outcome(way, ["rank=1", "ranks=2", "mem=none"], stall)[0], "1")

            # Only that file tells which GPU has a UUID.
            os.environ["CUDA_VISIBLE_DEVICES"] = "GPU-0"
            cpus, _, errors = self.outcome(way, ["driver-timeout=0.5"], stall)
            self.assertEqual(cpus, "0-1")
            self.assertIn("did not answer", errors)

    def test_a_run_below_python_keeps_its_map_of_nics(self):
        self.machine(f"{NVIDIA}\nnic name=a at=03 node=0\nnic name=b at=04 node=0")
        inner = [BUILD / "src/gputopo", "run", "printenv", "GPUTOPO_NICS"]
        for nic in ("a", "b"):
            code = f"import gputopo, os, sys; gputopo.bind(0, mem='none', nic_map={{0: '{nic}'}})"
            code += "; os.execv(sys.argv[1], sys.argv[1:])"
            printed = subprocess.check_output([sys.executable, "-c", code, *inner], text=True)
            self.assertEqual(printed, f"{nic}\n")
