/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo capture */
#include "capture/capture.h"
#include "commands/commands.h"
#include "export/export.h"

#include <sys/utsname.h>
#include <unistd.h>

#define LOAD_FLAGS (GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_ALL_CACHES | GPUTOPO_LOAD_LINKS)

struct recorder {
	const struct arguments *arguments;
	const char *source;
	struct gputopo_snapshot *snapshot;
};

static struct gputopo_options *capture_options(const struct recorder *recorder, unsigned int flags)
{
	struct gputopo_options *options =
		other_machine_options(recorder->arguments, recorder->source, flags);

	gputopo_options_set_capture(options, recorder->snapshot);
	ignore_nic_defaults(recorder->arguments, options);

	/* The drivers should answer for every GPU. A replay applies the variables afresh. */
	include_hidden_gpus(options);
	return options;
}

/* Adds the files that a replay with another --vendor reads. This starts no driver. */
static void record_other_vendor(const struct recorder *recorder, enum gputopo_vendor recorded)
{
	enum gputopo_vendor vendor = GPUTOPO_VENDOR_NVIDIA;
	unsigned int flags = LOAD_FLAGS;

	/* For AMD's GPUs, this flag only reads their links from sysfs. */
	if (recorded == GPUTOPO_VENDOR_NVIDIA) {
		vendor = GPUTOPO_VENDOR_AMD;
		flags |= GPUTOPO_LOAD_NVML;
	}

	struct gputopo_options *options = capture_options(recorder, flags);
	gputopo_options_set_vendor(options, vendor);

	/* A map names GPUs of the first vendor. */
	check_memory(gputopo_options_set_nic_map(options, NULL, NULL));
	load_quietly(options);
}

static struct gputopo_snapshot *record(const struct arguments *arguments)
{
	unsigned int flags = LOAD_FLAGS | GPUTOPO_LOAD_HWLOC;
	struct gputopo_snapshot *snapshot = new_snapshot();
	struct recorder recorder = { arguments, rereadable(arguments->from), snapshot };
	struct utsname system;

	if (!flag(arguments, "no-driver"))
		flags |= GPUTOPO_LOAD_CUDA | GPUTOPO_LOAD_CUDA_FOR_ORDER | GPUTOPO_LOAD_NVML;

	const struct gputopo_topology *topology = load_and_warn(capture_options(&recorder, flags));
	record_other_vendor(&recorder, gputopo_get_vendor(topology));
	if (!why_no_hwloc(topology)) {
		struct buffer *xml = buffer_begin();

		export_hwloc(xml->out, topology);
		buffer_end(xml);
		add_text_file(snapshot, "gputopo/hwloc.xml", xml->bytes.data);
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
		struct json_t *doc = doc_begin();

		doc_text(doc, "file", path);
		doc_number(doc, "size", (int64_t)archive->bytes.size);
		doc_print(doc);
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
