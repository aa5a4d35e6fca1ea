/* SPDX-License-Identifier: Apache-2.0 */
/* Which launcher started this process, and as which rank. */
#include "job/job.h"

static const char torchrun[] = "torchrun";
static const char deepspeed[] = "DeepSpeed";
static const char flux[] = "Flux";
static const char pals[] = "PALS";
static const char slurm[] = "Slurm";

/* The variables in which a launcher gives the rank on this machine, and their number. */
struct convention {
	const char *name;
	const char *rank;
	const char *size;
	const char *rank_in_job; /* on all its machines */
};

/* Variables are inherited, so a launcher comes before any that it may run under. */
static const struct convention conventions[] = {
	{ torchrun, "LOCAL_RANK", "LOCAL_WORLD_SIZE", "RANK" },
	{ "Open MPI", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE",
	  "OMPI_COMM_WORLD_RANK" },
	{ "MVAPICH", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE",
	  "MV2_COMM_WORLD_RANK" },
	{ "MPICH or Intel MPI", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_RANK" },
	{ "MVAPICH", "MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE",
	  "MVP_COMM_WORLD_RANK" },
	{ pals, "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PALS_RANKID" },
	{ "jsrun", "JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE", "JSM_NAMESPACE_RANK" },
	{ flux, "FLUX_TASK_LOCAL_ID", NULL, "FLUX_TASK_RANK" },
	{ slurm, "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_PROCID" },
};

/* An empty variable counts as unset. */
static const char *variable(const struct environment *environment, const char *name)
{
	const char *value = name ? gputopo__variable(environment, name) : NULL;

	return value && *value ? value : NULL;
}

static bool is_in_use(const struct environment *environment, const struct convention *convention)
{
	const char *rank = variable(environment, convention->rank);

	/* Scripts use -1 to say that they are not distributed. */
	if (!rank || strcmp(rank, "-1") == 0)
		return false;
	return convention->name != slurm || gputopo__slurm_is_in_step(environment);
}

static int read_size(const struct environment *environment, const char *name,
		     struct gputopo_launcher *found, struct gputopo_error *error)
{
	const char *text = variable(environment, name);

	if (!text ||
	    (found->name == slurm && strchr(text, ',') && !variable(environment, "SLURM_NODEID")))
		return 0;
	found->size = found->name == slurm ? gputopo__slurm_tasks_here(environment, text)
					   : gputopo__parse_int(text);
	if (found->size <= 0)
		return FAIL(error, -EINVAL,
			    "%s=\"%.60s\" gives no number of ranks for this machine", name, text);
	if (found->size > GPUTOPO_MAX_RANKS)
		return FAIL(error, -E2BIG, "%s exceeds the limit of %d ranks", name,
			    GPUTOPO_MAX_RANKS);
	if (found->rank >= found->size)
		return FAIL(error, -EINVAL, "%s is %d, but %s makes only %d ranks", found->variable,
			    found->rank, name, found->size);
	return 0;
}

/* Some give the size under names that others use too, so one that cannot be right is ignored. */
static void read_other_size(const struct environment *environment, struct gputopo_launcher *found)
{
	int size = UNKNOWN;

	if (found->name == torchrun)
		size = gputopo__parse_int(variable(environment, "LOCAL_SIZE"));
	if (found->name == pals)
		size = gputopo__parse_int(variable(environment, "PMI_LOCAL_SIZE"));
	if (found->name == flux &&
	    gputopo__parse_int(variable(environment, "FLUX_JOB_NNODES")) == 1)
		size = gputopo__parse_int(variable(environment, "FLUX_JOB_SIZE"));
	if (size <= found->rank || size > GPUTOPO_MAX_RANKS)
		return;
	found->size = size;
	if (found->name == torchrun)
		found->name = deepspeed;
}

static int read_launcher(const struct environment *environment, const struct convention *convention,
			 struct gputopo_launcher *found, struct gputopo_error *error)
{
	const char *name = convention->rank;
	const char *text = variable(environment, name);

	*found = (struct gputopo_launcher){ .name = convention->name,
					    .variable = name,
					    .rank = gputopo__parse_int(text),
					    .size = UNKNOWN };
	if (found->rank < 0)
		return FAIL(error, -EINVAL, "%s=\"%.60s\" is no rank", name, text);
	if (found->rank >= GPUTOPO_MAX_RANKS)
		return FAIL(error, -E2BIG, "%s exceeds the limit of %d ranks", name,
			    GPUTOPO_MAX_RANKS);
	if (!variable(environment, convention->size))
		read_other_size(environment, found);
	return read_size(environment, convention->size, found, error);
}

/*
 * A rank without a size may be a left-over, or a copy of the rank of a later launcher. It is real
 * where that launcher's process has started workers of its own.
 */
static bool sizeless_rank_wins(const struct environment *environment,
			       const struct gputopo_launcher *sizeless,
			       const struct gputopo_launcher *sized)
{
	if (sized->size == 1)
		return true;
	if (sized->name != slurm)
		return false;
	return sizeless->rank != sized->rank || gputopo__slurm_may_be_worker(environment);
}

static int detect(const struct environment *environment, struct gputopo_launcher *launcher,
		  struct gputopo_error *error)
{
	struct gputopo_launcher first = { .rank = 0, .size = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(conventions); i++) {
		struct gputopo_launcher found;

		if (!is_in_use(environment, &conventions[i]))
			continue;

		int status = read_launcher(environment, &conventions[i], &found,
					   first.name ? NULL : error);
		if (status < 0 && !first.name)
			return status;

		bool has_size = status == 0 && found.size > 0;
		if (!first.name || (has_size && !sizeless_rank_wins(environment, &first, &found)))
			first = found;
		if (has_size)
			break;
	}
	*launcher = first;
	return 0;
}

int gputopo_launcher_detect(struct gputopo_launcher *launcher, struct gputopo_error *error)
{
	return detect(NULL, launcher, error);
}

bool gputopo__is_first_of_job(const struct environment *environment)
{
	struct gputopo_launcher launcher;

	if (detect(environment, &launcher, NULL) < 0)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(conventions); i++)
		if (conventions[i].rank == launcher.variable &&
		    gputopo__parse_int(variable(environment, conventions[i].rank_in_job)) > 0)
			return false;
	return launcher.rank == 0;
}

int gputopo__find_rank(const struct request *request, struct gputopo_launcher *launcher,
		       struct gputopo_error *error)
{
	*launcher = (struct gputopo_launcher){ 0 };

	int status = detect(request->environment, launcher, error);
	if (request->rank != NO_RANK) {
		/* A Slurm task that numbers its own workers is not counted by its launcher. */
		bool is_worker = launcher->name == slurm &&
				 (request->rank != launcher->rank || launcher->size == 1);

		if (!launcher->name || request->rank >= launcher->size || is_worker)
			launcher->size = UNKNOWN;
		launcher->rank = request->rank;
	} else if (status < 0) {
		return status;
	} else if (!launcher->name && request->ranks > 1) {
		return FAIL(
			error, -ENOMSG,
			"there are %d ranks, and no launcher says which this is; give the rank too",
			request->ranks);
	}
	if (request->ranks)
		launcher->size = request->ranks;
	return 0;
}

enum launcher_kind gputopo__launcher_kind(const struct gputopo_launcher *launcher)
{
	if (!launcher->name)
		return LAUNCHER_NONE;
	if (launcher->name == torchrun || launcher->name == deepspeed)
		return LAUNCHER_TORCHRUN;
	return launcher->name == slurm ? LAUNCHER_SLURM : LAUNCHER_MPI;
}
