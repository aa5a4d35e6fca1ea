/* SPDX-License-Identifier: Apache-2.0 */
/* The run-time face of the table in <gputopo/arch.h>. */
#include "base/base.h"

#include <gputopo/arch.h>

#define ROW(cc, arch_name, ...) TRAITS(arch_name, cc, __VA_ARGS__),
#define TRAITS(arch_name, cc, cores, threads, blocks, shared, optin, sm_regs, block_regs, regs, \
	       unused)                                                                          \
	FIELDS(arch_name, cc, cores, threads, blocks, shared, optin, sm_regs, block_regs, regs)
#define FIELDS(arch_name, ...)                                                                     \
	{                                                                                          \
		.name = (arch_name), .capability = GPUTOPO_ARCH_CAPABILITY_(__VA_ARGS__),          \
		.cores_per_sm = GPUTOPO_ARCH_CORES_PER_SM_(__VA_ARGS__),                           \
		.warp_size = GPUTOPO_ARCH_WARP_SIZE_(__VA_ARGS__),                                 \
		.max_threads_per_block = GPUTOPO_ARCH_MAX_THREADS_PER_BLOCK_(__VA_ARGS__),         \
		.max_threads_per_sm = GPUTOPO_ARCH_MAX_THREADS_PER_SM_(__VA_ARGS__),               \
		.max_warps_per_sm = GPUTOPO_ARCH_MAX_WARPS_PER_SM_(__VA_ARGS__),                   \
		.max_blocks_per_sm = GPUTOPO_ARCH_MAX_BLOCKS_PER_SM_(__VA_ARGS__),                 \
		.max_registers_per_thread = GPUTOPO_ARCH_MAX_REGISTERS_PER_THREAD_(__VA_ARGS__),   \
		.max_registers_per_block = GPUTOPO_ARCH_MAX_REGISTERS_PER_BLOCK_(__VA_ARGS__),     \
		.max_registers_per_sm = GPUTOPO_ARCH_MAX_REGISTERS_PER_SM_(__VA_ARGS__),           \
		.max_shared_per_block = GPUTOPO_ARCH_MAX_SHARED_PER_BLOCK_(__VA_ARGS__),           \
		.max_shared_per_block_optin =                                                      \
			GPUTOPO_ARCH_MAX_SHARED_PER_BLOCK_OPTIN_(__VA_ARGS__),                     \
		.max_shared_per_sm = GPUTOPO_ARCH_MAX_SHARED_PER_SM_(__VA_ARGS__),                 \
		.reserved_shared_per_block = GPUTOPO_ARCH_RESERVED_SHARED_PER_BLOCK_(__VA_ARGS__), \
		.cluster_supported = GPUTOPO_ARCH_CLUSTER_SUPPORTED_(__VA_ARGS__),                 \
		.async_copy_supported = GPUTOPO_ARCH_ASYNC_COPY_SUPPORTED_(__VA_ARGS__),           \
		.bulk_copy_supported = GPUTOPO_ARCH_BULK_COPY_SUPPORTED_(__VA_ARGS__),             \
		.redux_supported = GPUTOPO_ARCH_REDUX_SUPPORTED_(__VA_ARGS__),                     \
	}

static const struct gputopo_arch rows[] = { GPUTOPO_ARCH_TABLE(ROW, unused) };

size_t gputopo_arch_count(void)
{
	return ARRAY_SIZE(rows);
}

const struct gputopo_arch *gputopo_arch_at(size_t index)
{
	return index < ARRAY_SIZE(rows) ? &rows[index] : NULL;
}

const struct gputopo_arch *gputopo_arch_find(int capability)
{
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (rows[i].capability == capability)
			return &rows[i];
	return NULL;
}

int gputopo_arch_parse(const char *text)
{
	const char *digits = gputopo__after(text, "sm_");
	char *end;

	if (!digits)
		digits = gputopo__after(text, "compute_");
	if (!digits)
		digits = text;
	if (!isdigit((unsigned char)*digits))
		return -EINVAL;

	long capability = strtol(digits, &end, 10);
	if (capability > 9999)
		return -EINVAL;

	bool has_minor = end[0] == '.' && isdigit((unsigned char)end[1]);
	if (has_minor && digits == text) {
		capability = capability * 10 + (end[1] - '0');
		end += 2;
	}

	/* "a" and "f" ask the compiler for a chip's or a family's own features. */
	if (*end == 'a' || *end == 'f')
		end++;
	if (*end != '\0' || capability < 10)
		return -EINVAL;
	return (int)capability;
}
