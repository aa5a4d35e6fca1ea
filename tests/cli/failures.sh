#!/bin/bash
# Each allocation and each system call fails in turn. The result is whole and right, or the exit
# code says that it is not.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

EMFILE=24

need_own_allocator() {
	! grep -qE '__[at]san_init' "$program" || skip "the sanitizer has its own allocator"
	[[ ${CFLAGS:-} != *--coverage* ]] || skip "writing the counts of coverage needs memory too"
}

small() {
	need_own_allocator
	machine "host cores=1 threads=1" "gpu at=1a node=0 switch=16 nvlinks=9a*2" "gpu at=9a node=1 nvlinks=1a*2" \
		"nic name=mlx5_0 at=1b node=0 switch=16" "disk at=1c node=0"
}

# What the command has printed and written.
result() {
	cat output
	if [[ -e written.tar.gz ]]; then
		gzip -dc written.tar.gz | tr -s "\0" "\n"
	fi
	if [[ -e written.svg ]]; then
		stat -c %a written.svg
		cat written.svg
	fi
}

prepare() {
	rm -f injected written.tar.gz
	[[ ! -e old.svg ]] || cp -p old.svg written.svg
}

# in_turn VARIABLE ARGUMENT...: only the warning that descriptors ran out excuses another result.
in_turn() {
	local turn code
	prepare
	gputopo "${@:2}" >output
	result >expected
	for ((turn = 1; ; turn++)); do
		prepare
		code=0

		# Some libraries crash when memory runs out, which is a failing exit code too.
		{ env "$1=$turn" LD_PRELOAD="$standins/failing.so" "$dynamic_program" "${@:2}" >output; } 2>errors || code=$?
		[[ -e injected ]] || break
		if ((code == 0)); then
			result | cmp -s - expected || grep -q "Too many open files" errors ||
				fail "$1=$turn gputopo ${*:2}: exit 0 with another result" "$(result | diff -a expected - | head -8)"
		else
			[[ ! -e written.tar.gz ]] || fail "$1=$turn: exit $code, but the capture exists"
			[[ ! -e old.svg ]] || cmp old.svg written.svg
		fi
	done
	((turn > 10)) || fail "only $turn failures were tried"
	is_empty "$(find . -name '.gputopo-*')"
}

test_the_command_of_run_starts_whichever_allocation_fails() {
	local turn
	small
	for ((turn = 1; ; turn++)); do
		prepare
		FAIL_ALLOCATION=$turn LD_PRELOAD="$standins/failing.so" "$dynamic_program" run --mem none -- true 2>errors ||
			fail "allocation $turn stops the job: $(<errors)"
		[[ -e injected ]] || break
	done
	((turn > 5)) || fail "only $turn failures were tried"
}

test_allocations_in_an_export() {
	small
	gputopo export hwloc --from sample:workstation >machine.xml
	in_turn FAIL_ALLOCATION export hwloc --from machine.xml
}

test_allocations_in_a_picture() {
	small
	gputopo export nccl --from sample:server >machine.xml
	in_turn FAIL_ALLOCATION tree --svg - --from machine.xml
}

test_allocations_in_tables_and_json() {
	small
	gputopo export nccl >machine.xml
	in_turn FAIL_ALLOCATION show --from machine.xml
	in_turn FAIL_ALLOCATION show --json --from machine.xml
}

test_allocations_in_a_pasted_table() {
	need_own_allocator
	printf '%s\n' "GPU0 GPU1 NIC0 CPU Affinity NUMA Affinity" "GPU0 X NV2 PIX 0-1 0" "GPU1 NV2 X SYS 2-3 1" "NIC0 PIX SYS X" "NIC0: ib0" >table
	in_turn FAIL_ALLOCATION matrix --from table
}

test_allocations_in_a_capture() {
	small
	gputopo capture --no-anonymize named.tar.gz
	in_turn FAIL_ALLOCATION capture --from named.tar.gz written.tar.gz
}

test_calls_in_a_load() {
	small
	in_turn FAIL_CALL show --json --no-driver

	# The files of an unpacked capture are opened by openat(), which can be made to fail.
	mkdir unpacked
	gputopo capture - | tar xz -C unpacked
	in_turn FAIL_CALL show --json --from unpacked
	FAIL_ERRNO=$EMFILE in_turn FAIL_CALL show --json --from unpacked
}

test_calls_in_a_capture() {
	small
	in_turn FAIL_CALL capture --no-driver written.tar.gz
}

test_calls_that_replace_a_picture() {
	small
	gputopo export nccl >machine.xml
	echo '<svg/>' >old.svg
	chmod 600 old.svg
	in_turn FAIL_CALL tree --svg written.svg --from machine.xml
}

run_tests
