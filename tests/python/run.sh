#!/bin/bash
# The Python package, from the source tree and on this build's shared library. PYTHON chooses a Python.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

python=${PYTHON:-python3}

# Python itself has no sanitizer, so the runtime of one must be loaded first.
load_sanitizer() {
	[[ ${CFLAGS:-} == *-fsanitize=address* ]] || return 0
	LD_PRELOAD=$(${CC:-cc} -print-file-name=libasan.so)
	# Python frees little at exit. Its own allocator would hide its buffers from the sanitizer.
	export LD_PRELOAD ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc
}

need_python() {
	need "$python"
	"$python" -c 'import sys; sys.exit(sys.version_info < (3, 9))' || skip "Python is older than 3.9"
	[[ -e $builddir/lib/.libs/libgputopo.so ]] || skip "the shared library is not built"
	python=$("$python" -c 'import sys; print(sys.executable)')
	load_sanitizer
}

# unit MODULE: runs one module of unittest's tests, and names those that it skips.
unit() {
	need_python
	export GPUTOPO_BUILD=$builddir LD_LIBRARY_PATH=$builddir/lib/.libs
	export PYTHONPATH=$srcdir/python:$srcdir/tests/python PYTHONPYCACHEPREFIX=$scratch/pycache
	TMPDIR=$PWD exits 0 "$python" -m unittest --verbose "$1"
	lacks "$err" "Ran 0 tests"
	grep '\.\.\. skipped' <<<"$err" || true
}

test_the_man_page_and_the_keywords_follow_the_table_of_options() {
	need_python
	exits 0 "$python" "$srcdir/scripts/options.py" "$builddir" --check
}

test_mypy_checks_the_keywords() {
	need mypy
	cat >user.py <<-'END'
		import gputopo
		gputopo.bind("cuda:1", scope="node", no_smt=True, cpus=range(4), nic_map={0: "mlx5_0"})
		gputopo.bind(scpoe="node")
		gputopo.load().place(0, mem="nearby")
		gputopo.load(scope="node")
	END
	MYPYPATH=$srcdir/python exits 1 mypy --enable-incomplete-feature=Unpack --follow-imports=silent user.py
	is "$(grep -oP '^user.py:\K\d+(?=: error)' <<<"$out" | xargs)" "3 4 5"
}

test_python_declarations_fit_the_headers() {
	unit test_declarations
}

test_python_describes_machines_as_the_program_does() {
	unit test_topology
}

test_python_placements() {
	unit test_placement
}

test_python_binding_and_memory() {
	unit test_binding
}

test_the_command_c_and_python_agree() {
	unit test_ways_in
}

run_tests
