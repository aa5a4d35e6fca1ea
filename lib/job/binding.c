/* SPDX-License-Identifier: Apache-2.0 */
/* The signs that the user, and not a launcher's default, has chosen the masks of the ranks. */
#include "files/files.h"
#include "job/job.h"

/* Up to version 4, Open MPI hands its options to the ranks as these parameters. */
static const char *const open_mpi_parameters[] = {
	"hwloc_base_binding_policy", "hwloc_base_bind_to_core", "hwloc_base_bind_to_socket",
	"hwloc_base_cpu_list",	     "hwloc_base_cpu_set",	"rmaps_base_mapping_policy",
	"rmaps_base_cpus_per_rank",  "rmaps_base_n_persocket",	"rmaps_ppr_n_persocket",
	"rmaps_ppr_pattern",	     "rmaps_rank_file_path",	"orte_rankfile",
};

static const char *const variables[] = {
	"PRTE_MCA_hwloc_default_binding_policy",
	"PRTE_MCA_hwloc_default_cpu_list",
	"PRTE_MCA_rmaps_default_mapping_policy",
	"HYDRA_BINDING",
	"I_MPI_PIN_DOMAIN",
	"I_MPI_PIN_PROCESSOR_LIST",
	"MV2_CPU_MAPPING",
};

/* Open MPI 5, torchrun and DeepSpeed tell their ranks nothing, so their command line must. */
static const char options[] = "bind-to map-by cpu-set cpu-list npersocket rankfile numa-binding "
			      "numa_binding bind_cores_to_rank";

static bool is_set(const struct process *process, const char *name)
{
	const char *value = gputopo__variable(process->request.environment, name);

	return value && *value;
}

/* The parameters in the files of --tune reach the ranks only as the names of those files. */
static bool is_tuned(const struct process *process)
{
	const char *list = gputopo__path_variable(process->request.environment,
						  "OMPI_MCA_mca_base_envar_file_prefix");
	struct list paths = gputopo__split(process->arena, list, ",:");
	bool has_parameter = false;

	list_for_each(const char *, path, &paths) {
		struct bytes content = { 0 };

		if (gputopo__read_file(path, &content) == 0)
			for (size_t i = 0; i < ARRAY_SIZE(open_mpi_parameters); i++)
				has_parameter |=
					strstr(content.data, open_mpi_parameters[i]) != NULL;
		free(content.data);
	}
	return has_parameter;
}

static bool has_variable(const struct process *process)
{
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		if (is_set(process, variables[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(open_mpi_parameters); i++)
		if (is_set(process,
			   gputopo__format(process->arena, "OMPI_MCA_%s", open_mpi_parameters[i])))
			return true;
	return is_tuned(process);
}

bool gputopo__user_chose_binding(const struct process *process)
{
	list_for_each(const char *, word, &process->parent.words) {
		const char *start = word + strspn(word, "-");
		const char *name =
			*word == '-' ? gputopo__copy(process->arena, start, strcspn(start, "="))
				     : NULL;

		if (name && gputopo__place_of_word(options, name) >= 0)
			return true;
	}
	return process->kind == LAUNCHER_MPI && has_variable(process);
}
