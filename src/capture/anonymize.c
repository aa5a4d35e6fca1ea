/* SPDX-License-Identifier: Apache-2.0 */
/* Replacing what identifies a machine, the same way in names, links and contents. */
#include "capture/capture.h"

#include <fnmatch.h>
#include <net/if.h>
#include <regex.h>

/* The names of cgroups tell of users, jobs and containers. */
struct cgroup_names {
	struct list names;  /* the nth becomes "group" and n */
	struct list mounts; /* where their folders are, without the first slash */
};

static bool is_file_like(const struct gputopo_entry *entry, const char *pattern)
{
	return entry->kind == GPUTOPO_ENTRY_FILE && fnmatch(pattern, entry->path, 0) == 0;
}

/* Each line of these files ends in a path, from its first slash. */
static bool lists_cgroups(const struct gputopo_entry *entry)
{
	return is_file_like(entry, "proc/*/cgroup") || is_file_like(entry, "proc/*/cpuset");
}

static void gather_names(struct list *names, const char *text)
{
	/* The kernel's own names tell nothing, and the mount points of version 1 have them too. */
	static const char *own[] = { "", "..", "cpu", "cpuset", "cpu,cpuacct", "unified" };
	const struct list kept = { (void **)own, .count = ARRAY_SIZE(own) };
	struct list lines = split(text, "\n");

	for (size_t line = 0; line < lines.count; line++) {
		struct list parts = split(lines.items[line], "/");

		for (size_t i = 1; i < parts.count; i++)
			if (!place_in(&kept, parts.items[i]) && !place_in(names, parts.items[i]))
				push(names, parts.items[i]);
	}
}

/* A capture keeps only the line of the cgroups' mount, which reads "SOURCE /FOLDER TYPE ...". */
static void gather_mount(struct list *mounts, const char *line)
{
	struct list words = split(line, " ");
	const char *folder = words.count > 1 ? words.items[1] : "";

	if (*folder == '/')
		push(mounts, format("%s/", folder + 1));
}

static struct cgroup_names find_cgroup_names(const struct gputopo_snapshot *snapshot)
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
	struct list parts = split(path, "/");
	size_t folder_count = ends_in_file ? parts.count - 1 : parts.count;

	for (size_t i = 0; i < folder_count; i++) {
		size_t number = place_in(names, parts.items[i]);

		if (number)
			parts.items[i] = format("group%zu", number);
	}
	return join(parts, "/");
}

/*
 * An entry's path and content, with those names replaced.
 * Each returns the same pointer if it is about no cgroup.
 */
static const char *rename_cgroups_in_path(const struct cgroup_names *cgroups,
					  const struct gputopo_entry *entry)
{
	bool is_file = entry->kind == GPUTOPO_ENTRY_FILE;

	list_for_each(const char *, mount, &cgroups->mounts) {
		size_t length = strlen(mount);

		if (gputopo__after(entry->path, mount))
			return format(
				"%s%s", mount,
				rename_folders(&cgroups->names, entry->path + length, is_file));
	}
	return entry->path;
}

static const char *rename_cgroups_in_data(const struct cgroup_names *cgroups,
					  const struct gputopo_entry *entry)
{
	if (!lists_cgroups(entry))
		return entry->data;

	struct list lines = split(entry->data, "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];
		int start = (int)strcspn(line, "/");

		lines.items[i] = format("%.*s%s", start, line,
					rename_folders(&cgroups->names, line + start, false));
	}
	return join(lines, "\n");
}

#define VIRTUAL_NET "sys/devices/virtual/net"
#define GROUP_COUNT 3
#define HEX(count) "[0-9a-fA-F]{" #count "}"

/*
 * The second group of each pattern is replaced. In the stand-in, eight '#' take the value's number
 * in hexadecimal, and eight '%' take it in decimal.
 */
static const struct {
	const char *pattern;
	const char *stand_in;
} rules[] = {
	{ "()(" HEX(8) "([-_]" HEX(4) "){3}[-_]" HEX(12) ")",
	  "########-0000-4000-8000-000000000000" },
	/*
	 * AMD's GPUs and their hives, in KFD's files and in hwloc XML.
	 * Zero means that there is none.
	 */
	{ "(^unique_id |^hive_id )([1-9][0-9]*)", "1%%%%%%%%" },
	{ "(\"AMDUUID\" value=\")([^\"]+)", "########" },
	/* Containers */
	{ "([-/])(" HEX(64) ")", "########" },
	/* NICs that are named after their GUID or their address */
	{ "([a-z]x|[g-wyz_-])(" HEX(16) ")", "02000000########" },
	{ "(enx|wlx|ibx)(" HEX(12) ")([^0-9a-fA-F]|$)", "0200########" },
	/* The driver's version names the user and the host that built it. */
	{ "(\\()([^ ()]*@[^ ()]+)", "anonymous" },
	{ "(^Serial[ \t]*: *)(.+)", "########" },
	/* In NCCL XML given as hints */
	{ "(guid=\"0x|host_hash=\"0x)(0*[1-9a-fA-F][0-9a-fA-F]*)", "########" },
	{ "(^host: |name=\"HostName\" value=\")([^\"]+)", "anonymous" },
	/* A driver's error may name a library in somebody's folder. */
	{ "(^message: )(.*/)[^/ ]*(: |\\.so)", "" },
};

