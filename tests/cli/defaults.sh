#!/bin/bash
# gputopo.conf, GPUTOPO_OPTIONS, GPUTOPO_CONFIG and GPUTOPO_DISABLE.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

# site LINE...: a machine of two sockets with 2 cores and 2 threads each, whose own file has those
# lines. Node 0 has the CPUs 0-1,4-5 and both GPUs.
site() {
	machine "host cores=2" "gpu at=01 node=0" "gpu at=02 node=0"
	conf=$PWD/m$(gputopo --help | grep -oP 'Defaults come from \K.*gputopo\.conf')
	mkdir -p "${conf%/*}"
	printf '%s\n' "$@" >"$conf"
}

need_cpu_0() {
	taskset -c 0 true || skip "CPU 0 is not allowed"
}

shares() {
	json '.ranks[].cpus, .ranks[0].mem_policy, .warnings[].code' plan "$@"
}

test_later_ones_win() {
	site "mem = host" "mem = bind" no-smt
	is "$(shares)" "0 1 bind"
	export GPUTOPO_OPTIONS='--mem interleave --scope=node'
	is "$(shares)" "0-1 0-1 interleave"
	is "$(shares --mem none --scope exclusive)" "0 1 none"
}

test_a_named_file_replaces_the_machines_own() {
	site no-smt
	echo "mem = bind" >mine.conf
	is "$(GPUTOPO_CONFIG=mine.conf shares)" "0,4 1,5 bind"
	is "$(GPUTOPO_CONFIG=/dev/null shares)" "0,4 1,5 preferred"
	is "$(GPUTOPO_CONFIG='' shares)" "0 1 preferred"
}

test_another_machine_takes_only_the_variables() {
	site no-smt
	echo "mem = bind" >mine.conf
	is "$(shares --from m)" "0,4 1,5 preferred"
	is "$(GPUTOPO_CONFIG=mine.conf GPUTOPO_OPTIONS='--scope node' shares --from m)" "0-1,4-5 0-1,4-5 bind"
}

test_every_default_can_be_undone() {
	site no-smt "gpu = 1" "mem = bind" strict "reserve = 2"
	is "$(shares --smt --no-gpu --no-mem --no-strict)" "0,4 1,5 preferred reserve-ignored"
	is "$(GPUTOPO_OPTIONS='--smt --no-reserve' shares)" "1,5 bind"
	is "$(GPUTOPO_OPTIONS=--nonsense shares --no-defaults)" "0,4 1,5 preferred"
	is "$(shares --no-defaults --smt --no-smt)" "0 1 preferred"
	refuses 2 "--no-mem takes no value" gputopo plan --no-mem=bind
}

test_a_command_ignores_what_it_does_not_take() {
	site "scope = node" "gpu = 1" "time = 5" explain
	for command in "get cpus" "export nccl" tree ps "arch 9.0"; do
		read -ra words <<<"$command"
		same <(gputopo "${words[@]}" --no-defaults 2>&1) <(gputopo "${words[@]}" 2>&1)
	done
	same <(gputopo --no-defaults --explain) <(gputopo)
	is "$(GPUTOPO_OPTIONS=--json gputopo run --mem none echo ran 2>/dev/null)" ran
	has "$(GPUTOPO_OPTIONS=--json gputopo get cpus)" '"0-1,4-5"'
}

test_a_file_as_people_type_it() {
	site "mem = bind" no-smt "gpu = 1,0"
	gputopo plan --json >expected
	has "$(<expected)" '"bind"'
	for text in \
		'\xef\xbb\xbfmem = bind\r\nno-smt\r\ngpu = 1,0\r\n' \
		'mem=bind\rno-smt\rgpu=1,0' \
		'# a comment\n\n; another\n\t mem \t=  bind  # why "not\nno-smt # yes\ngpu = 1 , 0\n' \
		'--mem=bind\n--no-smt\n--gpu 1,0\n' \
		'--mem bind --no-smt --gpu "1,0"\n' \
		"mem: 'bind'\nNO_SMT = True\ngpu\xc2\xa0=\xc2\xa0\"1,0\"\n" \
		'fill\nmem bind\nsmt = off\ngpu 1, 0\nfill = no\n'; do
		printf %b "$text" >"$conf"
		same expected <(gputopo plan --json 2>&1)
	done
}

test_quotes_keep_spaces_and_comment_signs() {
	site 'hints = "a #b, c.xml" # a comment'
	gputopo export nccl --no-defaults >"a #b, c.xml" 2>/dev/null
	exits 0 gputopo get cpus --verbose
	is "$err" "gputopo: default: --hints a #b, c.xml from $conf:1"
	GPUTOPO_OPTIONS="--hints 'a #b, c.xml'" exits 0 gputopo get cpus --verbose
	is "$err" "gputopo: default: --hints a #b, c.xml from GPUTOPO_OPTIONS"
}

