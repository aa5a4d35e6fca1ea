/* SPDX-License-Identifier: Apache-2.0 */
/* A load: it opens the source, runs the phases and hands the frozen graph over. */
#include "load/load.h"

/* Whether a map of NICs names a GPU by its UUID or its minor. No ordinal or address has a dash. */
static bool needs_identity(const char *nic_map)
{
	return nic_map && (strchr(nic_map, '-') || strstr(nic_map, "minor:"));
}

static unsigned int with_implied_flags(const struct gputopo_options *options)
{
	unsigned int flags = options->flags;

	if (options->pid)
		flags |= GPUTOPO_LOAD_PROCESSES;
	if (flags & GPUTOPO_LOAD_PROCESSES)
		flags |= GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_SOCKETS |
			 GPUTOPO_LOAD_CORES;
	if (flags & GPUTOPO_LOAD_ALL_CACHES)
		flags |= GPUTOPO_LOAD_CACHES;
	if (flags & GPUTOPO_LOAD_CACHES)
		flags |= GPUTOPO_LOAD_NODES;
	if (flags & (GPUTOPO_LOAD_ACS | GPUTOPO_LOAD_NIC_DETAILS))
		flags |= GPUTOPO_LOAD_NICS;
	if ((flags & GPUTOPO_LOAD_NICS) && needs_identity(options->nic_map))
		flags |= GPUTOPO_LOAD_IDENTITY;
	return flags;
}

/* A rank reads its cores and sockets later, once it knows which it needs. */
static void defer_cores(struct load *load)
{
	const struct gputopo_options *options = load->options;

	if (!options->is_for_rank || !load->is_live)
		return;

	/* A capture must serve every rank, and hwloc only fills the gaps that sysfs leaves. */
	if (options->capture || options->hwloc ||
	    WANTS(load, GPUTOPO_LOAD_HWLOC | GPUTOPO_LOAD_CACHES))
		return;
	load->topology->lacks_cores = true;
	load->flags &= ~(unsigned int)(GPUTOPO_LOAD_SOCKETS | GPUTOPO_LOAD_CORES);
}

static int fill(struct gputopo_topology *topology, const struct gputopo_options *options,
		struct gputopo_error *error)
{
	struct reader *reader = gputopo__reader_new(&topology->arena, &topology->warnings, NULL);

	if (!reader)
		return FAIL_NO_MEMORY(error);

	struct load load = {
		.options = options,
		.environment = &options->environment,
		.flags = with_implied_flags(options),
		.topology = topology,
		.arena = &topology->arena,
		.reader = reader,
		.error = error,
	};

	gputopo__open_source(&load);
	defer_cores(&load);
	gputopo__run_phases(&load);

	/* A plan hands these on to a later run. */
	if (options->nics)
		topology->nic_list = gputopo__format(load.arena, "%s", options->nics);
	if (options->nic_map)
		topology->nic_map = gputopo__format(load.arena, "%s", options->nic_map);
	gputopo__reader_close(reader);
	gputopo__input_free(&load.input);
	if (topology->arena.failed)
		return FAIL_NO_MEMORY(error);
	return load.status;
}

int gputopo_load(const struct gputopo_options *options, struct gputopo_topology **topology,
		 struct gputopo_error *error)
{
	static const struct gputopo_options defaults = { .flags = GPUTOPO_LOAD_DEFAULT };
	struct gputopo_error cause = { 0 };

	if (!options)
		options = &defaults;

	struct gputopo_topology *made = gputopo__topology_new(gputopo__vendor_of(options->vendor));
	if (!made)
		return FAIL_NO_MEMORY(error);

	/* Phases also use the error for causes that end as warnings, so it is not the caller's. */
	int status = fill(made, options, &cause);
	if (status < 0) {
		if (error)
			*error = cause;
		gputopo_free(made);
		return status;
	}
	if (options->log)
		list_for_each(const struct gputopo_warning *, warning, &made->warnings)
			options->log(warning, options->log_data);
	*topology = made;
	return 0;
}
