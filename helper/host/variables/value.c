// SPDX-License-Identifier: GPL-2.0
/* Follows a path such as a->b.c[3] through the types, and writes the code that reads it. */
#include <dwarf.h>
#include <fnmatch.h>
#include <sys/param.h>

#include "host/dwarf/type_name.h"
#include "host/variables/location.h"
#include "host/variables/operation.h"
#include "host/variables/root.h"
#include "host/variables/value.h"
#include "runtime/kernel/registers.h"

static void compile_path(struct compiler *c, const struct expr_path *path,
			 struct expr_object *object);

static int get_type_tag(struct expr_object *object)
{
	return object->typed ? dwarf_tag(&object->type) : 0;
}

static bool is_pointer(struct expr_object *object)
{
	return object->typed && type_is_pointer(&object->type);
}

static void set_type_error(struct compiler *c, struct expr_object *object, const char *message)
{
	char *name = object->typed ? type_format_name(&object->type) : NULL;

	set_error(c, "%s %s", name ?: "a value with no known type", message);
	free(name);
}

bool object_set_type(struct expr_object *object, Dwarf_Die *die)
{
	Dwarf_Die type;

	if (!die_get_type(die, &type) || !type_peel(&type, &type))
		return false;
	object->typed = true;
	object->type = type;
	object->dimension = 0;
	return true;
}

/* Pushes a scalar of @size bytes. */
static void emit_value(struct compiler *c, struct expr_object *object, u64 size, bool is_signed)
{
	if (object->bit_size)
		size = (object->bit_offset + (u64)object->bit_size + 7) / 8;
	if (!size || size > sizeof(u64)) {
		set_absent(c, "wider than 64 bits");
		return;
	}

	if (object->storage == IN_VARIABLE)
		location_emit_value(c, &object->variable, object->offset, size);
	else if (object->storage == IN_MEMORY)
		emit_load(&c->code, object->offset, size);
	if (object->bit_offset)
		emit_with(&c->code, SHR, object->bit_offset);
	emit_extend(&c->code, object->bit_size ?: 8 * size, is_signed);
}

/* Puts the address of @object on the stack. */
static void move_to_memory(struct compiler *c, struct expr_object *object)
{
	if (object->storage == ON_STACK || object->bit_size)
		set_absent(c, "not in memory");
	else if (object->storage == IN_VARIABLE)
		location_emit_address(c, &object->variable, object->offset);
	else
		emit_add(&c->code, object->offset);
	object->storage = IN_MEMORY;
	object->offset = 0;
}

static void dereference_pointer(struct compiler *c, struct expr_object *object)
{
	if (object->storage != IN_VARIABLE ||
	    !location_follow_implicit_pointer(c, &object->variable, &object->offset)) {
		emit_value(c, object, c->site->binary->address_size, false);
		object->storage = IN_MEMORY;
		object->offset = 0;
	}
	if (!object_set_type(object, &object->type))
		set_type_error(c, object, "cannot be followed");
}

/* Replaces a C++ reference with its referent. */
static void follow_reference(struct compiler *c, struct expr_object *object)
{
	if (is_pointer(object) && get_type_tag(object) != DW_TAG_pointer_type)
		dereference_pointer(c, object);
}

/* Only the object's virtual table has the offset of a virtual base. */
static void enter_virtual_base(struct compiler *c, struct expr_object *object,
			       struct virtual_base *base)
{
	struct location location;

	object->offset += base->offset;
	move_to_memory(c, object);
	if (dwarf_getlocation(dwarf_attr(&base->inheritance, DW_AT_data_member_location,
					 &location.attribute),
			      &location.ops, &location.nr))
		set_absent(c, TOO_COMPLEX);
	else
		emit_operations_on_top(c, &location);
}

static void enter_member(struct compiler *c, struct expr_object *object, struct member_lookup *path)
{
	if (object->storage == ON_STACK)
		set_absent(c, "not in memory");
	for (size_t i = 0; i < path->virtual_base_count; i++)
		enter_virtual_base(c, object, &path->virtual_bases[i]);
	object->offset += path->member.offset;
	object->bit_offset = path->member.bit_offset;
	object->bit_size = path->member.bit_size;
	if (!type_peel(&path->member.type, &object->type))
		set_error(c, "the type of '%s' is damaged", path->member.name);
}

