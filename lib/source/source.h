/* SPDX-License-Identifier: Apache-2.0 */
/* What all sources share. */
#ifndef LIB_SOURCE_SOURCE_H
#define LIB_SOURCE_SOURCE_H

#include "files/files.h"
#include "model/model.h"

#include <gputopo/driver.h>

/* What a load is asked for. lib/load/options.c fills it, and the sources read it. */
struct gputopo_options {
	struct arena arena; /* of its texts */
	unsigned int flags;
	enum gputopo_vendor vendor;
	struct environment environment;
	const char *source; /* a path, or the snapshot's name */
	const struct gputopo_snapshot *snapshot;
	struct gputopo_snapshot *capture;
	void *hwloc; /* the caller's topology */
	char *(*hwloc_to_xml)(void *hwloc);
	bool hwloc_is_this_machine;
	const char *hints;
	const char *nics;
	const char *nic_map;
	bool is_for_rank; /* a job waits for it, and it reads its cores later */
	bool has_only_gpu;
	pci_address only_gpu;
	int pid;
	const char *process_gpu;
	gputopo_driver_callback *ask;
	void *ask_data;
	void (*log)(const struct gputopo_warning *warning, void *data);
	void *log_data;
};

/*
 * A load in progress: what its phases share. lib/load/phases.c lists them.
 */

#define CPU_DIR "/sys/devices/system/cpu"
#define NODE_DIR "/sys/devices/system/node"
#define PCI_DIR "/sys/bus/pci/devices"
/* Where a capture keeps what is not a file of the machine. */
#define CAPTURE_DIR "/gputopo"

enum source_kind {
	FROM_FILES = 1 << 0, /* sysfs and procfs of any machine, so the reader may be used */
	FROM_XML = 1 << 1,
	FROM_HWLOC = 1 << 2, /* the caller's topology of another machine */
};

struct load {
	const struct gputopo_options *options;
	const struct environment *environment;
	unsigned int flags; /* the options', and those that they imply */
	struct gputopo_topology *topology;
	struct arena *arena;
	struct reader *reader;
	struct input input; /* what the source held, if it is a file */
	const char *name;   /* of what is being read, for messages */

	enum source_kind source_kind;
	bool is_live;	  /* the source is this machine */
	bool is_real;	  /* and no folder stands in for it */
	bool is_complete; /* a missing driver file means a missing driver */
	bool driver_lists_processes;
	bool lacks_cache_lists; /* one was sought in vain */
	struct visibility visibility;

	/* A phase ends the load by filling the error and setting the status to its code. */
	struct gputopo_error *error;
	int status;
};

#define WANTS(load, wanted) (((load)->flags & (wanted)) != 0)
#define END_LOAD(load, code, ...) ((load)->status = FAIL((load)->error, (code), __VA_ARGS__))

/* Whether a function's class, which may be unknown, starts with these two bytes. */
static inline bool has_class(int class, int wanted)
{
	return class >= 0 && class >> 8 == wanted;
}

/*
 * Descriptions of a machine: XML and tables. Their readers carry on after a fault as far as that is
 * safe, and the first fault is the one that ends the load.
 */

void gputopo__refuse(struct load *load, unsigned long line, int code, const char *format, ...)
	PRINTF_LIKE(4, 5);

/* For what the load can do without: takes back its end, and warns with the cause. */
void gputopo__forgive(struct load *load, const char *code, const char *preface);

/* These give NULL or false where they have ended the load. */
const struct xml_element *gputopo__parse_xml(struct load *load, struct arena *arena,
					     const char *name, const struct bytes *text);
bool gputopo__xml_address(struct load *load, const struct xml_element *element,
			  const char *attribute, pci_address *address);
bool gputopo__xml_pci_fits(struct load *load, const struct xml_element *element);
struct gputopo_node *gputopo__xml_add_node(struct load *load, const struct xml_element *element,
					   int id);
struct gputopo_gpu *gputopo__xml_add_gpu(struct load *load, const struct xml_element *element,
					 struct gputopo_pci *pci, enum gputopo_source source);

/* These give NULL too for what is absent: a mask of CPUs or nodes, and a capture's own file. */
const struct gputopo_set *gputopo__xml_mask(struct load *load, const struct xml_element *element,
					    const char *attribute);
const struct bytes *gputopo__read_recorded(struct load *load, const char *path);

/*
 * Drivers answer in text: records of "key: value" lines, with an empty line between records. A
 * capture stores this same text, and a child process can pass it on, so neither can differ from an
 * answer that was given in this process.
 */

struct driver {
	const char *name;
	const char *file;	      /* where a capture keeps its answer */
	const char *unavailable_code; /* of the warning that it did not answer */

	/* Starts the driver in this process. The question is one record. */
	void (*answer)(struct arena *scratch, const char *question, FILE *out);
};

/* Gives the driver's answer in memory that the caller frees. -ENOMEM. */
int gputopo__driver_answer(const struct driver *driver, const char *question, char **answer);

/* Asks on this machine, through the load's callback if it has one. */
int gputopo__ask(struct load *load, const struct driver *driver, const char *text,
		 const char **answer, struct gputopo_error *error);

/* A driver's records: its answer to `question` on a live machine, or else the recorded one. */
struct list gputopo__driver_records(struct load *load, const struct driver *driver,
				    const char *question);

/* The value of a line "KEY: NUMBER", from 0 to `most`, or UNKNOWN. */
int64_t gputopo__number_in(struct load *load, const char *record, const char *key, int64_t most);

/*
 * Whether a record tells of a failure. If so it warns, with `loss` as the consequence. With
 * `is_expected`, a driver that is merely unavailable gives no warning.
 */
bool gputopo__driver_failed(struct load *load, const struct driver *driver, const char *record,
			    const char *loss, bool is_expected);

enum urgency {
	NOT_NEEDED,
	NEEDED_FOR_A_FACT, /* the caller allowed it, for what nothing else can tell */
	DEMANDED,	   /* the caller asked for this driver by name */
};

/* The gate. Starting a driver wakes every GPU, so only a demand gets past one that is asleep. */
bool gputopo__may_ask_driver(struct load *load, enum urgency urgency);

/* Whether a PCI function is suspended. Files that would wake it are then not to be read. */
bool gputopo__is_suspended(struct load *load, const char *address);

#endif
