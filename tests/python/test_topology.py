"""Describing a machine. The program's JSON is the reference, key by key."""

import doctest
import errno
import gc
import os
import pickle

from support import MACHINE_A, SOURCE, Case, ids, program

import gputopo

SET_KEYS = {"cpus", "allowed_cpus", "mem_nodes"}

# A stand-in driver reads its machine once, so every test that starts one has this machine.
WITH_DRIVERS = """
host cores=2
gpu at=01 node=0 nvlinks=02*2
gpu at=02 node=0 nvlinks=01*2
nic at=04 node=0 kind=ethernet
disk at=05 node=0
"""


class SameAsTheProgram(Case):
    def same(self, value, expected, key=""):
        if isinstance(expected, dict) and isinstance(value, dict):
            self.assertEqual({str(name): one for name, one in value.items()}, expected, key)
        elif isinstance(expected, dict):
            for name, one in expected.items():
                self.same(getattr(value, name), one, name)
        elif isinstance(expected, list):
            self.assertEqual(len(value), len(expected), key)
            for ours, theirs in zip(value, expected):
                self.same(ours, theirs, key)
        elif isinstance(expected, str) and key in SET_KEYS:
            self.assertIsInstance(value, frozenset)
            self.assertEqual(value, ids(expected), key)
        elif isinstance(value, gputopo.Device):
            self.assertEqual(str(value), expected, key)
        else:
            self.assertEqual((type(value), value), (type(expected), expected), key)

    def same_machine(self, topology, shown):
        del shown["schema"]
        shown.pop("notice", None)
        self.assertTrue(shown["gpus"])
        self.same(topology, shown)

    def test_samples(self):
        for name in ("sample:server", "sample:grace", "sample:workstation"):
            topology = gputopo.load(name, cuda=True)
            self.assertFalse(topology.is_this_machine)
            self.same_machine(topology, program("show", "--cuda", "--from", name))

    def test_a_live_machine_with_drivers(self):
        self.machine(WITH_DRIVERS)
        topology = gputopo.load(cuda=True, nvml=True)
        self.same_machine(topology, program("show", "--cuda", "--nvml"))
        self.assertEqual(topology.gpus[0].disks, topology.disks)

    def test_mig_instances(self):
        self.machine("host cores=2\ngpu at=01 node=0 migs=2")
        instances = program("show", "--nvml")["gpus"][0]["mig_instances"]
        code = "import gputopo; print(*map(vars, gputopo.load(nvml=True).gpus[0].mig_instances))"
        self.assertEqual(self.python(code), f"{instances[0]} {instances[1]}")

    def test_amd_gpus_are_found_by_default(self):
        self.machine("host cores=2 driver=none\namd at=01 node=0\namd at=02 node=1")
        self.same_machine(gputopo.load(), program("show", "--vendor", "amd"))
        self.assertEqual(gputopo.load().gpu(1).vendor, "amd")
        self.fails(errno.EINVAL, "intel", gputopo.load, vendor="intel")

    def test_plans(self):
        topology = gputopo.load("sample:server")
        ours = topology.plan(ranks=16, no_smt=True, mem="bind", set_env=["omp", "ucx"])
        options = "--ranks 16 --no-smt --mem bind --set-env omp,ucx --from sample:server"
        theirs = program("plan", *options.split())
        self.same(ours, theirs["ranks"])
        self.same(ours[0].notes, theirs["notes"])

    def test_paths_and_picks(self):
        topology = gputopo.load("sample:server", links=True, nvml=True)
        devices = {device.pci: device for device in topology.gpus + topology.nics}
        paths = program("matrix", "--from", "sample:server")["paths"]
        self.assertGreater(len(paths), 28)
        for expected in paths:
            path = devices[expected["a"]].path_to(devices[expected["b"]])
            self.assertEqual(path.class_, expected["class"])
            self.same(path, {key: expected[key] for key in ("pcie_class", "hops", "bandwidth")})
        picked = program("pick", "3", "--with", "5", "--from", "sample:server")["gpus"]
        self.same(topology.pick(3, with_gpu=5), picked)

    def test_architectures(self):
        self.same(gputopo.arch.table(), program("arch")["architectures"])
        for name in ("9.0", "sm_90a", 90, (9, 0)):
            self.assertEqual(gputopo.arch.find(name).architecture, "Hopper")
        self.assertIsNone(gputopo.arch.find("9.9"))
        self.fails(errno.EINVAL, "Hopper", gputopo.arch.find, "Hopper")

    def test_cuda_devices(self):
        self.machine(WITH_DRIVERS)
        expected = program("cuda", "--attributes", "--peers")
        devices = gputopo.cuda.devices()
        peers = [device.pop("peers") for device in expected["devices"]]
        self.same(devices, expected["devices"])
        self.assertEqual(gputopo.cuda.driver_version(), expected["cuda_version"])
        self.assertIn(devices[1], devices[0].peers)
        self.assertEqual(devices[0].performance_rank(devices[1]), peers[0][0]["performance_rank"])
        self.assertEqual(devices[0].native_atomics(devices[1]), peers[0][0]["native_atomics"])
        self.assertEqual(devices[1].gpu(gputopo.load()).pci, "0000:02:00.0")
        self.assertEqual(devices[0].attribute("Warp_Size"), devices[0].attributes["warp_size"])
        self.assertEqual([devices[0].supports_affinity(kind) for kind in (0, 1)], [True, False])
        self.fails(errno.ENXIO, "cuDeviceGet", gputopo.cuda.Device, 9)
        self.fails(errno.EINVAL, "warp", devices[0].attribute, "warp")


