/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo diff */
#include "commands/commands.h"
#include "health/health.h"

/* Nobody needs the names of hundreds of ordinary machines. */
#define MOST_NAMED_OF_LARGEST 8

/* Frees the topology, since hundreds would not fit in memory. NULL if it cannot be loaded. */
static struct description *describe_source(const struct arguments *arguments, const char *source,
					   struct gputopo_error *error)
{
	struct gputopo_topology *topology = load_to_compare(arguments, source, error);

	if (!topology)
		return NULL;

	struct description *description = describe(topology, false);
	gputopo_free(topology);
	return description;
}

/* Adds them to a JSON object, or else prints them under the titles `a` and `b`. */
static void tell_of(struct list differences, struct json_t *parent, const char *a, const char *b)
{
	struct json_t *array = parent ? doc_array(parent, "differences") : NULL;
	struct list table = { 0 };

	list_for_each(const struct difference *, difference, &differences) {
		if (parent) {
			struct json_t *object = doc_object(array, NULL);

			doc_text(object, "subject", difference->subject);
			doc_text(object, "property", difference->property);
			doc_text(object, "a", difference->a);
			doc_text(object, "b", difference->b);
		} else {
			struct row *row = add_row(&table);

			add_cell(row, "SUBJECT", 0, difference->subject);
			add_cell(row, "PROPERTY", 0, difference->property);
			add_cell(row, a, 0, text_or(difference->a, "none"));
			add_cell(row, b, 0, text_or(difference->b, "none"));
		}
	}
	table_print(&table);
}

static struct description *describe_side(const struct arguments *arguments, const char *source)
{
	struct gputopo_error error;
	struct description *description = describe_source(arguments, source, &error);

	if (!description)
		fail(EXIT_FAILED, "%s", error.message);
	return description;
}

static int diff_two(const struct arguments *arguments)
{
	const char *second = arguments->operands[1] ? arguments->operands[1] : arguments->from;
	const struct description *a = describe_side(arguments, arguments->operands[0]);
	const struct description *b = describe_side(arguments, second);
	struct list differences = find_differences(a, b);

	tell_of(differences, arguments->json, "A", "B");
	return differences.count ? EXIT_FAILED : EXIT_DONE;
}

static void print_sources_of(const struct list *sources, size_t most)
{
	for (size_t i = 0; i < sources->count && i < most; i++)
		printf("  %s\n", (const char *)sources->items[i]);
	if (sources->count > most)
		printf("  and %zu more\n", sources->count - most);
}

/* Without a JSON object to add to, it prints. */
static void describe_group(const struct list *groups, size_t index, struct json_t *object)
{
	const struct group *largest = groups->items[0];
	const struct group *group = groups->items[index];

	if (object) {
		doc_texts(object, "sources", group->sources);
	} else {
		printf("%sGroup %zu, %s:\n", index ? "\n" : "", index + 1,
		       count_text((int64_t)group->sources.count, "machine"));
		print_sources_of(&group->sources, index == 0 ? MOST_NAMED_OF_LARGEST : SIZE_MAX);
	}
	tell_of(find_differences(largest->description, group->description), object, "GROUP 1",
		format("GROUP %zu", index + 1));
}

static int diff_many(const struct arguments *arguments)
{
	struct list members = { 0 };
	struct list unreadable = { 0 };

	for (char **source = arguments->operands; *source; source++) {
		struct gputopo_error error;
		struct description *description = describe_source(arguments, *source, &error);

		if (description) {
			push(&members,
			     NEW(struct member, printable(*source), .description = description));
		} else {
			report_warning("source-unreadable", "%s", error.message);
			push(&unreadable, printable(*source));
		}
	}

	struct list groups = sort_into_groups(&members);
	struct json_t *doc = arguments->json;
	struct json_t *array = doc ? doc_array(doc, "groups") : NULL;
	for (size_t i = 0; i < groups.count; i++)
		describe_group(&groups, i, doc ? doc_object(array, NULL) : NULL);
	if (doc) {
		doc_texts(doc, "unreadable", unreadable);
	} else if (unreadable.count) {
		puts(groups.count ? "\nUnreadable:" : "Unreadable:");
		print_sources_of(&unreadable, SIZE_MAX);
	}
	return groups.count == 1 && unreadable.count == 0 ? EXIT_DONE : EXIT_FAILED;
}

static int diff(const struct arguments *arguments)
{
	if (arguments->operands[1] && arguments->from)
		fail_usage(arguments, "--from stands for B, so give one or the other");
	return arguments->operand_count > 2 ? diff_many(arguments) : diff_two(arguments);
}

const struct command diff_command = {
	.name = "diff",
	.operands = "A [B [C...]]",
	.least_operands = 1,
	.most_operands = SIZE_MAX,
	.summary = "Compare two machines, or sort many into groups; B is this one by default",
	.run = diff,
};
