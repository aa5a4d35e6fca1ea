#!/bin/bash
# Which NICs a GPU gets, and how a site overrules that.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

small="host cores=2"

# nics OPTION...: each GPU's NICs. A plan reads fewer files than a picture, and must agree with it.
nics() {
	local shown
	shown=$(json '.gpus[].nics | if . == [] then "none" else join("+") end' show "$@")
	is "$(json '.ranks[].nics | if . == [] then "none" else join("+") end' plan "$@")" "$shown"
	echo "$shown"
}

standings() {
	json '.nics[].standing' show "$@"
}

# two_switches LINE...: GPU 1a below switch 16 on node 0, and GPU 9a below switch 96 on node 1.
two_switches() {
	machine "$small" "gpu at=1a node=0 switch=16" "gpu at=9a node=1 switch=96" "$@"
}

near0="node=0 switch=16" near1="node=1 switch=96"

test_each_fabric_is_told() {
	two_switches "nic name=ib at=1b $near0 netdev=ib0" "nic name=ro kind=roce at=1c $near0 netdev=eth5 rate=100" \
		"nic name=efa_0 kind=efa at=1d $near0" "nic name=hsn0 kind=slingshot at=9b $near1" "nic name=eth0 kind=ethernet at=9c $near1"
	is "$(json '.nics[] | .fabric' show)" "infiniband roce efa slingshot ethernet"
	is "$(json '.nics[] | .netdev' show)" "ib0 eth5 null hsn0 eth0"
	is "$(json '.nics[1, 4] | .rate, .cpus, .can_open' show)" "12500000000 0-1,4-5 true 3125000000 2-3,6-7 null"
}

test_one_fabric_serves_the_whole_machine() {
	two_switches "nic name=ib0 at=1b $near0" "nic name=roce kind=roce at=1c $near0" "nic name=ib1 at=9b $near1"
	is "$(nics)" "ib0 ib1"
	is "$(standings)" "candidate other-fabric candidate"
}

test_a_slow_nic_nearby_loses_to_a_fast_one_on_the_node() {
	for kind in roce infiniband; do
		machine "$small" "gpu at=1a $near0" "nic name=slow kind=$kind rate=25 at=1b $near0" "nic name=fast at=31 node=0 port=30"
		is "$(nics)" fast
	done
	is "$(standings)" "slow candidate"
}

test_a_quarter_of_the_best_rate_is_still_enough() {
	machine "$small" "gpu at=1a $near0" "nic name=near rate=100 at=1b $near0" "nic name=far at=31 node=0 port=30"
	is "$(nics)" near
}

test_slingshot_beats_a_roce_port() {
	machine "$small" "gpu at=1"{a,b}" $near0" "gpu at=9"{a,b}" $near1" "nic name=mgmt kind=roce rate=10 at=05 node=0 port=00" \
		"nic kind=slingshot "{"name=hsn0 at=1c $near0","name=hsn1 at=1d $near0","name=hsn2 at=9c $near1","name=hsn3 at=9d $near1"}
	is "$(nics)" "hsn0 hsn1 hsn2 hsn3"
}

test_efas_beat_the_ports_that_manage_nvswitches() {
	two_switches "nic kind=efa "{"name=efa0 at=1b $near0","name=efa1 at=9b $near1"} \
		"nic rate=200 speed=16 max-width=2 $near1 name=ibp"{"0 at=9c","1 at=9d","2 at=9e"}
	is "$(nics)" "efa0 efa1"
}

test_pcie_bandwidth_breaks_ties_and_rules_out_narrow_links() {
	machine "$small" "gpu at=1a $near0" "nic name=half at=1b $near0 slot-speed=16" "nic name=full at=1c $near0"
	is "$(nics)" full
	machine "$small" "gpu at=1a $near0" "nic name=narrow rate=100 at=1b $near0 speed=16 width=2" "nic name=wide at=31 node=0 port=30"
	is "$(nics) $(standings)" "wide slow candidate"
}

test_a_container_gets_only_nics_that_it_can_open() {
	machine_a
	rm m/dev/infiniband/uverbs[012]
	is "$(nics)" "mlx5_3 mlx5_3 mlx5_3 mlx5_3"
	rm -r m/dev/infiniband
	is "$(nics) $(standings)" "none none none none closed closed closed closed"
}

