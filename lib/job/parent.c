/* SPDX-License-Identifier: Apache-2.0 */
/* The launcher's own process. Its mask and its variables say what the job had before the ranks. */
#include "files/files.h"
#include "job/job.h"

/* A launcher is seldom more than a few scripts away. */
#define MOST_ANCESTORS 12
#define MOST_BYTES ((size_t)4 << 20)

/* It starts a Slurm job's processes, and those above it are no part of the job. */
#define SLURM_STEP_PROCESS "slurmstepd"

/* How the names of the processes begin that start ranks on a machine. */
static const char *const mpi_names[] = { "mpirun",	    "mpiexec",	  "orted",
					 "orterun",	    "prterun",	  "prted",
					 "hydra_pmi_proxy", "flux-shell", NULL };
static const char *const torchrun_names[] = { "pt_elastic", "torchrun", NULL };
static const char *const deepspeed_names[] = { "python", NULL };

static const char *const *names_of_launcher(const struct process *process)
{
	const struct environment *environment = process->request.environment;

	if (process->kind == LAUNCHER_MPI)
		return mpi_names;
	if (process->kind != LAUNCHER_TORCHRUN)
		return NULL;
	if (gputopo__variable(environment, "LOCAL_WORLD_SIZE"))
		return torchrun_names;
	return gputopo__variable(environment, "LOCAL_SIZE") ? deepspeed_names : NULL;
}

/* The texts of a file in which each ends with a NUL. */
static struct list read_texts(struct reader *reader, int pid, const char *file)
{
	struct arena *arena = reader->root.arena;
	const char *path = gputopo__format(arena, "/proc/%d/%s", pid, file);
	const struct bytes *content = &reader->buffer;
	struct list texts = { 0 };
	int status = gputopo__root_read(&reader->root, path, MOST_BYTES, &reader->buffer);

	if (status == -ENOMEM)
		arena->failed = true;
	if (status < 0)
		return texts;

	const char *copy = gputopo__copy(arena, content->data, content->size);
	for (size_t start = 0; copy && start < content->size; start += strlen(copy + start) + 1)
		gputopo__list_add(arena, &texts, copy + start);
	return texts;
}

static struct parent describe(struct reader *reader, int pid, const char *status)
{
	struct arena *arena = reader->root.arena;
	const char *mask = gputopo__field(arena, status, "Cpus_allowed_list");
	struct parent parent = { gputopo__set_in(arena, mask),
				 .words = read_texts(reader, pid, "cmdline") };
	struct list variables = read_texts(reader, pid, "environ");

	if (variables.count && gputopo__list_append(arena, &variables, NULL))
		parent.environment.entries = (char **)variables.items;
	return parent;
}

static struct parent search_ancestors(struct reader *reader, const char *const *names)
{
	struct arena *arena = reader->root.arena;
	int pid = getppid();

	if (reader->root.folder >= 0)
		pid = gputopo__parse_int(gputopo__field(
			arena, gputopo__read(reader, QUIET, "/proc/self/status"), "PPid"));
	for (int count = 0; pid > 0 && count < MOST_ANCESTORS; count++) {
		const char *status = gputopo__read(reader, QUIET, "/proc/%d/status", pid);
		const char *name = gputopo__field(arena, status, "Name");

		if (!name || strcmp(name, SLURM_STEP_PROCESS) == 0)
			break;
		for (size_t i = 0; names[i]; i++)
			if (gputopo__after(name, names[i]))
				return describe(reader, pid, status);
		pid = gputopo__parse_int(gputopo__field(arena, status, "PPid"));
	}
	return (struct parent){ 0 };
}

struct parent gputopo__find_parent(const struct process *process)
{
	const struct gputopo_topology *topology = process->topology;
	const char *const *names = names_of_launcher(process);
	struct list unheard = { 0 };
	struct reader *reader = NULL;

	if (names && topology->is_this_machine)
		reader = gputopo__reader_new(process->arena, &unheard, topology->sysroot);
	if (!reader)
		return (struct parent){ 0 };

	struct parent parent = search_ancestors(reader, names);
	gputopo__reader_close(reader);
	return parent;
}
