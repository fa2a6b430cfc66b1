/* SPDX-License-Identifier: GPL-2.0 */
/* Source-level functions, each with all the instances that the compiler generated for it. */
#pragma once

#include "host/dwarf/die_name.h"
#include "host/dwarf/units.h"

struct resolved_instance {
	u64 address; /* its entry */
	const struct function *function; /* the out-of-line function that contains it */
	struct function_instance *instance; /* NULL without DWARF */
	bool inlined;
	bool piece; /* the remainder of a partially inlined function, without its first tests */
	/* If the code is another function's, which @instance describes: its own DIE and symbol. */
	Dwarf_Die *folded_die;
	const char *folded_name;
};

struct source_function {
	struct function_name name;
	char *label; /* probe text that distinguishes it from the other results */
	char *file; /* the path of its source, or NULL */
	u32 line;
	const char *unit; /* for a static function, the basename of its compilation unit; or NULL */
	const char *version; /* of an old symbol version, or NULL */
	const struct symbol *symbol; /* the first symbol that matched, or NULL */
	const char *refusal; /* why its calls cannot be found, or NULL */
	bool indirect; /* an IFUNC; @copies are the implementations that its resolver can return */
	VEC(struct resolved_instance) copies; /* by address; never empty */
	u32 hash_next; /* the index plus one of the next function with the same name hash */
};

struct source_functions {
	VEC(struct source_function); /* sorted by name */
	bool glob;
};

/*
 * The functions that match the pattern @name, sorted by name.  @qualifier is NULL, FILE, FILE#LINE,
 * a symbol version or the address of a symbol.
 */
struct source_functions source_functions_find(struct binary *bin, const char *name,
					      const char *qualifier);
void source_functions_free(struct source_functions *functions);
void source_function_free(struct source_function *source);

/* Whether @instance is a .part that was inlined back into the rest of its function. */
bool instance_is_reinlined(struct function_instance *instance);

typedef VEC(u64) address_vec;
