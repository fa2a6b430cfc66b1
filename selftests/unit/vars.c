// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded properties of the parsers of variables and conditions, and of the module's checker.
 * SEED=N picks other cases, and FUZZ_SECONDS=N runs each property for that long.
 */
#include <sanitizer/lsan_interface.h>
#include <stdarg.h>
#include <stdio.h>

#include "host/dwarf/units.h"
#include "host/elf/symbols.h"
#include "host/variables/filter.h"
#include "host/variables/list.h"
#include "fetch-host.h"
#include "tap.h"

static const char *const events[] = { "cycles", "page-faults", "cycles:k" };

static u64 get_random(u64 count)
{
	return ((u64)random() << 31 | random()) % count;
}

#define ANY(array) ((array)[get_random(ARRAY_SIZE(array))])

static char text[8192];

static __printf(1, 2) void append_text(const char *fmt, ...)
{
	size_t used = strlen(text);
	va_list args;

	va_start(args, fmt);
	vsnprintf(text + used, sizeof(text) - used, fmt, args);
	va_end(args);
}

/* A hit: s and t are signed, u is unsigned, and name is a string. */
static const char *const names[] = { "s", "t", "u", "name" };
static const char *const strings[] = { "", "a", "exactly8", "exactly8+", "sixteen bytes ok" };
static const u64 edges[] = { 0, 1, 2, 4096, -1, -2, INT64_MAX, INT64_MIN };

static struct {
	u64 words[3 + 2];
	const char *name;
	u32 valid;
	u64 counters[ARRAY_SIZE(events)];
} hit;

/* Kleene's logic: "and" is the least of its operands, "or" the greatest. */
enum truth {
	NO = -1,
	UNKNOWN,
	YES
};

static bool random_term(__int128 *value)
{
	u64 number = ANY(edges), index = get_random(3);

	switch (get_random(5)) {
	case 0:
		append_text("%lld", number);
		*value = (s64)number;
		return true;
	case 1:
		append_text("%#llx", number);
		*value = number;
		return true;
	case 2:
		append_text("%s", events[index]);
		*value = hit.counters[index];
		return true;
	case 3:
		append_text(get_random(2) ? "%s & 6" :
			    get_random(2) ? "(%s & 6)" :
					    "((%s & 14)) & 7",
			    names[index]);
		*value = hit.words[index] & 6;
		break;
	default:
		append_text("%s", names[index]);
		*value = index < 2 ? (__int128)(s64)hit.words[index] : (__int128)hit.words[index];
		break;
	}
	return hit.valid & BIT(index);
}

static enum truth random_comparison(void)
{
	static const char *const relations[] = { "<", " <= ", "==", " != ", " >= ", ">", "" };
	static const u8 holds[] = { 1, 3, 2, 5, 6, 4, 5 }; /* if less, equal, greater */
	u64 relation = get_random(ARRAY_SIZE(relations));
	__int128 a, b = 0;
	bool known;

	if (!get_random(6)) {
		const char *other = ANY(strings);

		append_text("name == \"%s\"", other);
		return !(hit.valid & BIT(3)) ? UNKNOWN : strcmp(hit.name, other) ? NO : YES;
	}
	known = random_term(&a);
	append_text("%s", relations[relation]);
	if (*relations[relation])
		known &= random_term(&b);
	return !known ? UNKNOWN : holds[relation] & BIT((a >= b) + (a > b)) ? YES : NO;
}

static enum truth random_condition(int depth)
{
	enum truth any = NO;

	for (int i = get_random(2); i >= 0; i--) {
		enum truth all = YES;

		for (int j = get_random(2); j >= 0; j--) {
			bool negated = !get_random(4), nested = depth && get_random(2);
			enum truth one;

			append_text("%s%s", negated ? "!" : "", nested || negated ? "(" : "");
			one = nested ? random_condition(depth - 1) : random_comparison();
			append_text("%s%s", nested || negated ? ")" : "", j ? " && " : "");
			one = negated ? -one : one;
			all = one < all ? one : all;
		}
		append_text("%s", i ? "||" : "");
		any = all > any ? all : any;
	}
	return any;
}

static void random_hit(void)
{
	for (size_t i = 0; i < 3; i++) {
		hit.words[i] = ANY(edges);
		hit.counters[i] = ANY(edges);
	}
	hit.name = ANY(strings);
	memset(&hit.words[3], 0, 16);
	memcpy(&hit.words[3], hit.name, strlen(hit.name));
	hit.valid = get_random(16) | get_random(16);
}

