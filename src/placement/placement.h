/* SPDX-License-Identifier: Apache-2.0 */
/* What plan, run, export and tree share: the making and the printing of a plan. */
#ifndef SRC_PLACEMENT_PLACEMENT_H
#define SRC_PLACEMENT_PLACEMENT_H

#include "machine.h"

#include <gputopo/place.h>

/* plan.c */
unsigned int plan_load_flags(const struct arguments *arguments);
/* For a process that plans its own row. The load prints the warnings, through log_warning(). */
struct gputopo_options *rank_load_options(const struct arguments *arguments, unsigned int flags);
/* Plans the whole job and prints its warnings, or ends the program. */
const struct gputopo_plan *make_plan(const struct arguments *arguments,
				     const struct gputopo_topology *topology);

/* print.c */
void print_plan(const struct arguments *arguments, const struct gputopo_plan *plan);
void add_rank(struct json_t *object, const struct gputopo_rank *rank);
const char *policy_name(enum gputopo_memory_policy policy);
const char *view_name(const struct gputopo_plan *plan);
/* "preferred 0" */
const char *memory_text(enum gputopo_memory_policy policy, const struct gputopo_set *nodes);
/* "0,1", with "-" for one that is unknown. */
const char *ordinals_text(const int *ordinals, size_t count);
/* The labels of its NICs. */
struct list rank_nics(const struct gputopo_rank *rank);

#endif
