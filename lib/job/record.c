/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What a run planned from and what it changed, so that a later one can start from there. The text
 * is words of KEY=VALUE. In a value, "%20" stands for a space and "%25" for "%". Another
 * release may read it, as in a container, so a word keeps its form.
 */
#include "job/job.h"

#define SPACE_CODE "%20"
#define PERCENT_CODE "%25"
#define CODE_LENGTH 3
#define POLICY_NAMES (gputopo__options[OPTION_MEM].public.argument)

const struct gputopo_variable *gputopo__find_variable(const struct list *variables,
						      const char *name)
{
	list_for_each(const struct gputopo_variable *, variable, variables)
		if (strcmp(variable->name, name) == 0)
			return variable;
	return NULL;
}

const struct gputopo_variable *gputopo__change_of(const struct record *record, const char *name)
{
	return record ? gputopo__find_variable(&record->changes, name) : NULL;
}

const char *gputopo__value_before_run(const struct process *process, const char *name)
{
	const struct gputopo_variable *change = gputopo__change_of(process->earlier, name);

	return change ? change->value : gputopo__variable(process->request.environment, name);
}

struct writer {
	const struct process *process;
	struct list pieces;
};

static const char *encoded(struct arena *arena, const char *value)
{
	if (!value || !strpbrk(value, " %"))
		return value;

	char *text = gputopo__alloc(arena, strlen(value) + 1, CODE_LENGTH);
	for (char *end = text; text && *value; value++) {
		if (*value == ' ' || *value == '%')
			end = stpcpy(end, *value == ' ' ? SPACE_CODE : PERCENT_CODE);
		else
			*end++ = *value;
	}
	return text;
}

/* A NULL value gives the key alone. */
static void add_word(struct writer *writer, const char *prefix, const char *key, const char *value)
{
	struct arena *arena = writer->process->arena;
	const char *space = writer->pieces.count ? " " : NULL;
	const char *pieces[] = { space, prefix, key, value ? "=" : NULL, encoded(arena, value) };

	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++)
		gputopo__list_add(arena, &writer->pieces, pieces[i]);
}

static void add_fact(struct writer *writer, const char *key, const char *value)
{
	if (value)
		add_word(writer, NULL, key, value);
}

/* After --visible, an ordinal means another GPU. So each GPU=NIC of a map gets the address. */
static const char *map_by_address(struct arena *arena, const struct gputopo_topology *topology)
{
	struct list pairs = gputopo__split(arena, topology->nic_map, ",");
	struct list changed = { 0 };

	list_for_each(const char *, pair, &pairs) {
		size_t length = strcspn(pair, "=");
		struct list words =
			gputopo__split(arena, gputopo__copy(arena, pair, length), " \t\r\n");
		int ordinal = gputopo__parse_int(gputopo__list_at(&words, 0));
		const struct gputopo_gpu *gpu = gputopo_visible_at(topology, (size_t)ordinal);

		if (gpu)
			pair = gputopo__format(arena, "%s%s", gpu->pci->text, pair + length);
		gputopo__list_add(arena, &changed, pair);
	}
	return gputopo__join(arena, &changed, ",");
}

/* The options of the load are taken from the topology, in a form that holds in a later program. */
static const char *option_text(const struct process *process, enum option option)
{
	const struct gputopo_topology *topology = process->topology;

	switch (option) {
	case OPTION_VENDOR:
		return gputopo_vendor_name(topology->vendor->id);
	case OPTION_HINTS:
		return topology->hints;
	case OPTION_NICS:
		return topology->nic_list;
	case OPTION_NIC_MAP:
		return topology->nic_map ? map_by_address(process->arena, topology) : NULL;
	default:
		return gputopo__setting_text(process->arena, option,
					     &process->request.settings[option]);
	}
}

