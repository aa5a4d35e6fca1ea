#!/bin/bash
# Each finding of `doctor`, raised and not raised.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

findings() {
	may_exit 1 json '.findings[] | "\(.severity):\(.code)"' doctor "$@"
}

test_a_healthy_machine_has_no_finding() {
	machine_a gpus=fatal-errors=0
	exits 0 gputopo doctor
	is "$out$err" "Nothing is wrong."
	for name in grace server workstation; do
		is_empty "$(findings --from sample:$name)"
	done
}

test_what_could_not_be_checked_is_said() {
	machine_a gpus=fatal-errors=0 gpu1=power=suspended
	is "$(json '.unchecked[].check' doctor --no-driver)" "pcie-links nvlinks"
	touch "m/sys/class/infiniband/gputopo-read-error 13"
	has "$(gputopo export prometheus)" 'gputopo_unchecked{check="nics"} 1'
	echo '<system><cpu numaid="0"><pci busid="01:00.0" class="0x030200"/><pci busid="02:00.0" class="0x020700"/></cpu></system>' >bare.xml
	exits 0 gputopo doctor --from bare.xml
	is "$out" "$(printf 'Not checked: the %s.\n' "state of 1 GPU" "PCIe link of 1 GPU" "PCIe errors of 1 GPU" "NVLinks of 1 GPU" "ports of 1 NIC")"$'\n'"Nothing else shows a problem."
}

test_a_fault_has_evidence_a_remedy_and_exit_1() {
	machine_a gpu1="width=4 now=32.0"
	exits 1 gputopo doctor
	has "$out" "fault   link-width $g3b: the PCIe link runs at x4, and could run at x16"
	has "$out" "Remedy: reseat"
	gputopo capture c.tar.gz
	is "$(may_exit 1 json '.findings[] | .code, .subject' doctor --from c.tar.gz)" "link-width $g3b"
}

test_link_width() {
	machine_a nic0=width=8
	is "$(findings)" fault:link-width
	machine_a
	echo 8 >"$pci/0000:17:00.0/current_link_width"
	is "$(may_exit 1 json '.findings[].subject' doctor)" 0000:17:00.0
	machine_a gpu0=max-width=8 gpu1="width=1 power=suspended"
	is_empty "$(findings)"
	machine_a gpu0="slot-width=8 width=8" gpu1=slot-speed=16
	is "$(findings)" "note:slot-limited note:slot-limited"
}

# pair [PART=KEYS]...: a small machine with two GPUs and two NICs, for checks against a peer.
pair() {
	local host='' process='' gpus='' gpu0='' gpu1='' nics='' nic0='' nic1='' more='' "$@"
	machine "host cores=2 $host" "process $process" \
		"gpu at=1a node=0 switch=16 $gpus $gpu0" "gpu at=9a node=1 switch=96 $gpus $gpu1" \
		"nic name=mlx5_0 at=1b node=0 switch=16 $nics $nic0" "nic name=mlx5_1 at=9b node=1 switch=96 $nics $nic1" "$more"
}

test_a_narrow_link_is_a_fault_only_where_that_is_certain() {
	pair gpu0=width=8
	is "$(findings)" warning:link-width
	pair gpu0="width=8 slot-speed=16 now=16.0"
	is "$(findings)" fault:link-width
	machine "host sockets=1 cores=2" "gpu at=01 node=0 width=8 now=32.0"
	is "$(findings)" note:link-width
	exits 0 gputopo doctor
	machine "host sockets=1 cores=2" "gpu at=01 node=0 port=00 width=8 now=32.0"
	is "$(findings)" fault:link-width
	echo 0x1b36 >"$pci/0000:00:01.0/vendor"
	is "$(findings)" note:link-width
}

# set_link ADDRESS WIDTH SPEED: how a function's link runs now.
set_link() {
	echo "$2" >"$pci/$1/current_link_width"
	echo "$3 GT/s PCIe" >"$pci/$1/current_link_speed"
}

test_a_gpu_beside_its_cpu_has_no_link_to_judge() {
	local gpu="gpu at=01 node=0 port=00 width=1"
	machine "host sockets=1 cores=1" "$gpu speed=2 now=2.5 device=0x2e12"
	is_empty "$(findings)"
	machine "host sockets=1 cores=1" "$gpu now=32.0 c2c=10"
	is_empty "$(findings)"
	machine "host sockets=1 cores=1" "$gpu now=32.0"
	is "$(findings)" fault:link-width
}

