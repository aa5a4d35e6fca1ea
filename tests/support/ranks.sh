# shellcheck shell=bash
# Made-up jobs for the shell tests: each rank gets the mask, GPUs and variables that a launcher gives.
# shellcheck source=tests/support/machines.sh
. "$(dirname "${BASH_SOURCE[0]}")/machines.sh"

# machine_b [CPUSET]: two sockets of 8 cores, with GPUs 10 to 13 on node 0 and 14 to 17 on node 1.
machine_b() {
	local gpus=() gpu
	for gpu in {0..7}; do
		gpus+=("gpu at=1$gpu node=$((gpu / 4))")
	done
	machine "host cores=8 threads=1" "process cpuset=${1:-0-15}" "${gpus[@]}"
}

# put_status FOLDER NAME MASK PARENT
put_status() {
	[[ -d m/proc/$1 ]] || mkdir "m/proc/$1"
	printf 'Name:\t%s\nPPid:\t%s\nCpus_allowed_list:\t%s\nMems_allowed_list:\t0-255\n' \
		"$2" "$4" "$3" >"m/proc/$1/status"
}

# has_mask LIST: the mask that the process has inherited.
has_mask() {
	put_status self made-up "$1" 100
}

# started_by NAME:MASK...: its ancestors, from its parent on. They have this shell's variables.
started_by() {
	local pid=100 ancestor
	for ancestor; do
		put_status $pid "${ancestor%:*}" "${ancestor#*:}" $((pid + 1))
		env -0 >m/proc/$pid/environ
		printf '%s\0' "${ancestor%:*}" >m/proc/$pid/cmdline
		pid=$((pid + 1))
	done
	grep -q ^PPid m/proc/self/status || printf 'PPid:\t100\n' >>m/proc/self/status
}

# with_arguments WORD...: the rest of the parent's command line.
with_arguments() {
	printf '%s\0' "$@" >>m/proc/100/cmdline
}

# can_open DIGITS: the minors that a device cgroup leaves it, such as 23.
can_open() {
	local i
	rm -f m/dev/nvidia[0-9]
	for ((i = 0; i < ${#1}; i++)); do
		: >"m/dev/nvidia${1:i:1}"
	done
}

# step TASKS GPUS [BINDING [MASKS]]: the variables that all tasks of a Slurm step have.
step() {
	export SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE=$1
	export SLURM_GPUS_ON_NODE=$2 SLURM_CPU_BIND_TYPE=none SLURM_CPU_BIND_LIST=
	unset SLURMD_TRES_BIND
	[[ -z ${3:-} ]] || export SLURMD_TRES_BIND=gpu:$3
	[[ -z ${4:-} ]] || export SLURM_CPU_BIND_TYPE=mask_cpu: SLURM_CPU_BIND_LIST=$4
}

# ranks VARIABLE "MASK..." "GPUS..." OPTION...: makes a dry run for each word of the longer list,
# with its number in the variable. The shorter list repeats, and "-" changes nothing.
ranks() {
	local masks gpus rank count
	read -ra masks <<<"$2"
	read -ra gpus <<<"$3"
	count=$((${#masks[@]} > ${#gpus[@]} ? ${#masks[@]} : ${#gpus[@]}))
	for ((rank = 0; rank < count; rank++)); do
		[[ ${masks[0]} == - ]] || has_mask "${masks[rank % ${#masks[@]}]}"
		[[ ${gpus[0]} == - ]] || can_open "${gpus[rank % ${#gpus[@]}]}"
		export "$1=$rank"
		gputopo run --dry-run --json "${@:4}" 2>/dev/null
	done >rows.json
	unset "$1"
}

tasks() {
	ranks SLURM_LOCALID "$@"
}

# each FILTER: the filter's values for each rank's row, joined by spaces.
each() {
	jq -sr "[.[].ranks[0] | $1 | tostring] | join(\" \")" rows.json
}

# all FILTER: the different values that a filter gives for the ranks' whole answers.
all() {
	jq -sr "[.[] | $1 | tostring] | unique | join(\" \")" rows.json
}

# The CPUs of each rank, and then every code that any of them warned with.
outcome() {
	jq -sr '[.[].ranks[0].cpus] + ([.[].warnings[].code] | unique) | join(" ")' rows.json
}

# The device that a program which takes "rank mod count" finds in each rank's CUDA_VISIBLE_DEVICES.
# Where that is unset, the rank has four GPUs in their order.
# shellcheck disable=SC2016 # for jq
taken() {
	each '(.env.CUDA_VISIBLE_DEVICES // "0,1,2,3" | split(",")) as $list | $list[.rank % ($list | length)]'
}

# The GPUs of each rank of machine B, as digits.
driven() {
	each '.gpus | map(.[6:7]) | add'
}
