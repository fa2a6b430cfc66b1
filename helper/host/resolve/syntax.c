// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "host/elf/symbol_name.h"
#include "host/resolve/syntax.h"

#define WHITESPACE " \t\n"

bool is_word_char(char c)
{
	return isalnum((u8)c) || c == '_' || c == '$' || (c & 0x80);
}

/* Runs for each token of each candidate's name, and nearly always fails at the first byte. */
static bool starts_with(const char *text, const char *prefix)
{
	return *text == *prefix && !strncmp(text, prefix, strlen(prefix));
}

const char *skip_word(const char *text)
{
	while (is_word_char(*text))
		text++;
	return text;
}

/* If @text starts with one of the @count @prefixes, returns its end.  Otherwise returns NULL. */
static const char *skip_any_prefix(const char *text, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (starts_with(text, prefixes[i]))
			return text + strlen(prefixes[i]);
	return NULL;
}

/* After a space, only a keyword continues the type of a conversion: other words are variables. */
static const char *skip_type(const char *text)
{
	static const char *const keywords[] = { " const", " volatile", " char",	  " short",
						" int",	  " long",     " double", " __int128" };

	for (const char *end;; text = end) {
		end = skip_any_prefix(text, keywords, ARRAY_SIZE(keywords));
		if (end && !is_word_char(*end))
			continue;
		if (starts_with(text, "::") || starts_with(text, "[]"))
			end = text + 2;
		else if (*text == '*' || *text == '&')
			end = text + 1;
		else
			end = *text == '<' ? skip_name_token(text) : skip_word(text);
		if (!end || end == text)
			return text;
	}
}

/* @text follows the word "operator". */
static const char *skip_operator(const char *text)
{
	static const char *const multi_char[] = { "<<=", ">>=", "<=>", "->*", "()", "[]", "<<",
						  ">>",	 "++",	"--",  "&&",  "||", "->" };
	const char *word = text + strspn(text, " ");
	const char *end = skip_any_prefix(word, multi_char, ARRAY_SIZE(multi_char));

	if (!end && *word && strchr("+-*/%^&|~!=<>,", *word))
		end = word + 1 + (word[1] == '=');
	/* A space separates operator< from its template arguments. */
	if (end)
		return end + starts_with(end, " <");
	if (starts_with(word, "\"\" "))
		return skip_word(word + 3);
	if (!is_word_char(*word))
		return text;

	/* The type of a conversion can be several words, if a signature shows where it ends. */
	for (end = word; is_word_char(*end) || (*end && strchr(" *&:", *end));)
		end++;
	return *end == '(' ? end : skip_type(word);
}

static const char *skip_token(const char *text)
{
	/* The parts of generated C++ and Go names that would otherwise end the name. */
	static const char *const generated[] = {
		"non-virtual thunk to ",
		"virtual thunk to ",
		"covariant return thunk to ",
		"transaction clone for ",
		"TLS init function for ",
		"TLS wrapper function for ",
		"type..eq",
		"type..hash",
		"glob..func",
		"type:.",
		"go:textfips",
	};
	const char *end = skip_any_prefix(text, generated, ARRAY_SIZE(generated));

	if (end)
		return is_word_char(end[-1]) ? skip_word(end) : end;
	/* The wrappers that Go generates for the methods of unnamed types. */
	if (starts_with(text, "go:(*") || starts_with(text, "go:struct {") ||
	    starts_with(text, "go:interface {"))
		return text + strlen("go:");
	end = skip_word(text);
	/* Go has "struct {" and "interface {" in names. */
	if (end > text && starts_with(end, " {"))
		return end + 1;
	if (end - text == strlen("operator") && starts_with(text, "operator"))
		return skip_operator(end);
	if (end > text)
		return end;
	return text + (starts_with(text, "::") || starts_with(text, "->") ? 2 : 1);
}

