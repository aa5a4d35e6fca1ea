/* SPDX-License-Identifier: Apache-2.0 */
/* Planning for one process in the library: options by name, the environment, and known GPUs. */
#include "unit.h"

#include <gputopo/place.h>
#include <stdlib.h>
#include <string.h>

static const char four_gpus[] = "host cores=4 threads=1\n"
				"gpu at=1a node=0\n"
				"gpu at=3b node=0\n"
				"gpu at=9a node=1 migs=2\n"
				"gpu at=db node=1\n";

static struct gputopo_plan_options *options;
static struct gputopo_plan *plan;
static struct gputopo_error error;

static void begin(const char *spec)
{
	use_machine(spec);
	ck_assert_int_eq(gputopo_plan_options_new(&options), 0);
}

static void end(void)
{
	gputopo_plan_free(plan);
	gputopo_plan_options_free(options);
}

static void set(const char *name, const char *value)
{
	ck_assert_msg(gputopo_plan_options_set(options, name, value, &error) == 0, "%s",
		      error.message);
}

static const struct gputopo_rank *own_row(void)
{
	const struct gputopo_topology *topology =
		load(gputopo_plan_needs(options) | GPUTOPO_LOAD_NVML_IF_NEEDED);

	gputopo_plan_free(plan);
	ck_assert_msg(gputopo_plan_self(topology, options, &plan, &error) == 0, "%s",
		      error.message);
	return gputopo_plan_rank_at(plan, 0);
}

static const char *value_of(const struct gputopo_rank *row, const char *name)
{
	for (size_t i = 0; i < row->variable_count; i++)
		if (strcmp(row->variables[i]->name, name) == 0)
			return row->variables[i]->value;
	return NULL;
}

static void assert_refused(const char *name, const char *value, int code, const char *words)
{
	ck_assert_int_eq(gputopo_plan_options_set(options, name, value, &error), code);
	ck_assert_msg(strstr(error.message, words), "%s", error.message);
}

TEST(a_wrong_option_says_what_is_wrong)
{
	begin(four_gpus);
	assert_refused("colour", "red", -ENOENT, "no option --colour");
	assert_refused("scope", "core", -EINVAL,
		       "exclusive|l3|node|socket|gpu|given, not \"core\"");
	assert_refused("scope", NULL, -EINVAL, "needs a value");
	assert_refused("fill", "perhaps", -EINVAL, "yes or no");
	assert_refused("ranks", "0", -EINVAL, "1 or more");
	assert_refused("ranks", "99999999999999999999", -E2BIG, "limit of 65536");
	assert_refused("cpus", "", -EINVAL, "needs a value");
	assert_refused("set-env", "omp,mpi", -EINVAL, "threads, omp, ucx and nccl, not \"mpi\"");
	assert_refused("job-gpus", "0,,1", -EINVAL, "empty name");
	assert_refused("rank-gpus", "+,1", -EINVAL, "empty name");
	end();
}

TEST(a_default_loses_in_either_order)
{
	char *const variables[] = { (char *)"GPUTOPO_OPTIONS=--scope node --mem bind --reserve 2",
				    NULL };
	struct gputopo_value value;

	begin(four_gpus);
	ck_assert_int_eq(gputopo_plan_options_get(options, "scope", &value), -ENODATA);
	ck_assert_int_eq(gputopo_plan_options_get(options, "colour", &value), -ENOENT);
	ck_assert_int_eq(gputopo_plan_options_set_environment(options, variables), 0);
	set("scope", "gpu");
	ck_assert_int_eq(gputopo_plan_options_read_defaults(options, "run"), 0);
	set("mem", "none");

	ck_assert_int_eq(gputopo_plan_options_get(options, "scope", &value), 0);
	ck_assert_str_eq(value.text, "gpu");
	ck_assert_int_eq(gputopo_plan_options_get(options, "mem", &value), 0);
	ck_assert_str_eq(value.text, "none");
	ck_assert_int_eq(gputopo_plan_options_get(options, "reserve", &value), 0);
	ck_assert_int_eq(value.number, 2);
	ck_assert_str_eq(value.origin, "GPUTOPO_OPTIONS");
	end();
}

