#!/bin/bash
# --from and `capture`: folders, archives, XML, and what is none of these.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

small() {
	machine "host cores=2" "gpu at=1a node=1 switch=16 $*" "gpu at=1b node=1 switch=16" "nic at=1c node=1 switch=16"
}

replays() {
	local words
	gputopo capture --force --no-anonymize c.tar.gz 2>/dev/null
	for command in show "show --json --explain" "show --cuda --nvml --json" matrix "matrix --json" "plan --json" "doctor --json" tree; do
		read -ra words <<<"$command"
		same <(may_exit 1 gputopo "${words[@]}" 2>&1) <(GPUTOPO_SYSROOT=/absent may_exit 1 gputopo "${words[@]}" --from c.tar.gz 2>&1)
	done
}

test_a_capture_replays() {
	machine_a gpus='nvlinks=switch*18' gpu1=migs=2 nic0=state=down process="cpus=0-7 cpuset=0-31 quota=3"
	replays
	machine_a gpu0="$mixed" gpu1=state=inaccessible gpu3=state=lost
	replays
	CUDA_VISIBLE_DEVICES=1 replays
	machine_a host=driver=none more="cuda init=100"
	replays
	small
	rm -r m/sys/bus "$driver"
	replays
}

test_a_capture_looks_at_a_folder_once_for_the_files_in_it() {
	machine_a
	trace capture - --no-driver
	(($(grep -c ^readlinkat trace) < 3 * $(grep -c ^openat trace)))
}

test_a_capture_keeps_damage_as_it_was() {
	small
	: >"$driver/gpus/$g1a/information"
	rm "$node/node0/meminfo"
	mkdir "$node/node0/meminfo"
	replays
}

test_a_capture_of_a_capture_is_the_same_machine() {
	small 'nvlinks=1b*2'
	gputopo capture --no-anonymize first.tar.gz
	gputopo capture --no-anonymize --from first.tar.gz - >second.tar.gz
	same <(gputopo --json --cuda) <(gputopo --json --cuda --from second.tar.gz)
	gputopo export nccl >n.xml
	refuses 1 "not XML" gputopo capture --from n.xml third.tar.gz
}

test_capture_format_1_opens() {
	is "$(json '.gpus[0] | .name, .numa_node, .cpus, .cuda_cores, .memory, .clock_mhz, .caches.l2, .nics[]' show --cuda --from "$srcdir/tests/data/capture-format-1.tar.gz")" \
		"NVIDIA H200 0 0-15 16896 150109880320 1980 2097152 eth0"
	is "$(json '.nvlink_known, .warnings[]' matrix --from "$srcdir/tests/data/capture-format-1.tar.gz")" true
}

# Release 1.1.0 made it, of a made-up machine with hints, both vendors and a file that it could not read.
test_a_capture_of_1_1_opens() {
	local from=(--from "$srcdir/tests/data/capture-of-1.1.tar.gz")
	is "$(json '.gpus[1] | .numa_node, .cpus, .clock_mhz, (.mig_instances | length), .nics[], .disks[]' show --cuda --nvml "${from[@]}")" \
		"1 2-3,6-7 1980 2 mlx5_0 nvme0"
	is "$(json '.host.allowed_cpus, .nics[].name, .warnings[].message' show "${from[@]}")" \
		"0-1 mlx5_0 bond0 eth0 /sys/devices/system/node/node1/meminfo: Is a directory"
	is "$(json '.gpus[] | .pci, .partitions' show --vendor amd "${from[@]}")" "0000:c1:00.0 2"
	is "$(json '.gpus[0].nvlink_domain' show --nvml "${from[@]}")" 00000003-0000-4000-8000-000000000000.7
}

# A capture has the list of each cache from only one of its CPUs, and loads differ in which they ask.
test_a_capture_tells_every_cache_to_every_load() {
	local host command words
	for host in "cores=16 threads=2 l3-cores=8" "cores=4 threads=1 l3-cores=2" "nodes=2 cores=12 threads=1 l3-cores=4"; do
		machine "host sockets=1 $host" "gpu at=01 node=0" "gpu at=02 node=0"
		gputopo capture --force m.tar.gz >/dev/null
		for command in "plan --scope l3" "get caches.l3" "plan --cpus 1-3"; do
			read -ra words <<<"$command"
			same <(gputopo "${words[@]}" 2>&1) <(gputopo "${words[@]}" --from m.tar.gz 2>&1)
		done
	done
	is "$(json '.value, .warnings[]' get caches.l3 --from "$srcdir/tests/data/capture-of-1.1-two-l3.tar.gz")" "$(gputopo get caches.l3)"
	is "$(json '.ranks[0].cpus, .warnings[]' plan --scope l3 --from sample:workstation)" 0-7,16-23
}

test_a_later_format_is_refused() {
	small
	mkdir m/gputopo
	echo 2 >m/gputopo/format
	refuses 1 "newer gputopo" gputopo --from m
}

