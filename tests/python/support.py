"""What the Python tests share. They run through run.sh, which says where the build is."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import unittest
import unittest.mock
import warnings
from pathlib import Path

import gputopo

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GPUTOPO_BUILD"])

# Two sockets of 16 cores and 2 threads, with two GPUs and two NICs on each.
MACHINE_A = """
gpu at=1a node=0 switch=16
gpu at=3b node=0 switch=37
gpu at=9a node=1 switch=96
gpu at=db node=1 switch=d7
nic name=mlx5_0 at=1b node=0 switch=16
nic name=mlx5_1 at=3c node=0 switch=37
nic name=mlx5_2 at=9b node=1 switch=96
nic name=mlx5_3 at=dc node=1 switch=d7
"""


def ids(text):
    """The set that a Linux list names."""
    found = set()
    for span in filter(None, text.split(",")):
        ends = span.split("-")
        found.update(range(int(ends[0]), int(ends[-1]) + 1))
    return found


def program(*arguments):
    """The program's JSON."""
    command = [BUILD / "src/gputopo", *arguments, "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


class Case(unittest.TestCase):
    """Each test has its own environment and mask, and fails on a warning that it did not expect."""

    def enter(self, context):
        value = context.__enter__()
        self.addCleanup(context.__exit__, None, None, None)
        return value

    def setUp(self):
        self.enter(unittest.mock.patch.dict(os.environ))
        self.enter(warnings.catch_warnings())
        warnings.simplefilter("error", gputopo.PlacementWarning)
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))

    def need(self, program):
        """CI installs every tool, so that a missing one is a failure there."""
        if not shutil.which(program):
            (self.fail if os.environ.get("CI") else self.skipTest)(f"{program} is not installed")

    def machine(self, spec):
        """Makes up a machine, which the library then takes for this one."""
        root = Path(self.enter(tempfile.TemporaryDirectory())) / "machine"
        subprocess.run([BUILD / "tests/bin/make-machine", root], input=spec, text=True, check=True)
        os.environ["GPUTOPO_SYSROOT"] = str(root)
        return root

    def python(self, code):
        """What a new interpreter prints for this code."""
        command = [sys.executable, "-S", "-c", textwrap.dedent(code)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout.strip()

    def fails(self, code, words, function, *arguments, **options):
        with self.assertRaises(gputopo.Error) as caught:
            function(*arguments, **options)
        self.assertIn(words, str(caught.exception))
        self.assertEqual(caught.exception.errno, code)