static void add_options(struct writer *writer)
{
	for (enum option option = 0; option < OPTION_COUNT; option++) {
		const struct option_row *row = &gputopo__options[option];
		const char *text = row->heir ? option_text(writer->process, option) : NULL;

		if (text)
			add_word(writer, "--", row->public.name, text);
		else if (row->heir && writer->process->request.settings[option].is_undone)
			add_word(writer, "--no-", row->public.name, NULL);
	}
}

static bool chooses_devices(const struct vendor *vendor, const char *name)
{
	for (const char *const *variable = vendor->variables; *variable; variable++)
		if (strcmp(name, *variable) == 0)
			return true;
	return vendor->order_variable && strcmp(name, vendor->order_variable) == 0;
}

/* The variables that choose devices, as the command will have them: "A=1,0;B" if B is unset. */
static const char *device_choice(const struct process *process, const struct list *variables)
{
	struct arena *arena = process->arena;
	struct list entries = { 0 };

	for (const char *const *name = process->topology->vendor->variables; *name; name++) {
		const char *old_value = gputopo__variable(process->request.environment, *name);
		const struct gputopo_variable *variable = gputopo__find_variable(variables, *name);
		const char *value = variable ? variable->value : old_value;

		gputopo__list_add(arena, &entries,
				  value ? gputopo__format(arena, "%s=%s", *name, value) : *name);
	}
	return gputopo__join(arena, &entries, ";");
}

static void add_variables(struct writer *writer, const struct list *variables, bool keeps_order)
{
	const struct process *process = writer->process;
	const struct vendor *vendor = process->topology->vendor;

	list_for_each(const struct gputopo_variable *, variable, variables) {
		const struct gputopo_variable *outers =
			gputopo__change_of(process->outer, variable->name);
		const char *old_value = gputopo__value_before_run(process, variable->name);
		bool is_of_devices = chooses_devices(vendor, variable->name);

		if (variable->kind != GPUTOPO_VARIABLE_ASKED || (is_of_devices && keeps_order))
			continue;

		/* Of a run for another rank, only its choice of this one's devices counts. */
		if (outers && !is_of_devices)
			old_value = outers->value;
		add_word(writer, "set:", variable->name, variable->value);
		if (old_value)
			add_word(writer, "was:", variable->name, old_value);
	}
}

/* A policy that this run leaves alone may still be an outer run's. */
static void add_policy(struct writer *writer, const struct gputopo_rank *rank)
{
	const struct record *outer = rank->memory_nodes ? NULL : writer->process->outer;
	const struct gputopo_set *nodes = outer ? outer->memory_nodes : rank->memory_nodes;
	size_t policy = outer ? outer->memory_policy : rank->memory_policy;

	if (!nodes)
		return;

	struct list names = gputopo__split(writer->process->arena, POLICY_NAMES, "|");
	add_fact(writer, "policy", gputopo__list_at(&names, policy));
	add_fact(writer, "nodes", gputopo_set_text(nodes));
}

const char *gputopo__record_text(const struct job *job, const struct gputopo_rank *rank,
				 const struct list *gpus, const struct list *variables,
				 bool has_changed_devices)
{
	const struct process *process = job->process;
	bool is_unasked = process->request.is_unasked;
	struct writer writer = { .process = process };
	struct arena *arena = process->arena;

	/* The plugin's order of the GPUs is as good as Slurm's, so a later run starts from it. */
	bool keeps_order = is_unasked && process->request.visible == VISIBLE_KEEP;

	add_fact(&writer, "rank", process->identity);
	add_fact(&writer, "shown", device_choice(process, variables));
	add_fact(&writer, "mask", gputopo_set_text(process->mask));
	add_fact(&writer, "cpus", gputopo_set_text(rank->cpus));
	add_fact(&writer, "gpus", gputopo__devices_text(arena, gpus));

	/* The other tasks have the rest of the step's CPUs, whatever GPUs this one will use. */
	add_fact(&writer, "job", gputopo_set_text(is_unasked ? rank->cpus : job->cpus));
	if (has_changed_devices && !keeps_order)
		add_fact(&writer, "devices",
			 gputopo__devices_text(arena, &process->devices.visible));
	add_policy(&writer, rank);
	add_options(&writer);
	add_variables(&writer, variables, keeps_order);
	return gputopo__join(arena, &writer.pieces, "");
}