test_a_mistake_is_named_by_file_and_line_and_costs_only_itself() {
	site "mem = bind" $'mem = nearby\r' "" "scpoe = node" "reserve" "fill = maybe" "[section]" "gpu =" 'cpus = "0' \
		dry-run "from = sample:server" $'gpu = \033[2J' no-smt "set-env = mpi"
	exits 0 gputopo plan
	for mistake in '2: --mem takes' '4: there is no option --scpoe' '5: --reserve needs a value' '6: --fill takes yes or no' \
		'7: "[section]" does not begin' '8: "gpu" has an empty value' '9: "cpus = "0" does not end' \
		'10: --dry-run belongs on the command line' '11: --from belongs' '12: "gpu" has a value that is not printable' \
		'14: --set-env takes'; do
		has "$err" "warning: $conf:$mistake"
	done
	is "$(json '.ranks[].cpus, .ranks[0].mem_policy, (.warnings | length, (map(.code) | unique[]))' plan)" "0 1 bind 11 bad-default"
	is "$(gputopo run --mem none echo ran 2>/dev/null)" ran
}

# The library has its own list of the names, for the callers that do not know the program's tables.
test_every_option_is_known_as_a_default() {
	local command names
	site
	for command in $(gputopo --help | grep -oP '^  \K[a-z]+(?=  )'); do
		gputopo "$command" --help | grep -oP '^ +(-\w, )?--\K[\w-]+'
	done | sort -u >options

	mapfile -t names < <(sed -e 's/^/no-/' -e 's/^no-no-//' options | grep -vxE 'no-(from|dry-run|rank|svg|pid|help)|defaults')
	site "${names[@]}"
	exits 0 gputopo get cpus
	is_empty "$err"
}

test_mistakes_in_the_variable() {
	site
	is "$(GPUTOPO_OPTIONS='stray --mem bind --no-smt --gpu "0' shares)" "0 1 bind bad-default bad-default bad-default"
	has "$(<"$scratch/err")" 'GPUTOPO_OPTIONS: "stray" is neither'
	has "$(<"$scratch/err")" 'GPUTOPO_OPTIONS: "0" lacks its closing quote'
}

test_a_file_that_cannot_be_read_stops_no_job() {
	site
	mkfifo fifo
	echo no-smt | iconv -t UTF-16 >wide
	seq 20000 >large
	for case in "absent:No such file" "fifo:not a regular file" "m:cannot be read" "wide:not UTF-8" "large:64 KiB"; do
		GPUTOPO_CONFIG=${case%:*} exits 0 timeout 20 gputopo run --mem none echo ran
		is "$out" ran
		has "$(grep "warning: ${case%:*}: " <<<"$err")" "${case#*:}"
	done
}

test_the_wrong_file_altogether_costs_few_lines() {
	site line{1..500} {1..500} mem={1..500}
	exits 0 gputopo plan
	has "$err" 'further "bad-default" warnings'
	(($(wc -l <<<"$err") < 60))
}

test_run_drops_only_the_defaults_that_do_not_fit() {
	need_cpu_0
	site "gpu = 9" no-smt "hints = absent.xml" "cpus = 900" "mem = none"
	exits 0 gputopo run --rank 0 --ranks 2 printenv GPUTOPO_CPUS
	is "$out" 0
	has "$err" "warning: $conf:1: there is no GPU 9"
	has "$err" "warning: $conf:3: absent.xml: No such file"
	has "$err" "warning: $conf:4: "
	is "$(wc -l <<<"$err")" 3
	is "$(json '.ranks[0].cpus, .warnings[].code' run --dry-run)" "0-1 bad-default bad-default bad-default"
	is "$(echo input | gputopo run cat 2>/dev/null)" input
	exits 7 env --ignore-signal=CHLD "$program" run sh -c 'exit 7'
}

test_a_wrong_default_stops_no_run_that_cannot_fork_or_has_no_output() {
	need strace
	site "gpu = 9" "mem = none"
	exits 0 strace -o /dev/null -einject=clone,clone3,fork,vfork:error=EAGAIN "$program" run echo ran
	has "$out $err" "ran gputopo: warning: $conf:1: there is no GPU 9"
	gputopo run touch ran <&- >&- 2>errors
	[[ -e ran ]]
	has "$(<errors)" "there is no GPU 9"
}

test_the_users_own_mistake_still_stops_run() {
	site no-smt "hints = absent.xml"
	refuses 125 "no GPU 9" gputopo run --gpu 9 echo ran
	lacks "$err" warning
	refuses 125 "needs a command" gputopo run
}

test_strict_may_be_a_default_but_no_mistake_makes_it_fail() {
	need_cpu_0
	site strict nonsense "gpu = 9" "mem = none" "cpus = 0"
	is "$(gputopo run echo ran 2>/dev/null)" ran
	refuses 125 "--strict from $conf:1" gputopo run --no-gpu --reserve 2 echo ran
	refuses 125 "--strict" gputopo run --reserve 2 echo ran
}

