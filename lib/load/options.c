/* SPDX-License-Identifier: Apache-2.0 */
/* Setting the options of a load. */
#include "load/load.h"

#define KNOWN_FLAGS (((unsigned int)GPUTOPO_LOAD_NIC_DETAILS << 1) - 1)

int gputopo_options_new(struct gputopo_options **options)
{
	struct gputopo_options *made = calloc(1, sizeof(*made));

	if (!made)
		return -ENOMEM;
	made->flags = GPUTOPO_LOAD_DEFAULT;
	*options = made;
	return 0;
}

void gputopo_options_free(struct gputopo_options *options)
{
	if (!options)
		return;
	gputopo__environment_free(&options->environment);
	gputopo__arena_free(&options->arena);
	free(options);
}

int gputopo__replace_text(struct gputopo_options *options, const char **slot, const char *text)
{
	const char *copy = text ? gputopo__copy(&options->arena, text, strlen(text)) : NULL;

	if (text && !copy)
		return -ENOMEM;
	*slot = copy;
	return 0;
}

int gputopo_options_set_flags(struct gputopo_options *options, unsigned int flags)
{
	if (flags & ~KNOWN_FLAGS)
		return -EINVAL;
	options->flags = flags;
	return 0;
}

int gputopo_options_set_environment(struct gputopo_options *options, char *const *variables)
{
	return gputopo__environment_copy(&options->environment, variables);
}

int gputopo_options_set_variable(struct gputopo_options *options, const char *name,
				 const char *value)
{
	return gputopo__environment_put(&options->environment, name, value);
}

void gputopo_options_set_driver_callback(struct gputopo_options *options,
					 gputopo_driver_callback *ask, void *data)
{
	options->ask = ask;
	options->ask_data = data;
}

int gputopo_options_set_source(struct gputopo_options *options, const char *path)
{
	return gputopo_options_set_snapshot(options, NULL, path);
}

int gputopo_options_set_snapshot(struct gputopo_options *options,
				 const struct gputopo_snapshot *snapshot, const char *name)
{
	int status = gputopo__replace_text(options, &options->source,
					   snapshot && !name ? "the snapshot" : name);

	if (status == 0)
		options->snapshot = snapshot;
	return status;
}

int gputopo_options_set_hints(struct gputopo_options *options, const char *path)
{
	return gputopo__replace_text(options, &options->hints, path);
}

int gputopo_options_set_only_gpu(struct gputopo_options *options, const char *address)
{
	if (!gputopo__address_parse(address, &options->only_gpu))
		return -EINVAL;
	options->has_only_gpu = true;
	return 0;
}

void gputopo_options_set_log(struct gputopo_options *options,
			     void (*log)(const struct gputopo_warning *warning, void *data),
			     void *data)
{
	options->log = log;
	options->log_data = data;
}

void gputopo_options_set_capture(struct gputopo_options *options, struct gputopo_snapshot *capture)
{
	options->capture = capture;
}

void gputopo_options_set_hwloc_exporter(struct gputopo_options *options,
					char *(*to_xml)(void *hwloc), void *hwloc,
					bool is_this_machine)
{
	options->hwloc = hwloc;
	options->hwloc_to_xml = to_xml;
	options->hwloc_is_this_machine = is_this_machine;
}

int gputopo_options_set_process(struct gputopo_options *options, int pid, const char *gpu)
{
	int status = pid > 0 ? gputopo__replace_text(options, &options->process_gpu, gpu) : -EINVAL;

	if (status == 0)
		options->pid = pid;
	return status;
}
