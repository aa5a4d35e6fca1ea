/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

/* Fewer ids are easier to read one by one. */
#define SHORTEST_STRIDE 5

/* The caches of one size among some CPUs. */
struct cache_count {
	int64_t size;
	int count;
};

static void count_cache(struct list *counts, int64_t size)
{
	for (size_t i = 0; i < counts->count; i++) {
		struct cache_count *known = counts->items[i];

		if (known->size == size) {
			known->count++;
			return;
		}
	}
	push(counts, NEW(struct cache_count, size, 1));
}

static int first_in_both(const struct gputopo_set *a, const struct gputopo_set *b)
{
	gputopo_set_for_each(id, a)
		if (gputopo_set_contains(b, id))
			return id;
	return -1;
}

const char *l3_text(const struct gputopo_topology *topology, const struct gputopo_set *cpus)
{
	struct list counts = { 0 };
	struct list texts = { 0 };
	bool is_shared = false;

	gputopo_set_for_each(cpu, cpus) {
		const struct gputopo_group *cache =
			gputopo_group_of(topology, GPUTOPO_GROUP_L3, cpu);

		if (!cache || gputopo_group_size(cache) < 0)
			return NULL;
		if (first_in_both(gputopo_group_cpus(cache), cpus) != cpu)
			continue;
		count_cache(&counts, gputopo_group_size(cache));
		if (!gputopo_set_includes(cpus, gputopo_group_cpus(cache)))
			is_shared = true;
	}
	for (size_t i = 0; i < counts.count; i++) {
		const struct cache_count *caches = counts.items[i];
		const char *size = size_text(caches->size);

		push(&texts, caches->count > 1 ? format("%d x %s", caches->count, size) : size);
	}
	return PHRASE(" ", join(texts, " + "), is_shared ? "shared" : NULL);
}

/* Adds the run of evenly spaced ids that starts at `first` to a list, and returns its last id. */
static int add_run(struct list *runs, const struct gputopo_set *set, int first)
{
	int step = gputopo_set_next(set, first) - first;
	int last = first;

	while (step > 0 && gputopo_set_next(set, last) == last + step)
		last += step;
	if (step == 1) {
		push(runs, format("%d-%d", first, last));
		return last;
	}
	if (step > 1 && (last - first) / step >= SHORTEST_STRIDE - 1) {
		push(runs, format("%d-%d:%d", first, last, step));
		return last;
	}
	push(runs, number_text(first));
	return first;
}

const char *cpus_text(const struct gputopo_set *cpus)
{
	struct list runs = { 0 };

	for (int cpu = gputopo_set_next(cpus, -1); cpu >= 0; cpu = gputopo_set_next(cpus, cpu))
		cpu = add_run(&runs, cpus, cpu);
	return join(runs, ",");
}
