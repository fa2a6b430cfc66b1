/* SPDX-License-Identifier: GPL-2.0 */
/* Resolves the functions of --kernel, with the debug information of -k where there is any. */
#pragma once

#include "host/resolve/resolve.h"
#include "host/resolve/syntax.h"
#include "host/variables/vars.h"
#include "runtime/kernel/functions.h"

/* Zero it, then set the first three members. */
struct kernel_resolver {
	struct plan *plan;
	const struct request *request;
	struct vars *vars;

	const kernel_symbol_vec *symbols;
	kernel_symbol_vec file_symbols; /* of @images, for a plan that another kernel will run */
	VEC(struct binary *) images; /* of -k */
};

/* Whether @probe is for resolve_kernel_probe(), rather than a point at an offset in a vmlinux. */
bool is_kernel_function(const struct request *request, const struct probe_request *probe_request,
			const struct probe *probe);
void resolve_kernel_probe(struct kernel_resolver *resolver, const struct probe *probe);
/* Adds the build-ids of the -k files to the plan, and frees the memory of @resolver. */
void kernel_resolver_finish(struct kernel_resolver *resolver);
