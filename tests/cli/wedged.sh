#!/bin/bash
# A driver that blocks, ignores signals, crashes or exits, in any one of its calls.
# bench/health measures how soon after its deadline each command ends.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

# The deadline must not pass before the stand-in has reached its fault, even under a sanitizer.
deadline=(--driver-timeout 2)

# Mixed models need CUDA for their order, and a GPU without a node needs NVML.
needy_machine() {
	machine "host cores=1 threads=1" "gpu at=01 node=0 migs=1 nvlinks=02*1" "gpu at=02 nvml-node=1 $mixed" "$@"
}

# One node, so that `bench` needs no memory policy. An old NVML gets every version of a call.
small_machine() {
	machine "host sockets=1 cores=1" "gpu at=01 node=0 migs=1 nvlinks=02*1" "gpu at=02 node=0" "$@" "nvml fabric-version=1"
}

calls_of() {
	sed -En "s/^(cu_result|nvml_result) ($1\w+)\(.*/\2/p" "$srcdir/tests/standin/"{cuda,nvml}.c
}

# apart FAULT FUNCTION ARGUMENT...: runs it in the background, in a folder of its own, so that all
# the deadlines pass together. `await_all` collects these.
apart() {
	local folder
	folder=$(mktemp -d -p "$PWD")
	(
		cd "$folder" || exit
		export STANDIN_FAULT=$1
		"${@:2}" || fail "under $1, this failed: ${*:2}"
		[[ -s faults.log ]] || fail "${*:2} never came to $1"
		while read -r pid; do
			[[ ! -e /proc/$pid ]] || fail "under $1, ${*:2} left process $pid"
		done <faults.log
	) &
}

await_all() {
	wait
	[[ ! -s $scratch/failures ]]
}

# tells CODE WORDS ARGUMENT...: `exits` would share its files with the other background jobs.
tells() {
	local code=0 text
	text=$(TEST_EXIT_CODES=$1 gputopo "$3" "${deadline[@]}" "${@:4}" 2>&1) || code=$?
	is "$3 exits with $code" "$3 exits with $1"
	has "$text" "$2"
}

# reach FAULT CALL WORDS: runs a command that makes this call.
reach() {
	case $2 in
	nvmlDeviceGetComputeRunning*) apart "$1:$2" tells 0 "$3" ps ;;
	nvml*) apart "$1:$2" tells 1 "fault   driver-hung" doctor ;;
	cuCtx* | cuMem* | cuDevicePrimaryCtxRe*) apart "$1:$2" tells 1 "$3" bench 0 --time 1 ;;
	*) apart "$1:$2" tells 1 "$3" cuda --json --peers ;;
	esac
}

# The program makes every call but these, which only the library offers.
program_calls() {
	calls_of '' | grep -vE 'ErrorString|Luid|ExecAffinity|CtxGetState|CtxSetFlags|Shutdown'
}

test_a_crash_in_any_call() {
	small_machine
	(($(program_calls | wc -l) > 30))
	for call in $(program_calls); do
		reach crash "$call" "it crashed (Segmentation fault)"
		wait
	done
	await_all
}

test_any_call_that_never_returns() {
	small_machine
	for call in $(program_calls); do
		reach deaf "$call" "it took more than 2 s"
		sleep 0.05
	done
	await_all
}

test_a_fault_while_an_error_is_put_into_words() {
	small_machine "cuda init=999" "nvml init=999"
	apart crash:nvmlErrorString tells 1 driver-hung doctor
	apart crash:cuGetErrorString tells 1 driver-hung cuda
	await_all
}

every_command() {
	local words
	while read -ra words; do
		apart "$1:dlopen" tells "${words[0]}" "did not answer" "${words[@]:1}"
	done <<-'END'
		0 show
		3 get cuda_ordinal 0000:01:00.0
		0 matrix
		0 tree
		0 ps
		0 plan --gpu 0000:01:00.0
		0 run -- true
		0 capture c.tar.gz
		0 export hwloc
		0 pick 1
		0 diff ../m
		1 doctor
		1 cuda
		1 bench
	END
	await_all
}

test_every_command_outlives_a_driver_that_blocks() {
	needy_machine
	every_command block
}

test_every_command_outlives_a_driver_that_exits() {
	needy_machine
	every_command exit
}

