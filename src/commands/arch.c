/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo arch */
#include "commands/commands.h"

#include <gputopo/arch.h>

/* Without a JSON object to add to, it prints. */
static void describe(const struct gputopo_arch *arch, struct json_t *object)
{
	struct list table = { 0 };
	const struct {
		const char *key;
		struct value value;
	} traits[] = {
		{ "compute_capability", text(capability_text(arch->capability)) },
		{ "architecture", text(arch->name) },
		{ "cores_per_sm", number(arch->cores_per_sm) },
		{ "warp_size", number(arch->warp_size) },
		{ "max_threads_per_block", number(arch->max_threads_per_block) },
		{ "max_threads_per_multiprocessor", number(arch->max_threads_per_sm) },
		{ "max_warps_per_multiprocessor", number(arch->max_warps_per_sm) },
		{ "max_blocks_per_multiprocessor", number(arch->max_blocks_per_sm) },
		{ "max_registers_per_thread", number(arch->max_registers_per_thread) },
		{ "max_registers_per_block", number(arch->max_registers_per_block) },
		{ "max_registers_per_multiprocessor", number(arch->max_registers_per_sm) },
		{ "max_shared_memory_per_block", number(arch->max_shared_per_block) },
		{ "max_shared_memory_per_block_optin", number(arch->max_shared_per_block_optin) },
		{ "max_shared_memory_per_multiprocessor", number(arch->max_shared_per_sm) },
		{ "reserved_shared_memory_per_block", number(arch->reserved_shared_per_block) },
		{ "cluster_supported", yes_or_no(arch->cluster_supported) },
		{ "async_copy_supported", yes_or_no(arch->async_copy_supported) },
		{ "bulk_copy_supported", yes_or_no(arch->bulk_copy_supported) },
		{ "redux_supported", yes_or_no(arch->redux_supported) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(traits); i++) {
		if (object)
			doc_value(object, traits[i].key, traits[i].value);
		else
			add_pair(&table, traits[i].key, value_text(traits[i].value));
	}
	table_print(&table);
}

static void add_json(struct json_t *doc, const struct gputopo_arch *only)
{
	struct json_t *list = doc_array(doc, "architectures");

	for (size_t i = 0; i < gputopo_arch_count(); i++)
		if (!only || only == gputopo_arch_at(i))
			describe(gputopo_arch_at(i), doc_object(list, NULL));
}

static void print_all(void)
{
	struct list table = { 0 };

	for (size_t i = 0; i < gputopo_arch_count(); i++) {
		const struct gputopo_arch *arch = gputopo_arch_at(i);
		struct row *row = add_row(&table);

		add_cell(row, "CC", 0, capability_text(arch->capability));
		add_cell(row, "ARCHITECTURE", 0, arch->name);
		add_cell(row, "CORES/SM", COLUMN_RIGHT, number_text(arch->cores_per_sm));
		add_cell(row, "THREADS/SM", COLUMN_RIGHT, number_text(arch->max_threads_per_sm));
		add_cell(row, "BLOCKS/SM", COLUMN_RIGHT, number_text(arch->max_blocks_per_sm));
		add_cell(row, "SHARED/SM", COLUMN_RIGHT, size_text(arch->max_shared_per_sm));
		add_cell(row, "SHARED/BLOCK", COLUMN_RIGHT,
			 size_text(arch->max_shared_per_block_optin));
		add_cell(row, "CLUSTERS", 0, arch->cluster_supported ? "yes" : "no");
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
		add_json(arguments->json, only);
	else if (only)
		describe(only, NULL);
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
