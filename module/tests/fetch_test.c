// SPDX-License-Identifier: GPL-2.0
/* Fetch programs and the reading of memory.  selftests/unit/vars.c adds random programs. */
#include <kunit/test.h>
#include <linux/mman.h>
#include <linux/shmem_fs.h>

#include "lib/fetch.c"
#include "lib/user_memory.c"
#include "suites.h"

#define INSN(name, argument, immediate) \
	{ .op = PROBESTAT_FETCH_##name, .arg = (argument), .imm = (immediate) }
#define OP(name) INSN(name, 0, 0)
#define PUSH(value) INSN(CONST, 0, value)
#define PROGRAM(...)                                                                     \
	(&(const struct ps_program){ (const struct probestat_fetch[]){ __VA_ARGS__ },    \
				     sizeof((struct probestat_fetch[]){ __VA_ARGS__ }) / \
					     sizeof(struct probestat_fetch) })

#define NR_COUNTERS 2
#define TEXT 2

/* Two numbers, then a string. */
static const struct ps_layout layout = {
	.nr_vars = 3,
	.nr_words = 4,
	.word = { 0, 1, 2 },
	.string_size = { [TEXT] = 16 },
};

struct fixture {
	struct ps_fetch_state state;
	struct pt_regs regs;
	u64 words[4];
};

static int set_up(struct kunit *test)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);

	if (!fixture)
		return -ENOMEM;
	fixture->state.regs = &fixture->regs;
	fixture->state.layout = &layout;
	fixture->state.words = fixture->words;
	test->priv = fixture;
	return 0;
}

/* As a filter, or else as a program that sets variables. */
static int check_program(const struct ps_program *program)
{
	return ps_fetch_check(program, &layout, NR_COUNTERS, true) ?
		       ps_fetch_check(program, &layout, NR_COUNTERS, false) :
		       0;
}

static bool run_program(struct kunit *test, const struct ps_program *program)
{
	struct fixture *fixture = test->priv;

	KUNIT_ASSERT_EQ(test, check_program(program), 0);
	memset(fixture->words, 0, sizeof(fixture->words));
	fixture->state.valid = 0;
	return ps_fetch_run(program, &fixture->state);
}

static void expect_value(struct kunit *test, int line, u64 expected,
			 const struct ps_program *program)
{
	struct fixture *fixture = test->priv;

	run_program(test, program);
	KUNIT_EXPECT_TRUE_MSG(test, fixture->state.valid & 1, "line %d", line);
	KUNIT_EXPECT_EQ_MSG(test, fixture->words[0], expected, "line %d", line);
}

static void expect_null(struct kunit *test, int line, const struct ps_program *program)
{
	struct fixture *fixture = test->priv;

	run_program(test, program);
	KUNIT_EXPECT_EQ_MSG(test, fixture->state.valid, 0, "line %d", line);
}

static void expect_invalid(struct kunit *test, int line, const struct ps_program *program)
{
	KUNIT_EXPECT_EQ_MSG(test, check_program(program), -EINVAL, "line %d", line);
}

#define EXPECT_VALUE(expected, ...) \
	expect_value(test, __LINE__, expected, PROGRAM(__VA_ARGS__, OP(STORE)))
#define EXPECT_NULL(...) expect_null(test, __LINE__, PROGRAM(__VA_ARGS__, OP(STORE)))
#define EXPECT_INVALID(...) expect_invalid(test, __LINE__, PROGRAM(__VA_ARGS__))

static void fetch_refuses_bad_stacks(struct kunit *test)
{
	EXPECT_INVALID(OP(STORE));
	EXPECT_INVALID(PUSH(1));
	EXPECT_INVALID(PUSH(1), OP(DROP));
	EXPECT_INVALID(PUSH(1), OP(ADD), OP(STORE));
	EXPECT_INVALID(PUSH(1), PUSH(2), OP(STORE), OP(STORE));
	EXPECT_INVALID(PUSH(1), PUSH(2), OP(ROT), OP(DROP), OP(STORE));
	EXPECT_INVALID(PUSH(1), INSN(PICK, 1, 0), OP(DROP), OP(STORE));
}

