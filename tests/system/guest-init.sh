#!/bin/busybox sh
# shellcheck shell=dash
# The first process of kernel.sh's machine. It runs each line that comes on the second serial port
# as a script, and answers "STATUS:OUTPUT:ERRORS". Scripts and their output travel in base64.

/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t cgroup2 cgroup /sys/fs/cgroup
echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control

# Version 2 would need a BPF program to deny a device.
mkdir /devices
mount -t cgroup -o devices devices /devices

exec 3<>/dev/ttyS1
stty raw -echo <&3
echo ready >&3
while read -r request <&3; do
	echo "$request" | base64 -d | cat /guest-tools.sh - >/script

	# A script's mounts and processes end with it.
	unshare -m -p -f --mount-proc sh -e /script </dev/null >/out 2>/err 3>&-
	echo "$?:$(base64 -w0 /out):$(base64 -w0 /err)" >&3
done
