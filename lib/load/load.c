/* SPDX-License-Identifier: Apache-2.0 */
/* A load: it opens the source, runs the phases and hands the frozen graph over. */
#include "load/load.h"

#include <stdlib.h>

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
	if ((flags & GPUTOPO_LOAD_NICS) && gputopo__nic_map_needs_identity(options))
		flags |= GPUTOPO_LOAD_IDENTITY;
	return flags;
}

static const char *copy_of(struct arena *arena, const char *text)
{
	return text ? gputopo__format(arena, "%s", text) : NULL;
}

/* A plan hands these on to a later run. */
static void remember_options(const struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	const struct gputopo_options *options = load->options;

	topology->nic_list = copy_of(load->arena, options->nics);
	topology->nic_map = copy_of(load->arena, options->nic_map);
	topology->lacks_cores = gputopo__defers_cores(load);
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

	load.status = gputopo__open_source(&load);
	gputopo__run_phases(&load);
	remember_options(&load);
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
	struct gputopo_topology *made = gputopo__topology_new(gputopo__first_vendor(options));
	const struct gputopo_warning *warning;
	struct gputopo_error cause = { 0 };

	if (!made)
		return FAIL_NO_MEMORY(error);
	if (!options)
		options = &defaults;

	/* Phases also use the error for causes that end as warnings, so it is not the caller's. */
	int status = fill(made, options, &cause);
	if (status < 0) {
		if (error)
			*error = cause;
		gputopo_free(made);
		return status;
	}
	if (options->log)
		list_for_each(warning, &made->warnings)
			options->log(warning, options->log_data);
	*topology = made;
	return 0;
}
