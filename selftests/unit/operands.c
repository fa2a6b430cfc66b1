// SPDX-License-Identifier: GPL-2.0
/* DWARF's operations and the arguments of markers, compiled and run as the module runs them. */
#include <dwarf.h>

#include "fetch-host.h"
#include "tap.h"
#include "host/variables/marker.h"
#include "host/variables/operation.h"

/* Register n holds 0x100 * n + 0x10, and each byte of memory the low bits of its address. */
static u64 regs[HOST_REGISTERS];
static struct binary binary;
static struct vars_site site = { .binary = &binary };
static struct compiler compiler = { .site = &site };

static void use_machine(u32 machine, u32 address_size)
{
	binary.address_size = address_size;
	compiler.arch = arch_find(machine);
}

/* @expected is the value in hex, or "null". */
static void check_result(const char *expected, const char *name)
{
	struct ps_layout layout = host_layout(&(struct probestat_probe){ .nr_vars = 1 });
	struct ps_program program;
	char got[32] = "null";
	u64 value;
	struct ps_fetch_state state = { (void *)regs, PS_MEMORY_USER, &layout, &value, 0, NULL };

	emit_arg(&compiler.code, STORE, 0);
	program = (struct ps_program){ compiler.code.insns.items, compiler.code.insns.nr };
	if (!compiler.absent && ps_fetch_check(&program, &layout, 0, false))
		strcpy(got, "refused");
	else if (!compiler.absent && ps_fetch_run(&program, &state) && state.valid)
		snprintf(got, sizeof(got), "%llx", value);
	is_str(got, expected, "%s", name);
	compiler_reset(&compiler);
}

static void check_operations(const char *expected, const char *name, Dwarf_Op *ops)
{
	struct location location = { .ops = ops };

	while (ops[location.nr].atom)
		location.nr++;
	emit_operations(&compiler, &location, ops, location.nr);
	emit_extend(&compiler.code, 8 * binary.address_size, false);
	check_result(expected, name);
}

#define OP(name) ((Dwarf_Op){ .atom = DW_OP_##name })
#define WITH(name, operand) ((Dwarf_Op){ .atom = DW_OP_##name, .number = (operand) })
#define N(value) WITH(consts, value)
#define EVALUATE(expected, name, ...) \
	check_operations(expected, name, (Dwarf_Op[]){ __VA_ARGS__, {} })

static void test_operations(void)
{
	use_machine(EM_X86_64, 8);
	EVALUATE("1f1e1d1c1b1a1918", "deref", WITH(breg1, 8), OP(deref));
	EVALUATE("1413", "deref_size", WITH(bregx, 1), WITH(plus_uconst, 3), WITH(deref_size, 2));
	EVALUATE("7", "neg", N(-7), OP(neg));
	EVALUATE("6", "not", N(-7), OP(not));
	EVALUATE("c", "abs", N(-7), OP(abs), N(5), OP(abs), OP(plus));
	EVALUATE("31", "dup", N(7), OP(dup), OP(mul));
	EVALUATE("2", "over", N(1), N(3), OP(over), OP(minus));
	EVALUATE("1", "pick", N(1), N(2), N(3), WITH(pick, 2));
	EVALUATE("1", "drop", N(1), N(2), OP(drop));
	EVALUATE("2", "swap", N(1), N(3), OP(swap), OP(minus));
	EVALUATE("4", "rot", N(5), N(1), N(9), OP(rot), OP(minus));
	EVALUATE("3", "div is signed", N(-6), N(-2), OP(div));
	EVALUATE("1", "so is gt", N(1), N(-1), OP(gt));
	EVALUATE("1", "le", N(2), N(2), OP(le));
	EVALUATE("0", "ne", N(2), OP(lit2), OP(ne));
	EVALUATE("null", "a division by zero", N(1), N(0), OP(div));
	EVALUATE("null", "too few operands", N(1), OP(plus));
	EVALUATE("null", "nothing left", N(1), OP(drop));
	EVALUATE("null", "a branch", N(1), N(1), OP(bra));
	EVALUATE("null", "a vector register", OP(breg17));
	EVALUATE("null", "a parameter of the caller's", OP(GNU_parameter_ref));

	use_machine(EM_ARM, 4);
	EVALUATE("1", "32 bits have their own sign", WITH(const4u, 0xffffffff), N(0), OP(lt));
	EVALUATE("f", "and nothing above them", N(-1), N(28), OP(shr));
}

static void argument(const char *text, const char *expected)
{
	struct marker_type type;

	site.marker_args = text;
	marker_emit_argument(&compiler, 1, &type);
	check_result(expected, text);
}

static void test_markers(void)
{
	use_machine(EM_X86_64, 8);
	argument("-4@%r9d", "910");
	argument("1@%bh", "3");
	argument("8@$-1", "ffffffffffffffff");
	argument("2@-2(%rdx)", "f0e");
	argument("1@1(%rdx,%rax,4)", "51");
	argument("%rdx", "110");
	argument("8f@%xmm0", "null");
	argument("3@%rdx", "null");

	use_machine(EM_AARCH64, 8);
	argument("-4@w2", "210");
	argument("8@xzr", "0");
	argument("4@7", "7");
	argument("2@[x1, 4] 8@x0", "1514");
	argument("1@[x1, x0, lsl 2]", "50");
	argument("8@[x1", "null");

	use_machine(EM_ARM, 4);
	argument("4@ip", "c10");
	argument("4@#7", "7");
	argument("2@[r1, #-2]", "f0e");
	argument("8@r2", "null");
}

int main(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(regs); i++)
		regs[i] = 0x100 * i + 0x10;
	for (size_t i = 0; i < sizeof(host_memory); i++)
		host_memory[i] = i;
	test_operations();
	test_markers();
	return finish();
}
