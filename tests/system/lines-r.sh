#!/bin/bash
# The lines of lines.txt for machine R, with real launchers.
# shellcheck source=tests/system/jobs.sh
. "$(dirname "$0")/jobs.sh"

# where_under [PREFIX]: the rows without their host and padding, in the order of their ranks.
where_under() {
	exits 0 in_guest "run_job 0 'srun -n4 -c4 --gpus-per-node=4 ${1:-} gputopo where'"
	echo "$out" >&2
	is "$(grep -c ^HOST <<<"$out")" 1
	grep -v ^HOST <<<"$out" | tr -s ' ' | cut -d' ' -f2- | sort
}

# The README shows these two.
test_where_with_and_without_the_prefix() {
	need_slurm
	is "$(where_under)" "0 0 3 0-3 default remote 12-15
1 1 2 4-7 default remote 8-11
2 2 1 8-11 default remote 4-7
3 3 0 12-15 default remote 0-3"
	is "$(where_under "gputopo run --")" "0 0 3 12-15 preferred 3 local 12-15
1 1 2 8-11 preferred 2 local 8-11
2 2 1 4-7 preferred 1 local 4-7
3 3 0 0-3 preferred 0 local 0-3"
}

run_lines_on R
