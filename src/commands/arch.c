/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo arch */
#include "commands/commands.h"

#include <gputopo/arch.h>

struct trait {
	const char *key;
	struct value value;
};

static void add_trait(struct list *traits, const char *key, struct value value)
{
	push(traits, NEW(struct trait, key, value));
}

static void add_text(struct list *traits, const char *key, const char *text)
{
	add_trait(traits, key, (struct value){ .type = VALUE_TEXT, .text = text });
}

static void add_number(struct list *traits, const char *key, int64_t number)
{
	add_trait(traits, key, (struct value){ .type = VALUE_NUMBER, .number = number });
}

static void add_flag(struct list *traits, const char *key, int flag)
{
	add_trait(traits, key, (struct value){ .type = VALUE_FLAG, .number = flag });
}

/* A list of struct trait. */
static struct list list_traits(const struct gputopo_arch *arch)
{
	struct list traits = { 0 };

	add_text(&traits, "compute_capability", capability_text(arch->capability));
	add_text(&traits, "architecture", arch->name);
	add_number(&traits, "cores_per_sm", arch->cores_per_sm);
	add_number(&traits, "warp_size", arch->warp_size);
	add_number(&traits, "max_threads_per_block", arch->max_threads_per_block);
	add_number(&traits, "max_threads_per_multiprocessor", arch->max_threads_per_sm);
	add_number(&traits, "max_warps_per_multiprocessor", arch->max_warps_per_sm);
	add_number(&traits, "max_blocks_per_multiprocessor", arch->max_blocks_per_sm);
	add_number(&traits, "max_registers_per_thread", arch->max_registers_per_thread);
	add_number(&traits, "max_registers_per_block", arch->max_registers_per_block);
	add_number(&traits, "max_registers_per_multiprocessor", arch->max_registers_per_sm);
	add_number(&traits, "max_shared_memory_per_block", arch->max_shared_per_block);
	add_number(&traits, "max_shared_memory_per_block_optin", arch->max_shared_per_block_optin);
	add_number(&traits, "max_shared_memory_per_multiprocessor", arch->max_shared_per_sm);
	add_number(&traits, "reserved_shared_memory_per_block", arch->reserved_shared_per_block);
	add_flag(&traits, "cluster_supported", arch->cluster_supported);
	add_flag(&traits, "async_copy_supported", arch->async_copy_supported);
	add_flag(&traits, "bulk_copy_supported", arch->bulk_copy_supported);
	add_flag(&traits, "redux_supported", arch->redux_supported);
	return traits;
}

static void add_arch(struct json_t *object, const struct gputopo_arch *arch)
{
	struct list traits = list_traits(arch);

	for (size_t i = 0; i < traits.count; i++) {
		const struct trait *trait = traits.items[i];

		doc_value(object, trait->key, trait->value);
	}
}

static void print_json(const struct gputopo_arch *only)
{
	struct json_t *doc = doc_begin();
	struct json_t *list = doc_array(doc, "architectures");

	for (size_t i = 0; i < gputopo_arch_count(); i++)
		if (!only || only == gputopo_arch_at(i))
			add_arch(doc_object(list, NULL), gputopo_arch_at(i));
	doc_print(doc);
}

static void print_one(const struct gputopo_arch *arch)
{
	static const struct column columns[] = { { NULL, 0 }, { NULL, 0 } };
	struct table table = TABLE(columns);
	struct list traits = list_traits(arch);

	for (size_t i = 0; i < traits.count; i++) {
		const struct trait *trait = traits.items[i];

		TABLE_ADD(&table, trait->key, value_text(trait->value));
	}
	table_print(&table);
}

static void print_all(void)
{
	static const struct column columns[] = {
		{ "CC", 0 },
		{ "ARCHITECTURE", 0 },
		{ "CORES/SM", COLUMN_RIGHT },
		{ "THREADS/SM", COLUMN_RIGHT },
		{ "BLOCKS/SM", COLUMN_RIGHT },
		{ "SHARED/SM", COLUMN_RIGHT },
		{ "SHARED/BLOCK", COLUMN_RIGHT },
		{ "CLUSTERS", 0 },
	};
	struct table table = TABLE(columns);

	for (size_t i = 0; i < gputopo_arch_count(); i++) {
		const struct gputopo_arch *arch = gputopo_arch_at(i);

		TABLE_ADD(&table, capability_text(arch->capability), arch->name,
			  number_text(arch->cores_per_sm), number_text(arch->max_threads_per_sm),
			  number_text(arch->max_blocks_per_sm), size_text(arch->max_shared_per_sm),
			  size_text(arch->max_shared_per_block_optin),
			  arch->cluster_supported ? "yes" : "no");
	}
	table_print(&table);
}

static const struct gputopo_arch *find_arch(const struct arguments *arguments, const char *name)
{
	int capability = gputopo_arch_parse(name);

	if (capability < 0)
		fail_usage(arguments,
			   "\"%s\" is no compute capability: write it like 9.0, sm_90 or sm_90a",
			   name);
	if (!gputopo_arch_find(capability))
		fail(EXIT_UNKNOWN,
		     "compute capability %s is unknown; 'gputopo arch' lists the known ones",
		     capability_text(capability));
	return gputopo_arch_find(capability);
}

static int arch(const struct arguments *arguments)
{
	const char *name = arguments->operands[0];
	const struct gputopo_arch *only = name ? find_arch(arguments, name) : NULL;

	if (arguments->json)
		print_json(only);
	else if (only)
		print_one(only);
	else
		print_all();
	return EXIT_DONE;
}

const struct command arch_command = {
	.name = "arch",
	.operands = "[CAPABILITY]",
	.most_operands = 1,
	.summary = "Print the limits of each compute capability; needs no GPU",
	.run = arch,
};
