# shellcheck shell=bash
# Made-up machines for the shell tests. gputopo takes the folder "m" for the machine that it runs on.
# shellcheck source=tests/support/harness.sh
. "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

standins=$builddir/tests/bin/.libs
export GPUTOPO_CUDA_LIBRARY=$standins/cuda.so GPUTOPO_NVML_LIBRARY=$standins/nvml.so

# shellcheck disable=SC2034 # for the tests
{
	cpu=m/sys/devices/system/cpu node=m/sys/devices/system/node pci=m/sys/bus/pci/devices
	driver=m/proc/driver/nvidia
	g1a=0000:1a:00.0 g3b=0000:3b:00.0 g9a=0000:9a:00.0 gdb=0000:db:00.0
}

# machine LINE...
machine() {
	rm -rf m
	printf '%s\n' "$@" | "$builddir/tests/bin/make-machine" m
	export GPUTOPO_SYSROOT=$PWD/m
}

# machine_a [PART=KEYS]...: two sockets of 16 cores and 2 threads. GPUs 1a and 3b are on node 0, 9a
# and db on node 1, each behind its own switch with one NIC. The arguments add keys to those lines.
machine_a() {
	local host='' process='' gpus='' gpu0='' gpu1='' gpu2='' gpu3='' nic0='' nic1='' more='' "$@"
	machine "host $host" "process $process" \
		"gpu at=1a node=0 switch=16 $gpus $gpu0" "gpu at=3b node=0 switch=37 $gpus $gpu1" \
		"gpu at=9a node=1 switch=96 $gpus $gpu2" "gpu at=db node=1 switch=d7 $gpus $gpu3" \
		"nic name=mlx5_0 at=1b node=0 switch=16 $nic0" "nic name=mlx5_1 at=3c node=0 switch=37 $nic1" \
		"nic name=mlx5_2 at=9b node=1 switch=96" "nic name=mlx5_3 at=dc node=1 switch=d7" "$more"
}

# sample NAME: the tree that a bundled sample was captured from.
sample() {
	machine "$(<"$srcdir/data/samples/$1.spec")"
}

# without_packages: from here on, a build finds no development package but libc's, and no C++ compiler.
without_packages() {
	local header
	mkdir no-packages
	for header in archive archive_entry check expat hwloc jansson numa numaif zlib; do
		echo '#error this package is not installed' >no-packages/$header.h
	done
	export CPATH=$PWD/no-packages PKG_CONFIG=/nonexistent CXX=/nonexistent CFLAGS='-O0 -Werror'
}

# uuid N: that of a spec's nth GPU. mig N M: that of its mth instance.
uuid() {
	printf 'GPU-%d0000000-aaaa-4bbb-8ccc-%012d' $(($1 + 1)) "$1"
}

mig() {
	printf 'MIG-%d000%d000-aaaa-4bbb-8ccc-%012d' $(($1 + 1)) $(($2 + 1)) "$1"
}

# The stand-in drivers that have been started.
started() {
	[[ ! -e m/drivers.log ]] || sort -u m/drivers.log | xargs
}

# trace ARGUMENTS...: lists in "paths" every path that gputopo names to the kernel, up to the exec of a command.
trace() {
	need strace
	strace -o /dev/null true || skip "tracing is not allowed here"
	LSAN_OPTIONS+=:detect_leaks=0 watched strace -o trace -e trace=%file -s 300 "$program" "$@" >/dev/null 2>&1
	sed -n -e '2,${/gputopo-dynamic/d; /^execve/q}' -e 's/^[^"]*"\([^"]\+\)".*/\1/p' trace >paths
	grep -qE '^/?sys/' paths || fail "gputopo $* read nothing of the machine"
}

need_counting() {
	need valgrind
	[[ ${CFLAGS:-} != *-fsanitize* ]] || skip "valgrind cannot run a program with a sanitizer"
}

# warned COMMAND...: the codes of its warnings.
warned() {
	json '.warnings[].code' "$@"
}

# shellcheck disable=SC2034
mixed='device=0x1eb8 name="Tesla T4" capability=75 sms=40'
