/* SPDX-License-Identifier: Apache-2.0 */
/* CPUs, caches, nodes, and the process's own files. */
#include "builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CPU_DIR "sys/devices/system/cpu"
#define NODE_DIR "sys/devices/system/node"
#define MOST_NODES 256

struct host {
	const char *root;
	const struct spec *spec;
	const struct item *item;
	int sockets;
	int nodes; /* with CPUs, in the whole machine */
	int cores; /* a socket */
	int threads;
	int cpus;
};

static struct host host_of(const char *root, const struct spec *spec)
{
	const struct item *item = spec_item(spec, "host", 0);
	struct host host = { root,
			     spec,
			     item,
			     number_of(item, "sockets", 2),
			     0,
			     number_of(item, "cores", 16),
			     number_of(item, "threads", 2),
			     0 };

	host.nodes = number_of(item, "nodes", host.sockets);
	host.cpus = host.sockets * host.cores * host.threads;
	return host;
}

/* The nth number of a list such as "0,8"; `fallback` past its end. */
static int nth_number(const char *list, int nth, int fallback)
{
	for (; list && nth > 0; nth--)
		list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL;
	return list ? (int)strtol(list, NULL, 10) : fallback;
}

static int node_id(const struct host *host, int index)
{
	if (index < host->nodes)
		return nth_number(text_of(host->item, "node-ids", NULL), index, index);
	return number_of(spec_item(host->spec, "node", (size_t)(index - host->nodes)), "id", -1);
}

static bool is_offline(const struct host *host, int cpu)
{
	const char *list = text_of(host->item, "offline", NULL);

	for (int i = 0; nth_number(list, i, -1) >= 0; i++)
		if (nth_number(list, i, -1) == cpu)
			return true;
	return false;
}

/* Cores count through the machine, socket by socket. */
static int cpu_at(const struct host *host, int core, int thread)
{
	if (is_set_to(host->item, "numbering", "adjacent"))
		return core * host->threads + thread;
	if (is_set_to(host->item, "numbering", "interleaved"))
		core = core % host->cores * host->sockets + core / host->cores;
	return thread * host->sockets * host->cores + core;
}

/* The CPUs of a run of cores, as the kernel prints them. The caller frees both. */
struct cpu_texts {
	char *list;
	char *mask;
};

static struct cpu_texts texts_of(const struct host *host, int first_core, int cores)
{
	bool *is_in = calloc((size_t)host->cpus + 33, sizeof(*is_in));
	struct cpu_texts texts = { calloc((size_t)host->cpus + 1, 8),
				   calloc((size_t)host->cpus / 32 + 1, 10) };
	char *list = texts.list, *mask = texts.mask;

	if (!is_in || !list || !mask)
		abort();
	for (int i = 0; i < cores * host->threads; i++) {
		int cpu = cpu_at(host, first_core + i / host->threads, i % host->threads);

		is_in[cpu] = !is_offline(host, cpu);
	}
	for (int cpu = 0; cpu < host->cpus; cpu++) {
		if (is_in[cpu] && (cpu == 0 || !is_in[cpu - 1]))
			list += sprintf(list, list == texts.list ? "%d" : ",%d", cpu);
		else if (is_in[cpu] && !is_in[cpu + 1])
			list += sprintf(list, "-%d", cpu);
	}
	for (int word = (host->cpus - 1) / 32; word >= 0; word--) {
		unsigned int bits = 0;

		for (int bit = 0; bit < 32; bit++)
			bits |= (unsigned int)is_in[word * 32 + bit] << bit;
		mask += sprintf(mask, word ? "%08x," : "%08x", bits);
	}
	free(is_in);
	return texts;
}

/* `cores` is the size of the group that holds `core`. */
static void put_group(const struct host *host, int core, int cores, const char *list_path,
		      const char *mask_path)
{
	struct cpu_texts texts = texts_of(host, cores ? core / cores * cores : 0, cores);

	put_file(host->root, list_path, "%s", texts.list);
	if (mask_path)
		put_file(host->root, mask_path, "%s", texts.mask);
	free(texts.list);
	free(texts.mask);
}

void put_node_cpus(const char *root, const struct spec *spec, int node, const char *list_path,
		   const char *mask_path)
{
	struct host host = host_of(root, spec);
	int all = host.sockets * host.cores, index = 0;

	while (index < host.nodes && node_id(&host, index) != node)
		index++;
	put_group(&host, node < 0 ? 0 : index * (all / host.nodes),
		  node < 0	       ? all
		  : index < host.nodes ? all / host.nodes
				       : 0,
		  list_path, mask_path);
}

static void put_cache(const struct host *host, int cpu, int core, int index)
{
	static const char *const types[] = { "Data", "Instruction", "Unified", "Unified" };
	const int sizes[] = { number_of(host->item, "l1d", 48), 32,
			      number_of(host->item, "l2", 1280),
			      number_of(host->item, "l3", 36864) };
	const char *cache = text(CPU_DIR "/cpu%d/cache/index%d", cpu, index);

	put_file(host->root, text("%s/level", cache), "%d", index ? index : 1);
	put_file(host->root, text("%s/type", cache), "%s", types[index]);
	put_file(host->root, text("%s/coherency_line_size", cache), "%d",
		 number_of(host->item, "line", 64));
	put_file(host->root, text("%s/size", cache), "%dK", sizes[index]);
	put_group(host, core, index < 3 ? 1 : number_of(host->item, "l3-cores", host->cores),
		  text("%s/shared_cpu_list", cache), text("%s/shared_cpu_map", cache));
}

