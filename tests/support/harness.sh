# shellcheck shell=bash
# What the shell tests share. A test is a function named test_*; run_tests runs each in a folder of
# its own, stops it at the first command that fails, and prints TAP.

# shellcheck disable=SC2034 # for the tests
srcdir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
builddir=$(cd "${GPUTOPO_BUILD:-.}" && pwd)
PATH=$builddir/src:$PATH
export LC_ALL=C

# Nothing of the job that runs the tests may pass for a test's own.
while read -r name; do
	unset "$name"
done < <(compgen -e | grep -E '^(CUDA_(VIS|DEV)|LOCAL_|OMPI_|PRTE_|OMP_|MPI_|MV2_|PALS_|FLUX_|JSM_|SLURM_|NCCL_|UCX_|NO_COLOR|GPUTOPO_(SYSROOT|PLACED))')

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

skip() {
	echo "$*" >"$scratch/skip-reason"
	exit 77
}

need() {
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

# is ACTUAL EXPECTED
is() {
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# has TEXT PART
has() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

lacks() {
	[[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# exits CODE COMMAND...: leaves what the command printed in $out and $err.
exits() {
	local expected=$1 code=0
	shift
	"$@" >"$scratch/out" 2>"$scratch/err" || code=$?
	out=$(<"$scratch/out") err=$(<"$scratch/err")
	[[ $code == "$expected" ]] || fail "$* exited with $code, not $expected" "$out" "$err"
}

# refuses CODE WORDS COMMAND...: it fails, says why, and prints no result.
refuses() {
	exits "$1" "${@:3}"
	has "$err" "$2"
	is "$out" ""
}

# json FILTER ARGUMENTS...: the filter's values from gputopo's JSON, joined by spaces.
json() {
	gputopo "$2" --json "${@:3}" 2>"$scratch/err" | jq -r "[$1] | map(tostring) | join(\" \")"
}

run_tests() {
	local count=0 name code
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	for name in $(compgen -A function "test_${ONLY:-}"); do
		mkdir "$scratch/$name"
		(
			cd "$scratch/$name" || exit
			trap '((BASH_SUBSHELL > 1)) || echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
			set -eEu
			"$name"
		) >"$scratch/log" 2>&1 </dev/null
		code=$? count=$((count + 1))
		rm -rf "${scratch:?}/$name"
		name=${name#test_}
		case $code in
		0) echo "ok $count - ${name//_/ }" ;;
		77) echo "ok $count - ${name//_/ } # SKIP $(<"$scratch/skip-reason")" ;;
		*) echo "not ok $count - ${name//_/ }" ;;
		esac
		sed 's/^/# /' "$scratch/log"
	done
	echo "1..$count"
}
