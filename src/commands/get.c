/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo get: it loads only what its one field needs. */
#include "commands/commands.h"

#define HOST_PREFIX "host."

static const char *names_of(const struct field *fields)
{
	struct list names = { 0 };

	for (const struct field *field = fields; field->name; field++)
		push(&names, field->name);
	return join(names, ", ");
}

static void print_fields(void)
{
	printf("\nA NIC has these fields:\n    %s\n", names_of(nic_fields));
	printf("A disk has these fields:\n    %s\n", names_of(disk_fields));
	puts("\nFields:");
	for (const struct field *field = gpu_fields; field->name; field++)
		printf("  %s\n", field->name);
	for (const struct field *field = host_fields; field->name; field++)
		printf("  " HOST_PREFIX "%s\n", field->name);
}

static const struct field *find_field(const struct field *field, const char *name)
{
	while (field->name && !is_same(field->name, name))
		field++;
	return field->name ? field : NULL;
}

static unsigned int with_drivers(const struct arguments *arguments, unsigned int flags)
{
	bool cuda = holds_against(arguments, "cuda", "no-driver");
	bool no_driver = holds_against(arguments, "no-driver", "cuda");

	if (cuda && no_driver)
		fail_usage(arguments, "--no-driver does not go with --cuda");
	if (no_driver)
		return flags & ~(unsigned int)(GPUTOPO_LOAD_DRIVERS_IF_NEEDED | GPUTOPO_LOAD_CUDA |
					       GPUTOPO_LOAD_CUDA_FOR_CORES);
	if (cuda)
		return flags | GPUTOPO_LOAD_CUDA;
	return flags;
}

static const struct gputopo_topology *load_for_gpu(const struct arguments *arguments,
						   const struct field *field, const char *name)
{
	bool is_address = strchr(name, '.'); /* no other name for a GPU has a dot */
	bool is_ordinal = !name[strspn(name, "0123456789")];
	unsigned int flags = field->needs | GPUTOPO_LOAD_DRIVERS_IF_NEEDED;

	/* An address needs no look at the other GPUs, unless the field depends on them. */
	if (is_address && !(field->needs & GPUTOPO_LOAD_CUDA_FOR_ORDER)) {
		struct gputopo_options *options = machine_options(
			arguments,
			with_drivers(arguments, field->needs | GPUTOPO_LOAD_NVML_IF_NEEDED));
		bool is_valid = gputopo_options_set_only_gpu(options, name) >= 0;
		const struct gputopo_topology *topology = is_valid ? load_quietly(options) : NULL;

		if (topology && gputopo_gpu_count(topology))
			return topology;
	}
	if (is_address)
		flags |= GPUTOPO_LOAD_ALL_GPUS;
	else if (!is_ordinal)
		flags |= GPUTOPO_LOAD_IDENTITY;
	if (gputopo__after(name, "MIG-"))
		flags |= unless_no_driver(arguments, GPUTOPO_LOAD_NVML);
	return load_quietly(machine_options(arguments, with_drivers(arguments, flags)));
}

static int print_value(const struct arguments *arguments, struct value value, const char *what)
{
	const char *text = value_text(value);

	if (arguments->json) {
		doc_text(arguments->json, "field", arguments->operands[0]);
		doc_value(arguments->json, "value", value);
	} else if (text) {
		puts(text);
	}
	if (text)
		return EXIT_DONE;
	inform("%s is unknown", what);
	return EXIT_UNKNOWN;
}

static int get_of_host(const struct arguments *arguments, const struct field *field,
		       const char *name)
{
	if (arguments->operands[1])
		fail_usage(arguments, "%s belongs to no GPU", name);

	const struct gputopo_topology *topology = load_machine(arguments, field->needs);
	return print_value(arguments, field->get((struct thing){ .topology = topology }), name);
}

static int get_of_gpu(const struct arguments *arguments, const struct field *field,
		      const char *name)
{
	const char *gpu_name = arguments->operands[1] ? arguments->operands[1] : "0";
	const struct gputopo_topology *topology = load_for_gpu(arguments, field, gpu_name);

	print_load_warnings(topology);

	const struct gputopo_gpu *gpu = find_gpu(topology, gpu_name);
	if (strcmp(name, "nics") == 0 && gputopo_gpu_pairing_note(gpu))
		inform("note: %s", gputopo_gpu_pairing_note(gpu));

	const char *what = format("%s of GPU %s", name, gputopo_gpu_address(gpu));
	return print_value(arguments, field->get((struct thing){ topology, .gpu = gpu }), what);
}

/* A GPU's name starts with a digit or with "GPU-" or "MIG-", or else it holds a colon. */
static bool is_device_name(const char *name)
{
	if (!isalpha((unsigned char)*name) && *name != '/')
		return false;
	if (strncasecmp(name, "GPU-", 4) == 0 || strncasecmp(name, "MIG-", 4) == 0)
		return false;
	return !strchr(name, ':');
}

static int get_of_device(const struct arguments *arguments, const char *name)
{
	const char *device = arguments->operands[1];
	bool is_disk = *device == '/' || gputopo__after(device, "nvme");
	unsigned int kind = is_disk ? GPUTOPO_LOAD_DISKS : GPUTOPO_LOAD_NIC_DETAILS;
	struct thing of = { .topology = load_machine(arguments, kind | GPUTOPO_LOAD_NODES) };
	const struct field *fields = is_disk ? disk_fields : nic_fields;
	const struct field *field = find_field(fields, name);
	struct gputopo_error error;

	if (!is_disk)
		of.nic = gputopo_nic_find(of.topology, device);
	else if (gputopo_disk_find(of.topology, device, &of.disk, &error) < 0)
		fail(EXIT_USAGE, "%s", error.message);
	if (!of.nic && !of.disk)
		fail(EXIT_USAGE,
		     "\"%s\" is no GPU name, and no NIC or disk here has it: give a GPU's ordinal, "
		     "PCI address, UUID or minor:N",
		     device);
	if (!field)
		fail_usage(arguments, "%s has no field \"%s\"; it has %s", device, name,
			   names_of(fields));
	return print_value(arguments, field->get(of), format("%s of %s", name, device));
}

static int get(const struct arguments *arguments)
{
	const char *name = arguments->operands[0];
	bool is_of_host = gputopo__after(name, HOST_PREFIX);
	const struct field *field = is_of_host ? find_field(host_fields, name + strlen(HOST_PREFIX))
					       : find_field(gpu_fields, name);

	if (!is_of_host && arguments->operands[1] && is_device_name(arguments->operands[1]))
		return get_of_device(arguments, name);
	if (!field)
		fail_usage(arguments, "there is no field \"%s\"", name);
	return is_of_host ? get_of_host(arguments, field, name)
			  : get_of_gpu(arguments, field, name);
}

const struct command get_command = {
	.name = "get",
	.operands = "FIELD [DEVICE]",
	.least_operands = 1,
	.most_operands = 2,
	.summary = "Print one bare value of a GPU, a NIC or a disk; GPU 0 by default",
	.print_more_help = print_fields,
	.needs_only_libc = true,
	.run = get,
};
