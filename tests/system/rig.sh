# shellcheck shell=bash
# Boots a Debian system under QEMU, without KVM and without a network, and runs scripts in it. It needs
# no root. A script that sources this ends in `run_on_machine NAME`, and its tests begin with `need_guest`.
# The GPUs are disguised PCI devices with no driver. The kernel, the cgroups and the launchers are real.
# shellcheck source=tests/support/harness.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/harness.sh"

here=$srcdir/tests/system
cache=$builddir/tests/system-cache

# Emulation is slow, and much slower on a busy host. These are seconds.
boot_limit=600
answer_limit=900
life_limit=10800

# Each machine names its release of Debian, its CPUs and its nodes. GPUs are numbered in the order of
# their buses. Where there are threads, CPUs 2c and 2c+1 are those of core c.

# Two sockets with four GPUs each, under Slurm 24.11 and Open MPI 5.
machine_S() {
	system trixie 2 4 2
	node 0 0-7 21 22 23 24
	node 1 8-15 41 42 43 44
}

# The same software on four nodes, whose GPUs are in the reverse order.
machine_R() {
	system trixie 4 2 2
	node 0 0-3 81
	node 1 4-7 61
	node 2 8-11 41
	node 3 12-15 21
}

# S without threads, under Slurm 22.05 with version 1 of cgroups, and Open MPI 4.
machine_B() {
	system bookworm 2 8 1
	node 0 0-7 21 22 23 24
	node 1 8-15 41 42 43 44
}

# Node 2 is memory alone, and nearer to node 1.
# shellcheck disable=SC2054 # the commas are QEMU's
machine_K() {
	system trixie 2 2 2
	node 0 0-3 21
	node 1 4-7 41
	node 2 ''
	options+=(-numa dist,src=0,dst=1,val=32 -numa dist,src=0,dst=2,val=40 -numa dist,src=1,dst=2,val=20)
}

# system SUITE SOCKETS CORES THREADS
system() {
	suite=$1 root=$cache/$1
	options=(-smp "sockets=$2,cores=$3,threads=$4")
	# shellcheck disable=SC2034 # for jobs.sh
	layout=("${@:2}")
	memory=0
}

# node NUMBER CPUS BUS...: each bus gets a test device, which guest.sh can disguise as a GPU.
node() {
	local bus
	memory=$((memory + 768))
	options+=(-object "memory-backend-ram,id=memory$1,size=768M" -numa "node,nodeid=$1,memdev=memory$1${2:+,cpus=$2}")
	[[ ${3:-} ]] || return 0
	options+=(-device "pxb-pcie,id=host$1,bus=pcie.0,bus_nr=$((0x$3 - 1)),numa_node=$1")
	for bus in "${@:3}"; do
		options+=(-device "pcie-root-port,id=port$bus,bus=host$1,chassis=$bus" -device "pci-testdev,bus=port$bus")
	done
}

# share TAG FOLDER [OPTION]: init.sh mounts it.
share() {
	options+=(-fsdev "local,id=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:+,$3}"
		-device "virtio-9p-pci,fsdev=$1,mount_tag=$1,bus=pcie.0")
}

# Scripts may run side by side, and only the first makes the root.
fetch_root() {
	mkdir -p "$cache"
	{
		flock 9
		[[ $root/complete -nt $here/make-root ]] || "$here/make-root" "$suite" "$root"
	} 9>"$root.lock"
}

make_initrd() {
	cp -RP "$root/initramfs" .
	install "$here/init.sh" initramfs/init
	(cd initramfs && find . | ./busybox cpio -o -H newc -R 0:0 2>/dev/null) >initrd
}

