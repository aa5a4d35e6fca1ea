/* SPDX-License-Identifier: Apache-2.0 */
#include "options/request.h"

#include "base/join.h"

#include <string.h>

static const struct gputopo_set *set_in(struct arena *arena, const struct setting *setting)
{
	const struct gputopo_set *set = NULL;

	if (setting->text)
		gputopo__set_parse_list(arena, setting->text, &set);
	return set;
}

/* The variables of both runs are set, except that "threads" takes back the pinning of "omp". */
static void unite_set_env(struct setting *later, const struct setting *earlier)
{
	int inherited = earlier->number;

	if (later->number & SET_ENV_THREADS)
		inherited &= ~SET_ENV_OMP;
	if (later->number)
		later->number |= inherited;
}

static void put_under(struct setting *settings, const struct setting *earlier)
{
	unite_set_env(&settings[OPTION_SET_ENV], &earlier[OPTION_SET_ENV]);
	for (size_t i = 0; i < OPTION_COUNT; i++)
		if (earlier[i].origin > settings[i].origin)
			settings[i] = earlier[i];
}

static void forget_undone(struct setting *settings)
{
	for (size_t i = 0; i < OPTION_COUNT; i++)
		if (settings[i].is_undone)
			settings[i] = (struct setting){ 0 };
}

/* A default or an earlier run that rebinds would override the CPUs that the caller has given. */
static void protect_given_cpus(struct setting *settings)
{
	struct setting *rebind = &settings[OPTION_REBIND];

	if (settings[OPTION_CPUS].origin != ORIGIN_CALLER || rebind->origin == ORIGIN_CALLER)
		return;
	*rebind = (struct setting){ .origin = ORIGIN_EARLIER_RUN };
}

static int count_entries(const char *list)
{
	int count = 1;

	for (; *list; list++)
		count += *list == ',';
	return count;
}

static void take_gpus(struct request *request)
{
	const struct setting *settings = request->settings;
	const char *gpus = settings[OPTION_GPU].text;

	request->no_gpu = gpus && strcmp(gpus, "none") == 0;
	request->gpus = request->no_gpu ? NULL : gpus;
	request->job_gpus = settings[OPTION_JOB_GPUS].text;
	request->rank_gpus = settings[OPTION_RANK_GPUS].text;
	request->assignment = (enum gputopo_assignment)settings[OPTION_ASSIGN].number;
	request->gpus_per_rank = settings[OPTION_GPUS_PER_RANK].number;
	if (request->rank_gpus && request->ranks == 0)
		request->ranks = count_entries(request->rank_gpus);
}

static void take_cpus(struct arena *arena, struct request *request)
{
	const struct setting *settings = request->settings;

	request->cpus = set_in(arena, &settings[OPTION_CPUS]);
	request->scope = (enum gputopo_scope)settings[OPTION_SCOPE].number;
	request->no_smt = settings[OPTION_NO_SMT].number;
	request->reserve = settings[OPTION_RESERVE].number;
	request->fill = settings[OPTION_FILL].number;
	request->rebind = settings[OPTION_REBIND].number;
	request->least_cores = settings[OPTION_MIN_CORES].number;
	if (settings[OPTION_TOP_UP].number)
		request->least_cores = GPUTOPO_MAX_CPUS;
}

struct request gputopo__request_of(struct arena *arena, const struct gputopo_plan_options *options,
				   const struct record *earlier)
{
	struct request request = { 0 };
	const struct setting *settings = request.settings;

	if (options) {
		request.environment = &options->environment;
		memcpy(request.settings, options->settings, sizeof(request.settings));
	}
	if (earlier)
		put_under(request.settings, earlier->settings);
	forget_undone(request.settings);
	protect_given_cpus(request.settings);

	request.rank = settings[OPTION_RANK].origin ? settings[OPTION_RANK].number : NO_RANK;
	request.ranks = settings[OPTION_RANKS].number;
	request.sees_whole_job = settings[OPTION_VIEW].number;
	take_gpus(&request);
	take_cpus(arena, &request);
	request.nodes = set_in(arena, &settings[OPTION_MEMS]);
	request.memory = (enum gputopo_memory_policy)settings[OPTION_MEM].number;
	request.keeps_policy = settings[OPTION_KEEP_POLICY].number && !settings[OPTION_MEM].origin;
	request.visible = (enum visible_choice)settings[OPTION_VISIBLE].number;
	request.visible_by_index = settings[OPTION_VISIBLE_AS].number;
	request.set_env = (unsigned int)settings[OPTION_SET_ENV].number;
	request.is_for_command = settings[OPTION_FOR_COMMAND].number;
	return request;
}

const char *gputopo__identity(struct arena *arena, const struct request *request)
{
	const struct environment *environment = request->environment;
	struct gputopo_launcher launcher;
	struct list parts = { 0 };

	gputopo__find_rank(environment, request->rank, request->ranks, &launcher, NULL);
	if (launcher.size > 0)
		gputopo__list_add(arena, &parts,
				  gputopo__format(arena, "%d/%d", launcher.rank, launcher.size));
	else
		gputopo__list_add(arena, &parts, gputopo__format(arena, "%d/-", launcher.rank));
	gputopo__list_add(arena, &parts, launcher.variable);
	gputopo__list_add(arena, &parts, gputopo__variable(environment, "SLURM_JOB_ID"));
	gputopo__list_add(arena, &parts, gputopo__variable(environment, "SLURM_STEP_ID"));
	return gputopo__join(arena, &parts, " ");
}

struct request gputopo__own_request(struct arena *arena, const struct gputopo_plan_options *options,
				    const struct record **earlier)
{
	struct request fresh = gputopo__request_of(arena, options, NULL);
	const struct record *outer = gputopo__read_record(arena, fresh.environment);

	*earlier = NULL;
	if (!outer || !outer->identity)
		return fresh;

	/* The outer run's options may be what gave the rank. */
	struct request merged = gputopo__request_of(arena, options, outer);
	if (strcmp(gputopo__identity(arena, &merged), outer->identity) == 0) {
		*earlier = outer;
		return merged;
	}

	/* The outer run counted threads for all the ranks that its command has started. */
	if (gputopo__change_of(outer, "OMP_NUM_THREADS") && !(fresh.set_env & SET_ENV_OPENMP)) {
		int asked = outer->settings[OPTION_SET_ENV].number & SET_ENV_OPENMP;

		fresh.set_env |= (unsigned int)asked;
	}
	return fresh;
}
