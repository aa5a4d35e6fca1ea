#!/bin/bash
# Processes that MPI, torchrun or nobody started get disjoint cores near their GPUs.
# shellcheck source=tests/support/ranks.sh
. "$(dirname "$0")/../support/ranks.sh"

four_shares="0-7,32-39 8-15,40-47 16-23,48-55 24-31,56-63"
four="- - - -"

# servers OPTION...: one process for each GPU of machine A, which sees only that GPU.
servers() {
	ranks CUDA_VISIBLE_DEVICES "$four" - "$@"
}

test_independent_servers() {
	machine_a
	servers --set-env omp
	is "$(outcome)" "$four_shares"
	is "$(all '.view, .notes[].code, (.ranks[0] | .exclusive, .env[])')" "8 alone close cores gpu-share true"
	servers --scope node --set-env omp
	is "$(outcome)" "0-15,32-47 0-15,32-47 16-31,48-63 16-31,48-63"
	is "$(all '.ranks[0] | .exclusive, .env[]')" "16 false"
}

test_a_lone_process_tells_a_terminal_of_its_share() {
	need script
	machine "host sockets=1 cores=2 threads=1" "gpu at=01 node=0" "gpu at=02 node=0"
	has "$(script -qec 'gputopo run --gpu 0 --mem none true' /dev/null)" "gets 1 of the 2 CPUs near its GPU"
	has "$(script -qec 'gputopo run --gpu 0 --mem none true' /dev/null)" "--scope node"
	is_empty "$(gputopo run --gpu 0 --mem none true 2>&1)"
}

test_two_torchrun_jobs_on_one_node() {
	machine_b
	export LOCAL_WORLD_SIZE=2
	CUDA_VISIBLE_DEVICES=0,1 ranks LOCAL_RANK "- -" -
	is "$(outcome) $(all '.ranks[0].exclusive')" "0-1 2-3 true"
	CUDA_VISIBLE_DEVICES=2,3 ranks LOCAL_RANK "- -" -
	is "$(outcome) $(all '.ranks[0].exclusive')" "4-5 6-7 true"
}

test_ranks_that_all_have_one_gpu_divide_its_share() {
	machine_a
	CUDA_VISIBLE_DEVICES=1 LOCAL_WORLD_SIZE=2 ranks LOCAL_RANK "- -" -
	is "$(outcome)" "8-11,40-43 12-15,44-47"
	OMPI_COMM_WORLD_LOCAL_SIZE=2 ranks OMPI_COMM_WORLD_LOCAL_RANK "- -" - --gpu 1 --view whole
	is "$(outcome)" "8-11,40-43 12-15,44-47"

	machine_b
	export CUDA_VISIBLE_DEVICES=5 MPI_LOCALNRANKS=2
	started_by hydra_pmi_proxy:0-15
	ranks MPI_LOCALRANKID "- -" -
	is "$(outcome)" "10 11"
}

test_the_variable_is_given_on_mpiruns_command_line() {
	machine_b
	started_by mpirun:0-15
	with_arguments -x CUDA_VISIBLE_DEVICES=5
	export CUDA_VISIBLE_DEVICES=5 OMPI_COMM_WORLD_LOCAL_SIZE=2
	ranks OMPI_COMM_WORLD_LOCAL_RANK "0 1" -
	is "$(outcome)" "10 11"
	with_arguments : -x CUDA_VISIBLE_DEVICES=6
	is "$(OMPI_COMM_WORLD_LOCAL_RANK=0 json '.ranks[0].cpus' run --dry-run)" 10-11
}

# named RANK_VARIABLE SIZE_VARIABLE COUNT: each rank names the GPU of its number.
named() {
	local rank
	for ((rank = 0; rank < $3; rank++)); do
		env "$1=$rank" "$2=$3" gputopo run --dry-run --json --gpu $rank
	done >rows.json
}