test_verbs_files_need_not_be_in_the_order_of_the_names() {
	two_switches "nic name=a at=1b $near0 verbs=1 state=closed" "nic name=b at=9b $near1 verbs=0"
	is "$(nics)" "b b"
}

test_a_bond_stands_for_its_members() {
	two_switches "nic kind=ethernet name=eth"{"0 at=1b $near0","1 at=9b $near1"} "nic kind=ethernet name=eth2 at=81 node=1 port=80" 'bond name=bond0 members="eth1 eth0"'
	is "$(nics)" "bond0 bond0"
	is "$(json '.nics[] | .name, .bond' show)" "bond0 null eth0 bond0 eth2 null eth1 bond0"
	echo down >m/sys/class/net/eth1/operstate
	is "$(nics)" "bond0 eth2"
}

test_an_rdma_device_is_used_though_its_interface_is_in_a_bond() {
	machine "$small" "gpu at=1a $near0" "nic name=mlx5_bond_0 kind=roce netdev=eth0 at=1b $near0" \
		"nic name=eth1 kind=ethernet at=1b:00.1 $near0" 'bond members="eth0 eth1"'
	is "$(nics) $(gputopo get bond mlx5_bond_0)" "mlx5_bond_0 bond0"
}

# cards KEYS: two GPUs and two cards below one switch. The first card has four virtual functions.
cards() {
	machine "$small" "gpu at=1"{a,b}" $near0" "nic name=card0 at=1c $near0 $1" "nic name=card1 at=1d $near0" \
		"nic physfn=1c $near0 name=vf"{"0 at=1c:00.2","1 at=1c:00.3","2 at=1c:00.4","3 at=1c:00.5"}
}

test_virtual_functions_count_only_where_their_card_does_not() {
	cards ""
	is "$(nics)" "card0 card1"
	cards state=closed
	is "$(nics)" "vf0+vf1+vf2+vf3 card1"
}

# Each GPU shares a domain with a data-direct function, and the NICs lie in other domains.
gb300() {
	machine "$small" "gpu port=00 at=00"{"08:06:00.0 node=0","09:06:00.0 node=0","18:06:00.0 node=1","19:06:00.0 node=1"} \
		"nic port=00 name=mlx5_"{"0 at=0000:03:00.0 node=0","1 at=0002:03:00.0 node=0","2 at=0010:03:00.0 node=1","3 at=0012:03:00.0 node=1"} \
		"function port=00 vendor=0x15b3 device=$1 class=0x080100 at=00"{08,09,18,19}":03:00.0"
}

test_data_direct_hides_the_pairing_and_a_map_settles_it() {
	gb300 0x2100
	is "$(nics)" "mlx5_0+mlx5_1 mlx5_0+mlx5_1 mlx5_2+mlx5_3 mlx5_2+mlx5_3"
	is "$(json '.notes[].code, .warnings[]' plan --strict)" pairing-unknown
	exits 0 gputopo get nics
	has "$err" "--nic-map"
	local map=0=mlx5_1,1=mlx5_0,2=mlx5_3,3=mlx5_2
	is "$(nics --nic-map $map)" "mlx5_1 mlx5_0 mlx5_3 mlx5_2"
	is "$(json '.notes | length' plan --nic-map $map)" 0
	gb300 0x1234
	is "$(nics)" "mlx5_0 mlx5_1 mlx5_2 mlx5_3"
}

test_a_flat_guest_gets_no_invented_pairing() {
	machine "$small" "gpu node=0 at=00:1"{0,1}".0" "nic name="{"a at=00:12.0","b at=00:13.0"}
	is "$(nics)" "a+b a+b"
	has "$(json '.notes[] | select(.code == "pairing-unknown") | .message' plan)" "locality of this machine's devices is hidden"
}

test_a_nearer_nic_that_is_down_is_a_warning() {
	two_switches "nic name=a at=1b $near0 state=down" "nic name=b at=9b $near1"
	is "$(json '.warnings[] | .code, .message' plan)" "nic-far NIC a is down, so GPU $g1a gets b"
	is "$(json '.warnings | length' plan --nics ^a)" 0
	two_switches "nic name=a at=1b $near0" "nic name=spare at=1c $near0 state=down" "nic name=b at=81 node=1 port=80" \
		"nic name=eth0 kind=ethernet at=9b $near1 state=down"
	is "$(json '.warnings | length' plan)" 0
}

