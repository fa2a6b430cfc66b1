// SPDX-License-Identifier: GPL-2.0
/* The parser of probes, and the matching of names. */
#include <stdio.h>

#include "parsers.h"
#include "host/resolve/pattern.h"
#include "host/resolve/syntax.h"

#define pick_random(array) ((array)[below(ARRAY_SIZE(array))])

static struct probe parsed;

static void parse_probe(void *text)
{
	probe_free(&parsed);
	probe_parse(&parsed, text);
}

static const char *const functions[] = {
	"parse",
	"json_*",
	"_Z3foov",
	"foo.part.0",
	"ns::Box::put",
	"::put",
	"put(int, char*) const",
	"twice<std::pair<int, long> >",
	"Box::operator<<",
	"operator()(int)",
	"operator new[]",
	"operator%",
	"Box::operator unsigned long() const",
	"(anonymous namespace)::f",
	"f(int, ...)",
	"f()::{lambda(int)#1}::operator()",
	"<a::B as c::D<fn() -> u8>>::e",
	"net/http.(*Server).Serve",
	"main.Map[go.shape.int_0]",
	"go:struct { io.Reader; io.Closer }.Close",
	"go:(*struct { io.Reader }).Read",
	"größe",
};

static const char *const files[] = { "lex.c", "../src/lex.c", "/a/../c++/vector", "x-1.2/y.cc" };

