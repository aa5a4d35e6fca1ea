#!/busybox sh
# shellcheck shell=dash
# The first process of rig.sh's machines. For each line that comes on the second serial port, it runs
# /host/script and answers with its status. What a script starts or mounts outlives it.

export PATH=/usr/local/bin:/usr/bin:/usr/sbin
mkdir -p /dev /host /proc /sys /run /tmp /usr /var/tmp /home/user
chmod 755 /
chmod 1777 /tmp /var/tmp
chown 1000:1000 /home/user

# Until /proc is there, the shell cannot find the other programs of BusyBox.
/busybox mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mkdir /dev/shm /dev/pts
mount -t tmpfs shm /dev/shm
mount -t devpts pts /dev/pts
ln -s /proc/self/fd /dev/fd

for module in /modules/*; do
	insmod "$module"
done
mount -t 9p -o trans=virtio,msize=512000,ro,cache=loose usr /usr
mount -t 9p -o trans=virtio,msize=512000 host /host
mount -t tmpfs -o mode=755 local /usr/local

if grep -q bookworm /usr/lib/os-release; then
	mount -t tmpfs -o mode=755 cgroup /sys/fs/cgroup
	for controller in cpuset devices freezer memory cpuacct; do
		mkdir /sys/fs/cgroup/$controller
		mount -t cgroup -o $controller $controller /sys/fs/cgroup/$controller
	done
else
	mount -t cgroup2 cgroup /sys/fs/cgroup
	echo +cpuset +cpu +memory >/sys/fs/cgroup/cgroup.subtree_control
fi

printf '%s\n' root:x:0:0::/:/bin/bash user:x:1000:1000::/home/user:/bin/bash >/etc/passwd
printf '%s\n' root:x:0: user:x:1000: >/etc/group
printf '%s: files\n' passwd group hosts protocols services >/etc/nsswitch.conf
echo '127.0.0.1 node1 localhost' >/etc/hosts
hostname node1
ip link set lo up

# Name lookup fails where 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

exec 3<>/dev/ttyS1
stty raw -echo <&3
echo ready >&3

# Each orphan that ends signals the first process, and BusyBox's read then drops what it has read.
# So a subshell reads the requests.
(
	while read -r _ <&3; do
		# A process that outlives its script must not write into the next one's output.
		rm -f /run/out /run/err
		/bin/bash -e /host/script </dev/null >/run/out 2>/run/err 3>&-
		status=$?
		cp /run/out /run/err /host
		echo $status >&3
	done
)
