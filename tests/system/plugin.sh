#!/bin/bash
# The Slurm plugin's own rules, on machine S. lines.txt has its placements.
# shellcheck disable=SC2016 # quoted scripts are for the guest to expand
# shellcheck source=tests/system/jobs.sh
. "$(dirname "$0")/jobs.sh"

site_file=$(awk -F'"' '/define SETTINGS_PATH/ { print $2 }' "$builddir/config.h")

# Slurm alone puts each task of this job near the other's GPUs.
crossed='-n2 -c8 --gpus=8 --gpu-bind=mask_gpu:0xf0,0xf'
by_slurm='0-7 8-15 default default'
by_plugin='8-15 0-7 prefer:1 prefer:0'

# site_defaults LINE...
site_defaults() {
	local text
	text=$(printf '%s\n' "$@")
	in_guest "mkdir -p ${site_file%/*}; echo ${text@Q} >$site_file"
}

# site ARGUMENTS [SETTING...]: Slurm runs with those settings, and the plugin with those arguments.
site() {
	need_slurm "${@:2}"
	with_plugin "$1"
	site_defaults
}

# places LINE PLACES: those are the CPUs of each task, and then the memory policy of each.
places() {
	run_job $(($(wc -w <<<"$2") / 2)) "$1"
	is "$(reported cpus) $(reported memory)" "$2"
}

# gives LINE PLACES: with no message from the plugin.
gives() {
	places "$1" "$2"
	is_empty "$(grep gputopo: <<<"$out")"
}

# warns LINE PLACES WORDS: the tasks share one warning.
warns() {
	places "$1" "$2"
	[[ $(grep -c "gputopo: warning" <<<"$out") == 1 ]] || fail "expected one warning in: $out"
	has "$out" "$3"
}

test_a_job_that_asks_is_placed_as_run_would_place_it() {
	local job='srun -n8 -c2 --gpus=8' way fact
	site default=on
	for way in '--gputopo=off gputopo run --' --gputopo=on; do
		run_job 8 "$job $way report-rank"
		for fact in placement memory '$GPUTOPO_'{GPU,CPUS,NODE} '$CUDA_VISIBLE_DEVICES'; do
			reported "$fact"
		done >"by ${way%% *}"
	done
	same "by --gputopo=off" "by --gputopo=on"
	is "$(reported cpus)" "0-1 2-3 4-5 6-7 8-9 10-11 12-13 14-15"
}

test_tasks_that_see_the_same_gpus_get_no_memory_policy() {
	site default=on
	gives "srun -n2 -c8 --gpus=2 --gpus-per-socket=1 --sockets-per-node=2 report-rank" "0-7 8-15 default default"
	is "$(reported '$GPUTOPO_GPU') $(reported '$OMP_NUM_THREADS')" "0 1 - -"
}

test_a_batch_script_is_left_alone() {
	site default=on
	gives "sbatch -n1 -c16 --gpus=1 --wrap report-rank" "0-15 default"
	is "$(reported '$GPUTOPO_GPU')" -
}

# Without device cgroups such a step can open every GPU, and it inherits its job's variables.
test_a_step_without_gpus_is_left_alone() {
	site default=on devices=no
	gives "srun -n2 -c2 -m block:block report-rank" "0-1 2-3 default default"
	gives "sbatch -n1 -c2 --gres=gpu:1 --wrap 'srun -c2 --gres=none report-rank'" "0-1 default"
}

test_a_binding_of_the_user_is_left_alone() {
	site default=on
	gives "srun $crossed report-rank" "$by_plugin"
	gives "srun $crossed --cpu-bind=mask_cpu:0xff,0xff00 report-rank" "$by_slurm"
	gives "srun $crossed --export=PATH --cpu-bind=map_cpu:0,8 report-rank" "0 8 default default"
	gives "srun $crossed --cpu-bind=none report-rank" "0-15 0-15 default default"
	gives "srun $crossed --mem-bind=local report-rank" "0-7 8-15 bind:0 bind:1"
}

test_masks_that_slurm_computed_are_no_choice_of_the_user() {
	site default=on
	gives "srun $crossed --cpu-bind=verbose,cores report-rank" "$by_plugin"
	gives "srun $crossed --cpu-bind=none --gputopo=on report-rank" "$by_plugin"
}

