#!/bin/bash
# The manual is true: its commands run and print what it shows, and its snippets work.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

pages=("$srcdir/README.md" "$srcdir"/docs/*.md)

# blocks LANGUAGE: writes each fenced block of that language to a file of its own.
blocks() {
	awk -v fence="\`\`\`$1" '/^```/ { name = $0 == fence ? "block" ++count : ""; next } name { print >name }' "${pages[@]}"
	ls block* >/dev/null
}

# A session that names no source ran on the H200 that the format 1 capture is of.
test_sessions_print_what_they_show() {
	export LC_ALL=C.UTF-8
	blocks console
	# shellcheck disable=SC2317 # eval calls it
	gputopo() {
		[[ $* == *sample:* ]] || set -- "$@" --from "$srcdir/tests/data/capture-format-1.tar.gz"
		may_exit "1 2 3" command gputopo "$@"
	}
	for block in block*; do
		while read -r line; do
			echo "$line"
			eval "${line#$ }" 2>&1 || true
		done < <(grep '^\$ ' "$block") | diff "$block" -
	done
}

# Recipes need a cluster, so only gputopo's part of each line is run, and `run` as a dry one.
test_recipes_are_accepted() {
	local words count=0
	sample server
	mkdir -p m/proc/4242
	gputopo export nccl >topology.xml
	blocks sh
	while read -ra words; do
		[[ ${words[1]} != run ]] || words+=(--dry-run)
		LOCAL_RANK=0 LOCAL_WORLD_SIZE=8 exits 0 "${words[@]}"
		count=$((count + 1))
	done < <(cat block* | grep -oP '(?<![-/\w])gputopo [a-z-][^#>|)"]*?(?= -- |[#>|)"]|$)')
	((count > 10))
}

# snippets.c calls their functions.
test_snippets_run() {
	local flags libraries=$builddir/lib/.libs
	[[ -e $libraries/libgputopo.so ]] || skip "the shared library is not built"
	taskset -c 0,1 true || skip "CPUs 0 and 1 are not both allowed"
	read -ra flags <<<"-std=c11 -Wall -Wextra -Werror -I$srcdir/include $(grep -o -- '-fsanitize=\S*' <<<"${CFLAGS:-}" | xargs)"
	machine "host sockets=1 cores=2 threads=1 l2=1024" "gpu at=01 node=0" "gpu at=02 node=0"
	export LD_LIBRARY_PATH=$libraries GPUTOPO_OPTIONS="--mem none"

	blocks c
	${CC:-cc} "${flags[@]}" -x c block* "$srcdir/tests/package/snippets.c" -L"$libraries" -lgputopo -o snippets
	is "$(./snippets 2>&1 | paste -sd,)" "node 0,managed 1,placed on 0-1,gathered on 1,tile 65536"

	sed -n '/^\.EX/,/^\.EE/{/^\.E[XE]/d;s/\\e/\\/g;s/\\-/-/g;p}' "$srcdir/docs/libgputopo.3" >man.c
	${CC:-cc} "${flags[@]}" man.c -L"$libraries" -lgputopo -o man
	is "$(./man | xargs)" "0000:01:00.0 0-1 0000:02:00.0 0-1"
}

test_files_of_defaults_are_accepted() {
	blocks ini
	for block in block*; do
		GPUTOPO_CONFIG=$block exits 0 gputopo plan --verbose --from sample:server
		is "$(grep -c 'default: ' <<<"$err")" "$(wc -l <"$block")"
		lacks "$err" warning
	done
}

test_the_picture_is_what_its_command_draws() {
	# shellcheck disable=SC2016 # Markdown's quotes
	eval "$(grep -oP '`\Kgputopo tree --svg server.svg[^`]*' "$srcdir/README.md")" >/dev/null
	same server.svg "$srcdir/docs/server.svg"
}

test_the_calls_beside_numa_gpus_compile() {
	# shellcheck disable=SC2016 # Markdown's quotes
	sed -n '/^| numa_gpu /,/^$/p' "$srcdir/docs/comparison.md" | grep -oP '`\Kgputopo_\w+\(.+?\)(?=`)' | sed 's/$/;/' >calls
	(($(wc -l <calls) >= 16))
	${CC:-cc} -Wall -Werror -I"$srcdir/include" -include gputopo.h -include gputopo/cuda.h -fsyntax-only -x c - <<-END
		void ask(struct gputopo_topology *topology, const struct gputopo_gpu *gpu, struct gputopo_cuda_device device,
			 char *text, size_t size, int cores, int rate, bool has_it)
		{
			$(<calls)
		}
	END
}

test_every_command_and_option_is_documented() {
	local man
	man=$(sed -e 's/\\-/-/g' -e 's/\\f[BIR]//g' "$srcdir/docs/gputopo.1")
	for command in $(gputopo --help | awk '/^  [a-z]/ { print $1 }'); do
		for word in "$command" $(gputopo "$command" --help | awk '/^  --/ { print $1 }'); do
			grep -qw -- "$word" <<<"$man" || fail "gputopo.1 lacks $word"
		done
	done
}

test_every_code_is_documented() {
	find "$srcdir"/{lib,src} -name "*.c" -exec cat {} + | tr '\n' ' ' |
		grep -oP '(WARN|NOTE|\bwarn|report_warning|explain)\(\s*([^,"]*,\s*)?"\K[a-z-]+(?=",)|"\K[a-z-]+(?=",\s*SEVERITY)' | sort -u >codes
	(($(wc -l <codes) > 40))
	while read -r code; do
		grep -qF "\\fB${code//-/\\-}\\fR" "$srcdir/docs/gputopo-codes.7" || fail "gputopo-codes.7 lacks $code"
	done <codes
}

test_functions_and_links_that_are_named_exist() {
	while read -r name; do
		grep -qrw "$name" "$srcdir"/{include,src/export/prometheus.c} || fail "there is no $name"
	done < <(grep -ohP '(\b|fB)\Kgputopo_[a-z0-9_]+[a-z0-9]\b' "${pages[@]}" "$srcdir"/docs/*.[1-7] | sort -u)
	has_no_dead_link "$srcdir"
}

# anchors PAGE: the names by which links reach its headings.
anchors() {
	sed -n 's/^#\+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'
}

test_links_to_headings_exist() {
	local target count=0
	for page in "${pages[@]}"; do
		while IFS='#' read -r file anchor; do
			target=$page
			[[ -z $file ]] || target=$(dirname "$page")/$file
			grep -qx -- "$anchor" <<<"$(anchors "$target")" || fail "$page links to $file#$anchor"
			count=$((count + 1))
		done < <(grep -oP '\]\(\K(?!http)[^)]*#[^)]+' "$page")
	done
	((count > 10))
}

test_the_readme_lists_every_page() {
	for page in "$srcdir"/docs/*.md; do
		grep -q " | \[.*\](docs/${page##*/})" "$srcdir/README.md" || fail "README.md lacks ${page##*/}"
	done
}

run_tests
