/* SPDX-License-Identifier: Apache-2.0 */
/* JSON output, through jansson. Each call adds to an object, or with a NULL key to an array. */
#ifndef SRC_RENDER_JSON_H
#define SRC_RENDER_JSON_H

#include <gputopo.h>

struct json_t;

/* The top object, with its schema. */
struct json_t *doc_begin(void);

/* Adds the warnings and prints it. */
void doc_print(struct json_t *doc);

struct json_t *doc_object(struct json_t *parent, const char *key);
struct json_t *doc_array(struct json_t *parent, const char *key);

/* NULL, and any negative number or flag, is unknown and becomes null. */
void doc_text(struct json_t *parent, const char *key, const char *text);
void doc_set(struct json_t *parent, const char *key, const struct gputopo_set *set);
void doc_number(struct json_t *parent, const char *key, int64_t number);
void doc_flag(struct json_t *parent, const char *key, int flag);

/* A number that may be negative. */
void doc_signed(struct json_t *parent, const char *key, int64_t number);

/* An array of GPUs' addresses. */
void doc_gpus(struct json_t *parent, const char *key, const struct gputopo_gpu *const *gpus,
	      size_t count);

#endif
