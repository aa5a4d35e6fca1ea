#!/bin/bash
# NICs, paths, `matrix` and `pick`.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

nics() {
	json '.gpus[].nics | join("+")' show
}

test_two_gpus_and_two_nics_under_one_switch() {
	machine "host" {"gpu at=1a","gpu at=1b","nic name=a at=1c","nic name=b at=1d"}" node=0 switch=16"
	is "$(nics)" "a b"
	is "$(CUDA_VISIBLE_DEVICES=1 gputopo get nics)" b
}

test_ties_are_dealt_evenly_either_way() {
	machine "host" "gpu node=0 at=0"{1,2} "nic node=0 "{"name=a at=03","name=b at=04","name=c at=05","name=d at=06"}
	is "$(nics)" "a+b c+d"
	machine "host" "gpu node=0 at=0"{1,2,3,4} "nic node=0 "{"name=a at=05","name=b at=06"}
	is "$(nics)" "a a b b"
}

test_path_then_rate_and_rdma_before_ethernet() {
	machine "host" "gpu at=1a node=0 switch=16" "nic name=eth0 kind=ethernet at=1b node=0 switch=16" \
		"nic name=slow at=21 node=0 rate=100" "nic name=fast at=22 node=0" "nic name=far at=81 node=1 rate=800"
	is "$(nics)" fast
	machine "host" "gpu at=01 node=0" "nic kind=ethernet node=0 "{"name=eth0 at=02 rate=1","name=eth1 at=03","name=eth2 at=04 rate=100 state=down"}
	is "$(nics)" eth1
	is "$(json '.ranks[0].env[]' plan --set-env ucx,nccl)" eth1
}

test_a_port_that_is_down_gives_the_next_best() {
	machine_a nic0=state=down
	is "$(nics)" "mlx5_1 mlx5_1 mlx5_2 mlx5_3"
	is "$(json '.nics[0] | .name, .pci, .numa_node, .usable' show)" "mlx5_0 0000:1b:00.0 0 false"
}

test_ancestry_decides_and_bus_numbers_do_not() {
	machine "host" "gpu at=0001:1a:00.0 node=0 switch=16" "nic name=twin at=0002:1b:00.0 node=1 switch=16" "nic name=near at=0003:e1:00.0 node=0 port=e0"
	is "$(nics)" near
	is "$(json '.paths[0, 1].class' matrix)" "NODE SYS"
}

test_a_software_device_is_skipped() {
	machine_a more="nic name=rxe0"
	is "$(json '.nics[].name, .warnings[]' show)" "mlx5_0 mlx5_1 mlx5_2 mlx5_3"
}

test_every_pcie_class() {
	local upper=10:02.0,11:00.0
	machine "host" "gpu node=0 at=16 via=$upper,12:00.0,13:00.0,14:00.0" "gpu node=0 at=17 via=$upper,12:00.0,13:00.0,14:01.0" \
		"gpu node=0 at=18 via=$upper,12:01.0" "gpu node=0 at=19 via=10:03.0 width=8" "gpu node=0 at=21 port=20 slot-speed=16" "gpu node=1 at=81 port=80"
	is "$(json '.paths[:5][] | .class, .hops' matrix)" "PIX 2 PXB 3 PHB 4 NODE 5 SYS 5"
	is "$(json '.paths[0, 2, 3].bandwidth / 1e9 | round' matrix)" "63 32 32"
}

test_vmd_and_virtual_functions() {
	machine "host" "gpu at=01 node=0 port=00" "gpu at=10000:e1:00.0 node=0 port=e0 under=pci0000:00/0000:00:0e.0/" \
		"nic name=pf at=05 node=0 port=00 speed=16" "nic name=vf at=05:00.2 node=0 port=00 physfn=05 max-width=0"
	is "$(json '.paths[0].class' matrix)" PHB
	is "$(json '.paths[-1] | .class, (.bandwidth / 1e9 | round)' matrix)" "PIX 32"
	has "$(gputopo tree)" "VF of 0000:05:00.0"
}

