#!/bin/bash
# Installing the Python package without a network, and using its wheel where there is only libc.
# It compiles the project three times, so "make check-wheel" runs it, and "make check" does not.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"
# shellcheck source=tests/python/bare-root.sh
. "$(dirname "$0")/bare-root.sh"

unset CC CFLAGS
export WHEEL_TOOLS=${WHEEL_TOOLS:-$builddir/wheel-tools}

# A copy has no build of its own, and the builds leave nothing in the real source tree.
copy_source() {
	need git
	git -C "$srcdir" rev-parse 2>/dev/null || skip "the source is not a git checkout"
	$system_python -c 'import setuptools, wheel, pip' 2>/dev/null ||
		not_installed "python3-pip or python3-wheel"
	mkdir source
	git -C "$srcdir" ls-files -co --exclude-standard | tar -C "$srcdir" -cT - | tar -C source -x
}

test_pip_installs_without_development_packages() {
	copy_source
	machine_a
	without_packages
	$system_python -m venv --without-pip --system-site-packages venv
	venv/bin/python -m pip install -q --no-index --no-build-isolation ./source
	rm -rf source
	is "$(venv/bin/python -c 'import gputopo; print(gputopo.load().gpu(3).numa_node)')" 1
	is "$(watched venv/bin/gputopo get cpus 3)" 16-31,48-63
	refuses 1 "built without jansson" watched venv/bin/gputopo plan --json
	has "$(watched venv/bin/gputopo plan)" RANK
	refuses 1 "built without libarchive" watched venv/bin/gputopo capture m.tar.gz
}

test_pip_installs_from_git() {
	copy_source
	git -C source init -q
	git -C source add .
	git -C source -c user.name=test -c user.email=test@localhost commit -qm test
	$system_python -m venv --without-pip --system-site-packages venv
	CFLAGS=-O0 venv/bin/python -m pip install -q --no-index --no-build-isolation "git+file://$PWD/source"
	rm -rf source
	is "$(venv/bin/python -c 'import gputopo; print(gputopo.load("sample:server").gpu(7).numa_node)')" 1
	is "$(watched venv/bin/gputopo get numa_node 7 --from sample:server)" 1
	[[ -e $(echo venv/lib/python3*/site-packages/gputopo/py.typed) ]]
}

# bare COMMAND...: runs it in that root, which sees a made-up machine and this kernel's /proc.
bare() {
	# shellcheck disable=SC2016 # for the inner shell
	GPUTOPO_SYSROOT=/m PYTHONPATH=/opt/lib unshare -rmpf \
		sh -ec 'mount -t proc proc root/proc; exec chroot root "$@"' sh "$@"
}

test_the_wheel_needs_only_python_and_libc() {
	[[ -d $WHEEL_TOOLS ]] || need micromamba
	unshare -rmpf --mount-proc true || skip "namespaces are not allowed here"
	taskset -c 1 true || skip "this process lacks CPU 1"
	copy_source
	PYTHON=$system_python source/scripts/wheel dist >/dev/null
	has "$(ls dist)" "-py3-none-manylinux_2_28_$(uname -m).whl"

	make_bare_root root
	$system_python -m pip install -q --no-index --root-user-action ignore --target root/opt/lib dist/*.whl
	machine "host sockets=1 cores=2 threads=1" "gpu at=01 node=0" "gpu at=02 node=0"
	mv m root
	mkdir root/proc
	is_empty "$(find root -name 'libnuma*' -o -name 'libjansson*' -o -name 'libhwloc*')"

	local cpus='import os; print(os.sched_getaffinity(0))' command=/opt/lib/bin/gputopo
	is "$(bare $system_python -c "import gputopo; gputopo.bind(gpu=1); $cpus")" "{1}"
	is "$(bare $command run --rank 1 --ranks 2 -- $system_python -c "$cpus")" "{1}"
	is "$(bare $command get cpus 1)" 0-1
	has "$(bare $command show)" 0000:02:00.0
	refuses 1 libjansson4 bare $command plan --json
	refuses 1 libarchive13 bare $command get cpus --from /opt/lib/share/gputopo/samples/server.tar.gz
	exits 0 bare $system_python -c 'import gputopo; gputopo.load().gpu(0).allocate(1)'
}

run_tests
