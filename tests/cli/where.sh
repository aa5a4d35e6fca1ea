#!/bin/bash
# `where`, on a made-up machine whose CPUs 0 and 1 are this one's. GPU 0 is near CPU 1.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

two_nodes() {
	if ! taskset -c 0 true || ! taskset -c 1 true; then
		skip "CPUs 0 and 1 are not both allowed"
	fi
	taskset -pc 0-1 $BASHPID >/dev/null

	# Only node 0 is sure to exist in the kernel too, so it has all the memory.
	machine "host cores=1 threads=1 memoryless=1" "gpu at=01 node=1" "gpu at=02 node=0" "$@"
}

# rank NUMBER COMMAND...: as one of two.
rank() {
	LOCAL_RANK=$1 LOCAL_WORLD_SIZE=2 "${@:2}"
}

# The last line, without the host and the padding.
columns() {
	"$@" | tail -n1 | tr -s ' ' | cut -d' ' -f2-
}

test_each_verdict() {
	two_nodes
	is "$(columns rank 0 gputopo where)" "0 0 1 0-1 default unbound 1"
	is "$(columns rank 0 taskset -c 0 gputopo where)" "0 0 1 0 default remote 1"
	is "$(columns rank 0 taskset -c 1 gputopo where)" "0 0 1 1 default local 1"
	is "$(columns rank 1 taskset -c 1 gputopo where)" "1 1 0 1 default remote 0"
	machine "host cores=1 threads=1" "gpu at=01"
	is "$(columns gputopo where --no-driver 2>/dev/null)" "0 0 - 0-1 default unknown 0-1"
	machine "host cores=1 threads=1 driver=none"
	is "$(columns gputopo where 2>/dev/null)" "0 - - 0-1 default unknown 0-1"
}

test_it_shows_the_result_of_placing() {
	two_nodes
	need numactl
	numactl -p 0 true || skip "memory policies are refused here"
	is "$(columns rank 1 gputopo run -- gputopo where)" "1 1 0 0 preferred 0 local 0"
	is "$(columns gputopo run --gpu 1 --mem bind -- gputopo where)" "0 1 0 0 bind 0 local 0"
}

test_memory_on_the_far_node_is_remote() {
	two_nodes
	need numactl
	numactl -p 0 true || skip "memory policies are refused here"
	machine "host cores=1 threads=1" "gpu at=01 node=1"
	is "$(columns numactl -C 1 gputopo where)" "0 0 1 1 default local 1"
	is "$(columns numactl -C 1 -m 0 gputopo where 2>/dev/null)" "0 0 1 1 bind 0 remote 1"
}

test_the_gpu_is_the_one_that_an_unmodified_program_takes() {
	local spread=(--assign spread --mem none)
	two_nodes
	machine "host cores=1 threads=1" "gpu at=01 node=0" "gpu at=02 node=0" "gpu at=03 node=1"
	has "$(columns rank 1 gputopo where "${spread[@]}")" "1 1 0 0-1 default unbound 1 and GPU 2"
	is "$(columns rank 1 gputopo run "${spread[@]}" -- gputopo where)" "1 1 1 1 default local 1"
	has "$(columns rank 1 gputopo run "${spread[@]}" --visible keep -- gputopo where)" "1 1 0 1 default remote"
}

test_only_the_jobs_first_rank_writes_the_header() {
	two_nodes
	exits 0 rank 0 gputopo where
	is "$(head -n1 <<<"$out" | tr -s ' ')" "HOST RANK GPU NODE CPUS MEMORY VERDICT WITH RUN"
	is "$(sed -n '2s/ .*//p' <<<"$out")" "$(uname -n)"
	is "$(rank 1 gputopo where | wc -l)" 1
	is "$(RANK=2 rank 0 gputopo where | wc -l)" 1
	is "$(SLURM_PROCID=3 OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_LOCAL_RANK=0 OMPI_COMM_WORLD_LOCAL_SIZE=2 gputopo where | wc -l)" 2
}

test_the_columns_of_all_ranks_line_up() {
	two_nodes
	rank 0 gputopo where >table
	rank 1 taskset -c 0 gputopo where >>table
	is "$(awk '{ print match($0, /VERDICT|unbound|local/) }' table | uniq | wc -l)" 1
}

test_a_rank_writes_once_and_needs_only_libc() {
	two_nodes
	need strace
	rank 0 env ASAN_OPTIONS=detect_leaks=0 strace -o calls -e write,openat "$program" where >table
	is "$(grep -c '^write(1,' calls) $(wc -l <table)" "1 2"
	is_empty "$(grep -E 'lib(jansson|hwloc|numa)' calls || true)"
}

test_strict_fails_unless_it_is_local() {
	two_nodes
	exits 1 rank 0 gputopo where --strict
	has "$out" unbound
	exits 0 rank 0 taskset -c 1 gputopo where --strict
	GPUTOPO_OPTIONS=--strict exits 0 rank 0 gputopo where
}

test_json_is_one_line() {
	two_nodes
	exits 0 rank 1 taskset -c 1 gputopo where --json
	lacks "$out" $'\n'
	is "$(jq -c '[.rank, .gpus, .cpus, .mem_policy, .mem_nodes, .verdict]' <<<"$out")" '[1,["0000:02:00.0"],"1","default",null,"remote"]'
	is "$(jq -c .planned <<<"$out")" "$(rank 1 gputopo run --dry-run --json | jq -c '.ranks[0]')"
	is "$(GPUTOPO_DISABLE=1 gputopo where --json | jq .planned)" null
}

test_another_machine_is_refused() {
	refuses 2 "cannot take --from" gputopo where --from sample:server
}

run_tests
