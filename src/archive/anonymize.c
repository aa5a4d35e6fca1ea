/* SPDX-License-Identifier: Apache-2.0 */
/* Replacing what identifies a machine, the same way in names, links and contents. */
#include "archive/archive.h"
#include "support/report.h"

#include <regex.h>
#include <string.h>
#include <strings.h>

#define HEX(count) "[0-9a-fA-F]{" #count "}"

/* The second group of each pattern is replaced. A '#' in the stand-in takes the value's number. */
static const struct {
	const char *pattern;
	const char *stand_in;
} rules[] = {
	{ "()(" HEX(8) "([-_]" HEX(4) "){3}[-_]" HEX(12) ")",
	  "########-0000-4000-8000-000000000000" },
	/* Containers, in cgroup paths */
	{ "([-/])(" HEX(64) ")", "########" },
	/* Interfaces that are named after their address */
	{ "(enx|wlx)(" HEX(12) ")", "0200########" },
	/* A driver that was built on the machine names it. */
	{ "(\\([^ ()]*@)([^ ()]+)", "anonymous" },
	{ "(^Serial[ \t]*: *)(.+)", "########" },
	/* In NCCL XML given as hints */
	{ "(guid *= *.0x|host_hash *= *.0x)(0*[1-9a-fA-F][0-9a-fA-F]*)", "########" },
	{ "(^host: )(.+)", "anonymous" },
};

struct anonymizer {
	regex_t patterns[ARRAY_SIZE(rules)];
	struct vector seen;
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
	char *text = format("%s", rules[rule].stand_in), *digits = strchr(text, '#');

	if (digits)
		memcpy(digits, format("%08zx", number_of(anonymizer, value)), 8);
	return text;
}

static const char *scrub(struct anonymizer *anonymizer, const char *text)
{
	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++) {
		struct vector parts = { 0 };
		regmatch_t match[3];

		while (regexec(&anonymizer->patterns[rule], text, ARRAY_SIZE(match), match,
			       parts.count ? REG_NOTBOL : 0) == 0) {
			push(&parts, format("%.*s", match[2].rm_so, text));
			push(&parts, stand_in(anonymizer, rule,
					      format("%.*s", match[2].rm_eo - match[2].rm_so,
						     text + match[2].rm_so)));
			text += match[2].rm_eo;
		}
		if (parts.count) {
			push(&parts, text);
			text = join(&parts, "");
		}
	}
	return text;
}

struct gputopo_snapshot *anonymize(const struct gputopo_snapshot *snapshot)
{
	struct gputopo_snapshot *copy = new_snapshot();
	struct anonymizer anonymizer = { 0 };

	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++)
		if (regcomp(&anonymizer.patterns[rule], rules[rule].pattern,
			    REG_EXTENDED | REG_NEWLINE) != 0)
			fail_for_memory();
	for (size_t i = 0; i < gputopo_snapshot_count(snapshot); i++) {
		const struct gputopo_entry *entry = gputopo_snapshot_at(snapshot, i);
		const char *data = scrub(&anonymizer, entry->data);

		check_memory(gputopo_snapshot_add(
			copy, scrub(&anonymizer, entry->path), entry->kind, data,
			data == entry->data ? entry->size : strlen(data)));
	}
	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++)
		regfree(&anonymizer.patterns[rule]);
	return copy;
}
