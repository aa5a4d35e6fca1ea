/* SPDX-License-Identifier: Apache-2.0 */
#include "common.h"

int gputopo__bytes_make_room(struct bytes *content, size_t more)
{
	size_t size = content->size + more;
	size_t capacity = size + content->size / 2 + 1;

	if (size < content->capacity)
		return 0;

	char *data = realloc(content->data, capacity);
	if (!data)
		return -ENOMEM;
	content->data = data;
	content->capacity = capacity;
	return 0;
}

static ssize_t append(void *cookie, const char *data, size_t size)
{
	struct bytes *content = cookie;

	if (gputopo__bytes_make_room(content, size) < 0)
		return 0;
	memcpy(content->data + content->size, data, size);
	content->size += size;
	content->data[content->size] = '\0';
	return (ssize_t)size;
}

FILE *gputopo__bytes_open(struct bytes *content)
{
	return fopencookie(content, "w", (cookie_io_functions_t){ .write = append });
}

int gputopo__bytes_close(FILE *out)
{
	bool is_whole = !ferror(out);

	return fclose(out) == 0 && is_whole ? 0 : -ENOMEM;
}
