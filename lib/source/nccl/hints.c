/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nccl/nccl.h"

#include "derive/derive.h"
#include "source/linux/linux.h"

#include <sys/stat.h>

/* A capture keeps the hints that its load used. */
#define GIVEN_HINTS CAPTURE_DIR "/hints.xml"
#define DEFAULT_HINTS CAPTURE_DIR "/default-hints.xml"

/* NCCL reads this file when no setting names another. */
#define NCCL_DEFAULT_FILE "/var/run/nvidia-topologyd/virtualTopology.xml"

#define IGNORED "NCCL_TOPO_FILE is ignored: "

struct overlay {
	struct gputopo_topology *topology;
	const struct gputopo_topology *hints;
	const char *name;
	bool is_given; /* by the caller, not by the environment */
};

/* Some files list only NICs and switches, so a GPU may be known by a bridge above it. */
static const struct gputopo_pci *hint_for(const struct overlay *overlay,
					  const struct gputopo_pci *pci)
{
	for (; pci && pci->kind != GPUTOPO_PCI_HOST_BRIDGE; pci = pci->parent) {
		const struct gputopo_pci *hint = gputopo__pci_find(overlay->hints, pci->address);

		if (hint)
			return hint;
	}
	return NULL;
}

static bool is_on_root_bus(const struct gputopo_pci *pci)
{
	return !pci->parent || pci->parent->kind == GPUTOPO_PCI_HOST_BRIDGE;
}

static bool is_flat(const struct gputopo_pci *pci)
{
	return is_on_root_bus(pci) || pci->parent->kind == GPUTOPO_PCI_ROOT_PORT;
}

static void take_node(const struct overlay *overlay, struct gputopo_pci *pci, int node)
{
	struct gputopo_topology *topology = overlay->topology;

	if (node < 0)
		return;
	if (node == pci->node && !pci->node_is_doubtful)
		return;
	if (topology->nodes.count && !gputopo__node_find(topology, node)) {
		WARN(topology, "hints-mismatch",
		     "%s names node %d, which this machine does not have", overlay->name, node);
		return;
	}

	bool is_invented = pci->node_is_doubtful || (overlay->is_given && is_flat(pci));
	if (is_invented)
		gputopo__pci_forget_node(pci);
	if (pci->node < 0)
		gputopo__pci_set_node(pci, node, GPUTOPO_SOURCE_HINTS);
	else if (overlay->is_given)
		WARN(topology, "hints-mismatch",
		     "%s puts %s on node %d, but the kernel's node %d stands", overlay->name,
		     pci->text, node, pci->node);
}

/* Makes the switches above a hint in the machine, and returns the lowest. */
static struct gputopo_pci *copy_switches(const struct overlay *overlay,
					 const struct gputopo_pci *hint)
{
	if (!hint || hint->kind != GPUTOPO_PCI_SWITCH)
		return NULL;

	struct gputopo_pci *copy = gputopo__pci_find(overlay->topology, hint->address);
	if (copy)
		return copy->kind == GPUTOPO_PCI_SWITCH ? copy : NULL;
	copy = gputopo__pci_add(overlay->topology, hint->address);
	if (copy) {
		copy->kind = GPUTOPO_PCI_SWITCH;
		copy->link = hint->link;
		gputopo__pci_attach(copy, copy_switches(overlay, hint->parent));
	}
	return copy;
}

static bool take_hint(const struct overlay *overlay, struct gputopo_pci *pci)
{
	const struct gputopo_pci *hint = hint_for(overlay, pci);

	if (!hint)
		return false;
	take_node(overlay, pci, hint->node);
	if (hint->address != pci->address || !is_flat(pci) || pci->node != hint->node)
		return true;

	struct gputopo_pci *above = copy_switches(overlay, hint->parent);
	if (above)
		pci->parent = above;
	if (gputopo__pci_bandwidth(pci) < 0)
		pci->link = hint->link;
	return true;
}

static void lay_over(struct load *load, const struct overlay *overlay)
{
	struct gputopo_topology *topology = overlay->topology;
	size_t matches = 0;

	for_each_gpu(gpu, topology) {
		if (load->source_kind == FROM_FILES && !gpu->pci->parent)
			gputopo__read_pci_ancestors(load, gpu->pci);
		matches += take_hint(overlay, gpu->pci);
	}
	for_each_nic(nic, topology)
		matches += take_hint(overlay, nic->pci);
	for_each_disk(disk, topology)
		take_hint(overlay, disk->pci);
	if (matches == 0 && topology->gpus.count)
		WARN(topology, "hints-mismatch", "%s names no GPU or NIC of this machine",
		     overlay->name);
}

/* It keeps what was parsed, and so neither people's comments nor the file's encoding. */
static void record_hints(struct load *load, const struct xml_element *top, bool is_given)
{
	struct bytes text = { 0 };
	FILE *out = gputopo__bytes_open(&text);

	if (out)
		gputopo__xml_write(out, top);
	if (out && gputopo__bytes_close(out) == 0)
		gputopo__root_record(&load->reader->root, is_given ? GIVEN_HINTS : DEFAULT_HINTS,
				     text.data);
	else
		load->arena->failed = true;
	free(text.data);
}