test_other_commands_name_their_defaults_when_they_fail() {
	site "gpu = 9"
	refuses 2 "the defaults in effect are --gpu 9 from $conf:1" gputopo plan
}

test_verbose_says_where_each_came_from() {
	site "# ours" no-smt "mem = bind" "scope = node"
	GPUTOPO_OPTIONS='--mem none' exits 0 gputopo run --verbose --scope socket true
	is "$(grep default: <<<"$err")" "gputopo: default: --no-smt from $conf:2
gputopo: default: --mem none from GPUTOPO_OPTIONS"
}

test_a_disabled_run_only_executes() {
	site nonsense
	GPUTOPO_DISABLE=1 exits 0 gputopo run --gpu 9 --strict env
	is_empty "$err"
	is "$(grep -E '^(GPUTOPO|CUDA)_' <<<"$out" | sort)" "$(GPUTOPO_DISABLE=1 env | grep -E '^(GPUTOPO|CUDA)_' | sort)"
	has "$(GPUTOPO_DISABLE=0 gputopo run --mem none env 2>/dev/null)" GPUTOPO_CPUS=
	has "$(GPUTOPO_DISABLE=1 gputopo run --dry-run touch ran)" 0-1,4-5
	[[ ! -e ran ]]
}

test_having_no_file_costs_one_failed_open() {
	machine "host cores=1" "gpu at=01 node=0"
	trace run --mem none true
	is "$(grep -F gputopo.conf trace | sed -E 's/^(open).*(ENOENT).*/\1 \2/')" "open ENOENT"
}

test_set_uid_programs_ignore_the_variables() {
	make_set_uid_copy
	export GPUTOPO_OPTIONS=--from-the-variable GPUTOPO_CONFIG=from-the-file
	is "$(gputopo arch 2>&1 | grep -c from-the-)" 2
	lacks "$(watched ./gputopo arch 2>&1)" from-the-
	GPUTOPO_DISABLE=1 exits 0 gputopo run --rank 4 --ranks 4 true
	GPUTOPO_DISABLE=1 exits 125 watched ./gputopo run --rank 4 --ranks 4 true
}

test_given_cpus_win_over_a_default_that_rebinds() {
	site rebind
	is "$(json '.ranks[].cpus' plan --cpus 0-1)" "0 1"
	is "$(json '.ranks[].cpus' run --dry-run --cpus 1)" 1
	is "$(json '.ranks[].cpus' run --dry-run --cpus 1 --rebind)" 0-1,4-5
}

test_a_default_yields_to_an_option_that_it_does_not_go_with() {
	site no-driver
	is "$(json '.gpus[0].memory > 0' show --cuda)" true
	is "$(json '.value > 0' get memory --cuda)" true
	site cuda nvml
	is "$(json '.gpus[0].memory' show --no-driver)" null
	refuses 3 "is unknown" gputopo get memory --no-driver
	is_empty "$(started)"
}

test_a_default_for_other_hardware_stops_no_strict_job() {
	echo '<system version="1"><cpu numaid="0"><pci busid="0000:77:00.0"/></cpu></system>' >hints.xml
	site "nics = ^mlx5_8" "hints = hints.xml"
	is "$(warned run --dry-run --strict)" "hints-mismatch nics-mismatch"
	refuses 125 "makes this a failure" gputopo run --dry-run --strict --nics ^mlx5_8
	refuses 125 "makes this a failure" gputopo run --dry-run --strict --hints hints.xml
}

test_a_map_that_names_a_lost_nic_does_not_stop_the_checks() {
	export GPUTOPO_OPTIONS='--nic-map 01:00.0=b'
	machine "host cores=2" "gpu at=01 node=0" "nic name=a at=03 node=0" "nic name=b at=04 node=0"
	gputopo capture good.tar.gz
	machine "host cores=2" "gpu at=01 node=0" "nic name=a at=03 node=0"
	exits 1 gputopo doctor --expect good.tar.gz
	has "$out" "unexpected NIC 0000:04:00.0"
	has "$err" '"b" names no NIC here; this default is ignored'
	has "$(gputopo export prometheus 2>/dev/null)" "gputopo_gpus 1"
	gputopo capture bad.tar.gz
	exits 1 gputopo diff good.tar.gz bad.tar.gz
	has "$out" "NIC 0000:04:00.0"
	refuses 2 "names no NIC" gputopo doctor --nic-map 01:00.0=b
}

test_a_default_never_reads_the_input_of_the_job() {
	need_cpu_0
	for source in - /dev/stdin; do
		site "hints = $source"
		is "$(seq 3 | gputopo run --mem none -- wc -l 2>errors)" 3
		has "$(<errors)" "$conf:1: \"hints\" cannot be standard input"
	done
}

run_tests
