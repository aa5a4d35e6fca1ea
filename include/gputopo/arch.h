/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What each compute capability can do, at run time and as constant expressions for C11, C++ and
 * CUDA device code. A capability is major * 10 + minor: 90 for 9.0, 121 for 12.1.
 *
 *	static_assert(GPUTOPO_ARCH_TRAIT(90, CORES_PER_SM) == 128, "");
 *
 *	__global__ void kernel(char *out)
 *	{
 *		__shared__ char tile[GPUTOPO_ARCH_TRAIT_OR(GPUTOPO_ARCH_COMPILED,
 *							   CORES_PER_SM, 32)];
 *
 *		tile[0] = GPUTOPO_ARCH_HAS(GPUTOPO_ARCH_COMPILED, CLUSTER_SUPPORTED);
 *		*out = tile[0];
 *	}
 *
 * nvcc also reads a kernel in its pass over the host code, where the capability is unknown. So an
 * array's size needs a value to fall back on.
 */
#ifndef GPUTOPO_ARCH_H
#define GPUTOPO_ARCH_H

#include <gputopo/base.h>

/*
 * The table. Cores are from helper_cuda.h of NVIDIA's cuda-samples (Fermi: hwloc). Limits are from
 * CCCL's arch_traits.h and the Toolkit's cuda_occupancy.h, and before 5.0 from the
 * cuda-calculator project. 3.2, 7.2, 8.8 and 10.1 are in only some of these. The threads of 10.7
 * are from NVIDIA's nvforest, and -1 stands for a limit whose published value was not found.
 *
 * The columns are: the capability; the name; the FP32 cores, threads and blocks in each SM; the KiB
 * of shared memory in each SM, and in a block that opts in; the registers in each SM and in each
 * block, in units of 1024; and the registers of each thread.
 */
/* clang-format off */
#define GPUTOPO_ARCH_TABLE(ROW, ...) \
	ROW( 20, "Fermi",      32, 1536,  8,  48,  48,  32, 32,  63, __VA_ARGS__) \
	ROW( 21, "Fermi",      48, 1536,  8,  48,  48,  32, 32,  63, __VA_ARGS__) \
	ROW( 30, "Kepler",    192, 2048, 16,  48,  48,  64, 64,  63, __VA_ARGS__) \
	ROW( 32, "Kepler",    192, 2048, 16,  48,  48,  64, 32, 255, __VA_ARGS__) \
	ROW( 35, "Kepler",    192, 2048, 16,  48,  48,  64, 64, 255, __VA_ARGS__) \
	ROW( 37, "Kepler",    192, 2048, 16, 112,  48, 128, 64, 255, __VA_ARGS__) \
	ROW( 50, "Maxwell",   128, 2048, 32,  64,  48,  64, 64, 255, __VA_ARGS__) \
	ROW( 52, "Maxwell",   128, 2048, 32,  96,  48,  64, 64, 255, __VA_ARGS__) \
	ROW( 53, "Maxwell",   128, 2048, 32,  64,  48,  64, 32, 255, __VA_ARGS__) \
	ROW( 60, "Pascal",     64, 2048, 32,  64,  48,  64, 64, 255, __VA_ARGS__) \
	ROW( 61, "Pascal",    128, 2048, 32,  96,  48,  64, 64, 255, __VA_ARGS__) \
	ROW( 62, "Pascal",    128, 2048, 32,  64,  48,  64, 32, 255, __VA_ARGS__) \
	ROW( 70, "Volta",      64, 2048, 32,  96,  96,  64, 64, 255, __VA_ARGS__) \
	ROW( 72, "Volta",      64, 2048, 32,  96,  96,  64, 64, 255, __VA_ARGS__) \
	ROW( 75, "Turing",     64, 1024, 16,  64,  64,  64, 64, 255, __VA_ARGS__) \
	ROW( 80, "Ampere",     64, 2048, 32, 164, 163,  64, 64, 255, __VA_ARGS__) \
	ROW( 86, "Ampere",    128, 1536, 16, 100,  99,  64, 64, 255, __VA_ARGS__) \
	ROW( 87, "Ampere",    128, 1536, 16, 164, 163,  64, 64, 255, __VA_ARGS__) \
	ROW( 88, "Ampere",    128, 1536, 16, 100,  99,  64, 64, 255, __VA_ARGS__) \
	ROW( 89, "Ada",       128, 1536, 24, 100,  99,  64, 64, 255, __VA_ARGS__) \
	ROW( 90, "Hopper",    128, 2048, 32, 228, 227,  64, 64, 255, __VA_ARGS__) \
	ROW(100, "Blackwell", 128, 2048, 32, 228, 227,  64, 64, 255, __VA_ARGS__) \
	ROW(101, "Blackwell", 128, 1536, 24, 228, 227,  64, 64, 255, __VA_ARGS__) \
	ROW(103, "Blackwell", 128, 2048, 32, 228, 227,  64, 64, 255, __VA_ARGS__) \
	ROW(107, "Rubin",     128, 1024, -1,  -1,  -1,  64, 64, 255, __VA_ARGS__) \
	ROW(110, "Blackwell", 128, 1536, 24, 228, 227,  64, 64, 255, __VA_ARGS__) \
	ROW(120, "Blackwell", 128, 1536, 24, 100,  99,  64, 64, 255, __VA_ARGS__) \
	ROW(121, "Blackwell", 128, 1536, 24, 100,  99,  64, 64, 255, __VA_ARGS__)