test_the_switch_inside_an_amd_gpu() {
	local uplink=0000:01:00.0
	machine "host sockets=1 cores=1" "amd at=03 node=0 switch=00 class=0x030000 device=0x744c"
	echo 0x1002 | tee "$pci"/{$uplink,0000:02:03.0}/vendor >/dev/null
	gputopo capture busy.tar.gz
	set_link $uplink 1 2.5
	is "$(findings --expect busy.tar.gz)" note:link-width
	exits 0 gputopo diff busy.tar.gz
	echo 0x120000 >"$pci/0000:03:00.0/class"
	is "$(findings)" warning:link-width
	set_link $uplink 4 32.0
	is "$(findings)" fault:link-width
}

test_the_uplink_of_a_switch() {
	local uplink=0000:17:00.0
	pair
	set_link $uplink 16 5.0
	is "$(json '.findings[] | .severity, .subject, .message' doctor)" "warning $uplink the PCIe link runs at Gen2, and could run at Gen5"
	set_link $uplink 16 2.5
	is_empty "$(findings)"
	set_link $g1a 16 32.0
	is "$(findings)" warning:link-speed
	set_link $uplink 8 32.0
	echo 8 >"$pci/0000:16:02.0/max_link_width"
	is "$(findings)" note:slot-limited
	set_link $uplink 1 16.0
	echo 0x1d0f >"$pci/$uplink/vendor"
	is_empty "$(findings)"
}

silent='width=63 max-width=63 now=Unknown'

test_a_gpu_that_has_fallen_off_the_bus() {
	pair gpu1="$silent handle-error=999"
	is "$(may_exit 1 json '.findings[] | .severity, .code, .subject' doctor)" "fault gpu-lost $g9a"
	is "$(findings --no-driver)" fault:gpu-lost
	gputopo capture c.tar.gz
	is "$(findings --from c.tar.gz)" fault:gpu-lost
	pair gpus="$silent"
	is "$(findings --no-driver)" "fault:gpu-lost fault:gpu-lost"
	pair gpu1=uuid-error=15
	is "$(findings)" fault:gpu-lost
}

test_a_silent_link_alone_proves_nothing() {
	local host="host sockets=1 cores=2" gpu="gpu at=01 node=0"
	machine "$host" "$gpu $silent"
	is_empty "$(findings)$(findings --no-driver)"
	machine "$host" "$gpu $silent" "gpu at=02 node=0"
	is_empty "$(findings)"
	is "$(findings --no-driver)" fault:gpu-lost
	machine "$host" "$gpu $silent uuid-error=999"
	is "$(findings)" fault:gpu-lost
	machine "$host" "$gpu $silent" "nvml init=999"
	is "$(findings)" "fault:gpu-lost note:nvml-unavailable"
	machine "$host" "$gpu handle-error=999"
	is "$(findings)" warning:gpu-unreachable
}

test_errors_of_nvml() {
	local expected keys
	while read -r expected keys; do
		machine "host sockets=1 cores=1" "gpu at=01 node=0 $keys" "nvml $keys"
		is "$keys: $(findings)" "$keys: ${expected#-}"
	done <<-END
		fault:gpu-broken handle-error=8
		fault:gpu-broken uuid-error=11
		fault:gpu-broken mig-error=16
		fault:gpu-lost link-error=15
		warning:gpu-unreachable handle-error=6
		warning:gpu-unreachable uuid-error=14
		warning:gpu-unreachable link-error=999 $silent
		- handle-error=4
		- handle-error=17
		- uuid-error=3 mig-error=3 link-error=2
	END
	pair gpu1=link-error=16
	gputopo capture c.tar.gz 2>/dev/null
	exits 1 gputopo doctor --from c.tar.gz
	has "$out" "GPU $g9a cannot be used: the stand-in refuses (NVML error 16)"
	pair more="nvml init=8"
	has "$(findings)" fault:gpu-broken
}

