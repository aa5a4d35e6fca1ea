#!/bin/bash
# AMD's GPUs, on made-up machines. tests/cli/amd-corpus.sh has the real ones.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

kfd=m/sys/class/kfd/kfd
export GPUTOPO_OPTIONS='--vendor amd'

# four_gpus [PART=KEYS]...: KFD has them in the order 63, 03, e3, 83, as its nodes 2 to 5.
four_gpus() {
	local gpus='' gpu0='' gpu1='' gpu2='' gpu3='' more='' "$@"
	machine "host cores=16 threads=1" \
		"amd at=63 node=0 port=60 $gpus $gpu0" "amd at=03 node=0 port=00 $gpus $gpu1" \
		"amd at=e3 node=1 port=e0 $gpus $gpu2" "amd at=83 node=1 port=80 $gpus $gpu3" "$more"
}

# The UUID of the nth GPU in KFD's order.
id() {
	echo "GPU-a${1}000000000000cd"
}

# sees [VARIABLE=VALUE]...: the buses of the visible GPUs by ordinal, and then the warnings' codes.
sees() {
	env "$@" gputopo show --json 2>/dev/null |
		jq -r '([.gpus[] | select(.ordinal)] | sort_by(.ordinal) | map(.pci[5:7]) | join(",") | sub("^$"; "none")), .warnings[].code' | xargs
}

paths_like() {
	grep -cE "$1" paths || true
}

test_a_gpu_has_its_facts() {
	four_gpus gpu0='device=0x740f cus=104 gfx=90010 memory=64' gpu1='name="Board <1>" device=0x7777 cus=96 gfx=110000'
	is "$(json '.gpus[1] | .pci, .vendor, .ordinal, .minor, .uuid, .name, .state, .numa_node, .cpus' show)" \
		"0000:63:00.0 amd 0 128 $(id 0) AMD Instinct MI210 ok 0 0-15"
	is "$(json '.gpus[1] | .compute_units, .stream_processors, .gfx, .partitions, .memory, .clock_mhz' show)" \
		"104 6656 gfx90a 1 $((64 << 30)) 2100"
	is "$(json '.gpus[1] | [.cuda_ordinal, .compute_capability, .architecture, .sm_count, .cores_per_sm, .cuda_cores] | unique[]' show)" null
	is "$(json '.gpus[0] | .name, .compute_units, .gfx' show)" "Board <1> 96 gfx1100"
	has "$(gputopo show | xargs)" "0 0000:63:00.0 AMD Instinct MI210 0 0 0-15 gfx90a 104"
	has "$(gputopo show | xargs)" "0 0000:63:00.0 64 GiB 2100 MHz 6656"
	rm "$pci/0000:63:00.0/mem_info_vram_total"
	is "$(gputopo get memory)" $((64 << 30))
}

test_a_gpu_is_found_by_any_name() {
	four_gpus
	for name in 2 e3:00.0 "$(id 2)" GPU-A2 minor:130; do
		is "$(gputopo get pci "$name")" 0000:e3:00.0
	done
	is "$(gputopo get uuid e3:00.0) $(gputopo get ordinal e3:00.0)" "$(id 2) 2"
	refuses 2 "more than one" gputopo get pci GPU-a
	refuses 2 "HIP would show this process 4" gputopo get pci 4
}

test_addresses_with_a_domain_or_a_real_function() {
	machine "host" "amd at=0002:02:00.0 node=0" "amd at=0000:05:02.0 node=0" "amd at=0000:05:02.1 node=1"
	is "$(json '.gpus[] | .pci, .ordinal, .partitions' show)" "0000:05:02.0 1 1 0000:05:02.1 2 1 0002:02:00.0 0 1"
}

test_amd_gpus_appear_unasked() {
	four_gpus
	unset GPUTOPO_OPTIONS
	is "$(json '(.gpus, .warnings | length)' show)" "4 0"
	is "$(ROCR_VISIBLE_DEVICES=2 json '.ranks[0].cpus' run --dry-run --scope node)" 16-31
	is "$(json '(.gpus | length), .warnings[].code' show --vendor nvidia)" "0 other-vendor"
	for command in show plan matrix tree "run -- true"; do
		read -ra words <<<"$command"
		has "$(GPUTOPO_OPTIONS='--vendor nvidia' may_exit 1 gputopo "${words[@]}" 2>&1)" "--vendor amd"
	done
	refuses 2 "--vendor amd" gputopo get cpus --vendor nvidia
	refuses 2 "auto|nvidia|amd" gputopo show --vendor intel
}

