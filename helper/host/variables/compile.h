/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compiles variables to fetch programs for one site.  No function here returns an error: the first
 * one is recorded in struct compiler, compilation continues to determine the type, and the code is
 * discarded.
 */
#pragma once

#include "host/arch/arch.h"
#include "host/dwarf/location.h"
#include "host/dwarf/member_lookup.h"
#include "host/variables/emit.h"
#include "runtime/expression/expr.h"
#include "host/variables/scope.h"
#include "host/variables/vars.h"

#define OPTIMISED_OUT "optimised out"
#define ONLY_CALLS "only a call has a result; probe FUNCTION or FUNCTION%%return"
#define TOO_COMPLEX "its location is too complex"
#define NOT_GENERAL "in a floating-point or vector register"

/* How much of the function's frame exists at the site. */
enum frame_state {
	FRAME_COMPLETE,
	FRAME_IN_PROLOGUE, /* in the prologue */
	FRAME_POPPED, /* at a return or a tail call */
};

struct compiler {
	const struct vars_site *site;
	const struct arch *arch;
	const struct function *function; /* contains the site, or NULL */
	struct scope scope;
	u64 view;
	enum frame_state frame;
	bool at_start; /* the first instruction of @function */
	bool at_entry; /* @at_start, and reached by a call rather than a back edge */
	bool before_result; /* $retval is to be read when the call that begins here ends */
	bool at_return; /* the site is a return instruction */

	/* The state of the variable being compiled. */
	struct fetch_code code;
	const char *absent; /* why a valid variable has no value at this site, or NULL */
	char *error; /* why the expression is invalid at this site, or NULL */
};

enum storage {
	IN_VARIABLE, /* nothing is on the stack yet */
	IN_MEMORY, /* its address minus object.offset is on the fetch stack */
	ON_STACK,
};

/* The object that a struct expr_path denotes. */
struct expr_object {
	enum storage storage;
	Dwarf_Die variable;
	u64 offset;
	u32 bit_offset;
	u32 bit_size;

	bool typed;
	Dwarf_Die type; /* without typedefs and qualifiers */
	unsigned int dimension; /* of an array: the number of subscripts already applied */

	/* Used if @typed is false. */
	u64 size;
	enum var_format format;
};

/* The display format of the value that the fetch program leaves on its stack. */
struct value_format {
	enum var_format format;
	bool is_signed;
	unsigned int length; /* VAR_STRING: the most bytes to read at the address on the stack */
	Dwarf_Die enumeration; /* VAR_ENUM */
};

void compiler_open(struct compiler *c, const struct vars_site *site);
void compiler_close(struct compiler *c);
/* Clears the code and the errors, for the next variable. */
void compiler_reset(struct compiler *c);
void set_absent(struct compiler *c, const char *reason);
__printf(2, 3) void set_error(struct compiler *c, const char *fmt, ...);
void emit_register(struct compiler *c, unsigned int reg, s64 offset);
/* Pushes the register @name.  Returns its width in bits, or 0 if it is not a general register. */
unsigned int emit_named_register(struct compiler *c, const char *name);
/* Pushes the run-time address that corresponds to the link-time @address. */
void emit_address(struct compiler *c, u64 address);
