/* SPDX-License-Identifier: Apache-2.0 */
#include "machine.h"

#include "support/defaults.h"
#include "support/driver.h"
#include "support/pipe.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SAMPLE_PREFIX "sample:"
#define SAMPLE_SUFFIX ".tar.gz"

/* The NAME of "sample:NAME"; NULL for any other source. */
static const char *sample_name(const char *source)
{
	if (!source || strncmp(source, SAMPLE_PREFIX, strlen(SAMPLE_PREFIX)) != 0)
		return NULL;
	return source + strlen(SAMPLE_PREFIX);
}

/* Beside the program first, so that a build tree and a moved installation find their own. */
static const char *sample_folder(void)
{
	static const char *const places[] = { "../share/gputopo/samples", "../data/samples" };
	char *program = realpath("/proc/self/exe", NULL);
	const char *home = program ? dirname(hold(program)) : NULL;

	for (size_t i = 0; home && i < ARRAY_SIZE(places); i++)
		if (access(format("%s/%s", home, places[i]), R_OK) == 0)
			return format("%s/%s", home, places[i]);
	return SAMPLE_DIRECTORY;
}

static const char *sample_path(const char *name)
{
	const char *folder = sample_folder();
	const char *path = format("%s/%s" SAMPLE_SUFFIX, folder, name);
	struct vector names = { 0 };
	glob_t found;

	if (!strchr(name, '/') && access(path, R_OK) == 0)
		return path;
	if (glob(format("%s/*" SAMPLE_SUFFIX, folder), 0, NULL, &found) != 0)
		fail(EXIT_FAILED, "there is no " SAMPLE_PREFIX "%s: no sample is installed in %s",
		     name, folder);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *file = found.gl_pathv[i] + strlen(folder) + 1;

		push(&names, format("%.*s", (int)(strlen(file) - strlen(SAMPLE_SUFFIX)), file));
	}
	globfree(&found);
	fail(EXIT_FAILED, "there is no " SAMPLE_PREFIX "%s; the samples are %s", name,
	     join(&names, ", "));
}

const char *sample_notice(const struct arguments *arguments)
{
	const char *name = sample_name(arguments->common->from);

	if (!name)
		return NULL;
	return format("Sample \"%s\": an illustrative machine that we made up, not this one.",
		      name);
}

struct gputopo_options *source_options(const char *source, unsigned int flags)
{
	const char *path = sample_name(source) ? sample_path(sample_name(source)) : source;
	struct gputopo_options *options;

	check_memory(gputopo_options_new(&options));
	hold(options);
	gputopo_options_set_flags(options, flags);
	gputopo_options_set_asker(options, ask_in_child, NULL);
	check_memory(gputopo_options_set_source(options, path));
	return options;
}

void include_hidden_gpus(struct gputopo_options *options)
{
	check_memory(gputopo_options_unhide_gpus(options));
}

void number_gpus_by_address(struct gputopo_options *options)
{
	include_hidden_gpus(options);
	check_memory(gputopo_options_set_variable(options, "CUDA_DEVICE_ORDER", "PCI_BUS_ID"));
}

static void set_nic_rules(struct gputopo_options *options, const struct common_options *common)
{
	struct gputopo_error error;

	if (gputopo_options_set_nics(options, common->nics, &error) < 0)
		fail_with(&error);
	if (gputopo_options_set_nic_map(options, common->nic_map, &error) < 0)
		fail_with(&error);
}

struct gputopo_options *machine_options(const struct arguments *arguments, unsigned int flags)
{
	struct gputopo_options *options = source_options(arguments->common->from, flags);

	/* The variable is for our own use of hwloc, and `run` must not pass it on. */
	if (flags & GPUTOPO_LOAD_HWLOC)
		setenv("HWLOC_HIDE_ERRORS", "2", 0);
	gputopo_options_set_vendor(options, arguments->common->vendor);
	check_memory(gputopo_options_set_hints(options, arguments->common->hints));
	set_nic_rules(options, arguments->common);
	return options;
}

struct gputopo_options *other_machine_options(const struct arguments *arguments, const char *source,
					      unsigned int flags)
{
	struct common_options common = *arguments->common;
	struct arguments other = *arguments;

	common.from = source;
	common.hints = rereadable(common.hints);
	other.common = &common;
	return machine_options(&other, flags);
}

const char *ignore_nic_defaults(const struct arguments *arguments, struct gputopo_options *options)
{
	const char *list_origin = default_origin(arguments, &arguments->common->nics);
	const char *map_origin = default_origin(arguments, &arguments->common->nic_map);

	if (list_origin)
		check_memory(gputopo_options_set_nics(options, NULL, NULL));
	if (map_origin)
		check_memory(gputopo_options_set_nic_map(options, NULL, NULL));
	return map_origin ? map_origin : list_origin;
}

static _Noreturn void fail_to_load(const struct gputopo_error *error)
{
	bool is_usage = error->code == -ENODEV || error->code == -ESRCH;

	fail(is_usage ? EXIT_USAGE : EXIT_FAILED, "%s", error->message);
}

const struct gputopo_topology *load_quietly(const struct gputopo_options *options)
{
	struct gputopo_topology *topology;
	struct gputopo_error error;

	if (gputopo_load(options, &topology, &error) < 0)
		fail_to_load(&error);
	return hold(topology);
}

const struct gputopo_topology *load_for_checkup(const struct arguments *arguments,
						struct gputopo_options *options)
{
	struct gputopo_topology *topology;
	struct gputopo_error error;