class Loading(Case):
    def test_the_environment_is_an_input(self):
        self.machine(MACHINE_A)
        topology = gputopo.load(env={**os.environ, "CUDA_VISIBLE_DEVICES": "3,1"})
        self.assertEqual([gpu.pci for gpu in topology.visible], ["0000:db:00.0", "0000:3b:00.0"])
        for name in (0, "0", "db:00.0", topology.gpus[3].uuid, "minor:3", topology.gpus[3]):
            self.assertEqual(topology.gpu(name), topology.gpus[3])
        self.assertEqual(topology.nearest_gpu({1, 2}).pci, "0000:3b:00.0")

    def test_bad_input_names_its_cause(self):
        topology = gputopo.load("sample:server")
        self.fails(errno.ENOENT, "/no/such", gputopo.load, "/no/such")
        self.fails(errno.ENOENT, "sample:nothing", gputopo.load, "sample:nothing")
        self.fails(errno.EINVAL, "NUL", topology.gpu, "0\0junk")
        self.fails(errno.ENODEV, "99", topology.gpu, 99)
        self.fails(errno.ENODEV, "ib9", topology.nic, "ib9")
        self.fails(errno.EINVAL, "9 GPUs out of 8", topology.pick, 9)
        self.fails(errno.EINVAL, "not among", topology.pick, 1, among=[0], with_gpu=1)
        self.fails(errno.EXDEV, "another machine", topology.gpu(0).allocate, 4096)
        other = gputopo.load("sample:server").gpu(0)
        self.fails(errno.EINVAL, "another topology", topology.gpu(1).path_to, other)

    def test_warnings_point_at_the_caller_and_strict_raises_them(self):
        self.machine("host cores=2\ngpu at=01")
        with self.assertWarns(gputopo.PlacementWarning) as caught:
            gpu = gputopo.load().gpu(0)
        self.assertEqual((gpu.cpus, gpu.caches.l2), (None, None))
        self.assertEqual((caught.warning.code, caught.filename), ("numa-unknown", __file__))
        with self.assertRaises(gputopo.PlacementWarning):
            gputopo.load(strict=True)

    def test_a_part_keeps_its_topology_and_can_be_pickled(self):
        gpu = gputopo.load("sample:server").gpu(7)
        gc.collect()
        copy = pickle.loads(pickle.dumps(gpu))
        self.assertEqual((copy.uuid, copy.numa_node), (gpu.uuid, 1))

    def test_an_unknown_order_is_an_error_that_says_what_to_set(self):
        self.machine('gpu at=01 node=0\ngpu at=02 node=0 device=0x1eb8 name="Tesla T4"')
        with self.assertWarns(gputopo.PlacementWarning):
            topology = gputopo.load()
        self.fails(errno.ENODATA, "CUDA_DEVICE_ORDER=PCI_BUS_ID", lambda: topology.visible)

    def test_it_loads_where_the_working_folder_is_deleted(self):
        code = """
            import gputopo, os, tempfile
            os.chdir(tempfile.mkdtemp())
            os.rmdir(os.getcwd())
            print(len(gputopo.load("sample:server").gpus), len(gputopo.load(os.environ["M"]).gpus))
            try:
                gputopo.load("absent.xml")
            except gputopo.Error as error:
                print(error)
        """
        os.environ["M"] = str(self.machine(MACHINE_A))
        self.assertEqual(self.python(code), "8 4\nabsent.xml: No such file or directory")

    def test_a_finalizer_in_a_cycle_may_use_its_topology(self):
        code = """
            import gc, gputopo
            class Worker:
                def __init__(self, topology):
                    self.gpu, self.itself = topology.gpu(5), self
                def __del__(self):
                    print(self.gpu.name, self.gpu.numa_node)
            Worker(gputopo.load("sample:server"))
            gc.collect()
            last = Worker(gputopo.load("sample:server"))
        """
        self.assertEqual(self.python(code), "\n".join(["NVIDIA H100 80GB HBM3 1"] * 2))

    def test_free_memory_is_that_of_the_made_up_machine(self):
        root = self.machine("host sockets=1 cores=2\ngpu at=01 node=0")
        meminfo = "Node 0 MemTotal: 4096 kB\nNode 0 MemFree: 1234 kB\n"
        (root / "sys/devices/system/node/node0/meminfo").write_text(meminfo)
        self.assertEqual(gputopo.load().nodes[0].free_memory, 1234 * 1024)

    def test_the_import_and_a_load_need_no_costly_module(self):
        self.machine("host cores=2\ngpu at=01 node=0")
        code = """
            import ctypes, sys
            before = set(sys.modules)
            import gputopo
            gputopo.load().gpu(0).cpus
            added = {name.split(".")[0] for name in set(sys.modules) - before}
            print(*sorted(added - {"__future__", "errno"}), "gputopo._placement" in sys.modules)
            from gputopo import *
            print(Placement.__name__, cuda.Device.__name__, callable(locate))
        """
        self.assertEqual(self.python(code), "gputopo False\nPlacement Device True")

    def test_the_manual_prints_what_it_shows(self):
        page = (SOURCE / "docs/python.md").read_text().replace("```", "")
        examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0)
        complaints = []
        results = doctest.DocTestRunner(verbose=False).run(examples, out=complaints.append)
        self.assertFalse(complaints, "".join(complaints))
        self.assertGreater(results.attempted, 10)
