#!/bin/bash
# The tasks of a Slurm step, each with the mask, GPUs and variables that Slurm 22.05 gives it.
# shellcheck source=tests/support/ranks.sh
. "$(dirname "$0")/../support/ranks.sh"

one_each="0 1 2 3 4 5 6 7"
pairs="0-1 2-3 4-5 6-7 8-9 10-11 12-13 14-15"
# Slurm's own binding goes round the sockets.
round="0-1 8-9 2-3 10-11 4-5 12-13 6-7 14-15"
round_list=0x0003,0x0300,0x000C,0x0C00,0x0030,0x3000,0x00C0,0xC000

# masks_of WIDTH: Slurm's list for eight tasks that have so many CPUs each, in order.
masks_of() {
	local task
	for task in {0..7}; do
		printf '0x%04X,' $((((1 << $1) - 1) << task * $1))
	done
}

test_one_gpu_for_each_task() {
	machine_b
	step 8 8 per_task:1
	tasks - "$one_each" --strict --set-env omp
	is "$(outcome)" "$pairs"
	is "$(all '.view, (.ranks[0] | .env.OMP_NUM_THREADS, .env.OMP_PLACES, .exclusive)')" "2 cores part true"
}

test_gpus_that_are_only_hidden() {
	machine_b
	step 8 8 per_task:1
	is "$(SLURM_LOCALID=5 CUDA_VISIBLE_DEVICES=5 json '.ranks[0].cpus' run --dry-run)" 10-11
}

test_slurms_own_binding_is_dropped() {
	machine_b
	step 8 8 per_task:1 $round_list
	tasks "$round" "$one_each"
	is "$(outcome)" "$pairs"
	tasks "$round" "$one_each" --scope given
	is "$(outcome)" "$round cpus-remote"
	step 8 8 "" $round_list
	tasks "$round" 01234567
	is "$(outcome)" "$pairs"
}

test_masks_that_the_user_wrote_are_kept() {
	machine_b
	step 2 8 "" 300,3
	tasks "8-9 0-1" -
	is "$(outcome)" "8-9 0-1 cpus-remote"
	tasks "8-9 0-1" - --rebind
	is "$(outcome)" "0,8 1,9"
	SLURM_CPU_BIND_TYPE=map_cpu: SLURM_CPU_BIND_LIST=9,1 tasks "9 1" -
	is "$(outcome)" "9 1 cpus-remote"
}

test_nearest_matches_gpus_to_slurms_masks() {
	machine_b
	step 8 8 "" $round_list
	tasks "$round" - --assign nearest
	is "$(outcome) $(all '.ranks[0].env[]')" "$round 0,4,1,5,2,6,3,7"
}

test_two_gpus_for_each_task() {
	machine_b
	step 4 8 per_task:2
	tasks - "01 23 45 67"
	is "$(outcome) $(driven)" "0-3 4-7 8-11 12-15 01 23 45 67"
}

test_fewer_cores_than_gpus_for_each_task() {
	machine_b 0-1,8-9
	step 4 8 per_task:2
	tasks - "01 23 45 67"
	is "$(outcome) $(all '.ranks[0].exclusive')" "0 1 8 9 true"
	machine_b 0-5,8-13
	tasks - "01 23 45 67"
	is "$(outcome)" "0-2 3-5 8-10 11-13"
}

test_closest_gives_each_task_another_gpu() {
	machine_b
	step 8 8 closest $round_list
	tasks "$round" "0123 4567" --visible only
	is "$(outcome) $(driven)" "$round 0 4 1 5 2 6 3 7"
	tasks "$round" "0123 4567"
	is "$(outcome) $(driven) $(taken)" "$round 0 4 1 5 2 6 3 7 0 0 1 1 2 2 3 3"
	step 8 8 closest
	tasks "$round" "0123 4567"
	is "$(outcome) $(driven)" "$round 0 4 1 5 2 6 3 7"
}

# one_socket NODES L3_CORES: 16 cores, and 8 GPUs that are spread evenly over the nodes.
one_socket() {
	local gpus=() gpu
	for gpu in {0..7}; do
		gpus+=("gpu at=1$gpu node=$((gpu * $1 / 8))")
	done
	machine "host sockets=1 nodes=$1 cores=16 threads=1 l3-cores=$2" "${gpus[@]}"
}

test_closest_where_slurm_takes_a_node_for_a_socket() {
	one_socket 4 4
	step 8 8 closest "$(masks_of 2)"
	tasks "$pairs" "01 01 23 23 45 45 67 67"
	is "$(outcome) $(driven)" "$pairs 0 1 2 3 4 5 6 7"
	tasks "$pairs" "01 01 23 23 45 45 67 67" --rebind
	is "$(outcome) $(driven)" "$pairs 0 1 2 3 4 5 6 7"
}