test_capture_never_replaces_unasked_and_leaves_nothing_behind() {
	small
	mkdir out
	echo mine >out/c.tar.gz
	refuses 1 --force gputopo capture out/c.tar.gz
	(ulimit -f 1 && refuses 1 "cannot write" gputopo capture --force out/c.tar.gz)
	is "$(ls -A out) $(<out/c.tar.gz)" "c.tar.gz mine"
	refuses 1 "No such file" gputopo capture absent/c.tar.gz
	is "$(json .file capture --force out/c.tar.gz)" out/c.tar.gz
	is "$(ls -A out) $(gputopo get numa_node --from out/c.tar.gz)" "c.tar.gz 1"
}

test_anonymize() {
	machine_a gpu0=migs=1 more="nic kind=ethernet name=enx0a1b2c3d4e5f at=05 node=0 under=VMBUS:00/01234567-89ab-cdef-0123-456789abcdef/"
	printf 'Serial\t\t: 10000000deadbeef\n' >>m/proc/cpuinfo
	gputopo capture c.tar.gz
	for secret in aaaa-4bbb 0a1b2c3d4e5f 89ab-cdef deadbeef buildhost "host: $(uname -n)"; do
		lacks "$(gzip -dc c.tar.gz | tr -d '\0')" "$secret"
	done
	is "$(json '.gpus[].uuid' show --from c.tar.gz)" "$(json '.gpus[].uuid' show --cuda --from c.tar.gz)"
	is "$(json '([.gpus[].uuid] | unique | length), (.nics | length), .warnings[]' show --from c.tar.gz)" "4 5"
	gputopo diff c.tar.gz
}

test_samples_are_labelled_and_match_their_specs() {
	for name in grace server workstation; do
		sample $name
		has "$(gputopo --from sample:$name | head -1)" illustrative
		same <(gputopo --json --cuda | jq 'del(.gpus[].uuid, .host.name, .host.page_size)') <(gputopo --json --cuda --from sample:$name | jq 'del(.gpus[].uuid, .host.name, .host.page_size, .notice)')
		is_empty "$(may_exit 1 json '.differences[] | select(.property != "page_size")' diff sample:$name)"
	done
	refuses 1 "grace, server, workstation" gputopo --from sample:absent
}

test_foreign_archives() {
	small
	gputopo --json --from m >expected
	tar czf top.tgz m
	tar cjf flat.bin -C m .
	tar cJf flat.xml -C m sys proc dev
	ln m/sys/devices/system/cpu/online m/a-hard-link
	tar cf plain --sort=name m
	mkdir wrapper
	cp -a m wrapper
	for source in top.tgz flat.bin flat.xml plain wrapper; do
		same expected <(gputopo --json --from $source)
	done
}

test_nothing_reaches_outside() {
	small
	echo 0 >outside
	ln -sf "$PWD/outside" "$pci/$g1a/numa_node"
	ln -sf ../../../../../../outside "$node/node1/cpulist"
	rm "$node/node1/cpumap" "$pci/$g1a"/local_cpu*
	tar cf links.tar m
	for source in m links.tar; do
		is "$(json '.gpus[0].numa_node, .nodes[1].cpus' show --from $source)" "null null"
	done
	(cd m && tar cPf ../dots.tar sys ../outside)
	refuses 1 "reaches outside" gputopo --from dots.tar
	mkdir real
	echo 0 >real/file
	ln -s real link
	tar cf through.tar link link/file
	refuses 1 "through a link" gputopo --from through.tar
}

test_what_is_no_topology_is_an_error() {
	small
	mkdir empty
	: >nothing
	echo hello >text
	echo '<html/>' >page.xml
	mkfifo fifo
	tar czf whole.tgz m
	head -c 900 whole.tgz >cut.tgz
	tar czf other.tgz text
	for source in absent empty nothing text page.xml fifo /dev/zero cut.tgz other.tgz; do
		refuses 1 "$source:" timeout 20 gputopo --from $source
	done
	refuses 1 "the file is empty" gputopo --from nothing
	refuses 1 "no program is writing" timeout 20 gputopo --hints fifo
	refuses 1 "standard input: it is empty" gputopo --from - </dev/null
	refuses 1 "an archive, and not XML" gputopo --hints whole.tgz
	head -c 900 whole.tgz | refuses 1 "standard input: it cannot be unpacked" gputopo --from -
}

test_every_source_comes_through_a_pipe() {
	small
	gputopo capture capture.tar.gz
	gputopo export hwloc >hwloc.xml
	gputopo export nccl >nccl.xml
	gzip -k nccl.xml
	tar cf plain.tar m
	for source in capture.tar.gz hwloc.xml nccl.xml nccl.xml.gz plain.tar; do
		gputopo --json --from $source >expected
		same expected <(gputopo --json --from - <$source)
		same expected <(gputopo --json --from <(cat $source))
		same expected <({ head -c 1 && sleep 0.05 && cat; } <$source | gputopo --json --from -)
	done
	gputopo capture - | gputopo diff - capture.tar.gz
}

