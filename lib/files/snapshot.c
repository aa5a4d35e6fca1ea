/* SPDX-License-Identifier: Apache-2.0 */
#include "files/files.h"

#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Above an archive's limits, with room for the directories that its paths imply. */
#define MOST_BYTES ((size_t)768 << 20)

struct member {
	struct gputopo_entry public;
	struct member *first_child;
	struct member *next_sibling;
};

struct gputopo_snapshot {
	struct arena arena;
	struct list entries;
	struct member top;
	void *by_path; /* a tsearch() tree */
	size_t bytes;
};

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct gputopo_entry *)a)->path,
		      ((const struct gputopo_entry *)b)->path);
}

static struct member *find(const struct gputopo_snapshot *snapshot, const char *path)
{
	struct gputopo_entry key = { .path = path };
	struct member **slot = tfind(&key, &snapshot->by_path, compare_paths);

	return slot ? *slot : NULL;
}

static struct member *add_directory(struct gputopo_snapshot *snapshot, struct member *parent,
				    const char *path)
{
	struct member *entry = gputopo__alloc(&snapshot->arena, 1, sizeof(*entry));
	const char *copy = gputopo__copy(&snapshot->arena, path, strlen(path));

	if (!entry || !copy)
		return NULL;
	entry->public =
		(struct gputopo_entry){ .path = copy, .kind = GPUTOPO_ENTRY_DIRECTORY, .data = "" };
	if (!tsearch(entry, &snapshot->by_path, compare_paths))
		return NULL;
	if (!gputopo__list_add(&snapshot->arena, &snapshot->entries, entry)) {
		tdelete(entry, &snapshot->by_path, compare_paths);
		return NULL;
	}
	entry->next_sibling = parent->first_child;
	parent->first_child = entry;
	snapshot->bytes += sizeof(*entry) + strlen(path);
	return entry;
}

/* Drops "." and needless slashes. */
static int normalize(const char *path, char clean[PATH_MAX])
{
	size_t used = 0;

	for (size_t length; *path; path += length + (path[length] == '/')) {
		length = strcspn(path, "/");
		if (length == 0 || (length == 1 && *path == '.'))
			continue;
		if (length == 2 && strncmp(path, "..", 2) == 0)
			return -EINVAL;
		if (used + length + 2 > PATH_MAX)
			return -ENAMETOOLONG;
		if (used)
			clean[used++] = '/';
		memcpy(clean + used, path, length);
		used += length;
	}
	clean[used] = '\0';
	return 0;
}

/* Finds the entry at a clean path, making it and all above it as directories where missing. */
static int find_or_add(struct gputopo_snapshot *snapshot, char *path, struct member **found)
{
	struct member *entry = &snapshot->top;

	for (char *end = path; *end;) {
		struct member *parent = entry;

		if (parent->public.kind != GPUTOPO_ENTRY_DIRECTORY)
			return -ENOTDIR;
		if (snapshot->bytes > MOST_BYTES)
			return -E2BIG;
		end = strchrnul(end + 1, '/');

		char separator = *end;
		*end = '\0';
		entry = find(snapshot, path);
		if (!entry)
			entry = add_directory(snapshot, parent, path);
		*end = separator;
		if (!entry)
			return -ENOMEM;
	}
	*found = entry;
	return 0;
}

int gputopo_snapshot_add(struct gputopo_snapshot *snapshot, const char *path,
			 enum gputopo_entry_kind kind, const void *data, size_t size)
{
	char clean[PATH_MAX];
	struct member *entry = &snapshot->top;

	if ((unsigned int)kind > GPUTOPO_ENTRY_LINK)
		return -EINVAL;
	if (size > MOST_BYTES)
		return -E2BIG;
	int status = normalize(path, clean);
	if (status == 0)
		status = find_or_add(snapshot, clean, &entry);
	if (status < 0)
		return status;
	if (kind == GPUTOPO_ENTRY_DIRECTORY)
		size = 0;
	else if (entry->first_child || entry == &snapshot->top)
		return -ENOTDIR;

	const char *copy = gputopo__copy(&snapshot->arena, data, size);
	if (!copy)
		return -ENOMEM;
	entry->public = (struct gputopo_entry){ entry->public.path, kind, copy, size };
	snapshot->bytes += size;
	return 0;
}

int gputopo_snapshot_new(struct gputopo_snapshot **snapshot)
{
	struct gputopo_snapshot *made = calloc(1, sizeof(*made));

	if (!made)
		return -ENOMEM;
	made->top.public =
		(struct gputopo_entry){ .path = "", .kind = GPUTOPO_ENTRY_DIRECTORY, .data = "" };
	*snapshot = made;
	return 0;
}

static void leave_to_arena(void *entry)
{
	(void)entry;
}

void gputopo_snapshot_free(struct gputopo_snapshot *snapshot)
{
	if (!snapshot)
		return;
	tdestroy(snapshot->by_path, leave_to_arena);
	gputopo__arena_free(&snapshot->arena);
	free(snapshot);
}

const struct gputopo_entry *gputopo_snapshot_at(const struct gputopo_snapshot *snapshot,
						size_t index)
{
	return gputopo__list_at(&snapshot->entries, index);
}

const struct gputopo_entry *gputopo_snapshot_find(const struct gputopo_snapshot *snapshot,
						  const char *path)
{
	char clean[PATH_MAX];

	if (normalize(path, clean) < 0)
		return NULL;
	return *clean ? (const struct gputopo_entry *)find(snapshot, clean) : &snapshot->top.public;
}

const struct gputopo_entry *gputopo__entry_first_child(const struct gputopo_entry *directory)
{
	return (const struct gputopo_entry *)((const struct member *)directory)->first_child;
}

const struct gputopo_entry *gputopo__entry_next_sibling(const struct gputopo_entry *entry)
{
	return (const struct gputopo_entry *)((const struct member *)entry)->next_sibling;
}
