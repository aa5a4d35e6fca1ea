# shellcheck shell=dash
# What kernel.sh's scripts can call inside the machine.

# disguise ADDRESS ATTRIBUTE VALUE
disguise() {
	echo "$3" >"/proc/driver/$1-$2"
	mount --bind "/proc/driver/$1-$2" "/sys/bus/pci/devices/$1/$2"
}

# gpus BUS...: makes GPUs of QEMU's test devices. Bus 21 is on node 0, and bus 41 on node 1.
gpus() {
	local minor=0 bus address
	mount -t tmpfs driver /proc/driver
	rm -f /dev/nvidia*
	mknod /dev/nvidiactl c 1 3
	for bus; do
		address=0000:$bus:00.0
		disguise "$address" vendor 0x10de
		disguise "$address" device 0x2330
		disguise "$address" class 0x030200
		mkdir -p "/proc/driver/nvidia/gpus/$address"
		cat >"/proc/driver/nvidia/gpus/$address/information" <<-END
			Model: NVIDIA H100 80GB HBM3
			GPU UUID: GPU-000000$bus-0000-0000-0000-000000000000
			Device Minor: $minor
			GPU Excluded: No
		END

		# The numbers of /dev/zero and /dev/full, so that they can be opened.
		mknod /dev/nvidia$minor c 1 $((5 + 2 * minor))
		minor=$((minor + 1))
	done
	echo 'ExcludedGpus: ""' >/proc/driver/nvidia/params
	echo 'NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.178.04' >/proc/driver/nvidia/version
}

# cpuset CPUS NODES: moves the script into one.
cpuset() {
	local group
	group=$(mktemp -d -p /sys/fs/cgroup)
	echo "$1" >"$group/cpuset.cpus"
	echo "$2" >"$group/cpuset.mems"
	echo $$ >"$group/cgroup.procs"
}

# deny FILE: moves the script into a device cgroup without that device.
deny() {
	local group
	group=$(mktemp -d -p /devices)
	stat -c 'c %t:%T rwm' "$1" >"$group/devices.deny"
	echo $$ >"$group/cgroup.procs"
}

# hold [PREFIX...]: leaves touch-pages running as $!, once it has touched its pages.
hold() {
	rm -f /touched
	mkfifo /touched
	"$@" touch-pages stay >/touched &
	read -r _ </touched
}