test_a_lost_amd_gpu_is_noticed_unasked() {
	unset GPUTOPO_OPTIONS
	four_gpus
	gputopo capture good.tar.gz
	machine "host cores=16 threads=1" "amd node=0 "{"at=63 port=60","at=03 port=00"} "amd at=e3 node=1 port=e0"
	exits 1 gputopo doctor --expect good.tar.gz
	exits 1 gputopo diff good.tar.gz
	has "$out" "GPU 0000:83:00.0"
}

test_usable_gpus_decide_the_vendor() {
	unset GPUTOPO_OPTIONS
	four_gpus more="gpu at=1a node=0 state=inaccessible"
	is "$(gputopo get vendor) $(json '.ranks | length' plan)" "amd 4"
	four_gpus more="gpu at=1a node=0"
	rm m/dev/nvidia*
	is "$(gputopo get vendor)" amd
	four_gpus gpus=state=refused more="gpu at=1a node=0"
	is "$(gputopo get vendor)" nvidia
}

ryzen="amd at=0f node=0 class=0x030000 device=0x164e gfx=100306 cus=2"
radeon="amd node=0 class=0x030000 device=0x744c gfx=110000 cus=96"

test_integrated_graphics_comes_last() {
	unset GPUTOPO_OPTIONS
	machine "host sockets=1 cores=4" "$ryzen" "gpu node=0 state=no-driver at=0"{1,2}
	is "$(may_exit 1 json '.findings[].code' doctor)" "gpu-no-driver gpu-no-driver"
	machine "host sockets=1 cores=4" "$ryzen" "$radeon at=0"{3,6}
	is "$(json '.gpus[].ordinal' show)" "1 2 0"
	refuses 2 "out of 2" gputopo pick 3
	machine "host sockets=1 cores=4" "$ryzen"
	is "$(gputopo pick 1)" "$(id 0)"
	machine "host sockets=1 cores=4" "amd at=01 node=0 device=0x74a0 cus=228" "$radeon at=03"
	is "$(json '.gpus | length' pick 2)" 2
}

test_auto_takes_nvidias_gpus_first() {
	four_gpus more="gpu at=1a node=0"
	is "$(json '.gpus[] | .pci, .vendor, .ordinal, .cuda_ordinal' show --vendor auto)" "$g1a nvidia 0 0"
	is "$(sees)" 63,03,e3,83
	four_gpus more="gpu at=1a node=0 state=no-driver"
	is "$(json '.gpus[0].vendor' show --vendor auto) $(gputopo get vendor --vendor auto)" "amd amd"
	machine_a
	has "$(gputopo show 2>&1)" "--vendor nvidia"
	has "$(gputopo show 2>&1)" "No AMD GPU"
	machine host
	is "$(json '.gpus, .warnings | length' show --vendor auto)" "0 0"
}

test_the_commands_of_cuda_stay_with_nvidia() {
	four_gpus more="gpu at=1a node=0"
	is "$(json '.devices[].pci' cuda "$(uuid 0)")" $g1a
	refuses 2 "cannot take --vendor amd" gputopo cuda --vendor amd
	refuses 2 "cannot take --vendor amd" gputopo bench --vendor amd
}

test_a_display_is_no_gpu_where_other_gpus_are_hidden() {
	four_gpus gpu0=state=refused more="amd at=06 node=0 class=0x030000 device=0x699f state=display"
	is "$(json '.gpus[].state' show)" "ok inaccessible ok ok"
}

