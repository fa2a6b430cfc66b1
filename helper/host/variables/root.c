// SPDX-License-Identifier: GPL-2.0
/* The start of a path: a name, a register, $argN or $retval. */
#include <dwarf.h>

#include "host/dwarf/die_name.h"
#include "host/variables/global.h"
#include "host/variables/marker.h"
#include "host/variables/root.h"
#include "host/variables/value.h"

struct local_lookup {
	const char *name;
	struct suggestions *near;
	Dwarf_Die found;
};

static bool match_name(Dwarf_Die *variable, void *arg)
{
	const char *name = dwarf_diename(variable);
	struct local_lookup *lookup = arg;

	if (name && lookup->near)
		suggestions_add(lookup->near, name);
	lookup->found = *variable;
	return name && !strcmp(name, lookup->name);
}

static bool find_local(struct compiler *c, const char *name, Dwarf_Die *variable,
		       struct suggestions *near)
{
	struct local_lookup lookup = { .name = name, .near = near };

	if (!scope_for_each_variable(&c->scope, match_name, &lookup))
		return false;
	*variable = lookup.found;
	return true;
}

static bool is_local(struct compiler *c, Dwarf_Die *variable)
{
	Dwarf_Die local;

	return find_local(c, dwarf_diename(variable) ?: "", &local, NULL) &&
	       local.addr == variable->addr;
}

/* A compiler may change the signature of a copy that it names f.isra.0, f.part.0 and so on. */
static bool keeps_signature(struct compiler *c)
{
	static const char *const suffixes[] = { ".isra", ".constprop", ".part", ".cold",
						".argprom" };
	Dwarf_Die *function = scope_get_function(&c->scope);

	if (function && (dwarf_tag(function) != DW_TAG_subprogram ||
			 die_get_number(function, DW_AT_calling_convention, 0) == DW_CC_nocall))
		return false;
	for (size_t i = 0; c->function && i < ARRAY_SIZE(suffixes); i++)
		if (strstr(c->site->folded_name ?: c->function->name, suffixes[i]))
			return false;
	return c->function;
}

/* The integer argument registers that the type of @die takes: 0 or 1, or -1 if that is unknown. */
static int count_integer_registers(struct compiler *c, Dwarf_Die *die)
{
	unsigned int word = c->site->binary->address_size;
	Dwarf_Die type;

	if (!die_get_type(die, &type) || !type_peel(&type, &type))
		return 0;
	if (type_is_pointer(&type))
		return 1;
	if ((dwarf_tag(&type) != DW_TAG_base_type && dwarf_tag(&type) != DW_TAG_enumeration_type) ||
	    type_get_size(&type) > word)
		return -1;
	switch (die_get_number(&type, DW_AT_encoding, DW_ATE_signed)) {
	case DW_ATE_float:
	case DW_ATE_complex_float:
	case DW_ATE_decimal_float:
		/* 32-bit Arm has ABIs with and without floating-point registers. */
		return word == sizeof(u64) ? 0 : -1;
	default:
		return 1;
	}
}

/* Appends the parameters of @function.  GCC puts those of a variadic template into a pack. */
static void add_parameters(die_vec *parameters, Dwarf_Die *function)
{
	Dwarf_Die child, element;

	die_for_each_child(&child, function) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			*vec_add(parameters) = child;
		else if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			die_for_each_child(&element, &child)
				*vec_add(parameters) = element;
	}
}

/* The parameters of @function as its source has them.  The caller frees .items. */
static die_vec list_declared_parameters(Dwarf_Die *function)
{
	Dwarf_Die source = *function;
	die_vec parameters = {};

	die_follow_reference(function, DW_AT_abstract_origin, &source);
	add_parameters(&parameters, &source);
	return parameters;
}

/* The register in which the ABI passes @parameter, or NO_REG.  Only scalars may precede it. */
static unsigned int find_argument_register(struct compiler *c, Dwarf_Die *parameter)
{
	Dwarf_Die *function = scope_get_function(&c->scope), origin;
	unsigned int reg = NO_REG;
	die_vec parameters;
	int index = 0;

	/* A struct may be returned through a hidden first argument. */
	if (!c->at_entry || !keeps_signature(c) || count_integer_registers(c, function) < 0)
		return NO_REG;
	if (!die_follow_reference(parameter, DW_AT_abstract_origin, &origin))
		origin = *parameter;
	parameters = list_declared_parameters(function);
	vec_for_each(declared, &parameters) {
		int count = count_integer_registers(c, declared);

		if (count < 0 || index >= c->arch->nr_argument_regs)
			break;
		if (count && declared->addr == origin.addr)
			reg = c->arch->argument_regs[index];
		index += count;
	}
	free(parameters.items);
	return reg;
}

