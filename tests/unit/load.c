/* SPDX-License-Identifier: Apache-2.0 */
/* What goes into a load: its environment, its source, and the answers of drivers. */
#include "model/model.h"
#include "unit.h"

#include <gputopo/driver.h>
#include <gputopo/snapshot.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct gputopo_options *options;
static struct gputopo_topology *topology;

static void begin(unsigned int flags)
{
	ck_assert_int_eq(gputopo_options_new(&options), 0);
	ck_assert_int_eq(gputopo_options_set_flags(options, flags), 0);
}

static void load_again(void)
{
	struct gputopo_error error = { 0 };

	gputopo_free(topology);
	ck_assert_msg(gputopo_load(options, &topology, &error) == 0, "%s", error.message);
}

static const char *sample(void)
{
	static char path[4096];

	snprintf(path, sizeof(path), "%s/data/samples/server.tar.gz", getenv("GPUTOPO_BUILD"));
	return path;
}

TEST(a_load_takes_its_variables_from_the_options)
{
	char sysroot[4096];
	char visible[] = "CUDA_VISIBLE_DEVICES=3,1";
	char *variables[] = { sysroot, visible, NULL };

	snprintf(sysroot, sizeof(sysroot), "GPUTOPO_SYSROOT=%s", use_machine(small_machine));
	setenv("CUDA_VISIBLE_DEVICES", "0", 1);
	begin(0);
	ck_assert_int_eq(gputopo_options_set_environment(options, variables), 0);
	memset(visible, 'x', sizeof(visible) - 1);
	load_again();
	ck_assert_uint_eq(gputopo_visible_count(topology), 2);
	ck_assert_ptr_eq(gputopo_visible_at(topology, 0), gputopo_gpu_at(topology, 3));

	ck_assert_int_eq(gputopo_options_set_variable(options, "CUDA_VISIBLE_DEVICES", NULL), 0);
	ck_assert_int_eq(gputopo_options_set_variable(options, "A=B", "C"), -EINVAL);
	load_again();
	ck_assert_uint_eq(gputopo_visible_count(topology), 4);
	ck_assert_str_eq(getenv("CUDA_VISIBLE_DEVICES"), "0");

	ck_assert_int_eq(gputopo_options_set_environment(options, NULL), 0);
	load_again();
	ck_assert_uint_eq(gputopo_visible_count(topology), 1);
}

TEST(a_driver_that_saw_other_variables_does_not_decide_the_ordinals)
{
	use_machine(small_machine);
	setenv("CUDA_VISIBLE_DEVICES", "0,1,2", 1);
	begin(GPUTOPO_LOAD_CUDA);
	ck_assert_int_eq(gputopo_options_set_variable(options, "CUDA_VISIBLE_DEVICES", "2"), 0);
	load_again();
	ck_assert_uint_eq(gputopo_visible_count(topology), 1);
	ck_assert_ptr_eq(gputopo_visible_at(topology, 0), gputopo_gpu_at(topology, 2));
}

static int pass_on(const struct gputopo_question *question, char **answer,
		   struct gputopo_error *error, void *data)
{
	int *questions = data;

	(void)error;
	++*questions;
	return gputopo_driver_answer(question->text, answer);
}

static int refuse(const struct gputopo_question *question, char **answer,
		  struct gputopo_error *error, void *data)
{
	(void)answer;
	(void)data;
	snprintf(error->message, sizeof(error->message), "no time for %s\n\nlost: 0000:1a:00.0",
		 question->driver);
	return -EPERM;
}

/* The stand-in ends the child with 0 when it is stopped. */
TEST(a_load_stops_the_nvml_that_it_started_in_this_process)
{
	int status;

	use_machine(small_machine);
	begin(GPUTOPO_LOAD_NVML);

	pid_t child = fork();
	if (child == 0) {
		const char *folder = getenv("GPUTOPO_SYSROOT");

		setenv("STANDIN_FAULT", "exit:nvmlShutdown", 1);
		if (folder && chdir(folder) == 0)
			gputopo_load(options, &topology, NULL);
		_exit(1);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}

TEST(a_caller_can_carry_questions_to_the_drivers)
{
	int questions = 0;
	char *answer = NULL;

	use_machine(small_machine);
	begin(GPUTOPO_LOAD_CUDA | GPUTOPO_LOAD_NVML);
	gputopo_options_set_driver_callback(options, pass_on, &questions);
	load_again();
	ck_assert_int_eq(questions, 2);
	ck_assert_int_gt(gputopo_gpu_memory(gputopo_gpu_at(topology, 0)), 0);

	gputopo_options_set_driver_callback(options, refuse, NULL);
	load_again();
	ck_assert_int_eq(gputopo_gpu_memory(gputopo_gpu_at(topology, 0)), -ENODATA);
	ck_assert_int_eq(gputopo_gpu_get_state(gputopo_gpu_at(topology, 0)), GPUTOPO_GPU_OK);
	ck_assert_str_eq(gputopo_warning_at(topology, 0)->code, "nvml-unavailable");
	ck_assert_ptr_nonnull(strstr(gputopo_warning_at(topology, 1)->message, "no time for CUDA"));

	ck_assert_int_eq(gputopo_driver_answer("driver: other\n", &answer), -EINVAL);
	ck_assert_ptr_null(answer);
}

TEST(a_capture_is_a_source)
{
	begin(GPUTOPO_LOAD_DEFAULT);
	ck_assert_int_eq(gputopo_options_set_source(options, sample()), 0);
	load_again();
	ck_assert_uint_eq(gputopo_gpu_count(topology), 8);
	ck_assert(!gputopo_is_this_machine(topology));
}

TEST(the_runtime_knows_the_device_and_the_kernel_knows_the_nodes)
{
	ck_assert(gputopo__outranks(TOPIC_DEVICE, GPUTOPO_SOURCE_CUDA, GPUTOPO_SOURCE_PROCFS));
	ck_assert(!gputopo__outranks(TOPIC_NODE, GPUTOPO_SOURCE_CUDA, GPUTOPO_SOURCE_PROCFS));

	/* The table is consulted after procfs is read, and must not win by that. */
	use_machine("host\ngpu at=1a name=Renamed\n");
	begin(GPUTOPO_LOAD_IDENTITY);
	load_again();
	ck_assert_str_eq(gputopo_gpu_name(gputopo_gpu_at(topology, 0)), "Renamed");
}

static void *load_on_thread(void *unused)
{
	(void)unused;
	gputopo_load(options, &topology, NULL);
	return NULL;
}

/* Fibres and thread pools often have stacks of this size. */
TEST(a_capture_loads_on_a_small_stack)
{
	size_t size = 32 << 10;
	pthread_attr_t attributes;
	pthread_t thread;

	if (size < (size_t)PTHREAD_STACK_MIN)
		size = (size_t)PTHREAD_STACK_MIN;
	begin(GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_NVML | GPUTOPO_LOAD_HWLOC);
	ck_assert_int_eq(gputopo_options_set_source(options, sample()), 0);
	pthread_attr_init(&attributes);
	ck_assert_int_eq(pthread_attr_setstacksize(&attributes, size), 0);
	ck_assert_int_eq(pthread_create(&thread, &attributes, load_on_thread, NULL), 0);
	pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
	ck_assert_ptr_nonnull(topology);
	ck_assert_uint_eq(gputopo_gpu_count(topology), 8);
}
