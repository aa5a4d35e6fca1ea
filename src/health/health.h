/* SPDX-License-Identifier: Apache-2.0 */
/* The rules of `doctor` and `diff`. They read a topology and print nothing. */
#ifndef SRC_HEALTH_HEALTH_H
#define SRC_HEALTH_HEALTH_H

#include "render/render.h"

#include <gputopo/health.h>

/* rules.c: what `doctor` can find: each finding's code, severity and remedy. */

/* The gravest comes first. */
enum severity {
	SEVERITY_FAULT, /* certain: no healthy machine looks like this */
	SEVERITY_WARNING,
	SEVERITY_NOTE,
	SEVERITY_COUNT
};

struct rule {
	const char *code;
	enum severity severity;
	const char *remedy;
};

/* One code may have several rules, where the evidence can be more or less certain. */
enum rule_id {
	GPU_LOST,
	GPU_NO_DRIVER,
	GPU_EXCLUDED,
	GPU_SET_ASIDE,
	GPU_MEMORY_OFFLINE,
	NO_GPU,
	NVLINKS_MISSING,
	NVLINKS_MAYBE_OFF,
	FABRIC_UNHEALTHY,
	FABRIC_LIMITED,
	FABRIC_JOINING,
	FABRIC_NOT_JOINED,
	LINK_WIDTH,
	LINK_WIDTH_IDLE,
	LINK_WIDTH_RADEON,
	LINK_WIDTH_NO_PORT,
	LINK_SPEED,
	SLOT_LIMITED,
	PCIE_ERRORS,
	NIC_DOWN,
	NIC_UNUSED,
	NIC_SLOW,
	NIC_FLAPPING,
	NIC_FAR,
	ETHERNET_FAR,
	ACS_REDIRECT,
	ACS_LIKELY,
	ACS_UNKNOWN,
	NODE_NO_MEMORY,
	NUMA_BALANCING,
	CPUSET_REMOTE,
	MEMS_REMOTE,
	CPU_QUOTA,
	MEMLOCK_LOW,
	MASK_NARROW,
	PEERS_ISOLATED,
	UNEXPECTED,
};

struct finding {
	const struct rule *rule;
	const char *subject;
	const char *message; /* the evidence */
};

/* What the checks need of a load, besides a driver. */
#define CHECKUP_LOAD_FLAGS (GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_LINKS)

struct checkup {
	const struct gputopo_topology *topology;
	const struct gputopo_topology *other_vendor; /* this machine with its other GPUs, or NULL */
	const struct gputopo_topology *expected;     /* a good machine of the same type, or NULL */
	bool is_deep;				     /* the load has read ACS */
	struct list ignored_codes;
	struct list findings[SEVERITY_COUNT];
	struct index times_found;
};

/* It passes over a finding that is there already, since many devices may lead to one switch. */
void find(struct checkup *checkup, enum rule_id id, const char *subject, const char *pattern, ...)
	PRINTF_LIKE(4, 5);

/* Finds what the load has warned of. `only_subject` may be NULL. */
void find_in_warnings(struct checkup *checkup, const char *only_subject);

bool is_finding_code(const char *code);

const char *severity_name(enum severity severity);

/* findings.c: all the checks of `doctor`. Returns a list of struct finding, the gravest first. */
struct list examine(struct checkup *checkup);

/*
 * unchecked.c: what `doctor` could not check, because the source does not tell. It is a list of
 * struct gputopo_warning, such as "pcie-links" with "the PCIe link of 8 GPUs".
 */
struct list find_gaps(const struct gputopo_topology *topology);

/* gpus.c: checks of a GPU itself: its state, its node's memory and its NVLinks. */

void check_gpus(struct checkup *checkup);

/* Whether a GPU lacks its vendor's driver because it is meant for a virtual machine. */
bool is_set_aside(const struct gputopo_gpu *gpu);

/* pcie.c: checks of PCIe links, and of the switches on the way. */

void check_pcie(struct checkup *checkup);

/* A text that the functions of one model share, or NULL if the model is unknown. */
const char *model_of(const struct gputopo_pci *pci);

/*
 * Whether a GPU's link may be narrower now than it will be under load. An idle GPU may give up
 * lanes, but it lowers its speed too.
 */
bool may_be_saving_lanes(const struct gputopo_pci *pci);

/* Whether a bridge is part of an AMD GPU, whose link is then that of its own switch. */
bool is_inside_gpu(const struct gputopo_pci *bridge);

/* nics.c: checks of the NICs: whether they are up, fast and near. */

void check_nics(struct checkup *checkup);

/* The NICs without the bonds, each of which is only a name for several others. */
struct list nics_without_bonds(const struct gputopo_topology *topology);

/* process.c: checks of what this process may use, and of the kernel's settings that affect it. */

void check_process(struct checkup *checkup);

/* description.c: a machine as a list of subjects with properties, which is all that a comparison
 * needs of it. */

enum comparison {
	COMPARE_TEXT,
	COMPARE_MEMORY, /* by `amount`, with a tolerance */
	COMPARE_RANKED, /* as text, and the greater `amount` is the healthier */
};

struct property {
	const char *name;
	const char *value; /* NULL if it is unknown */
	enum comparison comparison;
	int64_t amount;
};

/* The kinds of device whose list may be unknown. */
enum device_kind {
	KIND_GPU = 1 << 0,
	KIND_NIC = 1 << 1,
};

/* Subjects of one kind have the same properties, in the same order. */
struct subject {
	const char *name;  /* "host", "node 1", "GPU 0000:1a:00.0" */
	bool is_optional;  /* some sources do not show it, so its absence is no difference */
	unsigned int kind; /* an enum device_kind, or 0 */
	struct list properties;
};

struct description {
	struct list subjects;
	bool is_hardware_only;
	unsigned int unknown_kinds;
	size_t known_count; /* of properties */
};

/*
 * It borrows nothing, so the topology may be freed. `is_hardware_only` leaves out software,
 * firmware, and what changes by itself on a healthy machine.
 */
struct description *describe(const struct gputopo_topology *topology, bool is_hardware_only);

/* A GPU's NVLinks to any far end, without C2C links; -ENODATA if they are unknown. */
int count_all_nvlinks(const struct gputopo_gpu *gpu);

/* differences.c: what differs between two machines that should be alike. */

enum difference_kind {
	DIFFERENCE_IN_VALUE,
	DIFFERENCE_B_IS_BETTER, /* such as a port that is up only there */
	DIFFERENCE_ONLY_IN_A,
	DIFFERENCE_ONLY_IN_B,
};

struct difference {
	enum difference_kind kind;
	const char *subject;
	const char *property;
	const char *a;
	const char *b;
};

/* A list of struct difference. What either side does not know is no difference. */
struct list find_differences(const struct description *a, const struct description *b);

/* Whether that list would be empty. It stops at the first subject that differs. */
bool are_alike(const struct description *a, const struct description *b);

/* Adds to a description what only another, which must be alike, knows. */
void fill_unknowns(struct description *description, const struct description *other);

/* fleet.c: sorting many machines into groups of equal ones. */

struct member {
	const char *source;
	struct description *description;
	size_t index; /* in the list of members */
	struct group *group;
};

struct group {
	struct list sources;		 /* in the order in which they were given */
	struct description *description; /* all that any of its machines knows */
	const struct hashes *digest;
	size_t size;
	size_t first_index;
};

/*
 * Takes a list of struct member, and changes their descriptions. Returns a list of struct
 * group, the largest first. Of two of one size, that with the earlier source comes first.
 */
struct list sort_into_groups(const struct list *members);

#endif
