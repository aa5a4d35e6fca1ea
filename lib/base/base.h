/* SPDX-License-Identifier: Apache-2.0 */
/* What every part of the library uses. */
#ifndef LIB_BASE_BASE_H
#define LIB_BASE_BASE_H

#include "common.h"

#include <link.h>
#include <sys/types.h>

/* Marks an arena that is freed when its scope ends. */
#define SCRATCH __attribute__((cleanup(gputopo__arena_free)))

/*
 * PCI addresses.
 */

/* Domain (32 bits), bus (8), slot (5) and function (3), so that numeric order is PCI order. */
typedef uint64_t pci_address;

#define ADDRESS_TEXT_SIZE sizeof("ffffffff:ff:1f.7")
#define ADDRESS_DOMAIN(address) ((uint32_t)((address) >> 16))
#define ADDRESS_BUS(address) ((address) & ~(pci_address)0xff)
#define ADDRESS_SLOT(address) ((address) & ~(pci_address)0x07)

/* Takes "[DOMAIN:]BUS:SLOT.FUNCTION" in any case. NULL is no address. */
bool gputopo__address_parse(const char *text, pci_address *address);

/* Takes "DOMAIN:BUS", which names a host bridge. */
bool gputopo__address_parse_bus(const char *text, pci_address *address);

/* Spells it as sysfs does. */
void gputopo__address_format(pci_address address, char text[ADDRESS_TEXT_SIZE]);

/*
 * Sets of ids, as sorted ranges: no size is fixed, and a core's set is as small on 65,536 CPUs as
 * on 4. Operations make a new set in an arena, and give the empty set when memory runs out.
 */

extern const struct gputopo_set gputopo__empty_set;

/* Gathers ranges in any order. Start with only `arena` set, and always finish. */
struct set_builder {
	struct arena *arena;
	struct set_range *ranges;
	size_t count;
	size_t capacity;
};

void gputopo__set_add_range(struct set_builder *builder, int first, int last);
void gputopo__set_add(struct set_builder *builder, const struct gputopo_set *set);
const struct gputopo_set *gputopo__set_finish(struct set_builder *builder);

/* Copies a set into memory that the caller of the library owns, and frees the arena. -ENOMEM. */
int gputopo__set_hand_over(struct arena *scratch, const struct gputopo_set *made,
			   struct gputopo_set **set);

/* The same for one or more sets, which the caller frees one by one. */
int gputopo__sets_hand_over(struct arena *scratch, const struct gputopo_set *const *made,
			    size_t count, struct gputopo_set **sets);

/* Each gives 0, -EINVAL, or -E2BIG for an id of GPUTOPO_MAX_CPUS or more. */
int gputopo__set_parse_list(struct arena *arena, const char *text, const struct gputopo_set **set);

/* NULL unless the text is a list that has some ids. */
const struct gputopo_set *gputopo__set_in(struct arena *arena, const char *text);

/* Hexadecimal, highest bit first. Commas part words of 32 bits; "0x" may start each. */
int gputopo__set_parse_mask(struct arena *arena, const char *text, const struct gputopo_set **set);

const struct gputopo_set *gputopo__set_of(struct arena *arena, const int *ids, size_t count);
const struct gputopo_set *gputopo__set_single(struct arena *arena, int id);
const struct gputopo_set *gputopo__set_and(struct arena *arena, const struct gputopo_set *a,
					   const struct gputopo_set *b);
const struct gputopo_set *gputopo__set_or(struct arena *arena, const struct gputopo_set *a,
					  const struct gputopo_set *b);
const struct gputopo_set *gputopo__set_minus(struct arena *arena, const struct gputopo_set *a,
					     const struct gputopo_set *b);

/* The union of a list of sets, in one pass. */
const struct gputopo_set *gputopo__set_union(struct arena *arena, const struct list *sets);

/* -1 for the empty set. */
int gputopo__set_first(const struct gputopo_set *set);
int gputopo__set_last(const struct gputopo_set *set);

/* True for NULL too. */
bool gputopo__set_is_empty(const struct gputopo_set *set);

bool gputopo__set_equal(const struct gputopo_set *a, const struct gputopo_set *b);

/* The kernel's form: `words` unsigned longs, lowest id first. */
#define BITS_PER_WORD (8 * sizeof(unsigned long))
const struct gputopo_set *gputopo__set_from_bits(struct arena *arena, const unsigned long *bits,
						 size_t words);
unsigned long *gputopo__set_to_bits(struct arena *arena, const struct gputopo_set *set,
				    size_t words);

/*
 * Threads' CPU masks, of any size. Thread 0 is the caller. Each gives 0 or a negative errno.
 */

int gputopo__affinity_get(struct arena *arena, pid_t thread, const struct gputopo_set **cpus);
int gputopo__affinity_set(struct arena *arena, pid_t thread, const struct gputopo_set *cpus);