test_a_display_chip_is_no_gpu() {
	local es1000="amd at=05 node=0 class=0x030000 device=0x515e state=no-driver"
	local display="amd at=06 node=0 class=0x030000 device=0x699f state=display"
	machine host "$es1000" "$display"
	is "$(json '.gpus | length' show) $(json '.warnings | length' show --vendor nvidia)" "0 0"
	machine host "$es1000" "$display" "amd at=07 node=0 class=0x030000 device=0x744c" "amd at=08 node=0 state=no-driver"
	is "$(json '.gpus[] | .pci[5:7], .state' show)" "07 ok 08 no-driver"
	machine host "$es1000" "amd at=07 node=0 class=0x030000 device=0x744c state=refused"
	is "$(json '.gpus[] | .pci[5:7], .state' show)" "07 inaccessible"
}

test_gpus_that_cannot_be_opened_have_no_ordinal() {
	four_gpus gpu0=state=refused gpu2=state=no-device
	is "$(sees)" 03,83
	is "$(json '.gpus[] | .state, .numa_node' show)" "ok 0 inaccessible 0 ok 1 inaccessible 1"
	is "$(sees ROCR_VISIBLE_DEVICES=1)" 83
	rm m/dev/kfd
	is "$(sees)" "none device-denied"
}

test_one_forbidden_render_node_stops_the_runtime() {
	local as_user=()
	four_gpus
	# A plain file stands for a device that anyone may use.
	rm m/dev/dri/renderD131
	mkfifo -m 0 m/dev/dri/renderD131
	if ((EUID == 0)); then
		as_user=(setpriv "--bounding-set=-dac_override,-dac_read_search")
		"${as_user[@]}" test ! -w m/dev/dri/renderD131 || skip "root cannot give up its rights here"
	fi
	is "$(sees "${as_user[@]}")" "none device-denied"
}

test_ordinals_follow_kfd_beyond_nine_nodes() {
	local lines=(host) bus
	for bus in 9{9..0}; do
		lines+=("amd at=$bus node=0")
	done
	machine "${lines[@]}"
	is "$(sees)" 99,98,97,96,95,94,93,92,91,90
	is "$(sees CUDA_DEVICE_ORDER=PCI_BUS_ID GPU_DEVICE_ORDINAL=1)" 99,98,97,96,95,94,93,92,91,90
	is "$(sees ROCR_VISIBLE_DEVICES=010)" 91
}

# cell VALUE ROCR HIP: what each runtime makes of a value. A "!" stands for a warning.
cell() {
	is "$1: $(sees "ROCR_VISIBLE_DEVICES=$1")" "$1: ${2/!/ visible-devices}"
	is "$1: $(sees "HIP_VISIBLE_DEVICES=$1")" "$1: ${3/!/ visible-devices}"
	is "$1: $(sees "CUDA_VISIBLE_DEVICES=$1")" "$1: ${3/!/ visible-devices}"
}

test_variables_that_are_empty() {
	four_gpus
	cell "" none! none!
	is "$(sees HIP_VISIBLE_DEVICES= CUDA_VISIBLE_DEVICES=1)" "none visible-devices"
	is "$(ROCR_VISIBLE_DEVICES='' json '[.gpus[].state] | unique[]' show)" hidden
}

test_variables_with_blanks_and_capitals() {
	four_gpus
	cell "2, 1 " e3,03 e3!
	cell GPU-A1 03 none!
	cell gpu-a1 03 none!
}

test_variables_with_indexes() {
	four_gpus
	cell 3,0 83,63 83,63
	cell 0x1 03 none!
	cell 01 03 none!
	cell +1 03 none!
	cell 1x none! none!
}

test_variables_with_uuids() {
	four_gpus gpu3=id=0
	cell "$(id 2),GPU-a1" e3,03 e3,03
	cell GPU-a none! 63
	cell "$(id 2)0" none! none!
	cell GPU-XX none! none!
	is "$(json '.gpus[2].uuid' show)" null
}

test_variables_that_repeat_a_gpu() {
	four_gpus
	cell 1,1,2 03! 03,e3
	cell 1,GPU-a1,2 03! 03,e3
}

test_variables_with_a_bad_entry() {
	four_gpus
	cell 2,4,1 e3! e3!
	cell 2,-1,1 e3! e3!
	cell 2,,1 e3! e3!
}

test_variables_that_mix_indexes_and_uuids() {
	four_gpus
	cell "3,$(id 0),1" 83,63,03 83,63,03
}

