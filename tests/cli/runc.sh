#!/bin/bash
# gputopo-runc before a stand-in runtime. GPUs 0-3 are on CPUs 0-7, and GPUs 4-7 on CPUs 8-15.
# shellcheck source=tests/support/bundles.sh
. "$(dirname "$0")/../support/bundles.sh"

server() {
	machine_b
	engine
}

# Only node 0 is sure to exist on the machine that runs the tests, so GPU 0 must be used for policies.
need_policies() {
	need numactl
	numactl --preferred 0 true || skip "memory policies are not allowed here"
}

# Finding the GPUs

test_a_device_counts_by_its_minor() {
	machine "host cores=8 threads=1" "gpu at=10 node=0 minor=1" "gpu at=90 node=1 minor=0"
	engine
	gets 8-15 'nvidia(0)'
	gets 0-7 'device("/dev/nvidia0"; 195; 1)'
	gets 8-15 'mount("/dev/nvidia0"; "/dev/nvidia0")' 'mount("/dev/nvidia-uvm"; "/dev/nvidia-uvm")'
}

test_cdi_adds_devices_that_are_no_gpus() {
	server
	gets 8-15 'nvidia(5)' 'device("/dev/nvidia-modeset"; 195; 254)' 'render(133)' \
		'device("/dev/nvidia-caps/nvidia-cap1"; 240; 1)' 'variable("NVIDIA_VISIBLE_DEVICES=void")'
}

test_the_hook_counts_in_the_order_of_the_bus() {
	machine "host cores=8 threads=1" "gpu at=10 node=0 minor=1 $mixed" "gpu at=90 node=1 minor=0"
	engine
	gets 0-7 'hook("0")'
	CUDA_VISIBLE_DEVICES=0 SLURM_LOCALID=3 gets 8-15 'hook("1")'
	is_empty "$(started)"
}

test_the_hook_takes_uuids_instances_and_mounts() {
	server
	gets 8-15 "hook(\"$(uuid 5)\")"
	gets 8-15 'hook("5:0, 5:1,6")'
	gets 0-7 'hook("/var/run/nvidia-container-devices")' \
		"mount(\"/dev/null\"; \"/var/run/nvidia-container-devices/$(uuid 1)\")" \
		'mount("/dev/null"; "/var/run/nvidia-container-devices/imex/0")'
	left_alone "have all of its CPUs" 'hook("1")' 'nvidia(5)'
	is_empty "$(started)"
}

test_all_gpus_may_lie_on_some_of_the_nodes() {
	machine "host nodes=4 cores=8 threads=1" "gpu at=10 node=1" "gpu at=90 node=3"
	engine
	bundle 'hook("all")'
	create
	is "$(cpuset)" 4-7,12-15
}

test_a_render_node_is_amds_beside_kfd() {
	machine "host cores=8 threads=1" "amd at=23 node=1 partitions=2" "amd at=83 node=0"
	engine
	gets 8-15 kfd 'render(128)'
	gets 8-15 kfd 'render(128)' 'render(129)'
	gets 0-7 'mount("/dev/kfd"; "/dev/kfd")' 'mount("/dev/dri/renderD130"; "/dev/dri/renderD130")'
	left_alone "it has no GPU" 'render(128)'
	left_alone "minor:190" kfd 'render(128)' 'render(190)'
	left_alone "both NVIDIA and AMD" kfd 'render(128)' 'nvidia(0)'
}

test_hints_of_the_site_count() {
	machine_b
	gputopo export nccl >hints.xml
	echo -1 | tee $pci/*/numa_node >/dev/null
	rm -f $pci/*/local_cpu*
	engine
	left_alone unknown 'hook("5")'
	printf '%s\n' "hints = $PWD/hints.xml" "mem = bind" "scope = gpu" "nics = absent" >$GPUTOPO_CONFIG
	gets 8-15 'hook("5")'
}

# Containers that are left alone

test_a_container_without_a_gpu_is_left_alone() {
	server
	left_alone "it has no GPU"
	for list in none void ''; do
		left_alone "it has no GPU" "hook(\"$list\")"
	done
}

