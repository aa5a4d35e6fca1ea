# shellcheck shell=bash
# Docker and Podman inside the machine of containers.sh, which runs this as root after guest.sh.
# shellcheck disable=SC2016 # quoted scripts are for other shells

# Containers need pivot_root(), which the kernel's first file system refuses. So the engines live in
# a mount namespace whose root is a mount of that one.
make_namespace() {
	mkdir -p /mnt
	unshare --mount sh -ec '/busybox mount --rbind / /mnt; cd /mnt; /busybox mount --move . /; echo $$ >run/namespace; exec sleep 1d' &
	await test -s /run/namespace
}

# An image of BusyBox and two programs of this build, with the libraries of those.
make_image() {
	local name programs=(/usr/local/bin/{touch-pages,gputopo})
	mkdir -p /run/image/bin
	cp /busybox "${programs[@]}" /run/image/bin
	for name in sh sleep grep; do
		ln -s busybox /run/image/bin/$name
	done
	cp --parents /lib64/ld-linux-x86-64.so.2 /lib/x86_64-linux-gnu/libc.so.6 /run/image
	/busybox tar -cf /run/image.tar -C /run/image .
}

# What NVIDIA's toolkit would install: a CDI spec, and a hook. This one adds no device.
describe_gpus() {
	local gpu devices=()
	for gpu in {0..7}; do
		devices+=("{\"name\": \"$gpu\", \"containerEdits\": {\"deviceNodes\": [{\"path\": \"/dev/nvidia$gpu\"}]}}")
	done
	mkdir -p /etc/cdi
	cat >/etc/cdi/nvidia.json <<-END
		{"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": [$(IFS=, && echo "${devices[*]}")],
		 "containerEdits": {"env": ["NVIDIA_VISIBLE_DEVICES=void"], "deviceNodes": [{"path": "/dev/nvidiactl"}]}}
	END
	ln -s /usr/bin/true /usr/local/bin/nvidia-container-runtime-hook
}

# over RUNTIME: emulation is too slow for the usual deadline.
over() {
	printf '%s\n' "runtime = $1" "driver-timeout = 300" >"$(</run/settings-path)"
}

# Docker would start it too, but gives it only 15 seconds.
start_containerd() {
	printf '%s\n' 'version = 2' 'disabled_plugins = ["io.containerd.grpc.v1.cri"]' >/run/containerd.toml
	containerd --config /run/containerd.toml >/run/containerd.log 2>&1 &
	await grep -q 'successfully booted' /run/containerd.log || ! tail /run/containerd.log >&2
}

start_docker() {
	mkdir -p /etc/docker
	cat >/etc/docker/daemon.json <<-END
		{"default-runtime": "gputopo", "runtimes": {"gputopo": {"path": "/usr/local/bin/gputopo-runc"}},
		 "features": {"cdi": true}, "storage-driver": "vfs", "bridge": "none", "iptables": false, "ip6tables": false}
	END
	dockerd --containerd /run/containerd/containerd.sock >/run/dockerd.log 2>&1 &
	await grep -q 'API listen on' /run/dockerd.log || ! tail /run/dockerd.log >&2
	docker import /run/image.tar image >/dev/null
}

set_up_podman() {
	mkdir -p /etc/containers
	cat >/etc/containers/containers.conf <<-END
		[containers]
		default_ulimits = []
		[engine]
		runtime = "gputopo"
		runtime_supports_json = ["gputopo", "crun", "runc"]
		cgroup_manager = "cgroupfs"
		events_logger = "none"
		[engine.runtimes]
		gputopo = ["/usr/local/bin/gputopo-runc"]
	END
	printf '%s\n' '[storage]' 'driver = "vfs"' 'runroot = "/run/podman"' 'graphroot = "/var/lib/podman"' >/etc/containers/storage.conf
	podman import -q /run/image.tar image >/dev/null
}

# on_host SCRIPT: runs it where the engines are, with an empty log.
on_host() {
	over runc
	: >/run/syslog
	nsenter --mount --target "$(</run/namespace)" bash -ec "$(declare -f); $1"
}

set_up_host() {
	gputopo --help | grep -o '/[^ ]*gputopo.conf' >/run/settings-path
	mkdir -p "$(dirname "$(</run/settings-path)")" /run/plain/{proc,sys}

	# A user may mount these only where some mount of them is free of our stand-ins.
	/busybox mount -t proc proc /run/plain/proc
	/busybox mount -t sysfs sys /run/plain/sys
	all_gpus
	describe_gpus
	make_image
	/busybox syslogd -O /run/syslog
	make_namespace
	on_host 'set_up_podman; start_containerd; start_docker'
}

# start ENGINE ARGUMENT...
start() {
	"$1" run --rm --network none "${@:2}"
}

has_printed() {
	[[ $("$1" logs "$2") ]]
}

# hold_container ENGINE OPTION...: prints where it is and where its exec is, the exec's capabilities
# and mark, and the runtime that knows it.
hold_container() {
	local id folder
	id=$("$1" run --detach --network none "${@:2}" image sh -c 'touch-pages; exec sleep 1d')
	await has_printed "$1" "$id"
	"$1" logs "$id"
	"$1" exec "$id" sh -c 'touch-pages; grep CapBnd /proc/self/status; echo GPUTOPO_CPUSET=$GPUTOPO_CPUSET'
	for folder in {/run/{runc,crun},/var/run/docker/runtime-runc/moby}/"$id"; do
		[[ ! -e $folder/state.json ]] || echo runc
		[[ ! -e $folder/status ]] || echo crun
	done
	"$1" kill "$id" >/dev/null
}

rootless() {
	install -d -o user -m 700 /run/user/1000
	XDG_RUNTIME_DIR=/run/user/1000 as_user "$1"
}

# For a mount namespace of its own: /sys becomes that of a made-up machine.
become_amd_host() {
	printf '%s\n' "host sockets=2 cores=4 threads=1" "amd at=23 node=1" "amd at=83 node=0" | make-machine /run/amd
	/busybox mount --rbind /sys/fs/cgroup /run/amd/sys/fs/cgroup
	/busybox mount --rbind /run/amd/sys /sys
	/busybox mount -t tmpfs driver /proc/driver
	mkdir /dev/dri
	trap 'rm -r /dev/kfd /dev/dri' EXIT
	mknod /dev/kfd c 237 0
	mknod /dev/dri/renderD128 c 226 128
	mknod /dev/dri/renderD129 c 226 129
}
