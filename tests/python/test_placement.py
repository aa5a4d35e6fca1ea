"""Placements: shares, parts, variables and pickles. Nothing here binds."""

import errno
import os
import pickle
import re
import subprocess
import unittest.mock

from support import BUILD, MACHINE_A, Case, ids

import gputopo
from gputopo import _plan
from gputopo._library import in_python, lib


class Placements(Case):
    def setUp(self):
        super().setUp()
        self.machine(MACHINE_A)
        self.topology = gputopo.load()

    def test_a_gpu_has_its_share_whatever_launched_us(self):
        for launcher in ({}, {"LOCAL_RANK": "3", "LOCAL_WORLD_SIZE": "4"}):
            os.environ.update(launcher)
            placement = self.topology.place(gpu=3)
            self.assertEqual(placement.cpus, ids("24-31,56-63"))
            self.assertEqual((placement.threads, placement.memory_nodes), (8, {1}))
            self.assertEqual([nic.name for nic in placement.nics], ["mlx5_3"])
        os.environ.update(LOCAL_RANK="1", LOCAL_WORLD_SIZE="2")
        self.assertEqual(self.topology.place(gpu=[0, 2]).cpus, ids("0-7,16-23,32-39,48-55"))

    def test_a_rank_comes_from_the_launcher(self):
        os.environ.update(LOCAL_RANK="1", LOCAL_WORLD_SIZE="4")
        placement = self.topology.place()
        self.assertEqual((placement.rank, placement.ordinals), (1, (1,)))
        self.assertEqual(placement.cpus, ids("8-15,40-47"))

    def test_options_take_pythons_values(self):
        placement = self.topology.place(0, cpus=range(8), no_smt=True, fill=False, scope="node")
        self.assertEqual(placement.cpus, ids("0-7"))
        self.fails(errno.ENOENT, "no_such", self.topology.place, no_such=1)
        self.fails(errno.EINVAL, "galaxy", self.topology.plan, scope="galaxy")
        self.fails(errno.ENODEV, "9", self.topology.place, 9)

    def test_parts_have_disjoint_whole_cores(self):
        placement = self.topology.place(gpu=1)
        self.assertEqual(placement.cores, tuple({cpu, cpu + 32} for cpu in range(8, 16)))
        parts = placement.split(3)
        expected = ["8-10,40-42", "11-13,43-45", "14-15,46-47"]
        self.assertEqual([part.cpus for part in parts], list(map(ids, expected)))
        self.assertEqual(parts[1].environ("threads"), {"OMP_NUM_THREADS": "3"})
        self.assertEqual(parts[1].exports["GPUTOPO_CPUS"], expected[1])
        self.assertEqual(placement.environ("threads"), {"OMP_NUM_THREADS": "8"})
        self.fails(errno.ERANGE, "8 cores into 9", placement.split, 9)
        self.fails(errno.ERANGE, "into 0", placement.split, 0)

    def test_variables_yield_to_the_users_own(self):
        os.environ["OMP_NUM_THREADS"] = "5"
        placement = self.topology.place(gpu=2, visible="only")
        expected = {"CUDA_VISIBLE_DEVICES": placement.gpus[0].uuid, "UCX_NET_DEVICES": "mlx5_2:1"}
        self.assertEqual(placement.environ("threads", "ucx"), expected)
        self.assertNotIn("UCX_NET_DEVICES", os.environ)
        self.fails(errno.EINVAL, "mkl", placement.environ, "mkl")

    def test_a_pickle_is_whole_and_holds_no_other_variable(self):
        os.environ["TOKEN"] = "a secret"
        data = pickle.dumps(self.topology.plan(ranks=4)[2].split(2)[1])
        self.assertNotIn(b"a secret", data)

        os.environ["CUDA_VISIBLE_DEVICES"] = "0"
        copy = pickle.loads(data)
        self.assertEqual((copy.rank, copy.ordinals, copy.gpus[0].pci), (2, (2,), "0000:9a:00.0"))
        self.assertEqual(copy.split(2)[0].cpus, ids("20-21,52-53"))
        expected = {"OMP_NUM_THREADS": "4", "UCX_NET_DEVICES": "mlx5_2:1"}
        self.assertEqual(copy.environ("threads", "ucx"), expected)

    def test_defaults_apply_unless_they_are_overridden_or_do_not_fit(self):
        os.environ["GPUTOPO_OPTIONS"] = "--no-smt --fill --no-fill --mem bind --nics ^mlx5_0"
        placement = gputopo.load().place(0, mem="host")
        self.assertEqual((placement.cpus, placement.mem_policy), (ids("0-7"), "host"))
        self.assertEqual(list(map(str, placement.nics)), ["mlx5_1"])
        self.assertEqual(gputopo.load(defaults=False).place(0).cpus, ids("0-7,32-39"))

        os.environ["GPUTOPO_OPTIONS"] = "--mems 7 --no-smt"
        with self.assertWarnsRegex(gputopo.PlacementWarning, "GPUTOPO_OPTIONS.*bad-default"):
            self.assertEqual(gputopo.load().place(0, strict=True).cpus, ids("0-7"))

    def test_a_misspelt_default_is_reported(self):
        os.environ["GPUTOPO_OPTIONS"] = "--scpoe node --deep"
        with self.assertWarnsRegex(gputopo.PlacementWarning, "no option --scpoe") as caught:
            gputopo.load()
        self.assertEqual(len(caught.warnings), 1)

    def test_the_words_of_set_env_are_the_programs(self):
        usage = subprocess.check_output([BUILD / "src/gputopo", "plan", "--help"], text=True)
        words = re.search(r"set the variables for (.*), if", usage).group(1)
        self.assertEqual(tuple(re.split(", | or ", words)), _plan.WORDS)

    def test_a_gpu_that_was_named_by_ordinal_is_that_partition(self):
        self.machine("host sockets=1 cores=8 threads=1 driver=none\namd at=01 node=0 partitions=4")
        topology = gputopo.load()
        shares = [ids(cpus) for cpus in ("0-1", "2-3", "4-5", "6-7")]
        self.assertEqual([topology.place(gpu=gpu).cpus for gpu in topology.visible], shares)

        third = pickle.loads(pickle.dumps(topology.gpu(2)))
        self.assertEqual((third.ordinal, third.pci), (2, "0000:01:00.0"))
        placement = topology.place(gpu=[topology.gpu(2)], visible="only")
        variables = {"ROCR_VISIBLE_DEVICES": "2", "HIP_VISIBLE_DEVICES": "0"}
        self.assertEqual(placement.env, {**variables, "OMP_NUM_THREADS": "2"})
        self.assertEqual(placement.gpus[0].ordinal, 2)

        os.environ.update(placement.env)
        self.assertEqual(pickle.loads(pickle.dumps(placement)).gpus[0].ordinal, 0)

    def test_an_ordinal_means_what_it_would_mean_to_cuda_now(self):
        os.environ["CUDA_VISIBLE_DEVICES"] = "3"
        self.assertEqual(self.topology.place(gpu=0).cpus, ids("24-31,56-63"))

    def test_the_variables_of_all_rows_cost_one_plan_for_each_word(self):
        placements = self.topology.plan(ranks=32)
        counter = unittest.mock.patch.object(lib, "gputopo_plan_new", wraps=lib.gputopo_plan_new)
        with counter as plan:
            threads = {row.environ("threads")["OMP_NUM_THREADS"] for row in placements}
            self.assertEqual((threads, plan.call_count), ({"1"}, 1))
            pickle.dumps(placements)
            self.assertEqual(plan.call_count, len(_plan.WORDS))

    def test_messages_speak_python(self):
        self.fails(errno.EINVAL, "scope takes", self.topology.place, scope="galaxy")
        self.fails(errno.EINVAL, "nics is an option of load()", self.topology.place, nics="a")
        self.assertIn('; scope="node" gives', self.topology.place(0).notes[0].message)
        self.assertEqual(
            in_python("give --rebind or --no-fill, --ranks 4, --gpus-per-rank and --gpu-bind=x"),
            "give rebind=True or fill=False, ranks=4, gpus_per_rank and --gpu-bind=x",
        )

    def test_what_strict_raises_is_an_error_that_crosses_processes(self):
        with self.assertRaises(gputopo.Error) as caught:
            self.topology.place(gpu=3, cpus="0-3", strict=True)
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((copy.code, copy.errno), ("cpus-remote", errno.ECANCELED))

    def test_a_far_mask_warns(self):
        with self.assertWarns(gputopo.PlacementWarning):
            placement = self.topology.place(gpu=3, cpus="0-3")
        self.assertIn("cpus-remote", [warning.code for warning in placement.warnings])
        with self.assertRaises(gputopo.PlacementWarning):
            self.topology.place(gpu=3, cpus="0-3", strict=True)

    def test_another_machine_cannot_be_bound_to(self):
        self.fails(errno.EXDEV, "another machine", gputopo.load("sample:server").place(0).bind)
