/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What a run planned from and what it changed, so that a later one can start from there. The text
 * is words of KEY=VALUE. In a value, "%20" stands for a space and "%25" for "%".
 */
#include "job/job.h"

#include <string.h>

#define SPACE_CODE "%20"
#define PERCENT_CODE "%25"
#define CODE_LENGTH 3

static const char *encoded(struct arena *arena, const char *value)
{
	if (!strpbrk(value, " %"))
		return value;

	char *text = gputopo__alloc(arena, strlen(value) + 1, CODE_LENGTH);
	char *end = text;
	if (!text)
		return "";
	for (; *value; value++) {
		if (*value == ' ')
			end = stpcpy(end, SPACE_CODE);
		else if (*value == '%')
			end = stpcpy(end, PERCENT_CODE);
		else
			*end++ = *value;
	}
	return text;
}

static void decode(char *text)
{
	char *end = text;

	while (*text) {
		if (gputopo__after(text, SPACE_CODE)) {
			*end++ = ' ';
			text += CODE_LENGTH;
		} else if (gputopo__after(text, PERCENT_CODE)) {
			*end++ = '%';
			text += CODE_LENGTH;
		} else {
			*end++ = *text++;
		}
	}
	*end = '\0';
}

struct writer {
	struct arena *arena;
	struct list pieces;
};

/* A NULL value gives the key alone. */
static void add_word(struct writer *writer, const char *prefix, const char *key, const char *value)
{
	const char *pieces[] = { writer->pieces.count ? " " : NULL, prefix, key, value ? "=" : NULL,
				 value ? encoded(writer->arena, value) : NULL };

	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++)
		gputopo__list_add(writer->arena, &writer->pieces, pieces[i]);
}

static void add_if_known(struct writer *writer, const char *key, const char *value)
{
	if (value)
		add_word(writer, "", key, value);
}

static void add_option(struct writer *writer, enum option option, const struct setting *setting)
{
	const char *name = gputopo__options[option].public.name;

	if (setting->is_undone)
		add_word(writer, "--no-", name, NULL);
	else if (has_value(setting))
		add_word(writer, "--", name, gputopo__setting_text(writer->arena, option, setting));
}

const char *gputopo__record_text(struct arena *arena, const struct record *record)
{
	struct setting policy = { .number = (int)record->memory_policy };
	struct writer writer = { .arena = arena };
	const struct change *change;

	add_if_known(&writer, "rank", record->identity);
	add_if_known(&writer, "shown", record->shown);
	add_if_known(&writer, "mask", gputopo_set_text(record->mask));
	add_if_known(&writer, "job", gputopo_set_text(record->job_cpus));
	add_if_known(&writer, "cpus", gputopo_set_text(record->cpus));
	add_if_known(&writer, "devices", record->devices);
	add_if_known(&writer, "gpus", record->gpus);
	if (record->memory_nodes) {
		add_if_known(&writer, "policy", gputopo__setting_text(arena, OPTION_MEM, &policy));
		add_if_known(&writer, "nodes", gputopo_set_text(record->memory_nodes));
	}
	for (enum option option = 0; option < OPTION_COUNT; option++)
		if (gputopo__options[option].heir != NO_HEIR)
			add_option(&writer, option, &record->settings[option]);
	list_for_each(change, &record->changes) {
		add_word(&writer, "set:", change->name, change->value);
		if (change->old_value)
			add_word(&writer, "was:", change->name, change->old_value);
	}
	return gputopo__join(arena, &writer.pieces, "");
}

const struct change *gputopo__change_of(const struct record *record, const char *name)
{
	const struct change *change;

	if (!record)
		return NULL;
	list_for_each(change, &record->changes)
		if (strcmp(change->name, name) == 0)
			return change;
	return NULL;
}

struct parser {
	struct arena *arena;
	const struct environment *environment;
	struct record *record;
};

static const struct gputopo_set *set_from(struct arena *arena, const char *text)
{
	const struct gputopo_set *set = NULL;

	gputopo__set_parse_list(arena, text, &set);
	return gputopo__set_is_empty(set) ? NULL : set;
}

static void read_fact(struct parser *parser, const char *key, const char *value)
{
	struct record *record = parser->record;
	struct arena *arena = parser->arena;
	struct setting policy = { 0 };
	enum option option;

	if (strcmp(key, "rank") == 0) {
		record->identity = value;
	} else if (strcmp(key, "shown") == 0) {
		record->shown = value;
	} else if (strcmp(key, "mask") == 0) {
		record->mask = set_from(arena, value);
	} else if (strcmp(key, "job") == 0) {
		record->job_cpus = set_from(arena, value);
	} else if (strcmp(key, "cpus") == 0) {
		record->cpus = set_from(arena, value);
	} else if (strcmp(key, "devices") == 0) {
		record->devices = value;
	} else if (strcmp(key, "gpus") == 0) {
		record->gpus = value;
	} else if (strcmp(key, "nodes") == 0) {
		record->memory_nodes = set_from(arena, value);
	} else if (strcmp(key, "policy") == 0) {
		gputopo__read_option(arena, "mem", value, &option, &policy, NULL);
		record->memory_policy = (enum gputopo_memory_policy)policy.number;
	}
}

