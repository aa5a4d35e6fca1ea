/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

/* Fewer ids are easier to read one by one. */
#define SHORTEST_STRIDE 5

const char *l3_text(const struct gputopo_topology *topology, const struct gputopo_set *cpus)
{
	struct list caches = { 0 };
	struct list sizes = { 0 };
	struct index counts = { 0 };
	bool is_shared = false;

	gputopo_set_for_each(cpu, cpus) {
		const struct gputopo_group *cache =
			gputopo_group_of(topology, GPUTOPO_GROUP_L3, cpu);

		if (!cache || gputopo_group_size(cache) < 0)
			return NULL;
		if (gputopo__list_has(&caches, cache))
			continue;
		push(&caches, cache);
		if (is_new(&counts, size_text(gputopo_group_size(cache))))
			push(&sizes, size_text(gputopo_group_size(cache)));
		if (!gputopo_set_includes(cpus, gputopo_group_cpus(cache)))
			is_shared = true;
	}
	for (size_t i = 0; i < sizes.count; i++) {
		int64_t count = *index_entry(&counts, sizes.items[i]);

		if (count > 1)
			sizes.items[i] = format("%d x %s", (int)count, (char *)sizes.items[i]);
	}
	return PHRASE(" ", join(sizes, " + "), is_shared ? "shared" : NULL);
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
