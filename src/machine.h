/* SPDX-License-Identifier: Apache-2.0 */
/* Loading the machine that a command is about. */
#ifndef SRC_MACHINE_H
#define SRC_MACHINE_H

#include "render/render.h"

/* Options for a source as --from spells it; NULL means this machine. */
struct gputopo_options *source_options(const struct arguments *arguments, const char *source,
				       unsigned int flags);

/* Options with --from and --hints applied. */
struct gputopo_options *machine_options(const struct arguments *arguments, unsigned int flags);

/* The same with another source in place of --from, for a command that loads several machines. */
struct gputopo_options *other_machine_options(const struct arguments *arguments, const char *source,
					      unsigned int flags);

/* The flags of some drivers, or none under --no-driver. */
unsigned int unless_no_driver(const struct arguments *arguments, unsigned int flags);

/* Makes a load ignore the variables that choose and order this process's GPUs. */
void number_gpus_by_address(struct gputopo_options *options);

/*
 * Takes the defaults of --nics and --nic-map out of a load, since they make it fail on a machine
 * that has lost a device. Returns the origin of one of them, or NULL if there was none.
 */
const char *ignore_nic_defaults(const struct arguments *arguments, struct gputopo_options *options);

/* A machine to compare with, which the caller frees. NULL on failure. Warnings name the source. */
struct gputopo_topology *load_to_compare(const struct arguments *arguments, const char *source,
					 struct gputopo_error *error);

/* Loads, or ends the program. Leaves the warnings to the caller. */
const struct gputopo_topology *load_quietly(const struct gputopo_options *options);

/*
 * The same for a search for faults, from a source that can be read again. If those defaults do not
 * fit, it warns and goes on. `other_vendor` gets the machine with its other GPUs, if it has any.
 */
const struct gputopo_topology *load_for_checkup(const struct arguments *arguments,
						struct gputopo_options *options, unsigned int flags,
						const struct gputopo_topology **other_vendor);

void print_load_warnings(const struct gputopo_topology *topology);

/* Loads, and prints the warnings. */
const struct gputopo_topology *load_and_warn(const struct gputopo_options *options);

/* The same with machine_options(). */
const struct gputopo_topology *load_machine(const struct arguments *arguments, unsigned int flags);

/* The GPU of that name, or the end of the program. */
const struct gputopo_gpu *find_gpu(const struct gputopo_topology *topology, const char *name);

/* The line that marks a bundled sample as such; NULL for any other source. */
const char *sample_notice(const struct arguments *arguments);

/* Whether the NVLinks of these GPUs are known. If not, it warns, unless the load has. */
bool check_nvlinks_known(const struct gputopo_topology *topology, const struct list *gpus);
void warn_of_unknown_nvlinks(const struct gputopo_topology *topology);

#endif
