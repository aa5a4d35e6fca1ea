# shellcheck shell=bash
# Runs jobs on rig.sh's machines, under Slurm with or without a plugin, and reads lines.txt.
# shellcheck source=tests/system/rig.sh
. "$(dirname "${BASH_SOURCE[0]}")/rig.sh"

plugin=/usr/local/lib/spank-gputopo.so

# build_plugin NAME ARGUMENT...: a plugin serves one release of Slurm, so it is built with the guest's header.
build_plugin() {
	mkdir -p headers
	ln -sfn "$root/usr/include/slurm" headers/slurm
	${CC:-cc} -shared -fPIC -include "$builddir/config.h" -Iheaders -o "$1" "${@:2}"
	copy_to_guest /usr/local/lib "$1"
}

install_plugin() {
	build_plugin "${plugin##*/}" -I"$srcdir"/{include,common} "$srcdir"/slurm/*.c "-Wl,--version-script=$srcdir/slurm/plugin.map" \
		"$builddir/common/.libs/libcommon.a" -L"$builddir/lib/.libs" -Wl,-rpath,/usr/local/lib -lgputopo
}

need_gpus() {
	need_guest
	once make_gpus
}

make_gpus() {
	in_guest all_gpus
}

# Debian's PyTorch is too old for --numa-binding, so this comes from conda-forge.
install_torchrun() {
	if [[ ! -e $root/usr/torch/conda-meta/history ]]; then
		need micromamba
		micromamba create -y -p "$root/usr/torch" -c conda-forge 'pytorch-cpu>=2.9' >conda.log 2>&1 || fail "$(tail conda.log)"
	fi
	install "$here/torchrun-with-gpus.py" torchrun
	copy_to_guest /usr/local/bin torchrun
}

# need_slurm [SETTING...]: Slurm runs with no plugin. See start_slurm in guest.sh for the settings.
need_slurm() {
	local start="start_slurm ${layout[*]} ${*@Q}"
	need_gpus
	if [[ ! -e $guest/slurm || $(<"$guest/slurm") != "$start" ]]; then
		rm -f "$guest/slurm"
		in_guest "$start"
		echo "$start" >"$guest/slurm"
	fi
	plugstack ''
}

# plugstack LINE: each step reads the file anew.
plugstack() {
	in_guest "echo ${1@Q} >/etc/slurm/plugstack.conf"
}

# with_plugin [ARGUMENT...]: it is required here, so that Slurm would show a failure of it.
with_plugin() {
	once install_plugin
	plugstack "required $plugin $*"
}

# run_job RANKS LINE: leaves what the job printed in $out, and what its ranks saw in the file "reports".
run_job() {
	exits 0 in_guest "run_job $1 ${2@Q}"
	cp "$guest/shared/reports" .
	[[ $out != *error* && $(grep -cFx '[end]' reports) == "$1" ]] || fail "not all $1 ranks ran well: $2" "$out"
}

# names_on MACHINE: the lines that run there.
names_on() {
	awk -v machine="$1" 'index($0, machine) == 1 { print $1 }' "$here/lines.txt"
}

# read_line NAME: sets a variable for each column. Slurm's settings are in brackets before the command.
read_line() {
	read -r _ ranks under_prefix under_plugin in_ci line < <(grep "^$1 " "$here/lines.txt")
	settings=
	[[ ! $line =~ ^\[([^]]*)\]\ (.*) ]] || settings=${BASH_REMATCH[1]} line=${BASH_REMATCH[2]}
}

# prepare_line NAME: reads it, and gives it the Slurm that it asks for.
prepare_line() {
	need python3
	read_line "$1"
	# shellcheck disable=SC2086 # a list of words
	need_slurm $settings
	[[ $line != *torchrun* ]] || once install_torchrun
}

# reported FACT: "placement", or one of the facts in the ranks' reports, for the last job.
reported() {
	python3 -B "$here/judge.py" "$1" <reports
}

# check_line NAME prefix|plugin
check_line() {
	prepare_line "$1"
	if [[ $2 == plugin ]]; then
		with_plugin
		run_job "$ranks" "${line//APP/report-rank}"
	else
		run_job "$ranks" "${line//APP/gputopo run -- report-rank}"
	fi
	python3 -B "$here/judge.py" "$1" "$2" "$out" <reports
}

# run_lines_on MACHINE: ALL_LINES=1 adds the lines that are otherwise only replayed.
run_lines_on() {
	local name
	for name in $(names_on "$1"); do
		read_line "$name"
		[[ $in_ci == live || ${ALL_LINES:-} ]] || continue
		[[ $under_prefix == - ]] || eval "test_${name}_prefix() { check_line $name prefix; }"
		[[ $under_plugin == - ]] || eval "test_${name}_plugin() { check_line $name plugin; }"
	done
	run_on_machine "$1"
}
