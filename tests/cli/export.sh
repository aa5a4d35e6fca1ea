#!/bin/bash
# Other tools' formats. The system tests hand them to those tools.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

hostile='a<b>&amp;'"'"'#\ Cores=9'

odd_machine() {
	local upper=10:02.0,11:00.0
	machine "host" "gpu node=0 at=16 via=$upper,12:00.0,13:00.0,14:00.0 nvlinks=17*4" "gpu node=0 at=17 via=$upper,12:00.0,13:00.0,14:01.0 nvlinks=16*4" \
		"gpu node=0 at=18 via=$upper,12:01.0 nvlinks=switch*6" "gpu node=0 at=19 via=10:03.0 nvlinks=switch*12" "gpu node=0 at=21 port=20 c2c=10" \
		"gpu node=1 at=81 port=80 nvlinks=cpu*3" "gpu at=91 port=90" "nic name=a node=1 at=82 via=80:05.0" "nic name=b node=1 at=83 via=80:05.0 state=down" \
		"nic name=eth0 kind=ethernet node=0 at=00:05.0"
}

summary() {
	json '(.gpus[] | .pci, .numa_node, .cpus, .cuda_cores, .nics[]), (.nics[] | .name, .pci, .numa_node, .usable, .rdma)' show "$@"
	json '.paths[] | .a, .b, .class, .pcie_class' matrix "$@"
}

test_import_keeps_every_node_and_path_class() {
	odd_machine
	for format in nccl hwloc; do
		gputopo export $format >$format.xml 2>/dev/null
		same <(summary) <(summary --from $format.xml)
	done
	same nccl.xml <(gputopo export nccl --from nccl.xml 2>/dev/null)
}

test_nccl_suits_its_parser() {
	odd_machine
	gputopo export nccl >n.xml 2>/dev/null
	is "$(head -1 n.xml)" '<system version="1">'
	is "$(grep -cvE '^( {2})*</?[a-z2]+( [a-z_]+="[^"]*")*/?>$' n.xml || true)" 0
	has "$(<n.xml)" '<cpu numaid="1" affinity="ffff0000,ffff0000">'
}

test_hwloc_keeps_the_cpu_side() {
	sample grace
	gputopo export hwloc >h.xml
	local filter='.sockets, .nodes, [.gpus[] | .uuid, .memory_node, .caches], .host.cpu_model, .host.page_size'
	same <(json "$filter" show) <(json "$filter" show --from h.xml)
	echo '<system><cpu numaid="0"/></system>' >n.xml
	refuses 3 unknown gputopo export hwloc --from n.xml
}

test_gres() {
	machine_a host=numbering=interleaved gpu0='minor=2 nvlinks=3b*4' gpu1='minor=3 nvlinks=1a*4' gpu2=minor=0 gpu3=minor=1
	is "$(CUDA_VISIBLE_DEVICES=0 gputopo export gres | sed 's/ Type=nvidia_h100_80gb_hbm3//')" "Name=gpu File=/dev/nvidia2 Cores=0-15 Links=-1,4,0,0
Name=gpu File=/dev/nvidia3 Cores=0-15 Links=4,-1,0,0
Name=gpu File=/dev/nvidia0 Cores=16-31 Links=0,0,-1,0
Name=gpu File=/dev/nvidia1 Cores=16-31 Links=0,0,0,-1"
	machine "host nodes=8" "gpu at=01 node=5" "gpu at=02"
	is "$(gputopo export gres 2>/dev/null | grep -o 'Cores=[^ ]*')" Cores=16-31
	gputopo export nccl >n.xml 2>/dev/null
	refuses 3 unknown gputopo export gres --from n.xml
}

