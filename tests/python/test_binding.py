"""Binding, on a made-up machine of two cores whose CPUs, 0 and 1, this process really has."""

import ctypes.util
import errno
import gc
import itertools
import multiprocessing
import os
import queue
import subprocess
import sys
import threading
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor

from support import BUILD, Case, program

import gputopo

TWO_GPUS = "host sockets=1 cores=2 threads=1\ngpu at=01 node=0\ngpu at=02 node=0"
TWO_NODES = "host cores=1 threads=1 memoryless=1\ngpu at=01 node=1\ngpu at=02 node=0"


def report_cpus(pipe, start):
    start()
    pipe.send(os.sched_getaffinity(0))


def mappings():
    with open("/proc/self/maps") as maps:
        return [[int(end, 16) for end in line.split()[0].split("-")] for line in maps]


@unittest.skipUnless({0, 1} <= os.sched_getaffinity(0), "this process lacks CPU 0 or 1")
class Binding(Case):
    def setUp(self):
        super().setUp()
        os.sched_setaffinity(0, {0, 1})
        self.root = self.machine(TWO_GPUS)
        warnings.filterwarnings("ignore", ".*mem-policy-refused")

    def test_the_machine_is_loaded_as_an_outer_run_loaded_it(self):
        self.machine(f"{TWO_GPUS}\nnic name=a at=03 node=0\nnic name=b at=04 node=0")
        os.environ.update(LOCAL_RANK="0", LOCAL_WORLD_SIZE="2")
        code = "import gputopo; print(*gputopo.load({}).place().nics)"
        run = [BUILD / "src/gputopo", "run", "--mem=none", "--nics=b", sys.executable, "-c"]
        self.assertEqual(subprocess.check_output([*run, code.format("")]), b"b\n")
        self.assertEqual(subprocess.check_output([*run, code.format("nics='a'")]), b"a\n")

    def child_cpus(self, method, start=int):
        context = multiprocessing.get_context(method)
        ours, theirs = context.Pipe()
        child = context.Process(target=report_cpus, args=(theirs, start))
        child.start()
        child.join()
        self.assertEqual(child.exitcode, 0)
        return ours.recv()

    def test_a_block_binds_threads_and_children_and_then_restores(self):
        before = dict(os.environ)
        pool = self.enter(ThreadPoolExecutor(1))
        pool.submit(int).result()
        with gputopo.bind(gpu=1, set_env="threads") as binding:
            self.assertEqual((binding.cpus, binding.is_near), ({1}, True))
            self.assertEqual(pool.submit(os.sched_getaffinity, 0).result(), {1})
            self.assertEqual(self.child_cpus("spawn"), {1})
            self.assertEqual((os.environ["GPUTOPO_GPU"], os.environ["OMP_NUM_THREADS"]), ("1", "1"))
            self.fails(errno.EINVAL, "only the thread", pool.submit(binding.restore).result)
        self.assertEqual(pool.submit(os.sched_getaffinity, 0).result(), {0, 1})
        self.assertEqual((os.sched_getaffinity(0), dict(os.environ)), ({0, 1}, before))

    def test_overlapping_blocks_each_start_a_child_in_its_own_place(self):
        before = dict(os.environ)
        topology = gputopo.load()
        child = ["sh", "-c", "grep Cpus_allowed_list /proc/self/status; echo ${GPUTOPO_GPU:-unset}"]

        def start(gpu, turn):
            """It takes its four steps when it is told to."""
            placement = topology.place(gpu)
            turn.get()
            binding = placement.bind()
            turn.task_done()
            turn.get()
            with binding:
                turn.task_done()
                turn.get()
                printed = subprocess.check_output(child, text=True).split()[1:]
                turn.task_done()
                turn.get()
            turn.task_done()
            return printed

        for firsts_steps in itertools.combinations(range(8), 4):
            turns = [queue.Queue(), queue.Queue()]
            with self.subTest(firsts_steps), ThreadPoolExecutor(2) as pool:
                results = [pool.submit(start, gpu, turns[gpu]) for gpu in (0, 1)]
                for step in range(8):
                    turn = turns[step not in firsts_steps]
                    turn.put(step)
                    turn.join()
                for gpu, result in enumerate(results):
                    self.assertIn(result.result(), ([str(gpu)] * 2, [str(gpu), "unset"]))
                for thread in threading.enumerate():
                    self.assertEqual(os.sched_getaffinity(thread.native_id), {0, 1})
                self.assertEqual(dict(os.environ), before)

    def test_a_device_has_the_names_that_programs_give_it(self):
        class Device:
            def __str__(self):
                return "cuda:1"

        gpu = gputopo.load().gpu(1)
        for name in (1, "cuda:1", Device(), gpu, gpu.uuid, gpu.pci):
            with gputopo.bind(name) as binding:
                self.assertEqual((binding.cpus, binding.placement.gpus[0].uuid), ({1}, gpu.uuid))
        self.assertEqual(gputopo.bind("cuda").cpus, {0})

    def test_a_worker_that_is_used_again_for_another_gpu(self):
        for gpu in (0, 1, 0):
            os.environ["CUDA_VISIBLE_DEVICES"] = str(gpu)
            self.assertEqual(gputopo.bind(0).cpus, {gpu})
            (self.root / "proc/self/status").write_text(f"Cpus_allowed_list: {gpu}\n")

    def test_a_child_below_a_bound_process_gets_its_own_share(self):
        gputopo.bind(0)
        (self.root / "proc/self/status").write_text("Cpus_allowed_list: 0\n")
        os.environ["LOCAL_RANK"] = "1"
        self.assertEqual(self.python("import gputopo; print(*gputopo.bind(1).cpus)"), "1")

    def test_a_plain_bind_without_a_launcher_is_not_near(self):
        self.machine(TWO_NODES)
        binding = gputopo.bind(mem="none")
        self.assertEqual((binding.cpus, binding.is_near), ({0, 1}, False))
        self.assertEqual(gputopo.where().verdict, "unbound")

    def test_where_reads_every_thread_and_agrees_with_the_program(self):
        self.machine(TWO_NODES)
        pool = self.enter(ThreadPoolExecutor(1))
        pool.submit(int).result()
        self.assertTrue(gputopo.bind(1, mem="none").is_near)
        place = gputopo.where()
        self.assertEqual((place.verdict, place.cpus, place.ordinals), ("local", {0}, (1,)))
        self.assertEqual(place.planned.gpus[0].pci, place.gpus[0])
        expected = program("where")
        del expected["schema"], expected["warnings"]
        self.assertEqual(place.as_dict(), expected)

        pool.submit(os.sched_setaffinity, 0, {1}).result()
        self.assertEqual((gputopo.where().verdict, gputopo.where().cpus), ("unbound", {0, 1}))

    def test_a_pickled_placement_binds_a_child(self):
        placement = gputopo.load().place(gpu=1, mem="none")
        for method in ("fork", "spawn"):
            self.assertEqual(self.child_cpus(method, placement.bind), {1})

    def test_a_second_bind_starts_from_the_first_ones_cpus(self):
        with gputopo.bind(gpu=0):
            (self.root / "proc/self/status").write_text("Cpus_allowed_list: 0\n")
            with gputopo.bind(gpu=1) as binding:
                self.assertEqual(binding.cpus, {1})

    def test_workers_get_parts_and_share_them_when_there_are_too_many(self):
        placement = gputopo.load().place(gpu=[0, 1], mem="none")
        seen = []
        for worker in range(4):
            placement.worker_init(worker, 4)
            seen.append(os.sched_getaffinity(0))
        self.assertEqual(seen, [{0}, {0}, {1}, {1}])
        self.fails(errno.EINVAL, "number of workers", placement.worker_init, 0)
        self.fails(errno.EINVAL, "no worker 2", placement.worker_init, 2, 2)

    def test_the_user_can_turn_binding_off(self):
        os.environ["GPUTOPO_DISABLE"] = "1"
        self.assertEqual(gputopo.bind(gpu=1).placement.cpus, {1})
        self.assertEqual(os.sched_getaffinity(0), {0, 1})
        self.assertNotIn("GPUTOPO_GPU", os.environ)
        self.machine("host sockets=1 cores=2 threads=1 driver=none")
        self.assertEqual(gputopo.bind(gpu=0, strict=True).cpus, {0, 1})

    def test_one_thread_can_bind_alone(self):
        seen = []
        thread = threading.Thread(target=lambda: seen.append(gputopo.bind(1, thread=True).cpus))
        thread.start()
        thread.join()
        self.assertEqual((seen, os.sched_getaffinity(0)), ([{1}], {0, 1}))
        self.assertNotIn("GPUTOPO_GPU", os.environ)

    def test_a_strict_failure_changes_nothing(self):
        placement = gputopo.load().place(gpu=1)
        placement.cpus |= {60000}
        with self.assertRaisesRegex(gputopo.PlacementWarning, "bind-failed"):
            placement.bind(strict=True)
        self.assertEqual(os.sched_getaffinity(0), {0, 1})
        self.assertNotIn("GPUTOPO_GPU", os.environ)

    def test_cuda_is_asked_in_a_child_where_only_it_knows_the_order(self):
        mixed = ' device=0x1eb8 name="Tesla T4" capability=75 sms=40'
        self.machine(TWO_GPUS + mixed)
        code = """
            import gputopo
            binding = gputopo.bind(1, mem="none")
            print(*binding.cpus, len(gputopo.load(cuda=True).visible))
            print("cuda.so" in open("/proc/self/maps").read())
            gputopo.cuda.devices()
            print("cuda.so" in open("/proc/self/maps").read())
        """
        self.assertEqual(self.python(code).split(), ["1", "2", "False", "True"])

    def test_a_fork_is_safe_while_another_thread_binds(self):
        code = """
            import gputopo, os, signal, threading, warnings
            warnings.simplefilter("ignore")
            def churn():
                while True:
                    gputopo.bind(gpu=0, thread=True).restore()
            threading.Thread(target=churn, daemon=True).start()
            codes = set()
            for _ in range(20):
                child = os.fork()
                if child == 0:
                    signal.alarm(60)
                    os._exit(gputopo.bind(gpu=1).cpus != {1})
                codes.add(os.waitpid(child, 0)[1])
            print(codes, flush=True)
            os._exit(0)
        """
        self.assertEqual(self.python(code), "{0}")