test_an_inner_run_applies_its_options_and_divides_no_further() {
	site default=on
	gives "srun -n4 -c4 --gpus-per-task=1 gputopo run --mem bind --visible only -- report-rank" \
		"0-3 8-11 4-7 12-15 bind:0 bind:1 bind:0 bind:1"
	has "$(reported '$CUDA_VISIBLE_DEVICES')" GPU-00000005-
}

# MPICH starts its ranks from a step of one task, which the plugin sees too.
test_ranks_that_a_task_starts_are_divided() {
	site default=on
	run_job 8 "sbatch -n8 -c2 --gpus-per-node=8 --gputopo=on --wrap 'mpiexec.mpich -n 8 gputopo run -- report-rank'"
	is "$(reported placement)" "0-1@0 2-3@1 4-5@2 6-7@3 8-9@4 10-11@5 12-13@6 14-15@7"
}

test_the_option_turns_it_off() {
	site default=on
	gives "srun $crossed --gputopo=off report-rank" "$by_slurm"
	gives "sbatch $crossed --gputopo=off --wrap 'srun report-rank'" "$by_slurm"
	gives "salloc $crossed --gputopo=off srun report-rank" "$by_slurm"
	gives "salloc $crossed --gputopo=off srun --gputopo=on report-rank" "$by_plugin"
	gives "GPUTOPO_DISABLE=1 srun $crossed report-rank" "$by_slurm"
}

test_the_option_turns_it_on() {
	site default=off
	gives "srun $crossed report-rank" "$by_slurm"
	gives "srun $crossed --gputopo=on report-rank" "$by_plugin"
	gives "sbatch $crossed --gputopo=on --wrap 'srun report-rank'" "$by_plugin"
	gives "salloc $crossed --gputopo=mem=bind srun report-rank" "8-15 0-7 bind:1 bind:0"
}

test_options_reach_the_tasks() {
	site default=on
	run_job 2 "srun -n2 -c4 --gpus=2 --gputopo=gpu=1,0,visible=only,set-env=threads,ucx,verbose report-rank"
	is "$(reported '$CUDA_VISIBLE_DEVICES')" "$(echo GPU-0000000{1,0}-0000-0000-0000-000000000000)"
	is "$(reported '$OMP_NUM_THREADS') $(reported '$OMP_PROC_BIND')" "2 2 - -"
	has "$out" "gputopo: task 1: GPU node 0, CPUs "
}

test_later_defaults_win() {
	site default=on
	site_defaults 'mem = bind'
	gives "srun $crossed report-rank" "8-15 0-7 bind:1 bind:0"
	gives "GPUTOPO_OPTIONS='--mem interleave' srun $crossed report-rank" "8-15 0-7 interleave:1 interleave:0"
	gives "GPUTOPO_OPTIONS='--mem interleave' srun $crossed --gputopo=no-mem report-rank" "$by_plugin"
}

# is_refused COMMAND VALUE WORDS
is_refused() {
	exits 0 as_user "! $1 --gputopo=${2@Q} ${4:-report-rank}"
	has "$err" "gputopo: --gputopo: "
	has "$err" "$3"
	is_empty "$out"
}

test_a_wrong_value_is_refused_at_submission() {
	site default=on
	is_refused srun scope=galaxy galaxy
	is_refused salloc visble=only 'no option "visble"'
	is_refused sbatch set-env=omp,visble=only 'no option "visble"' '--wrap report-rank'
	is_refused srun scope 'scope needs a value'
	is_refused srun fill=perhaps 'takes yes or no'
	is_refused srun strict 'no option "strict"'
	is_refused srun cpus=0-15 'no option "cpus"'
	is_refused srun scope=gpu,off 'must stand alone'
	is_refused srun '' 'empty'
	is_refused srun $'\e[2J' 'no option "?[2J"'
}

test_a_trial_covers_only_its_partitions() {
	site "default=on partitions=debug,trial"
	gives "srun $crossed report-rank" "$by_slurm"
	gives "srun $crossed -p trial report-rank" "$by_plugin"
	gives "srun $crossed --gputopo=on report-rank" "$by_plugin"
}

test_a_mistake_in_plugstack_conf_turns_it_off() {
	site "default=on partition=trial"
	gives "srun $crossed report-rank" "$by_slurm"
	has "$(in_guest 'cat /run/slurm/node1.log')" 'unknown argument "partition=trial"'
}