test_a_rank_that_names_its_gpu_gets_that_share() {
	machine_a
	named LOCAL_RANK LOCAL_WORLD_SIZE 4
	is "$(outcome) $(all '.ranks[0].exclusive')" "$four_shares false"
	named LOCAL_RANK LOCAL_WORLD_SIZE 2
	is "$(outcome) $(all '.ranks[0].exclusive')" "0-7,32-39 8-15,40-47 false"
	named OMPI_COMM_WORLD_LOCAL_{RANK,SIZE} 4
	is "$(outcome) $(all '.ranks[0].exclusive')" "$four_shares false"
	named OMPI_COMM_WORLD_LOCAL_{RANK,SIZE} 2
	is "$(outcome) $(all '.ranks[0].exclusive')" "0-7,32-39 8-15,40-47 false"
}

test_cpus_that_somebody_sized_for_the_job() {
	machine_a process=cpus=0-7,32-39
	LOCAL_WORLD_SIZE=4 ranks LOCAL_RANK "$four" -
	is "$(outcome)" "0-1,32-33 4-5,36-37 2-3,34-35 6-7,38-39 cpus-remote"
	machine_a process=cpus=32-47
	is "$(json '.ranks[0].cpus' run --dry-run --gpu 0)" 32-47
}

test_cpus_that_are_open_to_all() {
	machine_a process=cpus=0-31
	servers
	is "$(outcome)" "0-7 8-15 16-23 24-31"
	machine_a process=cpuset=1-63
	ranks NOTHING - "0 1 2 3"
	is "$(outcome)" "1-7,32-39 8-15,40-47 16-23,48-55 24-31,56-63"
}

test_a_container_keeps_a_cpuset_that_came_with_its_gpu() {
	machine_a process=cpuset=13-18,45-50
	ranks NOTHING - 1
	is "$(outcome) $(each '.mem_nodes, .exclusive')" "13-18,45-50 0 true"
	machine_a process=cpuset=0-19,32-51
	ranks NOTHING - 0
	is "$(outcome)" 0-19,32-51
}

test_servers_in_a_container_divide_its_cpuset() {
	local gpus=() gpu
	for gpu in {0..7}; do
		gpus+=("gpu at=1$gpu node=$((gpu / 4))")
	done
	machine "host cores=32 threads=1" "process cpuset=2-25" "${gpus[@]}"
	can_open 0123
	servers
	is "$(outcome)" "2-7 8-13 14-19 20-25"
}

# with_quota CPUS: a container with GPU 1 of machine A, and all of its CPUs.
with_quota() {
	machine_a "process=quota=$1"
	ranks NOTHING - 1
	each '.cpus, .exclusive, .env.OMP_NUM_THREADS'
}

test_a_quota() {
	is "$(with_quota 3)" "8-15,40-47 true 3"
	is "$(with_quota 24)" "0-15,32-47 false null"
	is "$(with_quota 48)" "0-63 false null"
	machine_a process=quota=16
	LOCAL_WORLD_SIZE=4 ranks LOCAL_RANK "$four" -
	is "$(outcome) $(all '.ranks[0].env[]')" "$four_shares 4"
	LOCAL_WORLD_SIZE=4 ranks LOCAL_RANK "$four" - --no-set-env
	is "$(all '.ranks[0].env')" "{}"
	is "$(json '.ranks[0].env' run --dry-run)" "{}"
}

test_a_quota_above_the_machines_cpus_asks_no_more_than_those() {
	machine_a process=quota=200
	LOCAL_WORLD_SIZE=4 ranks LOCAL_RANK "$four" -
	is "$(outcome)" "$four_shares"
}

test_servers_take_an_l3_group_in_their_shares() {
	machine_a host="l3-cores=4 threads=1"
	servers --scope l3
	is "$(outcome) $(all '.ranks[0].exclusive')" "0-3 8-11 16-19 24-27 true"
	machine_a host=threads=1
	servers --scope l3
	is "$(outcome) $(all '.ranks[0] | .exclusive, .threads')" "0-15 0-15 16-31 16-31 16 false"
}

