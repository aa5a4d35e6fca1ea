/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

#define MEGA INT64_C(1000000)

/* For each metric, a list of its lines. */
static struct list metrics;
static struct index places_of_metrics; /* from 1 */
static struct index all_series;

/* Makes `name="value"`, escaped. NULL if the value is. PHRASE(",", ...) joins labels. */
static const char *label(const char *name, const char *value)
{
	static const char *const escapes[] = { "\\n", "\\\\", "\\\"" };

	return value ? format("%s=\"%s\"", name, escaped(value, "\n\\\"", escapes)) : NULL;
}

/* Leaves out a negative value, which is unknown. A name that ends in "_total" is a counter's. */
static void add(const char *name, const char *labels, int64_t value, const char *help)
{
	const char *series = labels ? format("%s{%s}", name, labels) : name;
	int64_t *place = index_entry(&places_of_metrics, name);

	/* The node exporter drops a repeated sample, and logs an error at every scrape. */
	if (value < 0 || !is_new(&all_series, series))
		return;
	if (*place == 0) {
		struct list *lines = allocate(1, sizeof(*lines));
		bool is_counter = is_same(strrchr(name, '_'), "_total");

		push(lines, format("# HELP %s %s", name, help));
		push(lines, format("# TYPE %s %s", name, is_counter ? "counter" : "gauge"));
		push(&metrics, lines);
		*place = (int64_t)metrics.count;
	}
	push(metrics.items[*place - 1], format("%s %s", series, number_text(value)));
}

static void add_link(const struct gputopo_pci *pci, const char *kind)
{
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);
	static const char *const classes[] = { "correctable", "nonfatal", "fatal" };
	const char *device =
		PHRASE(",", label("pci", gputopo_pci_address(pci)), label("kind", kind));

	add("gputopo_pcie_link_lanes", device, link.width, "The lanes that a PCIe link uses now.");
	add("gputopo_pcie_link_max_lanes", device, link.max_width,
	    "The most lanes that the device can use.");
	add("gputopo_pcie_link_transfers_per_second", device, link.speed * MEGA,
	    "The speed of a PCIe link now. An idle GPU lowers it.");
	add("gputopo_pcie_link_max_transfers_per_second", device, link.max_speed * MEGA,
	    "The top speed of the device.");
	for (enum gputopo_pcie_error error = 0; error < ARRAY_SIZE(classes); error++)
		add("gputopo_pcie_errors_total",
		    PHRASE(",", device, label("class", classes[error])),
		    gputopo_pci_get_health(pci).errors[error],
		    "The PCIe errors that the kernel has counted for a device.");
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
		add("gputopo_gpu_state",
		    PHRASE(",", device, label("state", gputopo_gpu_state_name(state))),
		    state == gputopo_gpu_get_state(gpu),
		    "1 for the state that a GPU is in, and 0 for the others.");
	if (health == GPUTOPO_NVLINK_HEALTH_UNKNOWN)
		return;
	for (enum gputopo_nvlink_health state = GPUTOPO_NVLINK_HEALTHY;
	     state <= GPUTOPO_NVLINK_NOT_JOINED; state++)
		add("gputopo_gpu_nvlink_health",
		    PHRASE(",", device, label("state", healths[state])), state == health,
		    "1 for the state of a GPU's NVSwitch fabric, and 0 for the others.");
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

	add("gputopo_gpu_info", facts, 1, "A GPU's names, firmware and nearest CPUs and NICs.");
	add_gpu_states(gpu, device);
	add("gputopo_gpu_numa_node", device, gputopo_gpu_numa_node(gpu),
	    "The host node nearest a GPU.");
	add("gputopo_gpu_nvlinks", device, count_all_nvlinks(gpu),
	    "A GPU's active NVLinks to other GPUs, switches and CPUs.");
	add_link(gputopo_gpu_pci(gpu), "gpu");
}

static void add_nic(const struct gputopo_nic *nic)
{
	struct gputopo_nic_status status = gputopo_nic_get_status(nic);
	const struct gputopo_pci *pci = gputopo_nic_pci(nic);
	const char *device =
		PHRASE(",", label("pci", gputopo_pci_address(pci)), label("nic", nic_label(nic)));
	const char *fabric = gputopo_fabric_name(gputopo_nic_get_fabric(nic));

	add("gputopo_nic_info", PHRASE(",", device, label("fabric", fabric)), 1, "A NIC's fabric.");
	add("gputopo_nic_up", device, status.usable, "1 if a port of the NIC is up.");
	add("gputopo_nic_numa_node", device, gputopo_pci_numa_node(pci),
	    "The host node nearest a NIC.");
	add("gputopo_nic_rate_bytes_per_second", device, status.rate,
	    "The rate of a NIC's fastest port that is up.");
	add("gputopo_nic_link_downs_total", device, status.times_down,
	    "How often the worst port of an RDMA device has gone down.");
	add_link(pci, "nic");
}

/* Messages are left out: they hold numbers, and each new label would start a new series. */
static const char *labels_of(const struct finding *finding)
{
	return PHRASE(",", label("code", finding->rule->code),
		      label("severity", severity_name(finding->rule->severity)),
		      label("subject", finding->subject));
}

static void add_findings(struct checkup *checkup)
{
	struct list findings = examine(checkup);
	struct list gaps = find_gaps(checkup->topology);
	struct index counts = { 0 };

	for (enum severity severity = SEVERITY_FAULT; severity < SEVERITY_COUNT; severity++)
		add("gputopo_findings", label("severity", severity_name(severity)),
		    (int64_t)checkup->findings[severity].count,
		    "The number of findings of gputopo doctor.");
	list_for_each(const struct finding *, finding, &findings)
		++*index_entry(&counts, labels_of(finding));
	list_for_each(const struct finding *, finding, &findings)
		add("gputopo_finding", labels_of(finding),
		    *index_entry(&counts, labels_of(finding)),
		    "The findings of gputopo doctor with one code and subject.");
	list_for_each(const struct gputopo_warning *, gap, &gaps)
		add("gputopo_unchecked", label("check", gap->code), 1,
		    "1 for each check of gputopo doctor that lacks its facts.");
}

void export_prometheus(FILE *out, struct checkup *checkup)
{
	const struct gputopo_topology *topology = checkup->topology;
	const char *versions =
		PHRASE(",", label("version", gputopo_version()),
		       label("driver_version", gputopo_host_driver_version(topology)));

	add("gputopo_info", versions, 1, "The versions of gputopo and of the GPU driver.");
	if (gputopo_host_source(topology, GPUTOPO_HOST_GPUS))
		add("gputopo_gpus", NULL, (int64_t)gputopo_gpu_count(topology),
		    "The number of GPUs, in any state.");
	for_each_gpu(gpu, topology)
		add_gpu(gpu);
	for_each_nic(nic, topology)
		add_nic(nic);
	add_bridges(topology);
	add_findings(checkup);
	list_for_each(const struct list *, lines, &metrics)
		fprintf(out, "%s\n", join(*lines, "\n"));
}