static void find_member(struct compiler *c, struct expr_object *object, const char *name)
{
	struct suggestions near = { .input = name };
	__autofree char *hint = NULL, *message = NULL;
	struct member_lookup found[2];
	size_t count = member_lookup(&object->type, name, found, NULL);

	if (count == 1) {
		enter_member(c, object, found);
		return;
	}
	if (count) {
		message = xasprintf(
			"has '%s' in both %s and %s; put the name of a base class before it, as in BASE::%s",
			name, dwarf_diename(&found[0].owner) ?: "a union",
			dwarf_diename(&found[1].owner) ?: "a union", found->member.name);
	} else {
		member_lookup(&object->type, name, found, &near);
		hint = suggestions_format(&near);
		message = xasprintf("has no member '%s'%s", name, hint);
	}
	set_type_error(c, object, message);
}

void object_select_member(struct compiler *c, struct expr_object *object, const char *name)
{
	if (is_pointer(object))
		dereference_pointer(c, object);
	if (!object->typed || !type_is_record(&object->type))
		set_type_error(c, object, "has no members");
	else if (die_has_flag(&object->type, DW_AT_declaration))
		set_type_error(c, object, "is only declared in the debug information");
	else
		find_member(c, object, name);
}

/* Makes an array into its first element, and returns the element's size. */
static u64 enter_array(struct compiler *c, struct expr_object *object)
{
	Dwarf_Die element;
	u64 size, length;

	size = die_get_type(&object->type, &element) ? type_get_size(&element) : 0;
	for (unsigned int i = ++object->dimension; array_get_dimension(&object->type, i, &length);
	     i++)
		size *= length;
	if (!array_get_dimension(&object->type, object->dimension, &length) &&
	    !object_set_type(object, &object->type))
		set_type_error(c, object, "has no elements");
	return size;
}

static u64 get_encoding(Dwarf_Die *type)
{
	Dwarf_Die underlying;

	if (dwarf_tag(type) == DW_TAG_enumeration_type && die_get_type(type, &underlying) &&
	    type_peel(&underlying, &underlying))
		type = &underlying;
	return die_get_number(type, DW_AT_encoding, 0);
}

/* Finds the format of a scalar, and returns its size. */
static u64 classify_scalar(struct compiler *c, struct expr_object *object,
			   struct value_format *value_format)
{
	u64 encoding, size;

	*value_format = (struct value_format){ .format = object->format,
					       .is_signed = object->format == VAR_SIGNED };
	if (!object->typed)
		return object->size;
	if (is_pointer(object)) {
		value_format->format = VAR_POINTER;
		return c->site->binary->address_size;
	}

	size = type_get_size(&object->type);
	encoding = get_encoding(&object->type);
	value_format->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	value_format->format = value_format->is_signed ? VAR_SIGNED : VAR_UNSIGNED;
	if (get_type_tag(object) == DW_TAG_enumeration_type) {
		value_format->format = VAR_ENUM;
		value_format->enumeration = object->type;
	} else if (get_type_tag(object) == DW_TAG_array_type) {
		set_type_error(c, object, "is an array; name an element, or put & before it");
	} else if (get_type_tag(object) != DW_TAG_base_type) {
		set_type_error(c, object,
			       "is not a single value; name a member, or put & before it");
	} else if (encoding == DW_ATE_boolean) {
		value_format->format = VAR_BOOL;
	} else if (encoding == DW_ATE_float) {
		value_format->format = size == sizeof(float) ? VAR_FLOAT : VAR_DOUBLE;
		if (size < sizeof(float))
			set_absent(c, "a half-precision number");
	} else if (!value_format->is_signed && encoding != DW_ATE_unsigned &&
		   encoding != DW_ATE_unsigned_char && encoding != DW_ATE_UTF) {
		set_absent(c, "a complex or decimal number");
	}
	return size;
}

