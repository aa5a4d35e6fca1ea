#!/bin/bash
# On a real GPU: gputopo against nvidia-smi, the CUDA driver, PyTorch, NCCL and real launchers.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

probe=$srcdir/tests/gpu/torch_probe.py
export CUDA_DEVICE_ORDER=PCI_BUS_ID

need_gpu() {
	nvidia-smi -L 2>/dev/null | grep -q ^GPU || skip "there is no GPU"
}

need_torch() {
	need_gpu
	python3 -c 'import torch' 2>/dev/null || skip "PyTorch is not installed"
}

smi() {
	nvidia-smi -i 0 --query-gpu="$1" --format=csv,noheader,nounits
}

above_legend() {
	sed -e 's/\x1b\[[0-9;]*m//g' -e '/^Legend/,$d'
}

test_facts_agree_with_nvidia_smi() {
	need_gpu
	local row
	row=$(nvidia-smi topo -m | grep ^GPU0)
	for driver in --no-driver --cuda; do
		is "$(gputopo get name $driver)" "$(smi name)"
		is "$(gputopo get uuid $driver)" "$(smi uuid)"
		is "$(gputopo get compute_capability $driver)" "$(smi compute_cap)"
		has "$row" "$(printf '\t%s\t%s\t\t' "$(gputopo get cpus $driver)" "$(gputopo get numa_node $driver)")"
		has "$(gputopo cuda 0 | grep SMs)" " $(gputopo get sm_count $driver)"
		has "$(gputopo show $driver | grep "$(gputopo get pci)" | head -1)" " $(gputopo get cuda_cores --cuda)"
	done
	is "$(gputopo get clock_mhz)" "$(smi clocks.max.sm)"
	is "$(gputopo get memory_clock_mhz)" "$(smi clocks.max.memory)"
	is "$(gputopo get host.driver_version)" "$(smi driver_version)"
	is "$(gputopo get caches.l2)" "$(getconf LEVEL2_CACHE_SIZE)"
}

test_examples_agree() {
	need_gpu
	has "$("$builddir/examples/locality")" "CUDA cores: $(gputopo get cuda_cores --cuda)"
	has "$("$builddir/examples/list-devices")" "Device 0: $(smi name), compute capability $(smi compute_cap)"
	has "$("$builddir/examples/pools")" "GPU $(gputopo get pci): worker on"
}

test_visible_devices_are_as_the_driver_sees_them() {
	need_gpu
	local uuid predicted seen
	uuid=$(smi uuid)
	for list in 0 0,0 0,-1 " 0" 0x0 "" 99 all "$uuid" "${uuid:0:9}" "${uuid,,}" "$uuid,0" "0,$uuid" "$uuid,$uuid" "MIG-${uuid#GPU-}" "MIG-$uuid"; do
		predicted=$(CUDA_VISIBLE_DEVICES=$list gputopo --no-driver --json 2>/dev/null | grep -c '"state": "ok"' || true)
		seen=$(CUDA_VISIBLE_DEVICES=$list may_exit 1 gputopo cuda 2>/dev/null | grep -c ^Device || true)
		is "$list: $predicted" "$list: $seen"
	done
}

test_matrix_has_the_bytes_of_nvidia_smi() {
	need_gpu
	exits 0 gputopo matrix
	is_empty "$err"
	same <(gputopo matrix | above_legend) <(nvidia-smi topo -m | above_legend)
}

test_capture_replays() {
	need_gpu
	gputopo capture --no-anonymize here.tar.gz
	for command in show "show --json --explain" "show --json --cuda --nvml" matrix "matrix --json" "plan --json" "tree" doctor; do
		read -ra words <<<"$command"
		same <(gputopo "${words[@]}") <(gputopo "${words[@]}" --from here.tar.gz)
	done
	gputopo diff here.tar.gz
}

test_doctor_finds_no_fault() {
	need_gpu
	gputopo doctor --deep
}

# Reads the lines of two ranks that share the GPU.
check_two_ranks() {
	local uuid cpus all=
	while read -r uuid cpus; do
		is "$uuid" "$(smi uuid)"
		all+=$cpus,
	done < <(grep ^GPU- "$1")
	is "$(grep -c ^GPU- "$1")" 2
	is_empty "$(tr , '\n' <<<"$all" | sort | uniq -d | xargs)"
}

test_torchrun_ranks_get_the_planned_gpu() {
	need_torch
	torchrun --master-addr 127.0.0.1 --nproc-per-node 2 --no-python gputopo run --gpu 0 --visible only -- python3 "$probe" identify >ranks
	[[ $(nvidia-smi -L | grep -c ^GPU) == 1 ]] || skip "ranks that share one GPU of several do not divide its node"
	check_two_ranks ranks
	cat ranks
}

test_mpirun_ranks_get_the_planned_gpu() {
	need_torch
	need mpirun
	[[ $(nvidia-smi -L | grep -c ^GPU) == 1 ]] || skip "this needs two ranks on one GPU"
	# Open MPI wants to know of a remote shell, though it needs none here.
	export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm_rsh_agent=false
	mpirun -n 2 gputopo run -- python3 "$probe" identify >ranks
	check_two_ranks ranks
	cat ranks
}

test_nccl_loads_our_file() {
	need_torch
	gputopo export nccl >topology.xml
	exits 0 env NCCL_TOPO_FILE="$PWD/topology.xml" NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=ALL NCCL_SOCKET_IFNAME=lo python3 "$probe" nccl
	has "$out" "Loading topology file $PWD/topology.xml"
	has "$out" "reduced 1"
	cat topology.xml
}

test_ps_finds_pytorch() {
	need_torch
	"$program" run -- python3 "$probe" hold >holding &
	local pid=$!
	while kill -0 $pid && ! grep -q holding holding; do
		sleep 0.2
	done
	exits 0 gputopo ps
	kill $pid
	echo "$out"
	grep -E "^ *$pid +python.* $(gputopo get pci) .* local$" <<<"$out" >/dev/null
}

test_bench_agrees_with_pytorch() {
	need_torch
	local ours theirs
	mapfile -t theirs < <(gputopo run --gpu 0 -- python3 "$probe" copy)
	mapfile -t ours < <(gputopo bench 0 --json | grep -A2 '"local": true' | grep -oE '[0-9]{6,}')
	echo "ours: ${ours[*]}; PyTorch's: ${theirs[*]}"
	for way in 0 1; do
		((ours[way] * 100 > theirs[way] * 95 && ours[way] * 100 < theirs[way] * 105))
	done
}

run_tests
