/* SPDX-License-Identifier: GPL-2.0 */
/* Random x86-64 instructions, and the registers in a signal's context. */
#include <string.h>
#include <ucontext.h>

#include "machine.h"

#define TRAP_BYTE 0xf4 /* hlt */
#define NR_REGISTERS 16
#define REGISTER(context, n) ((context)->uc_mcontext.gregs[n])
#define PC(context) REGISTER(context, REG_RIP)
#define FLAGS(context) REGISTER(context, REG_EFL)
#define RANDOM_FLAGS 0x8d5
#define COMPARED_FLAGS 0xdd5 /* with the trap and direction flags */

/* The module's trial, then how functions begin and end. */
static const struct encoding one_trap[] = {
	ENCODING("\x48\x89\xc0"), /* mov %rax, %rax */
	ENCODING("\xf3\x0f\x1e\xfa"), /* endbr64 */
	ENCODING("\x41\x57"), /* push %r15 */
	ENCODING("\x5b"), /* pop %rbx */
	ENCODING("\x48\x83\xec\x18"), /* sub $24, %rsp */
	ENCODING("\x8d\x04\x37"), /* lea (%rdi,%rsi), %eax */
	ENCODING("\x48\x8b\x47\x08"), /* mov 8(%rdi), %rax */
	ENCODING("\x0f\xb6\x07"), /* movzbl (%rdi), %eax */
	ENCODING("\x48\x89\x37"), /* mov %rsi, (%rdi) */
	ENCODING("\x48\x85\xff"), /* test %rdi, %rdi */
	ENCODING("\x80\x3f\x2f"), /* cmpb $47, (%rdi) */
	ENCODING("\x31\xc0"), /* xor %eax, %eax */
	ENCODING("\x64\x48\x8b\x04\x25\x28\0\0\0"), /* mov %fs:40, %rax */
	ENCODING("\x0f\x1f\x44\0\0"), /* nopl 0(%rax,%rax) */
	ENCODING("\xf3\x90"), /* pause */
	ENCODING("\xff\xe0"), /* jmp *%rax */
	ENCODING("\xc3"), /* ret */
};

enum immediate {
	NO_IMMEDIATE,
	BYTE,
	OPERAND,
	WIDE,
	SHORT_JUMP,
	NEAR_JUMP
};

/* @count opcodes from @first, which is 0x0fNN for a two-byte one. */
static const struct form {
	unsigned int first, count;
	bool has_modrm;
	enum immediate immediate;
} forms[] = {
	{ 0x00, 4, true, NO_IMMEDIATE },   { 0x08, 4, true, NO_IMMEDIATE },
	{ 0x18, 4, true, NO_IMMEDIATE },   { 0x20, 4, true, NO_IMMEDIATE },
	{ 0x28, 4, true, NO_IMMEDIATE },   { 0x30, 4, true, NO_IMMEDIATE },
	{ 0x38, 4, true, NO_IMMEDIATE },   { 0x04, 1, false, BYTE },
	{ 0x25, 1, false, OPERAND },	   { 0x3d, 1, false, OPERAND },
	{ 0x50, 16, false, NO_IMMEDIATE }, { 0x63, 1, true, NO_IMMEDIATE },
	{ 0x70, 16, false, SHORT_JUMP },   { 0x80, 1, true, BYTE },
	{ 0x81, 1, true, OPERAND },	   { 0x83, 1, true, BYTE },
	{ 0x84, 2, true, NO_IMMEDIATE },   { 0x88, 4, true, NO_IMMEDIATE },
	{ 0x88, 4, true, NO_IMMEDIATE },   { 0x8d, 1, true, NO_IMMEDIATE },
	{ 0x90, 2, false, NO_IMMEDIATE },  { 0xa8, 1, false, BYTE },
	{ 0xa9, 1, false, OPERAND },	   { 0xb0, 8, false, BYTE },
	{ 0xb8, 8, false, WIDE },	   { 0xc3, 1, false, NO_IMMEDIATE },
	{ 0xc6, 1, true, BYTE },	   { 0xc7, 1, true, OPERAND },
	{ 0xe0, 4, false, SHORT_JUMP },	   { 0xf6, 1, true, BYTE },
	{ 0xf7, 1, true, OPERAND },	   { 0xff, 1, true, NO_IMMEDIATE },
	{ 0x0f1f, 1, true, NO_IMMEDIATE }, { 0x0f80, 16, false, NEAR_JUMP },
	{ 0x0fb6, 2, true, NO_IMMEDIATE }, { 0x0fbe, 2, true, NO_IMMEDIATE },
};

static uint8_t *put(uint8_t *at, uint64_t value, unsigned int size)
{
	memcpy(at, &value, size);
	return at + size;
}

static uint8_t *put_modrm(uint8_t *at, unsigned int opcode, unsigned long address)
{
	unsigned int mod = get_random_below(2) ? 3 : get_random_below(3), reg = get_random_below(8),
		     base = get_random_below(8);
	bool has_sib = mod != 3 && base == 4;

	if (opcode == 0xff)
		reg = get_random_below(4) ? 4 : 2;
	else if (opcode >= 0xc6 && opcode <= 0xf7)
		reg = 0;
	*at++ = mod << 6 | reg << 3 | base;
	if (has_sib) {
		*at = random_bits();
		base = *at++ & 7;
	}
	if (mod == 0 && base == 5)
		return put(at,
			   DATA + 64 + get_random_below(DATA_SIZE / 2) - (has_sib ? 0 : address),
			   4);
	return put(at, get_random_below(256) - 128ULL, mod == 1 ? 1 : mod == 2 ? 4 : 0);
}

static void random_instruction(uint8_t *at, unsigned long address)
{
	static const uint8_t prefixes[] = { 0x66, 0x66, 0x66, 0x66, 0x67, 0xf2, 0xf3 };
	const struct form *form = &forms[get_random_below(ARRAY_SIZE(forms))];
	unsigned int opcode = form->first + get_random_below(form->count), size = 4;

	if (!get_random_below(4)) {
		*at = prefixes[get_random_below(ARRAY_SIZE(prefixes))];
		size = *at++ == 0x66 ? 2 : 4;
	}
	if (get_random_below(3)) {
		*at = 0x40 + get_random_below(16);
		size = *at++ & 8 ? 8 : size;
	}
	if (opcode > 0xff)
		*at++ = 0x0f;
	*at++ = opcode;
	if (form->has_modrm)
		at = put_modrm(at, opcode, address);

	if (form->immediate == BYTE)
		put(at, random_bits(), 1);
	else if (form->immediate == OPERAND || form->immediate == WIDE)
		put(at, random_bits(), size == 8 && form->immediate == OPERAND ? 4 : size);
	else if (form->immediate != NO_IMMEDIATE)
		put(at, 1 + get_random_below(8), form->immediate == SHORT_JUMP ? 1 : 4);
}