static bool strings_equal(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static bool points_equal(const struct point *a, const struct point *b)
{
	return a->kind == b->kind && strings_equal(a->name, b->name) &&
	       strings_equal(a->qualifier, b->qualifier) && strings_equal(a->library, b->library) &&
	       a->number == b->number;
}

/* Generates a random point, and writes its probe syntax to @text. */
static struct point generate_point(FILE *text)
{
	struct point point = { .kind = below(POINT_MARKER + 1),
			       .name = (char *)pick_random(functions) };

	if (point.kind == POINT_MARKER) {
		point.qualifier = "libc";
		point.name = below(2) ? "setjmp" : "*";
		fprintf(text, "%%sdt_%s:%s", point.qualifier, point.name);
	} else if (point.kind == POINT_ADDRESS) {
		point.number = random();
		point.name = xasprintf("0x%llx", point.number);
		fputs(point.name, text);
	} else {
		if (point.kind == POINT_RELATIVE && below(2))
			point.name = (char *)pick_random(files);
		else if (point.kind == POINT_LINE || below(2))
			point.qualifier = point.kind == POINT_RELATIVE ? NULL :
									 (char *)pick_random(files);
		fprintf(text, "%s%s%s", point.name, point.qualifier ? "@" : "",
			point.qualifier ?: "");
	}
	if (!below(4)) {
		point.library = "libstdc++.so.6";
		fprintf(text, "@%s", point.library);
	}

	if (point.kind == POINT_ENTRY || point.kind == POINT_RETURN)
		fputs(point.kind == POINT_ENTRY ? "%entry" : "%return", text);
	if (point.kind == POINT_OFFSET || point.kind == POINT_LINE ||
	    point.kind == POINT_RELATIVE) {
		point.number = below(5000);
		fprintf(text, point.kind == POINT_OFFSET ? "+%#llx" : ":%llu", point.number);
	}
	return point;
}

static bool parses_generated_probe(void)
{
	static const char *const lists[] = { NULL, "len",
					     "constant tok->kind name:string $retval" };
	const char *variables = pick_random(lists);
	struct point from, to = {};
	__autofree char *text = NULL;
	bool range = below(2);
	size_t length;
	FILE *file = open_memory_stream(&text, &length);

	from = generate_point(file);
	if (range) {
		fputs("..", file);
		to = generate_point(file);
	}
	if (variables)
		fprintf(file, " %s", variables);
	fclose(file);
	if (survives(parse_probe, text) && parsed.range == range &&
	    points_equal(&parsed.from, &from) && points_equal(&parsed.to, &to) &&
	    strings_equal(parsed.variables, variables))
		return true;
	note("%s", text);
	return false;
}

static bool handles_random_text(void)
{
	static const char *const tokens[] = { "a",     "0x",   "1",   "..",	".",
					      "/",     ":",    "::",  "@",	"+",
					      "%",     "(",    ")",   "<",	">",
					      "[",     "]",    " ",   "*",	"operator",
					      "entry", "sdt_", ".so", " const", "\377" };
	struct function_name name = { (char *)pick_random(functions), "(int)" };
	struct pattern pattern;
	char text[256], *end = text;

	*end = '\0';
	for (size_t count = below(10); count; count--)
		end = stpcpy(end, pick_random(tokens));
	pattern_init(&pattern, text, below(2));
	pattern_matches(&pattern, &name);
	pattern_matches(&pattern, &(struct function_name){ text, "" });
	pattern_free(&pattern);
	path_matches(text, "/a/a");
	if (!survives(parse_probe, text))
		return strstr(die_message, parsed.text);
	return *parsed.text && strstr(text, parsed.text) &&
	       (parsed.from.name || parsed.from.qualifier);
}

static void check_errors(void)
{
	static const char *const cases[][2] = {
		{ "", "lacks a function" },
		{ "a..", "lacks a function" },
		{ "lex.c:", "needs a line number" },
		{ "lex.c:-1", "needs a line number" },
		{ "lex.c:99999999999", "needs a line number" },
		{ "f..12", "must start at a line" },
		{ "f%exit", "use %entry or %return" },
		{ "f+1x", "needs a number" },
		{ "f:1%return", "only one of" },
		{ "f@", "after the @" },
		{ "f(int", "not closed" },
		{ "0xfg", "not an address" },
		{ "%start", "is not %begin" },
		{ "%begin..f", "one end of a range" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (!check(!survives(parse_probe, (void *)cases[i][0]) &&
				   strstr(die_message, cases[i][1]),
			   "the parser rejects the probe '%s'", cases[i][0]))
			note("%s", die_message);
}

static void check_patterns(void)
{
	static const struct {
		const char *query;
		struct function_name name;
		bool go, matches;
	} cases[] = {
		{ "put", { "ns::Box<a::b>::put", "(int)" }, false, true },
		{ "Box::put", { "ns::Box<a::b>::put", "(int)" }, false, true },
		{ "ox::put", { "ns::Box::put", "(int)" }, false, false },
		{ "b", { "f<a::b>", "()" }, false, false },
		{ "f<a<b>>", { "f<a<b> >", "()" }, false, true },
		{ "f<int>", { "f<long>", "()" }, false, false },
		{ "f(void)", { "f", "()" }, false, true },
		{ "f(int)", { "f", "(int) const" }, false, false },
		{ "f(char *)", { "f", "(char*)" }, false, true },
		{ "operator<", { "operator<<", "(int)" }, false, false },
		{ "operator<<", { "std::operator<< <char>", "(int)" }, false, true },
		{ "operator*", { "operator+", "()" }, false, false },
		{ "Box::p*", { "ns::Box::put", "(int)" }, false, true },
		{ "Shelf::weigh", { "<crab::Shelf as crab::Weigh>::weigh", "" }, false, true },
		{ "crab::id", { "crab::id::<u32>", "" }, false, true },
		{ "http.Server.Serve", { "net/http.(*Server).Serve", "" }, true, true },
		{ "main.(*T).M", { "main.(*BigT).M", "" }, true, false },
		{ "main.Map", { "main.Map[go.shape.int_0]", "" }, true, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pattern pattern;

		pattern_init(&pattern, cases[i].query, cases[i].go);
		is(pattern_matches(&pattern, &cases[i].name), cases[i].matches,
		   "the pattern %s is compared correctly with %s%s", cases[i].query,
		   cases[i].name.path, cases[i].name.signature);
		pattern_free(&pattern);
	}
}

int main(void)
{
	holds(parses_generated_probe,
	      "a generated probe parses to the points that it was generated from");
	holds(handles_random_text, "any text is a probe, or gives an error that quotes it");
	check(survives(parse_probe, "f@lex.c:120..130") &&
		      points_equal(&parsed.to,
				   &(struct point){ POINT_LINE, "f", "lex.c", NULL, 130 }),
	      "a bare number ends a range in the same file");
	check_errors();
	check_patterns();
	check(path_matches("./src/../lex.c", "/a/lex.c"),
	      "a source path is normalised before it is matched");
	check(!path_matches("lex.c", "/a/flex.c"), "a source path matches only whole components");
	return finish();
}
