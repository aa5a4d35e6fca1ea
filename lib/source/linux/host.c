/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#include <sys/utsname.h>

#define HOST_NAME_FILE "/proc/sys/kernel/hostname"

/* The page size is in no file. hwloc's snapshots keep it here, and so do ours. */
#define FILELESS_FACTS "/proc/hwloc-nofile-info"

/* Arm kernels give numbers alone. These are from Linux's arch/arm64/include/asm/cputype.h. */
static const struct {
	int implementer;
	int part;
	const char *name;
} arm_models[] = {
	{ 0x41, 0xd08, "Arm Cortex-A72" },   { 0x41, 0xd0c, "Arm Neoverse N1" },
	{ 0x41, 0xd40, "Arm Neoverse V1" },  { 0x41, 0xd42, "Arm Cortex-A78AE" },
	{ 0x41, 0xd49, "Arm Neoverse N2" },  { 0x41, 0xd4f, "Arm Neoverse V2" },
	{ 0x41, 0xd84, "Arm Neoverse V3" },  { 0x41, 0xd85, "Arm Cortex-X925" },
	{ 0x41, 0xd87, "Arm Cortex-A725" },  { 0x43, 0x0af, "Cavium ThunderX2" },
	{ 0x46, 0x001, "Fujitsu A64FX" },    { 0x48, 0xd01, "HiSilicon TSV110" },
	{ 0x4e, 0x004, "NVIDIA Carmel" },    { 0x4e, 0x010, "NVIDIA Olympus" },
	{ 0xc0, 0xac3, "Ampere AmpereOne" },
};

const char *gputopo__arm_cpu_model(struct arena *arena, const char *implementer, const char *part)
{
	int maker = (int)gputopo__parse_number(implementer, 16, 0xff);
	int design = (int)gputopo__parse_number(part, 16, 0xfff);

	if (maker < 0 || design < 0)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(arm_models); i++)
		if (arm_models[i].implementer == maker && arm_models[i].part == design)
			return arm_models[i].name;
	return gputopo__format(arena, "Arm implementer 0x%02x, part 0x%03x", (unsigned int)maker,
			       (unsigned int)design);
}

/* Grace's cores are plain Neoverse V2; only the chip's id tells it from a Graviton. */
static bool is_grace(struct load *load)
{
	const char *id = gputopo__read(load->reader, QUIET, "/sys/devices/soc0/soc_id");

	return id && strcmp(id, "jep106:036b:0241") == 0;
}

/* Each architecture has its own keys in /proc/cpuinfo: Arm, then x86, then POWER. */
static const char *model_in(struct load *load, const char *cpuinfo)
{
	struct arena *arena = load->arena;
	const char *implementer = gputopo__field(arena, cpuinfo, "CPU implementer");
	const char *part = gputopo__field(arena, cpuinfo, "CPU part");
	const char *model = gputopo__arm_cpu_model(arena, implementer, part);

	if (model)
		return is_grace(load) ? "NVIDIA Grace" : model;
	model = gputopo__field(arena, cpuinfo, "model name");
	if (model)
		return model;
	return gputopo__field(arena, cpuinfo, "cpu");
}

static void read_cpu_model(struct load *load)
{
	/* The kernel writes the file as it is read, and the first CPU is enough. */
	const char *text = gputopo__read_start(load->reader, NEEDED, 2048, "/proc/cpuinfo");
	const char *model = model_in(load, text);

	if (text && !model && !gputopo__field(load->arena, text, "processor"))
		gputopo__reader_garbled(load->reader);
	load->topology->cpu_model = gputopo__printable(load->arena, model);
	load->topology->sources[GPUTOPO_HOST_CPU_MODEL] = GPUTOPO_SOURCE_PROCFS;
}

static void read_host_name(struct load *load)
{
	const char *name = gputopo__read(load->reader, QUIET, HOST_NAME_FILE);
	struct utsname system;

	if (!name && load->is_live && uname(&system) == 0) {
		name = system.nodename;
		gputopo__root_record(&load->reader->root, HOST_NAME_FILE,
				     gputopo__format(load->arena, "%s\n", name));
	} else if (!name) {
		/* Release 1.0 kept it only here. */
		name = gputopo__field(load->arena,
				      gputopo__read(load->reader, QUIET, CAPTURE_DIR "/origin"),
				      "host");
	}
	load->topology->host_name = gputopo__printable(load->arena, name);
	load->topology->sources[GPUTOPO_HOST_NAME] = GPUTOPO_SOURCE_PROCFS;
}

static void read_numa_balancing(struct load *load)
{
	int64_t modes =
		gputopo__read_number(load->reader, QUIET, "/proc/sys/kernel/numa_balancing");

	if (modes >= 0)
		load->topology->numa_balancing = modes != 0;
}

/* The line's name is followed by the soft limit, the hard limit and the unit. */
static void read_locked_memory(struct load *load)
{
	static const char name[] = "Max locked memory";
	const char *text = gputopo__read(load->reader, QUIET, "/proc/self/limits");
	const char *line = text ? strstr(text, name) : NULL;
	struct list words = gputopo__split(load->arena, gputopo__after(line, name), " \n");
	const char *limit = gputopo__list_at(&words, 0);

	if (gputopo__after(limit, "unlimited"))
		load->topology->locked_memory = INT64_MAX;
	else
		load->topology->locked_memory = gputopo__parse_number(limit, 10, INT64_MAX);
}

void gputopo__read_host(struct load *load)
{
	struct gputopo_topology *topology = load->topology;

	if (!topology->cpu_model)
		read_cpu_model(load);
	read_host_name(load);
	read_numa_balancing(load);
	if (WANTS(load, GPUTOPO_LOAD_LINKS))
		read_locked_memory(load);

	if (load->is_live) {
		topology->page_size = sysconf(_SC_PAGESIZE);
		gputopo__root_record(
			&load->reader->root, FILELESS_FACTS,
			gputopo__format(load->arena, "PageSize: %ld\n", (long)topology->page_size));
	} else {
		topology->page_size = gputopo__parse_int(gputopo__field(
			load->arena, gputopo__read(load->reader, OPTIONAL, FILELESS_FACTS),
			"PageSize"));
	}
	topology->sources[GPUTOPO_HOST_PAGE_SIZE] = GPUTOPO_SOURCE_PROCFS;

	topology->huge_page_size = gputopo__read_number(
		load->reader, OPTIONAL, "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
	topology->sources[GPUTOPO_HOST_HUGE_PAGE_SIZE] = GPUTOPO_SOURCE_SYSFS;
}
