/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

#include "health/health.h"

#include <gputopo/health.h>
#include <inttypes.h>

struct metric {
	const char *name; /* one that ends in "_total" is a counter, and any other a gauge */
	const char *help;
	struct list samples;
	struct index places; /* of the samples, from 1, by their labels */
};

struct sample {
	const char *labels;
	int64_t value;
};

/* Makes `name="value"`, escaped. NULL if the value is. PHRASE(",", ...) joins labels. */
static const char *label(const char *name, const char *value)
{
	if (!value)
		return NULL;

	char *escaped = allocate(2 * strlen(value) + 1, 1);
	char *end = escaped;
	for (; *value; value++) {
		if (*value == '\n')
			end = stpcpy(end, "\\n");
		else if (*value == '\\')
			end = stpcpy(end, "\\\\");
		else if (*value == '"')
			end = stpcpy(end, "\\\"");
		else
			*end++ = *value;
	}
	return format("%s=\"%s\"", name, escaped);
}

/* The node exporter drops a sample that is there twice, and logs an error at every scrape. */
static struct sample *sample_of(struct metric *metric, const char *labels, int64_t first_value)
{
	const char *braced = labels ? format("{%s}", labels) : "";
	int64_t *place = index_entry(&metric->places, braced);

	if (*place == 0) {
		push(&metric->samples, NEW(struct sample, braced, first_value));
		*place = (int64_t)metric->samples.count;
	}
	return metric->samples.items[*place - 1];
}

/* Leaves out a negative value, which is unknown, and a second sample with the same labels. */
static void add_sample(struct metric *metric, const char *labels, int64_t value)
{
	if (value >= 0)
		sample_of(metric, labels, value);
}

/* Adds one to the sample with these labels, which starts at zero. */
static void count_sample(struct metric *metric, const char *labels)
{
	sample_of(metric, labels, 0)->value++;
}

static bool is_counter(const struct metric *metric)
{
	const char *last_word = strrchr(metric->name, '_');

	return last_word && strcmp(last_word, "_total") == 0;
}

/* Writes nothing for a metric that has no sample. */
static void write_metric(FILE *out, const struct metric *metric)
{
	if (metric->samples.count == 0)
		return;
	fprintf(out, "# HELP %s %s\n", metric->name, metric->help);
	fprintf(out, "# TYPE %s %s\n", metric->name, is_counter(metric) ? "counter" : "gauge");
	for (size_t i = 0; i < metric->samples.count; i++) {
		const struct sample *sample = metric->samples.items[i];

		fprintf(out, "%s%s %" PRId64 "\n", metric->name, sample->labels, sample->value);
	}
}

enum metric_id {
	INFO,
	GPUS,
	GPU_INFO,
	GPU_STATE,
	GPU_NODE,
	GPU_NVLINKS,
	GPU_FABRIC,
	NIC_INFO,
	NIC_UP,
	NIC_NODE,
	NIC_RATE,
	NIC_TIMES_DOWN,
	LINK_WIDTH_NOW,
	LINK_WIDTH_MOST,
	LINK_SPEED_NOW,
	LINK_SPEED_MOST,
	LINK_ERRORS,
	FINDINGS,
	FINDING,
	UNCHECKED,
};