test_a_privileged_container_is_left_alone() {
	server
	left_alone privileged 'nvidia(0)' '.linux.resources.devices = [{allow: true, access: "rwm"}]'
	left_alone privileged 'nvidia(0)' '.linux.resources.devices += [{allow: true, type: "c", major: 195, minor: -1}]'
	left_alone privileged 'nvidia(0)' '.annotations["io.podman.annotations.privileged"] = "TRUE"'
}

test_a_containers_own_choice_is_left_alone() {
	local choice
	server
	for choice in '.linux.resources.cpu.cpus = "9"' '.linux.resources.cpu.mems = "1"' '.process.execCPUAffinity.final = "9"' \
		'.linux.resources.unified["cpuset.cpus"] = "9"' '.annotations["org.systemd.property.AllowedCPUs"] = "x"'; do
		left_alone "its own cpuset" 'nvidia(0)' "$choice"
	done
	left_alone "its own memory policy" 'nvidia(0)' '.linux.memoryPolicy = {mode: "MPOL_BIND", nodes: "1"}'
	gets 0-7 'nvidia(0)' '.linux.resources.cpu = {cpus: "", mems: ""}' '.linux.memoryPolicy = null'
}

test_an_inherited_policy_is_left_alone() {
	need_policies
	server
	bundle 'nvidia(0)'
	logged numactl --interleave 0 "$wrapper" create -b bundle c1
	is "$(cpuset) $(policy)" "null interleave:0"
	has "$(<log)" "inherits a memory policy"
}

test_a_container_that_asks_for_more_cpus_is_left_alone() {
	server
	left_alone "it asks for 8.5 CPUs" 'nvidia(0)' '.linux.resources.cpu = {quota: 425000, period: 50000}'
	left_alone "it asks for 9 CPUs" 'nvidia(0)' '.linux.resources.cpu = {quota: 900000}'
	left_alone "it asks for 10 CPUs" 'nvidia(0)' '.linux.resources.cpu = {shares: 10240}'
	left_alone cpu.max 'nvidia(0)' '.linux.resources.unified["cpu.max"] = "900000 100000"'
	gets 0-7 'nvidia(0)' '.linux.resources.cpu = {quota: 800000, period: 100000, shares: 8192}'
	gets 0-7 'nvidia(0)' '.linux.resources.cpu = {quota: -1}'
}

test_a_container_may_opt_out() {
	server
	left_alone GPUTOPO_DISABLE 'nvidia(0)' 'variable("GPUTOPO_DISABLE=1")'
	left_alone gputopo.disable 'nvidia(0)' '.annotations["gputopo.disable"] = "true"'
	left_alone sandbox 'nvidia(0)' '.annotations["io.kubernetes.cri.container-type"] = "sandbox"'
	GPUTOPO_DISABLE=1 left_alone "the engine has" 'nvidia(0)'
	gets 0-7 'nvidia(0)' 'variable("GPUTOPO_DISABLE=1")' 'variable("GPUTOPO_DISABLE=0")'
}

test_gpus_that_are_in_doubt_are_left_alone() {
	server
	left_alone "$(mig 0 0)" "hook(\"0,$(mig 0 0)\")"
	left_alone "no GPU 8" 'hook("8")'
	left_alone "minor:8" 'nvidia(8)'
	left_alone '"?[2J?" is no GPU name' 'hook("\u001b[2J\n")'
	machine "host cores=8 threads=1" "gpu at=10 node=0 state=lost" "gpu at=11 node=0" "gpu at=90 node=1"
	engine
	left_alone "index 1 is in doubt" 'hook("1")'
	gets 0-7 "hook(\"$(uuid 1)\")"
}

test_a_container_names_no_file_and_no_option() {
	server
	echo "runtime = /bin/false" >theirs.conf
	gets 8-15 'nvidia(5)' "variable(\"GPUTOPO_CONFIG=$PWD/theirs.conf\")" 'variable("GPUTOPO_SYSROOT=/nowhere")' \
		'variable("GPUTOPO_OPTIONS=--runtime=/bin/false")' 'variable("CUDA_VISIBLE_DEVICES=0")'
}

# The cgroup around it

