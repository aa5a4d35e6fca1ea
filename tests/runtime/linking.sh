#!/bin/bash
# The library in other people's builds.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

# offered INSTALLED WANTED: whether find_package() takes that version.
offered() {
	sed "s/@PACKAGE_VERSION@/$1/" "$srcdir/data/gputopo-config-version.cmake.in" >gputopo-config-version.cmake
	: >gputopo-config.cmake
	echo "find_package(gputopo $2 QUIET PATHS $PWD NO_DEFAULT_PATH)" >ask.cmake
	# shellcheck disable=SC2016 # for CMake
	echo 'message(${gputopo_FOUND})' >>ask.cmake
	cmake -P ask.cmake 2>&1
}

test_cmake_takes_only_the_versions_that_were_asked_for() {
	need cmake
	is "$(offered 1.1.0 '1.0...<1.1') $(offered 1.1.0 1.0...1.1) $(offered 1.1.0 1.0)" "0 1 1"
	is "$(offered 2.0.0 1.1) $(offered 2.0.0 2.1) $(offered 2.0.0 1.0...1.9)" "0 0 0"
	is "$(offered 2.0.0 '') $(offered 2.1.0 2.0) $(offered 2.0.0 '1.1...<3') $(offered 2.0.0 '2.0.0 EXACT')" "1 1 1 1"
}

# link COMPILER ARGUMENT...: makes ./program with the shared library.
link() {
	local flags libraries=$builddir/lib/.libs
	[[ -e $libraries/libgputopo.so ]] || skip "the shared library is not built"
	read -ra flags <<<"$1 $(grep -o -- '-fsanitize=\S*' <<<"${CFLAGS:-}" | xargs)"
	"${flags[@]}" -Wall -Wextra -Werror -I"$srcdir/include" "${@:2}" -o program -L"$libraries" -lgputopo -Wl,-rpath,"$libraries"
}

test_a_static_hwloc_is_the_only_one_that_is_called() {
	[[ -e $(cc -print-file-name=libhwloc.a) ]] || not_installed "hwloc's static library"
	link "${CC:-cc}" "$srcdir/tests/runtime/own-hwloc.c" -l:libhwloc.a -l:libudev.so.1 -lm -ldl -pthread
	is "$(HWLOC_PLUGINS_PATH=/nonexistent LD_DEBUG=files ./program 2>loaded)" 6
	lacks "$(<loaded)" libhwloc.so
}

test_cxx_has_owners_and_ranges() {
	need "${CXX:-c++}"
	link "${CXX:-c++}" -std=c++17 -pedantic "$srcdir/tests/runtime/ranges.cc"
	machine "host cores=1" "gpu at=1a node=0" "gpu at=9a node=1" "nic at=1b node=0"
	is "$(./program | paste -sd'|')" "$g1a 1: 0 2|$g9a 1: 1 3|1,3"
}

# No machine that runs the tests has the CPUs of node 1, so the binding ends in a warning.
test_fortran_binds_and_knows_its_gpu() {
	need gfortran
	link gfortran -std=f2008 "$srcdir/fortran/gputopo.f90" "$srcdir/tests/runtime/facts.f90"
	machine "host cores=2 threads=1" "gpu at=1a node=0" "gpu at=9a node=1"
	mv "$cpu/cpu2" "$cpu/cpu9000"
	mv "$cpu/cpu3" "$cpu/cpu9001"
	echo 0-1,9000-9001 >"$cpu/online"
	echo 9000-9001 >"$node/node1/cpulist"
	echo "Cpus_allowed_list: 0-1,9000-9001" >m/proc/self/status
	for id in 9000 9001; do
		echo "$id" >"$cpu/cpu$id/topology/thread_siblings_list"
	done
	GPUTOPO_OPTIONS="--mem none" exits 0 ./program
	has "$out" "no GPU 9"
	has "$out" "$g9a 1 2 1 90 132 16896 0"
	has "$out" "cannot bind to CPUs 9000-9001"
}

run_tests
