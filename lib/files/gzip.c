/* SPDX-License-Identifier: Apache-2.0 */
/* libarchive reads gzip too, but it ignores the checksum, and so takes changed bytes for good. */
#include "files/files.h"

static bool has_gzip_header(const void *data, size_t size)
{
	return size >= 2 && memcmp(data, "\x1f\x8b", 2) == 0;
}

#ifdef HAVE_ZLIB

#define ZLIB_CONST
#include <zlib.h>

#define BLOCK_SIZE 65536

/* The added 16 makes zlib expect gzip's header and checksum. */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

#define ZLIB_FUNCTIONS(X) \
	X(inflateInit2_)  \
	X(inflate)        \
	X(inflateReset)   \
	X(inflateEnd)

LAZY_LIBRARY(library, zlib, ZLIB, "gzip", "recommended", "Reads captures");

static int inflate_all(z_stream *stream, struct bytes *plain, struct gputopo_error *error)
{
	int result = zlib.inflateInit2_(stream, GZIP_WINDOW_BITS, ZLIB_VERSION, sizeof(*stream));

	while (result == Z_OK) {
		if (gputopo__bytes_make_room(plain, BLOCK_SIZE) < 0)
			return -ENOMEM;
		stream->next_out = (Bytef *)plain->data + plain->size;
		stream->avail_out = BLOCK_SIZE;
		result = zlib.inflate(stream, Z_NO_FLUSH);
		plain->size += BLOCK_SIZE - stream->avail_out;
		plain->data[plain->size] = '\0';
		if (gputopo__check_size(plain, error) < 0)
			return -E2BIG;

		/* Streams may follow each other. The rest is padding, which gzip ignores too. */
		if (result == Z_STREAM_END && has_gzip_header(stream->next_in, stream->avail_in))
			result = zlib.inflateReset(stream);
	}
	if (result == Z_STREAM_END)
		return 0;
	if (result == Z_MEM_ERROR)
		return -ENOMEM;
	if (result == Z_DATA_ERROR)
		return FAIL(error, -EINVAL, "it cannot be unpacked: it is damaged (%s)",
			    stream->msg);
	return FAIL(error, -EINVAL, "it cannot be unpacked: it is cut short");
}

int gputopo__gunzip(struct bytes *content, struct gputopo_error *error)
{
	z_stream stream = { .next_in = (const Bytef *)content->data,
			    .avail_in = (uInt)content->size };
	struct bytes plain = { 0 };

	if (!has_gzip_header(content->data, content->size))
		return 0;

	int status = gputopo__library_load(&library, error);
	if (status < 0)
		return status;
	status = inflate_all(&stream, &plain, error);
	zlib.inflateEnd(&stream);
	free(content->data);
	*content = plain;
	return status;
}

#else

int gputopo__gunzip(struct bytes *content, struct gputopo_error *error)
{
	if (!has_gzip_header(content->data, content->size))
		return 0;
	return FAIL(error, -ELIBACC, BUILT_WITHOUT("zlib"));
}

#endif
