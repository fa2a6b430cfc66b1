/* SPDX-License-Identifier: GPL-2.0 */
/* Fatal errors and notices on stderr. */
#pragma once

#include <setjmp.h>

#include "lib/types.h"

/* The exit status for probestat's own failures, as in timeout(1) and env(1). */
#define EXIT_TOOL_FAILURE 125

/*
 * Prints the message, which should name the cause and the remedy, and exits with EXIT_TOOL_FAILURE.
 * Control characters other than newline are escaped, since names come from binaries.
 */
__noreturn __printf(1, 2) void die(const char *fmt, ...);
/* As die(), but appends ": " and strerror(errno). */
__noreturn __printf(1, 2) void die_errno(const char *fmt, ...);
__printf(1, 2) void print_notice(const char *fmt, ...);

/* If die_catcher is set, die() prints nothing: it fills die_message and calls longjmp() on it. */
extern jmp_buf *die_catcher;
extern char die_message[4096];

/* Calls @function.  Returns false if that called die(), which leaks what it had allocated. */
bool try_call(void (*function)(void *context), void *context);

/* A copy of @text that is safe on a terminal: control characters become \xNN. */
char *escape_controls(const char *text);