static bool filter_keeps(const struct fetch_code *code, const struct plan *plan)
{
	struct ps_layout layout =
		host_layout(&(struct probestat_probe){ .nr_vars = 4, .string_size[3] = 16 });
	struct ps_program program = { code->insns.items, code->insns.nr };
	u64 counters[ARRAY_SIZE(events)];

	for (size_t i = 0; i < plan->counters.nr; i++)
		for (size_t j = 0; j < ARRAY_SIZE(events); j++)
			if (!strcmp(plan->counters.items[i], events[j]))
				counters[i] = hit.counters[j];
	if (ps_fetch_check(&program, &layout, plan->counters.nr, true))
		die("the module would refuse '%s'", text);
	return ps_fetch_run(&program, &(struct ps_fetch_state){ .layout = &layout,
								.words = hit.words,
								.valid = hit.valid,
								.counters = counters });
}

static bool filter_agrees_with_logic(void)
{
	static struct plan plan;
	struct expr exprs[ARRAY_SIZE(names)];
	struct var_slot slots[ARRAY_SIZE(names)];
	struct condition *condition;
	struct fetch_code code = {};
	expr_vec parsed = {};
	bool expected, kept;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		exprs[i].text = (char *)names[i];
		slots[i] = (struct var_slot){ .expr = &exprs[i],
					      .known = true,
					      .is_signed = i < 2,
					      .string_size = i == 3 ? 16 : 0 };
	}
	random_hit();
	expected = random_condition(1) == YES;
	condition = condition_parse(text, events, ARRAY_SIZE(events), &plan, &parsed);
	condition_compile(condition, &(slot_vec){ .items = slots, .nr = ARRAY_SIZE(slots) }, &code);
	kept = filter_keeps(&code, &plan);

	vec_for_each(expr, &parsed)
		expr_free(*expr);
	free(parsed.items);
	condition_free(condition);
	code_clear(&code);
	return kept == expected;
}

static unsigned long accepted;

/* Whatever the checker takes must run without a report from the sanitizers. */
static bool checked_program_is_safe(void)
{
	struct ps_layout layout =
		host_layout(&(struct probestat_probe){ .nr_vars = 3, .string_size = { 0, 16, 0 } });
	struct probestat_fetch code[64];
	struct ps_program program = { code, 0 };
	u64 regs[HOST_REGISTERS] = {}, counters[2] = {}, words[4] = {};
	struct ps_fetch_state state = {
		(void *)regs, PS_MEMORY_USER, &layout, words, 0, get_random(2) ? counters : NULL,
	};

	/* Grow it from the end of each accepted expression, or nearly none would pass. */
	for (int tries = 0; tries < 200 && program.count < ARRAY_SIZE(code) - 20; tries++) {
		u32 kept = program.count,
		    pushes = get_random(4) ? 1 + get_random(3) : get_random(19);

		for (u32 i = 0; i < pushes; i++)
			code[program.count++] = (struct probestat_fetch){ .imm = ANY(edges) };
		for (u32 i = get_random(pushes + 2); i && program.count < ARRAY_SIZE(code); i--)
			code[program.count++] = (struct probestat_fetch){
				.op = get_random(PROBESTAT_NR_FETCH_OPS + 1),
				.arg = get_random(2) ? 0 : get_random(get_random(4) ? 4 : 70),
				.imm = get_random(4) ? 0 : get_random(20),
			};
		if (get_random(4) && program.count < ARRAY_SIZE(code))
			code[program.count++] = (struct probestat_fetch){
				.op = PROBESTAT_FETCH_STORE + get_random(3),
				.arg = get_random(3),
			};
		if (ps_fetch_check(&program, &layout, ARRAY_SIZE(counters), true))
			program.count = kept;
	}
	accepted += program.count;
	ps_fetch_run(&program, &state);
	return state.valid < BIT(layout.nr_vars);
}

static struct binary *self;

static __attribute__((noipa)) bool plan_passes_checker(const struct plan *plan,
						       struct probestat_program at_site)
{
	const struct probestat_probe *def = &plan->probes.items->def;
	const struct probestat_program slices[] = { at_site, def->retval, def->filter };
	struct ps_layout layout = host_layout(def);

	for (size_t i = 0; i < ARRAY_SIZE(slices); i++)
		if (slices[i].count &&
		    ps_fetch_check(&(struct ps_program){ plan->fetch.items + slices[i].first,
							 slices[i].count },
				   &layout, plan->counters.nr, i == 2))
			return false;
	return true;
}

static unsigned long planned;

/* True if the words are refused with a message, or give programs that the module takes. */
static bool plans_or_refuses(const struct vars_site *site, const char *words, const char *by,
			     const char *condition)
{
	struct plan_probe probe = { .name = "probe" };
	struct plan plan = { .probes = { &probe, 1, 1 } };
	struct probestat_program program;
	struct vars *vars;
	jmp_buf caught;
	bool passes;

	/* The helper exits after an error, so it frees nothing then. */
	__lsan_disable();
	die_catcher = &caught;
	if (setjmp(caught)) {
		passes = die_message[0];
	} else {
		vars = vars_new(&plan, by, condition, events, ARRAY_SIZE(events));
		vars_add_probe(vars, 0, words);
		program = vars_fetch(vars, 0, site);
		vars_finish(vars);
		passes = plan_passes_checker(&plan, program);
		planned += program.count > 0;
	}
	die_catcher = NULL;
	__lsan_enable();
	return passes;
}

