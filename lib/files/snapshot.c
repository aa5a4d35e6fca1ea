/* SPDX-License-Identifier: Apache-2.0 */
#include "files/files.h"

/* Above an archive's limits, with room for the directories that its paths imply. */
#define MOST_BYTES ((size_t)768 << 20)

#define FIRST_SLOT_COUNT 2048

/* It is a hash table because tsearch() took a quarter of the time of loading a capture. */
struct gputopo_snapshot {
	struct arena arena;
	struct list entries;
	struct member top;
	struct member **slots;
	size_t slot_count; /* a power of two */
	size_t bytes;
};

/* It starts from an address, so that an archive cannot know which paths would collide. */
static size_t hash_of(const struct gputopo_snapshot *snapshot, const char *path, size_t length)
{
	uint64_t hash = (uintptr_t)snapshot;

	for (size_t done = 0; done < length; done += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, path + done, MIN(sizeof(word), length - done));
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return (size_t)(hash * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* The slot of the entry with that path, or else the free one where it belongs. */
static struct member **slot_of(const struct gputopo_snapshot *snapshot, size_t hash,
			       const char *path, size_t length)
{
	for (size_t at = hash;; at++) {
		struct member **slot = &snapshot->slots[at & (snapshot->slot_count - 1)];
		const struct member *entry = *slot;

		if (!entry ||
		    (entry->hash == hash && strncmp(entry->public.path, path, length) == 0 &&
		     !entry->public.path[length]))
			return slot;
	}
}

/* The entry at the first `length` bytes of a clean path, or NULL. */
static struct member *find(const struct gputopo_snapshot *snapshot, const char *path, size_t length)
{
	if (length == 0)
		return (struct member *)&snapshot->top;
	if (!snapshot->slots)
		return NULL;
	return *slot_of(snapshot, hash_of(snapshot, path, length), path, length);
}

/* Keeps half of the slots free, so that searches are short. */
static bool make_room(struct gputopo_snapshot *snapshot)
{
	size_t count = MAX(4 * snapshot->slot_count, FIRST_SLOT_COUNT);

	if (2 * snapshot->entries.count < snapshot->slot_count)
		return true;

	struct member **slots = gputopo__alloc(&snapshot->arena, count, sizeof(struct member *));
	if (!slots)
		return false;
	snapshot->slots = slots;
	snapshot->slot_count = count;
	list_for_each(struct member *, entry, &snapshot->entries)
		*slot_of(snapshot, entry->hash, entry->public.path, strlen(entry->public.path)) =
			entry;
	return true;
}

static struct member *add_directory(struct gputopo_snapshot *snapshot, struct member *parent,
				    const char *path, size_t length)
{
	struct member *entry = gputopo__alloc(&snapshot->arena, 1, sizeof(*entry) + length + 1);

	if (!entry || !make_room(snapshot) ||
	    !gputopo__list_add(&snapshot->arena, &snapshot->entries, entry))
		return NULL;

	const char *copy = memcpy(entry + 1, path, length);
	entry->public =
		(struct gputopo_entry){ .path = copy, .kind = GPUTOPO_ENTRY_DIRECTORY, .data = "" };
	entry->hash = hash_of(snapshot, path, length);
	*slot_of(snapshot, entry->hash, path, length) = entry;
	entry->next_sibling = parent->first_child;
	parent->first_child = entry;
	snapshot->bytes += sizeof(*entry) + length;
	return entry;
}

/* Drops "." and needless slashes. */
static int normalize(const char *path, char clean[PATH_MAX])
{
	size_t used = 0;

	for (size_t length; *path; path += length + (path[length] == '/')) {
		length = (size_t)(strchrnul(path, '/') - path);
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
static int find_or_make(struct gputopo_snapshot *snapshot, const char *path, struct member **found)
{
	size_t length = strlen(path);
	struct member *entry;

	/* An entry's directory nearly always exists, so the search goes upwards. */
	while (length && !(entry = find(snapshot, path, length))) {
		const char *slash = memrchr(path, '/', length);

		length = slash ? (size_t)(slash - path) : 0;
	}
	if (length == 0)
		entry = &snapshot->top;
	while (path[length]) {
		if (entry->public.kind != GPUTOPO_ENTRY_DIRECTORY)
			return -ENOTDIR;
		if (snapshot->bytes > MOST_BYTES)
			return -E2BIG;
		length = (size_t)(strchrnul(path + length + 1, '/') - path);
		entry = add_directory(snapshot, entry, path, length);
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
		status = find_or_make(snapshot, clean, &entry);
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

void gputopo_snapshot_free(struct gputopo_snapshot *snapshot)
{
	if (!snapshot)
		return;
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
	return (const struct gputopo_entry *)find(snapshot, clean, strlen(clean));
}