test_variables_stack() {
	four_gpus
	is "$(sees ROCR_VISIBLE_DEVICES=3,1 HIP_VISIBLE_DEVICES=1)" 03
	is "$(sees ROCR_VISIBLE_DEVICES=3,1 CUDA_VISIBLE_DEVICES=1,0)" 03,83
	is "$(sees HIP_VISIBLE_DEVICES=2 CUDA_VISIBLE_DEVICES=1)" e3
	is "$(sees ROCR_VISIBLE_DEVICES=1 CUDA_VISIBLE_DEVICES=1)" "none visible-devices"
	has "$(ROCR_VISIBLE_DEVICES=1 CUDA_VISIBLE_DEVICES=1 gputopo show 2>&1)" "set only one of the two"
}

test_a_damaged_node_leaves_the_order_unknown() {
	four_gpus
	echo "simd_count many" >$kfd/topology/nodes/3/properties
	is "$(sees)" "none bad-file order-unknown"
	is "$(json '.gpus | length' show) $(gputopo get numa_node 03:00.0 2>/dev/null)" "4 0"
}

test_partitions_are_devices_of_one_gpu() {
	four_gpus gpu0=partitions=8 gpu1="partitions=2 device=0x7777 cus=80"
	is "$(json '.gpus[] | .ordinal, .partitions, .compute_units' show)" "8 2 80 0 8 304 11 1 304 10 1 304"
	has "$(gputopo show)" "0-7  0000:63:00.0"
	is "$(gputopo get pci 7) $(gputopo get pci minor:137)" "0000:63:00.0 0000:03:00.0"
	cell "$(id 0)" none! 63
}

test_hidden_partitions_are_counted_from_the_compute_units() {
	four_gpus gpus=partitions=8 gpu0=refused=0124567 gpu1=state=refused
	echo "DPX, CPX" | tee "$pci"/0000:{03,63}:00.0/available_compute_partition >/dev/null
	is "$(json '.gpus[0, 1].partitions' show)" "null 8"
}

test_partitions_that_are_refused_still_count() {
	four_gpus gpus=partitions=8 gpu0=refused=0124567 gpu1=state=refused
	is "$(json '.gpus[] | .state, .ordinal, .partitions' show)" "inaccessible null 8 ok 0 8 ok 9 8 ok 1 8"
}

test_matrix_and_pick_follow_xgmi() {
	four_gpus gpu0=xgmi=cpu*1,e3*4,03*1,83~2 gpu1=xgmi=63*1,83*2 gpu2=xgmi=63*4 gpu3=xgmi=03*2,63~2
	is "$(gputopo matrix | sed -n 2,3p | cut -f1-5 | xargs)" "GPU0 X XGMI XGMI4 SYS GPU1 XGMI X SYS XGMI2"
	is "$(json '.nvlink_known, (.paths[1] | .a, .b, .class, .bandwidth)' matrix)" "true 0000:63:00.0 0000:e3:00.0 XGMI4 200000000000"
	is "$(gputopo pick 2) $(gputopo pick 2 --with 3)" "$(id 0),$(id 2) $(id 1),$(id 3)"
	is "$(json '.nvlink_known' matrix --no-driver)" false
	: >$kfd/topology/nodes/2/io_links/2/properties
	is "$(json '.nvlink_known, .warnings[].code' matrix)" "false bad-file nvlink-unknown"
}

test_partitioned_gpus_are_linked_once_and_picked_by_index() {
	four_gpus gpus="partitions=2 xgmi=all" gpu3=id-step=1
	is "$(json '[.paths[] | .class, .bandwidth] | unique[]' matrix)" "null XGMI"
	is "$(gputopo pick 1 --with 2)" 2,3
	is "$(gputopo pick 1 --with 6)" "$(id 3),GPU-a3000000000000ce"
}

test_run_reads_no_link_file_of_64_partitions() {
	local lines=("host cores=32") bus
	for bus in 1 2 3 4 5 6 7 8; do
		lines+=("amd at=${bus}0 node=$((bus > 4)) partitions=8 xgmi=all")
	done
	machine "${lines[@]}"
	trace run --rank 63 --ranks 64 --visible only -- true
	is "$(paths_like 'nodes/[0-9]+/properties') $(paths_like '_links|mem_banks')" "66 0"
	trace matrix
	is "$(paths_like 'io_links/.*properties')" $((8 * 64))
}

