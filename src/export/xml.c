/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

void hwloc_line(struct hwloc_writer *writer, const char *pattern, ...)
{
	bool closes = has_prefix(pattern, "</");
	bool opens = !strstr(pattern, "</") && !strstr(pattern, "/>");
	va_list arguments;

	if (closes)
		writer->depth--;
	fprintf(writer->out, "%*s", 2 * writer->depth, "");
	va_start(arguments, pattern);
	vfprintf(writer->out, pattern, arguments);
	va_end(arguments);
	fputc('\n', writer->out);
	if (opens)
		writer->depth++;
}

void hwloc_info(struct hwloc_writer *writer, const char *name, const char *value)
{
	if (value)
		hwloc_line(writer, "<info name=\"%s\" value=\"%s\"/>", name, xml_text(value));
}

void hwloc_add_link_end(struct hwloc_writer *writer, const char *type,
			const struct gputopo_object *object)
{
	push(&writer->link_ends,
	     NEW(struct link_end, format("%s:%d", type, ++writer->last_index), object));
}
