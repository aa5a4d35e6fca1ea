# shellcheck shell=bash
# What scripts can call inside rig.sh's machines.

# hwloc's plugins look for devices that are not here, and loading them is most of a launcher's start.
export HWLOC_PLUGINS_PATH=/nowhere

# /usr is read-only, and Python would compile its library at each start.
export PYTHONPYCACHEPREFIX=/run/python

# await COMMAND...
await() {
	local deadline=$((SECONDS + 200))
	until "$@"; do
		if ((SECONDS > deadline)); then
			echo "gave up waiting for: $*" >&2
			tail -n 20 /run/slurm/*.log >&2
			return 1
		fi
		sleep 0.5
	done
}

# as_user SCRIPT: Open MPI ignores the loopback interface unless it is told otherwise.
as_user() {
	HOME=/home/user USER=user OMPI_MCA_oob_tcp_if_include=lo PRTE_MCA_prte_if_include=lo \
		env -C /home/user timeout -k 10 800 setpriv --reuid user --regid user --clear-groups bash -ec "$1"
}

# GPUs

# disguise ADDRESS ATTRIBUTE VALUE
disguise() {
	echo "$3" >"/proc/driver/$1-$2"
	/busybox mount --bind "/proc/driver/$1-$2" "/sys/bus/pci/devices/$1/$2"
}

# gpus BUS...: makes GPUs of the test devices on those buses. The UUID of GPU n begins with GPU-0000000n.
gpus() {
	local minor=0 bus address
	/busybox mount -t tmpfs -o mode=755 driver /proc/driver
	rm -f /dev/nvidia*
	for bus; do
		address=0000:$bus:00.0
		disguise "$address" vendor 0x10de
		disguise "$address" device 0x2330
		disguise "$address" class 0x030200
		mkdir -p "/proc/driver/nvidia/gpus/$address"
		printf '%s\n' "Model: NVIDIA H100 80GB HBM3" "GPU UUID: GPU-0000000$minor-0000-0000-0000-000000000000" \
			"Device Minor: $minor" "GPU Excluded: No" >"/proc/driver/nvidia/gpus/$address/information"
		mknod -m 666 /dev/nvidia$minor c 195 $minor
		minor=$((minor + 1))
	done
	echo 'ExcludedGpus: ""' >/proc/driver/nvidia/params
	echo 'NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.178.04' >/proc/driver/nvidia/version
	mknod -m 666 /dev/nvidiactl c 195 255
}

# Makes GPUs of all test devices, unless that has been done.
all_gpus() {
	[[ ! -e /dev/nvidiactl ]] || return 0
	# shellcheck disable=SC2046 # a list of buses
	gpus $(grep -l 0x0005 /sys/bus/pci/devices/*/device | cut -d : -f 2)
}

# usable GPU: prints the name of its file, which can be opened from now on. It is /dev/zero.
usable() {
	rm "/dev/nvidia$1"
	mknod "/dev/nvidia$1" c 1 5
	echo "/dev/nvidia$1"
}

# The kernel's limits

# alone SCRIPT: its mounts and processes end with it.
alone() {
	unshare --mount --pid --fork --mount-proc bash -ec "$(declare -f); $1"
}

# cpuset CPUS NODES: moves the script into one.
cpuset() {
	local group
	group=$(mktemp -d -p /sys/fs/cgroup)
	echo "$1" >"$group/cpuset.cpus"
	echo "$2" >"$group/cpuset.mems"
	echo $$ >"$group/cgroup.procs"
}

# deny GPU: moves the script into a device cgroup without it. Version 2 would need a BPF program.
deny() {
	local group
	/busybox mount -t cgroup -o devices devices /var/tmp
	group=$(mktemp -d -p /var/tmp)
	echo "c 195:$1 rwm" >"$group/devices.deny"
	echo $$ >"$group/cgroup.procs"
}

# hold [PREFIX...]: leaves touch-pages running as $!, once it has touched its pages.
hold() {
	rm -f /run/touched
	mkfifo /run/touched
	"$@" touch-pages stay >/run/touched &
	read -r _ </run/touched
}

# Slurm

# gres_lines CORES: a line of gres.conf for each GPU, where a socket has that many cores.
gres_lines() {
	local minor=0 gpu node
	for gpu in /proc/driver/nvidia/gpus/*; do
		read -r node <"/sys/bus/pci/devices/${gpu##*/}/numa_node"
		echo "Name=gpu File=/dev/nvidia$minor Cores=$((node * $1))-$((node * $1 + $1 - 1)) Flags=nvidia_gpu_env"
		minor=$((minor + 1))
	done
}