test_virtual_functions_of_a_vgpu_host_are_no_gpus() {
	pair more="gpu at=1a:00.4 node=0 switch=16 state=no-driver physfn=1a
		gpu at=1a:00.5 node=0 switch=16 state=masked physfn=1a"
	is_empty "$(findings)"
	is "$(json '.gpus[].pci' show)" "$g1a $g9a"
}

test_nvlinks_are_held_against_those_of_peers() {
	local all='nvlinks=switch*18'
	pair gpus="$all"
	is_empty "$(findings)"
	pair gpu0="$all"
	exits 1 gputopo doctor
	has "$out" "fault   nvlink-degraded $g9a: this GPU has 0 NVLinks to the switches, and others of its model have 18"
	pair gpu0="$all" gpu1='nvlinks=switch*17'
	is "$(findings)" fault:nvlink-degraded
	for innocent in migs=0 migs=2 link-error=4 handle-error=4 state=inaccessible device=0x2331; do
		pair gpu0="$all" gpu1=$innocent
		is_empty "$(CUDA_DEVICE_ORDER=PCI_BUS_ID findings)"
	done
}

test_an_old_capture_does_not_tell_the_mig_mode() {
	pair gpu0='nvlinks=switch*18'
	mkdir old
	gputopo capture - | tar xz -C old
	sed -i /^mig-mode/d old/gputopo/nvml
	is "$(findings --from old)" warning:nvlink-degraded
}

test_the_health_of_the_fabric() {
	local expected keys
	while read -r expected keys; do
		machine "host sockets=1 cores=1" "gpu at=01 node=0 fabric=3 $keys" "nvml $keys"
		is "-$(findings)" "-${expected#-}"
	done <<-END
		- fabric-mask=0xaa fabric-summary=1
		- fabric-status=3
		- fabric-summary=2 migs=0
		- fabric=0 fabric-status=999
		fault:nvlink-degraded fabric-summary=2
		fault:nvlink-degraded fabric-status=999
		fault:nvlink-degraded fabric-mask=0x9a fabric-version=2
		fault:nvlink-degraded fabric-status=999 fabric-version=1
		warning:nvlink-degraded fabric-summary=3
		warning:nvlink-degraded fabric-mask=0xa9
		warning:nvlink-degraded fabric=2 fabric-status=999
	END
}

test_a_fabric_that_is_not_joined_long_after_boot() {
	pair gpus=fabric=2
	echo "95.20 700.11" >m/proc/uptime
	is "$(findings)" "warning:nvlink-degraded warning:nvlink-degraded"
	echo "86400.20 700.11" >m/proc/uptime
	gputopo capture c.tar.gz
	is "$(findings --from c.tar.gz)" "fault:nvlink-degraded fault:nvlink-degraded"
	pair gpus="fabric=2 joins-at-question=2"
	echo "86400.20 700.11" >m/proc/uptime
	is_empty "$(findings)"
}

test_the_nvlink_domain() {
	local domain=abababab-abab-abab-abab-abababababab.7
	pair gpu0="fabric=3 cluster=0xab clique=7" gpu1="fabric=3 clique=7"
	is "$(json '.gpus[].nvlink_domain' show --nvml)" "$domain null"
	is "$(gputopo get nvlink_domain)" $domain
	pair gpu0="fabric=3 cluster=0xab clique=7" gpu1="fabric=2 cluster=0xab" more="nvml fabric-version=2"
	gputopo capture --no-anonymize c.tar.gz
	is "$(json '.gpus[].nvlink_domain' show --nvml --from c.tar.gz)" "$domain null"
	pair gpu0="fabric=3 cluster=0xab clique=7" more="nvml fabric-version=1"
	is "$(gputopo get nvlink_domain)" $domain
}

test_pcie_errors() {
	pair gpus=fatal-errors=0 nics=fatal-errors=0
	is_empty "$(findings)"
	pair gpu0=fatal-errors=1 nic1=fatal-errors=3
	is "$(findings)" "fault:pcie-errors fault:pcie-errors"
	exits 1 gputopo doctor
	has "$out" "0000:9b:00.0: the kernel has counted 3 fatal PCIe errors"
	echo "TOTAL_ERR_FATAL many" | tee "$pci"/0000:{1a,9b}:00.0/aer_dev_fatal >/dev/null
	is "$(findings)" "note:bad-file note:bad-file"
}