test_closest_where_slurm_takes_an_l3_group_for_a_socket() {
	one_socket 4 2
	step 8 8 closest "$(masks_of 2)"
	tasks "$pairs" "0 1 2 3 4 5 6 7"
	is "$(outcome)" "$pairs"
	tasks "$pairs" "0 1 2 3 4 5 6 7" --rebind
	is "$(outcome) $(all '.ranks[0].exclusive')" "$pairs true"

	step 8 8 closest "$(masks_of 1)"
	tasks "$one_each" "0 0 1 1 2 2 3 3"
	is "$(outcome)" "$one_each gpus-idle"
}

test_closest_with_one_core_for_each_task() {
	machine_b 0-3,8-11
	step 8 8 closest 0x0001,0x0100,0x0002,0x0200,0x0004,0x0400,0x0008,0x0800
	tasks "0 8 1 9 2 10 3 11" "0123 4567"
	is "$(driven)" "0 4 1 5 2 6 3 7"
}

test_closest_with_all_tasks_on_one_socket() {
	machine_b 0-7
	step 8 8 closest "$(masks_of 1)"
	tasks "$one_each" 0123
	is "$(outcome) $(driven)" "$one_each gpus-idle 0 1 2 3 0 1 2 3"
}

test_a_job_in_one_node_is_divided_by_rank() {
	machine_b 0-3
	step 2 2 per_task:1 0x000F
	tasks - "0 1"
	is "$(outcome) $(all '.ranks[0].exclusive')" "0-1 2-3 true"
	machine_b 0-4
	step 2 2 per_task:1 0x001F
	tasks - "0 4"
	is "$(outcome)" "0-2 3-4 cpus-remote"
}

test_unbound_tasks_of_a_job_with_some_of_the_gpus() {
	machine_b 0-11
	step 6 6 per_task:1 0x0FFF
	SLURM_CPUS_PER_TASK=2 tasks - "0 1 2 3 4 5"
	is "$(outcome) $(all '.ranks[0].exclusive')" "0-1 2-3 4-5 6-7 8-9 10-11 true"
	SLURM_CPUS_PER_GPU=2 tasks - "0 1 2 3 4 5"
	is "$(outcome)" "0-1 2-3 4-5 6-7 8-9 10-11"
	step 6 6 "" 0x0FFF
	tasks "- - - - - -" 012345
	is "$(outcome)" "0-1 2-3 4-5 6-7 8-9 10-11"
}

test_a_task_shares_its_node_before_it_has_too_few_cpus() {
	machine_b
	step 3 3 per_task:1 0xFFFF
	SLURM_CPUS_PER_TASK=4 tasks - "0 1 2"
	is "$(outcome) $(all '.ranks[0].exclusive')" "0-7 0-7 0-7 cores-overlap false"
}

test_a_cluster_that_closes_no_device() {
	machine_b 0-7
	step 2 2 "" 0x000F,0x00F0
	CUDA_VISIBLE_DEVICES=2,3 tasks "0-3 4-7" -
	is "$(outcome) $(all '.ranks[0].exclusive')" "0-3 4-7 true"
}

test_servers_divide_the_cpus_of_their_batch_job_or_task() {
	machine_b 0-7
	can_open 0123
	export SLURM_JOB_ID=7 SLURM_GPUS_ON_NODE=4 SLURM_CPUS_PER_TASK=2 SLURM_TASKS_PER_NODE=4
	ranks CUDA_VISIBLE_DEVICES "- - - -" -
	is "$(outcome)" "0-1 2-3 4-5 6-7"
	step 1 4 "" 0x00FF
	SLURM_LOCALID=0 SLURM_CPUS_PER_TASK=8 ranks CUDA_VISIBLE_DEVICES "- - - -" -
	is "$(outcome)" "0-1 2-3 4-5 6-7"
}

test_a_lone_task_has_all_that_it_asked_for() {
	machine_b
	step 1 1 "" 0xFFFF
	export SLURM_CPUS_PER_TASK=16
	tasks - 0
	is "$(outcome)" 0-15
	tasks - 0 --no-top-up
	is "$(outcome)" 0-7
}

test_two_tasks_on_each_gpu() {
	machine_b
	step 16 8 single:2
	tasks - "0 0 1 1 2 2 3 3 4 4 5 5 6 6 7 7"
	is "$(outcome) $(all '.ranks[0].threads')" "$(echo {0..15}) 1"
}

# Slurm 22.05 gives some of these GPUs out twice, so moving to their shares would share CPUs.
test_single_has_chosen_gpus_for_slurms_masks() {
	machine_b
	step 8 8 single:1 $round_list
	tasks "$round" "0 5 2 7"
	is "$(outcome)" "$round"
}

test_listed_gpus() {
	machine_b
	step 4 8 'verbose,map_gpu:0*2,5*2'
	tasks - "0 0 5 5"
	is "$(outcome) $(all '.ranks[0].exclusive')" "0-3 4-7 8-11 12-15 true"
	tasks - "0 0 5 5" --scope gpu
	is "$(outcome)" "0 1 10 11"
	step 8 8 map:4,5,6,7,0,1,2,3 $round_list
	tasks "$round" "4 5 6 7 0 1 2 3"
	is "$(outcome)" "8-9 10-11 12-13 14-15 0-1 2-3 4-5 6-7"
	step 2 8 mask_gpu:0x3,0x6
	tasks - "01 12"
	is "$(outcome) $(driven)" "0-3 4-7 01 12"
}