test_shares_follow_the_other_options() {
	machine "host nodes=4 threads=2" "gpu at=01 node=1" "gpu at=02 node=1" "gpu at=03 node=2" "gpu at=04 node=2"
	servers --reserve 2 --no-smt
	is "$(outcome)" "2-4,10-12 5-7,13-15 18-20,26-28 21-23,29-31"
}

test_a_container_keeps_its_own_cpuset() {
	machine_b 2-5
	ranks NOTHING - 1
	is "$(outcome) $(all '.ranks[0].exclusive')" "2-5 true"
	machine_b
	ranks NOTHING - "1 6"
	is "$(outcome)" "2-3 12-13"
}

test_a_share_is_not_cut_out_of_a_share() {
	machine_a process=cpus=8-15,40-47
	is "$(json '.ranks[0].cpus' run --dry-run --gpu 1)" 8-15,40-47
}

test_a_gpu_with_no_allowed_cpu_takes_no_share_from_others() {
	machine_a process=cpuset=0-15,32-47
	servers
	is "$(outcome)" "0-7,32-39 8-15,40-47 0-15,32-47 0-15,32-47 cpus-remote"
}

test_mig_instances_divide_their_gpus_share() {
	machine_a gpu2=migs=2
	is "$(CUDA_VISIBLE_DEVICES=$(mig 2 0) json '.ranks[0].cpus' run --dry-run)" 16-19,48-51
	is "$(CUDA_VISIBLE_DEVICES=$(mig 2 1) json '.ranks[0].cpus' run --dry-run)" 20-23,52-55
}

test_a_mig_instance_can_be_named() {
	machine_a gpu2=migs=2
	is "$(json '.ranks[0].cpus' run --dry-run --gpu "$(mig 2 1)")" 20-23,52-55
	is "$(json '.ranks[0].cpus' run --dry-run --gpu 2)" 16-23,48-55
}

test_an_old_driver_shows_one_mig_instance() {
	machine_a host=driver=535.104.05 gpu2=migs=2
	export LOCAL_RANK=1 LOCAL_WORLD_SIZE=2 CUDA_VISIBLE_DEVICES
	CUDA_VISIBLE_DEVICES=$(mig 2 0),$(mig 2 1)
	has "$(json '.warnings[] | .code, .message' run --dry-run)" "give --visible only"
	is "$(json '.ranks[0].env[], .warnings[].code' run --dry-run --visible only)" "$(mig 2 1)"
	machine_a gpu2=migs=2
	is "$(json '.ranks[0].exports.GPUTOPO_GPU, .warnings[].code' run --dry-run)" 1
}

test_ranks_on_one_gpu_divide_its_share() {
	machine_a
	is "$(json '.ranks[].cpus' plan --ranks 3 --gpu 0,2 --scope gpu)" "0-3,32-35 16-23,48-55 4-7,36-39"
}

test_a_wrapper_that_leaves_each_rank_one_gpu() {
	machine_b
	started_by hydra_pmi_proxy:0-15
	export MPI_LOCALNRANKS=8
	for rank in {0..7}; do
		MPI_LOCALRANKID=$rank CUDA_VISIBLE_DEVICES=$((7 - rank)) gputopo run --dry-run --json
	done >rows.json
	is "$(outcome)" "14-15 12-13 10-11 8-9 6-7 4-5 2-3 0-1"
	is "$(all '.view, .ranks[0].exclusive')" "false unclear"
}

test_a_wrapper_that_gives_several_ranks_one_gpu() {
	machine_b
	export MPI_LOCALNRANKS=16 MPI_LOCALRANKID=3 CUDA_VISIBLE_DEVICES=1
	is "$(json '.ranks[0].cpus, .warnings[].code' run --dry-run)" "2-3 cores-overlap"
	has_mask 9
	is "$(json '.ranks[0].cpus, .warnings[].code' run --dry-run)" "9 cpus-remote"
}