static struct metric metrics[] = {
	[INFO] = { .name = "gputopo_info",
		   .help = "The versions of gputopo and of the GPU driver." },
	[GPUS] = { .name = "gputopo_gpus", .help = "The number of GPUs, in any state." },
	[GPU_INFO] = { .name = "gputopo_gpu_info",
		       .help = "A GPU's names, firmware and nearest CPUs and NICs." },
	[GPU_STATE] = { .name = "gputopo_gpu_state",
			.help = "1 for the state that a GPU is in, and 0 for the others." },
	[GPU_NODE] = { .name = "gputopo_gpu_numa_node", .help = "The host node nearest a GPU." },
	[GPU_NVLINKS] = { .name = "gputopo_gpu_nvlinks",
			  .help = "A GPU's active NVLinks to other GPUs, switches and CPUs." },
	[GPU_FABRIC] = { .name = "gputopo_gpu_nvlink_health",
			 .help = "1 for the state of a GPU's NVSwitch fabric, and 0 for the "
				 "others." },
	[NIC_INFO] = { .name = "gputopo_nic_info", .help = "A NIC's fabric." },
	[NIC_UP] = { .name = "gputopo_nic_up", .help = "1 if a port of the NIC is up." },
	[NIC_NODE] = { .name = "gputopo_nic_numa_node", .help = "The host node nearest a NIC." },
	[NIC_RATE] = { .name = "gputopo_nic_rate_bytes_per_second",
		       .help = "The rate of a NIC's fastest port that is up." },
	[NIC_TIMES_DOWN] = { .name = "gputopo_nic_link_downs_total",
			     .help = "How often the worst port of an RDMA device has gone down." },
	[LINK_WIDTH_NOW] = { .name = "gputopo_pcie_link_lanes",
			     .help = "The lanes that a PCIe link uses now." },
	[LINK_WIDTH_MOST] = { .name = "gputopo_pcie_link_max_lanes",
			      .help = "The most lanes that the device can use." },
	[LINK_SPEED_NOW] = { .name = "gputopo_pcie_link_transfers_per_second",
			     .help = "The speed of a PCIe link now. An idle GPU lowers it." },
	[LINK_SPEED_MOST] = { .name = "gputopo_pcie_link_max_transfers_per_second",
			      .help = "The top speed of the device." },
	[LINK_ERRORS] = { .name = "gputopo_pcie_errors_total",
			  .help = "The PCIe errors that the kernel has counted for a device." },
	[FINDINGS] = { .name = "gputopo_findings",
		       .help = "The number of findings of gputopo doctor." },
	[FINDING] = { .name = "gputopo_finding",
		      .help = "The findings of gputopo doctor with one code and subject." },
	[UNCHECKED] = { .name = "gputopo_unchecked",
			.help = "1 for each check of gputopo doctor that lacks its facts." },
};

static int64_t transfers_per_second(int megatransfers)
{
	return (int64_t)megatransfers * 1000000;
}

static void add_link(const struct gputopo_pci *pci, const char *kind)
{
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);
	static const char *const classes[] = { "correctable", "nonfatal", "fatal" };
	const char *device =
		PHRASE(",", label("pci", gputopo_pci_address(pci)), label("kind", kind));

	add_sample(&metrics[LINK_WIDTH_NOW], device, link.width);
	add_sample(&metrics[LINK_WIDTH_MOST], device, link.max_width);
	add_sample(&metrics[LINK_SPEED_NOW], device, transfers_per_second(link.speed));
	add_sample(&metrics[LINK_SPEED_MOST], device, transfers_per_second(link.max_speed));
	for (enum gputopo_pcie_error error = 0; error < ARRAY_SIZE(classes); error++)
		add_sample(&metrics[LINK_ERRORS],
			   PHRASE(",", device, label("class", classes[error])),
			   gputopo_pci_get_health(pci).errors[error]);
}

static void add_bridges(const struct gputopo_topology *topology)
{
	for (size_t i = 0; i < gputopo_pci_count(topology); i++) {
		const struct gputopo_pci *pci = gputopo_pci_at(topology, i);
		enum gputopo_pci_kind kind = gputopo_pci_get_kind(pci);

		if (kind == GPUTOPO_PCI_SWITCH)
			add_link(pci, "switch");
		if (kind == GPUTOPO_PCI_ROOT_PORT || kind == GPUTOPO_PCI_DOWNSTREAM_PORT)
			add_link(pci, "port");
	}
}

static void add_gpu_states(const struct gputopo_gpu *gpu, const char *device)
{
	static const char *const healths[] = {
		[GPUTOPO_NVLINK_HEALTHY] = "healthy",
		[GPUTOPO_NVLINK_JOINING] = "joining",
		[GPUTOPO_NVLINK_LIMITED] = "limited",
		[GPUTOPO_NVLINK_UNHEALTHY] = "unhealthy",
		[GPUTOPO_NVLINK_NOT_JOINED] = "not-joined",
	};
	enum gputopo_nvlink_health health = gputopo_gpu_get_health(gpu).nvlink_health;

	for (enum gputopo_gpu_state state = GPUTOPO_GPU_OK; state <= GPUTOPO_GPU_LOST; state++)
		add_sample(&metrics[GPU_STATE],
			   PHRASE(",", device, label("state", gputopo_gpu_state_name(state))),
			   state == gputopo_gpu_get_state(gpu));
	if (health == GPUTOPO_NVLINK_HEALTH_UNKNOWN)
		return;
	for (enum gputopo_nvlink_health state = GPUTOPO_NVLINK_HEALTHY;
	     state <= GPUTOPO_NVLINK_NOT_JOINED; state++)
		add_sample(&metrics[GPU_FABRIC],
			   PHRASE(",", device, label("state", healths[state])), state == health);
}

