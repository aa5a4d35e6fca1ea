#!/bin/bash
# gputopo-runc under real Docker and Podman, over real runc and crun.
# shellcheck disable=SC2016 # quoted scripts are for the guest to expand
# shellcheck source=tests/system/rig.sh
. "$(dirname "$0")/rig.sh"

# GPUs 0-3 are on CPUs 0-3, and GPUs 4-7 on CPUs 4-7.
machine_C() {
	system trixie 2 4 1
	node 0 0-3 21 22 23 24
	node 1 4-7 41 42 43 44
}

cap_sys_nice=23
on_node_0='0-3 prefer:0 N0=1024'
on_node_1='4-7 prefer:1 N1=1024'

install_engines() {
	copy_to_guest /usr/local/bin "$builddir"/{oci/gputopo-runc,tests/bin/make-machine} "$here/engines.sh"
	in_guest '. engines.sh; [[ -e /run/namespace ]] || set_up_host'
}

# on_host SCRIPT: it succeeds, and leaves its output in $out and the wrapper's messages in $log.
on_host() {
	need_guest
	once install_engines
	exits 0 in_guest ". engines.sh; on_host ${1@Q}"
	log=$(in_guest 'grep gputopo-runc: /run/syslog || true')
}

# prints SCRIPT LINE...
prints() {
	on_host "$1"
	is "$out" "$(printf '%s\n' "${@:2}")"
}

# left_alone WORDS SCRIPT [CPUS_AND_POLICY]
left_alone() {
	on_host "$2 image touch-pages"
	is "${out%% N*}" "${3:-0-7 default}"
	has "$log" "left alone: $1"
}

# is_placed ENGINE RUNTIME OPTIONS: and so is its exec, which lacks SYS_NICE too.
is_placed() {
	on_host "over $2; hold_container $1 $3"
	local lines
	mapfile -t lines <<<"$out"
	is "${lines[0]}, ${lines[1]}" "$on_node_1, $on_node_1"
	is "$((0x${lines[2]##*[[:space:]]} >> cap_sys_nice & 1)) ${lines[3]}" "0 GPUTOPO_CPUSET=4-7"
	is "${lines[4]}" "$2"
	has "$log" "placed: memory nodes 1, CPUs 4-7"
}

# NVIDIA's images ask for unlimited locked memory, which is 2^64 - 1 in config.json.
test_docker_over_runc_with_the_hook() {
	is_placed docker runc "--gpus device=5 --ulimit memlock=-1"
}

test_docker_over_crun_with_cdi() {
	is_placed docker crun "--device nvidia.com/gpu=5"
}

test_podman_over_runc_with_a_device() {
	is_placed podman runc "--device /dev/nvidia5"
}

test_podman_over_crun_with_cdi() {
	is_placed podman crun "--device nvidia.com/gpu=5"
}

test_a_render_node_of_amd() {
	prints 'export -f become_amd_host start; unshare --mount bash -ec "become_amd_host
		start podman --device /dev/kfd --device /dev/dri/renderD129 image touch-pages"' "$on_node_0"
}

test_a_parents_cpuset_is_kept_to() {
	prints 'mkdir -p /sys/fs/cgroup/small; echo 0-5 >/sys/fs/cgroup/small/cpuset.cpus
		start docker --cgroup-parent /small --gpus device=5 image touch-pages' "4-5 prefer:1 N1=1024"
}

# The stand-in GPUs are mounts on the host's /sys and /proc, which a container does not get by itself.
test_run_inside_gives_the_gpus_share() {
	prints 'start docker --device nvidia.com/gpu=5 --cap-add SYS_ADMIN -v /sys/devices:/sys/devices -v /proc/driver:/driver \
		image sh -c "busybox mount --bind /driver /proc/driver && gputopo run --mem none -- touch-pages"' "5 prefer:1 N1=1024"
	is_empty "$err"
}

test_left_alone_without_a_gpu() {
	left_alone "it has no GPU" 'start docker -e NVIDIA_VISIBLE_DEVICES=5'
}

test_left_alone_if_privileged() {
	left_alone "it is privileged" 'start docker --privileged --gpus device=5'
	left_alone "it is privileged" 'start podman --privileged'
}

test_left_alone_with_its_own_cpuset() {
	left_alone "it has its own cpuset" 'start docker --gpus device=5 --cpuset-cpus 1' "1 default"
}

# Neither engine can put a policy into config.json.
test_left_alone_with_its_own_policy() {
	left_alone "it inherits a memory policy" \
		'numactl --membind 0 podman run --rm --network none --device /dev/nvidia5' "0-7 bind:0"
}

test_left_alone_with_a_large_quota() {
	left_alone "it asks for 4.5 CPUs" 'start docker --gpus device=5 --cpus 4.5'
}

test_left_alone_on_request() {
	left_alone "it has GPUTOPO_DISABLE" 'start docker --gpus device=5 -e GPUTOPO_DISABLE=1'
	left_alone "it has the annotation" 'start podman --device /dev/nvidia5 --annotation gputopo.disable=1'
}

test_left_alone_in_doubt() {
	left_alone '"MIG-1" names no GPU' 'start docker --gpus device=MIG-1'
}

test_rootless_podman_gets_the_policy_alone() {
	prints 'over crun; rootless "podman import -q /run/image.tar image >/dev/null
		podman run --rm --network none --device /dev/nvidia5 image touch-pages"' "0-7 prefer:1 N1=1024"
	has "$log" "CPUs unchanged"
}

test_the_runtimes_error_reaches_the_user() {
	on_host 'over crun; start podman --device /dev/nvidia5 image absent || echo $?'
	is "$out" 127
	has "$err" '`absent` not found'
}

run_on_machine C
