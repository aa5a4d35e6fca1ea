/* SPDX-License-Identifier: Apache-2.0 */
/* From a container to a plan, and on to its files. This runs in a child, and frees nothing. */
#include "oci.h"

#include <fnmatch.h>

struct document {
	const char *path;
	const char *text;
	json_t *root;
};

/* A call that fills this and fails ends the child. */
static struct gputopo_error failure;

static void must_work(int status)
{
	if (status < 0)
		LEAVE_ALONE(LOG_WARNING, "%s", failure.code ? failure.message : strerror(-status));
}

static void set_option(struct gputopo_plan_options *options, const char *name, const char *value)
{
	must_work(gputopo_plan_options_set(options, name, value, &failure));
}

static struct document read_document(const char *path)
{
	struct document document = { .path = path, .text = read_file(path) };
	json_error_t error;

	if (!document.text && (errno == EBADFD || errno == EILSEQ))
		LEAVE_ALONE(LOG_WARNING, "%s is empty, or no regular file of UTF-8 text", path);
	if (!document.text)
		LEAVE_ALONE(LOG_WARNING, "cannot read %s: %s", path, strerror(errno));
	document.root = json_loads(document.text, JSON_READING, &error);
	if (!document.root)
		LEAVE_ALONE(LOG_WARNING, "%s:%d: %s", path, error.line, error.text);
	return document;
}

static void set_value(struct document *document, const char *path, const json_t *value)
{
	const char *json = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);

	document->text = json ? with_value(document->text, path, json) : NULL;
	if (!document->text)
		LEAVE_ALONE(LOG_WARNING, "%s has no place for %s", document->path, path);
}

static void add_mark(struct document *document, const char *path, const char *cpus)
{
	json_t *old = value_at(document->root, path);
	json_t *environment = old ? old : json_array();
	const char *mark = variable_in(environment, CPUSET_VARIABLE);

	if (mark && strcmp(mark, cpus) == 0)
		return;

	json_t *entry = json_string(format(CPUSET_VARIABLE "=%s", cpus));
	set_value(document, path, json_array_append(environment, entry) < 0 ? NULL : environment);
}

/* NVIDIA's hook takes "1" for a GPU, and "1:0" for one of its MIG instances. */
static bool is_index(const char *name)
{
	return fnmatch("+([0-9])?(:+([0-9]))", name, FNM_EXTMATCH) == 0;
}

static struct gputopo_topology *load_machine(const struct container *container,
					     struct gputopo_plan_options *options)
{
	unsigned int flags = GPUTOPO_LOAD_NODES;
	char *const no_variables[] = { NULL };
	struct gputopo_topology *topology;
	struct gputopo_options *load;

	/* The files that hold UUIDs and minors are slow, since they take the driver's locks. */
	list_for_each(const char *, name, &container->gpus)
		if (!is_index(name) && strcmp(name, "all") != 0)
			flags |= GPUTOPO_LOAD_IDENTITY;

	/* What the engine's variables say of GPUs and launchers is not true of the container. */
	must_work(gputopo_plan_options_set_environment(options, no_variables));
	must_work(gputopo_options_new(&load));
	must_work(gputopo_options_unhide_gpus(load));
	must_work(gputopo_options_set_variable(load, "CUDA_DEVICE_ORDER", "PCI_BUS_ID"));
	must_work(gputopo_options_set_flags(load, flags));
	set_option(options, "vendor", gputopo_vendor_name(container->vendor));
	must_work(gputopo_load_with(load, options, &topology, &failure));
	for (size_t i = 0; i < gputopo_warning_count(topology); i++)
		log_line(LOG_WARNING, "%s", gputopo_warning_at(topology, i)->message);
	return topology;
}

static const struct gputopo_gpu *find_gpu(const struct gputopo_topology *topology, const char *name)
{
	const struct gputopo_gpu *gpu;

	/* An index counts the GPUs in the order of the bus, as ordinals do if none is missing. */
	if (is_index(name) && gputopo_visible_count(topology) != gputopo_gpu_count(topology))
		LEAVE_ALONE(LOG_WARNING, "a GPU cannot be used, so index %s is in doubt", name);
	if (is_index(name))
		name = format("%.*s", (int)strcspn(name, ":"), name);
	must_work(gputopo_gpu_find(topology, name, &gpu, &failure));
	return gpu;
}

static struct list find_addresses(const struct gputopo_topology *topology, const struct list *names)
{
	struct list addresses = { 0 };

