/* SPDX-License-Identifier: Apache-2.0 */
/* Looking things up by a text, where a list would take too long. */
#ifndef SRC_SUPPORT_INDEX_H
#define SRC_SUPPORT_INDEX_H

#include <stdint.h>

struct index {
	void *tree;
};

/* The number that is kept under a key, which starts at 0. The key must stay valid. */
int64_t *index_entry(struct index *index, const char *key);

#endif