/* Whether @variable is local to a folded function, and has no location that is still valid. */
static bool lost_location(struct compiler *c, Dwarf_Die *variable)
{
	struct location location;

	if (!c->scope.lacks_addresses || dwarf_hasattr_integrate(variable, DW_AT_const_value) ||
	    dwarf_hasattr_integrate(variable, DW_AT_external))
		return false;
	if (dwarf_attr_integrate(variable, DW_AT_location, &location.attribute))
		return location_is_list(&location);
	return dwarf_tag(variable) == DW_TAG_formal_parameter;
}

static void emit_folded_variable(struct compiler *c, Dwarf_Die *variable,
				 struct expr_object *object)
{
	unsigned int reg = find_argument_register(c, variable);

	if (reg == NO_REG)
		set_absent(c, "lost when the function was folded into an identical one");
	emit_register(c, reg, 0);
	object->storage = ON_STACK;
}

void object_from_variable(struct compiler *c, Dwarf_Die *variable, struct expr_object *object)
{
	const struct symbol *symbol = NULL;
	const char *name;

	*object = (struct expr_object){ .storage = IN_VARIABLE, .variable = *variable };
	if (!object_set_type(object, variable))
		set_error(c, "the debug information gives it no type");
	if (lost_location(c, variable)) {
		emit_folded_variable(c, variable, object);
		return;
	}
	if (dwarf_hasattr_integrate(variable, DW_AT_location) ||
	    dwarf_hasattr_integrate(variable, DW_AT_const_value))
		return;

	name = die_get_linkage_name(variable) ?: dwarf_diename(variable);
	if (name)
		symbol = global_find_visible_symbol(c, name);
	/* Compilers for arm64 give no location to a thread-local variable, static or not. */
	if (!dwarf_hasattr_integrate(variable, DW_AT_external) &&
	    (!symbol || symbol->type != STT_TLS || symbol->global || is_local(c, variable)))
		return;
	if (symbol)
		global_emit_symbol(c, symbol);
	else
		set_absent(c, "defined in another file");
	object->storage = IN_MEMORY;
}

static bool compile_own_member(struct compiler *c, const char *name, struct expr_object *object)
{
	Dwarf_Die self, type;
	struct member_lookup found[2];

	if (!find_local(c, "this", &self, NULL) || !die_get_type(&self, &type) ||
	    !type_peel(&type, &type) || !die_get_type(&type, &type) || !type_peel(&type, &type) ||
	    !member_lookup(&type, name, found, NULL))
		return false;
	object_from_variable(c, &self, object);
	object_select_member(c, object, name);
	return true;
}

static void explain_unknown(struct compiler *c, const char *name)
{
	struct suggestions near = { .input = name };
	Dwarf_Die unused;
	char *hint;

	if (!c->scope.dies.nr) {
		set_error(c,
			  "%s has no debug information for this code; build it with -g, "
			  "install its debug package, or use $arg1, $retval or a %%register",
			  c->site->binary->path);
		return;
	}
	find_local(c, name, &unused, &near);
	global_find(c, name, &unused, &near);
	hint = suggestions_format(&near);
	set_error(c, "no variable '%s' is in scope%s", name,
		  *hint ? hint : "; 'probestat list vars' shows those that are");
	free(hint);
}

static void compile_name(struct compiler *c, const char *name, struct expr_object *object)
{
	const struct symbol *symbol;
	Dwarf_Die variable;

	if (find_local(c, name, &variable, NULL)) {
		object_from_variable(c, &variable, object);
		return;
	}
	if (compile_own_member(c, name, object))
		return;
	if (global_find(c, name, &variable, NULL)) {
		object_from_variable(c, &variable, object);
		return;
	}

	symbol = global_find_symbol(c->site->binary, name);
	if (!symbol) {
		explain_unknown(c, name);
		return;
	}
	global_emit_symbol(c, symbol);
	*object = (struct expr_object){ .storage = IN_MEMORY, .size = symbol->size };
}

static void compile_register(struct compiler *c, const char *name, struct expr_object *object)
{
	unsigned int bits = emit_named_register(c, name);

	if (!bits)
		set_error(c, "%%%s is not a general register of %s", name, c->site->binary->path);
	/* perf and ftrace name whole x86 registers %di and the like. */
	object->size = bits == 16 && strlen(name) == 2 ? sizeof(u64) : bits / 8;
}