static void fetch_refuses_bad_operands(struct kunit *test)
{
	EXPECT_INVALID({ .op = PROBESTAT_NR_FETCH_OPS });
	EXPECT_INVALID({ .op = PROBESTAT_FETCH_CONST, .reserved = 1 }, OP(STORE));
	EXPECT_INVALID(INSN(CONST, 1, 0), OP(STORE));
	EXPECT_INVALID(INSN(REG, 0, 1), OP(STORE));
	EXPECT_INVALID(INSN(REG, 32, 0), OP(STORE));
	EXPECT_INVALID(INSN(COUNTER, NR_COUNTERS, 0), OP(KEEP));
	EXPECT_INVALID(PUSH(0), INSN(LOAD, 0, 0), OP(STORE));
	EXPECT_INVALID(PUSH(0), INSN(LOAD, 9, 0), OP(STORE));
	EXPECT_INVALID(PUSH(0), INSN(SEXT, 0, 0), OP(STORE));
	EXPECT_INVALID(PUSH(0), INSN(ZEXT, 65, 0), OP(STORE));
}

static void fetch_refuses_bad_variables(struct kunit *test)
{
	EXPECT_INVALID(PUSH(0), INSN(STORE, 3, 0));
	EXPECT_INVALID(PUSH(0), INSN(STORE, TEXT, 0));
	EXPECT_INVALID(PUSH(0), INSN(STRING, 0, 0));
	EXPECT_INVALID(PUSH(0), INSN(STRING, TEXT, 17));
	EXPECT_INVALID(INSN(VAR, TEXT, 0), OP(STORE));
	EXPECT_INVALID(INSN(VALID, 3, 0), OP(STORE));
	EXPECT_INVALID(INSN(WORD, 0, 1), OP(STORE));
	EXPECT_INVALID(INSN(WORD, TEXT, 2), OP(STORE));
}

static void filters_cannot_read_the_target(struct kunit *test)
{
	EXPECT_INVALID(OP(REG), OP(KEEP));
	EXPECT_INVALID(OP(IP), OP(KEEP));
	EXPECT_INVALID(OP(TLS), OP(KEEP));
	EXPECT_INVALID(PUSH(0), INSN(LOAD, 8, 0), OP(KEEP));
	EXPECT_INVALID(PUSH(0), INSN(STRING, TEXT, 0), PUSH(1), OP(KEEP));
}

static void only_filters_use_keep_and_counter(struct kunit *test)
{
	const struct ps_program *keeps = PROGRAM(PUSH(1), OP(KEEP));
	const struct ps_program *counts = PROGRAM(OP(COUNTER), OP(STORE));

	KUNIT_EXPECT_EQ(test, ps_fetch_check(keeps, &layout, NR_COUNTERS, false), -EINVAL);
	KUNIT_EXPECT_EQ(test, ps_fetch_check(counts, &layout, NR_COUNTERS, false), -EINVAL);
}

/* Checks @pushes constants that are summed, with @padding more instructions. */
static int check_sum(struct kunit *test, u32 pushes, u32 padding)
{
	u32 count = 2 * pushes + padding, i;
	struct probestat_fetch *code = kunit_kcalloc(test, count, sizeof(*code), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, code);
	for (i = pushes; i < count - 1; i++)
		code[i].op = i < pushes + padding ? PROBESTAT_FETCH_LOG2 : PROBESTAT_FETCH_ADD;
	code[i].op = PROBESTAT_FETCH_STORE;
	return ps_fetch_check(&(struct ps_program){ code, count }, &layout, 0, false);
}

static void fetch_has_exact_limits(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, check_sum(test, PROBESTAT_MAX_FETCH_STACK, 0), 0);
	KUNIT_EXPECT_EQ(test, check_sum(test, PROBESTAT_MAX_FETCH_STACK + 1, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, check_sum(test, 1, PROBESTAT_MAX_FETCH - 2), 0);
	KUNIT_EXPECT_EQ(test, check_sum(test, 1, PROBESTAT_MAX_FETCH - 1), -EINVAL);
}

