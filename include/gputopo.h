/* SPDX-License-Identifier: Apache-2.0 */
/*
 * gputopo: which NUMA node, socket, caches, CPUs and NICs belong to each NVIDIA or AMD GPU.
 *
 * These rules hold in every gputopo header.
 *
 * Errors. A function that can fail returns a negative errno, and leaves its results untouched. It
 * returns 0 otherwise, unless it says what else. One that makes an object or copies a text can
 * always fail with -ENOMEM.
 *
 * Unknown values. An unknown number is -ENODATA. An unknown string, set or object is NULL. Any fact
 * may be unknown, unless its comment says otherwise, and so is one that the load was not asked for.
 * The library never puts a likely value in the place of an unknown one.
 *
 * Ownership. What a topology or a plan hands out is borrowed, and lives until that topology or plan
 * is freed. A set that a function "makes" is yours to free with gputopo_set_free(). Every function
 * that frees accepts NULL. Other functions need real objects, unless they say otherwise.
 *
 * Lists. A function named X_count() gives the length of a list, and X_at() gives one item. An index
 * past the end gives NULL. So does a function named X_name() for a value that it does not know.
 *
 * Threads. Sets, topologies and plans never change, so any number of threads may read them. Options
 * and snapshots belong to one thread while it is changing them.
 *
 * Host programs. You may call the library from a constructor, and in the child of a fork. While
 * another thread is opening a library for us, fork() waits for it, for about two seconds at most.
 *
 * Units. Sizes are in bytes. Bandwidths are in bytes per second, in one direction. The ids of CPUs,
 * nodes and sockets are those of the operating system.
 *
 * Text. Strings are UTF-8. Names that were read from a machine hold no control characters.
 *
 * Growth. A struct whose comment says that the library allocates it may gain members at its end.
 * Other structs never change.
 *
 * The library never prints, exits, forks or changes the environment. It starts CUDA only when you
 * ask for that.
 */
#ifndef GPUTOPO_H
#define GPUTOPO_H

#include <gputopo/base.h>
#include <gputopo/disk.h>
#include <gputopo/gpu.h>
#include <gputopo/host.h>
#include <gputopo/interconnect.h>
#include <gputopo/nic.h>
#include <gputopo/topology.h>
#include <gputopo/vendor.h>

#endif
