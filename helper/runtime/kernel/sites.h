/* SPDX-License-Identifier: GPL-2.0 */
/* The probes and sites of kernel functions in a plan. */
#pragma once

#include "runtime/kernel/functions.h"
#include "runtime/plan/plan.h"

/* Gives the last probe of the plan its variables.  Returns the program for its function's entry. */
typedef struct probestat_program kernel_fetcher(void *context,
						const struct kernel_function *function);

/*
 * Appends a probe and a site for each of @functions.  Unless they list variables of their own
 * (@has_variables), it skips those that already have a probe of that name.
 */
void plan_add_kernel_functions(struct plan *plan, const struct kernel_functions *functions,
			       bool has_variables, kernel_fetcher *fetch, void *context);
/* Sets the sites of a loaded @plan to the addresses that their functions now have. */
void plan_bind_kernel_sites(struct plan *plan);
/* The file of @plan that has the sites of kernel functions, or NULL. */
struct plan_file *plan_find_kernel_functions(const struct plan *plan);
/* Whether all code that @plan probes is in the kernel, with at least one function of --kernel. */
bool plan_is_all_in_kernel(const struct plan *plan);

/* The reason for @error, the probestat_probe_status.error of a kernel function. */
const char *describe_kernel_refusal(u32 error);