static void fetch_divides(struct kunit *test)
{
	EXPECT_VALUE(-3, PUSH(-7), PUSH(2), OP(DIV));
	EXPECT_VALUE(S64_MIN, PUSH(S64_MIN), PUSH(-1), OP(DIV));
	EXPECT_VALUE(5, PUSH(-1), PUSH(10), OP(MOD));
	EXPECT_NULL(PUSH(1), PUSH(0), OP(DIV));
	EXPECT_NULL(PUSH(1), PUSH(0), OP(MOD));
}

static void fetch_shifts_and_extends(struct kunit *test)
{
	EXPECT_VALUE(0, PUSH(1), PUSH(64), OP(SHL));
	EXPECT_VALUE(1, PUSH(-1), PUSH(63), OP(SHR));
	EXPECT_VALUE(-1, PUSH(-8), PUSH(1000), OP(SAR));
	EXPECT_VALUE(-4, PUSH(0xfc), INSN(SEXT, 3, 0));
	EXPECT_VALUE(-1, PUSH(-1), INSN(ZEXT, 64, 0));
	EXPECT_VALUE(4096, PUSH(8191), OP(LOG2));
	EXPECT_VALUE(0, PUSH(0), OP(LOG2));
}

static void fetch_orders_operands(struct kunit *test)
{
	EXPECT_VALUE(1, PUSH(-1), PUSH(0), OP(LT));
	EXPECT_VALUE(0, PUSH(-1), PUSH(0), OP(LTU));
	EXPECT_VALUE(3, PUSH(2), PUSH(5), OP(SWAP), OP(SUB));
	EXPECT_VALUE(-6, PUSH(2), PUSH(5), INSN(PICK, 1, 0), OP(SUB), OP(MUL), PUSH(-1), OP(MUL));
	EXPECT_VALUE(109, PUSH(1), PUSH(10), PUSH(100), OP(ROT), OP(SUB), OP(SUB));
}

static void fetch_reads_kernel_memory(struct kunit *test)
{
	static const char bytes[] = "\x01\x02\x03\x04 and a long tail";
	struct fixture *fixture = test->priv;
	u64 address = (unsigned long)bytes;

	EXPECT_VALUE(0x040302, PUSH(address), INSN(LOAD, 3, 1));
	EXPECT_NULL(PUSH(0), INSN(LOAD, 8, 16));

	instruction_pointer_set(&fixture->regs, address + 100);
	run_program(test, PROGRAM(INSN(IP, 0, -95), INSN(STRING, TEXT, 3)));
	KUNIT_EXPECT_STREQ(test, (char *)&fixture->words[TEXT], "and");
}

static void fetch_confines_a_failure(struct kunit *test)
{
	EXPECT_VALUE(7, INSN(VAR, 1, 0), PUSH(1), OP(ADD), INSN(STORE, 1, 0), PUSH(7));
	EXPECT_VALUE(0, INSN(VALID, 1, 0));
	EXPECT_VALUE(0, INSN(WORD, TEXT, 1));
	EXPECT_VALUE(9, PUSH(9), INSN(STORE, 1, 0), INSN(VAR, 1, 0));
}

static void fetch_filters(struct kunit *test)
{
	const struct ps_program *slow = PROGRAM(PUSH(10), INSN(COUNTER, 1, 0), OP(LTU), OP(KEEP));
	struct fixture *fixture = test->priv;
	u64 counters[NR_COUNTERS] = { 50, 10 };

	KUNIT_EXPECT_FALSE(test, run_program(test, slow));
	fixture->state.counters = counters;
	KUNIT_EXPECT_FALSE(test, run_program(test, slow));
	counters[1]++;
	KUNIT_EXPECT_TRUE(test, run_program(test, slow));
}

static unsigned long map_pages(struct kunit *test, struct file *file, unsigned long protection)
{
	unsigned long address = kunit_vm_mmap(test, file, 0, 2 * PAGE_SIZE, protection,
					      MAP_PRIVATE | (file ? 0 : MAP_ANONYMOUS), 0);

	KUNIT_ASSERT_TRUE(test, address && !IS_ERR_VALUE(address));
	return address;
}

