// SPDX-License-Identifier: GPL-2.0
/*
 * The module learns that a frame was unwound from the next hit in a frame that is no deeper.  The
 * last one of a run may have no such hit, and would seem to be unfinished.  So a program that can
 * unwind gets sites that do nothing else, where it catches an exception and where it ends.
 */
#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/elf/cursor.h"
#include "host/elf/symbols.h"
#include "host/placement/call_sites.h"
#include "host/placement/substitute_sites.h"
#include "host/placement/unwind_sites.h"

/* The function in a static program, or else its entry in the PLT; or 0. */
static u64 find_call_target(struct binary *binary, const char *name)
{
	const struct symbol *symbol = binary_lookup_symbol(binary, name);

	if (symbol && symbol->code && !symbol->thumb && binary_lookup_symbol(binary, "main"))
		return symbol->address;
	return stub_find_by_name(binary, name);
}

/* Code that was built with -fno-plt imports longjmp() without a stub. */
static bool can_unwind(struct binary *binary)
{
	struct cursor names = cursor_from_section(binary->elf, ".dynstr");

	return elf_find_section(binary->elf, ".gcc_except_table", NULL) ||
	       binary_lookup_symbol(binary, "longjmp") ||
	       (!names.failed &&
		memmem(names.position, names.remaining, "longjmp", strlen("longjmp")));
}

/* No instance has ID 0, so this action cancels only the spans of deeper frames. */
static void add_cancel(struct site_selector *selector, u32 probe, struct site_action item)
{
	item.site_flags = 0;
	item.action = (struct probestat_action){
		.kind = PROBESTAT_ACTION_CANCEL,
		.flags = PROBESTAT_ACTION_RETURN_UNKNOWN |
			 (item.action.flags & PROBESTAT_ACTION_FRAME_INDIRECT),
		.probe = probe,
		.frame_reg = item.action.frame_reg,
		.frame_offset = item.action.frame_offset,
	};
	*vec_add(&selector->pending) = item;
}

static void add_cancel_at_call(struct site_selector *selector, u32 probe, const char *name)
{
	struct site_action item = { .address = find_call_target(selector->binary, name) };
	struct insn insn;

	if (!item.address || !binary_decode_insn(selector->binary, item.address, &insn) ||
	    insn.probe >= PROBE_REFUSED || insn.branch == BRANCH_CALL ||
	    insn.flags & INSN_PREDICATED)
		return;
	action_set_frame(&item.action, get_entry_frame(selector->arch));
	/* An earlier call from the same caller had this very frame. */
	item.action.frame_offset++;
	add_cancel(selector, probe, item);
}

/* Returns the lowest probe whose spans begin in the selector's file, or UINT32_MAX. */
static u32 find_span_probe(const struct site_selector *selector)
{
	u32 probe = UINT32_MAX;

	vec_for_each(item, &selector->pending)
		if ((item->action.kind == PROBESTAT_ACTION_ENTER ||
		     item->action.kind == PROBESTAT_ACTION_BEGIN) &&
		    item->action.probe < probe)
			probe = item->action.probe;
	return probe;
}

static void add_unwind_sites(struct site_selector *selector, u32 probe)
{
	struct binary *binary = selector->binary;
	const struct function *outermost;
	const struct symbol *symbol;
	struct function_info *info;

	if (probe == UINT32_MAX || binary->go || !can_unwind(binary))
		return;

	add_cancel_at_call(selector, probe, "__cxa_begin_catch");
	add_cancel_at_call(selector, probe, "exit");
	symbol = binary_lookup_symbol(binary, "main");
	outermost = symbol ? binary_find_function(binary, symbol->address) : NULL;
	if (!outermost)
		return;
	info = get_function_info(selector, outermost);
	function_info_summarise(selector, info);
	vec_for_each(item, &info->returns)
		add_cancel(selector, probe, *item);
}

void select_unwind_sites(struct site_selector *selector)
{
	add_unwind_sites(selector, find_span_probe(selector));
}

void select_unwind_sites_for_library(struct site_selector *selector, u32 probe)
{
	if (find_span_probe(selector) == UINT32_MAX)
		add_unwind_sites(selector, probe);
}
