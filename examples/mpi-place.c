/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Each MPI rank places itself. MPI knows the local rank and size, so no launcher's variables are
 *needed.
 *
 *	mpicc mpi-place.c $(pkg-config --cflags --libs gputopo)
 */
#include <gputopo.h>
#include <gputopo/place.h>
#include <mpi.h>
#include <stdio.h>

static int place(int rank, int ranks, struct gputopo_error *error)
{
	struct gputopo_plan_options *options = NULL;
	struct gputopo_topology *topology = NULL;
	struct gputopo_binding *binding = NULL;
	struct gputopo_plan *plan = NULL;
	int status = gputopo_plan_options_new(&options);

	if (status == 0) {
		gputopo_plan_options_set_rank(options, rank);
		gputopo_plan_options_set_ranks(options, ranks);
		status = gputopo_load(NULL, &topology, error);
	}
	if (status == 0)
		status = gputopo_plan_self(topology, options, &plan, error);
	if (status == 0)
		status = gputopo_bind(topology, gputopo_plan_rank_at(plan, 0), 0, &binding, error);
	if (status == 0) {
		const struct gputopo_rank *mine = gputopo_plan_rank_at(plan, 0);

		/* A real program would now call cudaSetDevice(mine->ordinals[0]). */
		printf("rank %d: GPU %s, CPUs %s\n", rank,
		       mine->gpu_count ? gputopo_gpu_address(mine->gpus[0]) : "none",
		       gputopo_set_text(binding->cpus));
	}
	gputopo_binding_free(binding);
	gputopo_plan_free(plan);
	gputopo_free(topology);
	gputopo_plan_options_free(options);
	return status;
}

int main(int argc, char **argv)
{
	struct gputopo_error error = { -ENOMEM, "out of memory" };
	MPI_Comm machine;
	int rank, ranks;

	MPI_Init(&argc, &argv);
	MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
	MPI_Comm_rank(machine, &rank);
	MPI_Comm_size(machine, &ranks);

	/* A job that is not placed is only slower, so it goes on. */
	if (place(rank, ranks, &error) < 0)
		fprintf(stderr, "rank %d is not placed: %s\n", rank, error.message);

	MPI_Comm_free(&machine);
	MPI_Finalize();
	return 0;
}
