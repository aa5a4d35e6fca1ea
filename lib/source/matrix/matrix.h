/* SPDX-License-Identifier: Apache-2.0 */
/* The table that `nvidia-smi topo -m` and `gputopo matrix` print, as people paste it. */
#ifndef LIB_SOURCE_MATRIX_MATRIX_H
#define LIB_SOURCE_MATRIX_MATRIX_H

#include "source/source.h"

/* A GPU or a NIC. Its name and its CPUs are in the load's arena. */
struct matrix_row {
	const char *label; /* "GPU0", "NIC0", or in older tables the NIC's name */
	const char *name;  /* of a NIC, if it is known */
	struct stated_path *paths;
	const struct gputopo_set *cpus;
	int node;
	int memory_node;
};

struct matrix {
	struct list rows; /* the GPUs come first */
	size_t gpu_count;
	enum gputopo_vendor vendor; /* GPUTOPO_VENDOR_AUTO if no link gives it away */
	bool lacks_links;	    /* the legend says so */
	bool has_more_tables;
};

/*
 * The input as UTF-8, without what terminals and web pages add to a text, or NULL. Each line keeps
 * its number.
 */
char *gputopo__clean_paste(struct arena *arena, const struct bytes *input);

/* The words of the line that starts at `line`. */
struct list gputopo__words_of_line(struct arena *arena, const char *line);

/* The cells of that line in a Markdown table, empty ones too. */
struct list gputopo__cells_of_line(struct arena *arena, const char *line);

/* The start of the first table's header in a clean text, or NULL. */
const char *gputopo__find_matrix(struct arena *arena, const char *text);

/* Reads that table, or ends the load. */
struct matrix gputopo__parse_matrix(struct load *load, struct arena *scratch, const char *text,
				    const char *header);

void gputopo__add_matrix(struct load *load, const struct matrix *matrix);

#endif
