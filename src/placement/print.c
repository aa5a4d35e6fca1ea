/* SPDX-License-Identifier: Apache-2.0 */
/* A plan as a table or as JSON. */
#include "placement/placement.h"

const char *policy_name(enum gputopo_memory_policy policy)
{
	static const char *const names[] = { "preferred", "bind", "interleave", "host", "none" };

	return names[policy];
}

const char *memory_text(enum gputopo_memory_policy policy, const struct gputopo_set *nodes)
{
	return PHRASE(" ", policy_name(policy),
		      policy == GPUTOPO_MEMORY_NONE ? NULL : gputopo_set_text(nodes));
}

const char *ordinals_text(const int *ordinals, size_t count)
{
	struct list names = { 0 };

	for (size_t i = 0; i < count; i++)
		push(&names, text_or(number_text(ordinals[i]), "-"));
	return join(names, ",");
}

struct list rank_nics(const struct gputopo_rank *rank)
{
	struct list names = { 0 };

	for (size_t i = 0; i < rank->nic_count; i++)
		push(&names, nic_label(rank->nics[i]));
	return names;
}

const char *view_name(const struct gputopo_plan *plan)
{
	static const char *const names[] = { "whole", "part", "alone", "unclear" };

	return names[gputopo_plan_view(plan)];
}

static void add_variables(struct json_t *object, const struct gputopo_rank *rank,
			  enum gputopo_variable_kind kind)
{
	for (size_t i = 0; i < rank->variable_count; i++) {
		const struct gputopo_variable *variable = rank->variables[i];

		if (variable->kind == kind && variable->value)
			doc_text(object, variable->name, variable->value);
	}
}

void add_rank(struct json_t *object, const struct gputopo_rank *rank)
{
	doc_number(object, "rank", rank->rank);
	doc_texts(object, "gpus", gpu_addresses(rank->gpus, rank->gpu_count));
	doc_set(object, "cpus", rank->cpus);
	doc_flag(object, "exclusive", rank->exclusive);
	doc_number(object, "threads", rank->threads);
	doc_text(object, "mem_policy", policy_name(rank->memory_policy));
	doc_set(object, "mem_nodes", rank->memory_nodes);
	doc_texts(object, "nics", rank_nics(rank));
	add_variables(doc_object(object, "env"), rank, GPUTOPO_VARIABLE_ASKED);
	add_variables(doc_object(object, "exports"), rank, GPUTOPO_VARIABLE_ALWAYS);
}

static void add_json(struct json_t *doc, const struct gputopo_plan *plan)
{
	struct json_t *ranks = doc_array(doc, "ranks");
	struct json_t *notes = doc_array(doc, "notes");

	doc_text(doc, "view", view_name(plan));
	for (size_t i = 0; i < gputopo_plan_rank_count(plan); i++)
		add_rank(doc_object(ranks, NULL), gputopo_plan_rank_at(plan, i));
	for (size_t i = 0; i < gputopo_plan_note_count(plan); i++)
		doc_warning(notes, gputopo_plan_note_at(plan, i));
}

static void print_table(const struct gputopo_plan *plan)
{
	struct list table = { 0 };

	for (size_t i = 0; i < gputopo_plan_rank_count(plan); i++) {
		const struct gputopo_rank *rank = gputopo_plan_rank_at(plan, i);
		struct row *row = add_row(&table);

		add_cell(row, "RANK", 0, number_text(rank->rank));
		add_cell(row, "GPU", 0, ordinals_text(rank->ordinals, rank->gpu_count));
		add_cell(row, "PCI", COLUMN_ELASTIC,
			 join(gpu_addresses(rank->gpus, rank->gpu_count), ","));
		add_cell(row, "CPUS", 0, gputopo_set_text(rank->cpus));
		add_cell(row, "THREADS", COLUMN_RIGHT, number_text(rank->threads));
		add_cell(row, "MEMORY", 0, memory_text(rank->memory_policy, rank->memory_nodes));
		add_cell(row, "NICS", COLUMN_ELASTIC, join(rank_nics(rank), ","));
	}
	table_print(&table);
}

static void print_asked_variables(const struct gputopo_plan *plan)
{
	const char *gap = "\n";

	for (size_t i = 0; i < gputopo_plan_rank_count(plan); i++) {
		const struct gputopo_rank *rank = gputopo_plan_rank_at(plan, i);

		for (size_t v = 0; v < rank->variable_count; v++) {
			const struct gputopo_variable *variable = rank->variables[v];

			if (variable->kind != GPUTOPO_VARIABLE_ASKED || !variable->value)
				continue;
			printf("%sRank %d: %s=%s\n", gap, rank->rank, variable->name,
			       variable->value);
			gap = "";
		}
	}
}

/* How many notes from `first` on have its code. */
static size_t count_alike(const struct gputopo_plan *plan, size_t first)
{
	const char *code = gputopo_plan_note_at(plan, first)->code;
	size_t end = first + 1;

	while (end < gputopo_plan_note_count(plan) &&
	       strcmp(gputopo_plan_note_at(plan, end)->code, code) == 0)
		end++;
	return end - first;
}

/* A note that is repeated for each GPU would bury the others. */
static void print_notes(const struct gputopo_plan *plan)
{
	if (gputopo_plan_note_count(plan))
		putchar('\n');
	for (size_t i = 0; i < gputopo_plan_note_count(plan); i++) {
		size_t others = count_alike(plan, i) - 1;

		printf("Note: %s.\n", gputopo_plan_note_at(plan, i)->message);
		if (others < 3)
			continue;
		printf("      There are %zu more notes like this one, which --json lists.\n",
		       others);
		i += others;
	}
}

void print_plan(const struct arguments *arguments, const struct gputopo_plan *plan)
{
	if (arguments->json) {
		add_json(arguments->json, plan);
		return;
	}
	print_table(plan);
	print_asked_variables(plan);
	print_notes(plan);
}
