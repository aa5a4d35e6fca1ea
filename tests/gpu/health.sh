#!/bin/bash
# On a real, healthy GPU: the health check, and asking the real drivers in a child.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

need_gpu() {
	nvidia-smi -L 2>/dev/null | grep -q ^GPU || skip "there is no GPU"
}

smi() {
	nvidia-smi -i 0 --query-gpu="$1" --format=csv,noheader
}

test_doctor_finds_no_fault_alone_or_against_its_own_capture() {
	need_gpu
	exits 0 gputopo doctor
	echo "$out"
	is_empty "$(json '.findings[] | select(.severity == "fault" or .code == "gpu-unreachable") | .message' doctor)"
	is_empty "$(json '.unchecked[] | select(.check == "nvlinks") | .message' doctor)"
	gputopo capture --no-anonymize good.tar.gz
	gputopo capture --anonymize anonymous.tar.gz
	for capture in good.tar.gz anonymous.tar.gz; do
		exits 0 gputopo doctor --expect $capture
		lacks "$out" unexpected
	done
	has "$(gputopo diff good.tar.gz anonymous.tar.gz good.tar.gz)" "Group 1, 3 machines"
	lacks "$(gzip -dc anonymous.tar.gz | tr -d '\0')" "$(smi uuid)"
}

test_firmware_mode_and_domain_agree_with_nvidia_smi() {
	need_gpu
	local cluster mode=0
	exits 0 gputopo export prometheus
	has "${out,,}" "vbios=\"$(smi vbios_version | tr '[:upper:]' '[:lower:]')\""
	has "$out" 'gputopo_findings{severity="fault"} 0'

	gputopo capture - | tar xzO gputopo/nvml >answer
	[[ $(smi mig.mode.current) != Enabled ]] || mode=1
	has "$(<answer)" "mig-mode: $mode"
	lacks "$(<answer)" links-unknown
	grep -v '^\(link\|to\|mb-per-second\):\|^$' answer

	cluster=$(smi fabric.clusterUuid)
	if [[ $cluster == *[1-9a-f]*-* ]]; then
		is "$(gputopo get nvlink_domain)" "$cluster.$(smi fabric.cliqueId)"
	else
		exits 3 gputopo get nvlink_domain
	fi
}

test_the_table_of_nvidia_smi_agrees_with_the_machine() {
	need_gpu
	local places='.gpus[] | select(.state == "ok") | .ordinal, .numa_node, .cpus'
	export CUDA_DEVICE_ORDER=PCI_BUS_ID
	nvidia-smi topo -m | gputopo show --from -
	is "$(nvidia-smi topo -m | json "$places" show --from -)" "$(json "$places" show)"
	same <(nvidia-smi topo -m | gputopo matrix --from - | grep ^GPU) <(gputopo matrix | grep ^GPU)
}

# No real driver starts within a millisecond.
test_a_missed_deadline_harms_neither_the_command_nor_the_driver() {
	need_gpu
	exits 1 gputopo doctor --driver-timeout 0.001
	has "$out" "fault   driver-hung"
	refuses 1 driver-hung gputopo cuda --driver-timeout 0.001
	has "$(gputopo cuda)" "$(smi uuid)"
	has "$(gputopo bench 0 --time 50)" GB/s
}

run_tests