test_a_second_driver_is_not_asked_after_one_hangs() {
	needy_machine
	STANDIN_FAULT=block:dlopen exits 0 gputopo show "${deadline[@]}"
	has "$err" "it was not asked, since NVML hangs"
	is "$(wc -l <faults.log)" 1
	is "$(STANDIN_FAULT=crash:nvmlInit_v2 json '.gpus[].cuda_ordinal, .warnings[0].code' show)" "0 1 driver-hung"
}

test_run_leaves_the_job_no_child_descriptor_or_signal() {
	local fault expected
	# shellcheck disable=SC2016 # for the inner shell
	local report=(bash -c 'read -r children </proc/$$/task/$$/children; echo "[$children]" /proc/self/fd/*; exec grep -E "^(Sig(Pnd|Blk|Ign)|ShdPnd)" /proc/self/status')
	[[ -e /proc/$$/task/$$/children ]] || skip "this kernel does not list children"
	needy_machine
	for signal in --default-signal --ignore-signal=CHLD --block-signal=CHLD; do
		expected=$(env $signal "${report[@]}")
		for fault in none:none crash:cuInit; do
			is "$(STANDIN_FAULT=$fault env $signal "$program" run -- "${report[@]}" 2>log)" "$expected"
		done
		has "$(<log)" "it crashed (Segmentation fault)"
	done
	is "$(STANDIN_FAULT=deaf:cuInit "$program" run "${deadline[@]}" -- "${report[@]}" 2>log)" "$("${report[@]}")"
	has "$(<log)" "it took more than 2 s"
}

test_run_places_what_it_can_and_strict_refuses() {
	needy_machine
	is "$(STANDIN_FAULT=crash:nvmlInit_v2 gputopo run --rank 0 --ranks 2 -- printenv GPUTOPO_NODE)" 0
	STANDIN_FAULT=crash:nvmlInit_v2 refuses 125 "--strict" gputopo run --strict -- echo ran
}

test_the_worker_holds_nothing_of_the_job_and_dies_with_the_program() {
	local pid worker
	small_machine
	STANDIN_FAULT=deaf:nvmlInit_v2 "$program" doctor >output 9>held &
	pid=$!
	while [[ ! -s faults.log ]]; do
		kill -0 $pid
		sleep 0.02
	done
	worker=$(<faults.log)
	is "$(readlink "/proc/$worker/fd/"* | sed 's/:.*//' | xargs)" "/dev/null /dev/null pipe pipe"
	disown $pid
	kill -KILL $pid
	timeout 20 tail -s 0.05 --pid "$worker" -f /dev/null
}

test_a_capture_keeps_the_fault() {
	small_machine
	STANDIN_FAULT=crash:nvmlInit_v2 gputopo capture c.tar.gz
	is "$(may_exit 1 json '.findings[].code' doctor --from c.tar.gz)" driver-hung
	is "$(STANDIN_FAULT=crash:nvmlInit_v2 json '.findings | length' doctor --no-driver)" 0
}

test_time_that_bench_is_asked_to_take_does_not_count() {
	small_machine
	is "$(json '.results | length' bench 0 --time 800 --driver-timeout 1.5)" 1
}

test_the_deadline_is_a_time() {
	for text in 0 -1 1s nan 1e3 . 1.2.3 99999; do
		refuses 2 "--driver-timeout takes seconds" gputopo show --driver-timeout "$text"
	done
}

test_run_waits_only_once_while_it_tries_its_defaults() {
	needy_machine
	export GPUTOPO_OPTIONS="${deadline[*]} --hints absent.xml --fill"
	exits 0 env STANDIN_FAULT=block:nvmlInit_v2 gputopo run --dry-run --json
	has "$out" bad-default
	has "$out" driver-hung
	is "$(wc -l <faults.log)" 1
}

test_a_second_run_has_the_deadline_of_the_first() {
	needy_machine
	exits 0 gputopo run "${deadline[@]}" --mem none -- env STANDIN_FAULT=block:nvmlInit_v2 gputopo run true
	has "$err" "more than 2 s"
}

test_a_child_leaves_stopping_nvml_to_its_own_end() {
	machine_a
	STANDIN_FAULT=crash:nvmlShutdown exits 0 gputopo matrix
	is_empty "$err"
	has "$(<m/drivers.log)" nvml
}

run_tests