static void apply_text(struct load *load, const char *name, const struct bytes *text, bool is_given)
{
	struct gputopo_topology *hints = gputopo__topology_new(load->topology->vendor);

	if (!hints) {
		load->arena->failed = true;
		return;
	}

	struct load inner = { .topology = hints, .arena = &hints->arena, .error = load->error };
	const struct xml_element *top = gputopo__parse_xml(&inner, inner.arena, name, text);
	if (top)
		gputopo__read_nccl_xml(&inner, top);
	load->status = hints->arena.failed ? FAIL_NO_MEMORY(load->error) : inner.status;
	if (load->status == 0) {
		/* The CPUs in hints are not used, so it does no harm if they are inconsistent. */
		list_for_each(const struct gputopo_warning *, warning, &hints->warnings)
			if (strcmp(warning->code, "topology-inconsistent") != 0)
				WARN(load->topology, warning->code, "%s", warning->message);
		lay_over(load, &(struct overlay){ load->topology, hints, name, is_given });
		if (load->options->capture)
			record_hints(load, top, is_given);
	}
	gputopo_free(hints);
}

/* A variable has room for this much, even if each byte takes three. */
#define MOST_REMEMBERED_BYTES 32768

/* A later run may start in another folder, and cannot read a pipe again. */
static void remember_hints(struct load *load, const char *path, const struct bytes *text)
{
	char full_path[PATH_MAX];
	struct stat file;

	if (strcmp(path, "-") != 0 && realpath(path, full_path) && stat(full_path, &file) == 0 &&
	    S_ISREG(file.st_mode)) {
		load->topology->hints = gputopo__format(load->arena, "%s", full_path);
		return;
	}

	struct list words = gputopo__split(load->arena, strchr(text->data, '<'), " \t\r\n");
	const char *xml = gputopo__join(load->arena, &words, " ");
	if (strlen(xml) <= MOST_REMEMBERED_BYTES)
		load->topology->hints = xml;
}

static void apply_file(struct load *load, const char *path, bool is_given)
{
	struct input input;

	load->status = gputopo__input_read(path, is_given, &input, load->error);
	if (load->status == 0 && input.files)
		END_LOAD(load, -EINVAL, "%s: it is an archive, and not XML", input.name);
	if (load->status == 0)
		apply_text(load, path, &input.text, is_given);
	if (load->status == 0 && is_given)
		remember_hints(load, path, &input.text);
	gputopo__input_free(&input);
}

/* Whether only hints can tell which NIC belongs to which GPU. */
static bool lacks_switches(const struct gputopo_topology *topology)
{
	size_t fast_nics = 0;

	for_each_nic(nic, topology)
		if (nic->fabric != GPUTOPO_FABRIC_ETHERNET)
			fast_nics++;
	if (fast_nics < 2)
		return false;
	for_each_gpu(gpu, topology)
		if (gpu->state != GPUTOPO_GPU_LOST && is_on_root_bus(gpu->pci))
			return true;
	return false;
}

/* Gives false if the capture has no such file. */
static bool apply_recorded(struct load *load, const char *path, bool is_given)
{
	const struct bytes *text = gputopo__read_recorded(load, path);

	if (text)
		apply_text(load, path, text, is_given);
	return text || load->status < 0;
}

/* The file that NCCL would read on this machine, or NULL. */
static const char *default_path(struct load *load)
{
	const struct environment *environment = load->environment;
	const char *path = gputopo__path_variable(environment, "NCCL_TOPO_FILE");

	if (path)
		return path;

	const char *setting =
		gputopo__nccl_file_setting(load->arena, environment, "NCCL_TOPO_FILE");
	bool is_set = setting && *setting;
	path = gputopo__machine_path(load->arena, environment,
				     is_set ? setting : NCCL_DEFAULT_FILE);
	if (access(path, F_OK) == 0)
		return path;
	return is_set ? setting : NULL;
}

static void apply_default(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	bool lacks_nodes = gputopo__lacks_locality(topology);
	size_t earlier_warnings = topology->warnings.count;

	if (!lacks_nodes && !lacks_switches(topology))
		return;

	const char *path = load->is_live ? default_path(load) : NULL;
	if (path)
		apply_file(load, path, false);
	if (load->status < 0)
		gputopo__root_record_failure(&load->reader->root, DEFAULT_HINTS, -EINVAL);
	if (!load->is_live)
		apply_recorded(load, DEFAULT_HINTS, false);

	/* Hints that nobody asked for must not stop a job. */
	gputopo__forgive(load, "bad-file", IGNORED);

	/* With the nodes known, the placement needs no hints, and --strict must not fail. */
	if (!lacks_nodes)
		topology->warnings.count = earlier_warnings;
}

void gputopo__apply_hints(struct load *load)
{
	const char *hints = load->options->hints;

	if (gputopo__after(hints, "<")) {
		load->topology->hints = gputopo__format(load->arena, "%s", hints);
		apply_text(load, "the outer run's hints",
			   &(struct bytes){ (char *)hints, strlen(hints), 0 }, true);
	} else if (hints) {
		apply_file(load, hints, true);
	} else if (load->source_kind != FROM_FILES) {
		return;
	} else if (!load->is_live && apply_recorded(load, GIVEN_HINTS, true)) {
		/* A capture of a partial copy is not complete, but it may have been given hints. */
		gputopo__forgive(load, "bad-file", IGNORED);
	} else if (load->is_complete) {
		apply_default(load);
	}
}