# Without cpusets, nothing but the plugin keeps a task off the other job's cores.
test_a_job_stays_off_the_cores_of_another() {
	site default=on cores=no
	run_job 4 "salloc --no-shell -n1 -c4 --gpus=1; srun -n4 -c2 --gpus=4 --gputopo=on report-rank"
	is "$(reported placement)" "8-9@4 10-11@5 12-13@6 14-15@7"
}

test_a_broken_settings_file_stops_no_job() {
	site default=on
	site_defaults 'set-env = omp' 'scope = galaxy' strict
	warns "srun $crossed report-rank" "$by_plugin" "$site_file:2: "
	is "$(reported '$OMP_NUM_THREADS')" "4 4"

	site_defaults 'scpoe = node'
	warns "srun $crossed report-rank" "$by_plugin" "$site_file:1: there is no option --scpoe"

	in_guest "head -c 3000 /usr/bin/srun >$site_file"
	places "srun $crossed report-rank" "$by_plugin"

	in_guest "chmod 0 $site_file"
	warns "srun $crossed report-rank" "$by_plugin" "$site_file"
	in_guest "rm $site_file"
}

test_a_default_that_does_not_fit_costs_only_itself() {
	site default=on
	site_defaults 'hints = /nowhere.xml' 'mem = bind'
	warns "srun $crossed report-rank" "8-15 0-7 bind:1 bind:0" "$site_file:1: "
}

test_an_option_that_does_not_fit_stops_no_job() {
	site default=on
	places "srun $crossed --gputopo=gpu=99 report-rank" "$by_slurm"
	has "$out" "the task runs where Slurm put it"

	# This is how a value gets past srun's check.
	places "srun $crossed --export=ALL,_SLURM_SPANK_OPTION_gputopo_gputopo=wrong report-rank" "$by_slurm"
	has "$out" 'no option "wrong"'
}

# traced LINE: leaves in $out the calls that name a file or change the user, of slurmd and all below it.
traced() {
	exits 0 in_guest "rm -f /run/trace*
		strace -f -o /run/trace -e trace=%file,setuid,setreuid,setresuid -p \$(cat /run/slurm/node1.pid) 2>/run/trace.log &
		trap 'kill \$! 2>/dev/null || true' EXIT
		await grep -qs attached /run/trace.log
		as_user ${1@Q} >&2
		kill \$!
		wait \$! || true
		grep -E 'uid\(|/home/user/named|libnvidia|libcuda|execve' /run/trace"
}

test_no_driver_is_loaded() {
	site default=on

	# Where sysfs knows no node, gputopo run asks NVML.
	in_guest 'disguise 0000:21:00.0 numa_node -1; disguise 0000:21:00.0 local_cpulist 0-15'
	trap 'in_guest "umount /sys/bus/pci/devices/0000:21:00.0/{numa_node,local_cpulist}"' EXIT
	traced "srun --gpus=1 --gputopo=off gputopo run -- true"
	has "$out" libnvidia-ml
	traced "srun --gpus=1 true"
	has "$err" "gputopo: warning"
	lacks "$out" libnvidia-ml
	lacks "$out" libcuda
}

test_files_of_the_user_are_read_only_after_root_is_given_up() {
	site default=on
	local named=/home/user/named
	traced "mkdir -p $named-root; echo fill >$named.conf; echo '<system/>' >$named.xml
		export GPUTOPO_CONFIG=$named.conf NCCL_TOPO_FILE=$named.xml
		srun --gpus=1 --gputopo=hints=$named.xml true
		GPUTOPO_SYSROOT=$named-root srun --gpus=1 true"
	has "$out" $named.conf
	has "$out" $named.xml
	has "$out" $named-root
	is_empty "$(awk '/ set(re|res)?uid\(1000[,) ]/ { is_user[$1] = 1 } /named/ && !is_user[$1]' <<<"$out")"
}

test_it_calls_nothing_that_ends_the_process() {
	local calls
	need_guest
	install_plugin
	calls=$(nm -D --undefined-only "${plugin##*/}" "$builddir/lib/.libs/libgputopo.so")
	has "$calls" gputopo_bind
	is_empty "$(grep -E ' (_?exit|abort|errx?|fork|__assert_fail)@' <<<"$calls")"
}

run_on_machine S