/* An option that this version does not know is passed over. */
static void read_option(struct parser *parser, const char *name, const char *value)
{
	struct setting setting;
	enum option option;

	if (gputopo__read_option(parser->arena, name, value, &option, &setting, NULL) < 0)
		return;
	setting.setter = SET_BY_EARLIER_RUN;
	if (gputopo__options[option].heir != NO_HEIR)
		parser->record->settings[option] = setting;
}

static bool are_same(const char *a, const char *b)
{
	if (!a || !b)
		return a == b;
	return strcmp(a, b) == 0;
}

/* A variable that has been changed since is the user's own again. */
static void read_change(struct parser *parser, const char *name, const char *value)
{
	if (!*name || !are_same(gputopo__variable(parser->environment, name), value))
		return;

	struct change *change =
		gputopo__list_new(parser->arena, &parser->record->changes, sizeof(*change));
	if (change)
		*change = (struct change){ .name = name, .value = value };
}

static void read_old_value(struct parser *parser, const char *name, const char *value)
{
	struct change *change;

	list_for_each(change, &parser->record->changes)
		if (strcmp(change->name, name) == 0)
			change->old_value = value;
}

static void read_word(struct parser *parser, char *word)
{
	char *value = word;
	const char *key = strsep(&value, "=");

	if (value)
		decode(value);
	if (gputopo__after(key, "set:"))
		read_change(parser, gputopo__after(key, "set:"), value);
	else if (gputopo__after(key, "was:"))
		read_old_value(parser, gputopo__after(key, "was:"), value);
	else if (gputopo__after(key, "--"))
		read_option(parser, gputopo__after(key, "--"), value);
	else if (value)
		read_fact(parser, key, value);
}

const struct record *gputopo__read_record(struct arena *arena,
					  const struct environment *environment)
{
	/* It can name files and set variables, so a set-uid program must not believe it. */
	const char *text = gputopo__path_variable(environment, RECORD_VARIABLE);
	struct parser parser = { .arena = arena, .environment = environment };
	char *word;

	/* Unsetting this one is how a user says that a rank is to be placed afresh. */
	if (!text || !gputopo__variable(environment, PLACED_VARIABLE))
		return NULL;
	parser.record = gputopo__alloc(arena, 1, sizeof(*parser.record));
	if (!parser.record)
		return NULL;

	struct list words = gputopo__split(arena, text, " ");
	list_for_each(word, &words)
		read_word(&parser, word);
	return parser.record;
}

static const char *value_after(const struct environment *environment, const struct list *variables,
			       const char *name)
{
	const struct gputopo_variable *variable;

	list_for_each(variable, variables)
		if (strcmp(variable->name, name) == 0)
			return variable->value;
	return gputopo__variable(environment, name);
}

const char *gputopo__device_choice(struct arena *arena, const struct vendor *vendor,
				   const struct environment *environment,
				   const struct list *variables)
{
	struct list values = { 0 };

	for (const char *const *name = vendor->variables; *name; name++) {
		const char *value = value_after(environment, variables, *name);

		gputopo__list_add(arena, &values,
				  value ? gputopo__format(arena, "%s=%s", *name, value) : *name);
	}
	return gputopo__join(arena, &values, ";");
}

bool gputopo__shows_the_same(struct arena *arena, const struct record *record,
			     const struct environment *environment)
{
	struct list variables = gputopo__split(arena, record->shown, ";");
	char *value;

	list_for_each(value, &variables) {
		const char *name = strsep(&value, "=");

		if (!are_same(gputopo__variable(environment, name), value))
			return false;
	}
	return variables.count > 0;
}

/* After --visible, an ordinal means another GPU. So one GPU=NIC of a map gets the address. */
static const char *pair_by_address(struct arena *arena, const struct gputopo_topology *topology,
				   const char *pair)
{
	size_t length = strcspn(pair, "=");
	struct list words = gputopo__split(arena, gputopo__copy(arena, pair, length), " \t\r\n");
	int ordinal = gputopo__parse_int(gputopo__list_at(&words, 0));
	const struct gputopo_gpu *gpu = gputopo_visible_at(topology, (size_t)ordinal);

	return gpu ? gputopo__format(arena, "%s%s", gpu->pci->text, pair + length) : pair;
}

static const char *map_by_address(struct arena *arena, const struct gputopo_topology *topology)
{
	struct list pairs = gputopo__split(arena, topology->nic_map, ",");

	for (size_t i = 0; i < pairs.count; i++)
		pairs.items[i] = (void *)pair_by_address(arena, topology, pairs.items[i]);
	return gputopo__join(arena, &pairs, ",");
}

static void record_text(struct setting *setting, const char *text)
{
	if (text)
		*setting = (struct setting){ .setter = SET_BY_CALLER, .text = text };
	else if (!setting->is_undone)
		*setting = (struct setting){ 0 };
}

void gputopo__record_load(struct arena *arena, const struct gputopo_topology *topology,
			  struct setting *settings)
{
	settings[OPTION_VENDOR] =
		(struct setting){ .setter = SET_BY_CALLER, .number = (int)topology->vendor->id };
	record_text(&settings[OPTION_HINTS], topology->hints);
	record_text(&settings[OPTION_NICS], topology->nic_list);
	record_text(&settings[OPTION_NIC_MAP],
		    topology->nic_map ? map_by_address(arena, topology) : NULL);
}