test_it_stays_within_its_parents_cpuset() {
	server
	cgroup /docker 2-11
	gets 8-11 'nvidia(5)'
	gets 2-7 'nvidia(0)' '.linux.cgroupsPath = "/docker/not/made/yet"'
	cgroup /docker 8-15
	left_alone "all of its CPUs 8-15" 'nvidia(5)'
	left_alone "the job has no CPU there" 'nvidia(0)'
	cgroup /docker 0-15 1
	left_alone "memory of node 0 is not allowed" 'nvidia(0)'
}

test_a_parent_with_processes_cannot_pass_a_cpuset_on() {
	server
	echo 1 >m/sys/fs/cgroup/cgroup.procs
	gets 8-15 'nvidia(5)'

	# Now it is no longer the true root, but that of an engine inside a container.
	echo domain >m/sys/fs/cgroup/cgroup.type
	bundle 'nvidia(5)'
	create
	is "$(cpuset)" null
	: >m/sys/fs/cgroup/cgroup.procs
	gets 8-15 'nvidia(5)'
}

test_version_1_of_cgroups_counts_too() {
	server
	rm m/sys/fs/cgroup/cgroup.controllers
	mkdir -p m/sys/fs/cgroup/cpuset/docker
	echo 0-13 >m/sys/fs/cgroup/cpuset/cpuset.effective_cpus
	echo >m/sys/fs/cgroup/cpuset/docker/cpuset.effective_cpus
	gets 8-13 'nvidia(5)'
}

test_a_unit_of_systemd_lies_in_its_slices() {
	server
	cgroup /kubepods.slice/kubepods-burstable.slice 0-12
	bundle 'nvidia(5)' '.linux.cgroupsPath = "kubepods-burstable-pod1.slice:cri-containerd:c1"'
	create
	is "$(cpuset)" null
	call --systemd-cgroup create --bundle bundle c1
	is "$(cpuset)" 8-12
}

# as_nobody ARGUMENT...: the wrapper runs as a user who owns only the bundle and the working folder.
as_nobody() {
	chown -R 65534 bundle
	chown 65534 .
	cp "$wrapper" wrapper
	watched setpriv --reuid 65534 ./wrapper "$@"
}

test_a_user_has_a_cpuset_only_where_systemd_delegates_it() {
	[[ $EUID == 0 ]] || skip "becoming another user needs root"
	local manager=/user.slice/user-65534.slice/user@65534.service
	server
	echo "0::$manager/user.slice/libpod-conmon-c1.scope" >m/proc/self/cgroup
	mkdir -p m/sys/fs/cgroup$manager
	chown 65534 m/sys/fs/cgroup$manager
	bundle 'nvidia(5)' '.linux.cgroupsPath = "user.slice:libpod:c1"'
	as_nobody --systemd-cgroup create -b bundle c1
	is "$(cpuset) $(head -1 called)" "null runc"
	cgroup $manager 0-14
	as_nobody --systemd-cgroup create -b bundle c1
	is "$(cpuset)" 8-14
}

test_without_a_cpuset_it_gets_the_policy_alone() {
	need_policies
	server
	for path in '' relative /docker/../..; do
		bundle 'nvidia(0)' ".linux.cgroupsPath = \"$path\""
		cp bundle/config.json before
		create
		same before bundle/config.json
		is "$(policy)" prefer:0
		has "$(<log)" "CPUs unchanged"
	done
}

# The file

test_only_two_values_of_the_file_change() {
	server
	cat >bundle/config.json <<-'END'
		 { "future" : [1.10, -0, "\u00e9\/\"}", {"linux": 1}], "process": {"env": ["A=é\n"],
		  "rlimits": [{"hard": 18446744073709551615, "soft": 9007199254740993}]},
		  "linux": { "resources": null, "cgroupsPath": "/c1",
		  "devices": [{"type": "c", "major": 195, "minor": 5}] } }
	END
	sed -e 's/null/{"cpu":{"cpus":"8-15"}}/' -e 's/\\n"/&,"GPUTOPO_CPUSET=8-15"/' bundle/config.json >expected
	create
	same expected bundle/config.json
}

