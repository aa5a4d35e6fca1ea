/* SPDX-License-Identifier: Apache-2.0 */
/* What plan, run, export and tree share: placement's options, and the printing of a plan. */
#ifndef SRC_PLACEMENT_PLACEMENT_H
#define SRC_PLACEMENT_PLACEMENT_H

#include "machine.h"

#include <gputopo/place.h>

/* The command line checks and describes these options. The library gets their text. */
extern const struct option_table placement_table;

#define PLAN_LOAD_FLAGS                                                                          \
	(GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_SOCKETS | GPUTOPO_LOAD_CORES | GPUTOPO_LOAD_ALLOWED | \
	 GPUTOPO_LOAD_NICS | LOAD_DRIVERS_IF_NEEDED)

/* options.c */
/* Ends the program on a wrong one. */
struct gputopo_plan_options *read_plan_options(const struct arguments *arguments);
/* What the options need of a load, besides what planning does. */
unsigned int extra_load_flags(const struct arguments *arguments);
/* Plans the whole job and prints its warnings, or ends the program. */
const struct gputopo_plan *make_plan(const struct arguments *arguments,
				     const struct gputopo_topology *topology);
void print_plan_warnings(const struct gputopo_plan *plan);
/* Whether --strict holds, which may be that of an outer run. */
bool is_strict(const struct gputopo_plan_options *options);

/* Exits if it does, and there has been a warning. */
void enforce_strict(const struct arguments *arguments, const struct gputopo_plan_options *options);

/* print.c */
void print_plan(const struct arguments *arguments, const struct gputopo_plan *plan);
const char *policy_name(enum gputopo_memory_policy policy);
/* "preferred 0" */
const char *memory_text(enum gputopo_memory_policy policy, const struct gputopo_set *nodes);
/* Ordinals or addresses, and NIC names, joined by commas. */
const char *rank_gpus_text(const struct gputopo_rank *rank, bool as_addresses);
const char *rank_nics_text(const struct gputopo_rank *rank);

#endif
