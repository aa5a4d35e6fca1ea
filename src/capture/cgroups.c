/* SPDX-License-Identifier: Apache-2.0 */
/* Replacing the names of a capture's cgroups. */
#include "capture/capture.h"

#include <fnmatch.h>
#include <string.h>

static struct list split_at(const char *text, const char *separator)
{
	struct list parts = { 0 };

	for (char *rest = format("%s", text); rest;)
		push(&parts, strsep(&rest, separator));
	return parts;
}

static bool is_file_like(const struct gputopo_entry *entry, const char *pattern)
{
	return entry->kind == GPUTOPO_ENTRY_FILE && fnmatch(pattern, entry->path, 0) == 0;
}

/* Each line of these files ends in a path, from its first slash. */
static bool lists_cgroups(const struct gputopo_entry *entry)
{
	return is_file_like(entry, "proc/*/cgroup") || is_file_like(entry, "proc/*/cpuset");
}

/* Counts from 1, and is 0 for a name that is not there. */
static size_t number_of(const struct list *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (strcmp(names->items[i], name) == 0)
			return i + 1;
	return 0;
}

/* The kernel's own names tell nothing, and the mount points of version 1 have them too. */
static bool is_personal(const char *name)
{
	static const char *const kept[] = { "", "..", "cpu", "cpuset", "cpu,cpuacct", "unified" };

	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		if (strcmp(name, kept[i]) == 0)
			return false;
	return true;
}

static void gather_names(struct list *names, const char *text)
{
	struct list lines = split_at(text, "\n");

	for (size_t line = 0; line < lines.count; line++) {
		struct list parts = split_at(lines.items[line], "/");

		for (size_t i = 1; i < parts.count; i++)
			if (is_personal(parts.items[i]) && !number_of(names, parts.items[i]))
				push(names, parts.items[i]);
	}
}

/* A capture keeps only the line of the cgroups' mount, which reads "SOURCE /FOLDER TYPE ...". */
static void gather_mount(struct list *mounts, const char *line)
{
	struct list words = split_at(line, " ");
	const char *folder = words.count > 1 ? words.items[1] : "";

	if (*folder == '/')
		push(mounts, format("%s/", folder + 1));
}

struct cgroup_names find_cgroup_names(const struct gputopo_snapshot *snapshot)
{
	struct cgroup_names cgroups = { 0 };

	push(&cgroups.mounts, "sys/fs/cgroup/");
	for (size_t i = 0; gputopo_snapshot_at(snapshot, i); i++) {
		const struct gputopo_entry *entry = gputopo_snapshot_at(snapshot, i);

		if (lists_cgroups(entry))
			gather_names(&cgroups.names, entry->data);
		else if (is_file_like(entry, "proc*/mounts"))
			gather_mount(&cgroups.mounts, entry->data);
	}
	return cgroups;
}

static const char *rename_folders(const struct list *names, const char *path, bool ends_in_file)
{
	struct list parts = split_at(path, "/");
	size_t folder_count = ends_in_file ? parts.count - 1 : parts.count;

	for (size_t i = 0; i < folder_count; i++) {
		size_t number = number_of(names, parts.items[i]);

		if (number)
			parts.items[i] = format("group%zu", number);
	}
	return join(&parts, "/");
}

const char *rename_cgroups_in_path(const struct cgroup_names *cgroups,
				   const struct gputopo_entry *entry)
{
	bool is_file = entry->kind == GPUTOPO_ENTRY_FILE;

	for (size_t i = 0; i < cgroups->mounts.count; i++) {
		const char *mount = cgroups->mounts.items[i];
		size_t length = strlen(mount);

		if (strncmp(entry->path, mount, length) == 0)
			return format(
				"%s%s", mount,
				rename_folders(&cgroups->names, entry->path + length, is_file));
	}
	return entry->path;
}

const char *rename_cgroups_in_data(const struct cgroup_names *cgroups,
				   const struct gputopo_entry *entry)
{
	if (!lists_cgroups(entry))
		return entry->data;

	struct list lines = split_at(entry->data, "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];
		int start = (int)strcspn(line, "/");

		lines.items[i] = format("%.*s%s", start, line,
					rename_folders(&cgroups->names, line + start, false));
	}
	return join(&lines, "\n");
}