/* An optimised copy can list its parameters in any order, so count those of the source. */
bool find_parameter(Dwarf_Die *function, s64 number, Dwarf_Die *parameter)
{
	die_vec declared = list_declared_parameters(function), own = {};
	bool exists = number >= 1 && (size_t)number <= declared.nr;
	Dwarf_Die origin;

	if (exists) {
		*parameter = declared.items[number - 1];
		add_parameters(&own, function);
	}
	vec_for_each(copy, &own)
		if (die_follow_reference(copy, DW_AT_abstract_origin, &origin) &&
		    origin.addr == parameter->addr)
			*parameter = *copy;
	free(declared.items);
	free(own.items);
	return exists;
}

static void compile_argument(struct compiler *c, s64 number, struct expr_object *object)
{
	Dwarf_Die *function = scope_get_function(&c->scope);
	struct marker_type type;
	Dwarf_Die parameter;

	if (c->site->marker_args) {
		if (!marker_emit_argument(c, number, &type)) {
			set_error(c, "the marker has no argument %lld", number);
			return;
		}
		object->size = type.size;
		object->format = type.is_signed ? VAR_SIGNED : VAR_UNSIGNED;
		if (type.is_float)
			object->format = type.size == sizeof(float) ? VAR_FLOAT : VAR_DOUBLE;
	} else if (function && find_parameter(function, number, &parameter)) {
		object_from_variable(c, &parameter, object);
	} else if (function && find_parameter(function, 1, &parameter)) {
		set_error(c, "the function has no parameter %lld", number);
	} else if (c->site->kind != VARS_AT_ENTRY || number > c->arch->nr_argument_regs) {
		set_error(c,
			  "without debug information, only the first %d arguments are known, "
			  "and only at a function's entry",
			  c->arch->nr_argument_regs);
	} else {
		if (!keeps_signature(c) || c->function->go)
			set_absent(c, OPTIMISED_OUT);
		emit_register(c, c->arch->argument_regs[number - 1], 0);
	}
}

/* Go describes its results as parameters.  Its register ABI returns the first as C would. */
static void set_go_result_type(struct compiler *c, Dwarf_Die *function, struct expr_object *object)
{
	Dwarf_Die unit, result;

	if (!function) {
		set_absent(c, "only debug information tells where Go code returns it");
		return;
	}
	if (!strstr(die_get_string(dwarf_diecu(function, &unit, NULL, NULL), DW_AT_producer) ?: "",
		    "regabi"))
		set_absent(c, "this Go code returns it on the stack");
	die_for_each_child(&result, function) {
		Dwarf_Attribute attribute;
		bool is_result = false;

		dwarf_formflag(dwarf_attr_integrate(&result, DW_AT_variable_parameter, &attribute),
			       &is_result);
		if (is_result && object_set_type(object, &result))
			return;
	}
	set_error(c, "the function returns no value");
}

static void compile_result(struct compiler *c, struct expr_object *object)
{
	Dwarf_Die *function = scope_get_function(&c->scope);
	unsigned int word = c->site->binary->address_size;

	if (c->site->kind == VARS_AT_POINT)
		set_error(c, ONLY_CALLS);
	if (c->function && c->function->go)
		set_go_result_type(c, function, object);
	else if (function && !object_set_type(object, function))
		set_error(c, "the function returns no value");
	if (!keeps_signature(c))
		set_absent(c, "this copy of the function may not compute it");
	if (!c->before_result && !c->at_return)
		set_absent(c, "not known yet at a tail call");
	if (object->typed && die_get_number(&object->type, DW_AT_encoding, 0) == DW_ATE_float)
		set_absent(c, NOT_GENERAL);

	emit_register(c, c->arch->result_regs[0], 0);
	if (object->typed && word < sizeof(u64) && type_get_size(&object->type) > word) {
		emit_register(c, c->arch->result_regs[1], 0);
		emit_with(&c->code, SHL, 8 * word);
		emit(&c->code, OR);
	}
}

void compile_root(struct compiler *c, const struct expr_path *path, struct expr_object *object)
{
	if (path->kind == PATH_NAME)
		compile_name(c, path->name, object);
	else if (path->kind == PATH_REGISTER)
		compile_register(c, path->name, object);
	else if (path->kind == PATH_ARGUMENT)
		compile_argument(c, path->number, object);
	else
		compile_result(c, object);
}