test_nvlinks() {
	machine_a gpu0='nvlinks=3b*6,switch*12' gpu1='nvlinks=1a*6,switch*4' gpu2='nvlinks=switch*18' gpu3='nvlinks=cpu*3'
	is "$(json '.paths[:3][] | .class, .pcie_class, .hops' matrix)" "NV10 NODE 1 NV12 SYS 2 SYS SYS 5"
	is "$(json '.paths[1].bandwidth, .nvlink_known, .warnings[]' matrix)" "300000000000 true"
	is "$(json '.paths[0].class, .warnings[].code' matrix --no-driver)" "NODE nvlink-unknown"
}

test_old_nvml_gives_only_the_far_address() {
	machine "host" "gpu node=0 nvlinks=e1*4 at=0"{1,2} "nic name=stands-for-a-switch at=e1" "nvml untyped-links=1"
	echo 0x068000 >"$pci/0000:e1:00.0/class"
	is "$(json '.paths[0].class' matrix)" NV4
}

test_matrix_has_the_layout_of_nvidia_smi() {
	machine "host" "gpu at=1a node=0 switch=16 nvlinks=9a*4" "gpu at=9a node=1 port=96 nvlinks=1a*4 memory-node=2" "node id=2 memory=8" \
		"nic name=mlx5_10 at=1b node=0 switch=16" "nic name=mlx5_2 at=9b node=1 port=96" "nic name=eth0 kind=ethernet at=05 node=0"
	is "$(CUDA_VISIBLE_DEVICES=1 gputopo matrix | sed '/^Legend/,/NV#/d' | tr '\t' '|')" "|GPU0|GPU1|NIC0|NIC1|CPU Affinity|NUMA Affinity|GPU NUMA ID
GPU0| X |NV4|SYS|PIX|0-15,32-47|0||N/A
GPU1|NV4| X |PHB|SYS|16-31,48-63|1||2
NIC0|SYS|PHB| X |SYS||||
NIC1|PIX|SYS|SYS| X ||||


NIC Legend:

  NIC0: mlx5_2
  NIC1: mlx5_10"
}

test_matrix_needs_no_driver() {
	machine_a host=driver=none
	has "$(gputopo matrix 2>/dev/null)" "$(printf 'GPU3\tSYS\tSYS\tNODE\t X ')"
}

test_pick() {
	machine_a gpu1='nvlinks=9a*2' gpu2='nvlinks=3b*2'
	is "$(gputopo pick 2)" "$(uuid 1),$(uuid 2)"
	is "$(json '.gpus[]' pick 2 --with 3)" "$g9a $gdb"
	is "$(json '.gpus[]' pick 2 --from-gpus 3,1,0)" "$g1a $g3b"
	is "$(json '.gpus[]' pick 3 --from-gpus "0-1 , $(uuid 3)")" "$g1a $g3b $gdb"
	is "$(CUDA_VISIBLE_DEVICES=0,2,3 json '.gpus[]' pick 2)" "$g9a $gdb"
	refuses 2 "5 GPUs out of 4" gputopo pick 5
	refuses 2 "not among" gputopo pick 1 --with 0 --from-gpus 1
	machine_a gpus=uuid=none host=driver=none
	refuses 3 "$g1a,$g3b" gputopo pick 2 --from m
}

test_pick_leaves_the_best_remainder() {
	machine_a gpu0='nvlinks=3b*4' gpu1='nvlinks=1a*4'
	is "$(json '.gpus[]' pick 1)" "$g9a"
}

