#!/bin/bash
# The manual is true: its commands run and print what it shows, and its snippets compile.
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

test_snippets_compile() {
	blocks c
	sed -n '/^\.EX/,/^\.EE/{/^\.E[XE]/d;s/\\e/\\/g;s/\\-/-/g;p}' "$srcdir/docs/libgputopo.3" >block-man
	for block in block*; do
		${CC:-cc} -std=c11 -Wall -Wextra -Werror -I"$srcdir/include" -fsyntax-only -x c "$block"
	done
}

test_the_calls_beside_numa_gpus_compile() {
	# shellcheck disable=SC2016 # Markdown's quotes
	sed -n '/^| numa_gpu /,/^$/p' "$srcdir/docs/moving-over.md" | grep -oP '`\Kgputopo_\w+\(.+?\)(?=`)' | sed 's/$/;/' >calls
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
			grep -qw -- "$word" "$srcdir/docs/commands.md" || fail "commands.md lacks $word"
		done
	done
}

test_every_code_is_documented() {
	find "$srcdir"/{lib,src} -name "*.c" -exec cat {} + | tr '\n' ' ' |
		grep -oP '(WARN|NOTE|\bwarn|report_warning|explain)\(\s*([^,"]*,\s*)?"\K[a-z-]+(?=",)|"\K[a-z-]+(?=",\s*SEVERITY)' | sort -u >codes
	(($(wc -l <codes) > 40))
	while read -r code; do
		grep -q "\`$code\`" "$srcdir/docs/diagnostics.md" || fail "diagnostics.md lacks $code"
	done <codes
}

test_functions_and_links_that_are_named_exist() {
	while read -r name; do
		grep -qrw "$name" "$srcdir"/{include,src/export/prometheus.c} || fail "there is no $name"
	done < <(grep -ohP '\bgputopo_[a-z0-9_]+[a-z0-9]\b' "${pages[@]}" "$srcdir/docs/libgputopo.3" | sort -u)
	for page in "${pages[@]}"; do
		while read -r link; do
			[[ -e $(dirname "$page")/$link ]] || fail "$page links to $link"
		done < <(grep -oP '\]\(\K(?!http)[^)#]+' "$page")
	done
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
	((count > 50))
}

test_the_readme_lists_every_page() {
	for page in "$srcdir"/docs/*.md; do
		grep -q "^| \[.*\](docs/${page##*/})" "$srcdir/README.md" || fail "README.md lacks ${page##*/}"
	done
}

run_tests