test_a_script_gives_each_rank_several_gpus() {
	machine_b
	started_by hydra_pmi_proxy:0-15
	for rank in 0 1 2 3; do
		MPI_LOCALNRANKS=4 MPI_LOCALRANKID=$rank CUDA_VISIBLE_DEVICES=$((2 * rank)),$((2 * rank + 1)) gputopo run --dry-run --json
	done >rows.json
	is "$(outcome) $(driven)" "0-3 4-7 8-11 12-15 01 23 45 67"
}

test_an_unknown_number_of_ranks() {
	machine_a
	ranks FLUX_TASK_LOCAL_ID "$four" -
	is "$(outcome) $(all '.view, .ranks[0].exclusive')" "$four_shares false unclear"
	ranks FLUX_TASK_LOCAL_ID "$four" - --ranks 4
	is "$(outcome) $(all '.ranks[0].exclusive')" "$four_shares true"
	has "$(FLUX_TASK_LOCAL_ID=4 json '.warnings[].message' run --dry-run)" --ranks
}

test_flux_gives_each_task_its_cpus_and_its_gpu() {
	machine_b
	started_by flux-shell:0-15
	export FLUX_JOB_SIZE=8 FLUX_JOB_NNODES=1
	for rank in {0..7}; do
		has_mask $((2 * rank))-$((2 * rank + 1))
		FLUX_TASK_LOCAL_ID=$rank CUDA_VISIBLE_DEVICES=$((7 - rank)) gputopo run --dry-run --json
	done >rows.json
	is "$(outcome)" "14-15 12-13 10-11 8-9 6-7 4-5 2-3 0-1"
	is "$(FLUX_TASK_LOCAL_ID=0 FLUX_JOB_SIZE=2 json '.ranks[0].cpus' run --dry-run)" 0-3
	is "$(FLUX_TASK_LOCAL_ID=0 FLUX_JOB_SIZE=2 FLUX_JOB_NNODES=2 json '.ranks[0].cpus' run --dry-run)" 0-1
}

test_a_rank_of_minus_one_means_no_launcher() {
	machine_a
	is "$(LOCAL_RANK=-1 json '.view, .ranks[0].cpus, .warnings' run --dry-run)" "alone 0-63 []"
}

test_deepspeed() {
	machine_a
	LOCAL_SIZE=4 ranks LOCAL_RANK "$four" -
	is "$(outcome)" "$four_shares"
}

test_a_left_over_local_rank_loses_to_mpirun() {
	machine_a
	LOCAL_RANK=0 OMPI_COMM_WORLD_LOCAL_SIZE=4 ranks OMPI_COMM_WORLD_LOCAL_RANK "$four" -
	is "$(outcome)" "$four_shares"
	is "$(LOCAL_RANK=2 MPI_LOCALRANKID=0 MPI_LOCALNRANKS=1 json '.ranks[0].gpus[]' run --dry-run)" $g9a
}

test_ranks_that_are_bound_to_sockets() {
	machine_b
	export OMPI_COMM_WORLD_LOCAL_SIZE=8 OMPI_MCA_rmaps_base_mapping_policy=ppr:4:socket
	ranks OMPI_COMM_WORLD_LOCAL_RANK "0-7 0-7 0-7 0-7 8-15 8-15 8-15 8-15" -
	is "$(outcome)" "0-1 2-3 4-5 6-7 8-9 10-11 12-13 14-15"
	ranks OMPI_COMM_WORLD_LOCAL_RANK "0-7 8-15" -
	is "$(outcome) $(each .threads)" "0-1 8-15 cores-overlap cpus-remote 2 2"
}

