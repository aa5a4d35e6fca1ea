#!/bin/bash
# Where is it? Nodes, sockets, caches, the host, and hints.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

test_machine_a() {
	machine_a
	is "$(json '.gpus[2] | .numa_node, .socket, .cpus, .cpu_cores, .caches[], .nics[], .memory_node' show)" \
		"1 1 16-31,48-63 16 49152 1310720 37748736 mlx5_2 null"
	is "$(json '.host | .cpu_model, .cpus, .allowed_cpus, .page_size, .huge_page_size' show)" "Made-up CPU 0-63 0-63 $(getconf PAGESIZE) 2097152"
	is "$(json '.sockets[1] | .id, .cpus, .cores, .caches.l3' show)" "1 16-31,48-63 16 37748736"
	is "$(json '.nodes[0] | .id, .kind, .memory, .distances["0", "1"]' show)" "0 cpu 68719476736 10 32"
	is_empty "$(warned show)"
}

test_get_agrees_with_show_on_every_field() {
	sample grace
	gputopo show --cuda --json >show.json
	local fields shown
	fields=$(gputopo get --help | sed '1,/^Fields/d')
	has "$fields" numa_node
	for field in $fields; do
		if [[ $field == host.* ]]; then
			is "$(gputopo get "$field")" "$(jq -r ".$field" show.json)"
			continue
		fi
		shown=$(jq -r "[.gpus[2].$field] | flatten | map(tostring) | join(\",\")" show.json)
		if [[ $shown == null ]]; then
			refuses 3 "is unknown" gputopo get "$field" 2
			continue
		fi
		for name in 2 0018:01:00.0 "$(uuid 2)" minor:2; do
			is "$field $(gputopo get "$field" "$name")" "$field $shown"
		done
	done
}

test_no_node_with_one_node_is_that_node() {
	machine "host sockets=1 node-ids=3" "gpu at=01"
	is "$(json '.gpus[0].numa_node, .gpus[0].cpus, .warnings[]' show)" "3 0-31"
}

test_no_node_with_two_nodes_is_unknown() {
	machine_a gpus=node=-1 gpu3=near=1
	is "$(json '.gpus[] | .numa_node, .cpus' show)" "null null null null null null 1 16-31,48-63"
	is "$(warned show)" numa-unknown
	refuses 3 --hints gputopo get numa_node
}

test_nvml_gives_locality_where_sysfs_has_none() {
	machine_a gpus=node=-1 gpu2=nvml-node=1
	is "$(json '.gpus[2] | .numa_node, .cpus, .sources.numa_node' show --explain)" "1 16-31,48-63 NVML"
	is "$(json '.gpus[0].numa_node' show)" null
}

test_grace_keeps_host_and_memory_nodes_apart() {
	sample grace
	is "$(json '.gpus[] | .numa_node, .memory_node.id' show)" "0 2 0 10 1 18 1 26"
	is "$(json '.gpus[0].memory_node | .online, .size' show)" "true 102005473280"
	is "$(json '(.nodes | length), .nodes[1, 2, 3].kind, .host.cpu_model' show)" "36 cpu gpu-memory empty NVIDIA Grace"
	for policy in preferred bind interleave; do
		is "$(json '.ranks[].mem_nodes' plan --mem $policy)" "0 0 1 1"
	done
	is "$(json '.ranks[0].mem_nodes' plan --mem host)" 0-1
	is "$(json '.ranks[0].mem_policy' plan --mems 2)" none
}

test_unreadable_numa_status_is_unknown() {
	sample grace
	echo -n "gputopo-read-error 5" >"$driver/gpus/0008:01:00.0/numa_status"
	printf 'Node: 10\nStatus: offline\n' >"$driver/gpus/0009:01:00.0/numa_status"
	is "$(json '.gpus[0].memory_node, .gpus[1].memory_node[], .warnings[]' show)" "null 10 false null"
	is "$(json '.ranks[0].mem_nodes' plan --mem host)" 0-1
}