test_placements() {
	machine_a host=numbering=interleaved
	is "$(gputopo export rankfile --ranks 2 --assign spread --host node7)" "rank 0=node7 slot=0-15
rank 1=node7 slot=16-31"
	machine_a
	is "$(gputopo export slurm-mask)" 0xff000000ff,0xff000000ff00,0xff000000ff0000,0xff000000ff000000
	is "$(json '.text' export slurm-mask --ranks 1 --gpu 0 --no-smt)" 0xff
	refuses 2 "no host name" gputopo export rankfile --host 'a slot=1'
	refuses 2 "only with" gputopo export nccl --ranks 2
	refuses 2 "no format" gputopo export yaml
}

test_names_stay_text() {
	need xmllint
	machine "host cores=1 model=\"$hostile\"" "gpu at=01 node=0 name=\"$hostile\"" "nic at=02 node=0 name=\"$hostile\""
	for format in nccl hwloc; do
		gputopo export $format >$format.xml
		xmllint --noout $format.xml
		is "$(json '.nics[0].name' show --from $format.xml)" "$hostile"
	done
	is "$(json '.gpus[0].name' show --from hwloc.xml)" "$hostile"
	is "$(gputopo export gres)" "Name=gpu Type=a_b__amp_____cores_9 File=/dev/nvidia0 Cores=0 Links=-1"
	has "$(gputopo tree --svg - | xmllint --xpath 'string(/*)' -)" "NIC $hostile"
}

test_a_rankfile_counts_cores_within_the_cpuset() {
	machine_a process=cpuset=8-23
	is "$(gputopo export rankfile | cut -d= -f3 | xargs)" "0-3 4-7 8-11 12-15"
}

test_gres_has_the_gpus_of_other_jobs_too() {
	machine_a gpu0=state=inaccessible gpu3=state=no-driver
	is "$(gputopo export gres 2>/dev/null | grep -o 'nvidia[0-9]' | xargs)" "nvidia0 nvidia1 nvidia2"
	has "$(warned export gres)" gpu-left-out
}

test_hwloc_keeps_each_gpus_nvlinks() {
	odd_machine
	gputopo export hwloc >h.xml 2>/dev/null
	exits 0 gputopo diff h.xml
	has "$(<h.xml)" NVLinkBandwidth
}

test_a_host_bridge_covers_all_of_its_buses() {
	machine "host cores=1" "gpu at=1a node=0 port=16" "nic at=0000:16:1f.0 node=0"
	has "$(gputopo export hwloc)" 'depth="0" bridge_pci="0000:[16-1a]"'
}

test_one_switch_for_two_nodes_survives_a_round_trip() {
	machine "host cores=1" "gpu at=1a node=0 switch=16" "gpu at=1b node=1 switch=16"
	for format in nccl hwloc; do
		gputopo export $format >exported.xml
		is "$(json '.gpus[].numa_node, .warnings[]' show --from exported.xml)" "0 1"
	done
}

test_nccl_gets_no_more_elements_than_it_can_read() {
	local lines=() card function
	for card in {1..8}; do
		lines+=("gpu at=${card}a node=0 switch=${card}0" "nic name=mlx5_$card at=${card}b node=0 switch=${card}0")
		for function in {10..25}; do
			lines+=("nic name=vf$card$function at=0000:${card}c:$(printf %02x "$function").0 node=0 switch=${card}0 physfn=${card}b")
		done
	done
	machine "host cores=1" "${lines[@]}"
	exits 0 gputopo export nccl
	has "$err" "virtual functions that no GPU uses are left out"
	is "$(grep -c '<net ' <<<"$out") $(grep -c 'name="mlx5_' <<<"$out")" "8 8"

	{ echo '<system><cpu numaid="0">' && seq -f '<pci busid="%04g:00:00.0" class="0x030200"/>' 127 && echo '</cpu></system>'; } >many.xml
	refuses 1 "room for 224 elements" gputopo export nccl --from many.xml
}

test_hwloc_masks_leave_out_empty_words() {
	echo "<system><cpu numaid='0' affinity='1,0,0,1'/></system>" >wide.xml
	has "$(gputopo export hwloc --from wide.xml)" 'os_index="96" cpuset="0x00000001,,,0x0"'
}