class Memory(Case):
    def setUp(self):
        super().setUp()
        self.machine(TWO_GPUS)
        self.gpu = gputopo.load().gpu(0)

    def test_a_buffer_lives_as_long_as_any_view_of_it(self):
        buffer = self.gpu.allocate(4 << 20)
        address = gputopo.address_of(buffer)
        self.assertEqual((len(buffer), address % (2 << 20)), (4 << 20, 0))
        view = buffer[10:13]
        del buffer
        gc.collect()
        view[:] = b"abc"
        self.assertEqual(ctypes.string_at(address + 9, 5), b"\0abc\0")
        self.assertTrue(any(start <= address < end for start, end in mappings()))
        del view
        self.assertFalse(any(start <= address < end for start, end in mappings()))

    def test_pages_are_found(self):
        try:
            buffer = self.gpu.allocate(100000, touch=True, strict=True)
            found = gputopo.locate(buffer)
        except gputopo.Error as error:
            self.assertIn(error.errno, (errno.EPERM, errno.ENOSYS))
            self.skipTest("this kernel refuses to place or find pages")
        self.assertEqual(found, {0: 100000})
        self.assertEqual(gputopo.locate(self.gpu.allocate(100000)), {})
        self.fails(errno.EFAULT, "not mapped", gputopo.locate, (4096, 1))

    def test_bad_sizes_and_buffers_are_refused(self):
        self.fails(errno.EINVAL, "0 bytes", self.gpu.allocate, 0)
        self.fails(errno.EINVAL, "out of range", self.gpu.allocate, -1)
        self.fails(errno.EINVAL, "out of range", self.gpu.allocate, 2**64 + 4096)
        self.fails(errno.EINVAL, "writable", self.gpu.move_near, b"constant")