test_pcie_errors_at_the_ports_above() {
	local port
	pair more="disk at=05 node=0 port=04"
	echo "TOTAL_ERR_FATAL 1" >"$pci/0000:04:05.0/aer_dev_fatal"
	echo "TOTAL_ERR_COR 40" >"$pci/0000:16:02.0/aer_dev_correctable"
	is_empty "$(findings)"
	for port in 0000:16:02.0 0000:17:00.0 0000:18:1a.0 0000:18:1b.0; do
		echo "TOTAL_ERR_FATAL 2" >"$pci/$port/aer_dev_fatal"
		is "$(may_exit 1 json '.findings[] | .severity, .code, .subject' doctor)" "fault pcie-errors $port"
		has "$(gputopo export prometheus | grep "errors_total{pci=\"$port")" 'class="fatal"} 2'
		rm "$pci/$port/aer_dev_fatal"
	done
}

test_a_slow_nic() {
	pair nic1=rate=100
	is "$(json '.findings[] | .severity, .code, .subject' doctor)" "warning nic-slow mlx5_1"
	pair nics=rate=100
	is_empty "$(findings)"
	pair more="nic name=manager at=05 node=0 rate=100 max-width=2"
	is_empty "$(findings)"
	pair more="nic name=eth0 kind=ethernet at=05 node=0 rate=100"
	is_empty "$(findings)"
}

test_a_slow_link_to_a_nic() {
	pair nic1=now=2.5
	is "$(json '.findings[] | .severity, .code, .message' doctor)" \
		"warning link-speed the PCIe link runs at Gen1, and could run at Gen5"
	pair nic1=slot-speed=16
	is "$(findings)" note:slot-limited
	pair nic1="now=2.5 state=down"
	lacks "$(findings)" link-speed
}

test_a_node_without_memory() {
	pair host=memoryless=1
	is "$(json '.findings[] | .severity, .code, .subject' doctor)" "warning node-no-memory $g9a"
	machine "host cores=2 memoryless=1" "gpu at=01 node=0"
	is_empty "$(findings)"
}

test_a_cpuset_without_the_gpus_own_memory() {
	pair gpu0=memory-node=2 more="node id=2 memory=8" process=mems=0-1
	exits 0 gputopo doctor
	has "$out" "warning mems-remote $g1a: this process may use the memory of nodes 0-1, and this GPU's own memory is node 2"
	pair gpu0=memory-node=2 more="node id=2 memory=8" process=mems=0-2
	is_empty "$(findings)"
}

test_a_mask_that_openmp_has_narrowed() {
	machine "host sockets=1 cores=4" "gpu at=01 node=0" "process cpus=0,4"
	is "$(OMP_PROC_BIND=true findings) $(OMP_PLACES=cores findings)" "warning:mask-narrow warning:mask-narrow"
	is_empty "$(findings)$(OMP_PROC_BIND=FALSE OMP_PLACES=cores findings)"
	machine "host sockets=1 cores=4" "gpu at=01 node=0" "process cpus=0-1"
	is_empty "$(OMP_PROC_BIND=true findings)"
	machine "host sockets=1 cores=4" "gpu at=01 node=0" "process cpuset=0"
	is_empty "$(OMP_PROC_BIND=true findings)"
}

balance() {
	mkdir -p m/proc/sys/kernel
	echo "$1" >m/proc/sys/kernel/numa_balancing
}

test_numa_balancing() {
	pair
	balance 1
	is "$(findings)" note:numa-balancing
	balance 0
	is_empty "$(findings)"
	machine "host sockets=1 cores=1" "gpu at=01 node=0"
	balance 1
	is_empty "$(findings)"
}

test_a_rank_that_cannot_open_its_peers() {
	pair gpu1=state=inaccessible
	is "$(SLURM_GPUS_ON_NODE=2 findings)" note:peers-isolated
	is_empty "$(SLURM_GPUS_ON_NODE=1 findings)"
	pair
	is_empty "$(SLURM_GPUS_ON_NODE=2 CUDA_VISIBLE_DEVICES=0 findings)"
}

unexpected() {
	may_exit 1 json '.findings[] | select(.code == "unexpected") | "\(.severity) \(.subject): \(.message)"' doctor --expect good.tar.gz
}

