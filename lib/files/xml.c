/* SPDX-License-Identifier: Apache-2.0 */
#include "files/files.h"

#ifdef HAVE_EXPAT

#include <expat.h>

#define MOST_LEVELS 128
/* Elements and attributes together. 64 MiB of real XML has fewer; it bounds the tree's memory. */
#define MOST_ITEMS 3000000
#define ITEMS_AN_ELEMENT 3
#define CHUNK_SIZE (1 << 20)

#define EXPAT_FUNCTIONS(X)             \
	X(XML_ParserCreate)            \
	X(XML_ParserFree)              \
	X(XML_SetUserData)             \
	X(XML_SetElementHandler)       \
	X(XML_SetCharacterDataHandler) \
	X(XML_SetEntityDeclHandler)    \
	X(XML_Parse)                   \
	X(XML_StopParser)              \
	X(XML_GetErrorCode)            \
	X(XML_ErrorString)             \
	X(XML_GetCurrentLineNumber)

LAZY_LIBRARY(library, expat, EXPAT, "xml", "recommended", "Reads hwloc and NCCL XML files");

struct parse {
	XML_Parser parser;
	struct arena *arena; /* NULL in the first pass, which only checks */
	struct xml_element *top;
	struct xml_element **place; /* of the next element */
	struct xml_element *open;
	struct bytes text; /* of the open element, since its last child */
	unsigned long skipped_lines;
	size_t items;
	int depth;
	int status;
	const char *refusal;
};

static unsigned long current_line(const struct parse *parse)
{
	return parse->skipped_lines + expat.XML_GetCurrentLineNumber(parse->parser);
}

static void refuse(struct parse *parse, int status, const char *refusal)
{
	parse->status = status;
	parse->refusal = refusal;
	expat.XML_StopParser(parse->parser, XML_FALSE);
}

static void add_element(struct parse *parse, const char *name, const char **attributes,
			size_t count)
{
	struct xml_element *element = gputopo__alloc(parse->arena, 1, sizeof(*element));
	const char **copies = gputopo__alloc(parse->arena, count + 1, sizeof(*copies));

	for (size_t i = 0; copies && i < count; i++)
		copies[i] = gputopo__copy(parse->arena, attributes[i], strlen(attributes[i]));
	name = gputopo__copy(parse->arena, name, strlen(name));
	if (!element || parse->arena->failed) {
		refuse(parse, -ENOMEM, "out of memory");
		return;
	}

	*element = (struct xml_element){ .name = name,
					 .attributes = copies,
					 .text = "",
					 .line = current_line(parse),
					 .parent = parse->open };
	*parse->place = element;
	parse->place = &element->first_child;
	parse->open = element;
	parse->text.size = 0;
}

static void on_start(void *data, const char *name, const char **attributes)
{
	struct parse *parse = data;
	size_t count = 0;

	while (attributes[count])
		count++;
	parse->items += ITEMS_AN_ELEMENT + count / 2;
	if (++parse->depth > MOST_LEVELS)
		refuse(parse, -E2BIG, "elements are nested beyond the limit of 128 levels");
	else if (parse->items > MOST_ITEMS)
		refuse(parse, -E2BIG,
		       "it exceeds the limit of 1,000,000 elements, at three attributes to an "
		       "element");
	else if (parse->arena)
		add_element(parse, name, attributes, count);
}

static void on_text(void *data, const char *text, int length)
{
	struct parse *parse = data;

	if (!parse->arena || length <= 0)
		return;
	if (gputopo__bytes_make_room(&parse->text, (size_t)length) < 0) {
		refuse(parse, -ENOMEM, "out of memory");
		return;
	}
	memcpy(parse->text.data + parse->text.size, text, (size_t)length);
	parse->text.size += (size_t)length;
}

static void on_end(void *data, const char *name)
{
	struct parse *parse = data;

	(void)name;
	parse->depth--;
	if (!parse->open || parse->status < 0)
		return;
	if (!parse->open->first_child && parse->text.size)
		parse->open->text = gputopo__format(parse->arena, "%.*s", (int)parse->text.size,
						    parse->text.data);
	parse->place = &parse->open->next;
	parse->open = parse->open->parent;
}

static void on_entity(void *data, const char *name, int is_parameter, const char *value, int length,
		      const char *base, const char *system_id, const char *public_id,
		      const char *notation)
{
	(void)name, (void)is_parameter, (void)value, (void)length;
	(void)base, (void)system_id, (void)public_id, (void)notation;
	refuse(data, -EINVAL, "entity declarations are not allowed");
}

static int run_pass(struct parse *parse, const char *name, const char *data, size_t size,
		    struct gputopo_error *error)
{
	enum XML_Status result;

	/* Pasting leaves blank lines before the declaration, where XML allows nothing. */
	for (; size > 1 && isspace((unsigned char)*data) && data[1]; data++, size--)
		parse->skipped_lines += *data == '\n';