boot() {
	local deadline=$((SECONDS + boot_limit))

	# QEMU translates code anew for each address that it runs at, so random addresses are slow.
	local arguments='console=ttyS0 quiet panic=-1 norandmaps mitigations=off cryptomgr.notests'

	mkdir shared
	mkfifo port.in port.out
	share usr "$root/usr" readonly=on
	share host shared

	# One host thread runs all CPUs. With one for each, Linux 6.12 can die while it patches its code.
	timeout $life_limit qemu-system-x86_64 -accel tcg,thread=single -cpu Nehalem -M q35 -m "$memory" \
		-nic none -vga none -display none -monitor none -no-reboot -serial file:console -serial pipe:port \
		-kernel "$root/vmlinuz" -initrd initrd -append "$arguments" "${options[@]}" </dev/null >qemu.log 2>&1 &
	echo $! >pid
	until read -r -t 1 _ <>port.out; do
		if ((SECONDS > deadline)) || ! kill -0 $! 2>/dev/null; then
			fail "the kernel did not boot" "$(cat qemu.log console)"
		fi
	done
	touch answers
}

# in_guest SCRIPT: runs it as root, after guest.sh. Its status and output are the script's.
in_guest() {
	local status
	cat "$here/guest.sh" - <<<"$1" >"$guest/shared/script"
	echo 1<>"$guest/port.in"
	if ! read -r -t $answer_limit status <>"$guest/port.out"; then
		# A late answer must not pass for the next script's.
		rm "$guest/answers"
		fail "the machine does not answer" "$(<"$guest/console")"
	fi
	cat "$guest/shared/out"
	cat "$guest/shared/err" >&2
	return "$status"
}

# as_user SCRIPT: runs it without privileges.
as_user() {
	in_guest "as_user ${1@Q}"
}

# alone SCRIPT: its mounts and processes end with it.
alone() {
	in_guest "alone ${1@Q}"
}

# copy_to_guest FOLDER FILE...: links stay links.
copy_to_guest() {
	mkdir "$guest/shared/parcel"
	cp -RP "${@:2}" "$guest/shared/parcel"
	chmod -R a+rX,u+w "$guest/shared/parcel"
	in_guest "mkdir -p ${1@Q} && cp -RP --remove-destination /host/parcel/. ${1@Q}"
	rm -r "$guest/shared/parcel"
}

# once FUNCTION: only the first test to ask runs it.
once() {
	[[ ! -e $guest/done/$1 ]] || return 0
	"$1"
	touch "$guest/done/$1"
}

install_build() {
	copy_to_guest /usr/local/bin "$program"* "$here/choose-gpu" "$builddir"/tests/bin/{report-rank,touch-pages,refuse-mempolicy}
	copy_to_guest /usr/local/lib "$builddir"/lib/.libs/libgputopo.so*
}

# The first test to ask boots the machine for all. If that fails, the others do not try again.
need_guest() {
	[[ $(uname -m) == x86_64 ]] || skip "the guest runs this build's programs, so they must be x86-64"
	need qemu-system-x86_64 apt-get xz
	if [[ ! -e $guest/tried ]]; then
		(
			cd "$guest" || exit
			touch tried
			fetch_root
			make_initrd
			boot
		)
	fi
	[[ -e $guest/answers ]] || fail "the machine is down; the first failure says why"
	once install_build
}

shut_down() {
	if [[ -e $guest/pid ]] && kill "$(<"$guest/pid")" 2>/dev/null; then
		timeout 5 tail -s 0.05 --pid "$(<"$guest/pid")" -f /dev/null
	fi
	rm -rf "$guest"
}

# choose_machine NAME: KEEP_GUEST=FOLDER leaves it running in FOLDER/NAME, for the next script to use.
choose_machine() {
	"machine_$1"
	if [[ ${KEEP_GUEST:-} ]]; then
		guest=$(realpath -m "$KEEP_GUEST/$1")
		rm -rf "${guest:?}/done"
	else
		guest=$(mktemp -d)
		trap shut_down EXIT
	fi
	mkdir -p "$guest/done"
}

# run_on_machine NAME: the subshells keep the traps apart.
run_on_machine() (
	choose_machine "$1"
	(run_tests)
)
