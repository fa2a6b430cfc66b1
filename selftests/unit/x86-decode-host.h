/* SPDX-License-Identifier: GPL-2.0 */
/* The module's x86-64 decoder, built for the host. */
#ifndef SELFTESTS_X86_DECODE_HOST_H
#define SELFTESTS_X86_DECODE_HOST_H

#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#include "lib/types.h"

/* The kernel's names for the members of struct pt_regs. */
#define ax rax
#define bx rbx
#define cx rcx
#define dx rdx
#define si rsi
#define di rdi
#define bp rbp
#define sp rsp
#define ip rip

#define fallthrough __attribute__((__fallthrough__))
#define min_t(type, a, b) MIN((type)(a), (type)(b))
#define sign_extend64(value, top) ((s64)((value) << (63 - (top))) >> (63 - (top)))

#include "arch/x86/decode.c"

#endif