test_ids_are_never_positions() {
	machine "host arch=power node-ids=1,8" "gpu at=01 node=8 memory-node=255" "node id=255 memory=16" "node id=252 memory=16"
	is "$(json '.nodes[] | .id, .kind' show)" "1 cpu 8 cpu 252 memory 255 gpu-memory"
	is "$(json '.nodes[1].distances | .["1", "8", "255"]' show)" "32 10 80"
	is "$(json '.gpus[0].cpus, .host.cpu_model' show)" "16-31,48-63 POWER9, altivec supported"
	is "$(json '.ranks[0].mem_nodes' plan --mem host)" 1,8,252
}

test_a_node_without_memory_borrows_the_nearest() {
	machine "host nodes=4 memoryless=2" "gpu at=01 node=2"
	is "$(json '.ranks[0].cpus, .ranks[0].mem_nodes, .notes[].code, .warnings[]' plan)" "16-31,48-63 3 node-without-memory"
}

test_a_node_across_two_sockets() {
	machine "host nodes=1" "gpu at=01 node=0" "gpu at=02 node=0"
	is "$(json '.gpus[].socket, .gpus[0].cpus, .warnings[].code' show)" "null null 0-63 topology-inconsistent"
}

test_1568_cpus_with_cpu_0_offline() {
	machine "host sockets=14 cores=56 offline=0,1567" "gpu at=01 node=0" "gpu at=02 node=13"
	is "$(json '.host.cpus, (.gpus[] | .cpus, .cpu_cores), .warnings[]' show)" "1-1566 1-55,784-839 56 728-783,1512-1566 56"
	is "$(json '.ranks[3].cpus' plan --ranks 4)" 756-783,1540-1566
}

test_arm_models() {
	machine "host cores=1 arch=arm part=0xd0c"
	is "$(gputopo get host.cpu_model)" "Arm Neoverse N1"
	machine "host cores=1 arch=arm part=0xfff"
	is "$(gputopo get host.cpu_model)" "Arm implementer 0x41, part 0xfff"
}

test_a_damaged_file_costs_one_fact_and_is_named() {
	machine_a
	printf '368' >"$cpu/cpu0/cache/index3/size"
	echo banana >"$node/node1/meminfo"
	rm m/proc/cpuinfo
	is "$(json '.gpus[0].caches[], .gpus[2].caches.l3, .nodes[].memory, .host.cpu_model' show)" "49152 1310720 null 37748736 68719476736 null null"
	for file in cpu0/cache/index3/size node1/meminfo /proc/cpuinfo; do
		has "$(<"$scratch/err")" $file
	done
	is "$(warned show)" "bad-file bad-file bad-file"
}

test_a_list_cut_short_is_not_believed() {
	machine_a
	printf '0-1' >"$node/node0/cpulist"
	is "$(gputopo get cpus 2>/dev/null)" 0-15,32-47
	rm "$node/node0/cpumap"
	refuses 3 node0/cpulist gputopo get cpus
}

test_a_tree_written_without_newlines_is_read() {
	machine "host cores=2" "gpu at=01 node=1"
	find m -type f -size +0 -exec truncate -s -1 {} +
	is "$(json '.gpus[0] | .cpus, .minor, .cuda_cores' show)" "2-3,6-7 0 16896"
}

test_old_kernels_have_masks_and_package_ids_alone() {
	machine_a
	find m \( -name '*list' -o -name online -o -name core_siblings \) -delete
	is "$(json '.gpus[2].socket, .gpus[2].cpus, .gpus[2].cpu_cores, .warnings[]' show)" "1 16-31,48-63 16"
}