test_a_list_limits_the_nics() {
	two_switches "nic name=mlx5_0 at=1b $near0" "nic name=mlx5_1 at=9b $near1" "nic name=ro kind=roce at=1c $near0" "nic name=eth0 kind=ethernet at=9c $near1"
	is "$(nics --nics ^mlx5_0,ro)" "mlx5_1 mlx5_1"
	is "$(nics --nics ' ^mlx5_0, ^ro ')" "mlx5_1 mlx5_1"
	is "$(nics --nics roce)" "ro ro"
	is "$(nics --nics 'eth*')" "eth0 eth0"
	is "$(nics --nics 1b:00.0)" "mlx5_0 mlx5_0"
	is "$(nics --nics '^*')" "none none"
	is "$(GPUTOPO_OPTIONS='--nics roce' nics --no-nics)" "mlx5_0 mlx5_1"
	is "$(warned show --nics ^mlx5_9)" nics-mismatch
	refuses 2 '"efa" matches no NIC' gputopo show --nics efa
	refuses 2 "a ^ must come first" gputopo show --nics a,^b
	refuses 2 "nothing after its ^" gputopo show --nics ^
}

test_a_map_names_gpus_in_any_way() {
	machine_a nic1=state=down
	is "$(nics --nic-map "1a:00.0=mlx5_3, $(uuid 2) = mlx5_0+mlx5_3,minor:3=mlx5_2,3=mlx5_0")" "mlx5_3 mlx5_0 mlx5_0+mlx5_3 mlx5_2+mlx5_0"
	is "$(json '.ranks[3].nics[], .warnings[-1].message' plan --nic-map 3=mlx5_1)" "mlx5_3 NIC mlx5_1 is down, so GPU $gdb gets mlx5_3"
	refuses 2 '"mlx5_9" names no NIC' gputopo show --nic-map 0=mlx5_9
	refuses 2 "in the map of NICs" gputopo show --nic-map 7=mlx5_0
	for map in 0 0= =a 0=a=b; do
		refuses 2 "is not GPU=NIC" gputopo show --nic-map "$map"
	done
	is "$(CUDA_VISIBLE_DEVICES=2 warned show --nic-map 3=mlx5_0)" nics-mismatch
}

test_gpus_outside_the_map_avoid_its_nics() {
	machine "$small" "gpu at=1"{a,b}" $near0" "nic $near0 name="{"a at=1c","b at=1d"}
	is "$(nics --nic-map 0=b)" "b a"
}

test_a_default_that_does_not_fit_lets_the_job_run() {
	two_switches "nic name=a at=1b $near0"
	GPUTOPO_OPTIONS='--nic-map 0=absent' exits 0 gputopo run --dry-run --json
	is "$(jq -r '.ranks[0].nics[0]' <<<"$out")" a
	has "$err" absent
}

test_get_answers_for_a_nic() {
	two_switches "nic name=mlx5_0 at=9b $near1 netdev=ib0"
	is "$(gputopo get cpus mlx5_0) $(gputopo get name ib0) $(gputopo get fabric ib0)" "2-3,6-7 mlx5_0 infiniband"
	refuses 3 "bond of mlx5_0 is unknown" gputopo get bond mlx5_0
	refuses 2 'no field "uuid"' gputopo get uuid mlx5_0
	refuses 2 "no NIC or disk" gputopo get cpus mlx5_1
}

test_a_capture_keeps_the_new_facts() {
	two_switches "nic name=a at=1b $near0 state=closed verbs=5" "nic name=b kind=roce at=9b $near1 netdev=eth2" \
		"nic kind=ethernet $near0 name=eth"{"0 at=1c","1 at=1d"} 'bond members="eth0 eth1"' "disk at=1e $near0 subsystem=3"
	gputopo capture c.tar.gz
	is "$(json '.nics, .disks' show --from c.tar.gz)" "$(json '.nics, .disks' show)"
	is "$(standings --from c.tar.gz)" "closed other-fabric bond-member bond-member candidate"
	gb300 0x2100
	gputopo capture --force c.tar.gz
	is "$(gputopo get nics --from c.tar.gz)" mlx5_0,mlx5_1
}

