#!/bin/bash
# Folders that cannot be listed, and captures of damaged machines.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

kfd=m/sys/class/kfd/kfd/topology/nodes

small() {
	machine "host cores=1" "gpu at=1a node=0 switch=16" "nic name=mlx5_0 at=1b node=0 switch=16" \
		"nic name=eth0 kind=ethernet at=05 node=0" "disk at=1c node=0 switch=16"
}

# Root must drop these rights for permissions to count.
unprivileged=()
if [[ $EUID == 0 ]]; then
	unprivileged=(setpriv "--bounding-set=-dac_override,-dac_read_search" --inh-caps=-all)
fi

restricted() {
	"${unprivileged[@]}" gputopo "$@"
}

# without MODE FILE COMMAND...: runs the command while the file lacks that permission.
without() {
	chmod "a-$1" "$2"
	"${unprivileged[@]}" test ! "-$1" "$2" || skip "permissions do not count here"
	"${@:3}"
	chmod "u+$1" "$2"
}

# replays OPTION...: a capture gives the answers and warnings of its machine, packed or not.
replays() {
	local command
	restricted capture --force --no-anonymize c.tar.gz "$@" 2>/dev/null
	rm -rf unpacked
	mkdir unpacked
	tar xf c.tar.gz -C unpacked
	for command in show doctor; do
		may_exit 1 restricted $command --json "$@" >expected 2>&1
		same expected <(may_exit 1 gputopo $command --json "$@" --from c.tar.gz 2>&1)
		same expected <(may_exit 1 gputopo $command --json "$@" --from unpacked 2>&1)
	done
}

is_unknown() {
	exits 3 restricted get "$1"
	has "$err" "$2: Permission denied"
}

test_a_folder_that_cannot_be_listed_is_not_empty() {
	small
	without r m/sys/class/infiniband is_unknown nics /sys/class/infiniband
	without x m/sys/class/infiniband is_unknown nics /sys/class/infiniband/mlx5_0
	without r m/sys/class/nvme is_unknown disks /sys/class/nvme
	without r "$driver/gpus" without r "$pci" is_unknown host.gpu_count /sys/bus/pci/devices
	rm -r m/sys/class/infiniband
	is "$(json '.gpus[0].nics[], .warnings[]' show)" eth0
}

test_one_list_of_gpus_is_enough() {
	small
	without r "$driver/gpus" exits 0 restricted get host.gpu_count
	is "$out" 1
	has "$err" "/proc/driver/nvidia/gpus: Permission denied"
}

# The loader needs descriptor 3, which make may have left open.
test_without_descriptors_nothing_counts_as_absent() {
	! grep -q __asan_init "$program" || skip "the leak checker needs descriptors"
	small
	exits 3 watched prlimit --nofile=4 "$program" get host.gpu_count 3>&-
	has "$err" "Too many open files"
	exits 3 watched prlimit --nofile=4 "$program" export gres 3>&-
	is_empty "$out"
}

test_amd_gpus_keep_their_driver_if_its_nodes_cannot_be_listed() {
	machine "host cores=1" "amd at=03 node=0"
	without r $kfd exits 0 restricted doctor --vendor amd
	has "$out" "nodes: Permission denied"
}

test_a_capture_keeps_a_folder_whose_files_are_missing() {
	machine "host cores=1" "amd at=03 node=0 partitions=2 xgmi=all" "amd at=83 node=1 xgmi=all"
	rm $kfd/3/properties
	replays --vendor amd
	has "$(<expected)" "nodes/3/properties: the file is missing"
}

test_a_capture_keeps_what_could_not_be_reached() {
	small
	without r m/sys/class/infiniband replays
	has "$(<expected)" "/sys/class/infiniband: Permission denied"
	without x "$node/node1" replays
	has "$(<expected)" "node1/meminfo: Permission denied"
}

test_a_capture_keeps_why_a_device_was_refused() {
	machine "host cores=1" "amd at=03 node=0"
	rm m/dev/dri/renderD128
	mkfifo m/dev/dri/renderD128
	without w m/dev/dri/renderD128 replays --vendor amd
	has "$(<expected)" device-denied
}

test_a_capture_keeps_the_warning_about_broken_hints() {
	machine "host cores=1" "gpu at=1a"
	echo '<system>' >broken.xml
	NCCL_TOPO_FILE=broken.xml exits 0 gputopo capture c.tar.gz
	has "$err" "NCCL_TOPO_FILE is ignored"
	exits 0 gputopo --from c.tar.gz
	has "$err" "NCCL_TOPO_FILE is ignored"
}

test_a_failed_look_is_not_taken_for_absence() {
	small
	rm m/dev/nvidia0
	ln -s nvidia0 m/dev/nvidia0
	mkdir -p m/gputopo/hwloc.xml
	exits 0 gputopo show --hwloc
	has "$err" "/dev/nvidia0: Too many levels of symbolic links"
	has "$err" "hwloc.xml: Is a directory"
}

test_a_machine_that_hwloc_cannot_describe_is_captured() {
	small
	rm -r "$node/node0"
	refuses 3 "hwloc XML needs" gputopo export hwloc
	replays
}

run_tests