static void memory_stops_a_string_at_its_end(struct kunit *test)
{
	unsigned long end = map_pages(test, NULL, PROT_READ | PROT_WRITE) + PAGE_SIZE;
	char text[8];

	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)(end - 6), "ab\0cde", 6), 0);
	memset(text, 'x', sizeof(text));
	KUNIT_EXPECT_TRUE(test, ps_memory_read_string(PS_MEMORY_USER_NO_FAULT, text, end - 6, 8));
	KUNIT_EXPECT_MEMEQ(test, text, "ab\0\0\0\0\0", 8);

	/* This one runs into a page that is not there yet. */
	KUNIT_EXPECT_FALSE(test, ps_memory_read_string(PS_MEMORY_USER_NO_FAULT, text, end - 3, 8));
	KUNIT_EXPECT_TRUE(test, ps_memory_read_string(PS_MEMORY_USER, text, end - 3, 8));
	KUNIT_EXPECT_STREQ(test, text, "cde");
}

static void memory_reads_a_file_and_maps_nothing(struct kunit *test)
{
	struct file *file = shmem_file_setup("probestat", 0, VM_NORESERVE);
	unsigned long clean, written, closed;
	loff_t position = PAGE_SIZE;
	char text[16];

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, file);
	KUNIT_EXPECT_EQ(test, kernel_write(file, "file", 4, &position), 4);
	clean = map_pages(test, file, PROT_READ) + PAGE_SIZE;
	closed = map_pages(test, file, PROT_NONE) + PAGE_SIZE;
	written = map_pages(test, file, PROT_READ | PROT_WRITE) + PAGE_SIZE;
	fput(file);

	KUNIT_EXPECT_TRUE(test, ps_memory_read_string(PS_MEMORY_USER_NO_FAULT, text, clean, 16));
	KUNIT_EXPECT_STREQ(test, text, "file");
	KUNIT_EXPECT_NE(test, copy_from_user_nofault(text, (void __user *)clean, 1), 0);
	KUNIT_EXPECT_FALSE(test, ps_memory_read(PS_MEMORY_USER_NO_FAULT, text, closed, 1));

	/* Once a mapping has a private page, any other could be one that is swapped out. */
	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)(written - 1), "x", 1), 0);
	KUNIT_EXPECT_FALSE(test, ps_memory_read(PS_MEMORY_USER_NO_FAULT, text, written, 1));
}

static bool can_stall_on(struct kunit *test, const char *filesystem_name)
{
	struct {
		struct file_system_type type;
		struct super_block super_block;
		struct inode inode;
		struct dentry dentry;
		struct file file;
	} *fake = kunit_kzalloc(test, sizeof(*fake), GFP_KERNEL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, fake);
	fake->type.name = filesystem_name;
	fake->super_block.s_type = &fake->type;
	fake->inode.i_sb = &fake->super_block;
	fake->dentry.d_inode = &fake->inode;
	((struct path *)&fake->file.f_path)->dentry = &fake->dentry;
	return ps_file_can_stall(&fake->file);
}

static void both_fuse_types_can_stall(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, can_stall_on(test, "fuse"));
	KUNIT_EXPECT_TRUE(test, can_stall_on(test, "fuseblk"));
	KUNIT_EXPECT_FALSE(test, can_stall_on(test, "ext4"));
}

static struct kunit_case fetch_cases[] = {
	KUNIT_CASE(fetch_refuses_bad_stacks),
	KUNIT_CASE(fetch_refuses_bad_operands),
	KUNIT_CASE(fetch_refuses_bad_variables),
	KUNIT_CASE(filters_cannot_read_the_target),
	KUNIT_CASE(only_filters_use_keep_and_counter),
	KUNIT_CASE(fetch_has_exact_limits),
	KUNIT_CASE(fetch_divides),
	KUNIT_CASE(fetch_shifts_and_extends),
	KUNIT_CASE(fetch_orders_operands),
	KUNIT_CASE(fetch_reads_kernel_memory),
	KUNIT_CASE(fetch_confines_a_failure),
	KUNIT_CASE(fetch_filters),
	KUNIT_CASE(memory_stops_a_string_at_its_end),
	KUNIT_CASE(memory_reads_a_file_and_maps_nothing),
	KUNIT_CASE(both_fuse_types_can_stall),
	{},
};

struct kunit_suite ps_fetch_suite = {
	.name = "probestat-fetch",
	.init = set_up,
	.test_cases = fetch_cases,
};
