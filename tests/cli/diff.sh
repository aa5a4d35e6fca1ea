#!/bin/bash
# `diff`, between two machines and over a fleet.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

# against_a PART=KEYS...: what differs from a plain machine A.
against_a() {
	machine_a gpus='nvlinks=switch*18' "$@"
	may_exit 1 json '.differences[] | "\(.subject)/\(.property)/\(.a)/\(.b)"' diff a.tar.gz
}

test_diff() {
	machine_a gpus='nvlinks=switch*18'
	gputopo capture a.tar.gz
	is_empty "$(against_a gpu0="uuid=$(uuid 7) minor=9" process=cpus=0 host=memory=65)"
	exits 0 gputopo diff a.tar.gz
	is "$(against_a gpu1='nvlinks=switch*17')" "GPU $g3b/nvlinks/18/17"
	is "$(against_a gpu1=width=8)" "GPU $g3b/link_width/x16/x8"
	is "$(against_a nic0=state=down)" "NIC 0000:1b:00.0/state/up/down"
	is "$(against_a more="nic name=x at=05 node=0")" "NIC 0000:05:00.0/presence/missing/present"
	is "$(against_a gpu3=at=da)" "GPU $gdb/presence/present/missing GPU 0000:da:00.0/presence/missing/present"
	has "$(against_a host=threads=1)" host/threads_per_core/2/1
	has "$(against_a host=nodes=4)" host/numa_nodes/2/4
	has "$(against_a host=memory=48)" "node 1/memory/64 GiB/48 GiB"
	is "$(against_a host=driver=590.1)" host/driver_version/580.178.04/590.1
	exits 1 gputopo diff a.tar.gz m
	has "$out" "host     driver_version  580.178.04  590.1"
	refuses 1 absent gputopo diff a.tar.gz absent
}

# node FILE [PART=KEYS]... [OPTION]: captures a small machine.
node() {
	local gpu='' nic='' option='' "${@:2}"
	machine "host sockets=1 cores=1" "gpu at=01 node=0 nvlinks=switch*18 $gpu" "nic at=02 node=0 $nic"
	gputopo capture ${option:+"$option"} "$1"
}

differences() {
	may_exit 1 json '.differences[] | "\(.property)/\(.a)/\(.b)"' diff "$@"
}

groups() {
	may_exit 1 json '.groups[] | (.sources | join("+")), .differences[].property' diff "$@"
}

test_firmware_and_fabric() {
	node a
	node b gpu=vbios=96.00.99.00.01
	is "$(differences a b)" vbios/96.00.74.00.01/96.00.99.00.01
	node not-started 'gpu=vbios=??.??.??.??.??'
	is_empty "$(differences a not-started)"
	echo Ethernet >m/sys/class/infiniband/mlx5_0/ports/1/link_layer
	is "$(differences a)" fabric/infiniband/roce
}

test_a_name_that_holds_a_guid_is_no_difference() {
	node a nic=name=ibx0c42a10300aa0001
	node b nic=name=ibx0c42a10300aa0002
	is_empty "$(differences a b)"
	node c
	node d nic=name=mlx5_9
	is "$(differences c d)" name/mlx5_0/mlx5_9
}

test_a_fleet_is_sorted_with_the_largest_group_first() {
	node good1
	cp good1 good2
	cp good1 good3
	node narrow1 gpu=width=8
	cp narrow1 narrow2
	node slow nic=rate=100
	is "$(groups slow narrow1 good1 good2 narrow2 good3)" "good1+good2+good3 narrow1+narrow2 link_width slow rate"
	exits 1 gputopo diff good1 slow good2
	is "$out" "$(printf '%s\n' "Group 1, 2 machines:" "  good1" "  good2" "" "Group 2, 1 machine:" "  slow" \
		"SUBJECT           PROPERTY  GROUP 1   GROUP 2" "NIC 0000:02:00.0  rate      400 Gb/s  100 Gb/s")"
	exits 0 gputopo diff good1 good2 good3
	refuses 2 "--from stands for B" gputopo diff good1 good2 good3 --from slow
}

test_a_source_that_knows_little_hides_no_difference() {
	node good1
	cp good1 good2
	node odd 'gpu=nvlinks=switch*12'
	node vague option=--no-driver
	is "$(groups vague odd good1 good2)" "vague+good1+good2 odd nvlinks"
	node old-firmware gpu=vbios=95.00 option=--no-driver
	node no-firmware 'gpu=vbios=??'
	is "$(groups no-firmware vague old-firmware)" "no-firmware+vague old-firmware vbios"
}

