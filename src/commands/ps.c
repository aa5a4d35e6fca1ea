/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo ps */
#include "commands/commands.h"

#include <gputopo/process.h>

/* The command that would move a running process, and its pages, home. */
static const char *remedy(const struct gputopo_process *process)
{
	struct list commands = { 0 };

	if (process->verdict != GPUTOPO_VERDICT_UNBOUND &&
	    process->verdict != GPUTOPO_VERDICT_REMOTE)
		return NULL;
	if (!gputopo_set_includes(process->home_cpus, process->cpus))
		push(&commands, format("taskset -a -c -p %s %d",
				       gputopo_set_text(process->home_cpus), process->pid));
	if (process->remote_memory > 0)
		push(&commands, format("migratepages %d %s %s", process->pid,
				       gputopo_set_text(process->remote_nodes),
				       gputopo_set_text(process->home_nodes)));
	return join(commands, " && ");
}

static void add_json(struct json_t *doc, const struct gputopo_topology *topology)
{
	struct json_t *list = doc_array(doc, "processes");

	for (size_t i = 0; i < gputopo_process_count(topology); i++) {
		const struct gputopo_process *process = gputopo_process_at(topology, i);
		struct json_t *object = doc_object(list, NULL);

		doc_number(object, "pid", process->pid);
		doc_text(object, "command", process->command);
		doc_texts(object, "gpus", gpu_addresses(process->gpus, process->gpu_count));
		doc_set(object, "cpus", process->cpus);
		doc_number(object, "local_memory", process->local_memory);
		doc_number(object, "remote_memory", process->remote_memory);
		doc_text(object, "verdict", gputopo_verdict_name(process->verdict));
		doc_flag(object, "crowded", process->crowded);
		doc_text(object, "remedy", remedy(process));
	}
	doc_number(doc, "unreadable", (int64_t)gputopo_process_unreadable_count(topology));
}

static void add_process(struct list *table, const struct gputopo_process *process)
{
	static const char *const colours[] = {
		[GPUTOPO_VERDICT_LOCAL] = COLOUR_GREEN,
		[GPUTOPO_VERDICT_UNBOUND] = COLOUR_YELLOW,
		[GPUTOPO_VERDICT_REMOTE] = COLOUR_RED,
	};
	struct list gpus = gpu_addresses(process->gpus, process->gpu_count);
	struct row *row = add_row(table);

	add_cell(row, "PID", COLUMN_RIGHT, number_text(process->pid));
	add_cell(row, "COMMAND", COLUMN_ELASTIC, process->command);
	add_cell(row, "GPU", COLUMN_ELASTIC, join(gpus, ","));
	add_cell(row, "NODE", 0, gputopo_set_text(process->home_nodes));
	add_cell(row, "CPUS", COLUMN_ELASTIC, gputopo_set_text(process->cpus));
	add_cell(row, "LOCAL", COLUMN_RIGHT, size_text(process->local_memory));
	add_cell(row, "REMOTE", COLUMN_RIGHT, size_text(process->remote_memory));
	add_cell(row, "VERDICT", 0, gputopo_verdict_name(process->verdict));
	add_cell(row, "CROWDED", COLUMN_SPARSE, process->crowded > 0 ? "yes" : NULL);
	row->colour = colours[process->verdict];
	if (process->crowded > 0 && process->verdict == GPUTOPO_VERDICT_LOCAL)
		row->colour = COLOUR_YELLOW;
}

static void print_text(const struct gputopo_topology *topology)
{
	struct list table = { 0 };
	struct list remedies = { 0 };

	for (size_t i = 0; i < gputopo_process_count(topology); i++) {
		const struct gputopo_process *process = gputopo_process_at(topology, i);

		add_process(&table, process);
		if (remedy(process))
			push(&remedies, remedy(process));
	}
	table_print(&table);
	if (table.count == 0)
		puts("No process is seen to use a GPU.");
	if (remedies.count)
		printf("\nStart such processes with 'gputopo run -- COMMAND', or move them now:\n  "
		       "%s\n",
		       join(remedies, "\n  "));
	if (gputopo_process_unreadable_count(topology))
		printf("\n%zu more vanished or could not be read.\n",
		       gputopo_process_unreadable_count(topology));
}

static int ps(const struct arguments *arguments)
{
	/* A default of --gpu is meant for placement. */
	const char *gpu = is_given(arguments, "gpu") ? option_text(arguments, "gpu") : NULL;

	/* With --gpu, a driver may be needed to find that GPU, but not to find the process. */
	unsigned int drivers = gpu ? GPUTOPO_LOAD_DRIVERS_IF_NEEDED : GPUTOPO_LOAD_NVML;
	struct gputopo_options *options = machine_options(
		arguments, GPUTOPO_LOAD_PROCESSES | unless_no_driver(arguments, drivers));

	if (option_text(arguments, "pid"))
		check_memory(gputopo_options_set_process(options,
							 option_number(arguments, "pid", 0), gpu));
	else if (gpu)
		fail_usage(arguments, "--gpu goes with --pid");

	const struct gputopo_topology *topology = load_and_warn(options);
	if (arguments->json)
		add_json(arguments->json, topology);
	else
		print_text(topology);
	for (size_t i = 0; i < gputopo_process_count(topology); i++)
		if (gputopo_process_at(topology, i)->verdict == GPUTOPO_VERDICT_REMOTE)
			return EXIT_FAILED;
	return EXIT_DONE;
}

const struct command ps_command = {
	.name = "ps",
	.summary = "Audit running GPU processes; exit 1 if one is on the wrong node",
	.run = ps,
};
