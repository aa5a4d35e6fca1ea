/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Every option of every front end. The command line, its help, the manual page, shell completion,
 * the settings file, the Slurm plugin's words and Python's keywords all come from this table.
 */
#include "options/options.h"

/* Who takes an option: commands by name, all of them, "python", "slurm" and "runc". */
#define ALL_COMMANDS "*"
#define PLANNERS "plan run where tree export"
#define LIBRARY ""

#define OF_COMMAND GPUTOPO_OPTION_OF_COMMAND
#define PLACEMENT GPUTOPO_OPTION_PLACEMENT
#define COMMON GPUTOPO_OPTION_COMMON

#define MOST_MILLISECONDS 86400000

/* clang-format off */
const struct option_row gputopo__options[OPTION_COUNT] = {
	[OPTION_RANK] = {
		{ "rank", "R", PLACEMENT,
		  "this process's rank on this machine, in place of the launcher's", NULL },
		"run python", .kind = KIND_COUNT, .most = GPUTOPO_MAX_RANKS - 1,
		.has_no_default = true,
		.heir = SAME_GPUS },
	[OPTION_DRY_RUN] = {
		{ "dry-run", NULL, OF_COMMAND,
		  "print the placement, and neither bind nor execute", "--from implies it." },
		"run", .kind = KIND_FLAG, .has_no_default = true },
	[OPTION_CUDA] = {
		{ "cuda", NULL, OF_COMMAND,
		  "ask CUDA, even where our tables have the answer",
		  "It adds each GPU's memory and clocks." },
		"show get", .kind = KIND_FLAG },
	[OPTION_NVML] = {
		{ "nvml", NULL, OF_COMMAND, "ask NVML, adding MIG instances", NULL },
		"show", .kind = KIND_FLAG },
	[OPTION_HWLOC] = {
		{ "hwloc", NULL, OF_COMMAND,
		  "ask hwloc, adding all the CPU kinds of a hybrid processor", NULL },
		"show", .kind = KIND_FLAG },
	[OPTION_EXPLAIN] = {
		{ "explain", NULL, OF_COMMAND, "add the source of each fact", NULL },
		"show", .kind = KIND_FLAG },
	[OPTION_FROM_GPUS] = {
		{ "from-gpus", "LIST", OF_COMMAND,
		  "pick among these GPUs, in place of all visible ones", NULL },
		"pick", .kind = KIND_TEXT },
	[OPTION_WITH] = {
		{ "with", "GPU", OF_COMMAND, "a GPU that must be among those picked", NULL },
		"pick", .kind = KIND_TEXT },
	[OPTION_SVG] = {
		{ "svg", "FILE", OF_COMMAND, "write a picture, with NVLinks; - is standard output",
		  "It replaces only an SVG file or an empty one, and keeps that file's mode." },
		"tree", .kind = KIND_TEXT, .has_no_default = true },
	[OPTION_NO_ANONYMIZE] = {
		{ "no-anonymize", NULL, OF_COMMAND,
		  "keep names of hosts, users and jobs, UUIDs and NIC addresses", NULL },
		"capture", .kind = KIND_FLAG },
	[OPTION_FORCE] = {
		{ "force", NULL, OF_COMMAND, "replace the file, whatever it holds", NULL },
		"tree capture", .kind = KIND_FLAG },
	[OPTION_EXPECT] = {
		{ "expect", "SOURCE", OF_COMMAND,
		  "a capture of a good machine, whose hardware this one must have", NULL },
		"doctor", .kind = KIND_TEXT },
	[OPTION_IGNORE] = {
		{ "ignore", "CODES", OF_COMMAND, "leave out the findings with these codes", NULL },
		"doctor", .kind = KIND_TEXT },
	[OPTION_FAIL_ON] = {
		{ "fail-on", "fault|warning", OF_COMMAND,
		  "with warning, a warning also makes it exit 1", NULL },
		"doctor", .kind = KIND_CHOICE },
	[OPTION_DEEP] = {
		{ "deep", NULL, OF_COMMAND,
		  "add the checks that need root: ACS between the devices of a switch", NULL },
		"doctor", .kind = KIND_FLAG },
	[OPTION_PID] = {
		{ "pid", "PID", OF_COMMAND, "check this process alone",
		  "With --gpu, it is judged by that GPU, whichever one it uses." },
		"ps", .kind = KIND_COUNT, .least = 1, .most = INT_MAX, .has_no_default = true },
	[OPTION_TIME] = {
		{ "time", "MS", OF_COMMAND, "how long to copy each way (default: 400)", NULL },
		"bench", .kind = KIND_COUNT, .least = 1, .most = 60000 },
	[OPTION_HOST] = {
		{ "host", "NAME", OF_COMMAND,
		  "the node of gres.conf or of a rankfile (default: none, localhost)", NULL },
		"export", .kind = KIND_TEXT },
	[OPTION_ATTRIBUTES] = {
		{ "attributes", NULL, OF_COMMAND, "add every device attribute", NULL },
		"cuda", .kind = KIND_FLAG },
	[OPTION_PEERS] = {
		{ "peers", NULL, OF_COMMAND, "add the devices whose memory each can access", NULL },
		"cuda", .kind = KIND_FLAG },
	[OPTION_NO_DRIVER] = {
		{ "no-driver", NULL, OF_COMMAND, "ask neither CUDA nor NVML",
		  "What only they know stays unknown." },
		"show get plan run where matrix doctor ps capture export python",
		.kind = KIND_FLAG },

	[OPTION_RANKS] = {
		{ "ranks", "N", PLACEMENT, "the number of ranks on this machine",
		  "By default, run asks the launcher, and a plan has one for each GPU." },
		PLANNERS " python", .kind = KIND_COUNT, .least = 1, .most = GPUTOPO_MAX_RANKS,
		.heir = SAME_GPUS },
	[OPTION_GPU] = {
		{ "gpu", "LIST", PLACEMENT, "use these GPUs, or none, in place of all visible ones",
		  "A rank that names just one rank's GPUs has those for its own." },
		PLANNERS " ps python slurm", .kind = KIND_GPUS, .heir = SAME_GPUS },
	[OPTION_GPUS_PER_RANK] = {
		{ "gpus-per-rank", "K", PLACEMENT,
		  "give each rank K GPUs, and CPUs from all their nodes", NULL },
		PLANNERS " python slurm", .kind = KIND_COUNT, .least = 1, .most = GPUTOPO_MAX_GPUS,
		.heir = SAME_GPUS },
	[OPTION_ASSIGN] = {
		{ "assign", "round-robin|block|spread|nearest", PLACEMENT, "how ranks get GPUs",
		  "With block, neighbouring ranks share a GPU. With spread, they go to different "
		  "nodes. With nearest, each keeps its mask and gets a GPU near that." },
		PLANNERS " python slurm", .kind = KIND_CHOICE, .heir = SAME_GPUS },
	[OPTION_VIEW] = {
		{ "view", "auto|whole", PLACEMENT, "whole says that all ranks have this one's GPUs",
		  "Give it where they would seem to have their own." },
		PLANNERS " python", .kind = KIND_CHOICE, .heir = SAME_GPUS },
	[OPTION_SCOPE] = {
		{ "scope", "exclusive|l3|node|socket|gpu|given", PLACEMENT,
		  "which CPUs a rank gets",
		  "That is its own cores, those of one L3 cache, its GPU's node, its GPU's socket, "
		  "only its GPU's share, or exactly its inherited mask or --cpus." },
		PLANNERS " python slurm", .kind = KIND_CHOICE, .heir = SAME_GPUS },
	[OPTION_CPUS] = {
		{ "cpus", "LIST", PLACEMENT, "the job's CPUs, in place of those that it was given",
		  NULL },
		PLANNERS " python", .kind = KIND_SET, .heir = SAME_GPUS },
	[OPTION_REBIND] = {
		{ "rebind", NULL, PLACEMENT, "start from the whole cpuset",
		  "It drops even a binding that you chose, and overrides --cpus." },
		PLANNERS " python", .kind = KIND_FLAG, .heir = SAME_GPUS },
	[OPTION_NO_SMT] = {
		{ "no-smt", NULL, PLACEMENT, "use only one CPU of each core", NULL },
		PLANNERS " python slurm", .kind = KIND_FLAG, .heir = SAME_GPUS },
	[OPTION_RESERVE] = {
		{ "reserve", "CORES", PLACEMENT,
		  "leave each node's first cores to the system", NULL },
		PLANNERS " python slurm", .kind = KIND_COUNT, .most = GPUTOPO_MAX_CPUS,
		.heir = SAME_GPUS },
	[OPTION_FILL] = {
		{ "fill", NULL, PLACEMENT, "give nodes without a GPU to the GPUs of their socket",
		  "This is the default, and --no-fill leaves them idle." },
		PLANNERS " python slurm", .kind = KIND_FLAG, .heir = SAME_GPUS },
	[OPTION_MIN_CORES] = {
		{ "min-cores", "CORES", PLACEMENT, "ask this many cores for each rank",
		  "No rank gets more than an even part of the job's." },
		PLANNERS " python", .kind = KIND_COUNT, .most = GPUTOPO_MAX_CPUS,
		.heir = SAME_GPUS },
	[OPTION_TOP_UP] = {
		{ "top-up", NULL, PLACEMENT, "bring a rank up to the CPUs that were asked for it",
		  "This is the default, and --no-top-up leaves it its share." },
		PLANNERS " python slurm", .kind = KIND_FLAG, .heir = SAME_GPUS },
	[OPTION_MEM] = {
		{ "mem", "preferred|bind|interleave|host|none", PLACEMENT, "the memory policy",
		  "With preferred, a rank uses the nearest memory while that has room. With bind, "
		  "it uses only that, and is killed when it runs out. With host, it may use every "
		  "node that is not a GPU's own memory." },
		PLANNERS " python slurm", .kind = KIND_CHOICE, .heir = SAME_GPUS },
	[OPTION_MEMS] = {
		{ "mems", "LIST", PLACEMENT, "the allowed memory nodes, in place of this process's",
		  NULL },
		PLANNERS " python", .kind = KIND_SET, .heir = SAME_GPUS },
	[OPTION_VISIBLE] = {
		{ "visible", "keep|first|only", PLACEMENT,
		  "make a rank's GPU device 0, or its only one",
		  "With keep, the visible GPUs are never reordered." },
		PLANNERS " python slurm", .kind = KIND_CHOICE, .heir = SAME_GPUS },
	[OPTION_VISIBLE_AS] = {
		{ "visible-as", "uuid|index", PLACEMENT, "how --visible names GPUs", NULL },
		PLANNERS " python slurm", .kind = KIND_CHOICE, .heir = SAME_GPUS },
	[OPTION_SET_ENV] = {
		{ "set-env", "LIST", PLACEMENT,
		  "set the variables for threads, omp, ucx or nccl, if they are unset",
		  "In the list, threads sets OMP_NUM_THREADS, omp also pins OpenMP's threads, ucx "
		  "sets UCX_NET_DEVICES, and nccl sets NCCL_IB_HCA." },
		PLANNERS " python slurm", .kind = KIND_WORDS, .words = "threads|omp|ucx|nccl",
		.heir = SAME_GPUS },
	[OPTION_STRICT] = {
		{ "strict", NULL, PLACEMENT, "fail if there is a warning",
		  "One that only a default has caused does not count. The command where fails "
		  "unless its verdict is local." },
		PLANNERS, .kind = KIND_FLAG, .heir = SAME_GPUS },

	[OPTION_FROM] = {
		{ "from", "SOURCE", COMMON, "describe another machine",
		  "The source is a capture, a folder, an archive, hwloc or NCCL XML, the text of "
		  "nvidia-smi topo -m, or sample:NAME." },
		ALL_COMMANDS, .kind = KIND_TEXT, .has_no_default = true },
	[OPTION_HINTS] = {
		{ "hints", "FILE", COMMON,
		  "NCCL topology XML with the locality that a hypervisor hides", NULL },
		ALL_COMMANDS " python slurm runc", .kind = KIND_TEXT, .heir = SAME_RANK },
	[OPTION_VENDOR] = {
		{ "vendor", "auto|nvidia|amd", COMMON, "whose GPUs to describe",
		  "With auto, they are those that this process can use, and NVIDIA's if it can use "
		  "both kinds." },
		ALL_COMMANDS " python", .kind = KIND_CHOICE, .heir = SAME_RANK },
	[OPTION_NICS] = {
		{ "nics", "LIST", COMMON, "the NICs to use; ^LIST for all others",
		  "They are names, PCI addresses, shell patterns or fabrics." },
		ALL_COMMANDS " python slurm", .kind = KIND_TEXT, .heir = SAME_RANK },
	[OPTION_NIC_MAP] = {
		{ "nic-map", "MAP", COMMON,
		  "give GPUs their NICs by hand: GPU=NIC,GPU=NIC+NIC", NULL },
		ALL_COMMANDS " python slurm", .kind = KIND_TEXT, .heir = SAME_RANK },
	[OPTION_DRIVER_TIMEOUT] = {
		{ "driver-timeout", "SECONDS", COMMON,
		  "how long a driver may take (default: 60, and 10 for run)", NULL },
		ALL_COMMANDS " python runc", .kind = KIND_SECONDS, .least = 1,
		.most = MOST_MILLISECONDS,
		.heir = SAME_RANK },
	[OPTION_JSON] = {
		{ "json", NULL, COMMON, "print one JSON object", NULL },
		ALL_COMMANDS, .kind = KIND_FLAG },
	[OPTION_VERBOSE] = {
		{ "verbose", NULL, COMMON, "say where each default came from, and what run decides",
		  "With --help, it adds these details." },
		ALL_COMMANDS " slurm", .kind = KIND_FLAG },
	[OPTION_NO_DEFAULTS] = {
		{ "no-defaults", NULL, COMMON, "ignore gputopo.conf and GPUTOPO_OPTIONS",
		  "--no-NAME undoes one option, and --smt undoes --no-smt." },
		ALL_COMMANDS, .kind = KIND_FLAG, .has_no_default = true },
	[OPTION_HELP] = {
		{ "help", NULL, COMMON, "print this help", NULL },
		ALL_COMMANDS, .kind = KIND_FLAG, .has_no_default = true },

	[OPTION_RUNTIME] = {
		{ "runtime", "PROGRAM", OF_COMMAND,
		  "the OCI runtime that gputopo-runc executes (default: runc, or else crun)",
		  NULL },
		"runc", .kind = KIND_TEXT },

	/* <gputopo/options.h> describes these. */
	[OPTION_JOB_GPUS] = {
		{ "job-gpus", "LIST", PLACEMENT, "all the job's GPUs on this machine", NULL },
		"python", .kind = KIND_GPUS, .has_no_default = true, .heir = SAME_GPUS },
	[OPTION_RANK_GPUS] = {
		{ "rank-gpus", "LIST", PLACEMENT, "each rank's GPUs", NULL },
		"python", .kind = KIND_GPUS, .has_no_default = true, .heir = SAME_GPUS },
	[OPTION_FOR_COMMAND] = { { .name = "for-command" }, LIBRARY, .kind = KIND_FLAG },
	[OPTION_COUNT_THREADS] = { { .name = "count-threads" }, LIBRARY, .kind = KIND_FLAG },
	[OPTION_UNASKED] = { { .name = "unasked" }, LIBRARY, .kind = KIND_FLAG },
};
/* clang-format on */