test_without_the_new_files_the_facts_are_unknown_and_nics_usable() {
	machine_a
	find m \( -name link_layer -o -name 'infiniband_verbs' \) -prune -exec rm -r {} +
	rm -r m/dev/infiniband
	is "$(json '.nics[0] | .fabric, .can_open' show) $(nics)" "null null mlx5_0 mlx5_1 mlx5_2 mlx5_3"
}

test_sockets_in_an_nccl_dump_are_ethernet() {
	cat >dump.xml <<-END
		<system><cpu numaid="0">
		<pci busid="01:00.0" class="0x020000"><nic><net name="eth0" guid="0x0" gdr="0"/></nic></pci>
		<pci busid="02:00.0" class="0x020000"><nic><net name="eth1" guid="0x1" gdr="0"/></nic></pci>
		<pci busid="03:00.0" class="0x020000"><nic><net name="mlx5_0" guid="0x9a70500003ae6d94" gdr="0"/></nic></pci>
		</cpu></system>
	END
	is "$(json '.nics[] | .fabric, .rdma' show --from dump.xml)" "ethernet false ethernet false roce true"
}

test_real_machines() {
	[[ -d ${GPUTOPO_CORPUS:-}/more ]] || skip "GPUTOPO_CORPUS is not set"
	is "$(nics --from "$GPUTOPO_CORPUS/more/aws-p6-b200.xml")" "$(echo rdmap{79,80,96,97,113,114,132,133}s0)"
	is "$(json '.nics[].fabric' show --from "$GPUTOPO_CORPUS/hwloc/amd-tioga.xml")" "ethernet slingshot slingshot slingshot slingshot"
	is "$(json '.nics[].fabric' show --from "$GPUTOPO_CORPUS/hwloc/turin-4xh200.xml")" "infiniband infiniband ethernet roce roce infiniband infiniband"
	is "$(json '.gpus[].disks[]' show --from "$GPUTOPO_CORPUS/hwloc/aws-p5.xml")" "$(echo nvme{1,4,6,8,2,3,5,7})"
	is "$(gputopo get pci nvme0n1 --from "$GPUTOPO_CORPUS"/sysfs/32em64t-2n8c+dax*)" 0000:00:02.0
}

# two_pairs [LINE]...: two GPUs, each with an InfiniBand NIC on its switch.
two_pairs() {
	machine "host cores=2" "gpu at=1a node=0 switch=16" "gpu at=9a node=1 switch=96" \
		"nic name=mlx5_0 at=1b node=0 switch=16" "nic name=mlx5_1 at=9b node=1 switch=96" "$@"
}

test_an_unknown_fabric_outvotes_no_known_one() {
	two_pairs "nic name=eth0 kind=ethernet at=05 node=0"
	rm m/sys/class/infiniband/mlx5_0/ports/1/link_layer
	is "$(json '.gpus[].nics[]' show)" "mlx5_0 mlx5_1"
	rm -r "${pci:?}/0000:1b:00.0/infiniband"
	is "$(json '.gpus[].nics[], .warnings[].code' show)" "mlx5_1 mlx5_1 bad-file"
	rm m/sys/class/infiniband/mlx5_1
	is "$(json '.gpus[].nics[]' show)" "eth0 eth0"
}

test_an_efa_of_a_later_model() {
	machine "host cores=2" "gpu at=1a node=0" "nic name=rdmap2s0 kind=efa at=02 node=0 device=0xefa4"
	echo InfiniBand >m/sys/class/infiniband/rdmap2s0/ports/1/link_layer
	is "$(json '.nics[].fabric' show)" efa
	machine "host cores=2" "gpu at=1a node=0" "nic name=fast0 kind=efa at=02 node=0 device=0xf000"
	is "$(json '.nics[].fabric' show)" null
	ln -s /sys/bus/pci/drivers/efa "$pci/0000:02:00.0/driver"
	is "$(json '.nics[].fabric' show)" efa
}

test_a_device_that_only_manages_the_subnet_is_no_nic() {
	two_pairs "nic name=smi0 at=1b node=0 switch=16 rate=200" "nic name=smile at=05 node=0"
	is "$(json '.nics[].name' show)" "smile mlx5_0 mlx5_1"
	is_empty "$(json '.findings[].code' doctor)"
	gputopo export hwloc | sed 's/"smile"/"smi3"/' >machine.xml
	is "$(json '.nics[].name' show --from machine.xml)" "mlx5_0 mlx5_1"
}

run_tests
