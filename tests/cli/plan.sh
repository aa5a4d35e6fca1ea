#!/bin/bash
# Where should the rank run? The planner, through `plan` and dry runs.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

four_shares="0-7,32-39 8-15,40-47 16-23,48-55 24-31,56-63"

shares() {
	json '.ranks[].cpus, .warnings[].code' plan "$@"
}

mine() {
	json '.ranks[].cpus, .warnings[].code' run --dry-run "$@"
}

gpus() {
	json '.ranks[].gpus | map(.[5:7]) | join("+")' plan "$@"
}

test_four_ranks() {
	machine_a
	is "$(shares)" "$four_shares"
	is "$(json '.ranks[2] | .rank, .gpus[], .threads, .mem_policy, .mem_nodes, .nics[], .env' plan)" "2 $g9a 8 preferred 1 mlx5_2 {}"
	has "$(gputopo plan)" "2     2    $g9a  16-23,48-55        8  preferred 1  mlx5_2"
}

test_no_allowed_cpu_is_near() {
	machine_a
	is "$(shares --cpus 0-7 --gpu 9a:00.0)" "0-7 cpus-remote"
	refuses 1 --strict gputopo plan --cpus 0-7 --gpu 9a:00.0 --strict
	is "$(shares --cpus 0-7)" "0-1 4-5 2-3 6-7 cpus-remote cpus-remote"
}

test_a_mask_across_two_nodes() {
	machine_a
	is "$(shares --cpus 8-23)" "8-11 12-15 16-19 20-23"
}

test_too_few_cores_are_shared() {
	machine_a
	is "$(shares --cpus 5 --ranks 2)" "5 5 cores-shared"
}

test_whole_cores_under_any_numbering() {
	machine_a host=numbering=adjacent
	is "$(shares)" "0-15 16-31 32-47 48-63"
	is "$(json '.ranks[0].cpus' plan --ranks 32 --no-smt)" 0
	machine_a host="numbering=interleaved cores=4"
	is "$(shares)" "0,2,8,10 4,6,12,14 1,3,9,11 5,7,13,15"
}

test_earlier_ranks_take_the_spare_cores() {
	machine_a
	is "$(json '.ranks[].threads' plan --ranks 6 --assign block)" "6 5 5 6 5 5"
}

test_shares_keep_to_l3_groups() {
	machine_a host="l3-cores=4 threads=1"
	is "$(shares --ranks 2 --cpus 1-7)" "1-3 4-7"
	is "$(shares --scope l3)" "0-3 8-11 16-19 24-27"
}

test_scopes() {
	machine "host nodes=4 threads=1" "gpu at=01 node=1" "gpu at=02 node=1"
	is "$(shares --scope node)" "8-15 8-15"
	is "$(shares --scope socket)" "0-15 0-15"
	is "$(shares --scope socket --no-smt --reserve 1)" "1-7,9-15 1-7,9-15"
	rm -r "$cpu"/cpu*/cache
	is "$(shares --scope l3)" "8-15 8-15 scope-unknown"
}

test_fill_stays_within_a_socket() {
	machine "host nodes=8 threads=1" "gpu at=01 node=1" "gpu at=02 node=2"
	is "$(shares)" "0-7 8-15"
	is "$(json '.ranks[].mem_nodes' plan --mem interleave)" "0-1 2-3"
	is "$(CUDA_VISIBLE_DEVICES=0 shares)" 0-7
	is "$(shares --no-fill)" "4-7 8-11"
}

test_reserve() {
	machine_a
	is "$(shares --reserve 2 --no-smt)" "2-8 9-15 18-24 25-31"
	is "$(shares --reserve 16)" "$four_shares reserve-ignored"
}

test_assignments() {
	machine_a
	is "$(gpus --ranks 6)" "1a 3b 9a db 1a 3b"
	is "$(gpus --ranks 6 --assign block)" "1a 1a 3b 9a 9a db"
	is "$(gpus --ranks 2 --assign spread)" "1a 9a"
	is "$(gpus --ranks 3 --assign nearest --cpus 14-29)" "9a db 9a"
	is "$(gpus --gpus-per-rank 2)" "1a+3b 9a+db"
	is "$(gpus --gpu "3,$(uuid 0)")" "db 1a"
	is "$(gpus --ranks 1)" "1a+3b+9a+db"
	is "$(shares --gpu 0,2,1,3 --gpus-per-rank 2)" "0-7,16-23,32-39,48-55 8-15,24-31,40-47,56-63"
}