static void put_cpu(const struct host *host, int cpu, int core)
{
	const char *topology = text(CPU_DIR "/cpu%d/topology", cpu);

	put_file(host->root, text(CPU_DIR "/cpu%d/online", cpu), "%d", !is_offline(host, cpu));
	if (is_offline(host, cpu))
		return;
	put_file(host->root, text("%s/physical_package_id", topology), "%d", core / host->cores);
	put_file(host->root, text("%s/core_id", topology), "%d", core % host->cores);
	put_group(host, core, 1, text("%s/thread_siblings_list", topology),
		  text("%s/thread_siblings", topology));
	put_group(host, core, host->cores, text("%s/core_siblings_list", topology),
		  text("%s/core_siblings", topology));
	for (int index = 0; index < 4; index++)
		put_cache(host, cpu, core, index);
}

static int distance(const struct host *host, int from, int to)
{
	if (from == to)
		return 10;
	if (from >= host->nodes || to >= host->nodes)
		return 80;
	return from * host->sockets / host->nodes == to * host->sockets / host->nodes ? 12 : 32;
}

static int gibibytes_of(const struct host *host, int index)
{
	if (index >= host->nodes)
		return number_of(spec_item(host->spec, "node", (size_t)(index - host->nodes)),
				 "memory", 0);
	return number_of(host->item, "memoryless", -1) == node_id(host, index)
		       ? 0
		       : number_of(host->item, "memory", 64);
}

static void append(char *list, const char *separator, int number)
{
	sprintf(list + strlen(list), "%s%d", *list ? separator : "", number);
}

static void put_nodes(const struct host *host)
{
	char online[5 * MOST_NODES] = "", with_memory[5 * MOST_NODES] = "";
	int order[MOST_NODES], count = 0;

	for (int id = 0; id < MOST_NODES; id++)
		for (int index = 0; node_id(host, index) >= 0; index++)
			if (node_id(host, index) == id)
				order[count++] = index;
	for (int i = 0; i < count; i++) {
		int id = node_id(host, order[i]);
		char distances[4 * MOST_NODES] = "";

		for (int to = 0; to < count; to++)
			append(distances, " ", distance(host, order[i], order[to]));
		append(online, ",", id);
		if (gibibytes_of(host, order[i]))
			append(with_memory, ",", id);
		put_node_cpus(host->root, host->spec, id, text(NODE_DIR "/node%d/cpulist", id),
			      text(NODE_DIR "/node%d/cpumap", id));
		put_file(host->root, text(NODE_DIR "/node%d/distance", id), "%s", distances);
		put_file(host->root, text(NODE_DIR "/node%d/meminfo", id),
			 "Node %d MemTotal:       %ld kB\nNode %d MemFree:        0 kB", id,
			 gibibytes_of(host, order[i]) * 1048576L, id);
	}
	put_file(host->root, NODE_DIR "/online", "%s", online);
	put_file(host->root, NODE_DIR "/has_memory", "%s", with_memory);
}

static void put_cpuinfo(const struct host *host)
{
	if (is_set_to(host->item, "arch", "arm"))
		put_file(host->root, "proc/cpuinfo",
			 "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: %s\n",
			 text_of(host->item, "part", "0xd4f"));
	else if (is_set_to(host->item, "arch", "power"))
		put_file(host->root, "proc/cpuinfo",
			 "processor\t: 0\ncpu\t\t: POWER9, altivec supported\n");
	else
		put_file(host->root, "proc/cpuinfo",
			 "processor\t: 0\ncpu family\t: 6\nmodel name\t: %s\n",
			 text_of(host->item, "model", "Made-up CPU"));
	if (text_of(host->item, "soc", NULL))
		put_file(host->root, "sys/devices/soc0/soc_id", "%s",
			 text_of(host->item, "soc", ""));
}

static void put_process(const struct host *host)
{
	const struct item *process = spec_item(host->spec, "process", 0);
	struct cpu_texts all = texts_of(host, 0, host->sockets * host->cores);

	put_file(host->root, "proc/self/status",
		 "Name:\tmade-up\nCpus_allowed_list:\t%s\nMems_allowed_list:\t%s",
		 text_of(process, "cpus", text_of(process, "cpuset", all.list)),
		 text_of(process, "mems", "0-255"));
	put_file(host->root, "proc/self/cgroup", "0::/job/step");
	put_file(host->root, "sys/fs/cgroup/job/cpuset.cpus.effective", "%s",
		 text_of(process, "cpuset", all.list));
	put_file(host->root, "sys/fs/cgroup/job/cpu.max", "%s 100000",
		 number_of(process, "quota", 0) ? text("%d00000", number_of(process, "quota", 0))
						: "max");
	free(all.list);
	free(all.mask);
}

void build_host(const char *root, const struct spec *spec)
{
	struct host host = host_of(root, spec);

	put_node_cpus(root, spec, -1, CPU_DIR "/online", NULL);
	put_file(root, CPU_DIR "/smt/active", "%d", host.threads > 1);
	put_file(root, "sys/kernel/mm/transparent_hugepage/hpage_pmd_size", "%d",
		 number_of(host.item, "huge-page", 2097152));
	for (int core = 0; core < host.sockets * host.cores; core++)
		for (int thread = 0; thread < host.threads; thread++)
			put_cpu(&host, cpu_at(&host, core, thread), core);
	put_nodes(&host);
	put_cpuinfo(&host);
	put_process(&host);
}