const char *skip_name_token(const char *text)
{
	size_t depth = 0;

	do {
		if (!*text)
			return NULL;
		if (*text == '(' || *text == '<' || *text == '[' || *text == '{')
			depth++;
		else if (depth && (*text == ')' || *text == '>' || *text == ']' || *text == '}'))
			depth--;
		text = skip_token(text);
	} while (depth);
	return text;
}

/* Like skip_name_token(), but includes the qualifiers that can follow a signature. */
static const char *skip_probe_token(const struct probe *probe, const char *text)
{
	static const char *const qualifiers[] = { " const", " volatile", " &&", " &" };
	const char *end = skip_name_token(text);

	if (!end)
		die("'%s' has a %c that is not closed", probe->text, *text);
	for (size_t i = 0; *text == '(' && i < ARRAY_SIZE(qualifiers); i++)
		if (starts_with(end, qualifiers[i]) && !is_word_char(end[strlen(qualifiers[i])]))
			end += strlen(qualifiers[i]);
	/* The parts of a coroutine. */
	while (starts_with(end, " [clone ") && strchr(end, ']'))
		end = strchr(end, ']') + 1;
	return end;
}

/* A file name can have a plus sign, as in c++/vector, but not with only a number after it. */
static bool starts_suffix(const char *text)
{
	if (*text == '+')
		return isdigit((u8)text[1]) && strchr("@:%+", *skip_word(text + 1));
	/* Go writes some dots in the path of a package as %2e. */
	if (*text == '%')
		return !isdigit((u8)text[1]);
	return *text == '@' || (*text == ':' && text[1] != ':');
}

static char *parse_name(const struct probe *probe, const char **text)
{
	const char *start = *text;

	while (**text && !starts_suffix(*text))
		*text = skip_probe_token(probe, *text);
	return *text > start ? xstrndup(start, *text - start) : NULL;
}

static u64 parse_line(const struct probe *probe, const char *text)
{
	u64 line;

	if (!text || text[strspn(text, "0123456789")] || !parse_u64(text, &line) ||
	    line > INT32_MAX)
		die("'%s' needs a line number after the colon, as in lex.c:120 or parse:3",
		    probe->text);
	return line;
}

static bool is_library(const char *name)
{
	const char *suffix = strstr(name, ".so");

	return suffix && (!suffix[3] || (suffix[3] == '.' && isdigit((u8)suffix[4])));
}

static void set_qualifier(const struct probe *probe, struct point *point, const char **text)
{
	char *word, **slot;

	*text += **text == '@';
	word = parse_name(probe, text);
	if (!word)
		die("'%s' needs a source file, a version or a library after the @", probe->text);
	slot = is_library(word) ? &point->library : &point->qualifier;
	if (*slot) {
		free(word);
		die("'%s' has more than one @FILE or @LIBRARY; remove one", probe->text);
	}
	*slot = word;
}

static void parse_suffix(const struct probe *probe, struct point *point, const char **text)
{
	char sign = *(*text)++, word[32] = "";
	const char *start = *text;

	if (sign == '@') {
		set_qualifier(probe, point, text);
		return;
	}
	*text += strcspn(start, "@%:+");
	if (*text - start < (ptrdiff_t)sizeof(word))
		memcpy(word, start, *text - start);
	if (point->kind != POINT_FUNCTION)
		die("'%s' can have only one of :LINE, +OFFSET, %%entry and %%return", probe->text);

	if (sign == ':') {
		point->kind = point->qualifier ? POINT_LINE : POINT_RELATIVE;
		point->number = parse_line(probe, word);
	} else if (sign == '+') {
		point->kind = POINT_OFFSET;
		if (!parse_u64(word, &point->number))
			die("'%s' needs a number after the +, as in parse+0x1c", probe->text);
	} else if (!strcmp(word, "entry")) {
		point->kind = POINT_ENTRY;
	} else if (!strcmp(word, "return")) {
		point->kind = POINT_RETURN;
	} else {
		die("'%s' has an unknown suffix; use %%entry or %%return", probe->text);
	}
}

