// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/events/branch_events.h"
#include "runtime/events/cache_events.h"
#include "runtime/events/host_events.h"
#include "runtime/events/pmu.h"
#include "runtime/events/syntax.h"
#include "runtime/events/tracepoints.h"

#define EXCLUDE_ALL                                                          \
	(PROBESTAT_COUNTER_EXCLUDE_USER | PROBESTAT_COUNTER_EXCLUDE_KERNEL | \
	 PROBESTAT_COUNTER_EXCLUDE_HV)
#ifdef HAVE_DWARF
#define VENDOR_NAME_NOTE ""
#else
#define VENDOR_NAME_NOTE ";\nin the full helper it also gives the raw spelling of a vendor's name"
#endif
/* Where a generic event's config names one PMU of a hybrid CPU. */
#define PMU_TYPE_SHIFT 32

struct generic_event {
	const char *name;
	const char *synonym;
	const char *arm_alias;
};

static const struct generic_event hardware_events[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = { "cycles", "cpu-cycles", "cpu_cycles" },
	[PERF_COUNT_HW_INSTRUCTIONS] = { "instructions", NULL, "inst_retired" },
	[PERF_COUNT_HW_CACHE_REFERENCES] = { "cache-references", NULL, "l1d_cache" },
	[PERF_COUNT_HW_CACHE_MISSES] = { "cache-misses", NULL, "l1d_cache_refill" },
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = { "branches", "branch-instructions", "br_retired" },
	[PERF_COUNT_HW_BRANCH_MISSES] = { "branch-misses", NULL, "br_mis_pred" },
	[PERF_COUNT_HW_BUS_CYCLES] = { "bus-cycles", NULL, "bus_cycles" },
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = { "stalled-cycles-frontend",
						    "idle-cycles-frontend", "stall_frontend" },
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = { "stalled-cycles-backend", "idle-cycles-backend",
						   "stall_backend" },
	[PERF_COUNT_HW_REF_CPU_CYCLES] = { "ref-cycles", NULL, NULL },
};

static const struct generic_event software_events[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = { .name = "cpu-clock" },
	[PERF_COUNT_SW_TASK_CLOCK] = { .name = "task-clock" },
	[PERF_COUNT_SW_PAGE_FAULTS] = { .name = "page-faults", .synonym = "faults" },
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = { .name = "context-switches", .synonym = "cs" },
	[PERF_COUNT_SW_CPU_MIGRATIONS] = { .name = "cpu-migrations", .synonym = "migrations" },
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = { .name = "minor-faults" },
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = { .name = "major-faults" },
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = { .name = "alignment-faults" },
	[PERF_COUNT_SW_EMULATION_FAULTS] = { .name = "emulation-faults" },
	[PERF_COUNT_SW_DUMMY] = { .name = "dummy" },
	[PERF_COUNT_SW_BPF_OUTPUT] = { .name = "bpf-output" },
	/* PERF_COUNT_SW_CGROUP_SWITCHES, which headers before Linux 5.13 lack. */
	{ .name = "cgroup-switches" },
};

/* The module derives these from the wall clock and task-clock. */
static const struct {
	struct generic_event names;
	u32 flag;
} wall_clock_events[] = {
	{ { .name = "duration_time", .synonym = "wall-clock" }, PROBESTAT_COUNTER_WALL_CLOCK },
	{ { .name = "off-cpu" }, PROBESTAT_COUNTER_OFF_CPU },
};

void events_for_each(event_visitor *visit, void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(hardware_events); i++)
		visit(hardware_events[i].name, "hardware", context);
	for (size_t i = 0; i < ARRAY_SIZE(software_events); i++)
		visit(software_events[i].name, "software", context);
	for (size_t i = 0; i < ARRAY_SIZE(wall_clock_events); i++)
		visit(wall_clock_events[i].names.name, "software", context);
	cache_events_for_each(visit, context);
	vec_for_each(pmu, get_pmus())
		pmu_for_each_alias(pmu, visit, context);
	/* libpfm4 also recognises the CPU of a virtual machine that has no PMU. */
	if (count_core_pmus() || getenv("LIBPFM_FORCE_PMU"))
		vendor_events_for_each(visit, context);
	tracepoints_for_each("*:*", visit, context);
}