test_hints_come_through_a_pipe() {
	machine "host cores=1" "gpu at=1a"
	local hints='<system><cpu numaid="1"><pci busid="0000:1a:00.0"/></cpu></system>'
	is "$(gputopo get numa_node --hints <(echo "$hints"))" 1
	is "$(gzip <<<"$hints" | gputopo get numa_node --hints -)" 1
	gputopo diff m m --hints <(echo "$hints")

	# A job must not wait for a pipe that nobody gave it.
	mkfifo fifo
	exec 3<>fifo
	has "$(NCCL_TOPO_FILE=fifo timeout 20 gputopo 2>&1)" "not a regular file"
}

test_compressed_xml() {
	small
	gputopo export hwloc >machine.xml
	gputopo --json --from machine.xml >expected
	gzip -k machine.xml
	xz -k machine.xml
	tar czf alone.tgz machine.xml
	for source in machine.xml.gz machine.xml.xz alone.tgz; do
		same expected <(gputopo --json --from $source)
	done
}

test_plain_xml_needs_no_libarchive() {
	echo '<system><cpu numaid="0"/></system>' >plain.xml
	xz -k plain.xml
	lacks "$(LD_DEBUG=files gputopo --from plain.xml 2>&1)" libarchive
	has "$(LD_DEBUG=files gputopo --from plain.xml.xz 2>&1)" libarchive
}

test_zstd_archives() {
	need zstd
	small
	tar cf - m | zstd -q >machine.tar.zst
	same <(gputopo --json --from m) <(gputopo --json --from machine.tar.zst)
}

test_a_fifo_or_a_loop_in_a_tree_does_not_hang() {
	small
	rm "$node/node0/meminfo" "$node/node1/meminfo"
	mkfifo "$node/node0/meminfo"
	ln -s meminfo "$node/node1/meminfo"
	is "$(timeout 20 gputopo --json --from m 2>/dev/null | jq -c '[.nodes[].memory, .warnings[].code]')" '[null,null,"bad-file","bad-file"]'
}

# change_byte FILE OFFSET: a negative offset counts from the end.
change_byte() {
	local offset=$2 old
	((offset >= 0)) || offset=$(($(stat -c %s "$1") + offset))
	old=$(od -An -tu1 -j "$offset" -N1 "$1")
	printf %b "\\0$(printf %o $((old ^ 2)))" | dd of="$1" bs=1 seek="$offset" conv=notrunc status=none
}

test_checksums_are_checked() {
	small
	gputopo capture capture.tar.gz
	gputopo export hwloc | gzip >machine.xml.gz
	tar cJf machine.tar.xz m
	tar cjf machine.tar.bz2 m
	for source in capture.tar.gz machine.xml.gz machine.tar.xz machine.tar.bz2; do
		exits 0 gputopo --from $source
		head -c -1 $source >shorter
		refuses 1 "cannot be unpacked" gputopo --from shorter

		# These bytes lie after all content, so only a check of the checksum reads them.
		change_byte $source "$([[ $source == *.bz2 ]] && echo -2 || echo -6)"
		refuses 1 "cannot be unpacked" gputopo --from $source
	done
}

test_gzip_streams_may_follow_each_other_and_be_padded() {
	small
	tar cf plain.tar m
	{ head -c 5000 plain.tar | gzip && tail -c +5001 plain.tar | gzip && head -c 700 /dev/zero; } >parts.tar.gz
	same <(gputopo --json --from m) <(gputopo --json --from parts.tar.gz)
}

test_a_tar_archive_needs_its_end_marker() {
	local block
	small
	tar cf plain.tar m
	block=$(tar tRf plain.tar | sed -n 's/^block \([0-9]*\): \*\* Block of NULs.*/\1/p')
	head -c $((block * 512)) plain.tar >cut.tar
	refuses 1 "end marker is missing" gputopo --from cut.tar
	gzip <cut.tar | refuses 1 "end marker is missing" gputopo --from -
	head -c $(((block + 1) * 512)) plain.tar >enough.tar
	exits 0 gputopo --from enough.tar
}

test_zip_archives() {
	need python3
	small
	gputopo export hwloc >machine.xml
	python3 -m zipfile -c machine.zip machine.xml
	same <(gputopo --json --from machine.xml) <(gputopo --json --from - <machine.zip)
	head -c -30 machine.zip >cut.zip
	refuses 1 "cannot be unpacked" gputopo --from cut.zip
}

test_no_program_is_started_for_a_file() {
	mkdir programs
	for name in lzop lrzip grzip; do
		printf '#!/bin/sh\ntouch "%s/started"\n' "$PWD" >programs/$name
		chmod +x programs/$name
	done
	for magic in '\x89LZO\0\r\n\x1a\n' 'LRZI\0\6' 'GRZipII\0\2\4:)'; do
		{ printf %b "$magic" && head -c 100 /dev/zero; } >packed
		PATH=$PWD/programs:$PATH exits 1 gputopo --from packed
		[[ ! -e started ]] || fail "a program was started for $magic"
		has "$err" "no topology here"
	done
}

run_tests
