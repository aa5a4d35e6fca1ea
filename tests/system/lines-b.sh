#!/bin/bash
# The lines of lines.txt for machine B, with real launchers.
# shellcheck source=tests/system/jobs.sh
. "$(dirname "$0")/jobs.sh"

run_lines_on B