TEST(the_options_environment_replaces_the_processs)
{
	char *const variables[] = { (char *)"MPI_LOCALRANKID=3", (char *)"MPI_LOCALNRANKS=4",
				    NULL };

	begin(four_gpus);
	setenv("LOCAL_RANK", "0", 1);
	setenv("LOCAL_WORLD_SIZE", "4", 1);
	setenv("OMP_NUM_THREADS", "9", 1);
	set("set-env", "threads");
	ck_assert_int_eq(gputopo_plan_options_set_environment(options, variables), 0);
	assert_set(own_row()->cpus, "6-7");
	ck_assert_pstr_eq(value_of(own_row(), "OMP_NUM_THREADS"), "2");
	ck_assert_int_eq(gputopo_plan_options_set_environment(options, NULL), 0);
	assert_set(own_row()->cpus, "0-1");
	ck_assert_pstr_eq(value_of(own_row(), "OMP_NUM_THREADS"), NULL);
	end();
}

TEST(ranks_that_have_gathered_their_gpus_divide_the_cores)
{
	begin("host cores=6 threads=1\n"
	      "gpu at=1a node=0 state=inaccessible\n"
	      "gpu at=3b node=0\n"
	      "gpu at=9a node=1 state=inaccessible\n");
	set("rank-gpus", "1a:00.0+9a:00.0, 3b:00.0, 1a:00.0");
	set("rank", "1");

	const struct gputopo_rank *row = own_row();
	assert_set(row->cpus, "2-3");
	ck_assert(row->exclusive && row->ordinals[0] == 0);
	ck_assert_uint_eq(gputopo_plan_warning_count(plan), 0);
	set("ranks", "2");

	struct gputopo_plan *other = NULL;
	ck_assert_int_eq(gputopo_plan_new(load(GPUTOPO_LOAD_DEFAULT), options, &other, &error),
			 -EINVAL);
	ck_assert_str_eq(error.message, "there are 2 ranks, but GPUs are listed for 3");
	end();
}

TEST(the_least_load_finds_the_gpu_of_a_mig_instance)
{
	char uuid[UUID_SIZE];

	begin(four_gpus);
	setenv("CUDA_VISIBLE_DEVICES", spec_uuid(2, 1, uuid), 1);
	assert_set(own_row()->cpus, "5");
	end();
}

TEST(mixed_models_give_a_warning_that_names_the_flag)
{
	begin("host cores=4\ngpu at=1a node=0\ngpu at=9a node=1 device=0x1eb8\n");
	ck_assert_uint_eq(own_row()->gpu_count, 0);
	ck_assert_uint_eq(gputopo_plan_warning_count(plan), 1);
	ck_assert(strstr(gputopo_plan_warning_at(plan, 0)->message, "GPUTOPO_LOAD_CUDA_FOR_ORDER"));
	end();
}

TEST(a_rank_can_be_given_inside_a_step_of_one_task)
{
	begin(four_gpus);
	setenv("SLURM_STEP_ID", "0", 1);
	setenv("SLURM_LOCALID", "0", 1);
	setenv("SLURM_STEP_TASKS_PER_NODE", "1", 1);
	ck_assert_int_eq(gputopo_plan_options_set_rank(options, 1), 0);
	ck_assert_int_eq(own_row()->ordinals[0], 1);
	ck_assert_int_eq(gputopo_plan_view(plan), GPUTOPO_VIEW_UNCLEAR);
	end();
}

TEST(rebinding_notes_that_it_drops_the_given_cpus)
{
	begin(four_gpus);
	set("cpus", "0");
	set("rebind", NULL);
	assert_set(own_row()->cpus, "0-7");
	ck_assert_str_eq(gputopo_plan_note_at(plan, 0)->code, "rebound");
	end();
}

TEST(a_program_under_run_means_the_ordinals_that_it_has_now)
{
	begin(four_gpus);
	setenv("LOCAL_RANK", "3", 1);
	setenv("LOCAL_WORLD_SIZE", "4", 1);
	set("visible", "only");

	const struct gputopo_rank *row = own_row();
	for (size_t i = 0; i < row->variable_count; i++)
		if (row->variables[i]->value)
			setenv(row->variables[i]->name, row->variables[i]->value, 1);
	set("gpu", "0");
	set("scope", "gpu");
	row = own_row();
	assert_set(row->cpus, "6-7");
	ck_assert_int_eq(row->ordinals[0], 0);
	set("for-command", NULL);
	assert_set(own_row()->cpus, "0-1");
	end();
}