test_memory_of_the_gpus_node_is_not_allowed() {
	machine_a process=mems=0
	is "$(json '.ranks[].mem_nodes, .warnings[].code' plan)" "0 0 0 0 mems-remote"
	is "$(json '.ranks[3].mem_policy, .warnings[].code' plan --mem none)" none
}

test_unknown_locality_leaves_the_mask() {
	machine_a gpus=node=-1 process=cpus=4-19
	is "$(json '(.ranks[0] | .cpus, .mem_policy), .notes[0].code' plan)" "4-19 none mask-kept"
}

test_a_lopsided_mask_is_topped_up() {
	machine_a process=cpus=14-29
	is "$(shares --gpu 0)" 14-29
	is "$(mine --gpu 0)" 14-29
	is "$(shares --gpu 0,2)" "14-15,24-29 16-23"
	is "$(shares --ranks 1)" 14-29
}

test_a_quota_caps_threads() {
	machine_a process=quota=4
	is "$(json '.ranks[].threads' plan --ranks 1)" 4
	is "$(json '.ranks[].threads' plan --ranks 2)" "2 2"
	is "$(json '.ranks[0].env.OMP_NUM_THREADS' run --dry-run --set-env omp)" 4
}

test_each_launcher() {
	machine_a
	for pair in LOCAL_RANK:LOCAL_WORLD_SIZE OMPI_COMM_WORLD_LOCAL_RANK:OMPI_COMM_WORLD_LOCAL_SIZE \
		MPI_LOCALRANKID:MPI_LOCALNRANKS MV2_COMM_WORLD_LOCAL_RANK:MV2_COMM_WORLD_LOCAL_SIZE \
		PALS_LOCAL_RANKID:PALS_LOCAL_SIZE JSM_NAMESPACE_LOCAL_RANK:JSM_NAMESPACE_LOCAL_SIZE; do
		is "$(export "${pair%:*}=3" "${pair#*:}=4" && mine)" 24-31,56-63
	done
	export SLURM_STEP_ID=0 SLURM_LOCALID=1 SLURM_STEP_TASKS_PER_NODE='2(x3),8,1'
	is "$(SLURM_NODEID=2 mine)" 8-15,40-47
	is "$(SLURM_NODEID=3 mine)" 4-7,36-39
}

test_slurm_comes_last() {
	machine_a
	export SLURM_STEP_ID=0 SLURM_LOCALID=0 SLURM_STEP_TASKS_PER_NODE=1 SLURM_NODEID=0
	is "$(LOCAL_RANK=2 LOCAL_WORLD_SIZE=4 mine --verbose)" 16-23,48-55
	has "$(<"$scratch/err")" LOCAL_RANK
	is "$(OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=4 mine --verbose)" 8-15,40-47
	has "$(<"$scratch/err")" OMPI_COMM_WORLD_LOCAL_RANK
	is "$(LOCAL_RANK=2 LOCAL_WORLD_SIZE=4 mine --rank 0)" 0-7,32-39
}

test_a_lone_rank_gets_all_its_gpus_nodes() {
	machine_a
	is "$(SLURM_STEP_ID=0 SLURM_LOCALID=0 SLURM_STEP_TASKS_PER_NODE=1 SLURM_NODEID=0 mine)" 0-63
	is "$(SLURM_LOCALID=0 SLURM_TASKS_PER_NODE=4 json '.ranks[0] | .cpus, .mem_nodes' run --dry-run)" "0-63 0-1"
}

test_torchrun_divides_a_narrow_mask() {
	machine_a process="cpus=8-23,40-55"
	is "$(LOCAL_RANK=1 LOCAL_WORLD_SIZE=4 mine)" 12-15,44-47
}

test_open_mpis_default_binding_is_replaced() {
	machine_a process=cpus=16-31,48-63
	export OMPI_COMM_WORLD_LOCAL_SIZE=4
	is "$(for rank in 0 1 2 3; do OMPI_COMM_WORLD_LOCAL_RANK=$rank mine; done | xargs)" "$four_shares"
	is "$(OMPI_COMM_WORLD_LOCAL_RANK=3 OMPI_MCA_hwloc_base_binding_policy=socket mine)" 24-31,56-63
}

test_a_rank_that_sees_one_gpu_gets_its_share() {
	machine_a
	is "$(CUDA_VISIBLE_DEVICES=3 mine --rank 3 --ranks 4)" 24-31,56-63
	machine_a gpus=state=masked gpu3=state=
	is "$(json '.ranks[0] | .cpus, .nics[]' run --dry-run --rank 3 --ranks 4 --scope node)" "16-31,48-63 mlx5_3"
}

test_rebind_mends_a_parents_mask() {
	machine_a process=cpus=16-31,48-63
	is "$(mine --rank 0 --ranks 4)" "20-23,52-55 cpus-remote"
	is "$(mine --rank 0 --ranks 4 --rebind)" 0-7,32-39
	is "$(SLURM_CPU_BIND_TYPE=mask_cpu: SLURM_CPU_BIND_LIST=0x000F,0x00F00000 mine --rank 0 --ranks 4 --rebind)" 0-1
	machine_a process="cpuset=16-31,48-63"
	is "$(mine --gpu 0 --rebind)" "16-31,48-63 cpus-remote"
	has "$(<"$scratch/err")" "the job has no CPU there"
}

test_visible() {
	machine_a gpu2=migs=1
	is "$(json '.ranks[2] | .env[], .exports.GPUTOPO_GPU' plan --visible only)" "$(uuid 2) 0"
	is "$(CUDA_VISIBLE_DEVICES=3,0,1 json '.ranks[1].env[]' plan --visible first)" "$(uuid 0),$(uuid 3),$(uuid 1)"
	is "$(CUDA_VISIBLE_DEVICES=$(mig 2 0) json '.ranks[0].env[]' plan --visible only)" "$(mig 2 0)"
	machine_a gpu1=uuid=none
	is "$(json '.ranks[1].env, .ranks[1].exports.GPUTOPO_GPU, .warnings[].code' plan --visible only)" "{} 1 uuid-unknown"
}

test_set_env_never_overrides() {
	machine_a
	is "$(json '.ranks[1].env | to_entries[] | "\(.key)=\(.value)"' plan --set-env omp,ucx,nccl)" \
		"OMP_NUM_THREADS=8 OMP_PLACES=cores OMP_PROC_BIND=close UCX_NET_DEVICES=mlx5_1:1 NCCL_IB_HCA==mlx5_0,mlx5_1,mlx5_2,mlx5_3"
	is_empty "$(OMP_NUM_THREADS=2 NCCL_IB_HCA=x json '.ranks[1].env | keys[]' plan --set-env omp,nccl --scope node)"
}

test_values_are_read_in_any_letter_case() {
	machine_a
	is "$(json '.ranks[0] | .cpus, .mem_policy' plan --scope Node --mem BIND)" "0-15,32-47 bind"
}

test_wrong_options() {
	machine_a
	refuses 2 "list like" gputopo plan --cpus 3-1
	refuses 2 "is online" gputopo plan --cpus 900
	refuses 2 "no node 5" gputopo plan --mems 5
	refuses 2 "no GPU 7" gputopo plan --gpu 7
	refuses 2 "empty name" gputopo plan --gpu 0,
	refuses 2 "only 4" gputopo plan --gpus-per-rank 5
	refuses 2 "limit of 65536" gputopo plan --ranks 65537
	refuses 2 "exclusive|l3" gputopo plan --scope core
	refuses 2 "omp, ucx and nccl" gputopo plan --set-env mpi
	refuses 2 "unknown option --rank" gputopo plan --rank 1
	CUDA_VISIBLE_DEVICES=0 refuses 2 hidden gputopo plan --gpu $gdb
}

test_the_most_ranks() {
	machine_a
	is "$(mine --rank 65535 --ranks 65536)" "63 cores-shared"
	is "$(mine --rank 65535 --ranks 65536 --scope gpu)" "63 cores-shared"
}

test_no_rank_is_exclusive_if_another_gpu_has_no_share() {
	machine_a
	is "$(json '.ranks[] | .cpus, .exclusive' plan --cpus 0-15,32-47 --gpu 0,1)" "0-7,32-39 false 8-15,40-47 false"
	is "$(json '.ranks[] | .cpus, .exclusive' plan --cpus 0-3 --gpu 0,1)" "0-1 true 2-3 true"
}

test_nearest_follows_a_ranks_own_mask() {
	machine_a
	local rank=0
	is "$(for cpus in 0-7 16-23 8-15 24-31; do
		json '.ranks[0].gpus[][5:7]' run --dry-run --assign nearest --cpus $cpus --rank $((rank++)) --ranks 4
	done | xargs)" "1a 9a 3b db"
}

test_a_rank_never_has_a_gpu_twice() {
	machine_a
	is "$(json '.ranks[0].env[]' plan --gpu 0,0 --ranks 1 --visible only)" "$(uuid 0)"
	is "$(gpus --gpu 0,0,3)" "1a 1a db"
}

run_tests
