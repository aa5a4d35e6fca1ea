#!/bin/bash
# `export prometheus`. The system tests give it to the real promtool and node exporter.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

test_places_links_and_states() {
	local line gpu='pci="0000:9a:00.0"' nic='pci="0000:9b:00.0"'
	machine "host cores=2" "gpu at=9a node=1 switch=96 nvlinks=switch*18 fabric=3 fatal-errors=0" "nic at=9b node=1 switch=96"
	gputopo export prometheus >metrics
	while read -r line; do
		grep -qxF "$line" metrics || fail "no line reads: $line" "$(<metrics)"
	done <<-END
		gputopo_gpus 1
		gputopo_gpu_info{$gpu,uuid="$(uuid 0)",name="NVIDIA H100 80GB HBM3",vbios="96.00.74.00.01",socket="1",cpus="2-3,6-7",nics="mlx5_0"} 1
		gputopo_gpu_state{$gpu,state="ok"} 1
		gputopo_gpu_state{$gpu,state="lost"} 0
		gputopo_gpu_numa_node{$gpu} 1
		gputopo_gpu_nvlinks{$gpu} 18
		gputopo_gpu_nvlink_health{$gpu,state="healthy"} 1
		gputopo_nic_up{$nic,nic="mlx5_0"} 1
		gputopo_nic_rate_bytes_per_second{$nic,nic="mlx5_0"} 50000000000
		gputopo_pcie_link_lanes{$gpu,kind="gpu"} 16
		gputopo_pcie_link_transfers_per_second{$gpu,kind="gpu"} 2500000000
		gputopo_pcie_link_max_transfers_per_second{$nic,kind="nic"} 32000000000
		# TYPE gputopo_pcie_errors_total counter
		gputopo_pcie_errors_total{$gpu,kind="gpu",class="correctable"} 9
		gputopo_findings{severity="fault"} 0
	END
}

test_findings_are_counted_and_do_not_fail_it() {
	machine "host cores=2" "gpu at=01 node=0 fatal-errors=2"
	: | tee m/proc/cpuinfo "$pci/0000:01:00.0/max_link_width"
	exits 0 gputopo export prometheus
	has "$out" 'gputopo_findings{severity="fault"} 1'
	has "$out" 'gputopo_finding{code="pcie-errors",severity="fault",subject="0000:01:00.0"} 1'
	has "$out" 'gputopo_finding{code="bad-file",severity="note",subject="host"} 2'
	has "$(STANDIN_FAULT=crash:nvmlInit_v2 gputopo export prometheus)" 'gputopo_finding{code="driver-hung",severity="fault"'
}

test_what_is_unknown_has_no_sample() {
	machine "host cores=2" "gpu at=01"
	exits 0 gputopo export prometheus --no-driver
	has "$out" "gputopo_gpus 1"
	for metric in numa_node gpu_nvlinks errors_total socket= nic_up; do
		lacks "$out" $metric
	done
}

test_names_stay_text() {
	machine "host cores=2" 'gpu at=01 node=0 name=a"}\n,b="c' 'nic at=02 node=0 name=x"y\z'
	exits 0 gputopo export prometheus
	has "$out" 'name="a\"}\\n,b=\"c",'
	has "$out" 'gputopo_nic_up{pci="0000:02:00.0",nic="x\"y\\z"} 1'
}

run_tests
