#!/bin/bash
# Which GPU is it? Ordinals, names, states, and when a driver is asked.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

# ordinals LIST: each GPU's ordinal under that CUDA_VISIBLE_DEVICES.
ordinals() {
	CUDA_VISIBLE_DEVICES=$1 json '.gpus[].cuda_ordinal' show --no-driver
}

test_list_order_sets_ordinals() {
	machine_a
	is "$(ordinals 3,0)" "1 null null 0"
	is "$(CUDA_VISIBLE_DEVICES=3,0 json '.gpus[].state' show)" "ok hidden hidden ok"
	is "$(CUDA_VISIBLE_DEVICES=3,0 gputopo get numa_node)" 1
	has "$(CUDA_VISIBLE_DEVICES=3,0 gputopo)" "hidden  $g3b"
	is_empty "$(started)"
}

test_uuids_and_prefixes() {
	machine_a
	is "$(ordinals "$(uuid 2),GPU-1")" "1 null 0 null"
	is "$(CUDA_VISIBLE_DEVICES=GPU-4 gputopo get pci)" "$gdb"
	machine_a gpu1="uuid=$(uuid 0 | sed 's/0$/f/')"
	is "$(ordinals GPU-1)" "null null null null"
}

test_list_ends_at_first_bad_entry() {
	machine_a
	is "$(ordinals 0,1,-1,3)" "0 1 null null"
	is "$(ordinals "1,$(uuid 0)")" "null 0 null null"
	is "$(ordinals "$(uuid 1),0")" "null 0 null null"
	is "$(ordinals 2,99999999999999999999)" "null null 0 null"
}

test_no_gpu_visible_says_why() {
	machine_a
	is "$(ordinals 0,0)" "null null null null"
	has "$(<"$scratch/err")" twice
	is "$(ordinals '')" "null null null null"
	has "$(<"$scratch/err")" "is empty"
	is "$(CUDA_DEVICE_ORDER=pci_bus_id warned show)" visible-devices
	CUDA_VISIBLE_DEVICES='' refuses 2 "no GPU 0" gputopo get numa_node
}

test_mig_name_means_its_parent() {
	machine_a gpu2=migs=2
	is "$(CUDA_VISIBLE_DEVICES=$(mig 2 1) gputopo get numa_node)" 1
	is "$(started)" nvml
	is "$(CUDA_VISIBLE_DEVICES=$(mig 2 0),$(mig 2 1) gputopo get pci 1)" "$g9a"
	is "$(gputopo get pci "$(mig 2 0)")" "$g9a"
	is "$(ordinals "MIG-$(uuid 3)/1/0")" "null null null 0"
	is "$(json '.gpus[2].mig_instances[] | .uuid, .sm_count' show --nvml)" "$(mig 2 0) 16 $(mig 2 1) 16"
}

test_mig_name_without_a_driver_is_not_gpu_0() {
	machine_a gpu2=migs=2
	CUDA_VISIBLE_DEVICES=$(mig 2 1) refuses 3 "only NVML knows" gputopo get numa_node --no-driver
	is "$(GPUTOPO_NVML_LIBRARY=/absent CUDA_VISIBLE_DEVICES=$(mig 2 1) gputopo get pci)" "$g9a"
}

test_mig_slice_figures_are_not_its_parents() {
	machine_a gpu2=migs=1
	is "$(CUDA_VISIBLE_DEVICES=$(mig 2 0) json '.gpus[2] | .cuda_ordinal, .sm_count, .memory, .clock_mhz, .uuid, .name' show --cuda)" \
		"0 132 null 1980 $(uuid 2) NVIDIA H100 80GB HBM3"
}

test_minors_are_not_ordinals() {
	machine_a gpu0=minor=2 gpu1=minor=3 gpu2=minor=0 gpu3=minor=1
	is "$(json '.gpus[] | .cuda_ordinal, .minor' show)" "0 2 1 3 2 0 3 1"
	is "$(gputopo get pci minor:0)" "$g9a"
}

