/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

/* From this release on, reading a GPU's "information" no longer wakes it. */
#define FIRST_DRIVER_THAT_LETS_SLEEP 590
#define MOST_MINORS 254

/* NULL unless the name is an address. */
static struct gputopo_gpu *add_gpu(struct load *load, const char *name, enum gputopo_source source)
{
	pci_address address;

	if (load->topology->gpus.count > GPUTOPO_MAX_GPUS ||
	    !gputopo__address_parse(name, &address))
		return NULL;
	return gputopo__gpu_add(load->topology, gputopo__pci_add(load->topology, address), source);
}

/* Gives false if the driver has no list of GPUs. */
static bool add_listed_gpus(struct load *load)
{
	char only[ADDRESS_TEXT_SIZE];

	if (load->options->has_only_gpu) {
		gputopo__address_format(load->options->only_gpu, only);
		if (!gputopo__can_access(load->reader, F_OK, NVIDIA_DIR "/gpus/%s", only))
			return gputopo__can_access(load->reader, F_OK, NVIDIA_DIR "/gpus");
		return add_gpu(load, only, GPUTOPO_SOURCE_PROCFS);
	}

	struct list names = gputopo__read_directory(load->reader, NVIDIA_DIR "/gpus");
	list_for_each(const char *, name, &names)
		add_gpu(load, name, GPUTOPO_SOURCE_PROCFS);
	return load->reader->status == 0;
}

/* The state of a GPU that is on the bus, but not in the driver's list if there is one. */
static enum gputopo_gpu_state state_off_the_list(struct load *load, const char *address,
						 bool has_list)
{
	const char *driver = gputopo__read_pci_link(load, address, "driver");

	/* Container runtimes hide the other GPUs from the list. */
	if (gputopo__is_module(load, driver))
		return has_list ? GPUTOPO_GPU_INACCESSIBLE : GPUTOPO_GPU_OK;

	/* Somebody else's copy of sysfs may simply lack the driver's files. */
	return driver || has_list || load->is_complete ? GPUTOPO_GPU_NO_DRIVER : GPUTOPO_GPU_OK;
}

void gputopo__nvidia_find_gpus(struct load *load)
{
	bool has_list = add_listed_gpus(load);
	struct list names = gputopo__unlisted_gpus(load, has_list);

	list_for_each(const char *, name, &names) {
		struct gputopo_gpu *gpu = add_gpu(load, name, GPUTOPO_SOURCE_SYSFS);

		if (gpu)
			gputopo__gpu_set_state(gpu, state_off_the_list(load, name, has_list),
					       GPUTOPO_SOURCE_SYSFS);
	}
}

/* The open and the proprietary module word the line differently; both have one "580.178.04". */
static void read_version(struct load *load)
{
	const char *text = gputopo__read(load->reader, OPTIONAL, NVIDIA_DIR "/version");
	struct list words = gputopo__split(
		load->arena, gputopo__field(load->arena, text, "NVRM version"), " \t");

	list_for_each(const char *, word, &words) {
		if (isdigit((unsigned char)*word) && strchr(word, '.') &&
		    !word[strspn(word, "0123456789.")]) {
			load->topology->driver_version = word;
			load->topology->sources[GPUTOPO_HOST_DRIVER_VERSION] =
				GPUTOPO_SOURCE_PROCFS;
			return;
		}
	}
	if (text)
		gputopo__reader_garbled(load->reader);
}

static bool would_wake(struct load *load, const struct gputopo_gpu *gpu)
{
	if (!gpu->is_suspended)
		return false;
	if (!load->topology->driver_version)
		read_version(load);
	return !load->topology->driver_version ||
	       strtol(load->topology->driver_version, NULL, 10) < FIRST_DRIVER_THAT_LETS_SLEEP;
}

/* The file as another process has read it for us, if it is whole. Reading it is slow. */
static const char *relayed_information(struct arena *arena, const char *answer,
				       const struct gputopo_gpu *gpu)
{
	const char *heading = gputopo__format(arena, "/%s/information\n", gpu->pci->text);
	const char *text = strstr(answer, heading);

	if (!text)
		return NULL;

	const char *end = strstr(text, "\nfile: ");
	text = gputopo__copy(arena, text, end ? (size_t)(end - text) : strlen(text));
	if (!gputopo__field(arena, text, "Model"))
		return NULL;
	return gputopo__parse_int(gputopo__field(arena, text, "Device Minor")) < 0 ? NULL : text;
}

