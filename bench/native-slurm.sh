# shellcheck shell=bash
# Real Slurm on two of the host's CPUs, in namespaces of its own. Emulation would spoil a timing.
# shellcheck source=tests/support/harness.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tests/support/harness.sh"

PATH=$PATH:/usr/sbin:/sbin

# Launchers listen on every address and leave daemons behind. In here nothing can reach them, and
# all end with the script.
isolate=(unshare --net --uts --pid --fork --kill-child --mount-proc)
if [[ ! ${GPUTOPO_ISOLATED:-} ]] && "${isolate[@]}" true 2>/dev/null; then
	GPUTOPO_ISOLATED=1 exec "${isolate[@]}" bash "$0" "$@"
fi

# A namespace's first process gets only the signals that it handles.
trap 'exit 1' INT TERM

need_isolation() {
	[[ ${GPUTOPO_ISOLATED:-} ]] || skip "private namespaces need root"
	need ip hostname
	hostname localhost
	ip link set lo up

	# Name lookup fails where 127.0.0.1 is the only address.
	ip address replace 127.0.0.2/8 dev lo
}

need_two_cpus() {
	need taskset
	[[ $(taskset -c 0,1 grep Cpus_allowed_list /proc/self/status) == *$'\t0-1' ]] || skip "this needs CPUs 0 and 1"
	taskset -c -p 0,1 $BASHPID >/dev/null

	# Launchers see the same two CPUs, whatever the real machine is like.
	export HWLOC_SYNTHETIC="package:2 core:1 pu:1" HWLOC_THISSYSTEM=1 TMPDIR=$PWD
}

# mount_machine <SPEC: until the script ends, /sys, /proc/driver and /dev are that machine's.
# The plugin ignores GPUTOPO_SYSROOT while it is root, so it needs this.
mount_machine() {
	local file
	need_isolation
	need_two_cpus
	mount -t tmpfs machine /mnt
	"$builddir/tests/bin/make-machine" /mnt/machine
	mkdir -p /mnt/machine/proc/driver
	while read -r file; do
		cp -a --remove-destination /dev/null "$file"
	done < <(find /mnt/machine/dev -type f)
	cp -a /dev/{null,zero,random,urandom,fd} /mnt/machine/dev
	mkdir /mnt/machine/dev/shm
	mount --bind /dev/shm /mnt/machine/dev/shm
	mount --rbind /mnt/machine/dev /dev
	mount --bind /mnt/machine/sys /sys
	mount --bind /mnt/machine/proc/driver /proc/driver

	# slurmd uses no cgroups here, but it would look in /sys for their version.
	echo CgroupPlugin=cgroup/v1 >cgroup.conf
}

# configure_slurm NODE [LINE...]
configure_slurm() {
	export SLURM_CONF=$PWD/slurm.conf
	mkdir state spool
	cat >slurm.conf <<-END
		ClusterName=test
		SlurmctldHost=localhost(127.0.0.1)
		SlurmUser=root
		AuthInfo=socket=$PWD/munge.socket
		CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
		StateSaveLocation=$PWD/state
		SlurmdSpoolDir=$PWD/spool
		SlurmctldPidFile=$PWD/slurmctld.pid
		SlurmdPidFile=$PWD/slurmd.pid
		SlurmdParameters=config_overrides
		MailProg=/bin/true
		MpiDefault=none
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/affinity
		SelectType=select/cons_tres
		SelectTypeParameters=CR_Core
		NodeName=localhost NodeAddr=127.0.0.1 $1
		PartitionName=all Nodes=localhost Default=YES
	END
	printf '%s\n' "${@:2}" >>slurm.conf
}

# await COMMAND...
await() {
	local deadline=$((SECONDS + 30))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*" "$(tail -n 20 ./*.log)"
		sleep 0.1
	done
}

node_is_idle() {
	[[ $(timeout 5 sinfo -h -o %T 2>/dev/null) == idle ]]
}

# Their state is thrown away, so there is no point in waiting for a clean exit.
stop_slurm() {
	kill -KILL "${daemons[@]}" || true
	wait "${daemons[@]}" || true
} 2>/dev/null

# start_slurm [NODE_KEYS [LINE...]]: it runs until the test ends.
start_slurm() {
	need munged slurmctld slurmd sinfo srun
	configure_slurm "Sockets=2 CoresPerSocket=1 ThreadsPerCore=1 ${1:-}" "${@:2}"
	(umask 077 && head -c 128 /dev/urandom >munge.key)
	daemons=()
	trap stop_slurm EXIT

	# Without --force, it wants a socket that every user can reach.
	munged --foreground --force --socket "$PWD/munge.socket" --key-file "$PWD/munge.key" \
		--pid-file "$PWD/munge.pid" --seed-file "$PWD/munge.seed" >munged.log 2>&1 &
	daemons+=($!)
	await test -S munge.socket
	slurmctld -D >slurmctld.log 2>&1 &
	daemons+=($!)
	slurmd -D -N localhost >slurmd.log 2>&1 &
	daemons+=($!)
	await node_is_idle
}