/* Notes that the library has bound this whole process. Returns 0 or -ENOMEM. */
int gputopo__note_bound_cpus(const struct gputopo_set *cpus);

/* The CPUs of the latest such note, or NULL, and whether any note had these. */
const struct gputopo_set *gputopo__bound_cpus(void);
bool gputopo__was_bound_to(const struct gputopo_set *cpus);

/*
 * The OpenMP runtimes that this process has loaded, privately too.
 */

struct openmp {
	const char *path;
	void *handle;
	uintptr_t base;
	const ElfW(Phdr) * segments;
	size_t segment_count;
};

typedef void openmp_visitor(const struct openmp *runtime, void *data);
void gputopo__visit_openmp(struct arena *arena, openmp_visitor *visit, void *data);

/* All of OpenMP's places if `mask` is the first, where it pins the main thread. Else `mask`. */
const struct gputopo_set *gputopo__cpus_before_openmp(struct arena *arena,
						      const struct gputopo_set *mask);

/*
 * The environment as an input. Options hold one, and no other code calls getenv(). A zeroed one,
 * like a NULL pointer to one, stands for the variables of the process.
 */

struct environment {
	char **entries; /* "NAME=VALUE", and NULL after the last */
};

/* Replaces the variables with a copy of `entries`, or for NULL with the process's. -ENOMEM. */
int gputopo__environment_copy(struct environment *environment, char *const *entries);

/* Sets one variable, or unsets it for a NULL value. -EINVAL for a bad name, or -ENOMEM. */
int gputopo__environment_put(struct environment *environment, const char *name, const char *value);

void gputopo__environment_free(struct environment *environment);

/* All variables, in the form of `environ`. Never NULL. */
char *const *gputopo__environment_entries(const struct environment *environment);

/* A variable's value, or NULL if it is unset. */
const char *gputopo__variable(const struct environment *environment, const char *name);

/* A variable that names a file. NULL too if it is empty, or if the program is set-uid. */
const char *gputopo__path_variable(const struct environment *environment, const char *name);

/*
 * NCCL's settings, which it takes from the environment and from two files.
 */

/* The value of the first line of `text` that reads NAME=VALUE, or NULL. */
const char *gputopo__nccl_conf_value(struct arena *arena, const char *text, const char *name);

/*
 * The value that NCCL's files give a setting, or NULL. As in NCCL, the user's file
 * ($NCCL_CONF_FILE, or else ~/.nccl.conf) wins over /etc/nccl.conf.
 */
const char *gputopo__nccl_file_setting(struct arena *arena, const struct environment *environment,
				       const char *name);

/* Where a file of this machine is: below GPUTOPO_SYSROOT, if that is set. */
const char *gputopo__machine_path(struct arena *arena, const struct environment *environment,
				  const char *path);

/*
 * Warnings. Messages quote outside text, so all of them are made printable.
 */

/* Adds a struct gputopo_warning to a list, unless it is there already or its code floods it. */
void gputopo__warn(struct arena *arena, struct list *warnings, const char *code, const char *format,
		   ...) PRINTF_LIKE(4, 5);

/* Adds copies of the warnings from the one at `first` on, which may then outlive their owner. */
void gputopo__carry_warnings(struct arena *arena, struct list *warnings, const struct list *others,
			     size_t first);

/* The words for a negative errno, safely from any thread. */
const char *gputopo__error_text(int code);

/*
 * Small parsers for the text that kernels, drivers and launchers write.
 */

/* A whole string as a number from 0 to `most`, or -ENODATA. NULL is no number. */
int64_t gputopo__parse_number(const char *text, int base, int64_t most);

/* The same for a decimal int. */
int gputopo__parse_int(const char *text);

/* Writes a number and a NUL, and returns the address of that. sprintf() costs ten times as much. */
char *gputopo__put_number(char *text, unsigned int number, unsigned int base, int least_digits);

/* The bytes of a size such as "512KiB" or "2 GB", or -ENODATA. A bare number counts `unit`s. */
int64_t gputopo__parse_size(const char *text, int64_t unit);

/* The number at the start of `text`, such as "2.5 GT/s", times 1000. Ignores the locale. */
int64_t gputopo__parse_thousandths(const char *text);

/* The trimmed value of the first line that reads "KEY: VALUE", or NULL. `text` may be NULL. */
const char *gputopo__field(struct arena *arena, const char *text, const char *key);

/* The parts of `text` between any of `separators`, leaving out empty ones. `text` may be NULL. */
struct list gputopo__split(struct arena *arena, const char *text, const char *separators);

/* `prefix` and a lower-case UUID, if that is what `text` is in any case. Otherwise NULL. */
const char *gputopo__parse_uuid(struct arena *arena, const char *text, const char *prefix);

#endif
