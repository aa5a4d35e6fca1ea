#!/bin/bash
# `run` for real, on a made-up machine whose CPUs 0 and 1 are this one's.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

two_cpus() {
	if ! taskset -c 0 true || ! taskset -c 1 true; then
		skip "CPUs 0 and 1 are not both allowed"
	fi
	machine "host cores=1 threads=1 node-ids=1,0" "gpu at=01 node=0" "gpu at=02 node=1" "nic at=03 node=0"
}

mask=(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)

test_binds_and_exports() {
	two_cpus
	exits 0 gputopo run --rank 0 --ranks 2 --mem none -- "${mask[@]}"
	is "$out:$err" 1:
	is "$(gputopo run --rank 0 --ranks 2 --mem none printenv GPUTOPO_{GPU,CPUS,NODE,NICS} CUDA_DEVICE_ORDER | xargs)" "0 1 0 mlx5_0 PCI_BUS_ID"
	is "$(CUDA_DEVICE_ORDER=FASTEST_FIRST gputopo run --mem none printenv CUDA_DEVICE_ORDER)" FASTEST_FIRST
	is_empty "$(started)"
}

test_gnu_openmps_own_list_of_cpus_is_warned_of() {
	two_cpus
	is "$(GOMP_CPU_AFFINITY=0-63 warned run --dry-run --gpu 0)" openmp-bound
	is "$(GOMP_CPU_AFFINITY="1 0" warned run --dry-run --gpu 0)" openmp-bound
	is_empty "$(GOMP_CPU_AFFINITY=1-2:2 warned run --dry-run --gpu 0)"
}

test_sets_the_memory_policy() {
	two_cpus
	need numactl
	numactl -p 0 true || skip "memory policies are refused here"
	has "$(gputopo run --gpu 0 head -1 /proc/self/numa_maps)" " prefer:0"
	has "$(gputopo run --gpu 0 --mem bind head -1 /proc/self/numa_maps)" " bind:0"
	exits 0 gputopo run --gpu 0 --mem interleave --verbose true
	has "$err" "CPUs 1, memory interleave 0"
}

test_a_refused_policy_warns_and_the_command_runs() {
	two_cpus
	machine "host cores=1 threads=1 node-ids=200,201" "gpu at=01 node=201"
	exits 0 gputopo run -- "${mask[@]}"
	is "$out" 1
	is "$(grep -c "memory policy" <<<"$err") $(wc -l <<<"$err")" "1 1"
	refuses 125 --strict gputopo run --strict -- echo ran
}

test_refused_cpus_warn_and_the_command_runs() {
	machine "host cores=1 threads=1" "gpu at=01 node=1"
	echo 0,60000 >"$cpu/online"
	echo 60000 >"$node/node1/cpulist"
	rm m/proc/self/status m/proc/self/cgroup
	exits 0 gputopo run --mem none echo ran
	is "$out" ran
	has "$err" "cannot bind to CPUs 60000"
}

test_a_second_run_plans_again() {
	two_cpus
	export LOCAL_RANK=0 LOCAL_WORLD_SIZE=2
	is "$(gputopo run --mem none -- gputopo run --gpu 1 --scope gpu -- "${mask[@]}")" 0
	is "$(gputopo run --mem none -- env LOCAL_RANK=1 gputopo run --mem none -- "${mask[@]}")" 0
}

test_the_command_takes_its_place() {
	machine "host cores=1"
	exits 7 gputopo run -- sh -c 'exit 7'
	has "$err" "no NVIDIA GPU"
	exits 143 gputopo run sh -c 'kill $$' 2>/dev/null
	# shellcheck disable=SC2016 # for the inner shells
	is "$(watched sh -c 'echo $$; exec "$0" run -- sh -c "echo \$\$"' "$program" 2>/dev/null | uniq -c | awk '{ print $1 }')" 2
	is "$(gputopo run echo --help --json 2>/dev/null)" "--help --json"
	refuses 127 absent gputopo run -- ./absent
	refuses 126 "Permission denied" gputopo run -- m/machine.spec
}

test_a_broken_launcher_or_machine_does_not_stop_the_job() {
	machine_a
	LOCAL_RANK=abc exits 0 gputopo run echo ran
	has "$out $err" 'ran gputopo: warning: LOCAL_RANK="abc"'
	LOCAL_RANK=5 LOCAL_WORLD_SIZE=4 refuses 125 "only 4 ranks" gputopo run --strict echo ran
	SLURM_STEP_ID=1 SLURM_LOCALID=0 SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE='2(x' exits 0 gputopo run --dry-run
	has "$err" "2(x"
	echo 0-70000 >"$cpu/online"
	exits 0 gputopo run echo ran
	has "$out $err" "ran gputopo: warning:"
}

test_wrong_options_are_refused() {
	machine_a
	refuses 125 "no rank 4" gputopo run --rank 4 --ranks 4 echo ran
	refuses 125 "give the rank" gputopo run --ranks 4 echo ran
	refuses 125 "no GPU 9" gputopo run --gpu 9 echo ran
	refuses 125 "list like" gputopo run --cpus x echo ran
	refuses 125 "unknown option" gputopo run --nope echo ran
	refuses 125 "needs a command" gputopo run
	refuses 125 absent gputopo run --hints absent echo ran
	refuses 125 absent gputopo run --from absent echo ran
}

test_from_is_only_a_dry_run() {
	machine_a
	has "$(gputopo run --from m --rank 1 --ranks 4 -- touch ran)" 8-15,40-47
	[[ ! -e ran ]]
}

test_the_record_does_not_cover_other_gpus_or_jobs() {
	two_cpus
	is "$(gputopo run --mem none -- env CUDA_VISIBLE_DEVICES=1 gputopo run --mem none -- "${mask[@]}")" 0
	is "$(gputopo run --mem none -- env SLURM_JOB_ID=7 gputopo run --mem none --gpu 0 -- "${mask[@]}")" 1
	is "$(gputopo run --mem none --gpu 0 --visible only -- gputopo run --gpu 1 -- "${mask[@]}")" 0
}

run_tests