test_exports_keep_fabrics_bonds_and_disks() {
	machine "host cores=1" "gpu at=01 node=0" "nic name=a kind=roce at=02 node=0" "disk at=04 node=1" \
		"nic name=eth0 kind=ethernet at=05 node=0" "nic name=eth1 kind=ethernet at=06 node=0" "bond name=bond0 members=\"eth0 eth1\""
	for format in nccl hwloc; do
		gputopo export $format >$format.xml
		is "$(json '.nics[].fabric' show --from $format.xml)" "roce ethernet ethernet ethernet"
		is "$(gputopo get nics --nics ethernet --from $format.xml)" bond0
	done
	is "$(json '.disks[] | .name, .numa_node' show --from hwloc.xml)" "nvme0 1"
}

test_exports_of_amd_gpus() {
	machine "host cores=1" "amd at=63 node=0 xgmi=all" "amd at=03 node=1 xgmi=all"
	local filter='.gpus[] | .pci, .ordinal, .numa_node'
	for format in nccl hwloc; do
		gputopo export $format --vendor amd >$format.xml
		is "$(json "$filter" show --vendor amd --from $format.xml)" "0000:03:00.0 1 1 0000:63:00.0 0 0"
		has "$(gputopo matrix --vendor amd --from $format.xml | sed -n 2p)" XGMI
	done
	is "$(gputopo export gres --vendor amd | cut -d' ' -f3,4,6 | xargs)" \
		"File=/dev/dri/renderD128 Cores=0 Flags=amd_gpu_env File=/dev/dri/renderD129 Cores=1 Flags=amd_gpu_env"
	has "$(gputopo tree --vendor amd --svg -)" "xGMI links"
}

test_gres_for_one_host() {
	machine "host cores=1" "gpu at=01 node=0"
	has "$(gputopo export gres --host node7)" "NodeName=node7 Name=gpu "
}

test_gres_has_no_links_where_they_are_unknown() {
	machine_a gpus='nvlinks=switch*18'
	exits 0 gputopo export gres --no-driver
	is "$(grep -c ^Name=gpu <<<"$out")" 4
	lacks "$out" Links
	has "$err" "no NVLink data"
}

test_gres_leaves_out_a_gpu_in_mig_mode() {
	machine "host cores=1" "gpu at=01 node=0" "gpu at=02 node=0 migs=2" "gpu at=03 node=1"
	exits 0 gputopo export gres
	is "$(cut -d' ' -f3,5 <<<"$out" | xargs)" "File=/dev/nvidia0 Links=-1,0 File=/dev/nvidia2 Links=0,-1"
	has "$err" "GPU 0000:02:00.0 is left out: it is in MIG mode"
	has "$err" AutoDetect=nvml
}

test_nccl_keeps_room_for_its_own_elements() {
	local lines=() card
	# The file has 3 elements, 2 for the GPU, and 3 for each NIC.
	for card in {10..82}; do
		lines+=("nic name=mlx5_$card at=$card node=1")
	done
	machine "host cores=1" "gpu at=01 node=0" "nic name=near at=02 node=0" "${lines[@]:1}"
	exits 0 gputopo export nccl
	is "$(grep -c '<[a-z]' <<<"$out")" 224
	is_empty "$err"
	machine "host cores=1" "gpu at=01 node=0" "nic name=near at=02 node=0" "${lines[@]}"
	exits 0 gputopo export nccl
	has "$err" "NICs that no GPU uses are left out"
	is "$(grep -c '<net ' <<<"$out")" 1
}

test_gres_leaves_out_integrated_graphics() {
	machine "host sockets=1 cores=2" "amd at=0f node=0 class=0x030000 device=0x164e gfx=100306 cus=2" "amd node=0 class=0x030000 device=0x744c gfx=110000 cus=96 at=0"{3,6}
	is "$(gputopo export gres 2>/dev/null | grep -o 'renderD[0-9]*' | xargs)" "renderD129 renderD130"
}

run_tests
