#!/bin/bash
# The manual's recipes under the real frameworks, on this machine's own kernel and its CPUs 0 and 1.
# Only the GPUs and the nodes are made up. FRAMEWORKS names the prefix that has the frameworks.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

here=$srcdir/tests/frameworks

# recipe HEADING [FIRST LINE]: puts the program under that heading of the manual into recipe.py.
recipe() {
	[[ -x ${FRAMEWORKS:-}/bin/torchrun ]] || not_installed "a prefix with the frameworks"
	need unshare ip jq
	unshare --mount --net true || not_installed "the right to make namespaces"
	if ! taskset -c 0 true || ! taskset -c 1 true; then
		skip "CPUs 0 and 1 are not both allowed"
	fi

	# GPU 0 is near CPU 1. Only node 0 is sure to exist in the kernel too, so it has all the memory.
	machine "host cores=1 threads=1 memoryless=1" "gpu at=01 node=1" "gpu at=02 node=0"
	echo "${2:-from probe import train}" >recipe.py
	awk -v heading="### $1" '$0 == heading { found = 1 } inside && /^```/ { exit } inside { print }
		found && /^```python/ { inside = 1 }' "$srcdir/docs/python.md" >>recipe.py
	grep -qF '.bind(' recipe.py
}

# The made-up machine gets the real /proc, so masks and ancestors are real. There is only loopback.
launch() {
	# shellcheck disable=SC2016 # for the inner shell
	local isolate='mv m/proc/driver driver && mount --bind /proc m/proc && mount --bind driver m/proc/driver &&
		ip link set lo up && exec taskset -c 0-1 timeout 600 "$@"'

	# Without this file, Ray would try to find out which cloud it runs in.
	echo 'provider: {type: local}' >ray_bootstrap_config.yaml
	PATH=$FRAMEWORKS/bin:$PATH PYTHONPATH=$srcdir/python:$here:$PWD LD_LIBRARY_PATH=$builddir/lib/.libs \
		PYTHONPYCACHEPREFIX=$builddir/tests/frameworks-cache REPORT=$PWD/report HOME=$PWD \
		GLOO_SOCKET_IFNAME=lo HF_HUB_OFFLINE=1 DASK_DISTRIBUTED__WORKER__DAEMON=False \
		RAY_raylet_start_wait_time_s=300 RAY_USAGE_STATS_ENABLED=0 RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 RAY_TMPDIR=/tmp/ray-$$ \
		exits 0 unshare --mount --net sh -c "$isolate" sh "$@"
	rm -rf "/tmp/ray-$$"
	lacks "$err" PlacementWarning
}

# Each GPU has one process, all of whose threads and loader workers have just the CPU near it.
all_are_placed() {
	is "$(jq -r '"\(.gpu) \(.threads | join("+")) \(.workers | join("+")) \(.count) \(.verdict)"' report | sort)" \
		"0000:01:00.0 1 1 1 local
0000:02:00.0 0 0 1 local"
}

test_torchrun() {
	recipe "torchrun, accelerate, srun and mpirun"
	launch torchrun --nproc-per-node 2 --master-addr 127.0.0.1 recipe.py
	all_are_placed
}

test_accelerate() {
	recipe "torchrun, accelerate, srun and mpirun"
	launch accelerate launch --multi_gpu --num_processes 2 recipe.py
	all_are_placed
}

test_spawn() {
	recipe torch.multiprocessing.spawn
	launch python recipe.py
	all_are_placed
}

test_lightning_ddp() {
	recipe Lightning "from lightning_probe import SETTINGS, Model"
	STRATEGY=ddp launch python recipe.py
	all_are_placed
}

test_lightning_ddp_spawn() {
	recipe Lightning "from lightning_probe import SETTINGS, Model"
	STRATEGY=ddp_spawn launch python recipe.py
	all_are_placed
}

test_lightning_whose_first_rank_binds_before_it_starts_the_others() {
	recipe Lightning
	cat >recipe.py <<-'END'
		import os, gputopo
		gputopo.bind(gpu=int(os.environ.get("LOCAL_RANK", 0)))
		from lightning_probe import SETTINGS, Model, lightning
		lightning.Trainer(**SETTINGS).fit(Model())
	END
	STRATEGY=ddp launch python recipe.py
	all_are_placed
}

start_ray='import ray; ray.init(num_gpus=2, num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")'

test_ray_actors_below_a_driver_that_has_bound_itself() {
	recipe Ray "import gputopo; gputopo.bind(0); from probe import train; $start_ray"
	launch python recipe.py
	all_are_placed
}

test_a_ray_worker_that_is_used_again_for_another_gpu() {
	recipe Ray
	cat >recipe.py <<-END
		import gputopo; $start_ray

		@ray.remote(num_gpus=1, max_calls=0)
		def task():
		    from probe import train
		    gputopo.bind(0)
		    train()

		@ray.remote(num_gpus=1, num_cpus=0, runtime_env={"env_vars": {"OWN_PROCESS": "1"}})
		class Holder:
		    def gpu(self):
		        return ray.get_gpu_ids()

		# The task has the GPU that is not held, and the worker that is idle.
		first = Holder.remote()
		ray.get(first.gpu.remote())
		ray.get(task.remote())
		second = Holder.remote()
		ray.get(second.gpu.remote())
		ray.kill(first)
		ray.get(task.remote())
	END
	launch python recipe.py
	all_are_placed
	is "$(jq .pid report | uniq | wc -l)" 1
}

test_dask() {
	recipe Dask
	launch python recipe.py
	all_are_placed
}

test_a_server_with_a_worker_for_each_gpu() {
	recipe "A server with a worker for each GPU" "from probe import train as serve"
	launch python recipe.py
	all_are_placed
}

run_tests
