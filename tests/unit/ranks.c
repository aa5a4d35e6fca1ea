/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The aims of placement, over seeded random mixes of jobs on random machines. Each rank is a
 * simulated process that loads the machine for itself, with its own mask, devices and environment.
 */
#include "unit.h"

#include <gputopo/place.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MACHINES 16
#define MIXES 24
#define MOST_CPUS 128
#define MOST_GPUS 8
#define MOST_PROCESSES (2 * MOST_GPUS)
#define MOST_VARIABLES 32
#define LINE_SIZE 2048

/* ck_assert() talks to the parent process even when it holds, which is slow in inner loops. */
#define HOLDS(condition) \
	((condition) ? (void)0 : ck_abort_msg("mix %d of\n%s%s", mix_number, spec, #condition))

/* Sets of CPUs have a bit for each. */
__extension__ typedef unsigned __int128 bits;

static unsigned int seed;
static int mix_number;
static char spec[LINE_SIZE];
static const char *root;
static const struct gputopo_topology *machine;
static int gpu_count;
static int core_count;

static int between(int least, int most)
{
	return least + rand_r(&seed) % (most - least + 1);
}

static bool by_chance(void)
{
	return between(0, 1);
}

static bits bits_of(const struct gputopo_set *set)
{
	bits cpus = 0;

	gputopo_set_for_each(cpu, set)
		cpus |= (bits)1 << cpu;
	return cpus;
}

static int count_of(bits cpus)
{
	return __builtin_popcountll((uint64_t)cpus) + __builtin_popcountll((uint64_t)(cpus >> 64));
}

/* It holds until the next call. */
static const char *list_of(bits cpus)
{
	static char list[LINE_SIZE];
	int length = 0;

	for (int cpu = 0; cpu < MOST_CPUS; cpu++)
		if (cpus >> cpu & 1)
			length += sprintf(list + length, "%s%d", length ? "," : "", cpu);
	return list;
}

static bits core_at(int index)
{
	return bits_of(
		gputopo_group_cpus(gputopo_group_at(machine, GPUTOPO_GROUP_CORE, (size_t)index)));
}

static bits with_siblings(bits cpus)
{
	for (int core = 0; core < core_count; core++)
		if (core_at(core) & cpus)
			cpus |= core_at(core);
	return cpus;
}

static bits all_cpus(void)
{
	return bits_of(gputopo_host_cpus(machine));
}

static bits node_of(int gpu)
{
	return bits_of(gputopo_gpu_cpus(gputopo_gpu_at(machine, (size_t)gpu)));
}

static bits socket_of(int gpu)
{
	int cpu = gputopo_set_next(gputopo_gpu_cpus(gputopo_gpu_at(machine, (size_t)gpu)), -1);

	return bits_of(gputopo_group_cpus(gputopo_group_of(machine, GPUTOPO_GROUP_SOCKET, cpu)));
}

/* Every node has at least two cores for each of its GPUs, and some nodes may have no GPU. */
static void make_random_machine(unsigned int number)
{
	static const char *const numberings[] = { "split", "adjacent", "interleaved" };

	seed = number;

	int sockets = between(1, 2);
	int nodes_in_socket = 1 << between(0, 2);
	int nodes = sockets * nodes_in_socket;
	gpu_count = 4 * between(1, 2);

	int least = 2 * ((gpu_count + nodes - 1) / nodes);
	int node_cores = between(least, least + 2);
	int length = sprintf(
		spec, "host sockets=%d nodes=%d cores=%d threads=%d l3-cores=%d numbering=%s\n",
		sockets, nodes, nodes_in_socket * node_cores, between(1, 2), node_cores,
		numberings[between(0, 2)]);
	bool is_reversed = by_chance();

	for (int gpu = 0; gpu < gpu_count; gpu++) {
		int place = is_reversed ? gpu_count - 1 - gpu : gpu;

		length += sprintf(spec + length, "gpu at=1%d node=%d\n", gpu,
				  place * nodes / gpu_count);
	}
	root = use_machine(spec);
	machine = load(GPUTOPO_LOAD_DEFAULT);
	core_count = (int)gputopo_group_count(machine, GPUTOPO_GROUP_CORE);
}

struct process {
	/* What it is started with. GPUs are bits too. */
	char lines[MOST_VARIABLES][LINE_SIZE];
	char *variables[MOST_VARIABLES + 1];
	size_t variable_count;
	bits mask;
	bits cpuset;
	bits launchers_mask;
	const char *launcher; /* the name of its parent */
	unsigned int can_open;
	unsigned int visible;
	unsigned int launchers_gpus;
	unsigned int steps_gpus;
	int rank;
	int asked; /* CPUs */
	bool has_only_own_gpus;
	bool is_placed_by_plugin;

	/* What it gets, and the GPUs that an unmodified program then takes. */
	bool exclusive;
	bool was_warned;
	unsigned int gpus;
	int threads;
	bits cpus;
};

static struct process processes[MOST_PROCESSES];
static int process_count;

static void set_variable(struct process *process, const char *name, const char *value)
{
	const char *start = text("%s=", name);
	size_t slot = 0;

	while (slot < process->variable_count &&
	       strncmp(process->lines[slot], start, strlen(start)) != 0)
		slot++;
	HOLDS(slot < MOST_VARIABLES);
	HOLDS(snprintf(process->lines[slot], LINE_SIZE, "%s%s", start, value) < LINE_SIZE);
	process->variables[slot] = process->lines[slot];
	if (slot == process->variable_count)
		process->variable_count++;
}

static void set_number(struct process *process, const char *name, int number)
{
	char digits[16];

	sprintf(digits, "%d", number);
	set_variable(process, name, digits);
}

/* The nth of some GPUs. */
static int gpu_at(unsigned int gpus, int index)
{
	for (; index > 0; index--)
		gpus &= gpus - 1;
	return __builtin_ctz(gpus);
}

static int gpus_in(unsigned int gpus)
{
	return __builtin_popcount(gpus);
}

/* CUDA numbers the GPUs that a process can open. */
static const char *ordinals_of(unsigned int gpus, unsigned int can_open)
{
	bits ordinals = 0;

	for (int ordinal = 0; ordinal < gpus_in(can_open); ordinal++)
		if (gpus >> gpu_at(can_open, ordinal) & 1)
			ordinals |= (bits)1 << ordinal;
	return list_of(ordinals);
}

static struct process *add_process(int rank, bits cpus, unsigned int can_open, unsigned int visible)
{
	struct process *process = &processes[process_count++];

	*process = (struct process){ .rank = rank, .mask = cpus, .cpuset = cpus, .asked = 1 };
	process->can_open = can_open;
	process->visible = visible;
	process->launcher = "bash";
	process->launchers_mask = cpus;
	process->launchers_gpus = visible;
	set_variable(process, "GPUTOPO_SYSROOT", root);
	return process;
}

/* Some file systems write a file to the disk at once when it is truncated. */
static void replace_file(const char *path, const char *content)
{
	unlink(text("%s/%s", root, path));
	put_file(root, path, "%s", content);
}

static void show_to_kernel(const struct process *process)
{
	replace_file("proc/self/status",
		     text("PPid:\t9\nCpus_allowed_list:\t%s", list_of(process->mask)));
	replace_file("sys/fs/cgroup/job/cpuset.cpus.effective", list_of(process->cpuset));
	replace_file("proc/9/status", text("Name:\t%s\nCpus_allowed_list:\t%s", process->launcher,
					   list_of(process->launchers_mask)));
	replace_file("proc/9/environ",
		     text("CUDA_VISIBLE_DEVICES=%s,",
			  ordinals_of(process->launchers_gpus, process->can_open)));
	for (int gpu = 0; gpu < gpu_count; gpu++) {
		const char *path = text("dev/nvidia%d", gpu);

		if (process->can_open >> gpu & 1)
			replace_file(path, "");
		else
			unlink(text("%s/%s", root, path));
	}
}

static void set_option(struct gputopo_plan_options *options, const char *name, const char *value)
{
	HOLDS(gputopo_plan_options_set(options, name, value, NULL) == 0);
}

static void act_as_plugin(struct gputopo_plan_options *options, const struct process *process)
{
	char addresses[LINE_SIZE] = "";

	for (int i = 0; i < gpus_in(process->steps_gpus); i++)
		sprintf(addresses + strlen(addresses), "%s1%d:00.0", i ? "," : "",
			gpu_at(process->steps_gpus, i));
	set_option(options, "job-gpus", addresses);
	set_option(options, "unasked", NULL);
}

static const char *variable_of(const struct process *process, const char *name)
{
	for (size_t i = 0; i < process->variable_count; i++)
		if (strncmp(process->lines[i], name, strlen(name)) == 0)
			return process->lines[i] + strlen(name) + 1;
	return NULL;
}

/* Most programs take device `rank mod count`. One that has GPUs of its own takes them all. */
static unsigned int gpus_taken(const struct process *process)
{
	const char *entry = variable_of(process, "CUDA_VISIBLE_DEVICES");

	if (process->has_only_own_gpus)
		return process->visible;
	for (int skipped = process->rank % gpus_in(process->visible); skipped > 0; skipped--)
		entry = strchr(entry, ',') + 1;
	return 1U << gpu_at(process->can_open, (int)strtol(entry, NULL, 10));
}

/* Does what `run` or the plugin does. The process keeps the variables that it is given. */
static void place(struct process *process, struct gputopo_plan_options *options)
{
	struct gputopo_binding *binding;

	show_to_kernel(process);
	set_option(options, "for-command", NULL);
	set_option(options, "set-env", "threads");
	HOLDS(gputopo_plan_options_set_environment(options, process->variables) == 0);
	HOLDS(gputopo_bind_self(options, GPUTOPO_BIND_DRY, &binding, NULL) == 0);

	const struct gputopo_rank *row = binding->rank;
	for (size_t i = 0; i < row->variable_count; i++)
		if (row->variables[i]->value)
			set_variable(process, row->variables[i]->name, row->variables[i]->value);
	process->cpus = bits_of(row->cpus);
	process->threads = row->threads;
	process->exclusive = row->exclusive;
	process->was_warned = gputopo_plan_warning_count(binding->plan) > 0;
	gputopo_binding_free(binding);
	gputopo_plan_options_free(options);
}

static struct gputopo_plan_options *no_options(void)
{
	struct gputopo_plan_options *options;

	HOLDS(gputopo_plan_options_new(&options) == 0);
	return options;
}

static void place_all(void)
{
	for (struct process *process = processes; process < processes + process_count; process++) {
		struct gputopo_plan_options *options = no_options();

		if (process->is_placed_by_plugin)
			act_as_plugin(options, process);
		set_variable(process, "CUDA_VISIBLE_DEVICES",
			     ordinals_of(process->visible, process->can_open));
		place(process, options);
		process->gpus = gpus_taken(process);
	}
}

static bits near(unsigned int gpus, bits (*cpus_of)(int gpu))
{
	bits cpus = 0;

	for (int i = 0; i < gpus_in(gpus); i++)
		cpus |= cpus_of(gpu_at(gpus, i));
	return cpus;
}

static bits cpus_of_others(const struct process *process)
{
	bits cpus = 0;

	for (const struct process *other = processes; other < processes + process_count; other++)
		if (other != process)
			cpus |= other->cpus;
	return cpus;
}

static bits masks_of_others(const struct process *process)
{
	bits cpus = 0;

	for (const struct process *other = processes; other < processes + process_count; other++)
		if (other != process)
			cpus |= other->mask;
	return cpus;
}

/* The first two aims give way to nothing, and what is reported is always true. */
static void check_promises(const struct process *process)
{
	bits others = cpus_of_others(process);

	HOLDS(process->cpus && !(process->cpus & ~process->cpuset));
	HOLDS(count_of(process->cpus) >= process->asked);
	if (!(process->mask & masks_of_others(process)))
		HOLDS(!(process->cpus & others));
	if (process->exclusive)
		HOLDS(!(with_siblings(process->cpus) & others));
}

/* Where there is room, a rank has cores of its own, in its GPU's node and none outside its socket.
 */
static void check_is_ideal(const struct process *process)
{
	HOLDS(process->cpus & near(process->gpus, node_of));
	HOLDS(!(process->cpus & ~near(process->gpus, socket_of)));
	HOLDS(!(with_siblings(process->cpus) & cpus_of_others(process)));
	HOLDS(!process->was_warned);
}

/* Takes some of the GPUs that are still free. */
static unsigned int take_gpus(unsigned int *free_gpus, int most)
{
	unsigned int taken = 0;

	for (int count = between(1, most); count > 0 && *free_gpus; count--) {
		unsigned int gpu = 1U << gpu_at(*free_gpus, between(0, gpus_in(*free_gpus) - 1));

		taken |= gpu;
		*free_gpus &= ~gpu;
	}
	return taken;
}

static unsigned int all_gpus(void)
{
	return (1U << gpu_count) - 1;
}

static void start_server(unsigned int gpus, bool is_in_container)
{
	struct process *process =
		add_process(0, all_cpus(), is_in_container ? gpus : all_gpus(), gpus);

	process->has_only_own_gpus = true;
}

static void start_torchrun(unsigned int gpus, bool is_in_container)
{
	int size = gpus_in(gpus) * between(1, 2);

	for (int rank = 0; rank < size; rank++) {
		struct process *process =
			add_process(rank, all_cpus(), is_in_container ? gpus : all_gpus(), gpus);

		process->launcher = "pt_elastic";
		set_number(process, "LOCAL_RANK", rank);
		set_number(process, "LOCAL_WORLD_SIZE", size);
	}
}

/* It binds each rank to a core without regard to GPUs. A wrapper may then choose the rank's GPU. */
static void start_mpirun(unsigned int gpus, bool has_wrapper)
{
	int size = gpus_in(gpus);

	for (int rank = 0; rank < size; rank++) {
		struct process *process = add_process(rank, all_cpus(), all_gpus(), gpus);

		process->launcher = "prterun";
		process->mask = core_at(rank);
		process->has_only_own_gpus = has_wrapper;
		if (has_wrapper)
			process->visible = 1U << gpu_at(gpus, size - 1 - rank);
		set_number(process, "OMPI_COMM_WORLD_LOCAL_RANK", rank);
		set_number(process, "OMPI_COMM_WORLD_LOCAL_SIZE", size);
	}
}

TEST_LOOP(jobs_that_know_nothing_of_each_other, MACHINES)
{
	static void (*const starters[])(unsigned int, bool) = { start_server, start_torchrun,
								start_mpirun };

	make_random_machine((unsigned int)_i);
	for (mix_number = 0; mix_number < MIXES; mix_number++) {
		unsigned int free_gpus = all_gpus();

		process_count = 0;
		while (free_gpus) {
			unsigned int gpus = take_gpus(&free_gpus, 3);
			int kind = between(0, 2);

			starters[kind](gpus, by_chance());
		}
		place_all();
		for (int i = 0; i < process_count; i++) {
			check_promises(&processes[i]);
			check_is_ideal(&processes[i]);
		}
	}
}

/* What Slurm has allotted to one job of a shared node. */
struct step {
	unsigned int gpus;
	int tasks;
	bits masks[MOST_PROCESSES];
	bits cpus;
};

/* The nearest free core, or on a busy node any. */
static bits take_core(bits *free_cpus, int gpu, bool is_busy)
{
	const bits choices[] = { node_of(gpu), socket_of(gpu), all_cpus() };
	int first = is_busy ? between(0, core_count - 1) : 0;

	for (size_t i = is_busy ? 2 : 0; i < 3; i++) {
		for (int turn = 0; turn < core_count; turn++) {
			bits core = core_at((first + turn) % core_count);

			if (core & *free_cpus & choices[i]) {
				*free_cpus &= ~core;
				return core;
			}
		}
	}
	return 0;
}

/* The masks are in no relation to the order of the GPUs, as under Slurm's default binding. */
static struct step allot(unsigned int gpus, int tasks_per_gpu, bits *free_cpus, bool is_busy)
{
	struct step step = { .gpus = gpus, .tasks = gpus_in(gpus) * tasks_per_gpu };
	int cores = between(1, 2 / tasks_per_gpu);
	int shift = between(0, step.tasks - 1);

	for (int task = 0; task < step.tasks; task++) {
		int gpu = gpu_at(gpus, (task + shift) % gpus_in(gpus));

		for (int core = 0; core < cores; core++)
			step.masks[task] |= take_core(free_cpus, gpu, is_busy);
		step.cpus |= step.masks[task];
	}
	return step;
}

static struct process *start_task(const struct step *step, int task)
{
	struct process *process = add_process(task, step->cpus, step->gpus, step->gpus);
	char masks[LINE_SIZE] = "";

	for (int other = 0; other < step->tasks; other++)
		sprintf(masks + strlen(masks), "0x%016llX%016llX,",
			(unsigned long long)(step->masks[other] >> 64),
			(unsigned long long)step->masks[other]);
	process->mask = step->masks[task];
	process->asked = count_of(process->mask);
	process->steps_gpus = step->gpus;
	set_variable(process, "SLURM_CPU_BIND_LIST", masks);
	set_number(process, "SLURM_STEP_ID", 0);
	set_number(process, "SLURM_LOCALID", task);
	set_number(process, "SLURM_STEP_TASKS_PER_NODE", step->tasks);
	set_number(process, "SLURM_CPUS_PER_TASK", process->asked);
	set_number(process, "SLURM_GPUS_ON_NODE", gpus_in(step->gpus));
	return process;
}

enum way {
	SEES_ALL,
	GPU_PER_TASK,
	WRAPPER,
	TORCHRUN_BELOW_ONE_TASK,
	WAYS
};

static void start_torchrun_below(const struct step *step)
{
	struct step one = {
		.gpus = step->gpus, .tasks = 1, .masks = { step->cpus }, .cpus = step->cpus
	};

	for (int rank = 0; rank < step->tasks; rank++) {
		struct process *process = start_task(&one, 0);

		process->rank = rank;
		process->asked /= step->tasks;
		process->launcher = "pt_elastic";
		set_number(process, "LOCAL_RANK", rank);
		set_number(process, "LOCAL_WORLD_SIZE", step->tasks);
	}
}

static void start_step(const struct step *step, enum way way, bool by_plugin)
{
	if (way == TORCHRUN_BELOW_ONE_TASK) {
		start_torchrun_below(step);
		return;
	}
	for (int task = 0; task < step->tasks; task++) {
		struct process *process = start_task(step, task);

		process->is_placed_by_plugin = by_plugin && way != WRAPPER;
		process->has_only_own_gpus = way != SEES_ALL || step->tasks == 1;
		if (way != SEES_ALL)
			process->visible = 1U << gpu_at(step->gpus, task % gpus_in(step->gpus));
		if (way == GPU_PER_TASK) {
			process->can_open = process->visible;
			set_variable(process, "SLURMD_TRES_BIND", "gres/gpu:per_task:1");
		}
	}
}

/* How many of the ranks' CPUs lie outside their GPUs' sockets, with gputopo or without. */
static int count_far_cpus(bool is_placed)
{
	int count = 0;

	for (const struct process *process = processes; process < processes + process_count;
	     process++) {
		unsigned int gpus = process->visible;

		if (is_placed)
			gpus = process->gpus;
		else if (!process->has_only_own_gpus)
			gpus = 1U << gpu_at(gpus, process->rank % gpus_in(gpus));
		count += count_of((is_placed ? process->cpus : process->mask) &
				  ~near(gpus, socket_of));
	}
	return count;
}

TEST_LOOP(slurms_jobs_on_a_shared_node, MACHINES)
{
	make_random_machine((unsigned int)_i);
	for (mix_number = 0; mix_number < MIXES; mix_number++) {
		unsigned int free_gpus = all_gpus();
		bits free_cpus = all_cpus();
		bool is_busy = between(0, 3) == 0;
		bool by_plugin = by_chance();
		bool can_all_be_near = !is_busy && !by_plugin;

		process_count = 0;
		while (free_gpus) {
			unsigned int gpus =
				by_chance() ? take_gpus(&free_gpus, MOST_GPUS) : free_gpus;
			enum way way = (enum way)between(0, WAYS - 1);
			int tasks_per_gpu = way == SEES_ALL ? between(1, 2) : 1;
			struct step step = allot(gpus, tasks_per_gpu, &free_cpus, is_busy);

			free_gpus &= ~gpus;
			start_step(&step, way, by_plugin);

			/* Such a task cannot know the others' GPUs, so it keeps its mask. */
			if (way == GPU_PER_TASK && gpus != all_gpus())
				can_all_be_near = false;
		}
		place_all();
		for (int i = 0; i < process_count; i++) {
			check_promises(&processes[i]);
			HOLDS(!(with_siblings(processes[i].cpus) & cpus_of_others(&processes[i])));
			if (can_all_be_near)
				check_is_ideal(&processes[i]);
		}
		HOLDS(count_far_cpus(true) <= count_far_cpus(false));
	}
}

/* The same seed gives the same options. */
static struct gputopo_plan_options *random_options(unsigned int own_seed)
{
	static const char *const scopes[] = { "exclusive", "exclusive", "gpu",
					      "l3",	   "node",	"socket" };
	static const char *const assignments[] = { "round-robin", "block", "spread", "nearest" };
	struct gputopo_plan_options *options = no_options();

	seed = own_seed;
	set_option(options, "scope", scopes[between(0, 5)]);
	set_option(options, "assign", assignments[between(0, 3)]);
	set_option(options, "gpus-per-rank", text("%d", between(1, 2)));
	set_option(options, "reserve", text("%d", between(0, 1) * between(0, 3)));
	set_option(options, "min-cores", text("%d", between(0, 1) * between(0, 5)));
	set_option(options, "no-smt", by_chance() ? "yes" : "no");
	set_option(options, "fill", between(0, 3) ? "yes" : "no");
	return options;
}

/* One rank of a torchrun job that has all the GPUs, and all the CPUs or a random part. */
static struct process *start_random_rank(int size)
{
	bits cpus = by_chance() ? all_cpus() : core_at(between(0, core_count - 1));

	for (int core = 0; core < core_count; core++)
		if (by_chance())
			cpus |= core_at(core);
	process_count = 0;

	struct process *process = add_process(between(0, size - 1), cpus, all_gpus(), all_gpus());
	set_number(process, "LOCAL_RANK", process->rank);
	set_number(process, "LOCAL_WORLD_SIZE", size);
	return process;
}

TEST_LOOP(a_rank_that_reads_little_has_its_row_of_the_plan, MACHINES)
{
	make_random_machine((unsigned int)_i);
	for (mix_number = 0; mix_number < MIXES; mix_number++) {
		int size = between(2, MOST_PROCESSES);
		struct process *process = start_random_rank(size);
		unsigned int options_seed = seed;
		struct gputopo_plan_options *options = random_options(options_seed);
		struct gputopo_plan *whole;

		place(process, random_options(options_seed));
		set_option(options, "cpus", list_of(process->mask));
		gputopo_plan_options_set_ranks(options, size);
		HOLDS(gputopo_plan_new(machine, options, &whole, NULL) == 0);

		const struct gputopo_rank *row = gputopo_plan_rank_at(whole, (size_t)process->rank);
		HOLDS(process->cpus == bits_of(row->cpus));
		HOLDS(process->threads == row->threads && process->exclusive == row->exclusive);
		gputopo_plan_free(whole);
		gputopo_plan_options_free(options);
	}
}

TEST_LOOP(a_second_plan_for_the_same_rank_changes_nothing, MACHINES)
{
	static const char *const choices[] = { "keep", "first", "only" };

	make_random_machine((unsigned int)_i);
	for (mix_number = 0; mix_number < MIXES; mix_number++) {
		struct process *process = start_random_rank(between(1, 4));
		struct gputopo_plan_options *options = random_options(seed);

		if (by_chance())
			set_option(options, "visible", choices[between(0, 2)]);
		place(process, options);

		struct process first = *process;
		process->mask = process->cpus;
		place(process, no_options());
		HOLDS(process->cpus == first.cpus && process->threads == first.threads);
		HOLDS(strcmp(variable_of(process, "GPUTOPO_GPU"),
			     variable_of(&first, "GPUTOPO_GPU")) == 0);
	}
}
