#!/bin/bash
# Usage, tables, trees and pictures, and the commands that need no topology.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

test_usage() {
	machine_a
	for command in $(gputopo --help | awk '/^  [a-z]/ { print $1 }'); do
		has "$(gputopo "$command" --help)" "Usage: gputopo $command"
	done
	[[ $(gputopo --version) =~ ^gputopo\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	is "$(gputopo --from=m)" "$(gputopo show --from m)"
	refuses 2 "unknown command" gputopo nope
	refuses 2 "unknown option --js" gputopo --js
	refuses 2 "unknown option -xjson" gputopo -xjson
	refuses 2 "needs a value" gputopo --from
	refuses 2 "takes no value" gputopo --json=1
	refuses 2 "unexpected argument" gputopo show 0
	refuses 2 "needs FIELD" gputopo get
	refuses 2 "no field" gputopo get caches
	refuses 2 "belongs to no GPU" gputopo get host.cpus 0
	refuses 2 "goes with neither" gputopo --cuda --no-driver
	refuses 2 '"a?[2Jb"' gputopo $'a\033[2Jb'
}

test_a_machine_without_gpus_says_so() {
	machine "host"
	has "$(gputopo)" "No NVIDIA GPU"
	has "$(gputopo matrix)" "No NVIDIA GPU"
	is "$(json '.ranks[], .warnings[].code' plan)" no-gpu
	refuses 2 "no usable NVIDIA GPU" gputopo get numa_node
}

test_tables_fit_100_columns_and_leave_out_empty_ones() {
	machine_a host=numbering=interleaved gpus='name="NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition"' gpu1=state=inaccessible
	(($(gputopo --explain | wc -L) <= 100))
	has "$(gputopo | tr -s ' ')" "Max-Q Workstation 0 0 0-62:2"$'\n Edition'
	(($(gputopo | wc -L) <= 100))
	machine "host" "gpu at=01 node=0"
	lacks "$(gputopo)" NICS
	has "$(gputopo --explain | tr -s ' ')" "cuda_cores 16896 table"
}

test_wide_and_combining_characters_keep_columns_in_line() {
	locale -a | grep -qix 'C.UTF-\?8' || skip "there is no locale C.UTF-8"
	machine "host sockets=1" "gpu at=01 node=0 name=abcdef" "gpu at=02 node=0 name=漢字é" \
		"gpu at=03 node=0 name=e"$'\314\201'
	for locale in C C.UTF-8; do
		is "$(LC_ALL=$locale gputopo | grep -oP '0000:0.:00.0  \K\S+ +0' | xargs -d'\n')" \
			"abcdef  0 漢字é   0 e"$'\314\201'"       0"
	done
}

test_characters_that_have_no_width_are_replaced_in_tables() {
	locale -a | grep -qix 'C.UTF-\?8' || skip "there is no locale C.UTF-8"
	# A line separator, and a code that Unicode has not assigned.
	machine "host sockets=1" "gpu at=01 node=0 name=abcdefgh" \
		"gpu at=02 node=0 name=é"$'\342\200\250x\315\270'
	for locale in C C.UTF-8; do
		has "$(LC_ALL=$locale gputopo)" "0000:02:00.0  é???x??   0"
	done
}

# A GPU with twelve NICs of long names, and five that it does not use.
crowded_machine() {
	local lines=() n
	for n in {10..21}; do
		lines+=("nic name=rdmap${n}s0f0 at=$n node=0 switch=01")
	done
	for n in {30..34}; do
		lines+=("nic name=eth$n kind=ethernet at=$n node=0 switch=01")
	done
	machine "host sockets=1 cores=2" "gpu at=05 node=0 switch=01" "${lines[@]}" "disk at=40 node=0 switch=01"
}

test_no_table_cuts_a_list_short() {
	crowded_machine
	for command in show plan; do
		is "$(gputopo $command | grep -o 'rdmap[0-9]*s0f0' | wc -l)" 12
		(($(gputopo $command | wc -L) <= 100))
	done
}

test_sizes_and_caches_are_readable() {
	machine "host sockets=1 cores=16 threads=1 l3-cores=2 l3=32768"
	echo "Node 0 MemTotal: 1048200000 kB" >"$node/node0/meminfo"
	has "$(gputopo | tr -s ' ')" "8 x 32 MiB 1000 GiB"
	has "$(gputopo tree)" "16 cores, L3 8 x 32 MiB"
	machine "host sockets=1 nodes=2 cores=4 l3-cores=4 l3=32768"
	has "$(gputopo)" "32 MiB shared"
}

test_the_tree_names_fabrics_and_disks() {
	machine "host cores=1" "gpu at=01 node=0" "nic name=a kind=roce at=02 node=0" "nic name=b kind=efa at=03 node=0 state=down" "disk at=04 node=1"
	is "$(json '.. | select(.kind? == "nic" or .kind? == "disk") | .title, (.detail | split(",")[0])' tree)" "NIC a RoCE NIC b EFA Disk nvme0 NVMe"
}

test_the_picture_has_one_box_for_nics_that_are_alike() {
	crowded_machine
	exits 0 gputopo tree --svg -
	has "$out" ">12 NICs: InfiniBand, 400 Gb/s<"
	has "$out" ">from rdmap10s0f0 to rdmap21s0f0<"
	has "$out" ">eth30, eth31, eth32, eth33, eth34<"
	lacks "$out" ...
}

test_an_unused_gpu_has_no_colour_beside_ranks() {
	machine "host sockets=1 cores=2" "gpu at=01 node=0" "gpu at=02 node=0"
	has "$(gputopo tree --svg - --ranks 1 --gpu 0 | grep -B1 '>GPU 1<')" 'fill="white"'
}

test_the_legend_describes_only_what_is_drawn() {
	echo '<system><cpu numaid="0" affinity="f"><pci busid="01:00.0" class="0x030200"/></cpu></system>' >bare.xml
	lacks "$(gputopo tree --svg - --from bare.xml)" square
	has "$(gputopo tree --svg - --from bare.xml --ranks 1 2>/dev/null)" "Each square is a CPU, in the colour of its rank."
}

test_notes_and_remedies_are_not_repeated() {
	machine "host cores=2" "gpu at=01" "gpu at=02" "gpu at=03" "gpu at=04"
	is "$(gputopo plan 2>/dev/null | grep -c '^Note:')" 1
	has "$(gputopo plan 2>/dev/null)" "3 more notes"
	machine "host cores=1" "gpu at=01 node=0 port=00 width=4" "gpu at=11 node=0 port=10 width=4"
	is "$(may_exit 1 gputopo doctor | grep -oE 'link-width|Remedy' | xargs -n3 | sed -n 1p)" "link-width link-width Remedy"
}

test_control_characters_never_come_out() {
	machine "host cores=1 model="$'a\033[2Jb' "gpu at=01 node=0 name="$'c\302\233d\377' "nic at=02 node=0 name="$'e\033f'
	is "$(json '.host.cpu_model, .gpus[0].name, .nics[0].name' show)" "a?[2Jb c??d? e?f"
	for command in show plan tree matrix "tree --svg -" "get name" cuda "export nccl"; do
		read -ra words <<<"$command"
		is "$(gputopo "${words[@]}" | tr -d '\t\n -~' | wc -c)" 0
	done
}

test_colour_only_on_a_terminal() {
	need script
	script -qc true /dev/null >/dev/null || skip "no terminal can be made here"
	machine_a gpu1=width=4
	for command in show doctor matrix tree; do
		has "$(TERM=xterm may_exit 1 script -qc "gputopo $command" /dev/null)" $'\033['
		lacks "$(NO_COLOR=1 may_exit 1 script -qc "gputopo $command" /dev/null)" $'\033'
		lacks "$(may_exit 1 gputopo $command)" $'\033'
	done
}

test_tree() {
	machine "host cores=2" "gpu at=1a node=1 switch=16 width=8" "nic at=1b node=1 switch=16"
	is "$(gputopo tree --ranks 1 | tr -s ' ')" "Machine Made-up CPU
|-Socket 0 2 cores, L3 36 MiB
| \`-Node 0 CPUs 0-1,4-5, 64 GiB
\`-Socket 1 2 cores, L3 36 MiB
 \`-Node 1 CPUs 2-3,6-7, 64 GiB
 \`-Host bridge 0000:16
 \`-Switch 0000:17:00.0 Gen5 x16
 |-GPU 0 0000:1a:00.0 Gen5 x8 NVIDIA H100 80GB HBM3 rank 0
 \`-NIC mlx5_0 0000:1b:00.0 Gen5 x16 InfiniBand, 400 Gb/s rank 0

Rank 0 runs on CPUs 2-3,6-7"
	has "$(LC_ALL=C.UTF-8 gputopo tree)" "└─"
	is "$(json '.. | select(.kind? == "gpu") | .pci, .link[]' tree)" "$g1a 2500 8 32000 16 31507692288"
}

test_svg_is_self_contained_and_colours_ranks() {
	need xmllint
	for name in grace server workstation; do
		gputopo tree --from sample:$name --svg $name.svg --ranks 2
		xmllint --noout $name.svg
		is "$(grep -cE 'href|url\(|<script' $name.svg || true)" 0
	done
	has "$(<server.svg)" "NVLinks to the NVSwitches"
	has "$(<grace.svg)" "NVLinks to each other GPU"

	# Rank 0's colour is on its 16 cores, its GPU and its NIC.
	is "$(grep -c "$(grep -B4 -m1 '>rank 0<' server.svg | grep -oP 'stroke="\K#\w+')" server.svg)" 18
	machine_a gpu0='nvlinks=3b*4,9a*2' gpu1='nvlinks=1a*4' gpu2='nvlinks=1a*2'
	is "$(gputopo tree --svg - | grep -oP 'fill="white">\K\d+' | xargs)" "4 4 2 2"
}

test_arch() {
	is "$(json '.architectures[] | .cores_per_sm, .max_threads_per_multiprocessor, .max_blocks_per_multiprocessor' arch 10.7)" "128 1024 null"
	is "$(json '.architectures[0] | .compute_capability, .architecture, .cores_per_sm, .max_shared_memory_per_block_optin, .cluster_supported' arch sm_90a)" \
		"9.0 Hopper 128 232448 true"
	is "$(json '.architectures | length, .[0].compute_capability, .[-1].compute_capability' arch)" "28 2.0 12.1"
	has "$(gputopo arch 8.6 | tr -s ' ')" "max_threads_per_multiprocessor 1536"
	has "$(gputopo arch | tr -s ' ')" "7.5 Turing 64 1024 16 64 KiB 64 KiB no"
	refuses 3 "9.1 is unknown" gputopo arch 9.1
	refuses 2 "no compute capability" gputopo arch hopper
}

test_cuda() {
	machine_a gpu3=migs=2 more="cuda attributes=140"
	is "$(gputopo cuda | head -1)" "Device 0: NVIDIA H100 80GB HBM3, compute capability 9.0, VMM: yes"
	is "$(json '.devices[] | .cuda_ordinal, .pci, .cuda_cores, .peers[].cuda_ordinal' cuda 9a:00.0 --peers)" "2 $g9a 16896 3"
	is "$(json '.cuda_version, (.devices[0].attributes | .numa_id, .host_memory_pools_supported, length)' cuda 0 --attributes)" "13.0 -1 null 147"
	is "$(CUDA_VISIBLE_DEVICES=$(mig 3 0),$(mig 3 1) json '.devices[].cuda_ordinal' cuda "$(mig 3 1)")" 1
	exits 0 gputopo cuda 0 --attributes --peers
	for line in "Peer device 1" "clock_rate 1980000 kHz" "compute_mode exclusive-process" "numa_id none" "host_memory_pools_supported unsupported"; do
		has "$(tr -s ' ' <<<"$out")" "$line"
	done
	refuses 2 "no GPU 4" gputopo cuda 4
	refuses 2 "cannot take --from" gputopo cuda --from m
	GPUTOPO_CUDA_LIBRARY=/absent refuses 1 "no CUDA driver" gputopo cuda
}

test_bench() {
	machine "host sockets=1" "gpu at=1a switch=16" "gpu at=21 port=20 c2c=10"
	echo 8 >"$pci/0000:17:00.0/current_link_width"
	is "$(json '.results[] | .node, .local, .host_to_device > 0, .device_to_host > 0, (.link_limit / 1e9 | round)' bench --time 1)" \
		"0 true true true 32 0 true true true 447"
	has "$(gputopo bench 1 --time 1 | tr -s ' ')" "1 0000:21:00.0 0 local"
	machine "host sockets=1" "gpu at=01" "cuda alloc=2"
	refuses 1 cuMemAlloc gputopo bench
	GPUTOPO_CUDA_LIBRARY=/absent refuses 1 "no CUDA driver" gputopo bench
}

run_tests