static bool has_name(const struct generic_event *event, const char *name)
{
	return !strcasecmp(name, event->name) ||
	       (event->synonym && !strcasecmp(name, event->synonym));
}

static bool select_event(struct probestat_event *event, u32 type, u64 config)
{
	*event = (struct probestat_event){ .type = type, .config = config };
	return true;
}

/* Parses "r1a8" or "r0x1a8". */
static bool parse_raw_config(const char *name, u64 *config)
{
	const char *digits = name + (strncmp(name, "r0x", 3) ? 1 : 3);
	size_t length = name[0] == 'r' ? strspn(digits, "0123456789abcdefABCDEF") : 0;

	if (!length || length > 16 || digits[length])
		return false;
	*config = strtoull(digits, NULL, 16);
	return true;
}

/* The events that perf knows without the help of sysfs. */
static bool find_generic_event(const char *name, struct probestat_event *event)
{
	u64 config;

	for (size_t i = 0; i < ARRAY_SIZE(hardware_events); i++)
		if (has_name(&hardware_events[i], name))
			return select_event(event, PERF_TYPE_HARDWARE, i);
	for (size_t i = 0; i < ARRAY_SIZE(software_events); i++)
		if (has_name(&software_events[i], name))
			return select_event(event, PERF_TYPE_SOFTWARE, i);
	if (parse_cache_event(name, &config))
		return select_event(event, PERF_TYPE_HW_CACHE, config);
	return parse_raw_config(name, &config) && select_event(event, PERF_TYPE_RAW, config);
}

static bool is_generic_hardware(u32 type)
{
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;
}

/* The core PMU that counts an event of @type, or NULL. */
static const struct pmu *find_core_pmu(u32 type)
{
	const struct pmu *first = NULL;

	vec_for_each(pmu, get_pmus()) {
		if (pmu->core && pmu->type == type)
			return pmu;
		if (pmu->core && !first)
			first = pmu;
	}
	return is_generic_hardware(type) ? first : NULL;
}

bool event_is_hardware(const struct probestat_event *event)
{
	return is_generic_hardware(event->type) ||
	       (event->type >= PERF_TYPE_MAX && find_core_pmu(event->type));
}

