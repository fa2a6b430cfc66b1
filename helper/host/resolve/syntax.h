/* SPDX-License-Identifier: GPL-2.0 */
/* The parser of probe specifications. */
#pragma once

#include "lib/util.h"

enum point_kind {
	POINT_FUNCTION, /* name: a span by itself, its entry in a range */
	POINT_ENTRY, /* name%entry */
	POINT_RETURN, /* name%return */
	POINT_OFFSET, /* name+number */
	POINT_ADDRESS, /* 0xnumber */
	POINT_LINE, /* [name]@qualifier:number */
	POINT_RELATIVE, /* name:number, where name is a function or a source file */
	POINT_MARKER, /* %sdt_qualifier:name */
	POINT_BEGIN,
	POINT_END,
};

/* A string that does not apply is NULL. */
struct point {
	enum point_kind kind;
	char *name;
	char *qualifier; /* a source file or a symbol version; a marker's provider */
	char *library; /* @NAME.so */
	u64 number;
};

struct probe {
	char *text; /* without the variables */
	char *variables; /* or NULL */
	bool range;
	struct point from;
	struct point to;
};

/* Parses @text, or dies.  probe_free() is valid even after a failure. */
void probe_parse(struct probe *probe, const char *text);
void probe_free(struct probe *probe);

/*
 * Returns the end of the token at @text: a word, "::", an operator's name, a balanced bracket
 * group, or else one character.  Returns NULL for an unclosed bracket.
 */
const char *skip_name_token(const char *text);
bool is_word_char(char c);
const char *skip_word(const char *text);
