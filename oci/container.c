/* SPDX-License-Identifier: Apache-2.0 */
/* What config.json says of a container's GPUs and CPUs. No path in it is ever opened. */
#include "oci.h"

#include <fnmatch.h>

#define NVIDIA_MAJOR 195
#define NVIDIA_FIRST_CONTROL_MINOR 254
#define DRM_MAJOR 226
#define DRM_FIRST_RENDER_MINOR 128
#define MOST_MINORS (1 << 20)

/* NVIDIA's device plugin can name each GPU by a mount in this folder. */
#define NVIDIA_LIST_FOLDER "/var/run/nvidia-container-devices"

#define DEFAULT_PERIOD 100000
#define SHARES_OF_ONE_CPU 1024

struct devices {
	struct list nvidia;
	struct list render_nodes;
	bool has_kfd;
};

static const char *text_at(json_t *object, const char *path)
{
	const char *text = json_string_value(value_at(object, path));

	return text ? text : "";
}

static double number_at(json_t *object, const char *path, double otherwise)
{
	const json_t *number = value_at(object, path);

	return json_is_number(number) ? json_number_value(number) : otherwise;
}

static bool matches(const char *pattern, const char *text)
{
	return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static void add_minor(struct list *names, const char *digits)
{
	gputopo__list_add(&child_arena, names, format("minor:%s", digits));
}

/* A device may have another path in the container, so its numbers count. */
static void add_device(struct devices *devices, json_t *device)
{
	double major = number_at(device, "major", -1);
	double minor = number_at(device, "minor", -1);

	devices->has_kfd |= strcmp(text_at(device, "path"), "/dev/kfd") == 0;
	if (!matches("[cu]", text_at(device, "type")) || minor < 0 || minor >= MOST_MINORS)
		return;
	if (major == NVIDIA_MAJOR && minor < NVIDIA_FIRST_CONTROL_MINOR)
		add_minor(&devices->nvidia, format("%d", (int)minor));
	if (major == DRM_MAJOR && minor >= DRM_FIRST_RENDER_MINOR)
		add_minor(&devices->render_nodes, format("%d", (int)minor));
}

/* Without root, Podman mounts devices. */
static void add_mounted_device(struct devices *devices, const char *source)
{
	devices->has_kfd |= strcmp(source, "/dev/kfd") == 0;
	if (matches("/dev/nvidia[0-9]*", source))
		add_minor(&devices->nvidia, source + strlen("/dev/nvidia"));
	if (matches("/dev/dri/renderD[0-9]*", source))
		add_minor(&devices->render_nodes, source + strlen("/dev/dri/renderD"));
}

static bool has_nvidias_hook(json_t *config)
{
	struct list stages = keys_at(config, "hooks");

	list_for_each(const char *, stage, &stages) {
		struct list hooks = items_at(value_at(config, "hooks"), stage);

		list_for_each(json_t *, hook, &hooks)
			if (matches("*/nvidia-container-runtime-hook", text_at(hook, "path")))
				return true;
	}
	return false;
}

static void add_hooks_gpu(struct list *names, const char *name)
{
	if (*name && !matches("@(none|void|" NVIDIA_LIST_FOLDER ")", name))
		gputopo__list_add(&child_arena, names, name);
}

static struct devices find_devices(json_t *config)
{
	const char *list = variable_in(value_at(config, "process.env"), "NVIDIA_VISIBLE_DEVICES");
	struct list listed = items_at(config, "linux.devices");
	struct list mounts = items_at(config, "mounts");
	struct devices devices = { 0 };

	list_for_each(json_t *, item, &listed)
		add_device(&devices, item);
	list_for_each(json_t *, item, &mounts)
		add_mounted_device(&devices, text_at(item, "source"));

	/* CUDA's images set the variable, which means nothing without the hook. */
	if (!has_nvidias_hook(config))
		return devices;

	/* Only the hook's settings say whether the mounts or the variable win, so both count. */
	for (char *rest = list ? format("%s", list) : NULL; rest;)
		add_hooks_gpu(&devices.nvidia, strsep(&rest, ", "));
	list_for_each(json_t *, item, &mounts) {
		const char *destination = text_at(item, "destination");

		if (fnmatch(NVIDIA_LIST_FOLDER "/*", destination, FNM_PATHNAME) == 0)
			add_hooks_gpu(&devices.nvidia, strrchr(destination, '/') + 1);
	}
	return devices;
}

static bool allows_any_gpu(json_t *rule)
{
	double major = number_at(rule, "major", -1);

	if (!json_is_true(value_at(rule, "allow")) || number_at(rule, "minor", -1) >= 0)
		return false;
	if (matches("b", text_at(rule, "type")) || matches("m", text_at(rule, "access")))
		return false;
	return major < 0 || major == NVIDIA_MAJOR || major == DRM_MAJOR;
}

/* Their names have dots, and so are no paths. */
static const char *annotation(json_t *config, const char *name)
{
	return text_at(json_object_get(value_at(config, "annotations"), name), "");
}

static bool is_privileged(json_t *config)
{
	struct list rules = items_at(config, "linux.resources.devices");

	list_for_each(json_t *, rule, &rules)
		if (allows_any_gpu(rule))
			return true;

	/* Without root there are no such rules. */
	return strcmp(annotation(config, "io.podman.annotations.privileged"), "TRUE") == 0;
}

static bool means_disabled(const char *value)
{
	char *environment[] = { format("GPUTOPO_DISABLE=%s", value ? value : ""), NULL };

	return gputopo_settings_disabled(environment);
}

static bool has_key(json_t *config, const char *path, const char *pattern)
{
	struct list keys = keys_at(config, path);

	list_for_each(const char *, key, &keys)
		if (matches(pattern, key))
			return true;
	return false;
}

static bool has_own_cpuset(json_t *config, const char *given_cpus)
{
	if (*text_at(config, "linux.resources.cpu.cpus") && !given_cpus)
		return true;
	return *text_at(config, "linux.resources.cpu.mems") ||
	       value_at(config, "process.execCPUAffinity") ||
	       has_key(config, "linux.resources.unified", "cpuset.*") ||
	       has_key(config, "annotations", "org.systemd.property.Allowed*");
}

static const char *find_exemption(json_t *config, const char *given_cpus)
{
	if (means_disabled(variable_in(value_at(config, "process.env"), "GPUTOPO_DISABLE")))
		return "it has GPUTOPO_DISABLE";
	if (means_disabled(annotation(config, "gputopo.disable")))
		return "it has the annotation gputopo.disable";
	if (is_privileged(config))
		return "it is privileged, or may open any GPU";
	if (has_own_cpuset(config, given_cpus))
		return "it has its own cpuset";
	if (value_at(config, "linux.memoryPolicy"))
		return "it has its own memory policy";
	if (has_key(config, "linux.resources.unified", "cpu.max"))
		return "it writes its own cpu.max";
	if (!strcmp(annotation(config, "io.kubernetes.cri.container-type"), "sandbox") ||
	    !strcmp(annotation(config, "io.kubernetes.cri-o.ContainerType"), "sandbox"))
		return "it is a pod's sandbox";
	return NULL;
}

/* Kubernetes passes a container's request for CPUs as its weight. */
static double count_asked_cpus(json_t *cpu)
{
	double period = number_at(cpu, "period", 0);
	double quota = number_at(cpu, "quota", 0) / (period > 0 ? period : DEFAULT_PERIOD);
	double request = number_at(cpu, "shares", 0) / SHARES_OF_ONE_CPU;

	return quota > request ? quota : request;
}

struct container read_container(json_t *config)
{
	struct devices devices = find_devices(config);
	const char *mark = variable_in(value_at(config, "process.env"), CPUSET_VARIABLE);
	const char *cpus = text_at(config, "linux.resources.cpu.cpus");

	/* NVIDIA's GPUs and plain graphics have render nodes too. */
	bool has_amd = devices.has_kfd && devices.render_nodes.count;
	struct container container = {
		.vendor = has_amd ? GPUTOPO_VENDOR_AMD : GPUTOPO_VENDOR_NVIDIA,
		.gpus = has_amd ? devices.render_nodes : devices.nvidia,
		.asked_cpus = count_asked_cpus(value_at(config, "linux.resources.cpu")),
		.cgroup = text_at(config, "linux.cgroupsPath"),
		.given_cpus = mark && *cpus && strcmp(mark, cpus) == 0 ? cpus : NULL,
	};

	if (container.gpus.count == 0)
		container.exemption = "it has no GPU";
	else if (devices.nvidia.count && has_amd)
		container.exemption = "it may have GPUs of both NVIDIA and AMD";
	else
		container.exemption = find_exemption(config, container.given_cpus);
	return container;
}
