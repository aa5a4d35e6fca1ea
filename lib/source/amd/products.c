/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

#define VGA_CLASS 0x0300
#define OTHER_DISPLAY_CLASS 0x0380
#define ACCELERATOR_CLASS 0x1200

/* ATI's Rage and first Radeon chips, which servers have on board, and the ES1000. */
#define FIRST_DISPLAY_CHIP 0x3000
#define LAST_DISPLAY_CHIP 0x5fff

/*
 * KFD tells all this but the name, so the table mostly serves XML. Ids are from libdrm's amdgpu.ids
 * and from pci.ids. Compute units are given only where a real machine's files showed them, and
 * where no other model has the same id.
 */
static const struct amd_product products[] = {
	{ 0x66a1, 90006, UNKNOWN, UNKNOWN, "AMD Instinct MI50/MI60" },
	{ 0x738c, 90008, UNKNOWN, UNKNOWN, "AMD Instinct MI100" },
	{ 0x7408, 90010, 110, 50, "AMD Instinct MI250X" },
	{ 0x740c, 90010, UNKNOWN, 50, "AMD Instinct MI250X/MI250" },
	{ 0x740f, 90010, 104, 50, "AMD Instinct MI210" },
	{ 0x74a0, 90402, 228, UNKNOWN, "AMD Instinct MI300A" },
	{ 0x74a1, 90402, 304, UNKNOWN, "AMD Instinct MI300X" },
	{ 0x74a2, 90402, 80, UNKNOWN, "AMD Instinct MI308X" },
	{ 0x74a5, 90402, UNKNOWN, UNKNOWN, "AMD Instinct MI325X" },
	{ 0x74b5, 90402, UNKNOWN, UNKNOWN, "AMD Instinct MI300X VF" },
	{ 0x74b9, 90402, UNKNOWN, UNKNOWN, "AMD Instinct MI325X VF" },
	{ 0x75a0, 90500, UNKNOWN, UNKNOWN, "AMD Instinct MI350X" },
	{ 0x75a3, 90500, UNKNOWN, UNKNOWN, "AMD Instinct MI355X" },
};

const struct amd_product *gputopo__amd_product(int device)
{
	static const struct amd_product unknown = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, NULL };

	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		if (products[i].device == device)
			return &products[i];
	return &unknown;
}

bool gputopo__amd_is_gpu(int class, int device)
{
	if (device >= FIRST_DISPLAY_CHIP && device <= LAST_DISPLAY_CHIP)
		return false;
	return has_class(class, VGA_CLASS) || has_class(class, OTHER_DISPLAY_CLASS) ||
	       has_class(class, ACCELERATOR_CLASS);
}

bool gputopo__amd_is_accelerator(int class, int device)
{
	return has_class(class, ACCELERATOR_CLASS) || gputopo__amd_product(device)->name;
}

/* The targets that LLVM's AMDGPUUsage calls APUs, from Carrizo on, without the MI300A. */
bool gputopo__amd_is_integrated_graphics(int gfx_version)
{
	static const int versions[] = { 80001,	90002,	90009,	90012,	100103, 100303, 100305,
					100306, 110003, 110500, 110501, 110502, 110503 };

	for (size_t i = 0; i < ARRAY_SIZE(versions); i++)
		if (versions[i] == gfx_version)
			return true;
	return false;
}

/* 90010 is version 9.0.10, and its name has the last two parts as hexadecimal digits. */
void gputopo__amd_learn_gfx(struct gputopo_gpu *gpu, int version, enum gputopo_source source)
{
	if (version <= 0)
		return;

	unsigned int major = (unsigned int)version / 10000;
	unsigned int minor = (unsigned int)version / 100 % 100;
	unsigned int step = (unsigned int)version % 100;
	const char *name = gputopo__format(&gpu->topology->arena, "gfx%u%x%x", major, minor, step);
	gputopo__gpu_learn_gfx(gpu, name, source);
}