test_cgroup_v1() {
	machine_a
	rm -r m/proc/self/status m/sys/fs/cgroup
	printf '3:cpu,cpuacct:/job\n2:cpuset:/job\n0::/\n' >m/proc/self/cgroup
	printf 'none /dev/cpuset cgroup rw,cpuset 0 0\nserver:/secret /home nfs rw 0 0\n' >m/proc/mounts
	mkdir -p m/dev/cpuset/job m/sys/fs/cgroup/cpu/job
	echo 16-23 >m/dev/cpuset/job/cpus
	echo 1 >m/dev/cpuset/job/mems
	echo 300000 >m/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us
	echo 100000 >m/sys/fs/cgroup/cpu/job/cpu.cfs_period_us
	is "$(json '.ranks[0] | .cpus, .threads, .mem_nodes' plan --gpu 2)" "16-23 3 1"
	gputopo capture c.tar.gz
	is "$(json '.ranks[0] | .cpus, .threads' plan --gpu 2 --from c.tar.gz)" "16-23 3"
	lacks "$(tar xzOf c.tar.gz)" secret
}

flat_machine() {
	machine "host" "gpu at=00:10.0 $*" "gpu at=00:11.0 $*" "nic name=a at=00:12.0 $*" "nic name=b at=00:13.0 $*"
	cat >hints.xml <<-END
		<system version="1">
		  <cpu numaid="1"><pci busid="ffff:ff:01.0"><pci busid="0000:00:10.0"/><pci busid="0000:00:13.0"/></pci></cpu>
		  <cpu numaid="0"><pci busid="ffff:ff:02.0"><pci busid="0000:00:11.0"/><pci busid="0000:00:12.0"/></pci></cpu>
		</system>
	END
}

test_hints_give_nodes_and_switches() {
	flat_machine
	is "$(json '(.gpus[] | .numa_node, .nics[], .sources.numa_node), .warnings[]' show --hints hints.xml --explain)" "1 b hints 0 a hints"
	is "$(json '.paths[0, 1, 2].class' matrix --hints hints.xml)" "SYS SYS PIX"
	is "$(NCCL_TOPO_FILE=hints.xml gputopo get cpus)" 16-31,48-63
	is "$(NCCL_TOPO_FILE=hints.xml json '.gpus[0].numa_node' show --from m)" null
	NCCL_TOPO_FILE=hints.xml gputopo capture c.tar.gz
	is "$(gputopo get numa_node --from c.tar.gz)" 1
}

test_default_hints_yield_to_the_kernel() {
	flat_machine node=0
	is "$(NCCL_TOPO_FILE=hints.xml gputopo get numa_node)" 0
	is "$(gputopo get cpus --hints hints.xml)" 16-31,48-63
}

test_hyper_v_node_0_is_doubted() {
	flat_machine node=0 under=LNXSYSTM:00/VMBUS:00/guid/
	is "$(warned show)" numa-doubtful
	is "$(NCCL_TOPO_FILE=hints.xml gputopo get numa_node 0000:00:10.0)" 1
}

test_bad_hints() {
	flat_machine
	sed 's/numaid="1"/numaid="7"/' hints.xml >other.xml
	is "$(warned show --hints other.xml)" "hints-mismatch numa-unknown"
	refuses 1 "absent.xml: No such file" gputopo --hints absent.xml
	is "$(NCCL_TOPO_FILE=absent.xml warned show)" "bad-file numa-unknown"
	machine_a
	is "$(warned show --hints hints.xml)" hints-mismatch
	echo "<system><cpu numaid='1'><pci busid='$g1a'/></cpu></system>" >wrong.xml
	is "$(json '.gpus[0].numa_node, .warnings[].code' show --hints wrong.xml)" "0 hints-mismatch"
}

test_a_node_that_is_not_online_is_not_replaced() {
	machine_a
	echo 0 >"$node/online"
	refuses 3 "not online" gputopo get numa_node 2
}

test_a_capture_of_a_folder_keeps_its_hints() {
	flat_machine
	gputopo capture --from m --hints hints.xml c.tar.gz
	is "$(json '.gpus[].numa_node' show --from c.tar.gz)" "1 0"
}

test_the_host_counts_its_gpus_in_any_state() {
	machine_a gpu1=state=no-driver
	is "$(CUDA_VISIBLE_DEVICES=0 gputopo get host.gpu_count)" 4
	machine host
	is "$(gputopo get host.gpu_count)" 0
}

run_tests