	if (gputopo_load(options, &topology, &error) == 0)
		return hold(topology);

	/* Another source may be a pipe, which serves only one load. */
	if (error.code != -ENODEV || arguments->common->from)
		fail_to_load(&error);

	const char *origin = ignore_nic_defaults(arguments, options);
	if (!origin)
		fail_to_load(&error);

	const struct gputopo_topology *without_defaults = load_quietly(options);
	warn_of_default(origin, error.message);
	return without_defaults;
}

const struct gputopo_topology *load_other_vendor(const struct arguments *arguments,
						 struct gputopo_options *options,
						 unsigned int flags,
						 const struct gputopo_topology *first)
{
	bool was_nvidia = gputopo_get_vendor(first) == GPUTOPO_VENDOR_NVIDIA;

	/* Only a machine's own files tell the state of its GPUs. */
	if (arguments->common->vendor != GPUTOPO_VENDOR_AUTO ||
	    gputopo_host_source(first, GPUTOPO_HOST_GPUS) != GPUTOPO_SOURCE_SYSFS)
		return NULL;
	gputopo_options_set_vendor(options,
				   was_nvidia ? GPUTOPO_VENDOR_AMD : GPUTOPO_VENDOR_NVIDIA);
	check_memory(gputopo_options_set_nic_map(options, NULL, NULL));
	check_memory(gputopo_options_set_hints(options, NULL));

	/* Most machines have one vendor, and a look at the bus costs far less than the rest. */
	gputopo_options_set_flags(options, GPUTOPO_LOAD_ALL_GPUS);
	if (gputopo_gpu_count(load_quietly(options)) == 0)
		return NULL;
	gputopo_options_set_flags(options, flags);
	return load_quietly(options);
}

void print_load_warnings(const struct gputopo_topology *topology)
{
	for (size_t i = 0; i < gputopo_warning_count(topology); i++)
		report_warning(gputopo_warning_at(topology, i)->code, "%s",
			       gputopo_warning_at(topology, i)->message);
}

const struct gputopo_topology *load_and_warn(const struct gputopo_options *options)
{
	const struct gputopo_topology *topology = load_quietly(options);

	print_load_warnings(topology);
	return topology;
}

const struct gputopo_topology *load_machine(const struct arguments *arguments, unsigned int flags)
{
	return load_and_warn(machine_options(arguments, flags));
}

const struct gputopo_topology *load_in_this_process(const struct arguments *arguments,
						    unsigned int flags)
{
	struct gputopo_options *options = machine_options(arguments, flags);

	gputopo_options_set_asker(options, NULL, NULL);
	gputopo_options_set_vendor(options, GPUTOPO_VENDOR_NVIDIA);
	return load_and_warn(options);
}

const struct gputopo_gpu *find_gpu(const struct gputopo_topology *topology, const char *name)
{
	const struct gputopo_gpu *gpu;
	struct gputopo_error error;

	if (gputopo_gpu_find(topology, name, &gpu, &error) < 0)
		fail_with(&error);
	return gpu;
}

static bool is_on_command_line(const struct arguments *arguments, const char *name)
{
	for (size_t i = 0; i < arguments->given.count; i++) {
		const struct given_option *option = arguments->given.items[i];

		if (!option->origin && strcmp(option->spec->name, name) == 0)
			return true;
	}
	return false;
}

void refuse_other_machines(const struct arguments *arguments)
{
	const char *command = arguments->command->name;

	if (arguments->common->from)
		fail_usage(arguments, "%s asks this machine's driver, so it cannot take --from",
			   command);

	/* A site's default is meant for the other commands. */
	if (arguments->common->vendor == GPUTOPO_VENDOR_AMD &&
	    is_on_command_line(arguments, "vendor"))
		fail_usage(arguments, "%s works through CUDA, so it cannot take --vendor amd",
			   command);
}

/* Whether the load has warned that NVML gave no answer. */
static bool has_warned_of_nvml(const struct gputopo_topology *topology)
{
	static const char *const codes[] = { "nvml-unavailable", "driver-mismatch", "driver-hung" };

	for (size_t i = 0; i < gputopo_warning_count(topology); i++) {
		const char *code = gputopo_warning_at(topology, i)->code;

		for (size_t c = 0; c < ARRAY_SIZE(codes); c++)
			if (strcmp(code, codes[c]) == 0)
				return true;
	}
	return false;
}

bool check_nvlinks_known(const struct gputopo_topology *topology, const struct vector *gpus)
{
	bool is_known = true;

	for (size_t i = 0; i < gpus->count; i++)
		if (!gputopo_gpu_source(gpus->items[i], GPUTOPO_FACT_NVLINKS))
			is_known = false;
	if (!is_known && gpus->count > 1 && !has_warned_of_nvml(topology))
		report_warning("nvlink-unknown",
			       "there is no %s data for this machine, so only PCIe counts",
			       gputopo_vendor_term(topology, GPUTOPO_TERM_LINK));
	return is_known;
}

struct vector listed_gpus(const struct gputopo_topology *topology)
{
	struct vector usable = { 0 };
	struct vector present = { 0 };

	for (size_t i = 0; i < gputopo_gpu_count(topology); i++) {
		const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, i);
		enum gputopo_gpu_state state = gputopo_gpu_get_state(gpu);

		if (state == GPUTOPO_GPU_OK || state == GPUTOPO_GPU_HIDDEN)
			push(&usable, gpu);
		if (state != GPUTOPO_GPU_LOST)
			push(&present, gpu);
	}
	return usable.count ? usable : present;
}