test_unreadable_sources_are_named_and_stop_nothing() {
	node good
	head -c 200 good >cut-short
	is "$(may_exit 1 json '.groups[].sources[], .unreadable[], .warnings[0].code' diff good absent cut-short good)" \
		"good good absent cut-short source-unreadable"
	exits 1 gputopo diff $'a\033[2J' b c
	is "$out" $'Unreadable:\n  a?[2J\n  b\n  c'
}

test_a_capture_that_knows_no_bond_equals_its_machine() {
	machine "host cores=2" "gpu at=1a node=0" "nic kind=ethernet node=0 rate=25 name=eth"{"0 at=50","1 at=51"}
	gputopo capture unbonded.tar.gz
	machine "host cores=2" "gpu at=1a node=0" "nic kind=ethernet node=0 rate=25 name=eth"{"0 at=50","1 at=51"} \
		'bond members="eth0 eth1"'
	has "$(json '.nics[].name' show)" bond0
	exits 0 gputopo diff unbonded.tar.gz
}

test_a_nic_whose_link_has_trained_slow_differs() {
	machine_a gpus='nvlinks=switch*18'
	gputopo capture a.tar.gz
	is "$(against_a nic0=now=2.5)" "NIC 0000:1b:00.0/link_speed/Gen5/Gen1"
	is "$(json '.findings[].code' doctor --expect a.tar.gz)" link-speed
}

test_a_warning_names_its_source_once() {
	need lstopo-no-graphics
	machine_a
	gputopo export hwloc >whole.xml
	lstopo-no-graphics -i whole.xml --restrict nodeset=0x1 part.xml
	exits 1 gputopo diff whole.xml part.xml
	has "$err" "warning: part.xml does not list"
	has "$err" "warning: part.xml: the NUMA node"
}

# nic_xml FIRST LAST: a machine with those NICs, each at a rate of its own.
nic_xml() {
	local i
	echo '<system version="1"><cpu numaid="0" affinity="ff">'
	printf '<pci busid="0000:%02x:00.0" class="0x030200" vendor="0x10de" device="0x2330"/>' {1..8}
	for ((i = $1; i <= $2; i++)); do
		printf '<pci busid="%04x:f0:00.0" class="0x020700" vendor="0x15b3" device="0x1021">' $((i - $1))
		printf '<nic><net name="mlx5_%d" speed="%d000" guid="0xabcdef" gdr="1"/></nic></pci>' $((i - $1)) "$i"
	done
	echo '</cpu></system>'
}

# How many instructions gputopo executes. Unlike a time, that is the same in every run.
instructions() {
	valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts "$dynamic_program" "$@" >/dev/null 2>&1 || true
	sed -n 's/^summary: //p' counts
}

test_a_fleet_whose_machines_all_differ_costs_little_more() {
	local i alike=()
	need_counting
	for i in {1..300}; do
		nic_xml "$i" "$i" >"m$i"
		alike+=(m1)
	done
	is "$(may_exit 1 json '.groups | length' diff m{1..300})" 300
	((2 * $(instructions diff m{1..300}) < 3 * $(instructions diff "${alike[@]}")))
}

test_metrics_of_ten_times_the_nics_cost_about_ten_times_as_much() {
	need_counting
	nic_xml 1 50 >small
	nic_xml 1 500 >large
	has "$(gputopo export prometheus --from large 2>/dev/null)" mlx5_499
	(($(instructions export prometheus --from large) < 15 * $(instructions export prometheus --from small)))
}

test_a_driver_that_crashed_is_a_difference() {
	node good
	STANDIN_FAULT=crash:nvmlInit_v2 node crashed 2>/dev/null
	is "$(differences good crashed)" driver_state/ok/driver-hung
	exits 1 gputopo diff good crashed good
	node unasked option=--no-driver
	exits 0 gputopo diff good unasked
}

test_devices_that_cannot_be_listed_are_not_missing() {
	node good
	touch "m/sys/class/infiniband/gputopo-read-error 13"
	is "$(differences good)" nic_list/readable/unreadable
	exits 0 gputopo doctor --expect good
	touch {"$pci","$driver/gpus",m/sys/bus/pci/drivers/nvidia}"/gputopo-read-error 13"
	exits 0 gputopo doctor --expect good
	lacks "$out" no-gpu
	lacks "$(gputopo export prometheus)" gputopo_gpus
}

run_tests
