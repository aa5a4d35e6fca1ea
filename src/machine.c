/* SPDX-License-Identifier: Apache-2.0 */
#include "machine.h"

#define SAMPLE_PREFIX "sample:"

const char *sample_notice(const struct arguments *arguments)
{
	if (!arguments->from || !gputopo__after(arguments->from, SAMPLE_PREFIX))
		return NULL;
	return format("Sample \"%s\": an illustrative machine that we made up, not this one.",
		      arguments->from + strlen(SAMPLE_PREFIX));
}

struct gputopo_options *source_options(const struct arguments *arguments, const char *source,
				       unsigned int flags)
{
	struct gputopo_options *options;

	check_memory(gputopo_options_new(&options));
	hold(options);
	gputopo_options_set_flags(options, flags);
	gputopo_options_set_driver_callback(options, ask_in_child, (void *)arguments);
	check_memory(gputopo_options_set_source(options, source));
	return options;
}

unsigned int unless_no_driver(const struct arguments *arguments, unsigned int flags)
{
	return flag(arguments, "no-driver") ? 0 : flags;
}

void number_gpus_by_address(struct gputopo_options *options)
{
	check_memory(gputopo_options_unhide_gpus(options));
	check_memory(gputopo_options_set_variable(options, "CUDA_DEVICE_ORDER", "PCI_BUS_ID"));
}

static enum gputopo_vendor chosen_vendor(const struct arguments *arguments)
{
	return (enum gputopo_vendor)option_number(arguments, "vendor", GPUTOPO_VENDOR_AUTO);
}

static struct gputopo_options *options_for(const struct arguments *arguments, const char *source,
					   const char *hints, unsigned int flags)
{
	struct gputopo_options *options = source_options(arguments, source, flags);
	struct gputopo_error error;

	/* The variable is for our own use of hwloc, and `run` must not pass it on. */
	if (flags & GPUTOPO_LOAD_HWLOC)
		setenv("HWLOC_HIDE_ERRORS", "2", 0);
	gputopo_options_set_vendor(options, chosen_vendor(arguments));

	/* A command that has started CUDA itself cannot leave it to a child. */
	if (arguments->command->calls_cuda) {
		gputopo_options_set_driver_callback(options, NULL, NULL);
		gputopo_options_set_vendor(options, GPUTOPO_VENDOR_NVIDIA);
	}
	check_memory(gputopo_options_set_hints(options, hints));
	if (gputopo_options_set_nics(options, option_text(arguments, "nics"), &error) < 0 ||
	    gputopo_options_set_nic_map(options, option_text(arguments, "nic-map"), &error) < 0)
		fail_with(&error);
	return options;
}

struct gputopo_options *machine_options(const struct arguments *arguments, unsigned int flags)
{
	return options_for(arguments, arguments->from, option_text(arguments, "hints"), flags);
}

struct gputopo_options *other_machine_options(const struct arguments *arguments, const char *source,
					      unsigned int flags)
{
	return options_for(arguments, source, rereadable(option_text(arguments, "hints")), flags);
}

const char *ignore_nic_defaults(const struct arguments *arguments, struct gputopo_options *options)
{
	const char *list_origin = default_origin(arguments, "nics");
	const char *map_origin = default_origin(arguments, "nic-map");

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

struct gputopo_topology *load_to_compare(const struct arguments *arguments, const char *source,
					 struct gputopo_error *error)
{
	struct gputopo_options *options = other_machine_options(
		arguments, source, GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_NVML);
	const struct gputopo_warning *warning;
	struct gputopo_topology *topology;

	/* Ordinals are not compared, so nothing about them should warn. */
	number_gpus_by_address(options);
	ignore_nic_defaults(arguments, options);
	if (gputopo_load(options, &topology, error) < 0)
		return NULL;
	for (size_t i = 0; (warning = gputopo_warning_at(topology, i)); i++) {
		/* These warnings are about the file itself, and begin with its name. */
		if (is_same(warning->code, "source-partial"))
			log_warning(warning, NULL);
		else
			report_warning(warning->code, "%s: %s", source ? source : "this machine",
				       warning->message);
	}
	return topology;
}

static const struct gputopo_topology *load_despite_defaults(const struct arguments *arguments,
							    struct gputopo_options *options)
{
	struct gputopo_topology *topology;
	struct gputopo_error error;

	if (gputopo_load(options, &topology, &error) == 0)
		return hold(topology);

	const char *origin = ignore_nic_defaults(arguments, options);
	if (error.code != -ENODEV || arguments->from || !origin)
		fail_to_load(&error);

	const struct gputopo_topology *without_defaults = load_quietly(options);
	report_warning("bad-default", "%s: %s; this default is ignored", origin, error.message);
	return without_defaults;
}

const struct gputopo_topology *load_for_checkup(const struct arguments *arguments,
						struct gputopo_options *options, unsigned int flags,
						const struct gputopo_topology **other_vendor)
{
	const struct gputopo_topology *first = load_despite_defaults(arguments, options);

	/* Only a machine's own files tell the state of its GPUs. */
	if (chosen_vendor(arguments) != GPUTOPO_VENDOR_AUTO ||
	    gputopo_host_source(first, GPUTOPO_HOST_GPUS) != GPUTOPO_SOURCE_SYSFS)
		return first;
	gputopo_options_set_vendor(options,
				   is_amd(first) ? GPUTOPO_VENDOR_NVIDIA : GPUTOPO_VENDOR_AMD);
	check_memory(gputopo_options_set_nic_map(options, NULL, NULL));
	check_memory(gputopo_options_set_hints(options, NULL));

	/* Most machines have one vendor, and a look at the bus costs far less than the rest. */
	gputopo_options_set_flags(options, GPUTOPO_LOAD_ALL_GPUS);
	if (gputopo_gpu_count(load_quietly(options)) == 0)
		return first;
	gputopo_options_set_flags(options, flags);
	*other_vendor = load_quietly(options);
	return first;
}

void print_load_warnings(const struct gputopo_topology *topology)
{
	for (size_t i = 0; i < gputopo_warning_count(topology); i++)
		log_warning(gputopo_warning_at(topology, i), NULL);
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

const struct gputopo_gpu *find_gpu(const struct gputopo_topology *topology, const char *name)
{
	const struct gputopo_gpu *gpu;
	struct gputopo_error error;

	if (gputopo_gpu_find(topology, name, &gpu, &error) < 0)
		fail_with(&error);
	return gpu;
}

void warn_of_unknown_nvlinks(const struct gputopo_topology *topology)
{
	if (!has_warning(topology, "nvml-unavailable") &&
	    !has_warning(topology, "driver-mismatch") && !has_warning(topology, "driver-hung"))
		report_warning("nvlink-unknown",
			       "there is no %s data for this machine, so only PCIe counts",
			       gputopo_vendor_term(topology, GPUTOPO_TERM_LINK));
}

bool check_nvlinks_known(const struct gputopo_topology *topology, const struct list *gpus)
{
	bool is_known = true;

	for (size_t i = 0; i < gpus->count; i++)
		if (!gputopo_gpu_source(gpus->items[i], GPUTOPO_FACT_NVLINKS))
			is_known = false;
	if (!is_known && gpus->count > 1)
		warn_of_unknown_nvlinks(topology);
	return is_known;
}
