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

static void print_warning(const struct gputopo_warning *warning)
{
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
	struct gputopo_topology *topology;
	struct gputopo_plan *plan;

	if (argc != 2)
		errx(2, "usage: as-plugin GPUS");
	if (gputopo_plan_options_new(&options) < 0)
		errx(1, "out of memory");
	check(gputopo_plan_options_set(options, "unasked", NULL, &error));
	check(gputopo_plan_options_set(options, "for-command", NULL, &error));
	check(gputopo_plan_options_set(options, "keep-policy", NULL, &error));
	check(gputopo_plan_options_set(options, "job-gpus", argv[1], &error));

	check(gputopo_load_and_plan(NULL, options, &topology, &plan, &error));

	for (size_t i = 0; i < gputopo_warning_count(topology); i++)
		print_warning(gputopo_warning_at(topology, i));
	for (size_t i = 0; i < gputopo_plan_warning_count(plan); i++)
		print_warning(gputopo_plan_warning_at(plan, i));
	print_rank(gputopo_plan_rank_at(plan, 0));

	gputopo_plan_free(plan);
	gputopo_free(topology);
	gputopo_plan_options_free(options);
	return 0;
}
