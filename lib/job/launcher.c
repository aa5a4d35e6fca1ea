/* SPDX-License-Identifier: Apache-2.0 */
#include "job/launcher.h"

#include "base/report.h"
#include "base/text.h"
#include "job/slurm.h"
#include "model/fact.h"

#include <string.h>

static const char torchrun[] = "torchrun";
static const char deepspeed[] = "DeepSpeed";
static const char open_mpi[] = "Open MPI";
static const char pals[] = "PALS";
static const char slurm[] = "Slurm";

/* The variables in which a launcher gives the rank on this machine, and their number. */
struct convention {
	const char *name;
	const char *rank;
	const char *size;
};

/* Variables are inherited, so a launcher comes before any that it may run under. */
static const struct convention conventions[] = {
	{ torchrun, "LOCAL_RANK", "LOCAL_WORLD_SIZE" },
	{ open_mpi, "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE" },
	{ "MVAPICH", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE" },
	{ "MPICH or Intel MPI", "MPI_LOCALRANKID", "MPI_LOCALNRANKS" },
	{ "MVAPICH", "MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE" },
	{ pals, "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE" },
	{ "jsrun", "JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE" },
	{ "Flux", "FLUX_TASK_LOCAL_ID", NULL },
	{ slurm, "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE" },
};

/* An empty variable counts as unset. */
static const char *variable(const struct environment *environment, const char *name)
{
	const char *value = name ? gputopo__variable(environment, name) : NULL;

	return value && *value ? value : NULL;
}

static bool is_in_use(const struct environment *environment, const struct convention *convention)
{
	if (!variable(environment, convention->rank))
		return false;
	return convention->name != slurm || gputopo__slurm_is_in_step(environment);
}

static int read_rank(const struct environment *environment, struct gputopo_launcher *found,
		     struct gputopo_error *error)
{
	const char *text = variable(environment, found->variable);

	found->rank = gputopo__parse_int(text);
	if (found->rank < 0)
		return FAIL(error, -EINVAL, "%s=\"%.60s\" is no rank", found->variable, text);
	if (found->rank >= GPUTOPO_MAX_RANKS)
		return FAIL(error, -E2BIG, "%s exceeds the limit of %d ranks", found->variable,
			    GPUTOPO_MAX_RANKS);
	return 0;
}

static int read_size(const struct environment *environment, const char *name,
		     struct gputopo_launcher *found, struct gputopo_error *error)
{
	const char *text = variable(environment, name);
	const char *node = variable(environment, "SLURM_NODEID");

	found->size = UNKNOWN;
	if (!text)
		return 0;
	if (found->name != slurm)
		found->size = gputopo__parse_int(text);
	else if (node)
		found->size = gputopo__slurm_tasks_on_node(text, gputopo__parse_int(node));
	else if (strchr(text, ','))
		return 0;
	else
		found->size = gputopo__slurm_tasks_on_node(text, 0);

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

/* DeepSpeed and Cray give the size under other names. Those are common, so a misfit is ignored. */
static void read_other_size(const struct environment *environment, struct gputopo_launcher *found)
{
	int size = UNKNOWN;

	if (found->name == torchrun)
		size = gputopo__parse_int(variable(environment, "LOCAL_SIZE"));
	if (found->name == pals)
		size = gputopo__parse_int(variable(environment, "PMI_LOCAL_SIZE"));
	if (size <= found->rank || size > GPUTOPO_MAX_RANKS)
		return;
	found->size = size;
	if (found->name == torchrun)
		found->name = deepspeed;
}

static int read_launcher(const struct environment *environment, const struct convention *convention,
			 struct gputopo_launcher *launcher, struct gputopo_error *error)
{
	struct gputopo_launcher found = { .name = convention->name, .variable = convention->rank };
	int status = read_rank(environment, &found, error);

	if (status < 0)
		return status;
	status = read_size(environment, convention->size, &found, error);
	if (status < 0)
		return status;
	if (found.size == UNKNOWN)
		read_other_size(environment, &found);
	*launcher = found;
	return 0;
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

int gputopo__detect_launcher(const struct environment *environment,
			     struct gputopo_launcher *launcher, struct gputopo_error *error)
{
	struct gputopo_launcher first = { .rank = 0, .size = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(conventions); i++) {
		struct gputopo_launcher found;

		if (!is_in_use(environment, &conventions[i]))
			continue;
		if (!first.name) {
			int status = read_launcher(environment, &conventions[i], &first, error);

			if (status < 0)
				return status;
			if (first.size > 0)
				break;
			continue;
		}
		if (read_launcher(environment, &conventions[i], &found, NULL) < 0 || found.size < 0)
			continue;
		if (!sizeless_rank_wins(environment, &first, &found))
			first = found;
		break;
	}
	*launcher = first;
	return 0;
}

int gputopo_launcher_detect(struct gputopo_launcher *launcher, struct gputopo_error *error)
{
	return gputopo__detect_launcher(NULL, launcher, error);
}

/* A process that numbers its own workers, as a Slurm task may, is not counted by its launcher. */
static bool size_fits_rank(const struct gputopo_launcher *launcher, int rank)
{
	if (!launcher->name || rank >= launcher->size)
		return false;
	if (launcher->name == slurm)
		return rank == launcher->rank && launcher->size > 1;
	return true;
}

int gputopo__find_rank(const struct environment *environment, int rank, int ranks,
		       struct gputopo_launcher *launcher, struct gputopo_error *error)
{
	*launcher = (struct gputopo_launcher){ 0 };

	int status = gputopo__detect_launcher(environment, launcher, error);
	if (rank != NO_RANK) {
		if (!size_fits_rank(launcher, rank))
			launcher->size = UNKNOWN;
		launcher->rank = rank;
	} else if (status < 0) {
		return status;
	} else if (!launcher->name && ranks > 1) {
		return FAIL(
			error, -EINVAL,
			"there are %d ranks, and no launcher says which this is; give the rank too",
			ranks);
	}
	if (ranks)
		launcher->size = ranks;
	return 0;
}

bool gputopo__launcher_seldom_binds(const struct gputopo_launcher *launcher)
{
	return launcher->name == torchrun || launcher->name == deepspeed;
}

bool gputopo__launcher_is_deepspeed(const struct gputopo_launcher *launcher)
{
	return launcher->name == deepspeed;
}

/*
 * Up to version 4 of Open MPI, a user's own policy reaches the ranks as a variable. Version 5
 * (PRRTE) passes none, so its binding may always be the user's.
 */
bool gputopo__launcher_bound_blindly(const struct gputopo_launcher *launcher,
				     const struct environment *environment)
{
	static const char *const policies[] = {
		"OMPI_MCA_hwloc_base_binding_policy",
		"OMPI_MCA_hwloc_base_bind_to_core",
		"OMPI_MCA_hwloc_base_bind_to_socket",
		"OMPI_MCA_hwloc_base_cpu_list",
		"OMPI_MCA_hwloc_base_cpu_set",
		"OMPI_MCA_rmaps_base_mapping_policy",
		"OMPI_MCA_rmaps_base_cpus_per_rank",
		"OMPI_MCA_rmaps_rank_file_path",
		"OMPI_MCA_orte_rankfile",
		"PRTE_LAUNCHED",
		"PRTE_MCA_hwloc_default_cpu_list",
	};

	if (launcher->name != open_mpi)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(policies); i++)
		if (variable(environment, policies[i]))
			return false;
	return true;
}
