/* SPDX-License-Identifier: Apache-2.0 */
/* Sets, addresses, text, snapshots and roots. */
#include "base/base.h"
#include "files/files.h"
#include "unit.h"

#include <fcntl.h>
#include <gputopo/cpuset.h>
#include <gputopo/libnuma.h>
#include <stdlib.h>
#include <unistd.h>

TEST(lists_come_out_sorted_and_joined)
{
	assert_set(set_of("9,3-5,0,6,4"), "0,3-6,9");
	assert_set(set_of(""), "");
	ck_assert_int_eq(gputopo_set_count(set_of("0-65535")), 65536);
}

TEST(bad_lists_are_refused)
{
	static const char *const bad[] = {
		"3-1", "1,", ",1", "1-", "-1", "1 2", "a", "1--2", "0x1"
	};
	struct gputopo_set *set = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		ck_assert_msg(gputopo_set_parse(bad[i], &set) == -EINVAL, "%s", bad[i]);
	ck_assert_int_eq(gputopo_set_parse("0-65536", &set), -E2BIG);
	ck_assert_int_eq(gputopo_set_from_ids((int[]){ -1 }, 1, &set), -EINVAL);
	ck_assert_int_eq(gputopo_set_from_ids((int[]){ 65536 }, 1, &set), -E2BIG);
	ck_assert_ptr_null(set);
}

TEST(an_unknown_set_holds_nothing)
{
	ck_assert_int_eq(gputopo_set_count(NULL), -ENODATA);
	ck_assert_int_eq(gputopo_set_next(NULL, -1), -1);
	ck_assert_int_eq(gputopo_set_overlap(NULL, set_of("0")), 0);
	ck_assert(!gputopo_set_contains(NULL, 0) && !gputopo_set_includes(set_of("0"), NULL) &&
		  !gputopo_set_text(NULL));
}

TEST(masks)
{
	static const char *const cases[][2] = {
		{ "ff", "0-7" },
		{ "1,00000000", "32" },
		{ "0x1,,0x3", "0-1,64" },
		{ "0x100000000F", "0-3,36" },
		{ "0", "" },
		{ "", NULL },
		{ "0x", NULL },
		{ "1g", NULL },
		{ "1,100000000", NULL },
		{ "10x1", NULL },
	};
	struct arena arena = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct gputopo_set *set = NULL;

		gputopo__set_parse_mask(&arena, cases[i][0], &set);
		assert_set(set, cases[i][1]);
	}
	gputopo__arena_free(&arena);
}

static unsigned long bits_of(struct arena *arena, const struct gputopo_set *set)
{
	return *gputopo__set_to_bits(arena, set, 1);
}

TEST(set_operations_agree_with_bit_operations)
{
	struct arena arena = { 0 };
	unsigned int seed = 1;

	for (int i = 0; i < 2000; i++) {
		unsigned long x = (unsigned long)rand_r(&seed) >> i % 24,
			      y = (unsigned long)rand_r(&seed) >> i % 29;
		const struct gputopo_set *a = gputopo__set_from_bits(&arena, &x, 1),
					 *b = gputopo__set_from_bits(&arena, &y, 1);

		ck_assert(bits_of(&arena, gputopo__set_and(&arena, a, b)) == (x & y) &&
			  bits_of(&arena, gputopo__set_or(&arena, a, b)) == (x | y) &&
			  bits_of(&arena, gputopo__set_minus(&arena, a, b)) == (x & ~y) &&
			  gputopo_set_overlap(a, b) == __builtin_popcountl(x & y) &&
			  gputopo_set_includes(a, b) == !(y & ~x) &&
			  gputopo_set_contains(a, i % 32) == (x >> i % 32 & 1));
	}
	gputopo__arena_free(&arena);
}

