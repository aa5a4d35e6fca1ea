/* SPDX-License-Identifier: Apache-2.0 */
/* What a load is asked for. lib/load/options.c fills it, and the sources read it. */
#ifndef LIB_SOURCE_REQUEST_H
#define LIB_SOURCE_REQUEST_H

#include "base/address.h"
#include "base/environment.h"

#include <gputopo/driver.h>
#include <gputopo/snapshot.h>
#include <gputopo/vendor.h>

struct gputopo_options {
	unsigned int flags;
	enum gputopo_vendor vendor;
	struct environment environment;
	char *source; /* a path, or the snapshot's name */
	const struct gputopo_snapshot *snapshot;
	struct gputopo_snapshot *recording;
	struct hwloc_topology *hwloc;
	char *hints;
	char *nics;
	char *nic_map;
	bool is_for_rank; /* a job waits for it, and it reads its cores later */
	bool has_only_gpu;
	pci_address only_gpu;
	int pid;
	char *process_gpu;
	gputopo_asker *ask;
	void *ask_data;
	void (*log)(const struct gputopo_warning *warning, void *data);
	void *log_data;
};

/* New options that are the same. -ENOMEM. */
int gputopo__options_copy(const struct gputopo_options *options, struct gputopo_options **copy);

#endif