static void decode(char *text)
{
	char *end = text;

	while (*text) {
		bool is_space = gputopo__after(text, SPACE_CODE);
		bool is_code = is_space || gputopo__after(text, PERCENT_CODE);

		/* The code of "%" begins with that character. */
		*end++ = (char)(is_space ? ' ' : *text);
		text += is_code ? CODE_LENGTH : 1;
	}
	*end = '\0';
}

static bool still_has(const struct environment *environment, const char *name, const char *value)
{
	const char *present = gputopo__variable(environment, name);

	return present && value ? strcmp(present, value) == 0 : present == value;
}

static bool shows_the_same(struct arena *arena, const struct environment *environment,
			   const char *choice)
{
	struct list entries = gputopo__split(arena, choice, ";");

	list_for_each(char *, value, &entries) {
		const char *name = strsep(&value, "=");

		if (!still_has(environment, name, value))
			return false;
	}
	return entries.count > 0;
}

/* Reads a word about a variable or an option. One that this version lacks is passed over. */
static void read_word(struct arena *arena, const struct environment *environment, char *value,
		      struct record *record)
{
	const char *key = strsep(&value, "=");
	const char *set = gputopo__after(key, "set:");
	const char *was = gputopo__after(key, "was:");
	const char *name = gputopo__after(key, "--");
	struct gputopo_variable *change = was ? (void *)gputopo__change_of(record, was) : NULL;
	struct gputopo_variable unset = { .name = set };
	struct setting setting;
	enum option option;

	/* A variable that has been changed since is the user's own again. */
	if (set && *set && still_has(environment, set, value))
		gputopo__list_copy(arena, &record->changes, &unset, sizeof(unset));
	if (change)
		change->value = value;
	if (name && gputopo__read_option(arena, name, value, &option, &setting, NULL) == 0) {
		setting.setter = SET_BY_EARLIER_RUN;
		if (gputopo__options[option].heir)
			record->settings[option] = setting;
	}
}

const struct record *gputopo__read_record(struct arena *arena,
					  const struct environment *environment)
{
	/* It can name files and set variables, so a set-uid program must not believe it. */
	const char *text = gputopo__path_variable(environment, RECORD_VARIABLE);

	/* Unsetting this one is how a user says that a rank is to be placed afresh. */
	if (!text || !gputopo__variable(environment, PLACED_VARIABLE))
		return NULL;

	struct record *record = gputopo__alloc(arena, 1, sizeof(*record));
	struct list words = gputopo__split(arena, text, " ");
	if (!record || !gputopo__list_append(arena, &words, NULL))
		return NULL;
	list_for_each(char *, word, &words)
		decode(word);

	const struct environment facts = { (char **)words.items };
	const char *identity = gputopo__variable(&facts, "rank");
	const char *policy = gputopo__variable(&facts, "policy");
	record->identity = identity ? identity : "";
	record->devices = gputopo__variable(&facts, "devices");
	record->gpus = gputopo__variable(&facts, "gpus");
	record->mask = gputopo__set_in(arena, gputopo__variable(&facts, "mask"));
	record->job_cpus = gputopo__set_in(arena, gputopo__variable(&facts, "job"));
	record->cpus = gputopo__set_in(arena, gputopo__variable(&facts, "cpus"));
	record->memory_nodes = gputopo__set_in(arena, gputopo__variable(&facts, "nodes"));
	if (policy)
		record->memory_policy =
			(enum gputopo_memory_policy)gputopo__place_of_word(POLICY_NAMES, policy);
	record->has_other_devices =
		!shows_the_same(arena, environment, gputopo__variable(&facts, "shown"));
	list_for_each(char *, word, &words)
		read_word(arena, environment, word, record);
	return record;
}
