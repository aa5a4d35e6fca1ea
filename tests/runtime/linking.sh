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

run_tests
