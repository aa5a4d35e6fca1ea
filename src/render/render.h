/* SPDX-License-Identifier: Apache-2.0 */
/* Words, tables and JSON. */
#ifndef SRC_RENDER_RENDER_H
#define SRC_RENDER_RENDER_H

#include "support/support.h"

#include <gputopo/tree.h>

/*
 * CPUs and their caches as people read them. Whatever is unknown comes out as NULL.
 */

/* "0-7,32-39", or "0-86:2" for every second one, which --cpus and taskset take too. */
const char *cpus_text(const struct gputopo_set *cpus);

/* The L3 caches of some CPUs: "8 x 32 MiB", or "60 MiB shared" if other CPUs use it too. */
const char *l3_text(const struct gputopo_topology *topology, const struct gputopo_set *cpus);

/*
 * JSON output, through jansson. Each call adds to an object, or with a NULL key to an array.
 */

/* The top object, with its schema. */
struct json_t *doc_begin(void);

/* Adds the warnings and prints it. */
void doc_print(struct json_t *doc, bool in_one_line);

struct json_t *doc_object(struct json_t *parent, const char *key);
struct json_t *doc_array(struct json_t *parent, const char *key);

/* NULL, and any negative number or flag, is unknown and becomes null. */
void doc_text(struct json_t *parent, const char *key, const char *text);
void doc_set(struct json_t *parent, const char *key, const struct gputopo_set *set);
void doc_number(struct json_t *parent, const char *key, int64_t number);
void doc_flag(struct json_t *parent, const char *key, int flag);

/* A number that may be negative. */
void doc_signed(struct json_t *parent, const char *key, int64_t number);

/* An array of strings. */
void doc_texts(struct json_t *parent, const char *key, struct list texts);

/* Adds a warning or a note to an array. */
void doc_warning(struct json_t *array, const struct gputopo_warning *warning);

/*
 * The facts that `show` and `get` print, in a table for each kind of thing.
 */

struct value {
	enum {
		VALUE_NUMBER,
		VALUE_FLAG,
		VALUE_TEXT,
		VALUE_LIST
	} type;
	int64_t number; /* negative if unknown */
	const char *text;
	struct list list;
};

static inline struct value number(int64_t amount)
{
	return (struct value){ .type = VALUE_NUMBER, .number = amount };
}

static inline struct value yes_or_no(int state)
{
	return (struct value){ .type = VALUE_FLAG, .number = state };
}

static inline struct value text(const char *words)
{
	return (struct value){ .type = VALUE_TEXT, .text = words };
}

/* The host, or one of its devices. */
struct thing {
	const struct gputopo_topology *topology;
	const struct gputopo_gpu *gpu;
	const struct gputopo_nic *nic;
	const struct gputopo_disk *disk;
};

struct field {
	const char *name;   /* dotted where the JSON is nested; NULL ends a table */
	unsigned int needs; /* load flags */
	int fact;	    /* whose source it has */
	struct value (*get)(struct thing of);
};

extern const struct field host_fields[], gpu_fields[], nic_fields[], disk_fields[];

/* The value as `get` prints it; NULL if it is unknown. */
const char *value_text(struct value value);

void doc_value(struct json_t *parent, const char *key, struct value value);

/* Where a value of the host or of a GPU came from. */
const char *field_source(const struct field *field, struct thing of);

/*
 * The whole machine, as `show` prints it.
 */

/* "2 sockets, 32 cores, 64 CPUs, 2 NUMA nodes" */
const char *host_totals(const struct gputopo_topology *topology);

const char *node_kind_name(const struct gputopo_node *node);

/* The one socket that holds all of `cpus`, or NULL. */
const struct gputopo_group *socket_around(const struct gputopo_topology *topology,
					  const struct gputopo_set *cpus);

void print_machine(const struct gputopo_topology *topology);

/* Every field, with its source. */
void print_sources(const struct gputopo_topology *topology);

void doc_machine(struct json_t *doc, const struct gputopo_topology *topology, bool with_sources);

/*
 * Tables for the terminal.
 */

enum column_flag {
	COLUMN_RIGHT = 1 << 0,
	COLUMN_ELASTIC = 1 << 1, /* takes several lines where the table would pass 100 columns */
	COLUMN_SPARSE = 1 << 2,	 /* an absent cell is blank, not unknown */
	/* Key columns come first. A table that is too wide goes on in another that repeats them. */
	COLUMN_KEY = 1 << 3,
	COLUMN_NEW_TOPIC = 1 << 4, /* the next one may start here */
};

/* A table is a list of these. All have the same columns. */
struct row {
	struct list cells;
	const char *colour;	  /* an escape sequence, or NULL */
	const char *continuation; /* what the first column shows in further lines, or NULL */
};

#define COLOUR_DIM "\033[2m"
#define COLOUR_RED "\033[31m"
#define COLOUR_GREEN "\033[32m"
#define COLOUR_YELLOW "\033[33m"
#define COLOUR_BOLD "\033[1m"
#define COLOUR_OFF "\033[0m"

struct row *add_row(struct list *table);

