# shellcheck shell=bash
# What the shell tests share. A test is a function named test_*; run_tests runs each in a folder of
# its own, stops it at the first command that fails, and prints TAP. docs/contributing.md has an
# example.
#
# Every call of gputopo must exit with 0, unless `exits`, `refuses` or `may_exit` allows another code.
# That holds inside pipes, and when another program starts it, because a wrapper comes first in PATH.
# To watch the program's own file under another command, write: watched strace "$program" show

# shellcheck disable=SC2034 # for the tests
srcdir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
builddir=$(cd "${GPUTOPO_BUILD:-.}" && pwd)

# The program itself, unwatched: for a test that needs its file or its process ID.
program=${GPUTOPO_PROGRAM:-$builddir/src/gputopo}
# The one that can load libraries. Most builds also have a static one, which hands such work over.
dynamic_program=$program
[[ ! -e $program-dynamic ]] || dynamic_program=$program-dynamic
PATH=$builddir/src:$PATH
export LC_ALL=C

# Nothing of the job that runs the tests may pass for a test's own.
unset "${!CUDA_VISIBLE_@}" "${!CUDA_DEVICE_@}" "${!ROCR_@}" "${!HIP_@}" GPU_DEVICE_ORDINAL \
	"${!LOCAL_@}" "${!OMPI_@}" "${!PRTE_@}" "${!MPI_@}" "${!MV2_@}" "${!PALS_@}" "${!FLUX_@}" \
	"${!JSM_@}" "${!SLURM_@}" "${!OMP_@}" "${!NCCL_@}" "${!UCX_@}" NO_COLOR \
	GPUTOPO_{SYSROOT,PLACED,OPTIONS,CONFIG,DISABLE,CPUSET}

# fail LINE...: it counts inside a pipe or $(...) too.
fail() {
	printf '%s\n' "$@" >>"${scratch:?}/failures"
	exit 1
}

skip() {
	echo "$*" >"$scratch/skip-reason"
	exit 77
}

# not_installed WHAT: CI must install all that the tests use, so there this is a failure.
not_installed() {
	[[ ${CI:-} != true ]] || fail "$1 is not installed, and CI skips no test for that"
	skip "$1 is not installed"
}

need() {
	local tool
	for tool; do
		command -v "$tool" >/dev/null || not_installed "$tool"
	done
}

# A failure inside a pipe or $(...) could not end the test by itself.
stop_if_failed() {
	[[ ! -s $scratch/failures ]] || exit 1
}

# Makes ./gputopo, a copy of the program that runs as another user.
make_set_uid_copy() {
	[[ $EUID == 0 ]] || skip "making a set-uid program needs root"
	! grep -q __asan_init "$program" || skip "the leak checker cannot run in a set-uid program"
	cp "$dynamic_program" gputopo
	cp /usr/bin/id .
	chown 65534 gputopo id
	chmod u+s gputopo id
	[[ $(./id -u) == 65534 ]] || skip "this file system ignores set-uid"
}

# is ACTUAL EXPECTED
is() {
	stop_if_failed
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
	[[ $1 == *[![:space:]]* ]] || fail "both results are empty; if that is right, use is_empty"
}

is_empty() {
	[[ -z $1 ]] || fail "expected nothing, got: $1"
}

# same FILE FILE: they have the same bytes, and are not empty. Pipes will do.
same() {
	stop_if_failed
	diff -u "$1" <(tee "$scratch/compared" <"$2") >&2 || fail "the results differ"
	[[ -s $scratch/compared ]] || fail "both results are empty"
}

