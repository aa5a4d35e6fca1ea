/* SPDX-License-Identifier: Apache-2.0 */
/* The facts that `show` and `get` print, in one table each for the host and for a GPU. */
#ifndef SRC_RENDER_FIELDS_H
#define SRC_RENDER_FIELDS_H

#include "render/json.h"
#include "support/memory.h"

struct value {
	enum {
		VALUE_NUMBER,
		VALUE_FLAG,
		VALUE_TEXT,
		VALUE_LIST
	} type;
	int64_t number; /* negative if unknown */
	const char *text;
	struct vector list;
};

struct field {
	const char *name;   /* dotted where the JSON is nested; NULL ends a table */
	unsigned int needs; /* load flags */
	int fact;	    /* whose source it has */
	struct value (*get)(const struct gputopo_topology *topology, const struct gputopo_gpu *gpu);
};

extern const struct field host_fields[];
extern const struct field gpu_fields[];

/* The value as `get` prints it; NULL if it is unknown. */
const char *value_text(struct value value);

void doc_value(struct json_t *parent, const char *key, struct value value);

/* Where a field's value came from. `gpu` is NULL for the host's fields. */
const char *field_source(const struct field *field, const struct gputopo_topology *topology,
			 const struct gputopo_gpu *gpu);

#endif
