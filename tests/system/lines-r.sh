#!/bin/bash
# The lines of lines.txt for machine R, with real launchers.
# shellcheck source=tests/system/jobs.sh
. "$(dirname "$0")/jobs.sh"

run_lines_on R
