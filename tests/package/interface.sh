#!/bin/bash
# What others build on: exported symbols, headers, the JSON schema, completions.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

declared() {
	cat "$srcdir"/include/gputopo/*.h | tr '\n' ' ' | grep -oP 'GPUTOPO_API [^;(#]*?\Kgputopo_\w+(?=\()' | sort
}

test_the_library_exports_what_the_headers_declare() {
	[[ -e $builddir/lib/.libs/libgputopo.so ]] || skip "the shared library is not built"
	(($(declared | wc -l) > 100))
	(($(declared | wc -l) <= 290)) || fail "there are more than 290 functions"
	same <(declared) <(nm -D --defined-only "$builddir/lib/.libs/libgputopo.so" | awk '$2 != "A" { print $3 }' | sed -E 's/@@GPUTOPO_[0-9.]+$//; t; s/$/ has no version/' | sort)
}

test_the_static_library_keeps_to_its_prefix() {
	[[ -e $builddir/lib/.libs/libgputopo.a ]] || skip "the static library is not built"
	is_empty "$(nm -g --defined-only "$builddir/lib/.libs/libgputopo.a" | awk 'NF == 3 && $3 !~ /^(gputopo_|__odr_asan)/ { print $3 }')"
}

test_the_library_never_prints_exits_forks_or_sets_variables() {
	[[ -e $builddir/lib/.libs/libgputopo.a ]] || skip "the static library is not built"
	is_empty "$(nm -u "$builddir/lib/.libs/libgputopo.a" | grep -wE 'stdout|stderr|printf|puts|perror|_?exit|abort|fork|system|popen|(set|put|unset)env' || true)"
}

test_includes_point_one_way() {
	local source='base|files|model|derive|cuda|source' layer
	local -A may_include=([base]=base [files]='base|files' [model]='base|model' [derive]='base|model|derive'
		[cuda]='base|model|cuda' [source]=$source [load]="$source|load"
		[options]='base|files|options' [job]='base|files|model|options|job' [plan]='base|model|derive|options|job|plan'
		[bind]='base|model|derive|bind' [self]="$source|load|options|job|plan|bind|self")
	for layer in "$srcdir"/lib/*/; do
		layer=$(basename "$layer")
		[[ -v may_include[$layer] ]] || fail "lib/$layer has no rule"
		is_empty "$(grep -r '#include "' "$srcdir/lib/$layer" --include='*.[ch]' | grep -vE "\"((${may_include[$layer]})/|common\.h)" || true)"
	done
	is_empty "$(grep -r '#include "' "$srcdir/common" --include='*.[ch]' | grep -v '"common\.h"' || true)"
	is_empty "$(grep -rE 'gputopo__' "$srcdir"/{include,examples} --include='*.[ch]' || true)"
}

# They are compiled without lib/ in their path, so only a relative one could lead there.
test_the_front_ends_use_only_public_headers_and_common() {
	local files
	mapfile -t files < <(find "$srcdir" -regextype posix-extended -regex "$srcdir/(oci|slurm|src)/.*\.[ch]")
	is_empty "$(grep -E '#include ".*\.\./' "${files[@]}" || true)"
	is_empty "$(grep -ohE 'gputopo__\w+' "${files[@]}" | grep -vxFf <(grep -oE 'gputopo__\w+' "$srcdir/common/common.h") || true)"
}

test_a_folders_files_share_one_private_header() {
	local headers
	headers=$(cd "$srcdir" && find . -regextype posix-extended -regex './(common|lib|oci|slurm|src)/.*\.h')
	(($(wc -l <<<"$headers") <= 40)) || fail "there are more than 40 private headers"
	# A driver's declarations are apart, since the tests compile them beside NVIDIA's own.
	is_empty "$(grep -v 'abi\.h$' <<<"$headers" | xargs dirname | sort | uniq -d)"
}

# circles: reads the output of "nm -A", and prints the files that call each other in a circle.
circles() {
	awk '{ file = $1; sub(/:[0-9a-f]*$/, "", file) }
		$2 == "U" { uses[file, $3] } $2 ~ /^[TDRB]$/ { home[$3] = file }
		END { for (use in uses) { split(use, pair, SUBSEP); if (pair[2] in home) print pair[1], home[pair[2]] } }' >calls
	(($(wc -l <calls) > 50)) || echo "too few calls were found"
	{ tsort calls >order; } 2>&1 || true
}

test_no_files_call_each_other_in_a_circle() {
	[[ -e $builddir/lib/.libs/libgputopo.a ]] || skip "the static library is not built"
	is_empty "$(nm -A "$builddir/lib/.libs/libgputopo.a" | circles)"
	is_empty "$(find "$srcdir/src" -name '*.c' -printf '%P\n' | sed -E "s|[^/]*\$|gputopo-&|; s|^|$builddir/src/|" | sed 's/\.c$/.o/' | xargs nm -A | circles)"
}

