#!/bin/bash
# A capture keeps the hardware, and nothing that tells whose machine it is.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

# hides "SECRET..." OPTION...: a capture has none of the secrets, unless --no-anonymize is given.
hides() {
	local secret plain anonymous
	gputopo capture --force --no-anonymize plain.tar.gz "${@:2}"
	gputopo capture --force c.tar.gz "${@:2}"
	plain=$(gzip -dc plain.tar.gz | tr -d '\0') anonymous=$(gzip -dc c.tar.gz | tr -d '\0')
	for secret in $1; do
		[[ $plain == *"$secret"* ]] || fail "a plain capture lacks $secret too"
		[[ $anonymous != *"$secret"* ]] || fail "the capture keeps $secret:" "$(grep -aF -- "$secret" <<<"$anonymous")"
	done
	exits 0 gputopo diff plain.tar.gz c.tar.gz
}

test_names_of_the_host_the_builder_and_the_nics() {
	machine "host sockets=1 cores=1" "gpu at=01 node=0 fabric=3 cluster=0xcd" \
		"nic at=02 node=0 name=ibx0c42a10300aa0001" "nic at=03 node=0 name=rocex0c42a10300aa0002"
	mkdir -p m/proc/sys/kernel
	echo secret-node17 >m/proc/sys/kernel/hostname
	hides "secret-node17 builder buildhost 0c42a103 cdcdcdcd"
	is "$(json '.host.name, ([.nics[].name] | unique | length)' show --from c.tar.gz)" "anonymous 2"
	is "$(gputopo get host.name --from plain.tar.gz)" secret-node17
}

test_names_of_cgroups() {
	machine "host sockets=1 cores=4" "gpu at=01 node=0" "process cpuset=0-2 cpus=0 quota=0.5"
	mkdir m/sys/fs/cgroup/user-alice.slice
	mv m/sys/fs/cgroup/job m/sys/fs/cgroup/user-alice.slice/project-x
	printf '%s\n' 1:name=systemd:/frank 0::/user-alice.slice/project-x/step_batch >m/proc/self/cgroup
	hides "alice project-x step_batch frank"
	is "$(json '.ranks[0].cpus' plan --rebind --from c.tar.gz)" 0-2
}

test_ids_of_amd_gpus_under_the_default_vendor() {
	local view='.gpus[] | .pci, .ordinal, .partitions, .compute_units'
	machine "host cores=1" "amd at=03 node=0 id=1234abcd5678ef01 partitions=2 xgmi=all" "amd at=83 node=1 xgmi=all"
	hides $((0x1234abcd5678ef01))
	is "$(json "$view" show --vendor amd --from c.tar.gz)" "$(json "$view" show --vendor amd)"
	is "$(json '[.gpus[].uuid | values] | unique | length' show --vendor amd --from c.tar.gz)" 2
	same <(gputopo matrix --vendor amd) <(gputopo matrix --vendor amd --from c.tar.gz)
	hides $((0x1234abcd5678ef01)) --vendor amd
	lacks "$(gzip -dc c.tar.gz | tr -d '\0')" 1234abcd
}

test_comments_and_ids_in_hints() {
	machine "host cores=1" "gpu at=01"
	cat >hints.xml <<-'END'
		<?xml version="1.0"?>
		<!-- Written by carol
		     for rack-42 -->
		<?owner dave?>
		<system version="1"><cpu numaid="1" host_hash = '0xabc123'><!-- erin -->
		<pci busid="0000:01:00.0" class="0x030200" note="&lt;&quot;&amp;&#10;"/></cpu></system>
	END
	sed 's/"1.0"/& encoding="UTF-16"/' hints.xml | iconv -t UTF-16 >wide.xml
	for file in hints.xml wide.xml; do
		hides abc123 --hints $file
		is "$(gzip -dc c.tar.gz | grep -acE 'carol|rack-42|dave|erin' || true)" 0
		is "$(json '.gpus[0].numa_node, .warnings[]' show --from c.tar.gz)" 1
	done
}

test_the_path_of_a_driver_that_failed() {
	machine "host cores=1" "gpu at=01 node=0"
	GPUTOPO_CUDA_LIBRARY="/home/alice/my project/libcuda.so.1" GPUTOPO_NVML_LIBRARY=carol/nvml hides "alice project carol" 2>/dev/null
	has "$(gputopo show --cuda --from c.tar.gz 2>&1)" "libcuda.so.1: cannot open"

	machine "host cores=1" "gpu at=01 node=0" "nvml init=18"
	gputopo capture --force c.tar.gz 2>expected
	same expected <(gputopo show --nvml --from c.tar.gz 2>&1 >/dev/null)
}

test_names_of_tunnels_and_bridges() {
	machine "host cores=1" "gpu at=01 node=0" "nic name=eth0 kind=ethernet at=02 node=0" "bond members=eth0"
	mkdir -p m/sys/devices/virtual/net/wg-alice
	ln -s ../../devices/virtual/net/wg-alice m/sys/class/net
	hides alice
	is "$(gputopo get nics --from c.tar.gz)" bond0
}

test_what_follows_a_nul_in_a_damaged_file() {
	machine "host cores=1" "gpu at=01 node=0"
	printf 'Model: X\n\0GPU UUID: %s\n' "$(uuid 0)" >"$driver/gpus/0000:01:00.0/information"
	hides aaaa-4bbb 2>/dev/null
}

test_the_option_that_names_the_default() {
	machine "host cores=1"
	GPUTOPO_OPTIONS=--no-anonymize gputopo capture named.tar.gz
	GPUTOPO_OPTIONS=--no-anonymize gputopo capture --anonymize c.tar.gz
	is "$(gputopo get host.name --from named.tar.gz) $(gputopo get host.name --from c.tar.gz)" "$(uname -n) anonymous"
}

# So it is in a container that has the host's /proc mounted in a folder.
test_a_process_behind_a_link_keeps_only_its_masks() {
	machine "host sockets=1 cores=4" "gpu at=01 node=0" "process cpus=0-1"
	mv m/proc/self m/proc/77
	ln -s 77 m/proc/self
	printf 'Uid:\t54321\n' >>m/proc/77/status
	ln -sf self/mounts m/proc/mounts
	echo 'server:/home/alice /home/alice nfs rw 0 0' >m/proc/77/mounts
	echo 0::/job >m/proc/77/cgroup
	rm -rf m/sys/fs/cgroup
	gputopo capture c.tar.gz
	is "$(gzip -dc c.tar.gz | grep -acE '54321|alice' || true)" 0
	is "$(gputopo get host.allowed_cpus --from c.tar.gz)" 0-1
}

run_tests
