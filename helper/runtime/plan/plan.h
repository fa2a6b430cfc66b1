/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A plan is a set of probes resolved down to file offsets.  It is all that passes from the side
 * that reads ELF, DWARF and machine code to the side that runs a session, whether in memory or
 * through a file to a board.
 */
#pragma once

#include "probestat.h"
#include "lib/util.h"

enum var_format {
	VAR_UNSIGNED,
	VAR_SIGNED,
	VAR_POINTER,
	VAR_BOOL,
	VAR_ENUM,
	VAR_FLOAT,
	VAR_DOUBLE,
	VAR_STRING,
	VAR_LOG2, /* the low end of a power-of-two bucket */
};

struct plan_enumerator {
	char *name;
	s64 value;
};

/* How to format a fetched value.  The variables of --by come first, in their order. */
struct plan_var {
	char *name; /* as typed */
	enum var_format format;
	bool hidden; /* fetched only for --if, -M or --assert */
	VEC(struct plan_enumerator) enumerators;
};

struct plan_probe {
	char *name;
	char *source; /* file name, or NULL */
	u32 line;
	char *refusal; /* why it cannot be probed safely; it then has no actions */
	bool approximate; /* its hits may differ from the number of calls in the source */
	char *kernel_symbol; /* of --kernel: NAME@MODULE#N, which selects its function; or NULL */
	bool required; /* a kernel function that no glob matched, so its refusal is an error */
	struct probestat_probe def; /* its programs are slices of plan.fetch */
	VEC(struct plan_var) vars;
};

struct plan_file {
	char *path; /* on the target */
	int fd; /* the file that was resolved; -1 in a loaded plan until it is opened */
	bool kernel;
	bool by_address; /* the functions of --kernel: its sites are at addresses, in any order */
	char *module; /* the kernel module that @build_id is of, or NULL */
	char *build_id; /* in hex, or NULL */
	u64 checksum; /* see plan_compute_checksum() */
	VEC(struct probestat_site) sites; /* sorted by offset */
	VEC(struct probestat_action) actions; /* their programs are slices of plan.fetch */
};

struct plan {
	u32 machine; /* EM_* */
	bool go;
	char *by; /* --by as typed, or NULL: the variables depend on it */
	/* The events that --if names.  FETCH_COUNTER indexes these until a session runs. */
	VEC(char *) counters;
	VEC(struct plan_probe) probes;
	VEC(struct plan_file) files;
	VEC(struct probestat_fetch) fetch;
};
