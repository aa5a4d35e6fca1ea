/* SPDX-License-Identifier: Apache-2.0 */
/* Errors, warnings, limits and sets of ids. <gputopo.h> states the rules that all headers share. */
#ifndef GPUTOPO_BASE_H
#define GPUTOPO_BASE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Build the static library with -DGPUTOPO_HIDE_API, and a shared object that contains it exports
 * none of its functions.
 */
#ifdef GPUTOPO_HIDE_API
#define GPUTOPO_VISIBILITY_ __attribute__((visibility("hidden")))
#else
#define GPUTOPO_VISIBILITY_ __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
#define GPUTOPO_API extern "C" GPUTOPO_VISIBILITY_
#else
#define GPUTOPO_API GPUTOPO_VISIBILITY_
#endif

/* Input that exceeds one of these limits is refused with -E2BIG. Later versions may raise them. */
#define GPUTOPO_MAX_CPUS 65536
#define GPUTOPO_MAX_NODES 4096
#define GPUTOPO_MAX_GPUS 1024
#define GPUTOPO_MAX_PCI_FUNCTIONS 32768
#define GPUTOPO_MAX_RANKS 65536
#define GPUTOPO_MAX_FILE_SIZE ((size_t)64 << 20)

/* The version of these headers. */
#define GPUTOPO_VERSION_MAJOR 2
#define GPUTOPO_VERSION_MINOR 0
#define GPUTOPO_VERSION_PATCH 0

/* Returns the version of the library in use, such as "2.0.0". It cannot fail. */
GPUTOPO_API const char *gputopo_version(void);

/* Why a call failed. A function that takes one fills it when it fails, and accepts NULL. */
struct gputopo_error {
	int code; /* the negative errno that the call returned */
	char message[508];
};

/* Why a fact is missing, or why a decision changed. The library allocates these. */
struct gputopo_warning {
	const char *code; /* stable, such as "numa-unknown" */
	const char *message;
	bool blames_default; /* only a default has caused it, so the option "strict" lets it pass */
};

/*
 * A set of CPU or node ids, which never changes. NULL stands for an unknown set. Every function
 * that reads a set accepts NULL, and finds no id in it.
 */
struct gputopo_set;

/*
 * Makes a set from a Linux list such as "0-7,32-39", or "0-15:2" for every second id. The text ""
 * gives the empty set, and spaces may stand around the commas. Fails with -EINVAL, or -E2BIG.
 */
GPUTOPO_API int gputopo_set_parse(const char *list, struct gputopo_set **set);

/* Makes a set of ids in any order. Fails with -EINVAL for a negative one, or -E2BIG. */
GPUTOPO_API int gputopo_set_from_ids(const int *ids, size_t count, struct gputopo_set **set);

/* Make a set of the ids in both sets, in either, or in `a` but not `b`. NULL gives -ENODATA. */
GPUTOPO_API int gputopo_set_and(const struct gputopo_set *a, const struct gputopo_set *b,
				struct gputopo_set **result);
GPUTOPO_API int gputopo_set_or(const struct gputopo_set *a, const struct gputopo_set *b,
			       struct gputopo_set **result);
GPUTOPO_API int gputopo_set_minus(const struct gputopo_set *a, const struct gputopo_set *b,
				  struct gputopo_set **result);

/* Frees a set that a function made for you. Those that a topology or a plan holds are not yours. */
GPUTOPO_API void gputopo_set_free(struct gputopo_set *set);

/* Returns the set as a Linux list, which lives as long as the set. Returns NULL for NULL. */
GPUTOPO_API const char *gputopo_set_text(const struct gputopo_set *set);

/* Returns the number of ids in the set, or -ENODATA for NULL. */
GPUTOPO_API int gputopo_set_count(const struct gputopo_set *set);

/* Returns the lowest id above `previous`, or -1 if there is none. Pass -1 to get the first id. */
GPUTOPO_API int gputopo_set_next(const struct gputopo_set *set, int previous);

/* Returns whether `id` is in the set. */
GPUTOPO_API bool gputopo_set_contains(const struct gputopo_set *set, int id);

/* Returns the number of ids that are in both sets. That is 0 if either is NULL. */
GPUTOPO_API int gputopo_set_overlap(const struct gputopo_set *a, const struct gputopo_set *b);

/* Returns whether every id of `part` is in `whole`. Returns false if either is NULL. */
GPUTOPO_API bool gputopo_set_includes(const struct gputopo_set *whole,
				      const struct gputopo_set *part);

/* Declares `id`, and runs the next statement for each id of the set, in ascending order. */
#define gputopo_set_for_each(id, set) \
	for (int id = gputopo_set_next((set), -1); (id) >= 0; (id) = gputopo_set_next((set), (id)))

#endif
