#!/bin/bash
# The files that `tree --svg` and `capture` write, and those that they leave alone.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

small() {
	machine "host cores=1" "gpu at=1a node=1"
}

test_a_picture_replaces_only_a_picture() {
	small
	gputopo export hwloc >machine.xml
	echo '<html><svg/></html>' >page.svg
	echo 'Notes on <svg>' >notes.svg
	for file in machine.xml page.svg notes.svg; do
		cp $file before
		refuses 1 "$file exists, and is no SVG file; give --force" gputopo tree --from machine.xml --svg $file
		same before $file
	done
	gputopo tree --svg notes.svg --force
	same notes.svg <(gputopo tree --svg -)

	: >empty.svg
	printf '\xef\xbb\xbf<?xml version="1.0"?>\r\n<!-- By an editor -->\r\n<!DOCTYPE svg>\r\n<svg\r\n/>' >edited.svg
	for file in empty.svg edited.svg notes.svg; do
		gputopo tree --svg $file
		same $file <(gputopo tree --svg -)
	done
}

test_a_replaced_file_keeps_its_mode_and_its_links() {
	small
	umask 027
	gputopo tree --svg picture.svg
	gputopo capture c.tar.gz
	is "$(stat -c %a picture.svg c.tar.gz | xargs)" "640 640"
	chmod 604 picture.svg c.tar.gz
	ln -s picture.svg link.svg
	gputopo tree --svg link.svg
	gputopo capture --force c.tar.gz
	is "$(stat -c %a picture.svg c.tar.gz | xargs) $(readlink link.svg)" "604 604 picture.svg"
}

test_root_leaves_a_replaced_file_to_its_owner() {
	small
	gputopo tree --svg picture.svg
	chown 65534:65534 picture.svg 2>/dev/null || skip "giving a file away needs root"
	gputopo tree --svg picture.svg
	is "$(stat -c %u:%g picture.svg)" 65534:65534
}

test_a_descriptor_is_written_to() {
	small
	echo earlier >job.log
	ln -s /dev/stdout link
	{
		gputopo tree --svg /dev/stdout
		gputopo tree --svg link
		gputopo tree --svg /dev/fd/7 7>&1 >/dev/null
		echo later
	} >>job.log
	same job.log <(echo earlier && for _ in 1 2 3; do gputopo tree --svg -; done && echo later)

	echo earlier >job.log
	gputopo capture --force /dev/stdout >>job.log
	is "$(head -1 job.log) $(tail -n +2 job.log | gputopo get numa_node --from -)" "earlier 1"
	is "$(gputopo capture /dev/stdout | gputopo get numa_node --from -)" 1
	refuses 2 "cannot share standard output" gputopo tree --json --svg /dev/stdout
	refuses 2 "cannot share standard output" gputopo capture --json /dev/stdout
}

run_tests