static void add_gpu(const struct gputopo_gpu *gpu)
{
	struct gputopo_gpu_health health = gputopo_gpu_get_health(gpu);
	const char *device = label("pci", gputopo_gpu_address(gpu));
	const char *facts =
		PHRASE(",", device, label("uuid", gputopo_gpu_uuid(gpu)),
		       label("name", gputopo_gpu_name(gpu)), label("vbios", health.vbios),
		       label("socket", number_text(gputopo_gpu_socket(gpu))),
		       label("cpus", gputopo_set_text(gputopo_gpu_cpus(gpu))),
		       label("nics", join(nic_labels(gpu), ",")),
		       label("nvlink_domain", health.nvlink_domain));

	add_sample(&metrics[GPU_INFO], facts, 1);
	add_gpu_states(gpu, device);
	add_sample(&metrics[GPU_NODE], device, gputopo_gpu_numa_node(gpu));
	add_sample(&metrics[GPU_NVLINKS], device, count_all_nvlinks(gpu));
	add_link(gputopo_gpu_pci(gpu), "gpu");
}

static void add_nic(const struct gputopo_nic *nic)
{
	struct gputopo_nic_status status = gputopo_nic_get_status(nic);
	const struct gputopo_pci *pci = gputopo_nic_pci(nic);
	const char *device =
		PHRASE(",", label("pci", gputopo_pci_address(pci)), label("nic", nic_label(nic)));
	const char *fabric = gputopo_fabric_name(gputopo_nic_get_fabric(nic));

	add_sample(&metrics[NIC_INFO], PHRASE(",", device, label("fabric", fabric)), 1);
	add_sample(&metrics[NIC_UP], device, status.usable);
	add_sample(&metrics[NIC_NODE], device, gputopo_pci_numa_node(pci));
	add_sample(&metrics[NIC_RATE], device, status.rate);
	add_sample(&metrics[NIC_TIMES_DOWN], device, status.times_down);
	add_link(pci, "nic");
}

/* Messages are left out: they hold numbers, and each new label would start a new series. */
static void add_findings(const struct gputopo_topology *topology,
			 const struct gputopo_topology *other_vendor)
{
	struct checkup_options options = { .other_vendor = other_vendor };
	struct list findings = examine(topology, &options);

	for (enum severity severity = SEVERITY_FAULT; severity < SEVERITY_COUNT; severity++)
		add_sample(&metrics[FINDINGS], label("severity", severity_name(severity)),
			   count_findings(&findings, severity));
	for (size_t i = 0; i < findings.count; i++) {
		const struct finding *finding = findings.items[i];

		count_sample(&metrics[FINDING],
			     PHRASE(",", label("code", finding->code),
				    label("severity", severity_name(finding->severity)),
				    label("subject", finding->subject)));
	}
}

static void add_gaps(const struct gputopo_topology *topology)
{
	struct list gaps = find_gaps(topology);

	for (size_t i = 0; i < gaps.count; i++) {
		const struct gap *gap = gaps.items[i];

		add_sample(&metrics[UNCHECKED], label("check", gap->check), 1);
	}
}

void export_prometheus(FILE *out, const struct gputopo_topology *topology,
		       const struct gputopo_topology *other_vendor)
{
	const char *versions =
		PHRASE(",", label("version", gputopo_version()),
		       label("driver_version", gputopo_host_driver_version(topology)));

	add_sample(&metrics[INFO], versions, 1);
	if (gputopo_host_source(topology, GPUTOPO_HOST_GPUS))
		add_sample(&metrics[GPUS], NULL, (int64_t)gputopo_gpu_count(topology));
	for_each_gpu(gpu, topology)
		add_gpu(gpu);
	for_each_nic(nic, topology)
		add_nic(nic);
	add_bridges(topology);
	add_findings(topology, other_vendor);
	add_gaps(topology);
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++)
		write_metric(out, &metrics[i]);
}
