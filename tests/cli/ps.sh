#!/bin/bash
# `ps` on made-up processes. The system tests audit real ones.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

# process PID MINORS PAGES THREAD_CPUS...
process() {
	local folder=m/proc/$1 thread=$1 minor
	mkdir -p "$folder/fd"
	echo "job$1" >"$folder/comm"
	ln -s /dev/nvidiactl "$folder/fd/3"
	for minor in $2; do
		ln -s "/dev/nvidia$minor" "$folder/fd/1$minor"
	done
	printf '%s\n' "7f00 prefer (many):0-1 anon=9 $3 kernelpagesize_kB=4" "7f10 default file=/lib/libc.so mapped=999 N0=999 kernelpagesize_kB=4" \
		"7f20 default" >"$folder/numa_maps"
	for cpus in "${@:4}"; do
		mkdir -p "$folder/task/$thread"
		printf 'Cpus_allowed_list:\t%s\n' "$cpus" >"$folder/task/$thread/status"
		thread=$((thread + 1))
	done
}

verdicts() {
	may_exit 1 json '.processes[] | "\(.pid):\(.verdict)"' ps "$@"
}

test_verdicts() {
	machine_a
	process 9000010 2 "N0=1 N1=8" 16-23
	process 9000020 2 "N1=9" 16-23 0-63
	process 9000030 "" "N0=9" 0
	process 9000040 "0 3" "N0=4 N1=4" 0-63
	is "$(verdicts)" "9000010:local 9000020:unbound 9000040:unbound"
	is "$(json '.processes[2].remedy' ps)" null
	is "$(json '.processes[0] | .command, .gpus[], .cpus, .local_memory, .remote_memory, .remedy' ps)" "job9000010 $g9a 16-23 32768 4096 null"
	exits 0 gputopo ps
	process 9000050 2 "N0=9" 0-7
	process 9000060 2 "N0=9" 16-23
	exits 1 gputopo ps
	has "$out" "taskset -a -c -p 16-31,48-63 9000050 && migratepages 9000050 0 1"
	is "$(may_exit 1 json '.processes[-1] | .verdict, .remedy' ps)" "remote migratepages 9000060 0 1"
}

test_huge_pages_count_at_their_size_and_gpu_memory_not_at_all() {
	machine_a gpu0=memory-node=2 more="node id=2 memory=8"
	process 9000010 0 "N2=500" 0
	echo "7f30 bind:0 file=/anon_hugepage huge dirty=2 N0=2 kernelpagesize_kB=2048" >>m/proc/9000010/numa_maps
	is "$(json '.processes[0] | .local_memory, .remote_memory, .verdict' ps)" "4194304 0 local"
}

test_unknown_locality_is_no_verdict() {
	machine_a gpus=node=-1
	process 9000010 0 "N0=1" 0
	is "$(verdicts)" 9000010:unknown
}

test_nvml_knows_better_than_open_files() {
	machine_a gpu2=pid=9000010
	process 9000010 "0 1 2 3" "N1=1" 16
	process 9000020 "0 1 2 3" "N0=1" 0-63
	is "$(json '.processes[] | .pid, .gpus[]' ps)" "9000010 $g9a"
}

test_pids_of_another_namespace_are_not_believed() {
	machine_a gpu2=pid=9000010
	process 9000010 "" "N0=1" 0
	process 9000020 1 "N0=1" 0
	is "$(verdicts)" 9000020:local
}

test_one_process() {
	machine_a
	process 9000010 "" "N0=1" 0
	is "$(verdicts --pid 9000010)" 9000010:unknown
	is "$(verdicts --pid 9000010 --gpu 3)" 9000010:remote
	refuses 2 "no process 9000011" gputopo ps --pid 9000011
	refuses 2 "no GPU 7" gputopo ps --pid 9000010 --gpu 7
	refuses 2 "goes with --pid" gputopo ps --gpu 0
}

crowded() {
	json '.processes[].crowded, .warnings[].code' ps "$@"
}

test_processes_that_are_piled_on_one_core() {
	machine "host cores=2" "gpu at=01 node=0"
	for pid in 90000{1,2,3,4}0; do
		process "$pid" 0 "N0=1" 0
	done
	process 9000050 0 "N0=1" 0-1,4-5
	is "$(crowded)" "true true true true false crowded"
	is "$(crowded --pid 9000020)" "true crowded"
	exits 0 gputopo ps
	has "$err" "4 GPU processes are bound to CPUs 0,"
	has "$out" "local    yes"
}

test_a_crowd_needs_too_few_cores_and_a_free_one() {
	machine "host cores=3" "gpu at=01 node=0"
	process 9000010 0 "N0=1" 0-1
	process 9000020 0 "N0=1" 0-1
	is "$(crowded)" "false false"
	lacks "$(gputopo ps)" CROWDED
	process 9000030 0 "N0=1" 0-1
	is "$(crowded)" "true true true crowded"
	process 9000040 0 "N0=1" 2
	is "$(crowded)" "false false false false"
}

test_two_threads_of_a_core_are_one_core() {
	machine "host cores=2" "gpu at=01 node=0"
	process 9000010 0 "N0=1" 0,4
	process 9000020 0 "N0=1" 0,4
	process 9000030 "" "N0=1" 1
	is "$(crowded)" "true true crowded"
}

test_no_driver() {
	machine "host cores=2" "gpu at=01 node=0"
	process 9000010 0 "N0=1" 0
	is "$(verdicts --no-driver)" 9000010:local
	is_empty "$(started)"
}

test_vanished_processes_are_counted() {
	machine_a
	process 9000010 0 "N0=1"
	mkdir m/proc/9000020
	is "$(json '.unreadable, .processes[]' ps)" 2
	has "$(gputopo ps)" "2 more vanished"
}

test_command_names_cannot_reach_the_terminal() {
	machine_a
	process 9000010 0 "N0=1" 0
	printf '\033]0;x\a\302\233\377\n' >m/proc/9000010/comm
	is "$(json '.processes[0].command' ps)" "?]0;x????"
	lacks "$(gputopo ps)" $'\033'
}

run_tests
