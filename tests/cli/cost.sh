#!/bin/bash
# What keeps gputopo fast: the files that it opens and the libraries that it loads. Nothing is timed.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

files() {
	grep -cE "^/?(sys|proc|dev)/.*${1:-}" paths || true
}

libraries() {
	grep -oE '(lib(hwloc|numa|expat|jansson|archive|gputopo)|cuda|nvml)\.so' paths | sort -u | xargs
}

# sized CORES NODES FUNCTIONS
sized() {
	machine "host cores=$1 nodes=$2" "gpu at=1a node=0 switch=16" "gpu at=9a node=1 switch=96" "nic at=1b node=0 switch=16" "filler count=$3"
}

test_get_opens_no_more_files_on_256_cpus_than_on_16() {
	sized 4 2 1
	trace get numa_node
	local small
	small=$(files)
	sized 64 8 300
	trace get numa_node
	is "$(files)" "$small"
	((small > 0))
	is "$(files config) $(files information) $(libraries)" "0 0 "
}

test_get_by_address_looks_at_no_other_gpu() {
	machine_a
	trace get cpus $g9a
	is "$(files '(1a|3b|db):00')" 0
	(($(files 9a:00) > 0))
}

test_a_lone_run_reads_no_core_and_loads_no_library() {
	sized 64 2 300
	trace run -- true
	is "$(files '(topology|cache|cpuset|information|config|_link_|fff0)')" 0
	is_empty "$(libraries)"
}

# eight_gpus HOST-KEYS: with a NIC each, on the first two nodes.
eight_gpus() {
	local devices=() i
	for i in {0..7}; do
		devices+=("gpu at=${i}a node=$((i / 4)) switch=${i}6" "nic at=${i}b node=$((i / 4)) switch=${i}6")
	done
	machine "host cores=64 $1" "${devices[@]}"
}

# Rank 3 of 8 has the row that it has in the plan, after naming at most this many files of CPUs.
rank_reads_at_most() {
	trace run --dry-run --rank 3 --ranks 8
	local count
	count=$(files 'cpu/cpu[0-9]')
	((count > 0 && count <= $1)) || fail "$count files of CPUs"
	is "$(json '.ranks[0]' run --dry-run --rank 3 --ranks 8)" "$(json '.ranks[3]' plan --from m)"
}

test_a_rank_reads_only_the_cores_of_its_own_node() {
	eight_gpus "sockets=2 l3-cores=8"
	rank_reads_at_most 76
	is "$(files '(information|config|_link_|fff0)')" 0
	eight_gpus sockets=8
	rank_reads_at_most 84
}

# calls_of_rank: from its start to the exec of its command, without the loader's calls or a warning's.
calls_of_rank() {
	watched strace -o trace "$program" run --mem none -- /bin/true 2>/dev/null
	sed -n -e '/^rt_sigaction\|^execve("\/bin\/true/q' -e '/gputopo\.conf/,$p' trace | wc -l
}

test_a_rank_makes_few_system_calls() {
	local calls
	[[ ${CFLAGS:-} != *@(-fsanitize|--coverage)* ]] || skip "this build makes calls of its own"
	eight_gpus "sockets=2 l3-cores=8"
	trace run --dry-run
	export LOCAL_RANK=3 LOCAL_WORLD_SIZE=8
	calls=$(calls_of_rank)
	((calls > 100 && calls <= 410)) || fail "$calls system calls"

	# The launcher is looked for among the ancestors, and not among all processes.
	printf 'PPid:\t99\n' >>m/proc/self/status
	mkdir m/proc/99
	printf 'Name:\ttorchrun\nCpus_allowed_list:\t0-255\n' >m/proc/99/status
	calls=$(calls_of_rank)
	grep -q /proc/99/environ trace
	mkdir m/proc/{1000..1500}
	is "$(calls_of_rank)" "$calls"
}

test_a_rank_leaves_the_drivers_slow_file_to_its_child() {
	machine_a
	trace run --dry-run --gpu 2
	lacks "$(<trace)" SIGCHLD
	CUDA_VISIBLE_DEVICES=$(uuid 2) trace run --dry-run
	has "$(<trace)" SIGCHLD
	is "$(files information)" 0
	is "$(CUDA_VISIBLE_DEVICES=$(uuid 2) json '.ranks[].gpus[]' run --dry-run)" $g9a
}

test_a_rank_reads_no_socket_where_there_is_one_node() {
	machine "host sockets=1" "gpu at=1a node=0"
	trace run --dry-run --rank 1 --ranks 4
	is "$(files '(core_siblings|package)')" 0
	is "$(json '.ranks[0]' run --dry-run --rank 1 --ranks 4)" "$(json '.ranks[1]' plan --ranks 4 --from m)"
}

test_a_rank_reads_no_siblings_without_smt() {
	eight_gpus "sockets=2 threads=1 l3-cores=8"
	rank_reads_at_most 12
	is "$(files thread_siblings)" 0
}

test_show_starts_neither_hwloc_nor_a_driver() {
	sized 64 2 1
	trace show
	is_empty "$(libraries)"
	is "$(files '(config|_link_)')" 0
	(($(files cache) <= 30))
}

test_a_suspended_gpu_is_not_woken() {
	machine "host sockets=1" "gpu at=01 port=00 power=suspended device=0x7777"
	export CUDA_VISIBLE_DEVICES=GPU-1
	for command in "get numa_node 01:00.0" "run --visible only -- true" "tree"; do
		read -ra words <<<"$command"
		trace "${words[@]}"
		is "$(files '01:00.0/(information|numa_status|config|.*_link_)') $(started)" "0 "
	done
	machine "host sockets=1 driver=590.44" "gpu at=01 power=suspended"
	is "$(gputopo get uuid)" "$(uuid 0)"
}

run_tests
