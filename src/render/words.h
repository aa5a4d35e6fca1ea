/* SPDX-License-Identifier: Apache-2.0 */
/* Values as people read them. Whatever is unknown comes out as NULL. */
#ifndef SRC_RENDER_WORDS_H
#define SRC_RENDER_WORDS_H

#include "support/memory.h"

#include <gputopo.h>

const char *number_text(int64_t number);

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
struct vector wrap(const char *text, size_t width);

/* The text with XML's special characters escaped. */
const char *xml_text(const char *text);

#endif