	parse->parser = expat.XML_ParserCreate(NULL);
	if (!parse->parser)
		return FAIL_NO_MEMORY(error);
	expat.XML_SetUserData(parse->parser, parse);
	expat.XML_SetElementHandler(parse->parser, on_start, on_end);
	expat.XML_SetCharacterDataHandler(parse->parser, on_text);
	expat.XML_SetEntityDeclHandler(parse->parser, on_entity);
	do {
		size_t chunk = size < CHUNK_SIZE ? size : CHUNK_SIZE;

		result = expat.XML_Parse(parse->parser, data, (int)chunk, chunk == size);
		data += chunk;
		size -= chunk;
	} while (size && result == XML_STATUS_OK);

	if (result != XML_STATUS_OK) {
		enum XML_Error code = expat.XML_GetErrorCode(parse->parser);

		if (parse->status == 0) {
			parse->status = code == XML_ERROR_NO_MEMORY ? -ENOMEM : -EINVAL;
			parse->refusal = expat.XML_ErrorString(code);
		}
		if (code == XML_ERROR_NO_ELEMENTS && parse->depth)
			parse->refusal = "the file ends before its elements are closed";
		gputopo__set_error(error, parse->status, "%s:%lu: %s", name, current_line(parse),
				   parse->refusal);
	}
	expat.XML_ParserFree(parse->parser);
	free(parse->text.data);
	return parse->status;
}

int gputopo__xml_parse(struct arena *arena, const char *name, const struct bytes *text,
		       const struct xml_element **top, struct gputopo_error *error)
{
	struct parse check = { 0 }, build = { .arena = arena, .place = &build.top };
	int status = gputopo__library_load(&library, error);

	/* A large file is checked first, so that refusing it takes no memory. */
	if (status == 0 && text->size > CHUNK_SIZE)
		status = run_pass(&check, name, text->data, text->size, error);
	if (status == 0)
		status = run_pass(&build, name, text->data, text->size, error);
	if (status < 0)
		return status;
	if (!build.top || arena->failed)
		return FAIL_NO_MEMORY(error);
	*top = build.top;
	return 0;
}

#else

int gputopo__xml_parse(struct arena *arena, const char *name, const struct bytes *text,
		       const struct xml_element **top, struct gputopo_error *error)
{
	(void)arena, (void)text, (void)top;
	return FAIL(error, -ELIBACC, "%s: " BUILT_WITHOUT("expat"), name);
}

#endif

static void write_attribute(FILE *out, const char *name, const char *value)
{
	fprintf(out, " %s=\"", name);
	for (; *value; value++) {
		if (strchr("\"&<\t\n\r", *value))
			fprintf(out, "&#%d;", *value);
		else
			fputc(*value, out);
	}
	fputc('"', out);
}

void gputopo__xml_write(FILE *out, const struct xml_element *element)
{
	fprintf(out, "<%s", element->name);
	for (const char **pair = element->attributes; *pair; pair += 2)
		write_attribute(out, pair[0], pair[1]);
	fputs(">\n", out);
	xml_for_each_child(child, element, NULL)
		gputopo__xml_write(out, child);
	fprintf(out, "</%s>\n", element->name);
}

bool gputopo__starts_like_xml(const char *start)
{
	const char *first = start + strspn(start, "\xef\xbb\xbf \t\r\n");
	bool is_utf16 = gputopo__after(start, "\xff\xfe") || gputopo__after(start, "\xfe\xff");
	bool is_blank = first > start && *first == '\0';

	return *first == '<' || is_utf16 || is_blank;
}

bool gputopo__xml_is(const struct xml_element *element, const char *name)
{
	return strcmp(element->name, name) == 0;
}

const struct xml_element *gputopo__xml_find(const struct xml_element *element, const char *name)
{
	while (element && name && !gputopo__xml_is(element, name))
		element = element->next;
	return element;
}

const char *gputopo__xml_get(const struct xml_element *element, const char *attribute)
{
	for (const char **pair = element->attributes; *pair; pair += 2)
		if (strcmp(pair[0], attribute) == 0)
			return pair[1];
	return NULL;
}

int gputopo__xml_int(const struct xml_element *element, const char *attribute)
{
	return gputopo__parse_int(gputopo__xml_get(element, attribute));
}

bool gputopo__xml_has(const struct xml_element *element, const char *attribute, const char *value)
{
	const char *its_value = gputopo__xml_get(element, attribute);

	return its_value && strcmp(its_value, value) == 0;
}

const char *gputopo__xml_info(const struct xml_element *object, const char *name)
{
	xml_for_each_child(info, object, "info")
		if (gputopo__xml_has(info, "name", name))
			return gputopo__xml_get(info, "value");
	return NULL;
}
