/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo capture */
#include "capture/capture.h"
#include "commands/commands.h"
#include "export/export.h"

#include <sys/utsname.h>

#define LOAD_FLAGS (GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_ALL_CACHES | GPUTOPO_LOAD_LINKS)

static struct gputopo_options *capture_options(const struct arguments *arguments,
					       const char *source,
					       struct gputopo_snapshot *snapshot,
					       unsigned int flags)
{
	struct gputopo_options *options =
		other_machine_options(arguments, source, LOAD_FLAGS | flags);

	gputopo_options_set_capture(options, snapshot);
	ignore_nic_defaults(arguments, options);

	/* The drivers should answer for every GPU. A replay applies the variables afresh. */
	check_memory(gputopo_options_unhide_gpus(options));
	return options;
}

static struct gputopo_snapshot *record(const struct arguments *arguments)
{
	unsigned int drivers = unless_no_driver(
		arguments, GPUTOPO_LOAD_CUDA | GPUTOPO_LOAD_CUDA_FOR_ORDER | GPUTOPO_LOAD_NVML);
	struct gputopo_snapshot *snapshot = new_snapshot();
	const char *source = rereadable(arguments->from);
	const struct gputopo_topology *topology = load_and_warn(
		capture_options(arguments, source, snapshot, GPUTOPO_LOAD_HWLOC | drivers));
	struct utsname system;

	/*
	 * A replay with the other --vendor reads more files. This starts no driver, since for AMD's
	 * GPUs the flag only reads their links from sysfs. A map names GPUs of the first vendor.
	 */
	struct gputopo_options *other = capture_options(arguments, source, snapshot,
							is_amd(topology) ? 0 : GPUTOPO_LOAD_NVML);
	gputopo_options_set_vendor(other,
				   is_amd(topology) ? GPUTOPO_VENDOR_NVIDIA : GPUTOPO_VENDOR_AMD);
	check_memory(gputopo_options_set_nic_map(other, NULL, NULL));
	load_quietly(other);

	if (!why_no_hwloc(topology)) {
		struct buffer *xml = buffer_begin();

		export_hwloc(xml->out, topology);
		add_text_file(snapshot, "gputopo/hwloc.xml", buffer_end(xml));
	}
	if (!arguments->from && uname(&system) == 0)
		add_text_file(snapshot, "gputopo/origin",
			      format("host: %s\nkernel: %s\ngputopo: %s\n", system.nodename,
				     system.release, gputopo_version()));
	return snapshot;
}

static int capture(const struct arguments *arguments)
{
	const char *path = arguments->operands[0];
	const struct destination destination = find_destination(path);

	if (destination.fd == STDOUT_FILENO && arguments->json)
		fail_usage(arguments, "the archive and --json cannot share standard output");
	if (would_replace(&destination) && !flag(arguments, "force"))
		fail(EXIT_FAILED, "%s exists; give --force to replace it", path);

	const struct gputopo_snapshot *snapshot = record(arguments);
	const struct buffer *archive =
		pack_archive(flag(arguments, "no-anonymize") ? snapshot : anonymize(snapshot));
	write_file(&destination, archive);

	if (arguments->json) {
		doc_text(arguments->json, "file", path);
		doc_number(arguments->json, "size", (int64_t)archive->bytes.size);
	}
	return EXIT_DONE;
}

const struct command capture_command = {
	.name = "capture",
	.operands = "FILE.tar.gz",
	.least_operands = 1,
	.most_operands = 1,
	.summary = "Save this machine, with the drivers' answers, for --from",
	.run = capture,
};
