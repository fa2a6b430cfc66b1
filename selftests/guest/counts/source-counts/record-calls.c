// SPDX-License-Identifier: GPL-2.0
/*
 * Hooks for -finstrument-functions that build the calling context tree.  At exit, stderr gets a
 * line for each context, parents first: parent, call site, hook site and calls.
 */
#include <stdio.h>
#include <stdlib.h>

#define MAX_CONTEXTS (1 << 20)

struct context {
	struct context *parent, *first_child, *next_sibling;
	void *call_site, *hook_site;
	unsigned long calls;
};

static struct context contexts[MAX_CONTEXTS], *current = contexts, *last = contexts;

void __cyg_profile_func_enter(void *function, void *call_site)
{
	void *hook_site = __builtin_return_address(0);
	struct context *child = current->first_child;

	while (child && (child->call_site != call_site || child->hook_site != hook_site))
		child = child->next_sibling;
	if (!child) {
		child = ++last;
		if (child == contexts + MAX_CONTEXTS)
			abort();
		*child = (struct context){ .parent = current,
					   .next_sibling = current->first_child,
					   .call_site = call_site,
					   .hook_site = hook_site };
		current->first_child = child;
	}
	child->calls++;
	current = child;
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
	current = current->parent;
}

__attribute__((destructor)) static void print_contexts(void)
{
	for (const struct context *context = contexts + 1; context <= last; context++)
		fprintf(stderr, "%td %p %p %lu\n", context->parent - contexts, context->call_site,
			context->hook_site, context->calls);
}