/* clang-format on */

/*
 * A trait as an integer constant expression, or -1 if the table does not have it.
 * `trait` is the name of a number or flag of struct gputopo_arch, in upper case.
 */
#define GPUTOPO_ARCH_TRAIT(capability, trait) \
	(GPUTOPO_ARCH_TABLE(GPUTOPO_ARCH_TERM_, capability, GPUTOPO_ARCH_##trait##_) - 1)

/* The same, but `fallback` in place of -1. */
#define GPUTOPO_ARCH_TRAIT_OR(capability, trait, fallback)                                         \
	(GPUTOPO_ARCH_TABLE(GPUTOPO_ARCH_TERM_, capability, GPUTOPO_ARCH_##trait##_) > 0           \
		 ? GPUTOPO_ARCH_TABLE(GPUTOPO_ARCH_TERM_, capability, GPUTOPO_ARCH_##trait##_) - 1 \
		 : (fallback))

/*
 * Whether a capability is known to have a flag, such as CLUSTER_SUPPORTED. Test flags with this:
 * the -1 that GPUTOPO_ARCH_TRAIT() gives for an unknown capability would count as true.
 */
#define GPUTOPO_ARCH_HAS(capability, flag) \
	(GPUTOPO_ARCH_TABLE(GPUTOPO_ARCH_TERM_, capability, GPUTOPO_ARCH_##flag##_) > 1)

/* Whether the table lists a capability, as a constant expression. */
#define GPUTOPO_ARCH_IS_KNOWN(capability) (GPUTOPO_ARCH_TRAIT(capability, CAPABILITY) > 0)

/* The capability that device code is being compiled for; 0, which is unknown, in host code. */
#ifdef __CUDA_ARCH__
#define GPUTOPO_ARCH_COMPILED (__CUDA_ARCH__ / 10)
#else
#define GPUTOPO_ARCH_COMPILED 0
#endif

/* A row of the table, where -1 is unknown. The library owns these for as long as it is loaded. */
struct gputopo_arch {
	const char *name; /* "Hopper" */
	int capability;
	int cores_per_sm;
	int warp_size;
	int max_threads_per_block;
	int max_threads_per_sm;
	int max_warps_per_sm;
	int max_blocks_per_sm;
	int max_registers_per_thread;
	int max_registers_per_block;
	int max_registers_per_sm;
	int max_shared_per_block;
	int max_shared_per_block_optin;
	int max_shared_per_sm;
	int reserved_shared_per_block;
	bool cluster_supported;	   /* thread block clusters */
	bool async_copy_supported; /* cp.async */
	bool bulk_copy_supported;  /* the tensor memory accelerator */
	bool redux_supported;	   /* warp reduction instructions */
};

/* The rows of the table, in order of capability. */
GPUTOPO_API size_t gputopo_arch_count(void);
GPUTOPO_API const struct gputopo_arch *gputopo_arch_at(size_t index);

/* Returns the row of exactly that capability, or NULL for any other number, an errno too. */
GPUTOPO_API const struct gputopo_arch *gputopo_arch_find(int capability);

/*
 * Returns the capability that a text such as "9.0", "90", "sm_90", "sm_90a" or "compute_90" names,
 * whether or not the table lists it. Returns -EINVAL for any other text.
 */
GPUTOPO_API int gputopo_arch_parse(const char *text);

/* The rest is private. A trait is a sum over the rows, where all but the matching row give 0. */
/* clang-format off */
#define GPUTOPO_ARCH_TERM_(cc, name, cores, threads, blocks, shared, optin, sm_regs, block_regs, \
			   thread_regs, wanted, TRAIT) \
	+((wanted) == (cc)) * \
	(1 + TRAIT(cc, cores, threads, blocks, shared, optin, sm_regs, block_regs, thread_regs))
#define GPUTOPO_ARCH_KIB_(size) ((size) < 0 ? -1 : (size) * 1024)
#define GPUTOPO_ARCH_CAPABILITY_(cc, ...) (cc)
#define GPUTOPO_ARCH_CORES_PER_SM_(cc, cores, ...) (cores)
#define GPUTOPO_ARCH_WARP_SIZE_(...) 32
#define GPUTOPO_ARCH_MAX_THREADS_PER_BLOCK_(...) 1024
#define GPUTOPO_ARCH_MAX_THREADS_PER_SM_(cc, c, threads, ...) (threads)
#define GPUTOPO_ARCH_MAX_WARPS_PER_SM_(cc, c, threads, ...) ((threads) / 32)
#define GPUTOPO_ARCH_MAX_BLOCKS_PER_SM_(cc, c, t, blocks, ...) (blocks)
#define GPUTOPO_ARCH_MAX_REGISTERS_PER_THREAD_(cc, c, t, b, s, o, sr, br, registers) (registers)
#define GPUTOPO_ARCH_MAX_REGISTERS_PER_BLOCK_(cc, c, t, b, s, o, sr, registers, ...) ((registers) * 1024)
#define GPUTOPO_ARCH_MAX_REGISTERS_PER_SM_(cc, c, t, b, s, o, registers, ...) ((registers) * 1024)
#define GPUTOPO_ARCH_MAX_SHARED_PER_BLOCK_(...) (48 * 1024)
#define GPUTOPO_ARCH_MAX_SHARED_PER_BLOCK_OPTIN_(cc, c, t, b, s, optin, ...) GPUTOPO_ARCH_KIB_(optin)
#define GPUTOPO_ARCH_MAX_SHARED_PER_SM_(cc, c, t, b, shared, ...) GPUTOPO_ARCH_KIB_(shared)
#define GPUTOPO_ARCH_RESERVED_SHARED_PER_BLOCK_(cc, ...) (((cc) >= 80) * 1024)
#define GPUTOPO_ARCH_CLUSTER_SUPPORTED_(cc, ...) ((cc) >= 90)
#define GPUTOPO_ARCH_ASYNC_COPY_SUPPORTED_(cc, ...) ((cc) >= 80)
#define GPUTOPO_ARCH_BULK_COPY_SUPPORTED_(cc, ...) ((cc) >= 90)
#define GPUTOPO_ARCH_REDUX_SUPPORTED_(cc, ...) ((cc) >= 80)
/* clang-format on */

#endif