TEST(addresses)
{
	static const char *const cases[][2] = {
		{ "00000000:9A:00.0", "0000:9a:00.0" },
		{ "9a:1f.7", "0000:9a:1f.7" },
		{ "10000:e1:00.0", "10000:e1:00.0" },
		{ "ffffffff:ff:00.1", "ffffffff:ff:00.1" },
		{ "100000000:00:00.0", NULL },
		{ "00:20.0", NULL },
		{ "00:00.8", NULL },
		{ "00:00", NULL },
		{ "0:0:0:0.0", NULL },
		{ "00:00.0 ", NULL },
		{ "", NULL },
	};
	char spelled[ADDRESS_TEXT_SIZE];
	pci_address address;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ck_assert_msg(gputopo__address_parse(cases[i][0], &address) ==
				      (cases[i][1] != NULL),
			      "%s", cases[i][0]);
		gputopo__address_format(address, spelled);
		ck_assert(!cases[i][1] || strcmp(spelled, cases[i][1]) == 0);
	}
}

TEST(texts)
{
	struct arena arena = { 0 };

	ck_assert_str_eq(gputopo__field(&arena, "cpu family\t: 6\ncpu\t\t: POWER9: x \r\n", "cpu"),
			 "POWER9: x");
	ck_assert_ptr_null(gputopo__field(&arena, "cpu MHz: 1", "cpu"));
	ck_assert_int_eq(gputopo__parse_thousandths("2.5 GT/s"), 2500);
	ck_assert_int_eq(gputopo__parse_thousandths("63.015385"), 63015);
	ck_assert_int_eq(gputopo__parse_int("2147483648"), -ENODATA);
	ck_assert_int_eq(gputopo__parse_int(" 1"), -ENODATA);
	ck_assert_str_eq(gputopo__printable(&arena, "é€😀"), "é€😀");
	ck_assert_str_eq(
		gputopo__printable(&arena,
				   "\t|\x7f|\xc2\x9b|\xc0\xaf|\xed\xa0\x80|\xef\xbf\xbf|\xe2\x82"),
		"?|?|?\?|?\?|?\?\?|?\?\?|?\?");
	gputopo__arena_free(&arena);
}

TEST(snapshots)
{
	struct gputopo_snapshot *snapshot;

	ck_assert_int_eq(gputopo_snapshot_new(&snapshot), 0);
	ck_assert_int_eq(gputopo_snapshot_add(snapshot, "/a//./b", GPUTOPO_ENTRY_FILE, "old", 3),
			 0);
	ck_assert_int_eq(gputopo_snapshot_add(snapshot, "a/b", GPUTOPO_ENTRY_FILE, "new", 3), 0);
	ck_assert(gputopo_snapshot_at(snapshot, 1) && !gputopo_snapshot_at(snapshot, 2));
	ck_assert_int_eq(gputopo_snapshot_at(snapshot, 0)->kind, GPUTOPO_ENTRY_DIRECTORY);
	ck_assert_str_eq(gputopo_snapshot_find(snapshot, "a/b")->data, "new");
	ck_assert_int_eq(gputopo_snapshot_add(snapshot, "a/../c", GPUTOPO_ENTRY_FILE, "", 0),
			 -EINVAL);
	ck_assert_int_eq(gputopo_snapshot_add(snapshot, "a/b/c", GPUTOPO_ENTRY_FILE, "", 0),
			 -ENOTDIR);
	ck_assert_int_eq(gputopo_snapshot_add(snapshot, "a", GPUTOPO_ENTRY_LINK, "/", 1), -ENOTDIR);
	ck_assert_ptr_null(gputopo_snapshot_find(snapshot, "c"));
	gputopo_snapshot_free(snapshot);
}

TEST(a_snapshot_finds_all_entries_after_it_has_grown)
{
	struct gputopo_snapshot *snapshot;
	char path[32];

	ck_assert_int_eq(gputopo_snapshot_new(&snapshot), 0);
	ck_assert_ptr_null(gputopo_snapshot_find(snapshot, "cpu0"));
	for (int cpu = 0; cpu < 3000; cpu++) {
		size_t size = (size_t)snprintf(path, sizeof(path), "cpu%d/online", cpu);

		ck_assert_int_eq(
			gputopo_snapshot_add(snapshot, path, GPUTOPO_ENTRY_FILE, path, size), 0);
	}
	for (int cpu = 0; cpu < 3000; cpu++) {
		snprintf(path, sizeof(path), "cpu%d/online", cpu);
		ck_assert_str_eq(gputopo_snapshot_find(snapshot, path)->data, path);
	}
	ck_assert_ptr_null(gputopo_snapshot_find(snapshot, "cpu1/onlin"));
	gputopo_snapshot_free(snapshot);
}

