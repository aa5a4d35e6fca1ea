#!/bin/bash
# replay.sh [NAME...]: the lines of lines.txt, from their recordings. It needs neither QEMU nor root.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

if ! command -v python3 >/dev/null; then
	# shellcheck disable=SC2317 # run_tests calls it
	test_replay() { need python3; }
	run_tests
	exit
fi
TMPDIR=${TMPDIR:-$(fastest_folder)} exec python3 -B "$srcdir/tests/system/replay.py" "$program" "$builddir" "$@"