test_only_one_device_file_is_usable() {
	machine_a
	rm m/dev/nvidia{0,1,3}
	is "$(CUDA_VISIBLE_DEVICES=0 gputopo get pci)" "$g9a"
	is "$(json '.gpus[].state' show)" "inaccessible inaccessible ok inaccessible"
	is "$(CUDA_VISIBLE_DEVICES=0 SLURM_STEP_ID=0 SLURM_LOCALID=2 json '.ranks[0] | .gpus[], .exports.GPUTOPO_GPU' run --dry-run)" "$g9a 0"
	rm m/dev/nvidiactl
	is "$(json '.gpus[].cuda_ordinal' show)" "0 1 2 3"
}

test_states() {
	machine_a gpu0=state=no-driver gpu1=state=excluded gpu2=state=lost
	is "$(json '.gpus[] | .state, .cuda_ordinal' show)" "no-driver null excluded null lost null ok 0"
	is "$(gputopo get pci)" "$gdb"
	is "$(gputopo get numa_node $g1a)" 0
	is "$(gputopo get state 1a:00.0)" no-driver
	machine_a gpus=state=masked gpu1=state=
	is "$(json '.gpus[].state' show)" "inaccessible ok inaccessible inaccessible"
}

test_without_a_driver_only_a_foreign_tree_counts_as_driven() {
	machine_a host=driver=none
	is "$(json '.gpus[0] | .state, .name, .cuda_cores' show)" "no-driver NVIDIA H100 80GB HBM3 16896"
	is "$(json '.gpus[].cuda_ordinal' show --from m)" "0 1 2 3"
}

test_mixed_models_ask_the_driver_or_stay_unknown() {
	machine_a gpu0="$mixed"
	is "$(json '.gpus[].cuda_ordinal, .warnings[].code' show --no-driver)" "null null null null order-unknown"
	is "$(json '.gpus[].cuda_ordinal' show --from m)" "null null null null"
	refuses 3 CUDA_DEVICE_ORDER=PCI_BUS_ID gputopo get numa_node --from m
	is "$(CUDA_DEVICE_ORDER=PCI_BUS_ID json '.gpus[].cuda_ordinal' show)" "0 1 2 3"
	is "$(ordinals "$(uuid 1),$(uuid 0)")" "1 0 null null"
	is_empty "$(started)"
	is "$(json '.gpus[].cuda_ordinal, .warnings[].code' show)" "3 0 1 2"
	is "$(CUDA_VISIBLE_DEVICES=3 gputopo get pci)" "$g1a"
}

test_address_forms_and_domains() {
	machine "host" "gpu at=9a node=0" "gpu at=0001:9a:00.0 node=1" "gpu at=0002:05:00.3 node=0" "gpu at=10000:9a:00.0 node=1"
	for name in 00000000:9A:00.0 9a:00.0 0000:9a:00.0; do
		is "$(gputopo get pci $name)" "$g9a"
	done
	is "$(gputopo get numa_node 0001:9a:00.0)" 1
	is "$(gputopo get cuda_ordinal 00010000:9A:00.0)" 3
	is "$(gputopo get pci 05:00.3)" 0002:05:00.3
	refuses 2 "names no GPU" gputopo get pci 0002:05:00.0
	refuses 2 "no GPU name" gputopo get pci banana
}

test_one_bad_information_file_leaves_the_others_whole() {
	machine_a gpu2="uuid=GPU-????????-????-????-????-????????????"
	: >"$driver/gpus/$g3b/information"
	is "$(json '.gpus[] | .uuid, .cuda_ordinal' show)" "$(uuid 0) 0 null 1 null 2 $(uuid 3) 3"
	is "$(json '.gpus[1] | .name, .minor, .numa_node' show)" "NVIDIA H100 80GB HBM3 null 0"
	is "$(grep -c . "$scratch/err")" 1
	has "$(<"$scratch/err")" "$g3b/information"
}