/* Turn 1 is a kernel without openat2. */
TEST_LOOP(links_resolve_as_if_the_folder_were_the_root, 2)
{
	const char *folder = use_machine("host cores=1");
	struct arena arena = { 0 };
	struct root root = { .arena = &arena,
			     .folder = open(folder, O_PATH | O_CLOEXEC),
			     .top = "",
			     .resolves_links = _i };
	struct bytes content = { 0 };

	put_file(folder, "etc/passwd", "inside");
	put_link(folder, "a/absolute", "/etc");
	put_link(folder, "a/climbing", "../../../../../.././etc/");
	put_link(folder, "a/loop", "loop");
	ck_assert_int_eq(gputopo__root_read(&root, "/a/absolute/passwd", 99, &content), 0);
	ck_assert_str_eq(content.data, "inside\n");
	ck_assert_int_eq(gputopo__root_read(&root, "/a/climbing/../a/absolute/passwd", 3, &content),
			 0);
	ck_assert_str_eq(content.data, "ins");
	ck_assert_int_eq(gputopo__root_read(&root, "/a/absolute/group", 99, &content), -ENOENT);
	ck_assert_int_eq(gputopo__root_read(&root, "/a/loop", 99, &content), -ELOOP);
	free(content.data);
	gputopo__root_close(&root);
	gputopo__arena_free(&arena);
}

typedef int set_operation(const struct gputopo_set *a, const struct gputopo_set *b,
			  struct gputopo_set **result);

static void assert_result(set_operation *operation, const char *expected)
{
	struct gputopo_set *result;

	ck_assert_int_eq(operation(set_of("0-7"), set_of("4-11"), &result), 0);
	assert_set(result, expected);
	gputopo_set_free(result);
	ck_assert_int_eq(operation(set_of("0-7"), NULL, &result), -ENODATA);
}

TEST(sets_combine)
{
	assert_result(gputopo_set_and, "4-7");
	assert_result(gputopo_set_or, "0-11");
	assert_result(gputopo_set_minus, "0-3");
}

TEST(lists_may_have_spaces_and_strides)
{
	static const char *const wrong[] = { "0 1", "0-7:", "0-7:0", "3:2", " ", "0, ", "0 - 3" };
	struct gputopo_set *set;

	assert_set(set_of(" 0-7, 32-39\n"), "0-7,32-39");
	assert_set(set_of("0-7:3,9-10:1"), "0,3,6,9-10");
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		ck_assert_msg(gputopo_set_parse(wrong[i], &set) == -EINVAL, "%s", wrong[i]);
}

TEST(sets_convert_to_masks_and_back)
{
	unsigned long words[2] = { ~0UL, ~0UL };
	struct bitmask nodes = { .size = BITS_PER_WORD + 2, .maskp = words };
	struct gputopo_set *back;
	cpu_set_t mask;

	memset(&mask, 0xff, sizeof(mask));
	ck_assert_int_eq(gputopo_set_to_cpu_set(set_of("1,64,1023"), sizeof(mask), &mask), 0);
	ck_assert(CPU_COUNT(&mask) == 3 && CPU_ISSET(64, &mask) && CPU_ISSET(1023, &mask));
	ck_assert_int_eq(gputopo_set_to_cpu_set(set_of("1024"), sizeof(mask), &mask), -ERANGE);
	ck_assert_int_eq(gputopo_set_to_cpu_set(NULL, sizeof(mask), &mask), -ENODATA);
	ck_assert_int_eq(gputopo_set_from_cpu_set(sizeof(mask), &mask, &back), 0);
	assert_set(back, "1,64,1023");
	gputopo_set_free(back);

	ck_assert_int_eq(gputopo_set_to_bitmask(set_of("0,65"), &nodes), 0);
	ck_assert(words[0] == 1 && words[1] == 2);
	ck_assert_int_eq(gputopo_set_to_bitmask(set_of("66"), &nodes), -ERANGE);
	ck_assert_int_eq(gputopo_set_from_bitmask(&nodes, &back), 0);
	assert_set(back, "0,65");
	gputopo_set_free(back);
}