test_expect_finds_what_is_missing_or_worse() {
	pair gpus='nvlinks=switch*18'
	gputopo capture good.tar.gz
	is_empty "$(findings --expect good.tar.gz)"
	rm -r "${driver:?}/gpus/$g9a" "${pci:?}/$g9a" m/sys/class/infiniband/mlx5_0
	exits 0 gputopo doctor
	exits 1 gputopo doctor --expect good.tar.gz
	has "$out" "fault   unexpected GPU $g9a: the good machine has it, and this one does not"
	has "$out" "fault   unexpected NIC 0000:1b:00.0: the good machine has it"
	pair gpus='nvlinks=switch*18' nics=state=down
	has "$(unexpected)" "fault NIC 0000:9b:00.0: state is down here, and up on the good machine"
	pair
	has "$(unexpected)" "fault GPU $g1a: nvlinks is 0 here, and 18 on the good machine"
	pair gpus='nvlinks=switch*18' host=memory=32
	has "$(unexpected)" "fault node 1: memory is 32 GiB here, and 64 GiB on the good machine"
}

test_expect_allows_what_a_healthy_machine_may_change() {
	pair gpus='nvlinks=switch*18' nic1=state=down
	gputopo capture good.tar.gz
	pair host=driver=590.1 gpu0="migs=2 vbios=97.00" gpu1='nvlinks=switch*18 width=8' nic0=name=ib0 \
		more="nic name=virtual at=1b:00.2 node=0 switch=16 physfn=1b"
	is "$(CUDA_VISIBLE_DEVICES=1 findings --expect good.tar.gz)" warning:link-width
}

test_a_check_that_cannot_run_prints_no_result() {
	pair
	refuses 2 "--expect: " gputopo doctor --expect absent.tar.gz
	refuses 1 absent gputopo doctor --from absent
}