test_bad_nvml_costs_one_warning() {
	machine_a gpus='nvlinks=switch*18' more="nvml init=18"
	is "$(json '.paths[0].class, .nvlink_known, .warnings[].code' matrix)" "NODE false driver-mismatch"
	machine_a gpus='nvlinks=switch*18'
	is "$(GPUTOPO_NVML_LIBRARY=$standins/nvml-old.so json '.paths[0].class, .warnings[].code' matrix)" "NODE nvml-unavailable"
	has "$(<"$scratch/err")" nvmlDeviceGetNvLinkState
	has "$(GPUTOPO_NVML_LIBRARY=/absent gputopo matrix 2>/dev/null)" "lacks NVLink"
}

test_without_pci_or_nodes_the_driver_lists_the_gpus() {
	machine_a
	rm -r m/sys/bus "$node" "$driver"
	is "$(json '.gpus[] | .cuda_ordinal, .numa_node' show)" "0 null 1 null 2 null 3 null"
	is "$(json '.gpus[3] | .pci, .cuda_cores, .cpus' show)" "$gdb 16896 null"
	is "$(gputopo run -- echo ran 2>/dev/null)" ran
}

test_unknown_capability_has_unknown_cores_and_still_places() {
	machine_a gpus="device=0x7777 capability=130 sms=200"
	is "$(json '.ranks[3].cpus' plan)" 24-31,56-63
	is_empty "$(started)"
	is "$(json '.gpus[0] | .compute_capability, .sm_count, .cores_per_sm, .cuda_cores, .architecture' show)" "13.0 200 null null null"
	refuses 3 "cuda_cores of GPU $g1a is unknown" gputopo get cuda_cores
	refuses 3 unknown gputopo get sm_count --no-driver
}

test_the_driver_wins_over_the_table() {
	machine_a gpus="sms=114"
	is "$(json '.gpus[0] | .cuda_cores, .memory, .sources.sm_count, .sources.cuda_ordinal' show --explain)" "16896 null table assumed"
	is "$(json '.gpus[0] | .cuda_cores, .memory, .clock_mhz, .memory_clock_mhz, .concurrent_managed_access, .sources.sm_count' show --cuda --explain)" \
		"14592 85899345920 1980 2619 true CUDA"
	has "$(gputopo --cuda)" "80 GiB  1980 MHz"
	is "$(gputopo get concurrent_managed_access)" true
}

test_a_failing_driver_costs_only_its_facts() {
	machine_a more="cuda init=999"
	is "$(json '.gpus[0].cuda_cores, .gpus[0].memory, .warnings[].code' show --cuda)" "16896 null cuda-unavailable"
}

test_another_machine_never_asks_this_driver() {
	machine_a gpus="device=0x7777"
	is "$(json '.gpus[0].sm_count, .host.page_size, .warnings[].code' show --cuda --from m)" "null null cuda-unavailable"
	is_empty "$(started)"
}

test_an_empty_bus_loses_no_gpu() {
	machine_a
	rm "$pci"/*
	is "$(json '.gpus[].state' show)" "ok ok ok ok"
}

test_a_missing_vendor_file_is_named() {
	machine_a host=driver=none
	rm "$pci/$g1a/vendor"
	has "$(json '.warnings[].message' show --from m)" "$g1a/vendor"
}

test_later_products_need_no_driver() {
	machine "host sockets=1 cores=1" "gpu at=01 node=0 device=0x232c" "gpu at=02 node=0 device=0x2c31" "gpu at=03 node=0 device=0x27b6"
	is "$(json '.gpus[] | .compute_capability, .sm_count' show --no-driver)" "9.0 78 12.0 82 8.9 null"
}

test_a_vgpu_does_not_get_the_sms_of_its_parent() {
	local name
	for name in "NVIDIA H100XM-1-10C" "NVIDIA H100XM-80C" "GRID RTX6000-24"; do
		machine "host sockets=1 cores=1" "gpu at=01 node=0 name=\"$name\" sms=16"
		exits 3 gputopo get sm_count --no-driver
		is "$(gputopo get sm_count) $(json '.gpus[].compute_capability' show --no-driver)" "16 9.0"
	done
	for name in "NVIDIA A100-SXM4-40GB" "NVIDIA H20-3e" "NVIDIA GB300-252"; do
		machine "host sockets=1 cores=1" "gpu at=01 node=0 name=\"$name\""
		is "$(gputopo get sm_count --no-driver)" 132
	done
}

run_tests
