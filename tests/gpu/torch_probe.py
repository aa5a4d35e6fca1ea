"""What PyTorch sees, for tests/gpu/peers.sh."""
import os
import sys
import time

import torch


def identify():
    """Prints the UUID of the GPU that gputopo named, and this process's CPUs."""
    device = torch.cuda.get_device_properties(int(os.environ["GPUTOPO_GPU"].split(",")[0]))
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))))
    sys.stdout.write(f"GPU-{device.uuid} {cpus}\n")


def hold():
    torch.ones(1, device="cuda")
    print("holding", flush=True)
    time.sleep(120)


def copy():
    """Prints the bytes a second of pinned copies, to the device and back."""
    host = torch.ones(256 << 20, dtype=torch.uint8).pin_memory()
    device = host.cuda()
    for target, source in ((device, host), (host, device)):
        target.copy_(source)
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(80):
            target.copy_(source, non_blocking=True)
        torch.cuda.synchronize()
        print(int(80 * host.numel() / (time.perf_counter() - start)))


def nccl():
    store = torch.distributed.HashStore()
    torch.distributed.init_process_group("nccl", store=store, rank=0, world_size=1)
    value = torch.ones(1, device="cuda")
    torch.distributed.all_reduce(value)
    print("reduced", int(value.item()))
    torch.distributed.destroy_process_group()


{"identify": identify, "hold": hold, "copy": copy, "nccl": nccl}[sys.argv[1]]()
