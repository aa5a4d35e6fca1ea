#!/bin/bash
# On a real two-socket kernel: where CPUs, policies and pages end up.
#
# Node 0 has CPUs 0-3 and node 1 has 4-7, two to a core. Node 2 is memory alone, nearer to node 1.
# shellcheck disable=SC2016 # quoted scripts are for the guest to expand
# shellcheck source=tests/system/rig.sh
. "$(dirname "$0")/rig.sh"

# prints SCRIPT LINE...: it succeeds with those lines, and no warning.
prints() {
	need_guest
	exits 0 alone "$1"
	is "$out" "$(printf '%s\n' "${@:2}")"
	is_empty "$err"
}

# warns SCRIPT LINE WORDS: it succeeds with that line, and one warning.
warns() {
	need_guest
	exits 0 alone "$1"
	is "$out" "$2"
	has "$err" "$3"
	lacks "$err" $'\n'
}

# audits CODE SCRIPT FINDINGS: the script ends in "gputopo ps --json".
audits() {
	need jq
	need_guest
	exits "$1" alone "$2"
	is "$(jq -r '.processes[] | "\(.command) \(.gpus | join(",")) \(.cpus) \(.verdict)"' <<<"$out")" "$3"

	# The guest has a driver's files but no NVML, which is worth a warning.
	is_empty "$(sed '/NVML did not answer/d' <<<"$err")"
}

holds_its_pages() {
	is "$(jq ".processes[0].$1 >= 1024 * 4096" <<<"$out")" true
}

test_the_gpu_is_found_on_node_1() {
	prints 'gpus 41; for field in pci numa_node socket cpus cpu_cores; do gputopo get $field; done' \
		0000:41:00.0 1 1 4-7 2
}

# So what the other tests see is gputopo's doing.
test_without_run_nothing_is_bound() {
	prints 'touch-pages | cut -d " " -f 1,2; taskset -c 0 touch-pages' "0-7 default" "0 default N0=1024"
}

test_run_lands_on_the_node_of_the_gpu() {
	prints 'gpus 41; gputopo run -- touch-pages' "4-7 prefer:1 N1=1024"
	prints 'gpus 21; gputopo run -- touch-pages' "0-3 prefer:0 N0=1024"
}

test_run_sets_each_memory_policy() {
	prints 'gpus 41; for policy in bind interleave host none; do gputopo run --mem $policy -- touch-pages; done' \
		"4-7 bind:1 N1=1024" "4-7 interleave:1 N1=1024" "4-7 bind:0-2 N1=1024" "4-7 default N1=1024"
}

test_two_ranks_divide_the_node_in_whole_cores() {
	prints 'gpus 41; for rank in 0 1; do gputopo run --rank $rank --ranks 2 -- touch-pages; done' \
		"4-5 prefer:1 N1=1024" "6-7 prefer:1 N1=1024"
}

# Somebody sized this cpuset for the job, so it keeps the far core too.
test_cpuset_bounds_the_binding() {
	prints 'gpus 41; cpuset 2-5 0-1; gputopo run -- touch-pages' "2-5 prefer:1 N1=1024"
}

test_cpuset_bounds_rebind() {
	prints 'gpus 41; cpuset 2-5 0-1; taskset -c 2 gputopo run --rebind -- touch-pages' "2-5 prefer:1 N1=1024"
}

test_cpuset_without_the_memory_of_the_node_gives_the_nearest() {
	warns 'gpus 41; cpuset 0-7 0; gputopo run -- touch-pages' "4-7 prefer:0 N0=1024" "memory of node 1 is not allowed"
	warns 'gpus 41; cpuset 0-7 0,2; gputopo run -- touch-pages' "4-7 prefer:2 N2=1024" "use node 2's"
}

# First touch would put these pages on node 0, so only the policy can have moved them.
test_cpuset_without_the_cpus_of_the_node_still_gives_its_memory() {
	warns 'gpus 41; cpuset 0-3 0-1; gputopo run -- touch-pages' "0-3 prefer:1 N1=1024" "the job has no CPU there"
}

test_device_cgroup_makes_the_second_gpu_ordinal_0() {
	local script='gputopo get pci 0; gputopo get state 0000:21:00.0'
	prints "gpus 21 41; $script; gputopo run --gpu 0 -- touch-pages" 0000:21:00.0 ok "0-3 prefer:0 N0=1024"
	prints "gpus 21 41; deny 0; $script; gputopo run -- touch-pages; gputopo run -- env | grep ^GPUTOPO_GPU=" \
		0000:41:00.0 inaccessible "4-7 prefer:1 N1=1024" GPUTOPO_GPU=0
}

test_refused_policy_is_one_warning() {
	warns 'gpus 41; refuse-mempolicy gputopo run -- touch-pages' "4-7 default N1=1024" \
		"cannot set the memory policy: Operation not permitted"
	prints 'gpus 41; refuse-mempolicy gputopo run --mem none -- touch-pages' "4-7 default N1=1024"
}

test_refused_policy_stops_a_strict_run() {
	need_guest
	refuses 125 "memory policy" alone 'gpus 41; refuse-mempolicy gputopo run --strict -- touch-pages'
}

test_ps_says_remote_on_the_wrong_node() {
	audits 1 'gpus 41; hold taskset -c 0-3 3<$(usable 0); gputopo ps --json' "touch-pages 0000:41:00.0 0-3 remote"
	holds_its_pages remote_memory
}

test_ps_says_remote_when_only_the_pages_are() {
	audits 1 'gpus 41; hold taskset -c 0-3 3<$(usable 0); taskset -c -p 4-7 $! >/dev/null; gputopo ps --json' \
		"touch-pages 0000:41:00.0 4-7 remote"
}

test_ps_says_unbound_for_a_free_process() {
	audits 0 'gpus 41; hold 3<$(usable 0); gputopo ps --json' "touch-pages 0000:41:00.0 0-7 unbound"
}

test_ps_says_local_after_run() {
	audits 0 'gpus 21 41; hold gputopo run --gpu 1 -- 3<$(usable 1); gputopo ps --json' "touch-pages 0000:41:00.0 4-7 local"
	holds_its_pages local_memory
}

test_ps_holds_a_pid_against_a_gpu() {
	local start='gpus 21 41; hold gputopo run --gpu 1 --; gputopo ps --json'
	need_guest
	exits 0 alone "$start"
	is "$(jq ".processes | length" <<<"$out")" 0
	audits 0 "$start --pid \$! --gpu 1" "touch-pages 0000:41:00.0 4-7 local"
	audits 1 "$start --pid \$! --gpu 0" "touch-pages 0000:21:00.0 4-7 remote"
}

run_on_machine K
