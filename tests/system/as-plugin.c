/* SPDX-License-Identifier: Apache-2.0 */
/*
 * as-plugin GPUS: plans this process as the Slurm plugin plans a task of a step with the GPUs at
 * those addresses. It prints what the plugin would change, as rows of a recording.
 */
#include <err.h>
#include <gputopo.h>
#include <gputopo/place.h>
#include <stdio.h>

static struct gputopo_error error;

static void check(int status)
{
	if (status < 0)
		errx(1, "%s", error.message);
}

static void print_warning(const struct gputopo_warning *warning, void *data)
{
	(void)data;
	fprintf(stderr, "gputopo: warning: %s\n", warning->message);
}

static void print_rank(const struct gputopo_rank *rank)
{
	printf("cpus %s\n", gputopo_set_text(rank->cpus));
	if (rank->memory_policy != GPUTOPO_MEMORY_NONE)
		printf("memory nodes:%s\n", gputopo_set_text(rank->memory_nodes));
	for (size_t i = 0; i < rank->variable_count; i++)
		if (rank->variables[i]->value)
			printf("$%s %s\n", rank->variables[i]->name, rank->variables[i]->value);
}

int main(int argc, char **argv)
{
	struct gputopo_plan_options *options;
	struct gputopo_binding *binding;
	struct gputopo_options *load;

	if (argc != 2)
		errx(2, "usage: as-plugin GPUS");
	if (gputopo_plan_options_new(&options) < 0 || gputopo_options_new(&load) < 0)
		errx(1, "out of memory");
	check(gputopo_plan_options_set(options, "unasked", NULL, &error));
	check(gputopo_plan_options_set(options, "for-command", NULL, &error));
	check(gputopo_plan_options_set(options, "job-gpus", argv[1], &error));
	gputopo_options_set_flags(load, 0);
	gputopo_options_set_log(load, print_warning, NULL);

	check(gputopo_place_self(load, options, GPUTOPO_BIND_DRY, &binding, &error));
	print_rank(binding->rank);

	gputopo_binding_free(binding);
	gputopo_options_free(load);
	gputopo_plan_options_free(options);
	return 0;
}