static bool is_float(const struct value_format *value_format)
{
	return value_format->format == VAR_FLOAT || value_format->format == VAR_DOUBLE;
}

static void emit_scalar(struct compiler *c, struct expr_object *object,
			struct value_format *value_format)
{
	u64 size = classify_scalar(c, object, value_format);

	emit_value(c, object, size, value_format->is_signed);
}

static void select_element(struct compiler *c, struct expr_object *object,
			   const struct expr_path *path)
{
	struct expr_object index;
	struct value_format value_format;
	u64 size;

	if (is_pointer(object)) {
		dereference_pointer(c, object);
		size = type_get_size(&object->type);
	} else if (get_type_tag(object) == DW_TAG_array_type) {
		size = enter_array(c, object);
	} else {
		set_type_error(c, object, "is neither a pointer nor an array");
		return;
	}
	if (!size && (path->index || path->number))
		set_absent(c, "the size of an element is not fixed");

	if (!path->index) {
		object->offset += path->number * size;
		return;
	}
	move_to_memory(c, object);
	compile_path(c, path->index, &index);
	emit_scalar(c, &index, &value_format);
	if (is_float(&value_format) || value_format.format == VAR_POINTER)
		set_type_error(c, &index, "cannot be an index");
	emit_with(&c->code, MUL, size);
	emit(&c->code, ADD);
}

static void compile_path(struct compiler *c, const struct expr_path *path,
			 struct expr_object *object)
{
	*object = (struct expr_object){ .storage = ON_STACK,
					.size = c->site->binary->address_size };
	if (path->base)
		compile_path(c, path->base, object);
	if (c->error)
		return;

	switch (path->kind) {
	case PATH_MEMBER:
		object_select_member(c, object, path->name);
		break;
	case PATH_INDEX:
		select_element(c, object, path);
		break;
	case PATH_ADDRESS:
		move_to_memory(c, object);
		*object = (struct expr_object){ .storage = ON_STACK,
						.size = c->site->binary->address_size,
						.format = VAR_POINTER };
		break;
	default:
		compile_root(c, path, object);
		break;
	}
	if (!c->error)
		follow_reference(c, object);
}

static bool is_text_array(struct expr_object *object)
{
	Dwarf_Die element;
	u64 length;

	return get_type_tag(object) == DW_TAG_array_type &&
	       !array_get_dimension(&object->type, object->dimension + 1, &length) &&
	       die_get_type(&object->type, &element) && type_peel(&element, &element) &&
	       !strcmp(dwarf_diename(&element) ?: "", "char");
}

static void compile_string(struct compiler *c, struct expr_object *object, u64 limit,
			   struct value_format *value_format)
{
	u64 length = 0;

	if (get_type_tag(object) == DW_TAG_array_type) {
		array_get_dimension(&object->type, object->dimension, &length);
		/* Old code declares a flexible array with one element. */
		length = length > 1 ? length * enter_array(c, object) : 0;
		move_to_memory(c, object);
	} else if (!object->typed && object->storage == IN_MEMORY &&
		   object->size != c->site->binary->address_size) {
		length = object->size;
		move_to_memory(c, object);
	} else {
		if (classify_scalar(c, object, value_format) != c->site->binary->address_size ||
		    is_float(value_format))
			set_type_error(c, object, "is not the address of a string");
		emit_scalar(c, object, value_format);
	}
	*value_format = (struct value_format){ .format = VAR_STRING,
					       .length = MIN(length ?: limit, limit) };
}

/* A string type that has a pointer and a length, and need not end in a NUL. */
struct string_layout {
	const char *type_name; /* a glob */
	const char *length;
	const char *pointer[2]; /* a path of members */
};