static void parse_marker(const struct probe *probe, struct point *point, const char *text)
{
	text += starts_with(text, "sdt_") ? strlen("sdt_") : 0;
	point->kind = POINT_MARKER;
	point->name = parse_name(probe, &text);
	if (point->name && *text == ':') {
		text++;
		point->qualifier = point->name;
		point->name = parse_name(probe, &text);
	}
	if (point->qualifier && *text == '@') {
		text++;
		set_qualifier(probe, point, &text);
	}
	if (!point->name || !point->qualifier || *text)
		die("'%s' is not %%begin, %%end or a marker such as %%sdt_libc:setjmp",
		    probe->text);
}

static void parse_point(const struct probe *probe, struct point *point, const char *text)
{
	if (!strcmp(text, "%begin") || !strcmp(text, "%end")) {
		point->kind = text[1] == 'b' ? POINT_BEGIN : POINT_END;
		if (probe->range)
			die("'%s': %s cannot be one end of a range; probe it as a point",
			    probe->text, text);
		return;
	}
	if (*text == '%') {
		parse_marker(probe, point, text + 1);
		return;
	}

	point->name = parse_name(probe, &text);
	if (point->name)
		remove_abi_tags(point->name);
	while (*text)
		parse_suffix(probe, point, &text);
	if (!point->name && point->kind != POINT_LINE)
		die("'%s' lacks a function, a line or an address; see probestat stat --help",
		    probe->text);
	if (point->name && starts_with(point->name, "0x") && !strchr(point->name, '.')) {
		if (point->kind != POINT_FUNCTION || point->qualifier ||
		    !parse_u64(point->name, &point->number))
			die("'%s' is not an address such as 0x4011d6", probe->text);
		point->kind = POINT_ADDRESS;
	}
}

/* In lex.c:120..130 the second line takes all but its number from the first. */
static void parse_end(struct probe *probe, const char *text)
{
	const struct point *from = &probe->from;

	if (!*text || text[strspn(text, "0123456789")]) {
		parse_point(probe, &probe->to, text);
		return;
	}
	if (from->kind != POINT_LINE && from->kind != POINT_RELATIVE)
		die("'%s' ends at a bare number, so it must start at a line, as in lex.c:120..130",
		    probe->text);
	probe->to.number = parse_line(probe, text);
	probe->to.kind = from->kind;
	probe->to.name = xstrdup_or_null(from->name);
	probe->to.qualifier = xstrdup_or_null(from->qualifier);
	probe->to.library = xstrdup_or_null(from->library);
}

/* Two dots also mean a parent directory. */
static bool starts_range(const char *start, const char *cursor)
{
	return starts_with(cursor, "..") &&
	       !(cursor[2] == '/' && (cursor == start || cursor[-1] == '/' || cursor[-1] == '@'));
}

void probe_parse(struct probe *probe, const char *text)
{
	const char *end, *dots = NULL, *rest;
	size_t length;

	text += strspn(text, WHITESPACE);
	*probe = (struct probe){ .text = xstrdup(text) };
	for (end = text; *end && !strchr(WHITESPACE, *end); end = skip_probe_token(probe, end))
		if (!dots && starts_range(text, end))
			dots = end;
	length = end - text;
	probe->text[length] = '\0';
	rest = end + strspn(end, WHITESPACE);
	probe->range = dots;

	/* Keep the temporary string in probe->variables, so that it is freed after die(). */
	probe->variables = xstrndup(text, dots ? (size_t)(dots - text) : length);
	parse_point(probe, &probe->from, probe->variables);
	free(probe->variables);
	probe->variables = *rest ? xstrdup(rest) : NULL;
	if (dots)
		parse_end(probe, probe->text + (dots - text) + 2);
}

static void point_free(struct point *point)
{
	free(point->name);
	free(point->qualifier);
	free(point->library);
}

void probe_free(struct probe *probe)
{
	point_free(&probe->from);
	point_free(&probe->to);
	free(probe->variables);
	free(probe->text);
}
