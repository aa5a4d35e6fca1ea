/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo-runc: an OCI runtime that places a container, and then executes the real runtime. */
#ifndef OCI_OCI_H
#define OCI_OCI_H

#include "common.h"

#include <gputopo.h>
#include <gputopo/place.h>
#include <gputopo/settings.h>
#include <jansson.h>
#include <syslog.h>

/* command.c: the engine's command line */

struct command {
	const char *id; /* NULL unless it creates a container, or executes a program in one */
	bool is_exec;
	const char *bundle;
	const char *root;    /* of the runtime's state, or NULL */
	const char *process; /* the file that describes the process of an exec, or NULL */
	bool uses_systemd;
};

struct command read_command(int argc, char **argv);

/* runtime.c: the real runtime */

/* `setting` may be NULL. It ends the program if there is no such runtime. */
void find_runtime(const char *setting, char path[PATH_MAX]);

/* Asks the runtime for the folder of a running container's bundle. */
const char *find_bundle(const char *runtime, const struct command *command);

/* json.c: reading JSON, and changing one value in its text */

/* Numbers are read as reals, since limits go up to 2^64 - 1 and jansson's integers do not. */
#define JSON_READING (JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES)

/* The value at a path such as "linux.devices", or NULL. */
json_t *value_at(json_t *root, const char *path);

/*
 * Returns a copy of valid JSON text that has this JSON at that path, or NULL if the path leads
 * through something that is no object. Every other byte stays as it is.
 */
const char *with_value(const char *text, const char *path, const char *value);

/* The items of the array at a path, or the keys of the object there. */
struct list items_at(json_t *root, const char *path);
struct list keys_at(json_t *root, const char *path);

/* The value of the last variable of that name in an array of "NAME=VALUE", or NULL. */
const char *variable_in(const json_t *environment, const char *name);

/* container.c: what config.json says */

/* Its value is the cpuset that the wrapper gave. `gputopo run` looks for it too. */
#define CPUSET_VARIABLE "GPUTOPO_CPUSET"

struct container {
	const char *exemption; /* why it is to be left alone, or NULL */
	enum gputopo_vendor vendor;
	struct list gpus;  /* names for gputopo_gpu_find(), NVML's indexes, or "all" */
	double asked_cpus; /* by its quota or its weight */
	const char *cgroup;
	const char *given_cpus; /* by an earlier call of the wrapper, or NULL */
};

struct container read_container(json_t *config);

/* cgroup.c: the cpuset around a container */

struct cpuset {
	const char *cpus;  /* NULL if unknown */
	const char *nodes; /* the same */
	bool can_be_narrowed;
};

struct cpuset cpuset_around(const char *cgroup, bool uses_systemd);

/* place.c */

/* Changes the container's files, and gives this process the container's memory policy. */
void place(const struct command *command, const char *runtime,
	   struct gputopo_plan_options *options);

/* file.c */

/* The path of one of the machine's own files, which GPUTOPO_SYSROOT may move. */
const char *sysroot(void);

/* Returns the text of a regular file, or NULL with errno set. */
char *read_file(const char *path);

/* The file keeps its owner and mode. It has either its old text or the new one at any time. */
void replace_file(const char *path, const char *text);

/* log.c */

extern const char *logged_container;
void log_line(int priority, const char *form, ...) PRINTF_LIKE(2, 3);

/* These are for the child that places the container, which they end if need be. */
#define LEAVE_ALONE(priority, ...) (log_line((priority), "left alone: " __VA_ARGS__), _exit(0))

/* format() writes here, and ends the child if any allocation here has failed. */
extern struct arena child_arena;
char *format(const char *form, ...) PRINTF_LIKE(1, 2);

#endif
