// SPDX-License-Identifier: GPL-2.0
/*
 * A tail call into unprobed code ends at a probe on its return address.  After a longjmp() out of
 * that code, the caller can reach the same address by a jump.  On arm64 the link register tells
 * that from a return, so the module needs only some later hit.  Elsewhere nothing does, so it must
 * see the longjmp() arrive.
 */
#include <sys/param.h>

#include "host/elf/cursor.h"
#include "host/cfg/callee.h"
#include "host/dwarf/function.h"
#include "host/elf/symbols.h"
#include "host/placement/selector_state.h"
#include "host/placement/setjmp_sites.h"
#include "host/placement/unwind_sites.h"
#include "lib/workers.h"

/* In bytes of code. */
#define BATCH_SIZE (512 << 10)

static const char *const setjmp_names[] = { "setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp" };

/* A search of one segment for calls of setjmp(). */
struct setjmp_scan {
	struct site_selector *selector;
	u32 probe;
	const struct symbol *symbols[ARRAY_SIZE(setjmp_names)];
	const u8 *code;
	size_t size;
	u64 address;
	u64 released_address; /* for binary_release_pages() */
};

bool selector_needs_setjmp_sites(const struct site_selector *selector, const struct plan *plan,
				 u32 *probe)
{
	if (selector->binary->go)
		return false;
	vec_for_each(item, &selector->pending) {
		if (item->action.flags & PROBESTAT_ACTION_LAND &&
		    !plan->probes.items[item->action.probe].refusal) {
			*probe = item->action.probe;
			return true;
		}
	}
	return false;
}

/* It is a static program, or the C library. */
static bool defines_setjmp(struct binary *binary)
{
	for (size_t i = 0; i < ARRAY_SIZE(setjmp_names); i++)
		if (binary_lookup_symbol(binary, setjmp_names[i]))
			return true;
	return false;
}

bool binary_may_call_setjmp(struct binary *binary)
{
	struct cursor names = cursor_from_section(binary->elf, ".dynstr");

	if (binary->go || binary->kernel)
		return false;
	if (defines_setjmp(binary))
		return binary_lookup_symbol(binary, "main");
	return !names.failed && memmem(names.position, names.remaining, "setjmp", sizeof("setjmp"));
}

/* @symbols has the result of binary_lookup_symbol() for each of setjmp_names. */
static bool calls_setjmp(struct binary *binary, const struct symbol *const *symbols,
			 const struct insn *call)
{
	struct callee callee = callee_find(binary, call, call->target);

	for (size_t i = 0; i < ARRAY_SIZE(setjmp_names); i++)
		if (symbols[i] ? symbols[i]->address == call->target :
				 callee.import_name && !strcmp(callee.import_name, setjmp_names[i]))
			return true;
	return false;
}

static void add_site(struct site_selector *selector, u32 probe, const struct insn *call)
{
	const struct function *function = binary_find_function(selector->binary, call->address);
	/* No instance has this number, so it cancels only what is deeper than its frame. */
	struct site_action item = {
		.action = { .kind = PROBESTAT_ACTION_CANCEL, .probe = probe, .copy = UINT32_MAX }
	};
	struct function_info *info = function ? get_function_info(selector, function) : NULL;
	size_t nr_pending = selector->pending.nr;
	struct position pos = {};

	if (!info || function_info_load(selector, info))
		return;
	/* The bytes may be in the middle of another instruction. */
	if (cfg_find_insn(info->cfg, call->address))
		pos.insn = cfg_find_insn(info->cfg, insn_get_end(call));
	if (pos.insn && select_position_sites(selector, info, pos, item, NULL))
		selector->pending.nr = nr_pending;
}

static void scan_batch(void *context, size_t batch, FILE *out)
{
	struct setjmp_scan *scan = context;
	struct binary *binary = scan->selector->binary;
	size_t end = MIN((batch + 1) * BATCH_SIZE, scan->size);
	struct insn call;

	binary_release_pages(binary, scan->address + end, &scan->released_address);
	for (size_t i = batch * BATCH_SIZE; i < end; i++) {
		u64 address = scan->address + i;
		size_t call_size = scan->selector->arch->guess_call_size(scan->code + i,
									 scan->size - i, address);

		if (!call_size || !callee_decode_call(binary, address + call_size, &call) ||
		    !calls_setjmp(binary, scan->symbols, &call))
			continue;
		if (out)
			fwrite(&call, sizeof(call), 1, out);
		else
			add_site(scan->selector, scan->probe, &call);
	}
}

static void load_calls(void *context, size_t, FILE *in)
{
	const struct setjmp_scan *scan = context;
	struct insn call;

	while (fread(&call, sizeof(call), 1, in))
		add_site(scan->selector, scan->probe, &call);
}

void select_setjmp_sites(struct site_selector *selector, u32 probe)
{
	struct setjmp_scan scan = { .selector = selector, .probe = probe };
	struct binary *binary = selector->binary;

	if (!binary_may_call_setjmp(binary))
		return;
	if (selector->arch->link_identifies_return) {
		select_unwind_sites_for_library(selector, probe);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(setjmp_names); i++)
		scan.symbols[i] = binary_lookup_symbol(binary, setjmp_names[i]);
	vec_for_each(segment, &binary->segments) {
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		scan.address = segment->p_vaddr;
		scan.code = binary_get_bytes(binary, scan.address, &scan.size);
		if (scan.code)
			run_batches(&(struct batch_job){ howmany(scan.size, BATCH_SIZE), &scan,
							 scan_batch, load_calls });
	}
}