/* The layout of @object or of what it points to, or NULL if that is no such type. */
static const struct string_layout *find_string_layout(const struct expr_object *object)
{
	static const struct string_layout layouts[] = {
		{ "basic_string<char,*", "_M_string_length", { "_M_dataplus", "_M_p" } },
		{ "basic_string_view<char,*", "_M_len", { "_M_str" } },
		{ "basic_string_view<char,*", "__size_", { "__data_" } },
		{ "string", "len", { "str" } },
		{ "&str", "length", { "data_ptr" } },
	};
	struct expr_object record = *object;
	struct member_lookup found[2];

	if (is_pointer(&record) && !object_set_type(&record, &record.type))
		return NULL;
	for (size_t i = 0; record.typed && i < ARRAY_SIZE(layouts); i++)
		if (!fnmatch(layouts[i].type_name, dwarf_diename(&record.type) ?: "", 0) &&
		    member_lookup(&record.type, layouts[i].length, found, NULL) &&
		    member_lookup(&record.type, layouts[i].pointer[0], found, NULL))
			return &layouts[i];
	return NULL;
}

/* Makes the length of @object the limit of the string, and replaces @object with its pointer. */
static void unwrap_string(struct compiler *c, const struct expr *expr, struct expr_object *object,
			  const struct string_layout *layout)
{
	struct value_format length_format;

	object_select_member(c, object, layout->length);
	emit_scalar(c, object, &length_format);
	emit(&c->code, LIMIT);
	compile_path(c, expr->path, object);
	for (size_t i = 0; i < ARRAY_SIZE(layout->pointer) && layout->pointer[i]; i++)
		object_select_member(c, object, layout->pointer[i]);
}

/* A negative number has no bucket: it is divided by zero, and any other by one. */
static void emit_log2(struct compiler *c, struct value_format *value_format)
{
	if (value_format->is_signed) {
		emit_imm(&c->code, CONST, -1);
		emit_arg(&c->code, PICK, 1);
		emit(&c->code, LT);
		emit(&c->code, DIV);
	}
	emit(&c->code, LOG2);
	*value_format = (struct value_format){ .format = VAR_LOG2 };
}

static void compile_without_binary(struct compiler *c, const struct expr *expr,
				   struct value_format *value_format)
{
	struct register_fetch fetch;
	const char *error = compile_register_fetch(expr, c->site->kernel_symbol, &fetch);

	if (error)
		set_error(c, "%s", error);
	if (!fetch.count)
		set_absent(c, "this copy of the function may have another signature");
	for (u32 i = 0; i < fetch.count; i++)
		emit_insn(&c->code, fetch.insns[i].op, fetch.insns[i].arg, fetch.insns[i].imm);
	*value_format = (struct value_format){ .format = fetch.format,
					       .is_signed = fetch.format == VAR_SIGNED,
					       .length = fetch.length };
}

void compile_expr(struct compiler *c, const struct expr *expr, struct value_format *value_format)
{
	static const enum var_format formats[] = {
		[CAST_UNSIGNED] = VAR_UNSIGNED,
		[CAST_SIGNED] = VAR_SIGNED,
		[CAST_HEX] = VAR_POINTER,
	};
	const struct string_layout *layout;
	struct expr_object object;
	bool holds_text;

	compiler_reset(c);
	if (!c->site->binary)
		return compile_without_binary(c, expr, value_format);
	compile_path(c, expr->path, &object);
	if (c->error)
		return;
	layout = find_string_layout(&object);
	holds_text = layout ? !is_pointer(&object) : is_text_array(&object);

	if (expr->cast == CAST_STRING || (!expr->cast && !expr->log2 && holds_text)) {
		if (layout)
			unwrap_string(c, expr, &object, layout);
		compile_string(c, &object, expr->cast_size ?: PROBESTAT_MAX_STRING, value_format);
		return;
	}

	if (expr->cast && !object.typed && object.storage == IN_MEMORY)
		object.size = expr->cast_size;
	emit_scalar(c, &object, value_format);
	if (is_float(value_format) && (expr->log2 || (expr->cast && expr->cast != CAST_HEX)))
		set_type_error(c, &object, "is not an integer");
	if (expr->cast) {
		*value_format = (struct value_format){ .format = formats[expr->cast],
						       .is_signed = expr->cast == CAST_SIGNED };
		emit_extend(&c->code, 8 * expr->cast_size, value_format->is_signed);
	}
	if (expr->log2)
		emit_log2(c, value_format);
}