test_the_file_is_replaced_and_keeps_its_mode_and_owner() {
	server
	bundle 'nvidia(5)'
	chmod 640 bundle/config.json
	[[ $EUID != 0 ]] || chown 12:34 bundle/config.json
	ln bundle/config.json old
	create
	is "$(stat -c '%a %u %g' bundle/config.json)" "$(stat -c '%a %u %g' old)"
	is "$(cpuset) $(jq .linux.resources.cpu.cpus old) $(ls -A bundle)" "8-15 null config.json"
}

test_a_bundle_may_be_started_twice() {
	need_policies
	server
	gets 0-7 'nvidia(0)'
	cp bundle/config.json first
	call run --bundle bundle c1
	same first bundle/config.json
	is "$(policy)" prefer:0
}

test_a_damaged_bundle_reaches_the_runtime_as_it_is() {
	server
	stays "No such file"
	bundle 'nvidia(0)'
	mv bundle/config.json good
	head -c 200 good >bundle/config.json
	stays config.json:1:
	sed 's/^{/{"linux":{},/' good >bundle/config.json
	stays "duplicate object key"
	{ cat good && printf '\0'; } >bundle/config.json
	stays "no regular file of UTF-8 text"
	left_alone "no place for linux.resources.cpu.cpus" 'nvidia(0)' '.linux.resources.cpu = 3'
	left_alone "no place for process.env" 'nvidia(0)' '.process.env = "text"'
	ln -sf ../good bundle/config.json
	stays "no regular file"
}

test_a_file_that_cannot_be_written_stays_whole() {
	server
	bundle 'nvidia(0)' '.padding = [range(2000)]'
	cp bundle/config.json before
	logged prlimit --fsize=2000 "$wrapper" create -b bundle c1
	same before bundle/config.json
	is "$(ls -A bundle) $(policy)" "config.json default"
	has "$(<log)" "File too large"
}

# in_turn VARIABLE: whatever fails, the runtime gets the old file or the whole new one.
in_turn() {
	local turn started=0
	for ((turn = 1; ; turn++)); do
		rm -f injected called
		cp before bundle/config.json
		env "$1=$turn" LD_PRELOAD="$standins/failing.so" "$wrapper" create -b bundle c1 2>errors || has "$(<errors)" "gputopo-runc: "
		[[ -e injected ]] || break
		[[ ! -e called ]] || started=$((started + 1))
		cmp -s before bundle/config.json || same after bundle/config.json
		is "$(ls -A bundle)" config.json
	done
	((started > 20 && started > turn - 10)) || fail "the runtime started after $started of $turn failures"
}

test_each_allocation_and_call_may_fail() {
	! grep -qE '__[at]san_init' "$wrapper" || skip "the sanitizer has its own allocator"
	server
	bundle 'nvidia(5)'
	cp bundle/config.json before
	create
	is "$(cpuset)" 8-15
	cp bundle/config.json after
	printf '%s\n' '#!/usr/bin/env -S -i /bin/sh' ': >called' >bin/runc
	in_turn FAIL_ALLOCATION
	in_turn FAIL_CALL
}

# exec

test_an_exec_gets_the_policy_and_the_mark() {
	need_policies
	server
	gets 0-7 'nvidia(0)'
	is "$(policy)" prefer:0
	echo '{"args": ["sh"]}' >process
	call --root /run/state --log log.json exec --process process --detach --pid-file pid c1
	is "$(policy) $(jq -c .env process)" 'prefer:0 ["GPUTOPO_CPUSET=0-7"]'
	is "$(<asked)" "--root /run/state state c1"
	call exec -t -u 0 c1 ls --root /elsewhere --unknown
	is "$(policy) $(<asked)" "prefer:0 state c1"
}

test_an_exec_is_left_alone_with_its_container() {
	server
	echo '{"args": ["sh"]}' | tee process >unchanged
	bundle 'nvidia(0)' 'variable("GPUTOPO_DISABLE=1")'
	call exec -p process c1
	is "$(policy)" default
	bundle 'nvidia(0)'
	stays "it was not placed when it started" exec -p process c1
	: >state
	stays "does not name its bundle" exec -p process c1
	same unchanged process
}

