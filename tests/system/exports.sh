#!/bin/bash
# The exported files, read by the real tools that they are for.
# shellcheck disable=SC2016 # quoted scripts are for the guest to expand
# shellcheck source=tests/system/jobs.sh
. "$(dirname "$0")/jobs.sh"

# Neither launcher would give this by itself.
near_each_gpu='12-15@0 8-11@1 4-7@2 0-3@3'

# The guest's own GPUs have no NVLinks, so the file is for a made-up machine with the same CPUs.
test_slurmd_reads_the_gres_file() {
	need_slurm
	"$builddir/tests/bin/make-machine" machine <<-END
		host sockets=4 cores=2 threads=2
		gpu at=19 node=0 port=16 minor=2 nvlinks=3b*4,9b*2
		gpu at=3b node=0 port=38 minor=0 nvlinks=19*4,bb*1
		gpu at=9b node=3 port=98 minor=3 nvlinks=19*2,bb*6
		gpu at=bb node=3 port=b8 minor=1 nvlinks=3b*1,9b*6
	END
	GPUTOPO_SYSROOT=$PWD/machine GPUTOPO_NVML_LIBRARY=$builddir/tests/bin/.libs/nvml.so gputopo export gres >gres.conf
	copy_to_guest /tmp/exported gres.conf
	exits 0 in_guest 'cd /tmp/exported
		cp /etc/slurm/cgroup.conf .
		sed s/Gres=gpu:4/Gres=gpu:nvidia_h100_80gb_hbm3:4/ /etc/slurm/slurm.conf >slurm.conf
		SLURM_CONF=$PWD/slurm.conf slurmd -G -N node1 2>&1'

	# It exits with 0 on bad lines too.
	lacks "$out" error:
	is "$(sed -En 's/.*Gres Name=gpu .*File=(\S+) Cores=(\S+) .*Links=(\S+).*/\1 \2 \3/p' <<<"$out")" \
		"$(printf '%s\n' "/dev/nvidia2 0-1 -1,4,2,0" "/dev/nvidia0 0-1 4,-1,0,1" \
			"/dev/nvidia3 6-7 2,0,-1,6" "/dev/nvidia1 6-7 0,1,6,-1")"
}

test_mpirun_binds_as_the_rankfile_says() {
	need_gpus
	run_job 4 'gputopo export rankfile >ranks.txt; mpirun -n 4 --map-by rankfile:file=ranks.txt report-rank'
	is "$(reported placement)" "$near_each_gpu"
}

test_srun_binds_as_the_masks_say() {
	need_slurm
	run_job 4 'srun -n4 -c4 --gpus=4 --cpu-bind="mask_cpu:$(gputopo export slurm-mask)" report-rank'
	is "$(reported placement)" "$near_each_gpu"
}

# lstopo_shows SAMPLE CPUS PACKAGE/ADDRESS...: those are its GPUs, in order.
lstopo_shows() {
	need lstopo-no-graphics
	gputopo export hwloc --from "$srcdir/data/samples/$1.tar.gz" >machine.xml
	exits 0 env HWLOC_HIDE_ERRORS=0 HWLOC_XML_VERBOSE=1 HWLOC_DEBUG_CHECK=1 lstopo-no-graphics --input machine.xml
	is_empty "$err"
	is "$(grep -c 'PU L#' <<<"$out")" "$2"
	is "$(awk 'match($0, /Package L#[0-9]+/) { package = substr($0, RSTART + 10, RLENGTH - 10) }
		$1 == "PCI" { address = $2 }
		$1 == "GPU" { print package "/" address }' <<<"$out" | xargs)" "${*:3}"
}

test_lstopo_loads_the_server() {
	lstopo_shows server 128 0/{19,3b,4c,5d}:00.0 1/{9b,bb,cb,db}:00.0
}

test_lstopo_loads_the_workstation() {
	lstopo_shows workstation 32 0/{01,41}:00.0
}

test_lstopo_loads_grace() {
	lstopo_shows grace 144 0/{0008,0009}:01:00.0 1/{0018,0019}:01:00.0
	is "$(grep -c 'NUMANode(GPUMemory)' <<<"$out")" 4
}

run_on_machine R