test_run_looks_for_no_amd_gpu_on_an_nvidia_machine() {
	machine_a
	for vendor in nvidia auto; do
		trace run --vendor $vendor -- true
		(($(paths_like nvidia) > 0))
		is "$(paths_like 'kfd|amdgpu')" 0
	done
}

test_ps_asks_kfd_which_gpu_a_process_uses() {
	four_gpus gpu2=partitions=2
	mkdir -p m/proc/{77,78}/fd $kfd/proc/77/queues/0
	for minor in 128 129 130 131 132; do
		ln -s /dev/dri/renderD$minor m/proc/77/fd/$minor
	done
	ln -s /dev/dri/renderD131 m/proc/78/fd/3
	echo "Cpus_allowed_list: 16-19" | tee m/proc/{77,78}/status >/dev/null
	is "$(json '.processes[] | .pid, (.gpus | length)' ps)" "77 4 78 1"
	printf 1005 >$kfd/proc/77/queues/0/gpuid
	is "$(json '.processes[] | .pid, .gpus[], .verdict' ps)" "77 0000:e3:00.0 local"
}

# The variables that choose GPUs, as the command of a rank has them.
chosen() {
	gputopo run "$@" -- env 2>/dev/null | grep -E '^([A-Z]+_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|CUDA_DEVICE_ORDER|GPUTOPO_GPU)=' | sort | xargs
}

test_visible_writes_variables_that_stack() {
	four_gpus
	is "$(chosen --rank 2 --ranks 4)" GPUTOPO_GPU=2
	export ROCR_VISIBLE_DEVICES=3,2,1 HIP_VISIBLE_DEVICES=2,0 CUDA_VISIBLE_DEVICES=0 GPU_DEVICE_ORDINAL=0
	is "$(chosen --rank 1 --ranks 2 --visible only)" \
		"CUDA_VISIBLE_DEVICES=0 GPUTOPO_GPU=0 GPU_DEVICE_ORDINAL=0 HIP_VISIBLE_DEVICES=0 ROCR_VISIBLE_DEVICES=$(id 3)"
	unset CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
	is "$(chosen --rank 1 --ranks 2 --visible first --visible-as index)" \
		"GPUTOPO_GPU=0 HIP_VISIBLE_DEVICES=0,1 ROCR_VISIBLE_DEVICES=3,1"

	# Those who copy a row's variables cannot unset any.
	is "$(json '.ranks[1].env.HIP_VISIBLE_DEVICES' plan --visible only)" 0
	is "$(gputopo run --rank 0 --ranks 2 --visible only -- gputopo get pci 0 2>/dev/null)" 0000:03:00.0
}

test_partitions_divide_the_share_of_their_gpu() {
	four_gpus gpus=partitions=4
	is "$(json '.ranks[0, 1, 3, 4, 15].cpus' plan)" "0-1 2-3 6-7 8-9 30-31"
	is "$(json '.ranks[0, 1, 3, 4, 15].cpus' plan --scope gpu)" "8-9 10-11 14-15 0-1 22-23"
	is "$(json '.ranks[6].env.ROCR_VISIBLE_DEVICES' plan --visible only)" 6
	is "$(ROCR_VISIBLE_DEVICES=6 json '.ranks[].cpus' plan --scope gpu)" 4-5
	is "$(ROCR_VISIBLE_DEVICES=6,1 json '.ranks[1].env.ROCR_VISIBLE_DEVICES' plan --visible only)" 1
	is "$(gputopo run --rank 6 --ranks 16 --visible only -- gputopo run --rank 6 --ranks 16 -- printenv GPUTOPO_CPUS ROCR_VISIBLE_DEVICES 2>/dev/null | xargs)" "12-13 6"
}

test_a_task_in_a_device_cgroup_keeps_to_its_partition() {
	four_gpus gpus=partitions=4 gpu0=state=refused gpu1=refused=013 gpu2=state=refused gpu3=state=refused
	is "$(json '.ranks[] | .cpus, .env.ROCR_VISIBLE_DEVICES' plan --scope gpu --visible only)" "4-5 $(id 1)"
}