static void read_information(struct load *load, struct gputopo_gpu *gpu, const char *answer)
{
	struct arena *arena = load->arena;

	gpu->is_suspended = gputopo__is_suspended(load, gpu->pci->text);
	if (would_wake(load, gpu)) {
		if (WANTS(load, GPUTOPO_LOAD_IDENTITY))
			WARN(load->topology, "gpu-suspended",
			     "GPU %s is asleep, and its UUID and minor stay unknown since asking "
			     "would wake it",
			     gpu->pci->text);
		return;
	}

	const char *text = answer ? relayed_information(arena, answer, gpu) : NULL;
	if (!text)
		text = gputopo__read(load->reader, NEEDED, NVIDIA_DIR "/gpus/%s/information",
				     gpu->pci->text);

	const char *model = gputopo__field(arena, text, "Model");
	const char *vbios = gputopo__field(arena, text, "Video BIOS");
	const char *excluded = gputopo__field(arena, text, "Blacklisted");
	int64_t minor = gputopo__number_in(load, text, "Device Minor", INT_MAX);

	if (text && load->reader->status == 0 && (!model || minor < 0))
		gputopo__reader_garbled(load->reader);
	if (model && strcmp(model, "Unknown") != 0)
		gputopo__gpu_learn_name(gpu, gputopo__printable(arena, model),
					GPUTOPO_SOURCE_PROCFS);
	gputopo__gpu_learn_uuid(
		gpu, gputopo__parse_uuid(arena, gputopo__field(arena, text, "GPU UUID"), "GPU-"),
		GPUTOPO_SOURCE_PROCFS);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_MINOR, minor, GPUTOPO_SOURCE_PROCFS);

	/* It reads "??.??.??.??.??" until the driver has started the GPU. */
	if (vbios && !strchr(vbios, '?'))
		gpu->vbios = gputopo__printable(arena, vbios);
	if (!excluded)
		excluded = gputopo__field(arena, text, "GPU Excluded");
	if (excluded && strcmp(excluded, "Yes") == 0 && gpu->state == GPUTOPO_GPU_OK)
		gputopo__gpu_set_state(gpu, GPUTOPO_GPU_EXCLUDED, GPUTOPO_SOURCE_PROCFS);
}

static void read_numa_status(struct load *load, struct gputopo_gpu *gpu)
{
	struct arena *arena = load->arena;
	const char *text = gputopo__read(load->reader, QUIET, NVIDIA_DIR "/gpus/%s/numa_status",
					 gpu->pci->text);
	const char *node = gputopo__field(arena, text, "Node");
	const char *status = gputopo__field(arena, text, "Status");
	int64_t id = gputopo__parse_number(node, 10, GPUTOPO_MAX_NODES - 1);

	if (load->reader->status == -ENOENT || (node && strcmp(node, "-1") == 0))
		return;

	/* Reading fails with EIO under MIG, which is nothing to warn of. */
	if (id < 0 || !status || load->reader->status < 0) {
		load->topology->gpu_memory_is_unclear = true;
		if (load->reader->status != -EIO)
			gputopo__reader_garbled(load->reader);
	}
	if (id < 0)
		return;
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY_NODE, id, GPUTOPO_SOURCE_PROCFS);
	if (status)
		gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY_NODE_ONLINE,
				   strcmp(status, "online") == 0, GPUTOPO_SOURCE_PROCFS);
	gputopo__gpu_learn(
		gpu, GPUTOPO_FACT_MEMORY_NODE_SIZE,
		gputopo__parse_number(gputopo__field(arena, text, "Size"), 16, INT64_MAX),
		GPUTOPO_SOURCE_PROCFS);
}

static bool wants_memory_nodes(const struct load *load)
{
	if (!WANTS(load, GPUTOPO_LOAD_NODES))
		return false;
	for_each_node(node, load->topology)
		if (gputopo_node_get_kind(node) != GPUTOPO_NODE_CPU)
			return true;
	return WANTS(load, GPUTOPO_LOAD_IDENTITY);
}

/* access() honours the device cgroup without opening the GPU, which would wake it. */
static bool may_use_minor(struct load *load, int minor)
{
	return gputopo__can_access(load->reader, R_OK | W_OK, NVIDIA_DEVICE "%d", minor);
}

/* Drivers that have the parameter "ExcludedGpus" still obey its old name. */
static bool excludes_no_gpu(struct load *load)
{
	const char *params = gputopo__read(load->reader, QUIET, NVIDIA_DIR "/params");
	const char *excluded = gputopo__field(load->arena, params, "ExcludedGpus");
	const char *by_old_name = gputopo__field(load->arena, params, "GpuBlacklist");

	if (by_old_name && strcmp(by_old_name, "\"\"") != 0)
		return false;
	return excluded && strcmp(excluded, "\"\"") == 0;
}

