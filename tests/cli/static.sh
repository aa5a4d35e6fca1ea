#!/bin/bash
# The static program: what it does alone, and what it hands to the dynamic one.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

need_static() {
	[[ $dynamic_program != "$program" ]] || skip "this build has no static program"
	taskset -c 0 true || skip "CPU 0 is not allowed"
}

# starts ARGUMENT...: the names of the programs that the process becomes.
starts() {
	watched strace -zo calls -e execve "$program" "$@" >output 2>errors
	grep -oP '^execve\("[^"]*/\K[^"]+' calls | xargs
}

test_a_rank_needs_no_other_file() {
	need_static
	[[ $EUID == 0 ]] || skip "changing the root needs root"
	machine "host sockets=1 cores=1 threads=1" "gpu at=01 node=0"
	cp "$program" m
	exits 0 env -u GPUTOPO_SYSROOT chroot m /gputopo run --mem none -- /gputopo where
	is "$(tail -n1 <<<"$out" | tr -s ' ' | cut -d' ' -f2-)" "0 0 0 0 default local 0"
	refuses 1 "cannot start gputopo-dynamic" env -u GPUTOPO_SYSROOT chroot m /gputopo plan --json
}

test_it_hands_over_only_what_needs_a_library() {
	need_static
	need strace
	machine "host sockets=1 cores=1 threads=1" "gpu at=01 node=0"
	is "$(starts run --mem none true)" "gputopo true"
	is "$(starts get cpus), $(starts where), $(starts show)" "gputopo, gputopo, gputopo"
	is "$(starts show --cuda), $(starts get cpus --json)" "gputopo gputopo-dynamic, gputopo gputopo-dynamic"

	# The file with the UUIDs is tried in a child, which needs no library.
	is "$(CUDA_VISIBLE_DEVICES=$(uuid 0) starts run --mem none true)" "gputopo true"
}

test_a_need_that_shows_in_the_load_costs_no_answer_and_repeats_no_warning() {
	need_static
	need strace
	machine "host cores=1 threads=1" "gpu at=01 nvml-node=0"
	is "$(starts run --mem none printenv GPUTOPO_NODE) $(<output)" "gputopo gputopo-dynamic printenv 0"
	is "$(GPUTOPO_OPTIONS=--nonsense starts get numa_node) $(<output) $(wc -l <errors)" "gputopo gputopo-dynamic 0 1"

	machine "host cores=1 threads=1" "gpu at=01"
	echo '<system version="1"><cpu numaid="0"><pci busid="0000:01:00.0"/></cpu></system>' >hints.xml
	is "$(NCCL_TOPO_FILE=hints.xml starts get numa_node) $(<output)" "gputopo gputopo-dynamic 0"
	is "$(gputopo get numa_node --hints - <hints.xml)" 0
}

run_tests
