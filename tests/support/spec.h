/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A made-up machine in a few lines of "KIND KEY=VALUE ...". One such spec drives the fixture
 * builder and both stand-in drivers, so they cannot disagree. data/samples has examples,
 * and "tests/bin/make-machine FOLDER <SPEC" writes a machine's files.
 *
 * host      sockets, nodes, cores (of a socket), threads, numbering (adjacent, interleaved),
 *           offline, node-ids, memory (GiB), memoryless, l1d, l2, l3 (KiB), l3-cores, line (bytes),
 *           huge-page, model, arch (arm, power), part, soc, driver (a version, or none)
 * node      one without CPUs: id, memory
 * process   cpus, cpuset, mems, quota
 * function  a PCI function: at, node, near, switch or port (a bus) or via (addresses), under,
 *           speed, width, max-width, slot-speed, slot-width, now (the present speed), power,
 *           physfn, name, fatal-errors, vendor, device, class. The next four take these keys too.
 * gpu       minor, uuid, state (no-driver, excluded, lost, inaccessible, masked, dead),
 *           memory-node, memory-status. For the drivers: capability, sms, memory, nvlinks
 *           (switch*12,3b*6), c2c, migs, nvml-node, pid, vbios, fabric (its state), cluster,
 *           clique, fabric-status, fabric-mask, fabric-summary, joins-at-question, and the codes
 *           handle-error, uuid-error, mig-error and link-error
 * amd       a GPU, in KFD's order: cus, gfx, memory, id (hexadecimal), partitions, id-step (between
 *           partitions), refused (partitions, such as 013), state (no-driver, display, refused,
 *           no-device), xgmi (all, or links and hops such as cpu*1,c6*4,c9~2)
 * nic       kind (infiniband, roce, efa, slingshot, ethernet), state (down, closed), rate, netdev,
 *           verbs (the N of uverbsN)
 * disk      controller, subsystem (for multipath). Without an address, it is on a network.
 * bond      name, members ("eth0 eth1"), state, rate
 * filler    count of other PCI functions
 * cuda      init (an error code), attributes, luid, alloc
 * nvml      init, untyped-links, fabric-version
 */
#ifndef TESTS_SUPPORT_SPEC_H
#define TESTS_SUPPORT_SPEC_H

#include <stdbool.h>
#include <stddef.h>

#define MOST_KEYS 24

struct item {
	const char *kind;
	const char *keys[MOST_KEYS];
	const char *values[MOST_KEYS];
};

struct spec {
	char *text;
	struct item *items;
	size_t count;
};

struct spec spec_parse(const char *text);
void spec_free(struct spec *spec);

/* A file's content, which the caller frees; NULL if it cannot be read. */
char *read_whole(const char *path);

/* The nth item of a kind, or NULL. */
const struct item *spec_item(const struct spec *spec, const char *kind, size_t nth);

/* These accept a NULL item. */
const char *text_of(const struct item *item, const char *key, const char *fallback);
int number_of(const struct item *item, const char *key, int fallback);
bool is_set_to(const struct item *item, const char *key, const char *value);

/* "1a" becomes "0000:1a:00.0"; a whole address stays as it is. */
#define ADDRESS_SIZE 32
const char *whole_address(const char *text, char address[ADDRESS_SIZE]);

/* The defaults that the builder and the stand-ins share. `instance` is -1 for the GPU itself. */
#define UUID_SIZE 48
const char *spec_uuid(size_t gpu, int instance, char uuid[UUID_SIZE]);
#define DEFAULT_GPU_NAME "NVIDIA H100 80GB HBM3"

#endif
