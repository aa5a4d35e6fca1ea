/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

#include "render/render.h"

#include <inttypes.h>

#define FROM_OS_MEANING_LATENCY 5
#define MIXED_FROM_OS_MEANING_BANDWIDTH 25

/* In MB/s: what hwloc writes on the diagonal, and for a link of a generation that it lacks. */
#define TO_ITSELF 1000000
#define DEFAULT_LINK_RATE 25000
/* What it writes for two AMD GPUs of one hive, however they are joined. */
#define HIVE_RATE 100000

/* hwloc's own parser takes no more than ten words to an element. */
#define WORDS_A_LINE 10
#define LONGEST_WORD 24

/* A list that is written as it is made, so that a large matrix takes no memory. */
struct words {
	struct hwloc_writer *writer;
	const char *element;
	char line[WORDS_A_LINE * (LONGEST_WORD + 1) + 1];
	size_t length;
	int count;
};

static void flush(struct words *words)
{
	if (words->count)
		hwloc_line(words->writer, "<%s length=\"%zu\">%s</%s>", words->element,
			   words->length, words->line, words->element);
	words->length = 0;
	words->count = 0;
}

static void add_word(struct words *words, const char *word)
{
	words->length += (size_t)sprintf(words->line + words->length, "%.*s ", LONGEST_WORD, word);
	if (++words->count == WORDS_A_LINE)
		flush(words);
}

static void add_number(struct words *words, int64_t number)
{
	char word[LONGEST_WORD];

	snprintf(word, sizeof(word), "%" PRId64, number);
	add_word(words, word);
}

static int distance_between(const struct gputopo_topology *topology, size_t from, size_t to)
{
	return gputopo_node_distance(gputopo_node_at(topology, from),
				     gputopo_node_at(topology, to));
}

static bool knows_all_distances(const struct gputopo_topology *topology)
{
	for (size_t from = 0; from < gputopo_node_count(topology); from++)
		for (size_t to = 0; to < gputopo_node_count(topology); to++)
			if (distance_between(topology, from, to) < 0)
				return false;
	return true;
}

void hwloc_write_distances(struct hwloc_writer *writer)
{
	const struct gputopo_topology *topology = writer->topology;
	struct words indexes = { .writer = writer, .element = "indexes" };
	struct words values = { .writer = writer, .element = "u64values" };
	size_t count = gputopo_node_count(topology);

	if (count < 2 || !knows_all_distances(topology))
		return;
	hwloc_line(writer,
		   "<distances2 nbobjs=\"%zu\" type=\"NUMANode\" kind=\"%d\" name=\"NUMALatency\" "
		   "indexing=\"os\">",
		   count, FROM_OS_MEANING_LATENCY);
	for (size_t i = 0; i < count; i++)
		add_number(&indexes, gputopo_node_id(gputopo_node_at(topology, i)));
	flush(&indexes);
	for (size_t from = 0; from < count; from++)
		for (size_t to = 0; to < count; to++)
			add_number(&values, distance_between(topology, from, to));
	flush(&values);
	hwloc_line(writer, "</distances2>");
}

/* hwloc counts an NVLink at its generation's nominal rate. */
static int64_t megabytes_of(const struct gputopo_gpu *gpu, const struct gputopo_nvlink *links)
{
	int64_t rate = gputopo_gpu_nvlink_rate(gpu);

	if (gputopo_gpu_get_vendor(gpu) == GPUTOPO_VENDOR_AMD)
		return links->bandwidth < 0 ? HIVE_RATE : links->bandwidth / 1000000;
	return links->count * (rate < 0 ? DEFAULT_LINK_RATE : rate / 1000000);
}

/* hwloc has no place for C2C links. */
static int64_t megabytes_from(const struct gputopo_object *gpu, const struct gputopo_object *far)
{
	for (size_t i = 0; i < gputopo_object_edge_count(gpu); i++) {
		const struct gputopo_edge *edge = gputopo_object_edge_at(gpu, i);

		if (edge->to == far && edge->links->kind != GPUTOPO_NVLINK_C2C)
			return megabytes_of(gputopo_object_gpu(gpu), edge->links);
	}
	return 0;
}

static int64_t megabytes_between(const struct link_end *near, const struct link_end *far)
{
	if (near == far)
		return TO_ITSELF;
	if (is_kind(near->object, GPUTOPO_OBJECT_GPU))
		return megabytes_from(near->object, far->object);
	if (is_kind(far->object, GPUTOPO_OBJECT_GPU))
		return megabytes_from(far->object, near->object);
	return 0;
}

static bool knows_all_nvlinks(const struct gputopo_topology *topology)
{
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++)
		if (!gputopo_gpu_source(gputopo_gpu_at(topology, i), GPUTOPO_FACT_NVLINKS))
			return false;
	return gputopo_gpu_count(topology) > 0;
}

void hwloc_write_nvlinks(struct hwloc_writer *writer)
{
	const struct list *ends = &writer->link_ends;
	struct words indexes = { .writer = writer, .element = "indexes" };
	struct words values = { .writer = writer, .element = "u64values" };

	if (ends->count < 2 || !knows_all_nvlinks(writer->topology))
		return;
	hwloc_line(writer, "<distances2hetero nbobjs=\"%zu\" kind=\"%d\" name=\"%s\">", ends->count,
		   MIXED_FROM_OS_MEANING_BANDWIDTH,
		   is_amd(writer->topology) ? "XGMIBandwidth" : "NVLinkBandwidth");
	for (size_t i = 0; i < ends->count; i++)
		add_word(&indexes, ((const struct link_end *)ends->items[i])->name);
	flush(&indexes);
	for (size_t from = 0; from < ends->count; from++)
		for (size_t to = 0; to < ends->count; to++)
			add_number(&values, megabytes_between(ends->items[from], ends->items[to]));
	flush(&values);
	hwloc_line(writer, "</distances2hetero>");
}