test_tasks_that_all_see_the_steps_one_gpu() {
	machine_b 0-3
	step 2 1 "" 0x000F
	tasks - "0 0"
	is "$(outcome) $(all .view)" "0-1 2-3 whole"
}

test_masks_of_whole_sockets_are_divided() {
	machine_b
	step 8 8 per_task:1 0x00FF,0x00FF,0x00FF,0x00FF,0xFF00,0xFF00,0xFF00,0xFF00
	tasks "0-7 0-7 0-7 0-7 8-15 8-15 8-15 8-15" "$one_each"
	is "$(outcome)" "$pairs"
}

test_allotted_cores_far_from_every_gpu() {
	machine_b
	step 4 4
	tasks "- - - -" 0123
	is "$(outcome)" "0-1 2-3 4-5 6-7"
	tasks "- - - -" 0123 --min-cores 3
	is "$(outcome)" "0-1,8 2-3,9 4-5,10 6-7,11"
	export SLURM_CPUS_PER_TASK=4
	tasks "- - - -" 0123
	is "$(outcome) $(all '.notes[].code')" "0-1,8-9 2-3,10-11 4-5,12-13 6-7,14-15 topped-up"
	tasks "- - - -" 0123 --no-top-up
	is "$(outcome)" "0-1 2-3 4-5 6-7"
}

test_ranks_inside_a_step_of_one_task() {
	machine_b 0-7
	step 1 8 per_task:1 0x00FF
	export SLURM_LOCALID=0 MPI_LOCALNRANKS=4
	ranks MPI_LOCALRANKID - "0 0 0 0"
	is "$(outcome)" "0-1 2-3 4-5 6-7 gpus-idle"
	step 1 8 "" 0x00FF
	SLURM_GPUS_PER_TASK=1 ranks MPI_LOCALRANKID - "0 0 0 0"
	is "$(outcome)" "0-1 2-3 4-5 6-7 gpus-idle"
}

test_two_tasks_on_one_node_each_start_their_own_ranks() {
	machine_b
	step 4 8 per_task:2
	export LOCAL_WORLD_SIZE=2 TORCHELASTIC_RUN_ID=1
	SLURM_LOCALID=0 ranks LOCAL_RANK - "01 01"
	is "$(outcome)" "0-1 2-3"
	SLURM_LOCALID=1 ranks LOCAL_RANK - "23 23"
	is "$(outcome)" "4-5 6-7"
}

test_a_rank_without_a_size_repeats_slurms() {
	machine_a
	step 4 4
	export SLURM_LOCALID=1
	is "$(LOCAL_RANK=1 json '.ranks[0].cpus' run --dry-run)" 8-15,40-47
	is "$(PALS_LOCAL_RANKID=1 json '.ranks[0].cpus' run --dry-run)" 8-15,40-47
	step 4 4 per_task:1
	can_open 1
	is "$(PALS_LOCAL_RANKID=1 PMI_LOCAL_SIZE=4 json '.view, .ranks[0].cpus' run --dry-run)" "part 8-15,40-47"
}

test_workers_of_a_task_keep_their_own_gpus() {
	machine_b
	step 2 8
	SLURM_LOCALID=1 ranks LOCAL_RANK "- - - -" -
	is "$(driven)" "0 1 2 3"
	step 2 8 per_task:4
	SLURM_LOCALID=1 ranks LOCAL_RANK "- - - -" 4567
	is "$(driven)" "4 5 6 7"
}

test_a_given_rank_does_not_count_among_slurms_tasks() {
	machine_a
	step 1 4
	export SLURM_LOCALID=0
	is "$(json '.view, .ranks[0].gpus[]' run --dry-run --rank 1)" "unclear $g3b"
	is "$(json '.view, .ranks[0].gpus[]' run --dry-run --rank 0)" "unclear $g1a"
}

test_no_rebinding_leaves_a_job_that_has_no_cpuset() {
	machine_b
	export SLURM_JOB_ID=7 SLURM_CPUS_ON_NODE=4 OMPI_COMM_WORLD_LOCAL_SIZE=2
	ranks OMPI_COMM_WORLD_LOCAL_RANK "4 5" 01 --rebind
	is "$(outcome)" "4 5"
	started_by mpirun:4-7 slurm_script:4-7 slurmstepd:0-15
	ranks OMPI_COMM_WORLD_LOCAL_RANK "0 1" 01
	is "$(outcome)" "4-5 6-7"
	ranks OMPI_COMM_WORLD_LOCAL_RANK "0 1" 01 --rebind
	is "$(outcome)" "4-5 6-7"
	started_by prterun:4-7
	PRTE_LAUNCHED=1 ranks OMPI_COMM_WORLD_LOCAL_RANK "0 1" 01
	is "$(outcome)" "4-5 6-7"
}

run_tests
