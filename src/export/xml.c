/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

void xml_line(struct xml *xml, const char *pattern, ...)
{
	bool closes = gputopo__after(pattern, "</");
	bool opens = !strstr(pattern, "</") && !strstr(pattern, "/>");
	va_list arguments;

	if (closes)
		xml->depth--;
	else
		xml->element_count++;
	fprintf(xml->out, "%*s", 2 * xml->depth, "");
	va_start(arguments, pattern);
	vfprintf(xml->out, pattern, arguments);
	va_end(arguments);
	fputc('\n', xml->out);
	if (opens)
		xml->depth++;
}

const char *attribute(const char *name, const char *value)
{
	return value ? format(" %s=\"%s\"", name, xml_text(value)) : "";
}

const char *number_attribute(const char *name, int64_t number)
{
	return attribute(name, number_text(number));
}
