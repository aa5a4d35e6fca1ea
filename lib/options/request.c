/* SPDX-License-Identifier: Apache-2.0 */
/* What a plan is asked for: the options as typed values, worked out once. */
#include "options/options.h"

static bool is_on_unless_turned_off(const struct setting *flag)
{
	return flag->setter == SET_BY_NOBODY || flag->number;
}

static void put_under(struct setting *settings, const struct setting *earlier, enum heir heir)
{
	int *set_env = &settings[OPTION_SET_ENV].number;
	int taken_back = *set_env & SET_ENV_THREADS ? SET_ENV_OMP : 0;

	/* The variables of both runs are set, but "threads" takes back the pinning of "omp". */
	if (*set_env && heir == SAME_GPUS)
		*set_env |= earlier[OPTION_SET_ENV].number & ~taken_back;
	for (size_t i = 0; i < OPTION_COUNT; i++)
		if (gputopo__options[i].heir >= heir && earlier[i].setter > settings[i].setter)
			settings[i] = earlier[i];
}

static void take_values(struct arena *arena, const struct setting *settings,
			struct request *request)
{
	const char *gpus = settings[OPTION_GPU].text;

	request->rank = has_value(&settings[OPTION_RANK]) ? settings[OPTION_RANK].number : NO_RANK;
	request->ranks = settings[OPTION_RANKS].number;
	request->rank_gpus = settings[OPTION_RANK_GPUS].text;
	if (request->rank_gpus && request->ranks == 0)
		request->ranks = (int)gputopo__split(arena, request->rank_gpus, ",").count;

	request->no_gpu = gpus && strcasecmp(gpus, "none") == 0;
	request->gpus = request->no_gpu ? NULL : gpus;
	request->job_gpus = settings[OPTION_JOB_GPUS].text;
	request->gpus_per_rank = settings[OPTION_GPUS_PER_RANK].number;
	request->width = request->gpus_per_rank ? (size_t)request->gpus_per_rank : 1;
	request->assignment = (enum assignment)settings[OPTION_ASSIGN].number;
	request->all_see_the_same = settings[OPTION_VIEW].number;

	request->cpus = gputopo__set_in(arena, settings[OPTION_CPUS].text);
	request->scope = (enum scope)settings[OPTION_SCOPE].number;
	request->has_wide_scope = request->scope == SCOPE_L3 || request->scope == SCOPE_NODE ||
				  request->scope == SCOPE_SOCKET;
	request->no_smt = settings[OPTION_NO_SMT].number;
	request->reserve = settings[OPTION_RESERVE].number;
	request->least_cores = settings[OPTION_MIN_CORES].number;
	request->fills = is_on_unless_turned_off(&settings[OPTION_FILL]);
	request->tops_up = is_on_unless_turned_off(&settings[OPTION_TOP_UP]);
	request->rebinds = settings[OPTION_REBIND].number;

	request->nodes = gputopo__set_in(arena, settings[OPTION_MEMS].text);
	request->memory = (enum gputopo_memory_policy)settings[OPTION_MEM].number;
	request->keeps_policy = !has_value(&settings[OPTION_MEM]);

	request->visible = (enum visible_choice)settings[OPTION_VISIBLE].number;
	request->visible_by_index = settings[OPTION_VISIBLE_AS].number;
	request->may_reorder = !has_value(&settings[OPTION_VISIBLE]);
	request->set_env = (unsigned int)settings[OPTION_SET_ENV].number;
	request->may_set_threads = is_on_unless_turned_off(&settings[OPTION_SET_ENV]);
	request->counts_threads = settings[OPTION_COUNT_THREADS].number;

	request->is_for_command = settings[OPTION_FOR_COMMAND].number;
	request->is_unasked = settings[OPTION_UNASKED].number;
}

struct request gputopo__request_of(struct arena *arena, const struct gputopo_plan_options *options,
				   const struct setting *earlier, enum heir heir)
{
	struct request request = { .environment = options ? &options->environment : NULL };
	struct setting *settings = request.settings;

	if (options)
		memcpy(settings, options->settings, sizeof(request.settings));
	if (earlier)
		put_under(settings, earlier, heir);

	/* A default or an earlier run that rebinds would override the caller's CPUs. */
	if (settings[OPTION_CPUS].text && settings[OPTION_CPUS].setter == SET_BY_CALLER &&
	    settings[OPTION_REBIND].setter != SET_BY_CALLER)
		settings[OPTION_REBIND] = (struct setting){ .setter = SET_BY_EARLIER_RUN };
	take_values(arena, settings, &request);
	return request;
}