/* As perf does, this asks the kernel: arm_pmu has taken a PMU's type in config since Linux 6.6. */
static bool takes_extended_type(const struct pmu *pmu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = (u64)pmu->type << PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
		.exclude_guest = 1,
	};
	struct probestat_event cycles = {};

	return !pmu_set_alias(pmu, hardware_events[PERF_COUNT_HW_CPU_CYCLES].arm_alias, &cycles) ||
	       !close(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

/* Changes the generic @event to how the core PMU @pmu counts it.  Returns false if it cannot. */
static bool bind_to_pmu(const struct pmu *pmu, struct probestat_event *event)
{
	struct probestat_event aliased = {};
	const char *alias = NULL;

	if (event->type == PERF_TYPE_RAW) {
		event->type = pmu->type;
		return true;
	}
	if (count_core_pmus() < 2)
		return true;
	/* Older Arm kernels do not take a PMU's type in the config, but do take its own codes. */
	if (event->type == PERF_TYPE_HARDWARE)
		alias = hardware_events[event->config].arm_alias;
	else if (!takes_extended_type(pmu))
		alias = get_arm_cache_alias(event->config);
	if (alias && pmu_set_alias(pmu, alias, &aliased)) {
		*event = aliased;
		return true;
	}
	event->config |= (u64)pmu->type << PMU_TYPE_SHIFT;
	/* Linux 5.10 would ignore the type of a cache event, and count it on the first PMU. */
	return event->type == PERF_TYPE_HARDWARE || !alias;
}

struct probestat_event *counter_get_event(struct probestat_counter *def, u32 index)
{
	struct probestat_event *more_events = (void *)(uintptr_t)def->more_events.address;

	return index < PROBESTAT_MAX_PMUS ? &def->events[index] :
					    &more_events[index - PROBESTAT_MAX_PMUS];
}

static void add_pmu_event(struct probestat_counter *def, struct probestat_event event)
{
	struct probestat_array *more = &def->more_events;

	if (def->nr_events < PROBESTAT_MAX_PMUS) {
		def->events[def->nr_events++] = event;
		return;
	}
	more->stride = sizeof(event);
	more->address = (uintptr_t)xrealloc((void *)(uintptr_t)more->address, ++more->count,
					    sizeof(event));
	*counter_get_event(def, counter_count_events(def) - 1) = event;
}

/* Adds the sysfs event @name of each PMU that has it, among the core PMUs or among the others. */
static bool add_aliases(const char *name, bool core, struct probestat_counter *def,
			const char *spec)
{
	vec_for_each(pmu, get_pmus()) {
		struct probestat_event event = {};

		if (pmu->core != core || !pmu_set_alias(pmu, name, &event))
			continue;
		pmu_check_parameters(pmu, name, spec);
		add_pmu_event(def, event);
	}
	return def->nr_events;
}

/* On a hybrid CPU each core type has its own PMU, so @def gets one event for each. */
static bool find_named_event(const char *name, struct probestat_counter *def, const char *spec)
{
	struct probestat_event event = {};

	for (size_t i = 0; i < ARRAY_SIZE(wall_clock_events); i++) {
		if (!has_name(&wall_clock_events[i].names, name))
			continue;
		if (def->flags & PROBESTAT_COUNTER_PER_CPU)
			die("event '%s' is the time of a thread, not of a CPU; give it to -e",
			    spec);
		def->flags |= wall_clock_events[i].flag;
		name = "task-clock";
		break;
	}
	if (find_generic_event(name, &event)) {
		if (!is_generic_hardware(event.type) || count_core_pmus() < 2) {
			add_pmu_event(def, event);
			return true;
		}
		vec_for_each(pmu, get_pmus()) {
			struct probestat_event bound = event;

			if (pmu->core && bind_to_pmu(pmu, &bound))
				add_pmu_event(def, bound);
		}
		if (!def->nr_events)
			die("event '%s': this CPU or kernel does not have it; see\n"
			    "`probestat list events`",
			    spec);
		return true;
	}
	return add_aliases(name, true, def, spec) || add_aliases(name, false, def, spec);
}

static void add_suggestion(const char *name, const char *, void *suggestions)
{
	suggestions_add(suggestions, name);
}

/* Dies if @spelling, a part of the event @spec, is one that perf takes and probestat does not. */
static void check_perf_spelling(const char *spelling, const char *spec)
{
	const char *hint = get_event_hint(spelling);

	if (hint)
		die("event '%s': %s", spec, hint);
}

static __noreturn void die_unknown_event(const char *name)
{
	struct suggestions suggestions = { .input = name };

	events_for_each(add_suggestion, &suggestions);
	die("unknown event '%s'%s\n`probestat list events` shows what this machine has%s", name,
	    suggestions_format(&suggestions), VENDOR_NAME_NOTE);
}

/* Parses perf's "TYPE:CONFIG". */
static bool find_numbered_event(const char *name, struct probestat_event *event)
{
	__autofree char *copy = xstrdup(name);
	char *rest = copy;
	u64 type, config;

	return parse_u64(strsep(&rest, ":"), &type) && type <= UINT32_MAX &&
	       parse_u64(rest, &config) && select_event(event, type, config);
}

/* Finds an event that has a colon in its name. */
static bool find_qualified_event(const char *name, struct probestat_counter *def, const char *spec)
{
	__autofree char *head = xstrndup(name, strcspn(name, ":"));
	struct probestat_event *event = &def->events[0];

	if (find_numbered_event(name, event) || find_tracepoint(name, event))
		def->nr_events = 1;
	else if (find_generic_event(head, event))
		die("event '%s': unknown modifier; use u, k, h, I, G, H, p or P", spec);
	return def->nr_events;
}

/* Until finish_modifiers(), the flags in EXCLUDE_ALL are the modes to count. */
static void add_modifiers(const char *letters, struct probestat_counter *def, const char *spec)
{
	static const char flag_letters[] = "ukhIHG";
	static const u16 flags[] = {
		PROBESTAT_COUNTER_EXCLUDE_USER, PROBESTAT_COUNTER_EXCLUDE_KERNEL,
		PROBESTAT_COUNTER_EXCLUDE_HV,	PROBESTAT_COUNTER_EXCLUDE_IDLE,
		PROBESTAT_COUNTER_HOST,		PROBESTAT_COUNTER_GUEST,
	};

	for (; *letters; letters++) {
		const char *flag_letter = strchr(flag_letters, *letters);

		check_perf_spelling((char[]){ ':', *letters, '\0' }, spec);
		if (flag_letter)
			def->flags |= flags[flag_letter - flag_letters];
		else if (*letters == 'p' ? ++def->precise > 3 :
					   !strchr(IMPLIED_MODIFIERS, *letters))
			die("event '%s': unknown modifier; use u, k, h, I, G, H, P, or p up to\n"
			    "three times",
			    spec);
	}
}

/* Finds the event @name, which has neither terms nor perf's modifiers. */
static bool find_event(const char *name, struct probestat_counter *def, const char *spec)
{
	bool has_colon = strchr(name, ':');
	struct vendor_event vendor;

	if (has_colon ? find_qualified_event(name, def, spec) : find_named_event(name, def, spec))
		return true;
	check_perf_spelling(name, spec);
	if (find_vendor_event(name, &vendor)) {
		add_pmu_event(def, vendor.event);
		add_modifiers(vendor.modifiers, def, spec);
		return true;
	}
	if (has_colon)
		require_tracefs(name);
	return false;
}

/* Takes "term=value", or "term" for a value of 1. */
static u64 split_value(char *term, const char *spec)
{
	char *text = strchr(term, '=');
	u64 value = 1;

	if (text) {
		*text++ = '\0';
		if (!parse_u64(text, &value))
			die("event '%s': %s must be a number, not '%s'", spec, term, text);
	}
	return value;
}

/* Sets @event from @name, a term without a value that stands for an event of @pmu. */
static bool set_named_term(const struct pmu *pmu, const char *name, struct probestat_event *event,
			   const char *spec)
{
	struct probestat_event generic;
	struct vendor_event vendor;

	if (pmu_set_alias(pmu, name, event)) {
		pmu_check_parameters(pmu, name, spec);
		return true;
	}
	if (parse_raw_config(name, &generic.config)) {
		event->config |= generic.config;
		return true;
	}
	if (!pmu->core)
		return false;
	if (find_generic_event(name, &generic) && event_is_hardware(&generic)) {
		*event = generic;
		return bind_to_pmu(pmu, event);
	}
	if (strchr(name, ':') || !find_vendor_event(name, &vendor) ||
	    (vendor.event.type != PERF_TYPE_RAW && vendor.event.type != pmu->type))
		return false;
	event->config |= vendor.event.config;
	event->config1 |= vendor.event.config1;
	return true;
}

/* @pmu is NULL for a generic event. */
static void set_term(const struct pmu *pmu, char *term, struct probestat_event *event,
		     const char *spec)
{
	size_t length = strcspn(term, "=");
	__autofree char *spelling = xasprintf("%.*s=", (int)length, term);
	struct suggestions suggestions = { .input = term };
	bool bare = !term[length];
	u64 value;

	/* Some of perf's own terms take text. */
	if (!bare && !parse_u64(term + length + 1, &value))
		check_perf_spelling(spelling, spec);
	value = split_value(term, spec);
	if (pmu_set_term(pmu, term, value, event) ||
	    (pmu && bare && set_named_term(pmu, remove_quotes(term), event, spec)))
		return;
	check_perf_spelling(spelling, spec);
	if (!pmu)
		die("event '%s': unknown term '%s'; use name, config, config1 or config2", spec,
		    term);
	pmu_suggest_names(pmu, &suggestions);
	die("event '%s': %s has no term or event '%s'%s", spec, pmu->name, term,
	    suggestions_format(&suggestions));
}

static void parse_numeric(char *terms, struct probestat_counter *def, const char *spec)
{
	while (terms) {
		char *term = split_unquoted(&terms, "/");
		u64 type;

		if (!strncmp(term, "type=", strlen("type="))) {
			type = split_value(term, spec);
			if (type > UINT32_MAX)
				die("event '%s': the type is too big", spec);
			def->events[0].type = type;
			def->nr_events = 1;
		} else if (*term && !is_name_term(term)) {
			set_term(NULL, term, &def->events[0], spec);
		}
	}
	if (!def->nr_events)
		die("event '%s' has no type; write type=N/config=N", spec);
}

/* Adds an event for the PMU called @pattern, or else for each that matches it. */
static bool add_pmus(const char *pattern, struct probestat_counter *def)
{
	const struct pmu *named = pmu_find_by_name(pattern);

	vec_for_each(pmu, get_pmus())
		if (named ? pmu == named : pmu_matches(pmu, pattern))
			add_pmu_event(def, (struct probestat_event){ .type = pmu->type });
	return def->nr_events;
}

/* "pmu/terms/modifiers", or "event/terms/modifiers".  Gives the modifiers. */
static const char *parse_terms(char *text, struct probestat_counter *def, const char *spec)
{
	const char *head = remove_quotes(split_unquoted(&text, "/"));
	char *terms = split_unquoted(&text, "/");
	__autofree const struct pmu **pmus = NULL;

	if (!add_pmus(head, def) && !find_event(head, def, spec)) {
		struct suggestions suggestions = { .input = head };

		if (strchr(head, ':'))
			die_unknown_event(head);
		vec_for_each(known, get_pmus())
			suggestions_add(&suggestions, known->name);
		die("event '%s': this machine has no PMU '%s'%s", spec, head,
		    suggestions_format(&suggestions));
	}
	if (!text)
		die("event '%s' lacks its closing '/'", spec);
	pmus = xcalloc(counter_count_events(def), sizeof(*pmus));
	for (u32 i = 0; i < counter_count_events(def); i++)
		pmus[i] = pmu_find_by_type(counter_get_event(def, i)->type);
	while (terms) {
		const char *term = split_unquoted(&terms, ",");

		for (u32 i = 0; i < counter_count_events(def) && *term && !is_name_term(term);
		     i++) {
			__autofree char *copy = xstrdup(term);

			set_term(pmus[i], copy, counter_get_event(def, i), spec);
		}
	}
	return text + (*text == ':');
}

static bool is_clock(const struct probestat_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static void finish_modifiers(struct probestat_counter *def, const char *spec, bool kernel_mode)
{
	u32 modes = def->flags & EXCLUDE_ALL;

	def->flags &= ~EXCLUDE_ALL;
	if (!modes && event_is_hardware(&def->events[0]))
		modes = kernel_mode ? PROBESTAT_COUNTER_EXCLUDE_KERNEL :
				      PROBESTAT_COUNTER_EXCLUDE_USER;
	if (modes)
		def->flags |= EXCLUDE_ALL & ~modes;

	/* perf accepts these modifiers, and ignores them. */
	if (def->flags & WALL_CLOCK_FLAGS && def->flags & ~WALL_CLOCK_FLAGS)
		die("event '%s': wall-clock time takes no modifier; drop it", spec);
	if (def->precise && is_clock(&def->events[0]))
		die("event '%s': a clock cannot be sampled precisely; drop the modifier p", spec);
	if ((def->events[0].type == PERF_TYPE_SOFTWARE ||
	     def->events[0].type == PERF_TYPE_TRACEPOINT) &&
	    (def->flags & (PROBESTAT_COUNTER_GUEST | PROBESTAT_COUNTER_HOST)) ==
		    PROBESTAT_COUNTER_GUEST)
		die("event '%s': only a hardware event can count in guests; drop the modifier G",
		    spec);
	if (def->events[0].type == PERF_TYPE_TRACEPOINT && modes &&
	    !(modes & ~PROBESTAT_COUNTER_EXCLUDE_HV))
		die("event '%s': a tracepoint has no hypervisor mode; drop the modifier h", spec);
}

bool is_hardware_event(const struct probestat_event *event, u32 id)
{
	const struct generic_event *generic = &hardware_events[id];
	const struct pmu *pmu;
	struct probestat_event known = {};

	if (event->type == PERF_TYPE_HARDWARE)
		return (u32)event->config == id;
	if (event->type == PERF_TYPE_HW_CACHE || !event_is_hardware(event))
		return false;
	pmu = find_core_pmu(event->type);
	return pmu &&
	       (pmu_set_alias(pmu, generic->synonym ?: generic->name, &known) ||
		pmu_set_alias(pmu, generic->arm_alias, &known)) &&
	       known.config == event->config;
}

/* Handles the PMUs that cannot count for a thread. */
static void check_pmu(struct probestat_counter *def, const char *spec)
{
	const struct pmu *pmu = pmu_find_by_type(def->events[0].type);
	bool is_shared = pmu && !pmu->core && pmu->cpus.nr;

	if (pmu && pmu_writes_trace(pmu))
		die("event '%s': %s only writes a trace to an AUX buffer; use perf record", spec,
		    pmu->name);
	if (def->more_events.count > (is_shared ? PROBESTAT_MAX_MORE_EVENTS : 0))
		die("event '%s' is the sum of too many PMUs; name one, as in %s/EVENT/", spec,
		    pmu ? pmu->name : "PMU");
	if (!is_shared)
		return;
	for (u32 i = 1; i < counter_count_events(def); i++) {
		const cpu_list *cpus = &pmu_find_by_type(counter_get_event(def, i)->type)->cpus;

		if (cpus->nr != pmu->cpus.nr ||
		    memcmp(cpus->items, pmu->cpus.items, cpus->nr * sizeof(*cpus->items)))
			die("event '%s': its PMUs have different CPUs; name one, such as %s", spec,
			    pmu->name);
	}
	def->flags |= PROBESTAT_COUNTER_PER_CPU;
	def->cpus = (struct probestat_array){ (uintptr_t)pmu->cpus.items, pmu->cpus.nr,
					      sizeof(*pmu->cpus.items) };
}

static void parse_event(const char *spec, struct probestat_counter *def, bool kernel_mode)
{
	__autofree char *text = xstrdup(spec);
	const char *modifiers;

	if (is_numeric_event(text)) {
		modifiers = split_modifiers(text);
		parse_numeric(text, def, spec);
	} else if (strchr(text, '/')) {
		modifiers = parse_terms(text, def, spec);
	} else {
		modifiers = split_modifiers(text);
		if (!find_event(remove_quotes(text), def, spec))
			die_unknown_event(text);
	}
	add_modifiers(modifiers, def, spec);
	finish_modifiers(def, spec, kernel_mode);
	check_pmu(def, spec);

	if (def->flags & PROBESTAT_COUNTER_EXCLUDE_USER)
		return;
	if (is_hardware_event(&def->events[0], PERF_COUNT_HW_INSTRUCTIONS))
		def->flags |= PROBESTAT_COUNTER_INSTRUCTIONS;
	if (is_hardware_event(&def->events[0], PERF_COUNT_HW_BRANCH_INSTRUCTIONS))
		def->flags |= PROBESTAT_COUNTER_BRANCHES |
			      (counts_only_taken_branches(def) ? PROBESTAT_COUNTER_TAKEN_ONLY : 0);
}

/* Returns the scale that the PMU of @event gives to an alias in @spec. */
static struct event_scale find_alias_scale(const struct probestat_event *event, const char *spec)
{
	const struct pmu *pmu = pmu_find_by_type(event->type);
	__autofree char *text = xstrdup(spec);
	struct event_scale scale = {};

	for (char *rest = text; pmu && rest && !scale.factor;)
		scale = pmu_read_scale(pmu, remove_quotes(split_unquoted(&rest, "/,:")));
	return scale;
}

static struct event_scale find_scale(struct probestat_counter *def, const char *spec)
{
	struct event_scale scale = find_alias_scale(&def->events[0], spec);

	for (u32 i = 1; i < counter_count_events(def); i++)
		if (find_alias_scale(counter_get_event(def, i), spec).factor != scale.factor)
			die("event '%s': its PMUs differ in scale; name one, as in PMU/EVENT/",
			    spec);
	return scale;
}

/* Names are keys in the report.  An event counted both ways gets "@cpu" on its per-CPU name. */
static void make_last_name_unique(struct counters *counters)
{
	size_t last = counters->nr - 1;

	for (size_t i = 0; i < last; i++) {
		bool per_cpu = counters->defs[i].flags & PROBESTAT_COUNTER_PER_CPU;
		char **name = &counters->names[per_cpu ? i : last], *old_name = *name;

		if (strcmp(counters->names[i], counters->names[last]))
			continue;
		if (per_cpu == !!(counters->defs[last].flags & PROBESTAT_COUNTER_PER_CPU))
			die("two events are called '%s'; drop one, or give it another name=",
			    old_name);
		*name = xasprintf("%s@cpu", old_name);
		free(old_name);
	}
}

void events_parse(struct counters *counters, const char *list, bool per_cpu)
{
	__autofree char *ungrouped = expand_event_groups(list);
	__autofree char *expanded = expand_tracepoint_globs(ungrouped);

	for (list = expanded; list;) {
		__autofree char *spec = take_next_event(&list);
		struct probestat_counter def = { .flags = per_cpu ? PROBESTAT_COUNTER_PER_CPU : 0 };

		if (counters->nr == PROBESTAT_MAX_COUNTERS)
			die("a session has at most %d events; count the rest in another run",
			    PROBESTAT_MAX_COUNTERS);
		parse_event(spec, &def, counters->kernel_mode);
		counters->defs[counters->nr] = def;
		counters->units[counters->nr] = is_clock(&def.events[0]) ? "ns" : NULL;
		counters->scales[counters->nr] = find_scale(&def, spec);
		counters->names[counters->nr] = get_event_name(spec);
		counters->nr++;
		make_last_name_unique(counters);
	}
}

void events_check_counting(const struct counters *counters)
{
	for (size_t i = 0; i < counters->nr; i++) {
		const struct probestat_counter *def = &counters->defs[i];

		if (def->precise)
			die("event '%s': the modifier p is only for annotate and record; drop it",
			    counters->names[i]);
		if (def->flags & PROBESTAT_COUNTER_EXCLUDE_IDLE &&
		    def->flags & PROBESTAT_COUNTER_PER_CPU)
			die("event '%s': Linux cannot leave idle time out of a CPU's count;\n"
			    "drop the modifier I, or count it with -e",
			    counters->names[i]);
		if (is_clock(&def->events[0]) && def->flags & (PROBESTAT_COUNTER_EXCLUDE_USER |
							       PROBESTAT_COUNTER_EXCLUDE_KERNEL))
			die("event '%s': a clock counts user and kernel time alike; drop the\n"
			    "modifier, or count cycles:u or cycles:k",
			    counters->names[i]);
	}
}
