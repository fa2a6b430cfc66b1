/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the member that each instruction of a function accesses, by data-flow analysis. */
#pragma once

#include "host/annotate/variables.h"

/* Whether an access was attributed to a member, and if not, why.  See reason_texts[]. */
enum access_status {
	ACCESS_STATUS_RESOLVED,
	ACCESS_STATUS_NO_BINARY,
	ACCESS_STATUS_NO_DEBUG_INFO,
	ACCESS_STATUS_UNDECODED,
	ACCESS_STATUS_NO_ACCESS,
	ACCESS_STATUS_STACK,
	ACCESS_STATUS_THREAD_LOCAL,
	ACCESS_STATUS_NO_VARIABLE,
	ACCESS_STATUS_SEVERAL,
	ACCESS_STATUS_UNTYPED,
	ACCESS_STATUS_VARIES,
	ACCESS_STATUS_OUTSIDE,
	NR_ACCESS_STATUSES
};

struct access {
	enum access_status status;
	u8 kind; /* ACCESS_* */
	u8 size;
	struct member_path path; /* if it is resolved */
};

/* Fills @accesses, which is parallel to cfg->insns.  @program may lack DWARF. */
void track_function(struct access *accesses, struct program *program, const struct cfg *cfg);