# has TEXT PART
has() {
	stop_if_failed
	[[ -n $2 ]] || fail "the part to find is empty"
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# lacks TEXT PART
lacks() {
	[[ -n $1 ]] || fail "the text that must lack \"$2\" is empty; if that is right, use is_empty"
	[[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# may_exit "CODE..." COMMAND...: while the command or function runs, gputopo may exit with these codes
# as well as 0. It returns 0 for them. The code of a signal is 128 plus its number.
may_exit() {
	local code=0
	TEST_EXIT_CODES=$1 "${@:2}" || code=$?
	[[ " 0 $1 " == *" $code "* ]] || fail "${*:2} exited with $code, not 0 or $1"
}

# exits CODE COMMAND...: leaves what the command printed in $out and $err.
exits() {
	local expected=$1 code=0
	shift
	TEST_EXIT_CODES=$expected "$@" >"$scratch/out" 2>"$scratch/err" || code=$?
	out=$(<"$scratch/out") err=$(<"$scratch/err")
	[[ $code == "$expected" ]] || fail "$* exited with $code, not $expected" "$out" "$err"
}

# refuses CODE WORDS COMMAND...: it fails, says why, and prints no result.
refuses() {
	exits "$1" "${@:3}"
	has "$err" "$2"
	is_empty "$out"
}

# has_no_dead_link FOLDER: the links of README.md and of the pages in docs/ lead to files.
has_no_dead_link() {
	local page link
	[[ -e $1/README.md && -e $1/docs/placement.md ]] || fail "$1 lacks the manual"
	for page in "$1/README.md" "$1"/docs/*.md; do
		while read -r link; do
			[[ -e $(dirname "$page")/$link ]] || fail "$page links to $link"
		done < <(grep -oP '\]\(\K(?!http)[^)#]+' "$page")
	done
}

# json FILTER COMMAND ARGUMENT...: the filter's values from gputopo's JSON, joined by spaces.
# The program's standard error is left in $scratch/err.
json() {
	gputopo "$2" --json "${@:3}" 2>"$scratch/err" |
		jq -nr "input | [$1] | map(tostring) | join(\" \")" ||
		fail "gputopo ${*:2} printed no JSON that suits: $1" "$(<"$scratch/err")"
}

# Puts tests/support/watched in front of the program, and sends sanitizers' reports to files.
watch_program() {
	local options=exitcode=99:halt_on_error=1:log_path=$scratch/reports/sanitizer

	mkdir -m 1777 "$scratch/reports"
	mkdir "$scratch"/{bin,program}
	ln -s "$srcdir/tests/support/watched" "$scratch/bin"
	ln -s watched "$scratch/bin/gputopo"
	ln -s "$program" "$scratch/program/gputopo"
	PATH=$scratch/bin:$PATH
	export {ASAN,LSAN,TSAN,UBSAN}_OPTIONS="$options"

	# Some tests start the program as another user.
	: >"$scratch/failures"
	chmod a+w "$scratch/failures"
	chmod a+x "$scratch"
}

# run_test FUNCTION: returns 0 if it passed, and 77 if it was skipped.
run_test() {
	local code report

	mkdir "$scratch/$1"
	(
		cd "$scratch/$1" || exit
		trap '((BASH_SUBSHELL > 1)) || echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
		set -eEu
		"$1"
	)
	code=$?
	rm -rf "${scratch:?}/$1"

	for report in "$scratch"/reports/*; do
		[[ -e $report ]] || continue
		cat "$report" >>"$scratch/failures"
		rm "$report"
	done
	if [[ -s $scratch/failures ]]; then
		cat "$scratch/failures"
		: >"$scratch/failures"
		return 1
	fi
	return $code
}

# A made-up machine has thousands of small files, which memory takes several times faster than a disk.
# Tests also run programs from their folder and fill it, which a container's /dev/shm does not allow.
fastest_folder() {
	if [[ -w /dev/shm ]] && ! grep -qE '^\S+ /dev/shm .*(noexec|size=65536k)' /proc/mounts; then
		echo /dev/shm
	else
		echo /tmp
	fi
}

# ONLY=PREFIX runs only the tests whose names begin with test_PREFIX.
run_tests() {
	local count=0 name code

	scratch=$(mktemp -d -p "${TMPDIR:-$(fastest_folder)}")
	trap 'rm -rf "$scratch"' EXIT
	watch_program
	for name in $(compgen -A function "test_${ONLY:-}"); do
		run_test "$name" >"$scratch/log" 2>&1 </dev/null
		code=$? count=$((count + 1))
		name=${name#test_}
		case $code in
		0) echo "ok $count - ${name//_/ }" ;;
		77) echo "ok $count - ${name//_/ } # SKIP $(<"$scratch/skip-reason")" ;;
		*) echo "not ok $count - ${name//_/ }" ;;
		esac
		[[ ! -s $scratch/log ]] || sed 's/^/# /' "$scratch/log"
	done
	echo "1..$count"
}