	list_for_each(const char *, name, names) {
		bool is_all = strcmp(name, "all") == 0;

		for (size_t i = 0; i < (is_all ? gputopo_gpu_count(topology) : 1); i++) {
			const char *address = gputopo_gpu_address(
				is_all ? gputopo_gpu_at(topology, i) : find_gpu(topology, name));

			if (!gputopo__list_has(&addresses, address))
				gputopo__list_add(&child_arena, &addresses, address);
		}
	}
	if (addresses.count == 0)
		LEAVE_ALONE(LOG_WARNING, "the machine has no GPU");
	return addresses;
}

/* To the planner, a container is one rank that drives all its GPUs and gets their whole nodes. */
static const struct gputopo_rank *plan_for(const struct gputopo_topology *topology,
					   struct list gpus, const struct cpuset *around,
					   struct gputopo_plan_options *options)
{
	struct gputopo_plan *plan;

	set_option(options, "gpu", format("%s", gputopo__join(&child_arena, &gpus, ",")));
	set_option(options, "gpus-per-rank", format("%zu", gpus.count));
	set_option(options, "ranks", "1");
	set_option(options, "scope", "node");
	set_option(options, "cpus", around->cpus);
	if (around->nodes)
		set_option(options, "mems", around->nodes);
	must_work(gputopo_plan_new(topology, options, &plan, &failure));
	if (gputopo_plan_warning_count(plan))
		LEAVE_ALONE(LOG_WARNING, "%s", gputopo_plan_warning_at(plan, 0)->message);
	return gputopo_plan_rank_at(plan, 0);
}

/* The kernel gives an exec the cpuset, but Docker does not give it the variables of config.json. */
static void mark_exec(const char *path, const char *cpus)
{
	if (!cpus)
		LEAVE_ALONE(LOG_INFO, "it was not placed when it started");
	if (!path)
		return;

	struct document process = read_document(path);
	add_mark(&process, "env", cpus);
	replace_file(path, process.text);
}

/* Returns the nodes, or "none". A policy that the kernel refuses is no reason to stop. */
static const char *take_policy(const struct gputopo_topology *topology,
			       const struct gputopo_rank *rank)
{
	struct gputopo_rank memory_alone = *rank;
	struct gputopo_binding *binding;

	memory_alone.cpus = NULL;
	must_work(gputopo_bind(topology, &memory_alone, GPUTOPO_BIND_THREAD, &binding, &failure));
	if (binding->memory_status < 0)
		log_line(LOG_WARNING, "cannot prefer the memory of nodes %s: %s",
			 gputopo_set_text(rank->memory_nodes), strerror(-binding->memory_status));
	if (binding->memory_policy == GPUTOPO_MEMORY_NONE)
		return "none";
	return gputopo_set_text(binding->memory_nodes);
}

void place(const struct command *command, const char *runtime, struct gputopo_plan_options *options)
{
	bool is_exec = command->is_exec;
	const char *bundle = is_exec ? find_bundle(runtime, command) : command->bundle;
	struct document config = read_document(format("%s/config.json", bundle));
	struct container container = read_container(config.root);

	/* Probes call exec every few seconds, and the reason was given at the start. */
	if (container.exemption && is_exec)
		_Exit(0);
	if (container.exemption)
		LEAVE_ALONE(LOG_INFO, "%s", container.exemption);

	/* Podman tells an exec nothing of systemd. */
	struct cpuset around = cpuset_around(container.cgroup, command->uses_systemd || is_exec);
	const struct gputopo_topology *topology = load_machine(&container, options);
	if (!around.cpus)
		around.cpus = gputopo_set_text(gputopo_host_cpus(topology));
	if (!around.cpus)
		LEAVE_ALONE(LOG_WARNING, "the machine's CPUs are unknown");

	const struct gputopo_rank *rank =
		plan_for(topology, find_addresses(topology, &container.gpus), &around, options);
	const char *cpus = gputopo_set_text(rank->cpus);
	if (strcmp(cpus, around.cpus) == 0)
		LEAVE_ALONE(LOG_INFO, "its GPUs' nodes have all of its CPUs %s", cpus);
	if (container.asked_cpus > gputopo_set_count(rank->cpus))
		LEAVE_ALONE(LOG_INFO, "it asks for %g CPUs, and its GPUs' nodes have %d",
			    container.asked_cpus, gputopo_set_count(rank->cpus));

	const char *nodes = take_policy(topology, rank);
	if (!around.can_be_narrowed) {
		cpus = "unchanged, since no cpuset can be set here";
	} else if (is_exec) {
		mark_exec(command->process, container.given_cpus);
	} else {
		add_mark(&config, "process.env", cpus);
		set_value(&config, "linux.resources.cpu.cpus", json_string(cpus));
		replace_file(config.path, config.text);
	}
	if (!is_exec)
		log_line(LOG_INFO, "placed: memory nodes %s, CPUs %s", nodes, cpus);
}