/* A NULL text is unknown, and prints as "-". Either all cells have titles, or none. */
void add_cell(struct row *row, const char *title, unsigned int flags, const char *text);

/* A row of two cells without titles. */
void add_pair(struct list *table, const char *name, const char *text);

/* Leaves out the columns that nothing fills. */
void table_print(const struct list *table);

bool terminal_takes_utf8(void);

/*
 * Walking a topology and its tree.
 */

/* The tree of a topology, which lasts until the program ends. */
const struct gputopo_tree *tree_of(const struct gputopo_topology *topology);

bool is_kind(const struct gputopo_object *object, enum gputopo_object_kind kind);

/* False for NULL. */
bool has_cpus(const struct gputopo_node *node);

bool is_amd(const struct gputopo_topology *topology);

bool has_warning(const struct gputopo_topology *topology, const char *code);

/* The C2C links or NVLinks that join a GPU to a CPU, or NULL. */
const struct gputopo_nvlink *links_to_cpu(const struct gputopo_gpu *gpu);

/* Whether any GPU has a NIC as its own. */
bool serves_a_gpu(const struct gputopo_topology *topology, const struct gputopo_nic *nic);

/* The number of a GPU's known links to one far end. `peer` is NULL unless that is a GPU. */
int nvlinks_to(const struct gputopo_gpu *gpu, enum gputopo_nvlink_kind kind,
	       const struct gputopo_gpu *peer);

/* These declare the item and its index, such as `gpu` and `gpu_index`. */
#define FOR_EACH_AT(item, at, owner) \
	FOR_EACH(__typeof__(at(owner, 0)), item, at(owner, item##_index))
#define for_each_gpu(gpu, topology) FOR_EACH_AT(gpu, gputopo_gpu_at, topology)
#define for_each_nic(nic, topology) FOR_EACH_AT(nic, gputopo_nic_at, topology)
#define for_each_node(node, topology) FOR_EACH_AT(node, gputopo_node_at, topology)
#define for_each_partition(partition, gpu) FOR_EACH_AT(partition, gputopo_gpu_partition_at, gpu)
#define for_each_child(child, object) FOR_EACH_AT(child, gputopo_object_child_at, object)

/*
 * Values as people read them. Whatever is unknown comes out as NULL.
 */

const char *number_text(int64_t number);
const char *flag_text(int64_t flag, const char *set, const char *clear);

/* "1 core", "16 cores" */
const char *count_text(int64_t count, const char *noun);

/* "48 KiB", "1.5 TiB" */
const char *size_text(int64_t bytes);

/* "63.0 GB/s" */
const char *bandwidth_text(int64_t bytes_per_second);

/* "400 Gb/s" */
const char *rate_text(int64_t bytes_per_second);

/* "9.0" */
const char *capability_text(int capability);

/* "Gen5" */
const char *generation_text(int speed);

/* "Gen5 x16", or else the bandwidth */
const char *link_text(const struct gputopo_pci *pci);

/* The number of a GPU's partitions, or -ENODATA. */
int known_partitions(const struct gputopo_gpu *gpu);

/* "No NVIDIA GPU was found." */
const char *no_gpu_text(const struct gputopo_topology *topology);

/* Its ordinal or those of its partitions, or why it has none. */
const char *ordinal_text(const struct gputopo_gpu *gpu);

/* NULL where the source is a pasted table, whose labels stand in for addresses. */
const char *known_address(const struct gputopo_pci *pci);

/* Its name, or else its address. Never NULL. */
const char *nic_label(const struct gputopo_nic *nic);
const char *disk_label(const struct gputopo_disk *disk);

/* Lists of strings. */
struct list nic_labels(const struct gputopo_gpu *gpu);
struct list gpu_addresses(const struct gputopo_gpu *const *gpus, size_t count);

/* The text, unless it is unknown or empty. */
const char *text_or(const char *text, const char *otherwise);

/* "LABEL VALUE" */
const char *labelled(const char *label, const char *value);

/* Joins those of the parts that are not NULL. */
const char *phrase(const char *separator, const char *const *parts, size_t count);
#define PHRASE(separator, ...)                                    \
	phrase((separator), (const char *const[]){ __VA_ARGS__ }, \
	       ARRAY_SIZE(((const char *const[]){ __VA_ARGS__ })))

/* The most columns that a text can take: two for any character outside ASCII. */
size_t text_width(const char *text);

/* The text cut to a width with "...", after a comma if it is a list. */
const char *shorten(const char *text, size_t width);

/* The lines of a text that is broken at commas and spaces, so that each fits a width. */
struct list wrap(const char *text, size_t width);

/* A copy in which the nth of the `special` characters is replaced by the nth text. */
const char *escaped(const char *text, const char *special, const char *const *replacements);

/* The text with XML's special characters escaped. */
const char *xml_text(const char *text);

/* To gputopo_cache_size(), unknown CPUs would mean the calling thread's. */
static inline int64_t cache_size_of(const struct gputopo_topology *topology,
				    const struct gputopo_set *cpus, enum gputopo_group_kind level)
{
	return cpus ? gputopo_cache_size(topology, cpus, level) : -ENODATA;
}

#endif
