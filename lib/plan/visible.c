/* SPDX-License-Identifier: Apache-2.0 */
/* Which devices a rank's command sees, and in which order. */
#include "plan/plan.h"

/* The place of HIP's variable. Ray refuses to start where ROCm's is set and that one is not. */
#define COMPANION 1

/* "0,1,2" for three devices. */
static const char *all_in_order(struct arena *arena, size_t count)
{
	struct list numbers = { 0 };

	for (size_t i = 0; i < count; i++)
		gputopo__list_add(arena, &numbers, gputopo__format(arena, "%zu", i));
	return gputopo__join(arena, &numbers, ",");
}

struct list gputopo__common_order(const struct planner *planner, const struct list *seats)
{
	const struct list *visible = &planner->job->process->devices.visible;
	void **places = gputopo__alloc(planner->arena, visible->count, sizeof(*places));
	struct list order = { .items = places, .count = visible->count };
	size_t place = 0;

	if (!places || order.count == 0)
		return (struct list){ 0 };

	/* Most programs take device `rank mod count`, and two seats may contradict each other. */
	list_for_each(const struct seat *, seat, seats) {
		void **own = &places[(size_t)seat->rank % order.count];
		const struct device *device = gputopo__list_at(&seat->devices, 0);

		if (device && !*own && !gputopo__list_has(&order, device))
			*own = (void *)device;
		if ((device && *own != device) || !gputopo__has_all(visible, &seat->devices))
			return (struct list){ 0 };
	}

	/* The devices that nobody drives fill the other places, in their old order. */
	list_for_each(const struct device *, device, visible) {
		while (place < order.count && places[place])
			place++;
		if (place < order.count && !gputopo__list_has(&order, device))
			places[place] = (void *)device;
	}
	return order;
}

size_t gputopo__place_in(const struct list *list, const void *item)
{
	size_t place = 0;

	while (place < list->count && list->items[place] != item)
		place++;
	return place;
}

/* Sets a variable to its entries in the new order, as they were spelled. False if too few. */
static bool export_reordered(struct row *row, const char *name, const char *value,
			     const struct list *order)
{
	struct arena *arena = row->planner->arena;
	struct list entries = gputopo__split(arena, value, ",");
	struct list moved = { 0 };

	if (entries.count < row->shown.count)
		return false;
	list_for_each(const struct device *, device, order)
		gputopo__list_add(
			arena, &moved,
			gputopo__list_at(&entries, gputopo__place_in(&row->shown, device)));
	gputopo__export(row, name, gputopo__join(arena, &moved, ","));
	return true;
}

/* The later variables choose among what the first leaves, so it is they that give the order. */
static bool reorder_variables(struct row *row, const struct list *order)
{
	const struct process *process = row->planner->job->process;
	const struct vendor *vendor = process->topology->vendor;
	const char *first = gputopo__value_before_run(process, vendor->variables[0]);
	bool is_done = false;

	for (const char *const *name = vendor->variables + 1; *name; name++)
		is_done |= export_reordered(row, *name, gputopo__value_before_run(process, *name),
					    order);
	if (is_done)
		return true;
	if (first)
		return export_reordered(row, vendor->variables[0], first, order);

	const char *numbers = all_in_order(process->arena, order->count);
	if (vendor->variables[COMPANION])
		gputopo__export(row, vendor->variables[COMPANION], numbers);
	return export_reordered(row, vendor->variables[0], numbers, order);
}

void gputopo__export_order(struct row *row, const struct list *common_order)
{
	struct seat own = { .devices = row->devices, .rank = row->public.rank };
	void *only_seat = &own;
	struct list order = *common_order;

	if (order.count == 0)
		order = gputopo__common_order(row->planner,
					      &(struct list){ .items = &only_seat, .count = 1 });
	if (order.count == 0 ||
	    memcmp(order.items, row->shown.items, order.count * sizeof(void *)) == 0)
		return;
	if (reorder_variables(row, &order))
		row->shown = order;
}

/* The value that shows a command these devices and no others. NULL if one has no such name. */
static const char *names_of(const struct planner *planner, const struct list *devices,
			    bool by_index)
{
	struct list names = { 0 };

	list_for_each(const struct visible *, device, devices) {
		const char *name =
			planner->topology->vendor->name_device(planner->arena, device, by_index);

		if (!name)
			return NULL;
		gputopo__list_add(planner->arena, &names, name);
	}
	return gputopo__join(planner->arena, &names, ",");
}

/* A later filter is opened and not unset, so that copying the values is enough. */
static void open_later_filters(struct row *row, const struct vendor *vendor)
{
	const struct environment *environment = row->planner->request->environment;
	const char *all = all_in_order(row->planner->arena, row->shown.count);

	for (size_t i = COMPANION; vendor->variables[i]; i++)
		if (i == COMPANION || gputopo__variable(environment, vendor->variables[i]))
			gputopo__export(row, vendor->variables[i], all);
	if (vendor->opencl_variable && gputopo__variable(environment, vendor->opencl_variable))
		gputopo__export(row, vendor->opencl_variable, all);
}

void gputopo__export_visible(struct row *row)
{
	const struct planner *planner = row->planner;
	const struct vendor *vendor = planner->topology->vendor;
	bool by_index = planner->request->visible_by_index;
	struct list devices = { 0 };

	/* The rank's own come first. */
	gputopo__add_all(planner->arena, &devices, &row->devices);
	if (planner->request->visible != VISIBLE_ONLY)
		gputopo__add_all(planner->arena, &devices, &row->shown);

	const char *indexes = by_index ? names_of(planner, &devices, true) : NULL;
	const char *names = indexes ? indexes : names_of(planner, &devices, false);
	if (!names) {
		PLAN_WARN(planner, "uuid-unknown", "a GPU's UUID is unknown, so %s stays as it is",
			  vendor->visible_variable);
		return;
	}
	if (by_index && !indexes)
		PLAN_WARN(planner, "env-not-set", "a device has no index, so %s lists UUIDs",
			  vendor->visible_variable);

	row->shown = devices;
	gputopo__export(row, vendor->visible_variable, names);
	if (indexes && vendor->order_variable)
		gputopo__export(row, vendor->order_variable, vendor->bus_order);
	open_later_filters(row, vendor);
}
