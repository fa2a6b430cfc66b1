/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds and symbolises the stacks of calls and trace records, with the files of their session. */
#pragma once

#include "lib/hash_table.h"
#include "runtime/session/session.h"
#include "runtime/stack/unwind.h"

/* Zero it, and set @session.  It caches files and frames until the helper exits. */
struct stack_resolver {
	const struct session *session;
	TABLE(struct session_file) files;
	TABLE(struct described_location) locations;
	const struct probestat_stack *copy; /* the one being unwound */
	struct backtrace backtrace;
	struct stack result;
};

/* A descriptor of the module's file @number, which @resolver owns; or -1. */
int resolver_get_file(struct stack_resolver *resolver, u32 number);
/*
 * The frames of @copy, which is NULL if the module could not make one.  The result belongs to
 * @resolver, and is valid until the next call.
 */
const struct stack *resolver_describe_stack(struct stack_resolver *resolver,
					    const struct probestat_stack *copy);