test_a_child_that_hangs_or_crashes_stops_nothing() {
	server
	bundle 'nvidia(0)'
	# shellcheck disable=SC2016 # for the stand-in
	sed -i '2s/exec cat state/kill -s "$(cat state)" $PPID; exit/' bin/runc
	echo KILL >state
	stays "ended with signal 9" exec c1 true
	echo STOP >state
	echo "driver-timeout = 0.3" >$GPUTOPO_CONFIG
	stays "took more than 300 ms" exec c1 true
}

# The command line and the real runtime

test_every_spelling_of_a_start_is_placed() {
	local line
	server
	for line in "create --bundle=bundle c1" "--root create --log-format json --log=x run -d -b bundle c1" \
		"-debug create c1 -bundle bundle" "--cgroup-manager cgroupfs create --console-socket s --no-pivot -bbundle c1"; do
		bundle 'nvidia(5)'
		# shellcheck disable=SC2086 # a list of words
		call $line
		is "$(cpuset)" 8-15
	done
	bundle 'nvidia(5)'
	GPUTOPO_SYSROOT=$PWD/m GPUTOPO_CONFIG=/dev/null watched env -C bundle "$wrapper" run c1
	is "$(cpuset)" 8-15
}

test_other_commands_pass_through() {
	local line
	server
	bundle 'nvidia(5)'
	for line in --version features "start c1" "delete --force create" "restore -b bundle c1" "create -b bundle --help c1"; do
		# shellcheck disable=SC2086 # a list of words
		call $line
		is "$(cpuset) $(wc -c <log)" "null 0"
	done
	stays "the option --config" create -b bundle --config other.json c1
}

test_the_runtime_gets_the_descriptors_and_gives_the_exit_code() {
	server
	printf '%s\n' '#!/bin/sh' 'ls /proc/self/fd; cat; cat <&3; echo trouble >&2; exit 7' >bin/runc
	bundle 'nvidia(5)'
	exits 7 bin/runc <<<input 3<<<extra
	local expected=$out
	exits 7 watched "$wrapper" create -b bundle c1 <<<input 3<<<extra
	is "$out $err $(cpuset)" "$expected trouble 8-15"
}

test_the_setting_chooses_the_runtime() {
	server
	runtime bin/other
	for name in other "$PWD/bin/other"; do
		echo "runtime = $name" >$GPUTOPO_CONFIG
		call --version
		is "$(head -1 called)" other
	done
	is "$(gputopo get cpus 5 2>&1)" 8-15
	for name in absent bin/other "$wrapper"; do
		echo "runtime = $name" >$GPUTOPO_CONFIG
		refuses 127 'the setting "runtime" names no other program' "$wrapper" --version
	done
}

test_the_wrapper_never_executes_itself() {
	server
	mkdir first
	ln -s "$wrapper" first/runc
	runtime relative/runc
	echo 'exit 1' >>relative/runc
	PATH=$PWD/first:relative:$PATH call --version
	printf '%s\n' '#!/bin/sh' "exec '$wrapper'" >bin/runc
	refuses 127 "leads back to this program" "$wrapper" --version
}

# gputopo run inside

# inside GPU: the machine as a container with that GPU sees it, after the wrapper has placed it.
inside() {
	local gpu
	gets 8-15 "nvidia($1)"
	machine_b 8-15
	for gpu in {0..7}; do
		[[ $gpu == "$1" ]] || rm "m/dev/nvidia$gpu"
	done
	unset GPUTOPO_CONFIG
	export "$(jq -r '.process.env[-1]' bundle/config.json)"
}

test_run_inside_gives_the_gpus_share() {
	server
	inside 5
	is "$(json '.ranks[].cpus, .warnings[]' run --dry-run)" 10-11
	is "$(json '.ranks[].cpus' run --dry-run --scope node)" 8-15

	# The parent's cpuset may have had only a part of the node.
	echo 8-11 >m/sys/fs/cgroup/job/cpuset.cpus.effective
	has_mask 8-11
	is "$(GPUTOPO_CPUSET=8-11 json '.ranks[].cpus' run --dry-run)" 9

	# Any other cpuset came with the GPU, and is all its own.
	is "$(json '.ranks[].cpus' run --dry-run)" 8-11
}

run_tests