test_without_ancestry_only_nodes_tell() {
	machine_a
	for link in "$pci"/*; do
		cp -rP "$link/" copy
		rm "$link"
		mv copy "$link"
	done
	is "$(json '.paths[0, 1] | .class, .hops' matrix)" "null null SYS null"
	is "$(nics)" "mlx5_0 mlx5_1 mlx5_2 mlx5_3"
}

test_nics_of_several_domains_are_in_the_order_of_nvidia_smi() {
	machine "host cores=1" "gpu at=05 node=0" "nic name=rocep1s0f0 at=0000:01:00.0 node=0" "nic name=roceP2p1s0f0 at=0002:01:00.0 node=0"
	is "$(gputopo matrix | grep '^  NIC' | xargs)" "NIC0: rocep1s0f0 NIC1: roceP2p1s0f0"
}

# behind_a_chipset [KEYS]: the first of three GPUs lies behind an uplink of four lanes.
behind_a_chipset() {
	machine "host sockets=1 cores=1" "gpu at=03 node=0 switch=00 ${1:-}" "gpu at=04 node=0 port=00 width=1" "gpu at=05 node=0 port=00"
	echo 4 | tee "$pci"/0000:01:00.0/{max,current}_link_width >/dev/null
}

test_pick_avoids_a_narrow_uplink() {
	behind_a_chipset
	is "$(gputopo pick 2) $(gputopo pick 1)" "$(uuid 1),$(uuid 2) $(uuid 1)"
	behind_a_chipset 'nvlinks=05*1'
	is "$(gputopo pick 2)" "$(uuid 0),$(uuid 2)"
}

# switched_gpus COUNT: four GPUs on each socket, all joined by NVSwitches.
switched_gpus() {
	local i lines=("host sockets=$(($1 / 4)) cores=1 threads=1")
	for ((i = 0; i < $1; i++)); do
		lines+=("$(printf 'gpu at=%04x:1a:00.0 node=%d switch=16 nvlinks=switch*18' $i $((i / 4)))")
	done
	machine "${lines[@]}"
}

# instructions_in FUNCTION ARGUMENTS...: how many gputopo executes within that function.
instructions_in() {
	valgrind --tool=callgrind --toggle-collect="$1" --callgrind-out-file=counts "$dynamic_program" "${@:2}" >/dev/null 2>&1
	sed -n 's/^summary: //p' counts
}

test_picking_costs_no_more_than_in_proportion_to_the_pairs() {
	need_counting
	switched_gpus 20
	local small large
	small=$(instructions_in gputopo_pick_named pick 10)
	switched_gpus 80
	large=$(instructions_in gputopo_pick_named pick 40)
	((small > 0 && large < 18 * small)) || fail "17 times the pairs cost $large, against $small"
}

test_finding_ten_times_the_uuids_costs_little_more_than_ten_times_as_much() {
	need_counting
	local count costs=()
	for count in 8 80; do
		switched_gpus $count
		costs+=("$(instructions_in gputopo_gpu_find pick 1 --from-gpus "$(gputopo pick $count)")")
	done
	((costs[0] > 0 && costs[1] < 18 * costs[0])) || fail "they cost ${costs[*]}"
}

# A hundred times the pairs are still looked at, but only those within a node are weighed.
test_the_nics_and_disks_of_other_nodes_cost_little() {
	need_counting
	local count i lines nics=() disks=()
	for count in 8 80; do
		lines=("host sockets=$((count / 4)) cores=1 threads=1")
		for ((i = 0; i < count; i++)); do
			lines+=("gpu at=$(printf %04x $i):1a:00.0 node=$((i / 4)) switch=16")
			lines+=("nic at=$(printf %04x $i):1b:00.0 node=$((i / 4)) switch=16 name=mlx5_$i")
			lines+=("disk at=$(printf %04x $i):1c:00.0 node=$((i / 4)) switch=16 controller=$i")
		done
		machine "${lines[@]}"
		nics+=("$(instructions_in gputopo__best_nics get nics)")
		disks+=("$(instructions_in gputopo__find_nearest_disks get disks)")
	done
	((nics[0] > 0 && nics[1] < 35 * nics[0])) || fail "the NICs cost ${nics[*]}"
	((disks[0] > 0 && disks[1] < 35 * disks[0])) || fail "the disks cost ${disks[*]}"
}

test_a_uuid_of_two_gpus_names_neither() {
	machine_a gpu1="uuid=$(uuid 0)"
	refuses 2 "more than one" gputopo get pci "$(uuid 0)"
	is "$(gputopo get pci "$(uuid 2)")" $g9a
}

run_tests