test_tasks_of_slurm_with_one_partition_each_get_disjoint_cores() {
	local task
	four_gpus gpus=partitions=2
	export SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE=8 SLURM_GPUS_ON_NODE=8 SLURMD_TRES_BIND=gpu:per_task:1
	for task in {0..7}; do
		SLURM_LOCALID=$task ROCR_VISIBLE_DEVICES=$task json '.ranks[0].cpus, .warnings[].code' run --dry-run
	done >planned
	is "$(xargs <planned)" "8-11 12-15 0-3 4-7 24-27 28-31 16-19 20-23"
}

test_a_capture_serves_either_vendor() {
	four_gpus gpus=xgmi=all gpu1="partitions=4 refused=1" more="gpu at=1a node=0"
	gputopo capture --no-anonymize --vendor nvidia both.tar.gz
	for command in show matrix "show --vendor nvidia"; do
		read -ra words <<<"$command"
		is "$(json '.gpus, .paths' "${words[@]}" --from both.tar.gz)" "$(json '.gpus, .paths' "${words[@]}")"
	done
}

test_an_anonymous_capture_has_other_ids() {
	four_gpus gpu0=partitions=2
	gputopo capture --anonymize hidden.tar.gz
	lacks "$(tar xOf hidden.tar.gz)" a0000000000000cd
	lacks "$(tar xOf hidden.tar.gz)" "$(printf %u 0xa0000000000000cd)"
	is "$(json '[.gpus[].uuid | strings] | unique | length' show --from hidden.tar.gz)" 4
	is "$(gputopo pick 1 --with 0 --from hidden.tar.gz)" 0,1
}

test_exports_are_read_back() {
	local facts='.gpus[] | .pci, .vendor, .ordinal, .numa_node, .compute_units, .gfx'
	four_gpus gpus="device=0x740f cus=104 gfx=90010" gpu0=xgmi=e3*4,03*1 gpu1=xgmi=63*1 gpu2=xgmi=63*4
	for format in hwloc nccl; do
		gputopo export $format >exported.xml
		is "$(json "$facts" show --vendor auto --from exported.xml)" "$(json "$facts" show)"
		is "$(json '.paths[].class' matrix --from exported.xml)" "$(json '.paths[].class' matrix)"
	done
	four_gpus gpus="partitions=2 xgmi=all"
	gputopo export hwloc >exported.xml
	is "$(json "$facts, .partitions, .uuid" show --from exported.xml)" "$(json "$facts, .partitions, .uuid" show)"
}

test_gres_has_a_line_for_each_partition() {
	four_gpus gpu0="partitions=2 xgmi=03*1" gpu1=xgmi=63*1
	gputopo export gres >gres.conf
	is "$(grep -oP 'File=/dev/dri/renderD\K\d+|Cores=\K\S+' gres.conf | xargs)" "128 0-15 129 0-15 130 0-15 131 16-31 132 16-31"
	is "$(grep -c Flags=amd_gpu_env gres.conf)" 5
	has "$(grep renderD130 gres.conf)" Links=1,1,-1,0,0
}

test_nothing_speaks_of_nvidia() {
	four_gpus gpus=xgmi=all gpu3=state=no-driver
	for command in show tree "tree --svg -" matrix plan doctor "doctor --deep" "export gres"; do
		read -ra words <<<"$command"
		may_exit 1 gputopo "${words[@]}" >said 2>&1
		has "$(<said)" 0
		is_empty "$(grep -iE 'nvidia|cuda|nvlink|nvml|\bSMs?\b' said)"
	done
	has "$(gputopo tree --svg -)" xGMI
	lacks "$(CUDA_MPS_PIPE_DIRECTORY=/run/mps gputopo run --dry-run)" CUDA
}

test_doctor_and_diff_know_amd_gpus() {
	four_gpus
	exits 0 gputopo doctor
	has "$(gputopo doctor --vendor nvidia)" "--vendor amd"
	mv m before
	four_gpus gpu2=partitions=8
	exits 1 gputopo diff before m
	has "$out" partitions
	rm m/dev/kfd
	has "$(may_exit 1 json '.findings[].code' doctor)" device-denied
}

run_tests