test_only_one_file_of_the_library_reads_the_environment() {
	is "$(cd "$srcdir" && grep -rlE 'getenv\(.+\)|[^`"]\benviron\b' lib --include='*.c')" lib/base/environment.c
}

test_each_header_compiles_alone_as_c_and_as_cxx() {
	need "${CXX:-c++}"
	local flags
	read -ra flags <<<"-Wall -Wextra -Werror -pedantic -fsyntax-only -I$srcdir/include ${HWLOC_CFLAGS:-}"
	for header in "$srcdir"/include/{*.h,gputopo/*.h}; do
		printf '#include "%s"\nint anything;\n' "$header" >use.c
		${CC:-cc} -std=c11 "${flags[@]}" use.c
		${CXX:-c++} -std=c++11 "${flags[@]}" -x c++ use.c
	done
	printf '#include <gputopo/arch.h>\nstatic_assert(GPUTOPO_ARCH_TRAIT(80, CORES_PER_SM) == 64, "");\n' >use.cc
	${CXX:-c++} -std=c++11 "${flags[@]}" use.cc
}

test_every_commands_json_fits_the_schema() {
	/usr/bin/python3 -c 'import jsonschema' 2>/dev/null || not_installed python3-jsonschema
	local words seen=
	machine "host sockets=1 cores=2" "gpu at=1a switch=16 nvlinks=1b*2 migs=1 width=8 memory-node=1" "gpu at=1b switch=16" "nic at=1c switch=16" "node id=1 memory=1"
	mkdir -p m/proc/9000000
	echo "Cpus_allowed_list: 0" >m/proc/9000000/status
	echo '<system><cpu numaid="-1"><pci busid="01:00.0" class="0x030200"/><pci busid="02:00.0" class="0x020700"/></cpu></system>' >bare.xml
	for command in "show --cuda --nvml --explain" "show --hwloc --from $srcdir/tests/data/capture-format-1.tar.gz" "show --from sample:grace" {show,plan,matrix,tree}" --from bare.xml" \
		"get nics" "get memory_node.size 1" "plan --ranks 3 --set-env omp" "run --dry-run" where matrix "pick 1" "tree --ranks 2" doctor "ps --pid 9000000 --gpu 0" "bench --time 1" \
		"capture c.tar.gz" "diff sample:server" "export gres" "cuda --peers --attributes" arch; do
		read -ra words <<<"$command"
		may_exit "1 3" gputopo "${words[@]}" --json 2>/dev/null | /usr/bin/python3 "$srcdir/tests/package/validate.py" "$srcdir/data/schema.json" "${words[0]/run/plan}"
		seen+=${words[0]}$'\n'
	done
	may_exit 1 gputopo diff sample:{server,grace} absent --json 2>/dev/null | /usr/bin/python3 "$srcdir/tests/package/validate.py" "$srcdir/data/schema.json" fleet
	same <(sort -u <<<"${seen%?}") <(gputopo --help | awk '/^  [a-z]/ { print $1 }' | sort)
}

completions() {
	COMP_WORDS=(gputopo "$@") COMP_CWORD=$#
	_gputopo gputopo
	echo "${COMPREPLY[*]}"
}

test_bash_completion() {
	# shellcheck source=data/completion/gputopo
	. "$srcdir/data/completion/gputopo"
	is "$(completions p)" "plan pick ps"
	is "$(completions --ex)" --explain
	is "$(completions run --ra)" "--rank --ranks"
	is "$(completions plan --scope '')" "exclusive l3 node socket gpu given"
	is "$(completions get caches)" "caches.l1d caches.l2 caches.l3"
	is "$(completions export g)" gres
	is_empty "$(completions run -- ls --r)"
}

# zsh_specs WORDS...: what the completion hands to zsh's own functions.
zsh_specs() {
	# shellcheck disable=SC2016 # for zsh
	zsh -fc '_describe() print -l ${(P)2}; _arguments() print -l -- $@; fpath=($1); shift; autoload _gputopo; words=(gputopo "$@"); CURRENT=$#words; _gputopo' - "$srcdir/data/completion" "$@"
}

test_zsh_completion() {
	need zsh
	has "$(zsh_specs '')" "pick:Print the K"
	has "$(zsh_specs plan --)" "--scope=:choice:(exclusive l3 node socket gpu given)"
	has "$(zsh_specs plan --)" $'\n--no-smt\n'
	has "$(zsh_specs get '')" " cuda_cores "
	has "$(zsh_specs export '')" "1:format:(nccl gres"
}

run_tests