test_open_mpis_own_binding_is_dropped_and_the_users_is_kept() {
	local by_core=(OMPI_COMM_WORLD_LOCAL_RANK "0 1 2 3" -)
	machine_a
	export OMPI_COMM_WORLD_LOCAL_SIZE=4
	started_by prterun:0-63
	ranks "${by_core[@]}"
	is "$(outcome)" "$four_shares"
	OMPI_MCA_rmaps_ppr_n_persocket=2 ranks "${by_core[@]}"
	is "$(outcome)" "0 1 2 3 cpus-remote"

	echo "--mca btl self" >options
	OMPI_MCA_mca_base_envar_file_prefix=options ranks "${by_core[@]}"
	is "$(outcome)" "$four_shares"
	echo "--mca hwloc_base_binding_policy core" >>options
	OMPI_MCA_mca_base_envar_file_prefix=options ranks "${by_core[@]}"
	is "$(outcome)" "0 1 2 3 cpus-remote"

	with_arguments --bind-to core
	ranks "${by_core[@]}"
	is "$(outcome)" "0 1 2 3 cpus-remote"
	ranks "${by_core[@]}" --rebind
	is "$(outcome)" "$four_shares"
	ranks OMPI_COMM_WORLD_LOCAL_RANK "0-63 0-63 0-63 0-63" -
	is "$(outcome) $(all '.ranks[0].exclusive')" "$four_shares true"
}

test_scope_given_keeps_the_mask() {
	machine_a
	MPI_LOCALNRANKS=2 ranks MPI_LOCALRANKID "3 9-12" - --scope given
	is "$(outcome) $(each .threads)" "3 9-12 1 4"
	is "$(json '.ranks[0] | .cpus, .mem_nodes' run --dry-run --gpu 0 --scope given --cpus 2-20 --mems 1)" "2-20 1"
}

test_a_job_has_the_mask_of_its_mpirun() {
	machine_b
	started_by sh:4-7 hydra_pmi_proxy:4-7
	MPI_LOCALNRANKS=2 ranks MPI_LOCALRANKID "4-7 4-7" -
	is "$(outcome)" "4-5 6-7"
	started_by orted:4-7
	export OMPI_COMM_WORLD_LOCAL_SIZE=2
	ranks OMPI_COMM_WORLD_LOCAL_RANK "0 1" -
	is "$(outcome)" "4-5 6-7"
	ranks OMPI_COMM_WORLD_LOCAL_RANK "0 1" - --rebind
	is "$(outcome)" "0-3 4-7"
}

test_a_binding_that_torchrun_or_deepspeed_was_told_to_make_is_kept() {
	machine_a
	export LOCAL_WORLD_SIZE=4
	started_by pt_elastic:0-63
	ranks LOCAL_RANK "0-3 4-7 16-19 20-23" -
	is "$(outcome)" "$four_shares"
	with_arguments --numa-binding=exclusive
	ranks LOCAL_RANK "0-3 4-7 16-19 20-23" -
	is "$(outcome)" "0-3 4-7 16-19 20-23"
	ranks LOCAL_RANK "0-15,32-47 0-15,32-47 16-31,48-63 16-31,48-63" -
	is "$(outcome)" "$four_shares"

	unset LOCAL_WORLD_SIZE
	started_by python3:0-63
	with_arguments --bind_cores_to_rank
	LOCAL_SIZE=4 ranks LOCAL_RANK "0-3 4-7" -
	is "$(outcome)" "0-3 4-7"
}

test_isolated_cpus_are_left_alone() {
	machine_b
	echo 0-1 >"$cpu/isolated"
	local divided="2-3 4-5 6 7 8-9 10-11 12-13 14-15"
	MPI_LOCALNRANKS=8 ranks MPI_LOCALRANKID 2-15 "$four $four"
	is "$(outcome)" "$divided"
	OMPI_COMM_WORLD_LOCAL_SIZE=8 ranks OMPI_COMM_WORLD_LOCAL_RANK "0-7 8-15" "$four $four"
	is "$(outcome)" "$divided"
	has_mask 2-15
	is "$(json '.ranks[0].cpus' plan --rebind) $(json '.ranks[0].cpus' plan --cpus 0-15)" "2-3 0-1"
}

