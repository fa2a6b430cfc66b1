// SPDX-License-Identifier: GPL-2.0
/* The CPU vendors' event names, from libpfm4. */
#include <ctype.h>
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

#include "runtime/events/host_events.h"

/*
 * Intel's events for its fixed counters.  libpfm4 lacks them for some CPUs, and for others gives
 * pseudo-encodings that Linux takes for other events.  perf uses these equivalents too.
 */
static const char *const fixed_counter_events[][2] = {
	{ "inst_retired.any", "inst_retired.any_p" },
	{ "cpu_clk_unhalted.thread", "cpu_clk_unhalted.thread_p" },
	{ "cpu_clk_unhalted.core", "cpu_clk_unhalted.core_p" },
	{ "cpu_clk_unhalted.ref_tsc", "unhalted_reference_cycles" },
};

static struct {
	typeof(pfm_initialize) *initialize;
	typeof(pfm_get_os_event_encoding) *get_os_event_encoding;
	typeof(pfm_get_event_info) *get_event_info;
	typeof(pfm_get_event_attr_info) *get_event_attr_info;
	typeof(pfm_get_event_next) *get_event_next;
	typeof(pfm_get_pmu_info) *get_pmu_info;
} pfm;

#define LOAD_FUNCTION(library, name) (pfm.name = dlsym(library, "pfm_" #name))

/* Relocating the library's tables takes 1 MiB, which only a command that needs them should pay. */
static bool load_library(void)
{
	static void *library;

	if (!library) {
		library = dlopen("libpfm.so.4", RTLD_NOW);
		if (!library)
			return false;
		LOAD_FUNCTION(library, initialize);
		LOAD_FUNCTION(library, get_os_event_encoding);
		LOAD_FUNCTION(library, get_event_info);
		LOAD_FUNCTION(library, get_event_attr_info);
		LOAD_FUNCTION(library, get_event_next);
		LOAD_FUNCTION(library, get_pmu_info);
	}
	return pfm.initialize() == PFM_SUCCESS;
}

/* Returns @name for libpfm4, for the caller to free.  Attributes can follow it after a colon. */
static char *replace_fixed_counter_event(const char *name)
{
	__autofree char *dotted = xstrdup(name);
	char *separator = dotted + strcspn(dotted, ".:");

	if (*separator)
		*separator = '.';
	for (size_t i = 0; i < ARRAY_SIZE(fixed_counter_events); i++) {
		size_t length = strlen(fixed_counter_events[i][0]);

		if (!strncasecmp(dotted, fixed_counter_events[i][0], length) &&
		    strchr(":", name[length]))
			return xasprintf("%s%s", fixed_counter_events[i][1], name + length);
	}
	return xstrdup(name);
}

bool find_vendor_event(const char *name, struct vendor_event *found)
{
	__autofree char *library_name = replace_fixed_counter_event(name);
	struct perf_event_attr attr = {};
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	pfm_event_info_t info = { .size = sizeof(info) };
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

	/* With no default privilege level, @attr has only those that @name selects. */
	if (strchr(name, ',') || !load_library() ||
	    pfm.get_os_event_encoding(library_name, 0, PFM_OS_PERF_EVENT, &encoding) !=
		    PFM_SUCCESS ||
	    pfm.get_event_info(encoding.idx, PFM_OS_NONE, &info) != PFM_SUCCESS ||
	    pfm.get_pmu_info(info.pmu, &pmu) != PFM_SUCCESS)
		return false;
	/* libpfm4 has pseudo-PMUs for perf's own names, which the helper parses itself. */
	if (pmu.type == PFM_PMU_TYPE_OS_GENERIC)
		return false;

	found->event = (struct probestat_event){
		.type = attr.type,
		.config = attr.config,
		.config1 = attr.config1,
		.config2 = attr.config2,
	};
	*found->modifiers = '\0';
	if (pmu.type == PFM_PMU_TYPE_CORE)
		snprintf(found->modifiers, sizeof(found->modifiers), "%s%s%s",
			 attr.exclude_user ? "" : "u", attr.exclude_kernel ? "" : "k",
			 attr.exclude_guest ? "" :
			 attr.exclude_host  ? "G" :
					      "GH");
	return true;
}

/* Visits "@event.@unit_mask", or @event if @unit_mask is NULL, in lower case as perf lists it. */
static void visit_name(const char *event, const char *unit_mask, event_visitor *visit,
		       void *context)
{
	__autofree char *name = xasprintf("%s%s%s", event, unit_mask ? "." : "", unit_mask ?: "");
	struct vendor_event found;

	for (char *letter = name; *letter; letter++)
		*letter = tolower((u8)*letter);
	for (size_t i = 0; i < ARRAY_SIZE(fixed_counter_events); i++)
		if (!strcmp(name, fixed_counter_events[i][0]))
			return;
	/* Some unit masks are valid only together with others. */
	if (find_vendor_event(name, &found))
		visit(name, "vendor", context);
}

static void visit_event(int index, event_visitor *visit, void *context)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool has_unit_mask = false;

	if (pfm.get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t attribute = { .size = sizeof(attribute) };

		if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &attribute) != PFM_SUCCESS ||
		    attribute.type != PFM_ATTR_UMASK)
			continue;
		has_unit_mask = true;
		visit_name(event.name, attribute.name, visit, context);
	}
	if (!has_unit_mask)
		visit_name(event.name, NULL, visit, context);
}

void vendor_events_for_each(event_visitor *visit, void *context)
{
	struct vendor_event found;

	if (!load_library())
		return;
	for (size_t i = 0; i < ARRAY_SIZE(fixed_counter_events); i++)
		if (find_vendor_event(fixed_counter_events[i][0], &found))
			visit(fixed_counter_events[i][0], "vendor", context);
	for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
		pfm_pmu_info_t info = { .size = sizeof(info) };

		if (pfm.get_pmu_info(pmu, &info) != PFM_SUCCESS || !info.is_present ||
		    info.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int index = info.first_event; index >= 0; index = pfm.get_event_next(index))
			visit_event(index, visit, context);
	}
}
