#!/bin/bash
# The manual's health check, as it stands there, run by a real slurmd.
# shellcheck disable=SC2016 # quoted scripts are for the guest to expand
# shellcheck source=tests/system/jobs.sh
. "$(dirname "$0")/jobs.sh"

# The guest has no system log, so logger is a stand-in.
install_check() {
	awk '/^## /{ here = $2 == "Slurm" } /^```/{ inside = $0 == "```bash"; next } here && inside' "$srcdir/docs/health.md" >gputopo-health
	printf '%s\n' '#!/bin/sh' 'echo "$*" >>/run/logged' >./logger

	# This only counts the rounds. The check gets slurmd's own environment.
	printf '%s\n' '#!/bin/sh' /usr/local/bin/gputopo-health 'echo >>/run/rounds' >counted-health
	chmod +x gputopo-health logger counted-health
	copy_to_guest /usr/local/bin gputopo-health logger counted-health
}

# The first round may have begun before the test changed the machine.
state_after_a_check() {
	in_guest 'has_run_twice() { (($(wc -l </run/rounds) > 1)); }
		: >/run/rounds
		await has_run_twice
		sinfo -h -p all -o "%T: %E"'
}

test_only_a_fault_drains_the_node() {
	need_gpus
	install_check
	in_guest 'mkdir /etc/gputopo; gputopo capture /etc/gputopo/good.tar.gz'
	need_slurm $'more=HealthCheckProgram=/usr/local/bin/counted-health\nHealthCheckInterval=2'
	is "$(state_after_a_check)" "idle: none"
	in_guest '! cat /run/logged 2>/dev/null'

	in_guest 'mv /etc/gputopo/good.tar.gz /tmp'
	is "$(state_after_a_check)" "idle: none"
	has "$(in_guest 'cat /run/logged')" "could not run (status 2)"

	# A GPU falls off the bus.
	in_guest 'mv /tmp/good.tar.gz /etc/gputopo; echo 1 >/sys/bus/pci/devices/0000:41:00.0/remove'
	out=$(state_after_a_check)
	has "$out" "drained: gputopo: fault "
	has "$out" 0000:41:00.0
}

run_on_machine K