# The folder "local" stands in for /usr/local/bin, which no default path has.
test_the_manuals_health_script_needs_no_environment() {
	mkdir local
	awk '/^## /{ here = $2 == "Slurm" } /^```/{ inside = $0 == "```bash"; next } here && inside' "$srcdir/docs/health.md" |
		sed "s|/etc/gputopo|$PWD|; s|/usr/local/bin|$PWD/local|" >check
	printf '#!/bin/sh\nGPUTOPO_SYSROOT=%s GPUTOPO_NVML_LIBRARY=%s exec %s "$@"\n' "$PWD/m" "$GPUTOPO_NVML_LIBRARY" "$program" >local/gputopo
	printf '#!/bin/sh\necho "$*"\n' | tee local/logger >local/scontrol
	chmod +x check local/*
	pair
	gputopo capture good.tar.gz
	is_empty "$(env -i SLURMD_NODENAME=n7 ./check 2>&1)"
	pair gpu0=fatal-errors=1
	has "$(env -i SLURMD_NODENAME=n7 ./check)" "update NodeName=n7 State=drain Reason=gputopo: fault   pcie-errors"
}

test_ignore_and_fail_on() {
	pair gpu0=fatal-errors=1 nic1=rate=100
	balance 1
	is "$(findings --ignore "nic-slow, numa-balancing")" fault:pcie-errors
	exits 0 gputopo doctor --ignore pcie-errors
	exits 1 gputopo doctor --ignore pcie-errors --fail-on warning
	exits 0 gputopo doctor --ignore pcie-errors,nic-slow --fail-on warning
	has "$out" "0 faults, 0 warnings, 1 note."
	refuses 2 '"nic-slo" is none' gputopo doctor --ignore nic-slo
}

test_a_sleeping_gpu_that_no_table_knows_is_left_asleep() {
	machine "host sockets=1 cores=1" "gpu at=01 node=0 device=0x9999 power=suspended"
	is "$(warned show)" gpu-suspended
	is_empty "$(started)"
}

test_amd_gpus() {
	machine "host cores=2" "amd at=03 node=0 port=00" "amd at=83 node=1 port=80"
	is "$(findings --vendor nvidia)" warning:other-vendor
	is_empty "$(findings)"
	gputopo capture good.tar.gz
	machine "host cores=2" "amd at=03 node=0 port=00 cus=64" "amd at=83 node=1 port=80 state=no-driver"
	exits 1 gputopo doctor --expect good.tar.gz
	has "$out" "gpu-no-driver 0000:83:00.0: this GPU is on the bus, but the amdgpu module does not have it"
	has "$out" "unexpected GPU 0000:03:00.0: compute_units is 64 here"
	lacks "${out,,}" nvidia
}

test_the_gpus_of_both_vendors_are_checked() {
	pair more="amd at=03 node=0 port=00"
	is_empty "$(CUDA_VISIBLE_DEVICES=1 findings)"
	pair more="amd at=03 node=0 port=00 width=4"
	is "$(findings) $(gputopo capture - | findings --from -)" "fault:link-width fault:link-width"
	is_empty "$(findings --vendor nvidia)"
	pair gpus=state=no-driver more="amd at=03 node=0 port=00"
	is "$(findings)" "fault:gpu-no-driver fault:gpu-no-driver"
	has "$(gputopo export prometheus)" 'gputopo_findings{severity="fault"} 2'
}

test_gpu_states() {
	machine_a gpu0=state=lost gpu1=state=no-driver gpu2=state=excluded
	is "$(findings)" "fault:gpu-lost fault:gpu-no-driver note:gpu-excluded"
	machine_a gpu0=state=dead
	is "$(findings)" fault:gpu-lost
	machine_a gpu0=state=masked gpu1=state=inaccessible
	is_empty "$(CUDA_VISIBLE_DEVICES=0 findings)"
	machine "host"
	is "$(findings)" note:no-gpu
}

test_gpus_that_are_set_aside_for_guests() {
	pair
	gputopo capture good.tar.gz
	pair gpu1=state=no-driver
	ln -s /sys/bus/pci/drivers/vfio-pci "$pci/$g9a/driver"
	gputopo capture c.tar.gz
	is "$(findings --from c.tar.gz --expect good.tar.gz)" note:gpu-excluded
	ln -sfn /sys/bus/pci/drivers/nouveau "$pci/$g9a/driver"
	exits 1 gputopo doctor
	has "$out" "gpu-no-driver $g9a: nouveau holds this GPU"
}

test_driver() {
	machine_a more="nvml init=18"
	is "$(findings)" fault:driver-mismatch
	is_empty "$(findings --no-driver)"
	is "$(GPUTOPO_NVML_LIBRARY=/absent findings)" note:nvml-unavailable
}

test_gpu_memory_offline() {
	machine_a gpu0="memory-node=2 memory-status=online_failed" more="node id=2"
	is "$(findings)" fault:gpu-memory-offline
}

test_locality() {
	machine_a gpu0=node=-1
	is "$(findings)" warning:numa-unknown
	machine "host sockets=1" "gpu at=01"
	is_empty "$(findings)"
	machine "host nodes=1" "gpu at=01 node=0"
	is "$(findings)" warning:topology-inconsistent
	machine "host" "gpu node=0 under=VMBUS:00/guid/ at=0"{1,2}
	is "$(findings)" warning:numa-doubtful
	echo '<system><cpu numaid="0"/></system>' >hints.xml
	has "$(findings --hints hints.xml)" warning:hints-mismatch
	machine_a
	: >m/proc/cpuinfo
	is "$(findings)" note:bad-file
}

test_nics() {
	machine_a nic0=state=down
	is "$(json '.findings[] | .severity, .code, .subject' doctor)" "warning nic-down mlx5_0"
	exits 0 gputopo doctor
	machine_a more="nic name=second-port at=1b:00.1 node=0 switch=16 state=down"
	is "$(findings)" note:nic-down
	machine_a more="nic name=eth1 kind=ethernet at=05 node=0 state=down"
	is_empty "$(findings)"
	machine "host" "gpu at=01 node=0" "nic at=81 node=1"
	is "$(findings)" warning:nic-far
	machine "host" "gpu at=01 node=0" "nic at=81 node=1 kind=ethernet"
	is "$(findings)" note:nic-far
}

test_all_infiniband_ports_are_down() {
	local roce="nic name=eth kind=roce at=1c node=0 switch=16"
	pair nics=state=down more="$roce"
	is "$(json '.findings[] | select(.code == "nic-down") | .severity' doctor)" "warning warning"
	pair more="$roce state=down"
	is "$(findings)" note:nic-down
}

# times_down COUNT COUNT
times_down() {
	mkdir -p m/sys/class/infiniband/mlx5_{0,1}/ports/1/counters
	echo "$1" >m/sys/class/infiniband/mlx5_0/ports/1/counters/link_downed
	echo "$2" >m/sys/class/infiniband/mlx5_1/ports/1/counters/link_downed
}

test_a_port_that_keeps_going_down() {
	pair
	times_down 0 212
	is "$(json '.findings[] | .severity, .code, .subject' doctor)" "warning nic-flapping mlx5_1"
	has "$(gputopo export prometheus)" 'gputopo_nic_link_downs_total{pci="0000:9b:00.0",nic="mlx5_1"} 212'
	times_down 0 3
	is_empty "$(findings)"
	times_down 40 43
	is_empty "$(findings)"
}

may_lock() {
	mkdir -p m/proc/self
	printf 'Max open files 1024 4096 files\nMax locked memory         %s      unlimited    bytes\n' "$1" >m/proc/self/limits
}

test_the_limit_on_locked_memory() {
	pair
	may_lock 8388608
	gputopo capture c.tar.gz
	has "$(gputopo doctor --from c.tar.gz)" "warning memlock-low environment: this process may lock only 8 MiB"
	may_lock unlimited
	is_empty "$(findings)"
	pair nics=kind=ethernet
	may_lock 8388608
	is_empty "$(findings)"
}

test_the_environment() {
	machine_a process="cpuset=0-15 mems=0"
	is "$(CUDA_VISIBLE_DEVICES=2 findings)" "warning:cpuset-remote warning:mems-remote"
	is_empty "$(CUDA_VISIBLE_DEVICES=0,1 findings)"
	is "$(CUDA_VISIBLE_DEVICES=0,7 findings)" warning:visible-devices
	machine_a process=quota=4
	is "$(findings)" warning:cpu-quota
	machine_a process=quota=64 gpu0="$mixed"
	is "$(findings)" warning:order-unknown
	is_empty "$(CUDA_DEVICE_ORDER=PCI_BUS_ID findings)"
}

# config ADDRESS ACS_CONTROL: error reporting at 0x100 leads to ACS at 0x140.
config() {
	{ head -c 256 /dev/zero && printf '\1\0\1\24' && head -c 60 /dev/zero && printf '\15\0\1\0\0\0%b\0' "$2" && head -c 3768 /dev/zero; } >"$pci/$1/config"
}

test_acs() {
	machine "host" "gpu at=1a node=0 switch=16" "nic at=1b node=0 switch=16"
	is "$(findings --deep)" note:acs-unknown
	config 0000:18:1a.0 '\1'
	config 0000:18:1b.0 '\0'
	is_empty "$(findings --deep)"
	config 0000:18:1b.0 '\35'
	is "$(json '.findings[] | .code, .subject' doctor --deep)" "acs-redirect 0000:18:1b.0"
	is_empty "$(findings)"
}

# iommu TYPE [KEYS]: two GPUs on one switch.
iommu() {
	machine "host sockets=1 cores=1" "gpu node=0 switch=16 ${2:-} at=1"{a,b}
	mkdir -p m/sys/kernel/iommu_groups/7
	echo "$1" >m/sys/kernel/iommu_groups/7/type
	ln -s /sys/kernel/iommu_groups/7 "$pci/$g1a/iommu_group"
}

test_acs_between_gpus_and_the_iommu() {
	iommu DMA-FQ
	gputopo capture c.tar.gz
	is "$(findings) $(findings --from c.tar.gz)" "warning:acs-redirect warning:acs-redirect"
	config 0000:18:1a.0 '\0'
	config 0000:18:1b.0 '\0'
	is_empty "$(findings --deep)"
	iommu DMA 'nvlinks=switch*18'
	is_empty "$(findings)"
	iommu DMA c2c=10
	is_empty "$(findings)"
	iommu identity
	is_empty "$(findings)"
	config 0000:18:1a.0 '\0'
	config 0000:18:1b.0 '\35'
	is "$(json '.findings[] | .code, .subject' doctor --deep)" "acs-redirect 0000:18:1b.0"
}

run_tests
