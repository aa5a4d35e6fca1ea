#!/bin/bash
# On a real two-socket kernel: programs that place themselves, in C and in Python.
#
# Node 0 has CPUs 0-7 and GPU 0. Node 1 has CPUs 8-15 and GPUs 1 and 2. A core is two neighbours.
# shellcheck source=tests/system/rig.sh
. "$(dirname "$0")/rig.sh"

rank_2='LOCAL_RANK=2 LOCAL_WORLD_SIZE=3'

install_programs() {
	copy_to_guest /usr/local/bin "$builddir/tests/bin/inside"
	copy_to_guest /python "$srcdir"/{python/gputopo,tests/system/inside.py,examples/server.py}
	copy_to_guest /python/gputopo "$builddir"/lib/.libs/libgputopo.so*
}

# prints COMMAND LINE...: it succeeds with those lines, less the counts of numa_maps that vary.
prints() {
	need_guest
	once install_programs
	exits 0 alone "gpus 21 41 42; cd /python; $1"
	is "$(sed -E 's/ (anon|dirty|active|kernelpagesize_kB)=[0-9]+//g; s/^ +//' <<<"$out")" "$(printf '%s\n' "${@:2}")"
	is_empty "$err"
}

test_c_binds_threads_and_children() {
	prints "$rank_2 inside threads" "near 1" 12-13 14-15 "12-15 prefer:1 N1=64" "12-15 prefer:1 N1=64"
}

test_c_keeps_a_worker_inside_its_rank_or_warns() {
	prints "$rank_2 inside workers" "near 1" 12-15 "policy bind" "near 1 cores-overlap" 0-7 "policy other"
}

test_c_gives_workers_a_thread_each_and_a_second_bind_leaves_them() {
	local line
	for line in "inside twice" "$rank_2 inside twice" "$rank_2 gputopo run -- inside twice"; do
		prints "$line" "near 1" 12-15 12 13 14 15 8-11
	done
}

test_c_gives_each_pool_its_gpus_share() {
	prints "inside pools" 8-9 10-11 12-13 14-15
	prints "taskset -c 10-13 inside pools" 10 11 12 13
}

test_c_keeps_openmp_on_the_ranks_socket() {
	local runtime file setting
	need_guest
	gcc -D_GNU_SOURCE -fopenmp -I"$srcdir/include" -c "$srcdir/tests/runtime/teams.c"
	for runtime in libgomp.so.1 libomp.so.5; do
		file=$(gcc -print-file-name=$runtime)
		[[ -e $file ]] || not_installed $runtime
		cp "$file" $runtime
		gcc -o teams teams.o $runtime -pthread -L"$builddir/lib/.libs" -lgputopo -Wl,-rpath,/openmp:/usr/local/lib
		copy_to_guest /openmp teams $runtime
		for setting in OMP_DYNAMIC=false OMP_PROC_BIND=true; do
			prints "$setting OMP_WAIT_POLICY=passive LOCAL_RANK=1 LOCAL_WORLD_SIZE=2 /openmp/teams warm bind team=12 fork=1" 8-15 8-15
		done
	done
}

test_c_binds_another_process() {
	prints "inside process" 8-15 0-15
}

test_c_says_when_a_binding_is_far() {
	prints "taskset -c 0-3 inside far" "near 0 cpus-remote"
	prints "cpuset 8-15 0; inside far" "near 0 mems-remote"
	prints "refuse-mempolicy inside far" "near 1 mem-policy-refused"
}

test_c_staging_memory_lies_near_in_huge_pages() {
	local found="nodes 1, 4194304 bytes on 1"
	prints "echo madvise >/sys/kernel/mm/transparent_hugepage/enabled; taskset -c 0 inside staging" \
		"$found" "prefer:1 N1=1024" 0 "4096 kB"
	prints "taskset -c 0 refuse-mempolicy inside staging" "$found" "default N1=1024" 0 "4096 kB"
}

test_c_moves_pages_or_says_that_they_stayed() {
	prints "inside move" "node 1 lost its memory: 1" "nodes 0, 0 bytes on 1" "bind:0 N0=1024" \
		"nodes 1, 4194304 bytes on 1" "prefer:1 N1=1024" "Input/output error"
}

test_python_binds_threads_and_children_and_restores() {
	local placed="12-15 prefer:1 N1=64"
	prints "$rank_2 python3 inside.py children" "near True preferred 1" "early 12-15" \
		"thread $placed" "fork $placed" "spawn $placed" "after 0-15 default"
}

test_python_gives_workers_their_own_cores() {
	prints "python3 inside.py workers" "worker 0 8-9 prefer:1 N1=64" "worker 1 10-11 prefer:1 N1=64"
}

test_python_under_run_does_not_divide_again() {
	prints "$rank_2 gputopo run -- python3 inside.py again" "rank 12-15 prefer:1 N1=64" "share 12-15 prefer:1 N1=64"
}

test_python_buffers_lie_near() {
	prints "taskset -c 0 python3 inside.py buffers" "{1: 4194304} prefer:1 N1=1024" "{0: 262144}" \
		"{1: 262144} prefer:1 N1=64"
}

test_python_example_server_gives_each_gpu_its_share() {
	prints "python3 server.py | sort" "GPU 0: CPUs 0,1,2,3,4,5,6,7, 4 threads" \
		"GPU 1: CPUs 8,9,10,11, 2 threads" "GPU 2: CPUs 12,13,14,15, 2 threads"
}

run_on_machine S
