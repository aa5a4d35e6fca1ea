#!/bin/bash
# A run inside a run. The made-up machine's CPUs 0 and 1 are this one's.
# shellcheck source=tests/support/ranks.sh
. "$(dirname "$0")/../support/ranks.sh"

# Each rank of two has one of the real CPUs, and each GPU of four has one core.
two_cpus() {
	if ! taskset -c 0 true || ! taskset -c 1 true; then
		skip "CPUs 0 and 1 are not both allowed"
	fi
	machine "host sockets=1 cores=2 threads=1" "gpu at=01 node=0" "gpu at=02 node=0"
	export LOCAL_RANK=1 LOCAL_WORLD_SIZE=2
}

# The made-up status file does not follow the real mask by itself.
# shellcheck disable=SC2016 # for the inner shell
follow=(sh -c 'grep _allowed_list /proc/self/status >m/proc/self/status && exec "$@"' sh)
mask=(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
policy=(sed -n '1s/^[^ ]* \([^ ]*\).*/\1/p' /proc/self/numa_maps)

# twice "OUTER OPTIONS" "INNER OPTIONS" COMMAND...
twice() {
	local outer inner
	read -ra outer <<<"$1"
	read -ra inner <<<"$2"
	has_mask 0-1
	gputopo run "${outer[@]}" -- "${follow[@]}" gputopo run "${inner[@]}" -- "${@:3}"
}

test_nothing_is_divided_twice() {
	two_cpus
	is "$(twice "--mem none" "--strict" "${mask[@]}")" 1
	is "$(twice "--mem none --visible only" "--strict" "${mask[@]}")" 1
	is "$(twice "--mem none --visible first" "" printenv CUDA_VISIBLE_DEVICES)" "$(uuid 1),$(uuid 0)"
}

test_the_inner_options_apply() {
	two_cpus
	is "$(twice "--mem none" "--scope node" "${mask[@]}")" 0-1
	unset LOCAL_RANK LOCAL_WORLD_SIZE
	is "$(twice "--mem none" "--gpu 1 --visible only --strict" printenv CUDA_VISIBLE_DEVICES)" "$(uuid 1)"
	is "$(twice "--mem none --gpu 0 --visible only" "--gpu 1" printenv CUDA_VISIBLE_DEVICES)" "$(uuid 1)"
}

test_the_outer_options_stay() {
	two_cpus
	unset LOCAL_RANK LOCAL_WORLD_SIZE
	is "$(twice "--mem none --rank 1 --ranks 2" "--set-env threads" printenv GPUTOPO_CPUS OMP_NUM_THREADS | xargs)" "1 1"
	is "$(GPUTOPO_OPTIONS=--scope=gpu twice "--mem none --gpu 0 --scope node" "" "${mask[@]}")" 0-1
	refuses 125 "makes this a failure" twice "--mem none --strict" "--reserve 2" true
}

# Only hints.xml tells the nodes: the first GPU is on node 1, and the second on node 0.
hinted_machine() {
	machine "host cores=1 threads=1" "gpu at=01 node=-1" "gpu at=02 node=-1"
	echo '<system version="1"><cpu numaid="0"><pci busid="0000:02:00.0" class="0x030200"/></cpu>
		<cpu numaid="1"><pci busid="0000:01:00.0" class="0x030200"/></cpu></system>' >hints.xml
}

test_the_outer_hints_stay() {
	two_cpus
	hinted_machine
	is "$(twice "--mem none --hints hints.xml" "" printenv GPUTOPO_NODE)" 0
	is "$(twice "--mem none --hints -" "" printenv GPUTOPO_NODE < <(cat hints.xml))" 0
}

test_a_program_that_places_itself_loads_as_the_run_did() {
	local itself=("${follow[@]}" "$builddir/tests/bin/bind-self")
	two_cpus
	hinted_machine
	is "$(gputopo run --mem none --hints hints.xml -- "${itself[@]}")" "0 0"

	machine "host sockets=1 cores=2 threads=1 driver=none" "amd at=01 node=0" "amd at=02 node=0" \
		"nic name=a at=03 node=0" "nic name=b at=04 node=0"
	is "$(gputopo run --mem none --vendor amd --nics a -- "${itself[@]}")" "0 1 a"

	# The library reads no defaults by itself.
	has_mask 0-1
	is "$(GPUTOPO_OPTIONS='--vendor amd --nic-map 02:00.0=a' gputopo run --mem none -- "${itself[@]}")" "0 1 a"
}

test_the_first_runs_variables_are_not_the_users() {
	two_cpus
	is "$(twice "--mem none --set-env omp" "--scope node --ranks 2" env | grep ^OMP_ | xargs)" OMP_NUM_THREADS=1
	is "$(twice "--mem none --set-env omp" "--set-env threads" env | grep ^OMP_ | xargs)" OMP_NUM_THREADS=1
	is "$(OMP_NUM_THREADS=5 twice "--mem none --set-env omp" "--scope node" printenv OMP_NUM_THREADS)" 5
	is "$(CUDA_VISIBLE_DEVICES=1,0 twice "--mem none --visible only" "--visible keep" printenv CUDA_VISIBLE_DEVICES GPUTOPO_GPU | xargs)" "1,0 1"
}

test_the_variables_for_nics_stay_and_follow_the_inner_run() {
	local nics=(printenv UCX_NET_DEVICES NCCL_IB_HCA)
	two_cpus
	machine "host sockets=1 cores=2 threads=1" "gpu at=1a node=0 switch=16" "gpu at=3b node=0 switch=37" \
		"nic name=a at=1b node=0 switch=16" "nic name=b at=3c node=0 switch=37"
	is "$(twice "--mem none --set-env ucx,nccl" "" "${nics[@]}" | xargs)" "b:1 =a,b"
	is "$(twice "--mem none --set-env ucx,nccl" "--nics a" "${nics[@]}" | xargs)" "a:1 =a"
	is "$(UCX_NET_DEVICES=all twice "--mem none --set-env ucx,nccl" "" "${nics[@]}" | xargs)" "all =a,b"
	is "$(env -u LOCAL_RANK gputopo run --mem none --set-env ucx -- \
		env LOCAL_RANK=0 gputopo run --mem none --set-env ucx printenv UCX_NET_DEVICES)" a:1
}

test_ranks_below_a_placed_launcher_count_their_own_threads() {
	two_cpus
	is "$(env -u LOCAL_RANK gputopo run --mem none --set-env omp -- \
		env LOCAL_RANK=0 gputopo run --mem none printenv OMP_NUM_THREADS GPUTOPO_CPUS | xargs)" "1 0"
}

# below OUTER_OPTIONS VARIABLE...: the CPUs of a process that a placed one has started.
below() {
	local outer placed variables
	read -ra outer <<<"$1"
	has_mask 0-63
	placed=$(json '.ranks[0].cpus' run --dry-run "${outer[@]}")
	gputopo run --mem none "${outer[@]}" -- env -0 >environment 2>/dev/null
	has_mask "$placed"
	mapfile -d '' variables <environment
	env "${variables[@]}" "${@:2}" gputopo run --dry-run --json | jq -r '.ranks[0].cpus'
}

test_a_mask_that_gputopo_made_is_not_taken_for_the_users() {
	machine_a
	is "$(below "--gpu 0" CUDA_VISIBLE_DEVICES=3)" 24-31,56-63
	is "$(below "--gpu 0" LOCAL_RANK=2 LOCAL_WORLD_SIZE=4)" 16-23,48-55
	is "$(below "--gpu 1 --visible only" LOCAL_RANK=1 LOCAL_WORLD_SIZE=2)" 12-15,44-47
	is "$(below "--gpu 0 --scope node" LOCAL_RANK=1 LOCAL_WORLD_SIZE=2 CUDA_VISIBLE_DEVICES=0)" 8-15,40-47
}

test_a_mask_that_was_changed_in_between_is_kept() {
	two_cpus
	has_mask 0-1
	is "$(gputopo run --mem none --scope node -- taskset -c 0 "${follow[@]}" gputopo run -- "${mask[@]}")" 0
}

test_a_garbled_record_does_not_stop_the_job() {
	two_cpus
	export GPUTOPO_PLACED=x GPUTOPO_PLACED_FROM='rank=1/2%20LOCAL_RANK mask=9-1 devices=zz --scope=no --new=1 set: was:X=%'
	is "$(gputopo run --mem none --strict -- "${mask[@]}")" 1
}

# The host may have one release, and a container or a Python environment another.
test_the_record_of_release_1_1_tells_which_gpus_were_shown() {
	two_cpus
	export CUDA_VISIBLE_DEVICES=1 GPUTOPO_PLACED=x
	export GPUTOPO_PLACED_FROM='rank=1/2%20LOCAL_RANK shown=CUDA_VISIBLE_DEVICES=1 --set-env=threads'
	is "$(gputopo run --mem none -- printenv OMP_NUM_THREADS)" 1
	is_empty "$(CUDA_VISIBLE_DEVICES=0 gputopo run --mem none -- env | sed -n /^OMP_NUM_THREADS=/p)"
}

test_the_record_of_release_1_1_tells_which_policy_was_set() {
	two_cpus
	need numactl
	numactl -p 0 true || skip "memory policies are refused here"
	export GPUTOPO_PLACED=x GPUTOPO_PLACED_FROM='rank=1/2%20LOCAL_RANK policy=bind nodes=0'
	is "$(numactl --membind=0 gputopo run -- "${policy[@]}")" prefer:0
}

test_an_inherited_policy_is_kept() {
	two_cpus
	need numactl
	numactl -p 0 true || skip "memory policies are refused here"
	is "$(numactl --interleave=0 gputopo run -- "${policy[@]}")" interleave:0
	has "$(numactl --interleave=0 gputopo run --dry-run)" "so it is kept"
	is "$(numactl --interleave=0 gputopo run --mem preferred -- "${policy[@]}")" prefer:0
	is "$(gputopo run --mem bind -- env LOCAL_RANK=0 gputopo run -- "${policy[@]}")" prefer:0
	is "$(gputopo run -- numactl --interleave=0 gputopo run -- "${policy[@]}")" interleave:0
	machine "host cores=1 threads=1" "gpu at=01 node=1"
	is "$(numactl --interleave=0 gputopo run --dry-run --json --ranks 1 --rank 0 | jq -r '.ranks[0].mem_nodes')" 1
}

test_a_map_of_nics_means_the_same_gpus_after_visible() {
	two_cpus
	machine "host sockets=1 cores=2 threads=1" "gpu at=01 node=0" "gpu at=02 node=0" \
		"nic name=a at=03 node=0" "nic name=b at=04 node=0"
	is "$(twice "--mem none --nic-map 0=b,1=a --visible first" "" printenv GPUTOPO_NICS)" a
	is "$(twice "--mem none --nic-map 0=b,1=a --visible only" --strict printenv GPUTOPO_NICS)" a
	export GPUTOPO_OPTIONS='--nic-map 0=b,1=a'
	is "$(twice "--mem none --visible first" "" printenv GPUTOPO_NICS)" a
	is "$(twice "--mem none --no-nic-map" "" printenv GPUTOPO_NICS)" b
}

test_the_inner_run_can_undo_an_option_that_has_a_value() {
	two_cpus
	is "$(twice "--mem none --scope node" --no-scope "${mask[@]}")" 1
	export GPUTOPO_OPTIONS='--visible only --set-env threads'
	is "$(twice "--mem none" "--no-visible --no-set-env" env | grep -E '^(OMP_|CUDA_VIS|GPUTOPO_GPU)' | xargs)" GPUTOPO_GPU=1
}

run_tests
