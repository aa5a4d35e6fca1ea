/* SPDX-License-Identifier: Apache-2.0 */
/* Slurm's gres.conf. */
#include "export/export.h"
#include "machine.h"

/* A line of the file: a GPU, or a partition of an AMD GPU. */
struct gres_device {
	const struct gputopo_gpu *gpu;
	int minor;
	const char *cores;
};

/* As Slurm's own detection spells it, but with nothing that gres.conf could take for syntax. */
static const char *gres_type(const char *name)
{
	char *type = lower_case(name);

	for (char *c = type; *c; c++)
		if (!isalnum((unsigned char)*c) && *c != '-')
			*c = '_';
	return format("Type=%s", type);
}

/* Slurm refuses anything but whole sockets. */
static const char *gres_cores(const struct gputopo_topology *topology, const int *numbers,
			      const struct gputopo_gpu *gpu)
{
	const struct gputopo_group *socket = socket_around(topology, gputopo_gpu_cpus(gpu));

	if (socket)
		return format("Cores=%s", logical_cores(numbers, gputopo_group_cpus(socket)));
	report_warning("socket-unknown",
		       "the socket of GPU %s is unknown, so its line has no Cores",
		       gputopo_gpu_address(gpu));
	return NULL;
}

static const char *gres_links(const struct list *devices, const struct gres_device *device)
{
	const struct gputopo_pci *pci = gputopo_gpu_pci(device->gpu);
	char *text = allocate(devices->count, sizeof("2048,"));
	char *end = text;

	for (size_t i = 0; i < devices->count; i++) {
		const struct gres_device *other = devices->items[i];
		int links = gputopo_path_between(pci, gputopo_gpu_pci(other->gpu)).nvlinks;

		end += sprintf(end, "%s%d", i ? "," : "", other == device ? -1 : links);
	}
	return format("Links=%s", text);
}

/* Why a GPU gets no line, or NULL. The file is the node's, so other jobs' GPUs belong in it. */
static const char *reason_to_leave_out(const struct gputopo_gpu *gpu)
{
	enum gputopo_gpu_state state = gputopo_gpu_get_state(gpu);

	if (state != GPUTOPO_GPU_OK && state != GPUTOPO_GPU_INACCESSIBLE)
		return format("its state is %s", gputopo_gpu_state_name(state));
	if (gputopo_gpu_get_health(gpu).mig_mode == 1)
		return "it is in MIG mode, and Slurm finds its instances only with AutoDetect=nvml";
	if (gputopo_gpu_is_display_only(gpu))
		return "it is integrated graphics";
	return NULL;
}

static struct list gres_gpus(const struct gputopo_topology *topology)
{
	struct list gpus = { 0 };

	for_each_gpu(gpu, topology) {
		const char *reason = reason_to_leave_out(gpu);

		if (reason)
			report_warning("gpu-left-out", "GPU %s is left out: %s",
				       gputopo_gpu_address(gpu), reason);
		else
			push(&gpus, gpu);
	}
	return gpus;
}

static void add_device(struct list *devices, const struct gputopo_gpu *gpu, int minor,
		       const char *cores)
{
	if (minor < 0)
		fail(EXIT_UNKNOWN,
		     "gres.conf names device files, and the minor of GPU %s is unknown; "
		     "export on the machine, or from a capture",
		     gputopo_gpu_address(gpu));
	push(devices, NEW(struct gres_device, gpu, minor, cores));
}

static int by_minor(const void *a, const void *b)
{
	return ((const struct gres_device *)a)->minor - ((const struct gres_device *)b)->minor;
}

static struct list gres_devices(const struct gputopo_topology *topology, const struct list *gpus)
{
	const int *numbers = number_cores(topology, gputopo_host_cpus(topology));
	struct list devices = { 0 };

	list_for_each(const struct gputopo_gpu *, gpu, gpus) {
		const char *cores = gres_cores(topology, numbers, gpu);

		if (gputopo_gpu_partition_count(gpu) == 0)
			add_device(&devices, gpu, gputopo_gpu_minor(gpu), cores);
		for_each_partition(partition, gpu)
			add_device(&devices, gpu, partition->minor, cores);
	}

	/* Slurm numbers devices by their lines, so these must be in the runtime's order. */
	if (is_amd(topology))
		gputopo__list_sort(&devices, by_minor);
	return devices;
}

void export_gres(FILE *out, const struct gputopo_topology *topology, const char *host)
{
	struct list gpus = gres_gpus(topology);

	if (gpus.count == 0) {
		fprintf(out, "# No usable %s GPU was found.\n",
			gputopo_vendor_term(topology, GPUTOPO_TERM_MAKER));
		return;
	}

	struct list devices = gres_devices(topology, &gpus);
	bool knows_links = check_nvlinks_known(topology, &gpus);
	const char *file = gputopo_vendor_term(topology, GPUTOPO_TERM_DEVICE_FILE);

	/* Otherwise Slurm sets CUDA_VISIBLE_DEVICES too, which HIP applies after ROCr's. */
	const char *flags = is_amd(topology) ? "Flags=amd_gpu_env" : NULL;
	list_for_each(const struct gres_device *, device, &devices) {
		const char *name = gputopo_gpu_name(device->gpu);

		fprintf(out, "%s\n",
			PHRASE(" ", host ? format("NodeName=%s", host) : NULL, "Name=gpu",
			       name ? gres_type(name) : NULL,
			       format("File=%s%d", file, device->minor), device->cores,
			       knows_links ? gres_links(&devices, device) : NULL, flags));
	}
}
