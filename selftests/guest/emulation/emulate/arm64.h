/* SPDX-License-Identifier: GPL-2.0 */
/* Random A64 instructions, and the registers in a signal's context. */
#include <string.h>
#include <ucontext.h>

#include "machine.h"

#define TRAP_BYTE 0 /* udf */
#define NR_REGISTERS 32
#define REGISTER(context, n) \
	(*((n) == 31 ? &(context)->uc_mcontext.sp : &(context)->uc_mcontext.regs[(n) % 31]))
#define PC(context) ((context)->uc_mcontext.pc)
#define FLAGS(context) ((context)->uc_mcontext.pstate)
#define RANDOM_FLAGS 0xf0000000UL
#define COMPARED_FLAGS RANDOM_FLAGS

/* The module's trial, then how functions begin and end. */
static const struct encoding one_trap[] = {
	ENCODING("\xe0\x03\x00\xaa"), /* mov x0, x0 */
	ENCODING("\x5f\x24\x03\xd5"), /* bti c */
	ENCODING("\x1f\x20\x03\xd5"), /* nop */
	ENCODING("\xfd\x7b\xbf\xa9"), /* stp x29, x30, [sp, #-16]! */
	ENCODING("\xfd\x7b\xc1\xa8"), /* ldp x29, x30, [sp], #16 */
	ENCODING("\xff\x83\x00\xd1"), /* sub sp, sp, #32 */
	ENCODING("\xe2\x03\x00\xaa"), /* mov x2, x0 */
	ENCODING("\x20\x00\x80\x52"), /* mov w0, #1 */
	ENCODING("\x00\x1c\x00\x12"), /* and w0, w0, #255 */
	ENCODING("\x1f\x00\x01\xeb"), /* cmp x0, x1 */
	ENCODING("\x00\x04\x40\xf9"), /* ldr x0, [x0, #8] */
	ENCODING("\x01\x00\x00\x39"), /* strb w1, [x0] */
	ENCODING("\xc0\x03\x5f\xd6"), /* ret */
};

/* The bits under @fixed are @value's, and the others random. */
static const struct form {
	uint32_t fixed, value;
} forms[] = {
	{ 0x1f800000, 0x11000000 }, /* add and subtract: immediate */
	{ 0x1f200000, 0x0b000000 }, /* shifted */
	{ 0x1fe00000, 0x0b200000 }, /* extended */
	{ 0x1f800000, 0x12000000 }, /* logic: immediate */
	{ 0x1f000000, 0x0a000000 }, /* shifted */
	{ 0x1f800000, 0x12800000 }, /* wide moves */
	{ 0x3f3c0000, 0x39000000 }, /* loads and stores: scaled offset */
	{ 0x3f200000, 0x38000000 }, /* unscaled and indexed */
	{ 0x3e000000, 0x28000000 }, /* pairs */
	{ 0x3e0003e0, 0x280003e0 }, /* pairs at sp */
	{ 0x1c000000, 0x10000000 }, /* any with an immediate */
	{ 0xffffff50, 0x54000040 }, /* b.cond, a few instructions on */
	{ 0x7effff40, 0x34000040 }, /* cbz, cbnz */
	{ 0x7e07ff40, 0x36000040 }, /* tbz, tbnz */
};

static void random_instruction(uint8_t *at, [[maybe_unused]] unsigned long address)
{
	const struct form *form = &forms[get_random_below(ARRAY_SIZE(forms))];
	uint32_t code = random_bits();

	/* Register 31 is the special one. */
	if (!get_random_below(4))
		code |= 31 << (get_random_below(2) * 5);
	code = (code & ~form->fixed) | form->value;
	memcpy(at, &code, sizeof(code));
}
