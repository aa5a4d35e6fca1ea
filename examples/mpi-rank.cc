/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The start of an MPI rank with workers, a progress thread and a staging buffer.
 *
 *	mpicxx -std=c++17 -pthread mpi-rank.cc $(pkg-config --cflags --libs gputopo)
 */
#include <cstdio>
#include <cstring>
#include <err.h>
#include <gputopo.hpp>
#include <mpi.h>
#include <thread>
#include <vector>

static constexpr size_t staging_size = 16 << 20;

static void check(int status, const char *what)
{
	if (status < 0)
		errx(1, "cannot %s: %s", what, std::strerror(-status));
}

static void make_progress(int rank, const gputopo_set *cpus)
{
	check(gputopo_bind_thread(0, cpus), "pin the progress thread");
	std::printf("rank %d: progress on %s\n", rank, gputopo_set_text(cpus));
}

static void work(int rank, const gputopo_topology *topology, gputopo::set cpus)
{
	check(gputopo_bind_thread(0, cpus.get()), "pin a worker");

	/* Cores may differ, so each worker asks once it is pinned. */
	int64_t cache = gputopo_cache_size(topology, nullptr, GPUTOPO_GROUP_L2);
	int64_t tile = cache > 0 ? cache / 2 : 65536;
	std::printf("rank %d: worker on %s, tiles of %lld KiB\n", rank,
		    gputopo_set_text(cpus.get()), static_cast<long long>(tile / 1024));
}

/* The main thread keeps all of the rank's cores, since CUDA's and MPI's threads inherit them. */
static void run_threads(int rank, const gputopo_binding &bound)
{
	const gputopo_topology *topology = bound.topology;
	const gputopo_set *nic_cpus = nullptr;
	gputopo::set progress_cpus, rest;

	if (bound.rank->nic_count)
		nic_cpus = gputopo_nic_cpus(bound.rank->nics[0]);
	check(gputopo_cpus_take(topology, bound.cpus, 1, nic_cpus, gputopo::out(progress_cpus)),
	      "take a core");
	check(gputopo_set_minus(bound.cpus, progress_cpus.get(), gputopo::out(rest)), "subtract");

	/* A rank of one core shares it. */
	const gputopo_set *work_cpus = gputopo_set_count(rest.get()) ? rest.get() : bound.cpus;
	int workers = gputopo_core_count(topology, work_cpus);
	std::vector<gputopo_set *> parts(static_cast<size_t>(workers));
	check(gputopo_cpus_split(topology, work_cpus, workers, parts.data()), "split the cores");

	std::vector<std::thread> threads;
	threads.reserve(parts.size() + 1);
	threads.emplace_back(make_progress, rank, progress_cpus.get());
	for (gputopo_set *part : parts)
		threads.emplace_back(work, rank, topology, gputopo::set(part));
	for (std::thread &thread : threads)
		thread.join();
}

int main(int argc, char **argv)
{
	gputopo::buffer staging(nullptr, { staging_size });
	gputopo::binding bound;
	gputopo_error error;
	int rank, support;

	/* Bind first, so that MPI's own threads and buffers are near the GPU too. */
	if (gputopo_bind_self(nullptr, 0, gputopo::out(bound), &error) < 0)
		errx(1, "%s", error.message);
	for (const gputopo_warning *warning : gputopo::warnings(bound.get()))
		warnx("%s", warning->message);
	if (bound->rank->gpu_count == 0)
		errx(1, "this rank has no GPU");
	MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &support);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);

	/* A real program would call cudaSetDevice() now, and cudaHostRegister() on the buffer. */
	check(gputopo_memory_staging(bound->rank->gpus[0], staging_size, GPUTOPO_STAGING_TOUCH,
				     gputopo::out(staging)),
	      "map the staging buffer");
	std::printf("rank %d: device %d, CPUs %s\n", rank, bound->rank->ordinals[0],
		    gputopo_set_text(bound->cpus));
	run_threads(rank, *bound);
	return MPI_Finalize();
}
