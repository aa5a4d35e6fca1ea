/* SPDX-License-Identifier: Apache-2.0 */
/*
 * gputopo: which NUMA node, socket, caches, CPUs and NICs belong to each NVIDIA GPU.
 *
 * These rules hold in every gputopo header, and are not repeated at each function.
 *
 * Errors	A function that can fail returns a negative errno and leaves its results untouched.
 * Unknowns	An unknown number is -ENODATA; an unknown string, set or object is NULL. So is a
 *		fact that the load was not asked for. Nothing is replaced by a likely value.
 * Ownership	What a topology or a plan hands out is borrowed until that is freed.
 *		Every free function accepts NULL; other functions need real objects.
 * Iteration	X_count() and X_at() enumerate. An index past the end gives NULL.
 * Threads	Sets, topologies and plans are immutable, so any number of threads may read them.
 *		Options and snapshots belong to one thread while they are being changed.
 * Units	Sizes are bytes, bandwidths are bytes per second in one direction, ids are the OS's.
 * Text		Strings are UTF-8, and names read from a machine hold no control characters.
 * Growth	Structs that "the library allocates" may gain members at their end; others never
 *change. Versions	Every function dates from 1.0 unless it says otherwise.
 *
 * The library never prints, exits, forks, changes the environment or starts CUDA unasked.
 */
#ifndef GPUTOPO_H
#define GPUTOPO_H

#include <gputopo/base.h>
#include <gputopo/gpu.h>
#include <gputopo/host.h>
#include <gputopo/interconnect.h>
#include <gputopo/topology.h>

#endif
