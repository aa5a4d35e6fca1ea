/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A second placement starts from the first one's inputs. `run` leaves those in a variable. The
 * library sets none, so it keeps that variable here, and adds it to the next call's environment.
 */
#include "self/self.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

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

static const char *record_of(const struct gputopo_rank *rank)
{
	for (size_t i = 0; i < rank->variable_count; i++)
		if (strcmp(rank->variables[i]->name, RECORD_VARIABLE) == 0)
			return rank->variables[i]->value;
	return NULL;
}

int gputopo__remember_placement(const struct gputopo_rank *rank)
{
	const struct gputopo_set *bound = gputopo__bound_cpus();
	const char *text = record_of(rank);

	if (!text || !bound || !rank->cpus || !gputopo__set_equal(bound, rank->cpus))
		return 0;

	char *copy = strdup(text);
	if (!copy)
		return -ENOMEM;
	begin();
	free(record);
	record = copy;
	placed_cpus = bound;
	end();
	return 0;
}

int gputopo__recall_placement(struct environment *environment, const struct gputopo_set **cpus)
{
	int status = 0;

	begin();
	/* A restore or another bind has ended it. */
	if (record && placed_cpus == gputopo__bound_cpus()) {
		status = gputopo__environment_put(environment, RECORD_VARIABLE, record);
		if (status == 0)
			status = gputopo__environment_put(environment, PLACED_VARIABLE, "1");
		*cpus = placed_cpus;
	}
	end();
	return status;
}
