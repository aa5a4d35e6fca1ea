/* SPDX-License-Identifier: Apache-2.0 */
/* Replacing what identifies a machine, the same way in names, links and contents. */
#include "capture/capture.h"
#include "capture/comments.h"
#include "support/report.h"

#include <fnmatch.h>
#include <iconv.h>
#include <regex.h>
#include <string.h>
#include <strings.h>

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
	{ "(guid *= *.0x|host_hash *= *.0x)(0*[1-9a-fA-F][0-9a-fA-F]*)", "########" },
	{ "(^host: |name=\"HostName\" value=\")([^\"]+)", "anonymous" },
};

struct anonymizer {
	regex_t patterns[ARRAY_SIZE(rules)];
	struct vector seen;
	struct cgroup_names cgroups;
};

static size_t number_of(struct anonymizer *anonymizer, const char *value)
{
	for (size_t i = 0; i < anonymizer->seen.count; i++)
		if (strcasecmp(anonymizer->seen.items[i], value) == 0)
			return i + 1;
	push(&anonymizer->seen, value);
	return anonymizer->seen.count;
}

static const char *stand_in(struct anonymizer *anonymizer, size_t rule, const char *value)
{
	char *text = format("%s", rules[rule].stand_in);
	char *digits = strpbrk(text, "#%");

	if (digits) {
		size_t number = number_of(anonymizer, value);

		memcpy(digits, *digits == '#' ? format("%08zx", number) : format("%08zu", number),
		       8);
	}
	return text;
}

static const char *apply_rule(struct anonymizer *anonymizer, size_t rule, const char *text)
{
	struct vector parts = { 0 };
	regmatch_t groups[3];
	const regmatch_t *secret = &groups[2];
	int flags = 0;

	while (regexec(&anonymizer->patterns[rule], text, ARRAY_SIZE(groups), groups, flags) == 0) {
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
	return join(&parts, "");
}

static const char *scrub(struct anonymizer *anonymizer, const char *text)
{
	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++)
		text = apply_rule(anonymizer, rule, text);
	return text;
}

/* The patterns would see nothing of a file that was saved as UTF-16. */
static char *from_utf16(const struct gputopo_entry *entry)
{
	const char *data = entry->data;
	bool is_big_endian = data[0] == '\0' || data[0] == '\xfe';
	iconv_t converter = iconv_open("UTF-8", is_big_endian ? "UTF-16BE" : "UTF-16LE");
	char *in = (char *)data;
	size_t in_size = entry->size;
	size_t out_size = 2 * entry->size;
	char *text = allocate(out_size + 1, 1);
	char *out = text;

	if ((intptr_t)converter == -1 ||
	    iconv(converter, &in, &in_size, &out, &out_size) == (size_t)-1)
		fail(EXIT_FAILED, "cannot anonymize the hints (%s); save them as UTF-8",
		     strerror(errno));
	iconv_close(converter);

	/* Its declaration would still say UTF-16. */
	char *declaration = strstr(text, "<?xml ");
	char *end = declaration ? strstr(declaration, "?>") : NULL;
	return end ? end + strlen("?>") : text;
}

static const char *hints_without_comments(const struct gputopo_entry *entry)
{
	bool is_utf16 = strlen(entry->data) < entry->size;
	char *text = is_utf16 ? from_utf16(entry) : format("%s", entry->data);

	remove_xml_comments(text);
	return text;
}

/* The content after the changes that depend on which file it is. */
static const char *content_of(const struct anonymizer *anonymizer,
			      const struct gputopo_entry *entry)
{
	if (strcmp(entry->path, "proc/sys/kernel/hostname") == 0)
		return "anonymous\n";
	if (fnmatch("gputopo/*hints.xml", entry->path, 0) == 0)
		return hints_without_comments(entry);
	return rename_cgroups_in_data(&anonymizer->cgroups, entry);
}

static void copy_entry(struct anonymizer *anonymizer, const struct gputopo_entry *entry,
		       struct gputopo_snapshot *copy)
{
	const char *path = scrub(anonymizer, rename_cgroups_in_path(&anonymizer->cgroups, entry));
	const char *data = scrub(anonymizer, content_of(anonymizer, entry));

	/* A file that nothing has changed may be binary. */
	size_t size = data == entry->data ? entry->size : strlen(data);
	check_memory(gputopo_snapshot_add(copy, path, entry->kind, data, size));
}

struct gputopo_snapshot *anonymize(const struct gputopo_snapshot *snapshot)
{
	struct gputopo_snapshot *copy = new_snapshot();
	struct anonymizer anonymizer = { .cgroups = find_cgroup_names(snapshot) };

	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++)
		if (regcomp(&anonymizer.patterns[rule], rules[rule].pattern,
			    REG_EXTENDED | REG_NEWLINE) != 0)
			fail_for_memory();
	for (size_t i = 0; i < gputopo_snapshot_count(snapshot); i++)
		copy_entry(&anonymizer, gputopo_snapshot_at(snapshot, i), copy);
	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++)
		regfree(&anonymizer.patterns[rule]);
	return copy;
}
