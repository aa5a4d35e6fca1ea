#!/bin/bash
# A process binds itself under the real OpenMP runtimes, on two CPUs of this machine.
# LIBOMP may name another copy of LLVM's runtime.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

read -ra compile <<<"${CC:-cc} ${CFLAGS:-} -D_GNU_SOURCE -fPIC -I$srcdir/include"
libraries=$builddir/lib/.libs
export OMP_WAIT_POLICY=passive KMP_WARNINGS=off

find_two_cpus() {
	need hwloc-calc hwloc-bind
	IFS=, read -r first second _ < <(hwloc-calc --po -I pu "$(hwloc-bind --get)" | tr , '\n' | sort -n | paste -sd,)
	[[ $second ]] || skip "this needs two CPUs"
	both=$first,$second
	((second != first + 1)) || both=$first-$second
}

# build RUNTIME ARGUMENT...: GNU's compiler serves for both, since LLVM's runtime has its entry points.
build() {
	[[ -e $libraries/libgputopo.so ]] || skip "the shared library is not built"
	[[ -e $1 ]] || not_installed "${1##*/}"
	find_two_cpus
	gcc -D_GNU_SOURCE -fPIC -fopenmp -I"$srcdir/include" -c "$srcdir/tests/runtime/teams.c"
	"${compile[@]}" -o teams teams.o "$@" -pthread -L"$libraries" -lgputopo -Wl,-rpath,"$PWD:$libraries:${1%/*}"
	command=(./teams)
}

gnu=$(gcc -print-file-name=libgomp.so.1)
llvm=${LIBOMP:-$(gcc -print-file-name=libomp.so.5)}

teams() {
	LSAN_OPTIONS+=:detect_leaks=0 taskset -c "$both" "${command[@]}" "$@" | xargs
}

# stays_bound STEP: the step that shows where a forked child runs.
stays_bound() {
	local setting cpu
	for setting in OMP_PROC_BIND={false,true,spread} OMP_PLACES=threads GOMP_CPU_AFFINITY="$both" OMP_DYNAMIC=false; do
		for cpu in "$first" "$second"; do
			is "$setting: $(export "${setting?}" && teams bind="$cpu" team=2 team=5 "$1")" "$setting: $cpu $cpu $cpu"
			is "$setting: $(export "${setting?}" && teams warm bind="$cpu" team=4 team=2 team=6 thread=3 "$1")" \
				"$setting: $cpu $cpu $cpu $cpu $cpu"
		done
	done
}

keeps_all_its_cpus() {
	export OMP_PROC_BIND=true OMP_PLACES=threads
	is "$(teams bind team=2)" "$both"
	is "$(teams warm bind each=2)" "$first $second"
	is "$(teams warm bind="$first" bind team=4)" "$first"
}

can_move_again() {
	is "$(teams warm bind="$second" team=2 restore team=4 fork=1)" "$second $both $both"
	is "$(teams bind="$second" team=2 restore team=4 fork=1)" "$second $both $both"
	is "$(teams bind="$second" team=2 bind="$first" team=4 fork=1)" "$second $first $first"
	is "$(OMP_PROC_BIND=true OMP_PLACES=threads teams warm bind="$second" restore each=2)" "$first $second"
}

# GNU's runtime cannot start a team in a child once the parent has had one.
test_gnu_threads_stay_on_the_bound_cpus() {
	build "$gnu"
	stays_bound fork=1
}

test_llvm_threads_stay_on_the_bound_cpus() {
	build "$llvm"
	stays_bound fork=3
}

test_gnu_first_place_is_not_taken_for_the_mask() {
	build "$gnu"
	keeps_all_its_cpus
}

test_llvm_first_place_is_not_taken_for_the_mask() {
	build "$llvm"
	keeps_all_its_cpus
}

test_gnu_follows_a_restore_and_a_second_bind() {
	build "$gnu"
	can_move_again
}

test_llvm_follows_a_restore_and_a_second_bind() {
	build "$llvm"
	can_move_again
}

test_a_renamed_runtime_that_was_loaded_privately() {
	build "$gnu" -shared
	sed 's/libgomp\.so\.1/libgomp-a3.1/g' "$gnu" >libgomp-a3.1
	sed -i 's/libgomp\.so\.1/libgomp-a3.1/g' teams
	"${compile[@]}" -o host "$srcdir/tests/runtime/host.c" -ldl
	command=(./host ./teams)
	has "$(ldd teams)" "$PWD/libgomp-a3.1"
	stays_bound fork=1
}

run_tests
