// SPDX-License-Identifier: GPL-2.0
/* Stubs for the board's helper (DWARF=0), which lacks the code that reads ELF and DWARF. */
#include "cmd/host_commands.h"
#include "cmd/kernel_probes.h"
#include "host/resolve/cfi_unwind.h"
#include "host/resolve/describe.h"
#include "host/resolve/tail_frames.h"
#include "runtime/events/host_events.h"

#ifndef HAVE_DWARF

static __noreturn void die_needs_full_helper(const char *feature)
{
	die("%s needs the full probestat, and this one was built for a board (DWARF=0);\n"
	    "run that on the host",
	    feature);
}

#define HOST_COMMAND(function)                                               \
	int function(const struct options *options)                          \
	{                                                                    \
		die_needs_full_helper(command_specs[options->command].name); \
	}

HOST_COMMAND(cmd_annotate)
HOST_COMMAND(cmd_plan)
HOST_COMMAND(cmd_report)
HOST_COMMAND(cmd_diff)

int cmd_profile(const struct options *)
{
	die("this probestat was built for a board (DWARF=0) and reads no symbols; here, run\n"
	    "`probestat record -o FILE TARGET`, and on the host `probestat profile -i FILE`");
}

int cmd_list_code(const struct options *options)
{
	die_needs_full_helper(xasprintf("list %s", options->operands.items[0].text));
}

const char *get_perf_option_hint(const char *)
{
	return NULL;
}

const char *get_event_hint(const char *)
{
	return NULL;
}

bool find_vendor_event(const char *, struct vendor_event *)
{
	return false;
}

void vendor_events_for_each(event_visitor *, void *)
{
}

cpu_list pmu_find_serving_cpus(const struct pmu *pmu, const cpu_list *)
{
	die("-C with the PMU %s needs the full probestat; drop -C", pmu->name);
}

void build_plan_from_options(struct plan *plan, const struct options *options)
{
	if (options->condition || options->paths.nr || options->copies || options->sysroot ||
	    !has_only_kernel_functions(options, 0))
		die("this probestat was built for a board (DWARF=0), and resolves only the\n"
		    "names after --kernel, with no --if or -k; on the host, run\n"
		    "`probestat plan -o FILE -x PROGRAM PROBE...`, and give --plan FILE here");
	add_kernel_operands(plan, options);
}

void resolve_print_sites(const struct plan *, FILE *)
{
	die_needs_full_helper("--dry-run");
}

char *resolve_caller(const struct plan *, u32, int fd, u64 key)
{
	__autofree char *path = get_descriptor_path(fd);
	u64 offset = PROBESTAT_CALLER_OFFSET(key);

	if (!path)
		return xasprintf("%#llx", offset);
	return xasprintf("%s+%#llx", get_basename(path), offset);
}

void describe_location(struct stack *stack, const struct code_location *location)
{
	stack_add_location(stack, location);
}

void describe_tail_calls(struct stack *, const struct code_location *, const struct code_location *)
{
}

enum unwind_result cfi_unwind_frame(struct unwind_state *, const struct code_location *)
{
	return UNWIND_NO_CFI;
}

#endif
