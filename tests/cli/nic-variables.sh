#!/bin/bash
# What NCCL and UCX are told about NICs, and what NCCL's own files tell us.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

export HOME=.
small="host cores=2"
near0="node=0 switch=16"
all="=mlx5_0,mlx5_1,mlx5_2,mlx5_3"

# unset_because WORDS LIBRARY OPTION...: nothing is set, and a warning says why.
unset_because() {
	is "$(json '(.ranks[].env | length), .warnings[].code' plan --ranks 1 --set-env "${@:2}")" "0 env-not-set"
	has "$(json '.warnings[].message' plan --ranks 1 --set-env "${@:2}")" "$1"
}

test_nccl_gets_the_same_list_on_every_rank() {
	machine_a more="nic name=storage kind=roce at=05 node=0 port=00"
	is "$(json '.ranks[].env.NCCL_IB_HCA' plan --set-env nccl)" "$all $all $all $all"
	is "$(CUDA_VISIBLE_DEVICES=2 json '.ranks[].env.NCCL_IB_HCA' run --dry-run --set-env nccl)" "$all"
	machine_a gpus=state=masked gpu1=state=ok
	is "$(json '.ranks[].env.NCCL_IB_HCA' run --dry-run --set-env nccl)" "$all"
}

test_ucx_gets_the_ranks_own_nics() {
	machine_a
	is "$(json '.ranks[].env.UCX_NET_DEVICES' plan --set-env ucx)" "mlx5_0:1 mlx5_1:1 mlx5_2:1 mlx5_3:1"
	machine "$small" "gpu at=1a $near0" "nic kind=ethernet $near0 name=eth"{"0 at=1b","1 at=1c"} 'bond members="eth0 eth1"'
	is "$(json '.ranks[].env[]' plan --set-env ucx)" bond0
}

test_a_port_on_the_other_fabric_is_left_out() {
	machine "$small" "gpu at=1a $near0" "nic name=mlx4_0 at=1b $near0"
	cp -r m/sys/class/infiniband/mlx4_0/ports/{1,2}
	is "$(json '.ranks[].env[]' plan --set-env ucx,nccl)" "mlx4_0:1,mlx4_0:2 =mlx4_0"
	echo Ethernet >m/sys/class/infiniband/mlx4_0/ports/2/link_layer
	is "$(json '.ranks[].env[]' plan --set-env ucx,nccl)" "mlx4_0:1 =mlx4_0:1"
}

test_a_value_in_nccls_files_is_the_users_own() {
	machine_a
	mkdir m/etc
	echo '#NCCL_IB_HCA=mlx5_1' >m/etc/nccl.conf
	for file in m/etc/nccl.conf .nccl.conf; do
		is "$(json '.ranks[0].env[]' plan --set-env nccl)" "$all"
		echo NCCL_IB_HCA=mlx5_1 >$file
		is "$(json '(.ranks[0].env | length), .notes[].code, .warnings[]' plan --set-env nccl)" "0 env-not-set"
		mv $file own.conf
	done
	is "$(NCCL_CONF_FILE=own.conf json '.ranks[0].env | length' plan --set-env nccl)" 0
}

test_a_variable_that_would_not_help_is_explained() {
	machine "$small" "gpu at=1a $near0" "nic name=efa_0 kind=efa at=1b $near0"
	unset_because "efa_0 is efa" nccl
	machine "$small" "gpu at=1a $near0" "nic at=1b $near0 state=closed"
	unset_because "closed to this process" ucx
	machine "$small" "gpu at=1a $near0" "nic name=a at=1b $near0" "nic name=b kind=roce at=1c $near0"
	unset_because "different fabrics" nccl --nic-map 0=a+b
	machine "$small" "gpu at=1a $near0" "$(for bus in {30..62}; do echo "nic name=n$bus at=$bus $near0"; done)"
	unset_because "at most 32" nccl
}

test_unknown_names_are_explained() {
	echo '<system><cpu numaid="0" affinity="f"><pci busid="01:00.0" class="0x030200"/><pci busid="02:00.0" class="0x020700"/></cpu></system>' >bare.xml
	for library in ucx nccl; do
		has "$(json '.warnings[] | select(.code == "env-not-set") | .message' plan --set-env $library --from bare.xml)" "name of NIC 0000:02:00.0 is unknown"
	done
}

