/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A second placement starts from the first one's inputs. `run` leaves those in a variable. The
 * library sets none, so it keeps that variable here, and adds it to the next call's environment.
 */
#include "self/self.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct gputopo_set *placed_cpus;
static char *record;

static void begin(void)
{
	gputopo__hold_forks();
	pthread_mutex_lock(&lock);
}

static void end(void)
{
	pthread_mutex_unlock(&lock);
	gputopo__release_forks();
}

int gputopo__remember_placement(const struct gputopo_rank *rank)
{
	const struct list variables = { (void **)rank->variables, .count = rank->variable_count };
	const struct gputopo_variable *text = gputopo__find_variable(&variables, RECORD_VARIABLE);
	const struct gputopo_set *bound = gputopo__bound_cpus();

	if (!text || !bound || !rank->cpus || !gputopo__set_equal(bound, rank->cpus))
		return 0;

	char *copy = strdup(text->value);
	if (!copy)
		return -ENOMEM;
	begin();
	free(record);
	record = copy;
	placed_cpus = bound;
	end();
	return 0;
}

void gputopo__recall_placement(struct task *task)
{
	struct environment *environment = &task->options.environment;
	struct arena *arena = &task->options.arena;
	const struct gputopo_set *cpus = gputopo__bound_cpus();
	struct list entries = { 0 };

	begin();
	/* A restore or another bind has ended it. */
	if (record && placed_cpus == cpus)
		gputopo__list_add(arena, &entries,
				  gputopo__format(arena, RECORD_VARIABLE "=%s", record));
	end();
	if (entries.count == 0)
		return;

	/* Of two variables with one name, the first counts. */
	gputopo__list_add(arena, &entries, PLACED_VARIABLE "=1");
	for (char *const *entry = gputopo__environment_entries(environment); *entry; entry++)
		gputopo__list_add(arena, &entries, *entry);
	if (gputopo__list_append(arena, &entries, NULL))
		environment->entries = (char **)entries.items;
	task->earlier_cpus = cpus;
}