static void say_junk(const char *const *tokens, size_t nr_tokens)
{
	for (int i = get_random(50) ? get_random(7) : 700; i >= 0; i--) {
		if (get_random(30))
			append_text("%s", tokens[get_random(nr_tokens)]);
		else
			append_text("%c", (int)(1 + get_random(255)));
	}
}

static bool any_text_is_safe(void)
{
	static const char *const tokens[] = {
		"plan",	   "plan",    "at_site",  "hit",
		"hit",	   "strings", "->probes", ".at",
		".first",  ".words",  ".name",	  "->def",
		"[1]",	   "[-1]",    "[",	  "]",
		"(",	   ")",	      "*",	  "&",
		"::",	   ".",	      ":string",  ":string9",
		":log2",   ":s16",    ":x64",	  ":",
		"$retval", "$arg1",   "$arg",	  "%di",
		"%",	   "n=",      " ",	  " ",
		",",	   "tid",     "==",	  "<",
		"!",	   "&&",      "||",	  "1",
		"0x",	   "-",	      "\"",	  "'",
		"\\",	   "cycles",  "NULL",	  "99999999999999999999",
	};
	struct vars_site site = {
		.binary = self,
		.address = binary_lookup_symbol(self, "plan_passes_checker")->address,
		.kind = VARS_AT_ENTRY,
	};
	u64 use = get_random(3);

	say_junk(tokens, ARRAY_SIZE(tokens));
	return plans_or_refuses(&site, use == 0 ? text : NULL, use == 1 ? text : NULL,
				use == 2 ? text : NULL);
}

static bool any_marker_is_safe(void)
{
	static const char *const tokens[] = {
		"-4@", "8@", "8f@", "3@", "%eax", "%ah", "%r9w", "%xmm0",  "(%rax", "(", ",%rdx",
		",8",  ")",  "$",   "16", "-",	  "+",	 "hit",	 "(%rip)", " ",	    "[", "%",
	};
	struct vars_site site = {
		.binary = self,
		.address = self->entry,
		.kind = VARS_AT_POINT,
		.marker_args = text,
	};

	say_junk(tokens, ARRAY_SIZE(tokens));
	return plans_or_refuses(&site, get_random(2) ? "$arg1" : "$arg2:string", NULL, NULL);
}

static void say_name(const struct vars_entry *entry, void *count)
{
	if (!entry->unavailable_reason && !get_random(++*(u64 *)count)) {
		text[0] = 0;
		append_text("%s", entry->name);
	}
}

/* This program's own optimised code is the sample of DWARF locations. */
static bool any_location_compiles(void)
{
	unit_vec *units = binary_get_units(self);
	struct unit *unit = &units->items[get_random(units->nr)];
	struct vars_site site = { .binary = self };
	struct range *range;
	u64 count = 0;

	unit_build_index(self, unit);
	if (!unit->instances.nr)
		return true;
	range = unit->instances.items[get_random(unit->instances.nr)].ranges.items;
	site.kind = get_random(3);
	site.address = range->start + (get_random(2) ? get_random(range->end - range->start) : 0);
	vars_list(&site, say_name, &count);
	return plans_or_refuses(&site, text, NULL, NULL);
}

static void property(const char *name, bool (*holds)(void), long rounds)
{
	u64 end = get_time_ns() + strtoul(getenv("FUZZ_SECONDS") ?: "0", NULL, 0) * NS_PER_SECOND;
	bool passed = true;

	for (long i = 0; passed && (i < rounds || get_time_ns() < end); i++) {
		text[0] = 0;
		passed = holds();
	}
	if (!check(passed, "%s", name))
		note("case: %s", text);
}

int main(void)
{
	srandom(strtoul(getenv("SEED") ?: "1", NULL, 0));
	self = binary_open(NULL, "/proc/self/exe");

	property("a filter agrees with three-valued logic", filter_agrees_with_logic, 20000);
	property("a checked program stays in bounds", checked_program_is_safe, 3000);
	check(accepted > 10000, "the checker took many instructions");
	property("any text is planned or refused", any_text_is_safe, 5000);
	check(planned > 20, "some texts were planned");
	planned = 0;
	property("so are any arguments of a marker", any_marker_is_safe, 5000);
	check(planned > 100, "some markers were planned");
	planned = 0;
	property("so is any variable at any address", any_location_compiles, 2000);
	check(planned > 500, "many variables were planned");
	return finish();
}