/*
 * Reading "information" takes the driver's locks, and longer than all the rest of a load. If every
 * device file is usable and the driver excludes no GPU, it cannot change who may use what.
 */
static bool all_are_usable(struct load *load)
{
	size_t minors = 0;

	while (minors < MOST_MINORS && may_use_minor(load, (int)minors))
		minors++;
	if (load->reader->status != -ENOENT || minors < load->topology->gpus.count)
		return false;

	for_each_gpu(gpu, load->topology)
		if (gpu->pci->device != gputopo_gpu_at(load->topology, 0)->pci->device ||
		    gpu->pci->device < 0)
			return false;
	return excludes_no_gpu(load);
}

static bool needs_information(struct load *load, const char *visible)
{
	/* A replay should be able to take the same short cut. */
	if (load->reader->root.capture)
		all_are_usable(load);
	if (WANTS(load, GPUTOPO_LOAD_IDENTITY))
		return true;
	return !load->options->has_only_gpu &&
	       (gputopo__nvidia_is_uuid(visible) || !all_are_usable(load));
}

static void read_listed_files(struct arena *scratch, const char *question, FILE *out)
{
	struct list lines = gputopo__split(scratch, question, "\n");
	struct bytes content = { 0 };

	list_for_each(const char *, line, &lines)
		if (gputopo__after(line, "file: ") &&
		    gputopo__read_file(gputopo__after(line, "file: "), &content) == 0)
			fprintf(out, "%s\n%s\n", line, content.data);
	free(content.data);
	fputs("read: all\n", out);
}

const struct driver gputopo__module_driver = { .name = "the NVIDIA module",
					       .answer = read_listed_files };

/* No signal ends a read that waits for the module's locks. So a rank has its callback try first. */
static const char *try_locking_files(struct load *load, const char *name)
{
	const char *root = load->topology->sysroot ? load->topology->sysroot : "";
	struct gputopo_error cause = { 0 };
	struct list lines = { 0 };
	const char *answer = NULL;

	if (!load->options->is_for_rank || !load->options->ask || !load->is_live ||
	    load->status < 0)
		return NULL;
	for_each_gpu(gpu, load->topology)
		if (!gputopo__is_suspended(load, gpu->pci->text))
			gputopo__list_add(load->arena, &lines,
					  gputopo__format(load->arena,
							  "file: %s" NVIDIA_DIR "/gpus/%s/%s\n",
							  root, gpu->pci->text, name));

	const char *question = gputopo__join(load->arena, &lines, "");
	if (gputopo__ask(load, &gputopo__module_driver, question, &answer, &cause) == -ETIMEDOUT)
		END_LOAD(load, -ETIMEDOUT, "the NVIDIA module's files did not answer: %s",
			 cause.message);
	return answer;
}

void gputopo__nvidia_describe_gpus(struct load *load)
{
	const char *visible = gputopo__variable(load->environment, CUDA_VISIBLE_VARIABLE);
	const char *answer = NULL;

	/* The version decides how many MIG instances a process is shown. */
	if (WANTS(load, GPUTOPO_LOAD_IDENTITY) ||
	    (gputopo__after(visible, "MIG-") && strchr(visible, ',')))
		read_version(load);
	if (load->topology->gpus.count == 0)
		return;

	bool with_information = needs_information(load, visible);
	bool with_memory_nodes = wants_memory_nodes(load);
	bool has_devices =
		with_information && gputopo__can_access(load->reader, F_OK, "/dev/nvidiactl");
	if (with_information || with_memory_nodes)
		answer = try_locking_files(load, with_information ? "information" : "numa_status");
	if (load->status < 0)
		return;
	for_each_gpu(gpu, load->topology) {
		if (gputopo_gpu_source(gpu, GPUTOPO_FACT_ADDRESS) != GPUTOPO_SOURCE_PROCFS)
			continue;
		gpu->lacks_device_files = with_information && !has_devices;
		if (with_information)
			read_information(load, gpu, answer);
		if (with_memory_nodes && !gpu->is_suspended)
			read_numa_status(load, gpu);
		if (has_devices && gputopo_gpu_minor(gpu) >= 0 &&
		    !may_use_minor(load, gputopo_gpu_minor(gpu)) && gpu->state == GPUTOPO_GPU_OK)
			gputopo__gpu_set_state(gpu, GPUTOPO_GPU_INACCESSIBLE,
					       GPUTOPO_SOURCE_PROCFS);
	}
}