struct anonymizer {
	regex_t patterns[ARRAY_SIZE(rules)];
	struct list seen;
	struct cgroup_names cgroups;
};

static const char *stand_in(struct anonymizer *anonymizer, size_t rule, const char *value)
{
	char *text = format("%s", rules[rule].stand_in);
	char *digits = strpbrk(text, "#%");

	if (digits) {
		if (!place_in(&anonymizer->seen, lower_case(value)))
			push(&anonymizer->seen, lower_case(value));

		size_t number = place_in(&anonymizer->seen, lower_case(value));
		memcpy(digits, *digits == '#' ? format("%08zx", number) : format("%08zu", number),
		       8);
	}
	return text;
}

static void compile(struct anonymizer *anonymizer, size_t rule)
{
	if (regcomp(&anonymizer->patterns[rule], rules[rule].pattern, REG_EXTENDED | REG_NEWLINE))
		fail_for_memory();
}

/*
 * glibc reports a failed allocation as "no match", and only errno tells. malloc() may also set that
 * while it succeeds in another way, so there is a second try. A failure spoils the compiled
 * pattern.
 */
static bool find_match(struct anonymizer *anonymizer, size_t rule, const char *text,
		       regmatch_t groups[GROUP_COUNT], int flags)
{
	for (int tries = 0; tries < 2; tries++) {
		errno = 0;

		int result = regexec(&anonymizer->patterns[rule], text, GROUP_COUNT, groups, flags);
		if (errno != ENOMEM && (result == 0 || result == REG_NOMATCH))
			return result == 0;
		regfree(&anonymizer->patterns[rule]);
		compile(anonymizer, rule);
	}
	fail_for_memory();
}

static const char *apply_rule(struct anonymizer *anonymizer, size_t rule, const char *text)
{
	struct list parts = { 0 };
	regmatch_t groups[GROUP_COUNT];
	const regmatch_t *secret = &groups[2];
	int flags = 0;

	while (find_match(anonymizer, rule, text, groups, flags)) {
		const char *value =
			format("%.*s", secret->rm_eo - secret->rm_so, text + secret->rm_so);

		push(&parts, format("%.*s", secret->rm_so, text));
		push(&parts, stand_in(anonymizer, rule, value));
		text += secret->rm_eo;
		flags = REG_NOTBOL;
	}
	if (parts.count == 0)
		return text;
	push(&parts, text);
	return join(parts, "");
}

static const char *scrub(struct anonymizer *anonymizer, const char *text)
{
	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++)
		text = apply_rule(anonymizer, rule, text);
	return text;
}

/* People and containers name their tunnels and bridges. Of such interfaces, only bonds matter. */
static bool is_needless_interface(const struct gputopo_snapshot *snapshot, const char *path)
{
	char name[IF_NAMESIZE];

	if (sscanf(path, "sys/class/net/%15[^/]", name) != 1 &&
	    sscanf(path, VIRTUAL_NET "/%15[^/]", name) != 1)
		return false;
	return gputopo_snapshot_find(snapshot, format(VIRTUAL_NET "/%s", name)) &&
	       !gputopo_snapshot_find(snapshot, format(VIRTUAL_NET "/%s/bonding", name));
}

/* All that a load reads is text. So whatever follows a NUL, where no pattern looks, is left out. */
static void copy_entry(struct anonymizer *anonymizer, const struct gputopo_entry *entry,
		       struct gputopo_snapshot *copy)
{
	const char *path = scrub(anonymizer, rename_cgroups_in_path(&anonymizer->cgroups, entry));
	const char *data = scrub(anonymizer, rename_cgroups_in_data(&anonymizer->cgroups, entry));

	if (is_same(entry->path, "proc/sys/kernel/hostname"))
		data = "anonymous\n";
	check_memory(gputopo_snapshot_add(copy, path, entry->kind, data, strlen(data)));
}

struct gputopo_snapshot *anonymize(const struct gputopo_snapshot *snapshot)
{
	struct gputopo_snapshot *copy = new_snapshot();
	struct anonymizer anonymizer = { .cgroups = find_cgroup_names(snapshot) };

	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++)
		compile(&anonymizer, rule);
	for (size_t i = 0; gputopo_snapshot_at(snapshot, i); i++) {
		const struct gputopo_entry *entry = gputopo_snapshot_at(snapshot, i);

		if (!is_needless_interface(snapshot, entry->path))
			copy_entry(&anonymizer, entry, copy);
	}
	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++)
		regfree(&anonymizer.patterns[rule]);
	return copy;
}