test_having_no_nic_is_only_a_note() {
	machine "$small" "gpu at=1a $near0"
	is "$(json '(.notes[].code | select(. == "env-not-set")), .warnings[]' plan --set-env ucx,nccl)" "env-not-set env-not-set"
}

# guest GPU0_KEYS GPU1_KEYS NIC_KEYS: a flat virtual machine, and hints that cross its order.
guest() {
	machine "$small" "gpu at=00:10.0 $1" "gpu at=00:11.0 $2" "nic name=a at=00:12.0 $3" "nic name=b at=00:13.0 $3"
	mkdir -p m/etc m/opt m/var/run/nvidia-topologyd
	cat >hints.xml <<-END
		<system>
		<cpu numaid="${first_node:-1}"><pci busid="ff:01.0"><pci busid="00:10.0" class="0x030200"/><pci busid="00:13.0" class="0x020700"/></pci></cpu>
		<cpu numaid="0"><pci busid="ff:02.0"><pci busid="00:11.0" class="0x030200"/><pci busid="00:12.0" class="0x020700"/></pci></cpu>
		</system>
	END
}

placed() {
	json '(.gpus[] | .numa_node, .nics[]), .warnings[].code' show "$@"
}

test_nccls_own_topology_file_gives_default_hints() {
	guest "" "" ""
	cp hints.xml m/var/run/nvidia-topologyd/virtualTopology.xml
	is "$(placed)" "1 b 0 a"
	echo '<broken' >m/var/run/nvidia-topologyd/virtualTopology.xml
	cp hints.xml m/opt/topo.xml
	printf '\xef\xbb\xbfNCCL_TOPO_FILE=/opt/topo.xml \r\nNCCL_TOPO_FILE=/absent\r\n' >m/etc/nccl.conf
	is "$(placed)" "1 b 0 a"
	gputopo capture c.tar.gz
	is "$(placed --from c.tar.gz)" "1 b 0 a"
	echo NCCL_TOPO_FILE=absent.xml >.nccl.conf
	has "$(placed)" bad-file
	is "$(NCCL_TOPO_FILE=hints.xml placed)" "1 b 0 a"
}

test_default_hints_pair_nics_where_the_nodes_are_known() {
	first_node=0 guest node=0 node=0 node=0
	is "$(placed)" "0 a b 0 a b"
	is "$(NCCL_TOPO_FILE=hints.xml placed)" "0 b 0 a"
	is "$(NCCL_TOPO_FILE=absent.xml placed)" "0 a b 0 a b"
}

test_hyper_v_gives_one_answer_by_any_name() {
	local hyper_v=under=LNXSYSTM:00/VMBUS:01/
	export NCCL_TOPO_FILE=hints.xml
	guest "node=0 $hyper_v" "node=1 $hyper_v" ""
	is "$(gputopo get numa_node 0) $(gputopo get numa_node 00:10.0)" "0 0"
	guest "node=0 $hyper_v" "node=0 $hyper_v" ""
	is "$(gputopo get numa_node 0) $(gputopo get numa_node 00:10.0)" "1 1"
	machine "$small" "gpu at=00:10.0 node=0 $hyper_v"
	is "$(gputopo get numa_node 0) $(gputopo get numa_node 00:10.0)" "0 0"
}

test_a_map_with_ordinals_cannot_give_ranks_different_lists() {
	local nccl=(run --dry-run --set-env nccl --nic-map)
	machine_a
	export CUDA_VISIBLE_DEVICES=2
	is "$(json '.ranks[].env.NCCL_IB_HCA, .warnings[].code' "${nccl[@]}" 0=mlx5_3)" "null env-not-set"
	is "$(json '.ranks[].env.NCCL_IB_HCA, .warnings[].code' "${nccl[@]}" 9a:00.0=mlx5_2)" "$all"
	is "$(CUDA_VISIBLE_DEVICES=2,3 json '.ranks[].env.NCCL_IB_HCA' "${nccl[@]}" 0=mlx5_2 --rank 0 --ranks 2)" "$all"
}

test_a_member_of_a_bond_is_explained() {
	machine "$small" "gpu at=1a $near0" "nic kind=ethernet $near0 name=eth"{"0 at=1b","1 at=1c"} 'bond members="eth0 eth1"'
	unset_because "in a bond" ucx --nics eth0
}

run_tests
