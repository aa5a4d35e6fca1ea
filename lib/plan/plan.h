/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The planner: a pure function of the graph, the job and the options. It assigns GPUs, divides the
 * cores, and then chooses memory, NICs and variables. docs/placement.md has the rule.
 */
#ifndef LIB_PLAN_PLAN_H
#define LIB_PLAN_PLAN_H

#include "derive/derive.h"
#include "job/job.h"

struct gputopo_plan {
	struct arena arena;
	struct list rows;
	struct list warnings;
	struct list notes;
	struct list common_warnings; /* those of them that every rank of the machine has */
	enum gputopo_view view;
	bool has_earlier_rank; /* a launcher has started one beside this process */
};

/* What every step is given. Only the plan changes. */
struct planner {
	struct gputopo_plan *plan;
	struct arena *arena; /* the plan's */
	const struct gputopo_topology *topology;
	const struct request *request;
	const struct job *job;
};

#define PLAN_WARN(planner, ...) \
	gputopo__warn((planner)->arena, &(planner)->plan->warnings, __VA_ARGS__)
#define PLAN_WARN_ALL(planner, ...) \
	gputopo__warn((planner)->arena, &(planner)->plan->common_warnings, __VA_ARGS__)
#define PLAN_NOTE(planner, ...) \
	gputopo__warn((planner)->arena, &(planner)->plan->notes, __VA_ARGS__)

/* Who gets which CPUs. */
struct division {
	struct list seats;
	const struct gputopo_set *strangers; /* the shares of the GPUs that are not the job's */
	bool is_complete;		     /* nobody else will be given any of these CPUs */
	bool chose_gpus;		     /* others than a program would take by itself */
	bool leaves_memory;
	bool leaves_all; /* the variables too */
};

/* split.c: the one function that divides cores. */

/* The stretch of a list of gputopo__cores_in() that lies on a node, or for NULL on none. */
struct list gputopo__cores_on(const struct list *cores, const struct gputopo_node *node);

/* Makes each thread a struct core of its own. */
struct list gputopo__threads_of(struct arena *arena, const struct list *cores);

/*
 * Adds an even part to each taker, which is a pointer to a set, or a struct that begins with one.
 * Each kind of core is divided evenly, and so are the cores on and off the `home` node, which may
 * be NULL. Where the takers outnumber the cores, they get different threads before they share one,
 * or with `keeps_cores_whole` the last ones get nothing.
 */
void gputopo__split_cores(struct arena *arena, const struct list *cores, const struct list *takers,
			  const struct gputopo_node *home, bool keeps_cores_whole);

/* The same for ranks that drive no GPU, which go to the nodes in proportion to their cores. */
void gputopo__spread_over_nodes(struct arena *arena, const struct list *cores,
				const struct list *takers);

/* assign.c */

/* Copies of the job's own seats, or else one for each rank. */
struct list gputopo__assign_gpus(const struct planner *planner);

/* Gives each rank the GPU that is nearest its part. The seats are one for each rank. */
void gputopo__match_gpus(const struct planner *planner, struct division *division);

/* nearness.c */

/* A larger number is further away. The least is 0, and from FAR_AWAY on it is another socket. */
#define FAR_AWAY (1 << 20)
int gputopo__distance(const struct gputopo_topology *topology, const struct gputopo_node *node,
		      const struct list *devices);

/* That of the furthest of some CPUs. */
int gputopo__furthest(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      const struct list *devices);

/*
 * A larger number is nearer, and above INT32_MAX the GPU has some of the CPUs. May be UNKNOWN.
 * `nodes` are those of the CPUs, which a caller finds once for all GPUs.
 */
int64_t gputopo__nearness(const struct gputopo_gpu *gpu, const struct gputopo_set *cpus,
			  const struct list *nodes);

/* False too if there is no device. */
bool gputopo__have_nodes(const struct list *devices);

/* The CPUs of the devices' nodes. */
const struct gputopo_set *gputopo__home_cpus(struct arena *arena, const struct list *devices);

/* shares.c: question 3. */

/* The share of `cores` that each of the machine's devices has, by its index; or NULL. */
const struct gputopo_set **gputopo__find_shares(const struct planner *planner,
						const struct list *cores);

bool gputopo__has_no_gpu(const struct job *job, const struct gputopo_node *node);

/* ranks.c: question 5. */
void gputopo__divide_shares(const struct planner *planner, struct division *division);

/* masks.c: ranks that may not leave their masks. The first also undoes another division. */
void gputopo__keep_masks(const struct planner *planner, struct division *division);
void gputopo__divide_masks(const struct planner *planner, struct division *division);

/* plugin.c: placement that no job has asked for. */
void gputopo__divide_unasked(const struct planner *planner, struct division *division);

/* scope.c: the options that make a rank's CPUs fewer or more than its own cores. */

/* The CPUs without those of --reserve, or all of them if none would be left. */
const struct gputopo_set *gputopo__without_reserve(const struct planner *planner,
						   const struct gputopo_set *cpus);

/* Widens the CPUs of the seats to their scope, within `bound`. */
void gputopo__widen(const struct planner *planner, const struct list *seats,
		    const struct gputopo_set *bound);

/* row.c */

struct row {
	struct gputopo_rank public;
	const struct planner *planner; /* while the plan is being made */
	struct list devices;
	bool keeps_mask;
	int crowd; /* how many ranks are likely to have that mask */
	struct list variables;
	enum gputopo_variable_kind kind; /* of those that are added next */
	struct list shown;		 /* the devices that the command will see, by ordinal */
};

/* Adds a row for the job's rank, or for each of its ranks. */
void gputopo__add_rows(const struct planner *planner, const struct division *division);

/* explain.c: warnings and notes. */
void gputopo__explain_job(const struct planner *planner);
void gputopo__explain_row(const struct row *row, const struct division *division);

/* memory.c: it sets the rank's policy and its nodes. */
void gputopo__choose_memory(const struct planner *planner, struct gputopo_rank *rank);

/* exports.c */

/* Sets a variable, or unsets it for a NULL value. */
void gputopo__export(struct row *row, const char *name, const char *value);

/* Whether a variable is set, and not by an outer run. */
bool gputopo__is_users(const struct row *row, const char *name);

/* Sets a variable, unless the user has set it. */
void gputopo__suggest(struct row *row, const char *name, const char *value);

/* variables.c: it adds the variables of every row. */
void gputopo__add_variables(const struct planner *planner, const struct division *division);

/* visible.c: which devices a command sees, and in which order. */

/* The index of an item, or the list's length if it is not there. */
size_t gputopo__place_in(const struct list *list, const void *item);

/* The one order in which every rank's program takes its planned GPU. Empty if there is none. */
struct list gputopo__common_order(const struct planner *planner, const struct list *seats);

/* Each of these sets `shown` if it changes the devices. */
void gputopo__export_order(struct row *row, const struct list *common_order);
void gputopo__export_visible(struct row *row);

/* nics.c: it adds the variables for UCX and NCCL, and warns of the rank's NICs. */
void gputopo__export_nics(struct row *row);

/* plan.c */

/* Whether every rank of the machine has this warning, and this plan's rank is not the first. */
bool gputopo__repeats(const struct gputopo_plan *plan, const struct gputopo_warning *warning);

/* Plans the job, whose seats are those of gputopo__assign_gpus(). */
void gputopo__plan_job(const struct planner *planner, struct list seats);

#endif
