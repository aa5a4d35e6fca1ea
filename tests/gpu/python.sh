#!/bin/bash
# On a real GPU: the Python package beside PyTorch, the CUDA driver and NVML.
# GPUTOPO_PYTHON_PATH names a folder that the package is installed in, to test in place of this tree.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

export CUDA_DEVICE_ORDER=PCI_BUS_ID PYTHONDONTWRITEBYTECODE=1
export PYTHONPATH=${GPUTOPO_PYTHON_PATH:-$srcdir/python}
export LD_LIBRARY_PATH=$builddir/lib/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# need_gpu_and MODULE
need_gpu_and() {
	nvidia-smi -L 2>/dev/null | grep -q ^GPU || skip "there is no GPU"
	python3 -c "import importlib.util as u; exit(not u.find_spec('$1'))" || skip "$1 is not installed"
}

test_a_data_loader_has_disjoint_cores_and_copies_from_our_buffer() {
	local first second
	need_gpu_and torch
	exits 0 python3 "$srcdir/examples/data_loader.py"
	printf '%s\n' "$out" "$err"
	has "$out" "sum 1048576, pinned True"
	has "$out" "sum 2097152, pinned True"
	first=$(grep -oP 'worker 0 on CPUs \K[\d,]+' <<<"$out")
	second=$(grep -oP 'worker 1 on CPUs \K[\d,]+' <<<"$out")

	# The kernel's lists of siblings say which core each CPU is on.
	for cpus in "$first" "$second"; do
		for cpu in ${cpus//,/ }; do
			cat "/sys/devices/system/cpu/cpu$cpu/topology/thread_siblings_list"
		done | sort -u
	done >cores
	(($(wc -l <cores) >= 2))
	is_empty "$(sort cores | uniq -d)"
}

# PyTorch's own builds have GNU's OpenMP. One GPU has all the cores, so the option takes some away.
test_a_late_bind_holds_for_later_threads_and_loader_workers() {
	need_gpu_and torch
	for pinning in false true; do
		rm -f report
		OMP_PROC_BIND=$pinning REPORT=report PYTHONPATH=$PYTHONPATH:$srcdir/tests/frameworks exits 0 python3 - <<-'END'
			import json, os, gputopo
			before = len(os.sched_getaffinity(0))
			from probe import torch, train
			assert "libgomp" in open("/proc/self/maps").read()
			torch.ones(1, device="cuda")
			binding = gputopo.bind(torch.device("cuda", 0), reserve=2)
			train()
			report = json.load(open("report"))
			print(report)
			assert 1 < len(binding.cpus) < before
			for mask in report["threads"] + report["workers"]:
			    for span in mask.split(","):
			        ends = span.split("-")
			        assert set(range(int(ends[0]), int(ends[-1]) + 1)) <= binding.cpus, mask
			assert report["count"] == binding.placement.threads and report["verdict"] == "local"
		END
		echo "$out"
	done
}

test_a_child_forked_after_binding_can_use_cuda() {
	need_gpu_and torch
	exits 0 python3 - <<-'END'
		import gputopo, os
		gputopo.bind()
		assert "libcuda" not in open("/proc/self/maps").read()
		if os.fork() == 0:
		    gputopo.bind(gpu=0)
		    import torch
		    print(torch.ones(3, device="cuda").sum().item(), flush=True)
		    os._exit(0)
		os.wait()
	END
	is "$out" 3.0
}

test_cuda_queries_agree_with_pytorch() {
	need_gpu_and torch
	exits 0 python3 - <<-'END'
		import gputopo, torch
		device, theirs = gputopo.cuda.Device(0), torch.cuda.get_device_properties(0)
		gpu = gputopo.load(cuda=True).gpu(0)
		assert device.gpu(gpu._topology) == gpu
		for ours in device, gpu:
		    print(ours.name, ours.uuid, ours.sm_count, ours.memory, ours.compute_capability)
		print(theirs.name, f"GPU-{theirs.uuid}", theirs.multi_processor_count, theirs.total_memory,
		      f"{theirs.major}.{theirs.minor}")
		assert device.attributes["warp_size"] == theirs.warp_size
		assert device.supports_affinity() in (True, False)
	END
	echo "$out"
	is "$(uniq -c <<<"$out" | awk '{ print $1 }')" 3
}

test_the_cpus_of_a_gpu_are_nvmls() {
	need_gpu_and pynvml
	exits 0 python3 - <<-'END'
		import gputopo, pynvml
		pynvml.nvmlInit()
		words = pynvml.nvmlDeviceGetCpuAffinity(pynvml.nvmlDeviceGetHandleByIndex(0), 16)
		theirs = {cpu for cpu in range(1024) if words[cpu // 64] >> cpu % 64 & 1}
		topology = gputopo.load()
		print(len(theirs) > 0, topology.gpu(0).cpus & topology.host.allowed_cpus == theirs)
	END
	is "$out" "True True"
}

run_tests