test_ranks_without_a_gpu() {
	machine "host cores=32 threads=1"
	is "$(json '[.ranks[] | .cpus, .env[]] | unique[]' plan --ranks 8 --set-env omp)" "0-63 8"
	MPI_LOCALNRANKS=4 ranks MPI_LOCALRANKID "$four" - --gpu none --strict
	is "$(outcome) $(each .mem_nodes)" "0-15 16-31 32-47 48-63 0 0 1 1"
	machine "host nodes=4 threads=1" "gpu at=01 node=0"
	is "$(json '.ranks[] | .cpus, .mem_nodes, .gpus' plan --gpu none --ranks 2)" "0-15 0-1 [] 16-31 2-3 []"
	is "$(json '.ranks[].cpus' plan --gpu none --cpus 0-11 --ranks 3)" "0-3 4-7 8-11"
}

test_nodes_without_a_gpu_go_to_the_gpus_of_their_socket() {
	machine "host nodes=8 cores=24 threads=1" "gpu at=01 node=3" "gpu at=02 node=1" "gpu at=03 node=7" "gpu at=04 node=5"
	LOCAL_WORLD_SIZE=4 ranks LOCAL_RANK "$four" -
	is "$(outcome) $(each .mem_nodes)" "12-23 0-11 36-47 24-35 3 1 7 5"
	servers
	is "$(outcome)" "12-23 0-11 36-47 24-35"
	servers --no-fill
	is "$(outcome)" "18-23 6-11 42-47 30-35"
	GPUTOPO_OPTIONS=--no-fill servers
	is "$(outcome)" "18-23 6-11 42-47 30-35"
}

test_big_and_little_cores_are_each_divided() {
	local capacities=(718 997 731 1017) number
	machine "host sockets=1 cores=20 threads=1" "gpu at=01 node=0"
	for number in {0..19}; do
		echo "${capacities[number / 5]}" >"$cpu/cpu$number/cpu_capacity"
	done
	LOCAL_WORLD_SIZE=4 ranks LOCAL_RANK "$four" -
	is "$(outcome)" "0-2,5-6 3-4,7-8,10 9,11-12,15-16 13-14,17-19"
	is "$(json '.ranks[].cpus' plan --ranks 4)" "$(outcome)"
}

test_a_container_is_shown_the_wrong_online_cpus() {
	machine "host threads=1" "process cpuset=24-31" "gpu at=01 node=1"
	echo 0-7 >"$cpu/online"
	is "$(json '.ranks[0].cpus, .warnings' run --dry-run)" "24-31 []"
	is "$(gputopo get cpus)" 16-31
}

test_no_rank_is_exclusive_where_siblings_are_unknown() {
	machine_a
	rm "$cpu"/cpu*/topology/thread_siblings*
	is "$(json '[.ranks[].exclusive] | unique[]' plan) $(json '[.warnings[].code] | unique[]' plan)" "false bad-file cores-unknown"
	is "$(json '[.ranks[].exclusive] | unique[]' plan --gpus-per-rank 2)" true
}

test_spread_puts_each_ranks_gpu_where_its_program_looks() {
	machine_b
	export LOCAL_WORLD_SIZE=4
	ranks LOCAL_RANK "$four" - --assign spread
	is "$(driven) $(taken) $(each .exports.GPUTOPO_GPU)" "0 4 1 5 0 4 1 5 0 1 2 3"
	is "$(all '.ranks[0].env.CUDA_VISIBLE_DEVICES')" 0,4,1,5,2,3,6,7
	CUDA_VISIBLE_DEVICES=$(uuid 1),GPU-4,GPU-7 LOCAL_WORLD_SIZE=2 ranks LOCAL_RANK "- -" - --assign spread
	is "$(all '.ranks[0].env[]')" "$(uuid 1),GPU-7,GPU-4"
	ranks LOCAL_RANK "$four" - --assign spread --visible keep
	is "$(all '.ranks[0].env') $(each .exports.GPUTOPO_GPU)" "{} 0 4 1 5"
	ranks LOCAL_RANK "$four" - --assign block --ranks 16
	is "$(all '.ranks[0].env')" "{}"
}

test_nearest_puts_each_ranks_gpu_where_its_program_looks() {
	machine_b
	MPI_LOCALNRANKS=4 ranks MPI_LOCALRANKID "14-15 0-1 8-9 4-5" - --assign nearest
	is "$(outcome) $(driven) $(taken)" "14-15 0-1 8-9 4-5 7 0 4 2 7 0 4 2"
}

