# shellcheck shell=bash
# Bundles and a stand-in runtime for the tests of gputopo-runc, whose machine is that of ranks.sh.
# shellcheck source=tests/support/ranks.sh
. "$(dirname "${BASH_SOURCE[0]}")/ranks.sh"

wrapper=${GPUTOPO_PROGRAM:-$builddir/oci/gputopo-runc}

# cgroup PATH CPUS [NODES]: a folder of version 2 that the cpuset controller reaches.
cgroup() {
	mkdir -p "m/sys/fs/cgroup$1"
	echo "$2" >"m/sys/fs/cgroup$1/cpuset.cpus.effective"
	echo "${3:-$(<$node/online)}" >"m/sys/fs/cgroup$1/cpuset.mems.effective"
}

# runtime FILE: a stand-in that writes its name, its arguments and its memory policy to "called".
runtime() {
	mkdir -p "$(dirname "$1")"
	cat >"$1" <<-END
		#!/bin/sh
		case " \$* " in *" state "*) echo "\$*" >asked; exec cat state ;; esac
		read -r _ policy _ </proc/self/numa_maps
		printf '%s\n' "\${0##*/}" "\$*" "\$policy" >called
	END
	chmod +x "$1"
}

# Makes an engine's host of the machine in "m". The paths are short, since one names a socket.
engine() {
	need jq python3
	cgroup '' "$(<m/sys/devices/system/cpu/online)"
	echo cpuset cpu memory >m/sys/fs/cgroup/cgroup.controllers
	mkdir -p m/{dev,etc} bundle
	runtime bin/runc
	echo '{"id": "c1", "bundle": "bundle"}' >state
	export PATH=$PWD/bin:$PATH GPUTOPO_SYSROOT=m GPUTOPO_CONFIG=m/etc/gputopo.conf
	: >$GPUTOPO_CONFIG
}

# bundle FILTER...: each filter changes an engine's plain config.json.
bundle() {
	local IFS='|'
	jq -c "$(<"$srcdir/tests/data/oci/words.jq") ${*:-.}" "$srcdir/tests/data/oci/config.json" >bundle/config.json
}

# logged COMMAND...: what it sends to the system's log is left in the file "log".
logged() {
	python3 -I -S "$srcdir/tests/support/listen.py" m/dev/log log "$@"
}

# call ARGUMENT...: the wrapper prints nothing, and the runtime gets the same arguments.
call() {
	rm -f called
	exits 0 logged watched "$wrapper" "$@"
	is_empty "$out$err"
	is "$(sed -n 2p called)" "$*"
}

create() {
	call create --bundle bundle c1
}

cpuset() {
	jq -r .linux.resources.cpu.cpus bundle/config.json
}

policy() {
	sed -n 3p called
}

# gets CPUS FILTER...
gets() {
	bundle "${@:2}"
	create
	is "$(cpuset)" "$1"
	has "$(<log)" "CPUs $1"
}

# stays WORDS [ARGUMENT...]: the bundle and the policy stay as they are, and the log has those words.
stays() {
	rm -rf before
	cp -a bundle before
	if (($# > 1)); then call "${@:2}"; else create; fi
	diff -r --no-dereference before bundle
	is "$(policy)" default
	has "$(<log)" "left alone: "
	has "$(<log)" "$1"
}

# left_alone WORDS FILTER...
left_alone() {
	bundle "${@:2}"
	stays "$1"
}
