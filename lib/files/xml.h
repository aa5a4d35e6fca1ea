/* SPDX-License-Identifier: Apache-2.0 */
/* XML as a small tree. expat reads it, so encodings, comments and quoting are its concern. */
#ifndef LIB_FILES_XML_H
#define LIB_FILES_XML_H

#include "base/arena.h"

#include <gputopo/base.h>
#include <stdio.h>

struct xml_element {
	const char *name;
	const char **attributes; /* name, value, name, value, NULL */
	const char *text;	 /* never NULL */
	unsigned long line;
	struct xml_element *parent;
	struct xml_element *first_child;
	struct xml_element *last_child;
	struct xml_element *next;
};

#define xml_for_each_child(child, parent)                                        \
	for (const struct xml_element *(child) = (parent)->first_child; (child); \
	     (child) = (child)->next)

/* Errors give `name`, the line and the cause: -EINVAL, -E2BIG, -ELIBACC or -ENOMEM. */
int gputopo__xml_parse(struct arena *arena, const char *name, const char *data, size_t size,
		       const struct xml_element **top, struct gputopo_error *error);

/* Writes the elements and their attributes in UTF-8. Comments and text are left out. */
void gputopo__xml_write(FILE *out, const struct xml_element *element);

bool gputopo__starts_like_xml(const char *start);

bool gputopo__xml_is(const struct xml_element *element, const char *name);

bool gputopo__xml_has(const struct xml_element *element, const char *attribute, const char *value);

/* An attribute's value, or NULL. */
const char *gputopo__xml_get(const struct xml_element *element, const char *attribute);

/* The value of a child <info name="NAME" value="VALUE"/>, as hwloc writes them, or NULL. */
const char *gputopo__xml_info(const struct xml_element *object, const char *name);

#endif