test_ranks_take_threads_before_they_share_a_cpu() {
	machine_a
	is "$(json '([.ranks[].cpus] | unique | length), ([.ranks[].exclusive] | any), .warnings' plan --ranks 16 --gpu 0)" "16 false []"
	is "$(warned plan --ranks 17 --gpu 0)" cores-shared
}

test_a_warning_about_the_whole_job_is_printed_once() {
	machine "host sockets=1 cores=1 threads=1" "gpu at=01 node=0"
	export LOCAL_WORLD_SIZE=3
	has "$(LOCAL_RANK=0 gputopo run --mem none true 2>&1)" "some ranks share"
	is_empty "$(LOCAL_RANK=1 gputopo run --mem none true 2>&1)"
	LOCAL_RANK=1 refuses 125 "some ranks share" gputopo run --mem none --strict true
}

test_wide_scopes_divide_their_threads() {
	machine_a
	is "$(json '.ranks[].threads' plan --scope node)" "8 8 8 8"
	is "$(json '.ranks[].threads' plan --scope l3 --ranks 3)" "8 8 16"
	machine "host nodes=4 threads=1" "gpu at=01 node=1" "gpu at=02 node=1"
	is "$(json '.ranks[].threads' plan --scope socket)" "8 8"
}

test_threads_without_pinning() {
	machine_a
	is "$(json '.ranks[1].env' plan --set-env threads)" '{"OMP_NUM_THREADS":"8"}'
	rm "$cpu"/cpu*/topology/thread_siblings*
	has "$(warned plan --ranks 1 --set-env threads)" env-not-set
}

test_visible_as_index() {
	machine_a gpu0=state=inaccessible
	is "$(CUDA_VISIBLE_DEVICES=2,1 json '.ranks[].env[]' plan --visible first --visible-as index)" \
		"2,1 PCI_BUS_ID 1,2 PCI_BUS_ID"
	machine_a "gpu1=$mixed"
	is "$(CUDA_VISIBLE_DEVICES=$(uuid 1) CUDA_DEVICE_ORDER=FASTEST_FIRST json '.ranks[].env[]' plan --visible only --visible-as index)" \
		"1 PCI_BUS_ID"
}

test_lists_of_gpus_as_people_type_them() {
	machine_a
	is "$(json '.ranks[].gpus[]' plan --gpu '0, 1')" "$g1a $g3b"
	is "$(json '.ranks[].gpus[]' plan --gpu "2-3,$(uuid 0)")" "$g9a $gdb $g1a"
	refuses 2 "no GPU 4" gputopo plan --gpu 0-2000000000
	refuses 2 "no GPU name" gputopo plan --gpu 3-1
	refuses 2 "empty name" gputopo plan --gpu '0, '
}

test_mps_gets_a_note() {
	machine_a
	is "$(CUDA_MPS_PIPE_DIRECTORY=/tmp/mps json '.notes[].code' run --dry-run --rank 0 --ranks 4)" mps
}

test_rebind_says_that_it_drops_the_given_cpus() {
	machine_a
	is "$(json '.ranks[0].cpus, .notes[].code' plan --rebind --cpus 0-3)" "0-7,32-39 rebound"
}

test_a_gpu_that_the_drivers_old_parameter_excludes() {
	machine_a gpu0=state=excluded
	printf 'ExcludedGpus: ""\nGpuBlacklist: "%s"\n' "$(uuid 0)" >"$driver/params"
	is "$(json '.ranks[0].gpus[]' run --dry-run --rank 0 --ranks 3)" $g3b
}

test_no_driver_leaves_cuda_alone() {
	machine_a "gpu1=$mixed"
	is "$(json '.ranks[0].gpus, .warnings[].code' run --dry-run --no-driver) $(warned plan --no-driver)" "[] order-unknown order-unknown"
	is_empty "$(started)"
}

run_tests
