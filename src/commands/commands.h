/* SPDX-License-Identifier: Apache-2.0 */
/* The subcommands, one file each. */
#ifndef SRC_COMMANDS_COMMANDS_H
#define SRC_COMMANDS_COMMANDS_H

#include "machine.h"

extern const struct command arch_command, bench_command, capture_command, cuda_command,
	diff_command, doctor_command, export_command, get_command, matrix_command, pick_command,
	plan_command, ps_command, run_command, show_command, tree_command, where_command;

#endif