enum option gputopo__option_named(const char *name)
{
	for (enum option option = 0; option < OPTION_COUNT; option++) {
		const char *known = gputopo__options[option].public.name;

		/* A rank looks up a dozen names, and most rows differ at once. */
		if (*known == *name && strcmp(known, name) == 0)
			return option;
	}
	return OPTION_COUNT;
}

enum option gputopo__option_undone_by(const char *name)
{
	const char *rest = gputopo__after(name, "no-");

	if (rest)
		return gputopo__option_named(rest);
	for (enum option option = 0; option < OPTION_COUNT; option++) {
		rest = gputopo__after(gputopo__options[option].public.name, "no-");
		if (rest && strcmp(rest, name) == 0)
			return option;
	}
	return OPTION_COUNT;
}

int gputopo__place_of_word(const char *words, const char *word)
{
	for (int index = 0; *words; index++) {
		size_t length = strcspn(words, WORD_SEPARATORS);

		if (strlen(word) == length && strncasecmp(words, word, length) == 0)
			return index;
		words += length;
		words += strspn(words, WORD_SEPARATORS);
	}
	return -1;
}

static bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = strstr(words, word); at && length; at = strstr(at + 1, word))
		if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
			return true;
	return false;
}

bool gputopo__is_option_for(enum option option, const char *user)
{
	const char *users = gputopo__options[option].users;

	if (*users == *ALL_COMMANDS && !has_word("python slurm runc", user))
		return true;
	return has_word(users, user);
}

const struct gputopo_option *gputopo_option_after(const char *user,
						  const struct gputopo_option *previous)
{
	enum option option = 0;

	if (previous)
		option = (enum option)((const struct option_row *)previous - gputopo__options) + 1;
	for (; option < OPTION_COUNT; option++)
		if (gputopo__is_option_for(option, user))
			return &gputopo__options[option].public;
	return NULL;
}
