#!/bin/bash
# What scripts/debs and scripts/rpms have built. It needs root, and downloads a minimal Debian.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

debs=$builddir/debs rpms=$builddir/rpms

# debootstrap makes device files, which /dev/shm often forbids.
export TMPDIR=${TMPDIR:-/var/tmp}

# loaded_by FILE: the libraries that its .note.dlopen names, apart from the drivers, which only a
# machine with a GPU has.
loaded_by() {
	local names
	names=$(readelf -W -p .note.dlopen "$1" | grep -oP '"soname":\["\K[^"]+' | grep -Ff <(grep -oP '_SONAME "\K[^"]+' "$builddir/config.h"))
	has "$names" libhwloc
	echo "$names"
}

# inside COMMAND...: runs it in the folder "root", whose mounts end with it.
inside() {
	watched unshare --mount --pid --fork --root=root --mount-proc env -i PATH=/usr/sbin:/usr/bin "$@"
}

test_lintian_finds_no_error() {
	need lintian
	lintian --allow-root --fail-on error "$debs"/*.changes
}

test_debs_depend_on_what_they_load() {
	local package depends name
	for package in gputopo:usr/bin/gputopo libgputopo2:'usr/lib/*/libgputopo.so.2'; do
		dpkg -x "$debs/${package%:*}"_*.deb .
		depends=$(dpkg -f "$debs/${package%:*}"_*.deb Depends)
		for name in $(loaded_by "$(compgen -G "${package#*:}")"); do
			has "$depends" "$(dpkg -S "*-linux-*/$name" | sed -n '1s/:.*//p')"
		done
	done
}

test_the_plugin_is_tied_to_its_release_of_slurm() {
	has "$(dpkg -f "$debs"/gputopo-slurm_*.deb Breaks)" "slurm-wlm-basic-plugins (<< "
}

test_rpms_have_every_part_and_require_what_they_load() {
	need rpm
	local files name
	is "$(rpm -qp --queryformat '%{name}\n' "$rpms"/*.rpm | grep -v debug | sort -u | xargs)" \
		"gputopo gputopo-devel gputopo-libs gputopo-slurm python3-gputopo"
	files=$(rpm -qlp "$rpms"/*.rpm)
	for name in bin/gputopo{,-runc} libgputopo.so.2 include/gputopo.h gputopo.pc gputopo/__init__.py gputopo/spank-gputopo.so; do
		has "$files" "/$name"
	done
	for name in $(loaded_by "$dynamic_program"); do
		has "$(rpm -qp --requires "$rpms"/gputopo-[0-9]*."$(uname -m)".rpm)" "$name"
	done
	for name in $(loaded_by "$builddir/lib/.libs/libgputopo.so"); do
		has "$(rpm -qp --requires "$rpms"/gputopo-libs-[0-9]*.rpm)" "$name"
	done
}

install_debs_in_a_fresh_root() {
	local suite
	suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	debootstrap --variant=minbase "$suite" root >log 2>&1 || fail "$(tail log)"
	mkdir root/debs
	cp "$debs"/*_*.deb root/debs
	rm -f root/debs/*-dbgsym_*
	inside sh -c 'apt-get update && apt-get install -y --no-install-recommends /debs/*.deb' >log 2>&1 || fail "$(tail log)"
}

test_debs_work_in_a_fresh_root() {
	need debootstrap
	[[ $EUID == 0 ]] || skip "debootstrap needs root"
	taskset -c 1 true || skip "CPU 1 is not allowed"
	install_debs_in_a_fresh_root
	has_no_dead_link root/usr/share/doc/gputopo
	machine "host cores=1 threads=1 node-ids=1,0" "gpu at=01 node=0" "gpu at=02 node=1" "nic at=03 node=0"
	mv m root
	local here=(inside GPUTOPO_SYSROOT=/m LOCAL_RANK=0 LOCAL_WORLD_SIZE=2)

	# Between them, these load every library.
	has "$(inside gputopo --from sample:server)" "NVIDIA H100"
	inside gputopo export hwloc --from sample:server >root/server.xml
	is "$(inside gputopo --json --from /server.xml | jq -c '[.gpus[].numa_node]')" "[0,0,0,0,1,1,1,1]"

	# The wrapper is there, and no engine's settings are.
	is "$(inside GPUTOPO_OPTIONS=--runtime=echo gputopo-runc start id)" "start id"
	is_empty "$(dpkg -c "$debs"/gputopo_*.deb | grep ' \./etc/' || true)"

	mkdir root/m/etc
	echo "mem = none" >root/m/etc/gputopo.conf
	exits 0 "${here[@]}" gputopo run --verbose -- sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status
	is "$out" 1
	has "$err" "--mem none from /m/etc/gputopo.conf:1"

	is "$("${here[@]}" python3 -c 'import gputopo, os; gputopo.bind(); print(*os.sched_getaffinity(0))')" 1
	has "$(inside sh -c 'ldd /usr/lib/*/gputopo/spank-gputopo.so')" "libgputopo.so.2 => /"

	${CC:-cc} -Iroot/usr/include "$srcdir/examples/locality.c" -o root/locality root/usr/lib/*/libgputopo.so
	has "$("${here[@]}" /locality)" "CUDA cores: 16896"
}

run_tests
