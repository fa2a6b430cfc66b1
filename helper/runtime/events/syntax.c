// SPDX-License-Identifier: GPL-2.0
#include "lib/format.h"
#include "runtime/events/syntax.h"

#define MODIFIERS "ukhIGHpPSDWebR"

/* The length of @text up to the first of @delimiters that is not between single quotes. */
static size_t get_unquoted_span(const char *text, const char *delimiters)
{
	bool is_quoted = false;
	size_t length = 0;

	for (; text[length] && (is_quoted || !strchr(delimiters, text[length])); length++)
		is_quoted ^= text[length] == '\'';
	return length;
}

char *split_unquoted(char **text, const char *delimiters)
{
	char *start = *text, *end;

	if (!start)
		return NULL;
	end = start + get_unquoted_span(start, delimiters);
	*text = *end ? end + 1 : NULL;
	*end = '\0';
	return start;
}

char *remove_quotes(char *text)
{
	size_t length = strlen(text);

	if (length < 2 || text[0] != '\'' || text[length - 1] != '\'')
		return text;
	text[length - 1] = '\0';
	return text + 1;
}

static bool is_modifier_suffix(const char *text)
{
	return text[0] == ':' && text[1] && !text[1 + strspn(text + 1, MODIFIERS)];
}

const char *split_modifiers(char *text)
{
	char *colon = strrchr(text, ':');

	if (!colon || !is_modifier_suffix(colon))
		return "";
	*colon = '\0';
	return colon + 1;
}

bool is_numeric_event(const char *text)
{
	return text[strcspn(text, "=/,:{'")] == '=';
}

bool is_name_term(const char *term)
{
	return !strncmp(term, "name=", strlen("name="));
}

char *take_next_event(const char **list)
{
	const char *start = *list, *end = start,
		   *delimiters = is_numeric_event(start) ? "," : ",/{";

	for (;;) {
		end += get_unquoted_span(end, delimiters);
		if (!*end || *end == ',')
			break;
		end += 1 + get_unquoted_span(end + 1, *end == '{' ? "}" : "/");
		end += !!*end;
	}
	*list = *end ? end + 1 : NULL;
	return xstrndup(start, end - start);
}

char *get_event_name(const char *event)
{
	__autofree char *text = xstrdup(event);

	if (is_numeric_event(text))
		split_modifiers(text);
	for (char *rest = text; rest;) {
		char *term = split_unquoted(&rest, "/,");

		if (!is_name_term(term))
			continue;
		term = remove_quotes(term + strlen("name="));
		if (!*term)
			die("event '%s': the name is empty", event);
		return xstrdup(term);
	}
	return xstrdup(event);
}

/* Appends @member to *@list, with those of its group's modifier @letters that change it. */
static void append_member(char **list, const char *member, const char *letters)
{
	__autofree char *copy = xstrdup(member);
	const char *slash = is_numeric_event(member) ? NULL : strrchr(member, '/');
	const char *own_letters = slash ? slash + 1 : split_modifiers(copy);
	const char *colon = slash || *own_letters ? "" : ":";

	append_format(list, ",", "%s", member);
	for (; *letters; letters++) {
		if (strchr(IMPLIED_MODIFIERS, *letters) ||
		    (*letters != 'p' && strchr(own_letters, *letters)))
			continue;
		append_format(list, "", "%s%c", colon, *letters);
		colon = "";
	}
}

static char *take_nonempty_event(const char **list)
{
	char *event = take_next_event(list);

	if (!*event)
		die("an event is missing from the list; write it as in cycles,instructions");
	return event;
}

char *expand_event_groups(const char *list)
{
	char *expanded = NULL;

	while (list) {
		__autofree char *item = take_nonempty_event(&list), *copy = xstrdup(item);
		char *suffix = copy;
		const char *members;

		split_unquoted(&suffix, "{");
		members = split_unquoted(&suffix, "}");
		if (members && (!suffix || members[get_unquoted_span(members, "{")] ||
				(*suffix && !is_modifier_suffix(suffix))))
			die("'%s' is not a group of events; write it like {cycles,instructions}:u",
			    item);
		if (!members)
			append_member(&expanded, item, "");
		while (members) {
			__autofree char *member = take_nonempty_event(&members);

			append_member(&expanded, member, suffix + !!*suffix);
		}
	}
	return expanded;
}