# slurm_conf NODES: each of Slurm's nodes is the whole machine.
slurm_conf() {
	cat <<-END
		ClusterName=test
		SlurmctldHost=node1(127.0.0.1)
		SlurmUser=root
		AuthInfo=socket=/run/munge/socket
		CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
		StateSaveLocation=/run/slurm/state
		SlurmdSpoolDir=/run/slurm/%n
		SlurmctldPidFile=/run/slurm/slurmctld.pid
		SlurmdPidFile=/run/slurm/%n.pid
		SlurmctldLogFile=/run/slurm/slurmctld.log
		SlurmdLogFile=/run/slurm/%n.log
		MailProg=/bin/true
		MpiDefault=none
		MessageTimeout=100
		BatchStartTimeout=100
		SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
		ProctrackType=proctrack/cgroup
		TaskPlugin=task/cgroup,task/affinity
		SelectType=select/cons_tres
		SelectTypeParameters=CR_Core
		GresTypes=gpu
		NodeName=DEFAULT $layout Gres=gpu:$(wc -l </etc/slurm/gres.conf)
		$(seq "$1" | sed 's/.*/NodeName=node& NodeHostname=node1 NodeAddr=127.0.0.1 Port=700&/')
		PartitionName=all Nodes=ALL Default=YES
		PartitionName=trial Nodes=ALL
	END
}

start_munge() {
	mkdir /run/munge
	(umask 077 && head -c 128 /dev/urandom >/run/munge/key)
	munged --force --socket /run/munge/socket --key-file /run/munge/key \
		--pid-file /run/munge/pid --seed-file /run/munge/seed --log-file /run/munge/log
}

cgroup_version() {
	if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then echo v2; else echo v1; fi
}

# start_slurmd NAME: with version 2 of cgroups, it expects to be where systemd would have put it.
start_slurmd() (
	local slice=/sys/fs/cgroup/system.slice
	if [[ $(cgroup_version) == v2 ]]; then
		mkdir -p "$slice/$1.service"
		echo +cpuset +cpu +memory >$slice/cgroup.subtree_control
		echo $BASHPID >"$slice/$1.service/cgroup.procs"
	fi
	mkdir "/run/slurm/$1"
	slurmd -N "$1" || ! cat "/run/slurm/$1.log" >&2
)

has_ended() {
	! kill -0 "$1" 2>/dev/null
}

# Their state is thrown away, so there is no point in waiting for a clean exit.
stop_slurm() {
	local file pid
	for file in /run/slurm/*.pid; do
		[[ -e $file ]] || continue
		pid=$(<"$file")
		kill -KILL "$pid" || true
		await has_ended "$pid"
	done
	rm -rf /run/slurm /etc/slurm
}

slurm_is_idle() {
	[[ $(sinfo -h -p all -o %T 2>/dev/null) == idle ]]
}

# start_slurm SOCKETS CORES THREADS [cores=no] [devices=no] [nodes=2] [gres=LINES] [more=LINES]: the settings say
# what the cgroups constrain, how many daemons run, what gres.conf holds, and what else slurm.conf holds.
start_slurm() {
	local layout="Sockets=$1 CoresPerSocket=$2 ThreadsPerCore=$3" name
	local cores=yes devices=yes nodes=1 gres='' more='' "${@:4}"

	[[ -e /run/munge ]] || start_munge
	stop_slurm
	mkdir -p /etc/slurm /run/slurm/state
	echo "${gres:-$(gres_lines "$2")}" >/etc/slurm/gres.conf
	{ slurm_conf $nodes && echo "$more"; } >/etc/slurm/slurm.conf
	printf '%s\n' "CgroupPlugin=cgroup/$(cgroup_version)" IgnoreSystemd=yes \
		ConstrainCores=$cores ConstrainDevices=$devices >/etc/slurm/cgroup.conf
	slurmctld
	for name in $(seq -f node%g $nodes); do
		start_slurmd "$name"
	done
	await slurm_is_idle
}

# Jobs

batch_jobs_have_ended() {
	[[ ! $(squeue -h --name wrap) ]]
}

# run_job RANKS LINE: prints what the job printed, and leaves what report-rank wrote in /host/reports.
run_job() {
	local status=0
	rm -rf /run/reports /home/user/slurm-*.out
	mkdir -m 1777 /run/reports
	echo "$1" >/run/reports/.expected
	as_user "$2" 2>&1 || status=$?

	# The pauses of `sbatch --wait` grow to half a minute.
	if [[ $2 == *sbatch* && $status == 0 ]]; then
		await batch_jobs_have_ended
		cat /home/user/slurm-*.out
	fi
	cat /run/reports/* >/host/reports 2>/dev/null || true

	# The next job must find the whole node free.
	if [[ $2 =~ srun|sbatch|salloc ]] && ! slurm_is_idle; then
		scancel --quiet --user user
		await slurm_is_idle
	fi
	return $status
}
