/* SPDX-License-Identifier: GPL-2.0 */
/* The punctuation of perf's event syntax.  Nothing here reads sysfs. */
#pragma once

#include "runtime/events/events.h"

/*
 * The modifiers that change nothing: every counter is pinned, is in no group, is read at each hit,
 * and is sampled as precisely as its PMU allows.
 */
#define IMPLIED_MODIFIERS "DWSP"

/* As strsep(), but a delimiter between single quotes does not count. */
char *split_unquoted(char **text, const char *delimiters);
/* Removes a pair of single quotes around @text, in place. */
char *remove_quotes(char *text);

/* Truncates @text before a modifier suffix such as ":u", and returns the suffix's letters. */
const char *split_modifiers(char *text);
/* Whether @text is like "type=0/config=0/name=z" rather than "pmu/terms/". */
bool is_numeric_event(const char *text);
bool is_name_term(const char *term);
