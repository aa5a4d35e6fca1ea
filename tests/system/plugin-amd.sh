#!/bin/bash
# The Slurm plugin on a node whose /sys is that of a made-up machine with AMD's GPUs.
# shellcheck disable=SC2016 # quoted scripts are for the guest to expand
# shellcheck source=tests/system/jobs.sh
. "$(dirname "$0")/jobs.sh"

# The plugin ignores GPUTOPO_SYSROOT while it is root, so the files must be where the kernel's are.
become_amd_node() {
	copy_to_guest /usr/local/bin "$builddir/tests/bin/make-machine"
	in_guest 'printf "%s\n" "host sockets=2 cores=2 threads=2 numbering=adjacent" \
			"amd at=23 node=1 port=20" "amd at=83 node=0 port=80" | make-machine /run/amd
		mount --rbind /sys/fs/cgroup /run/amd/sys/fs/cgroup
		mount --rbind /run/amd/sys /sys
		mkdir /dev/dri
		for file in kfd dri/renderD128 dri/renderD129; do cp -a /dev/null /dev/$file; done'
	local gres=('Name=gpu File=/dev/dri/renderD'{128,129}' Flags=amd_gpu_env')
	in_guest "start_slurm 2 2 2 devices=no 'gres=$(printf '%s\n' "${gres[@]}")'"
}

# Slurm gives task 0 the first GPU and the first socket, but that GPU is on the second.
test_the_plugin_finds_amd_gpus_unasked() {
	local job='srun -n2 -c4 --gpus-per-task=1'
	need_guest
	become_amd_node
	with_plugin
	run_job 2 "$job --gputopo=off report-rank"
	is "$(reported cpus)" "0-3 4-7"
	run_job 2 "$job report-rank"
	is "$(reported cpus) $(reported memory)" "4-7 0-3 prefer:1 prefer:0"
	is_empty "$out"
	run_job 2 "$job gputopo run -- report-rank"
	is "$(reported '$GPUTOPO_NODE')" "1 0"
}

run_on_machine K
