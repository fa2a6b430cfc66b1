// SPDX-License-Identifier: GPL-2.0
/*
 * Computes how often the source calls each function, and how many of those calls the optimiser
 * has provably removed.  It shares no code with probestat.
 *
 * Usage: expect UNOPTIMISED OPTIMISED CONTEXTS <QEMU_LOG
 * Beside each program is objdump's output, as PROGRAM.disassembly.
 *
 * Each context that record-calls.c saw at -O0 is mapped to the instance of its function in the
 * optimised program.  Calls count as removed on this evidence only:
 *
 * - The caller's instance has neither code of the callee for that call site, nor an instruction
 *   that can call it.  That covers recursion that became a loop.
 * - By QEMU's log, no operation of the instance ran as often as the source calls it.  Instructions
 *   with one source position and mnemonic are one operation, so unrolling is no such evidence.
 * - The function has a loop of its own, and control came to the instance less often than that.
 *
 * Prints for each function: calls, calls not removed, line, entry addresses and name.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <err.h>
#include <fcntl.h>
#include <libiberty/demangle.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_ADDRESS (8 << 20)
#define MAX_CONTEXTS (1 << 20)

struct function {
	struct function *next;
	const char *name;
	int line;
	char *entries;
	struct instance *out_of_line; /* with its clones and parts */
	unsigned long calls, kept_calls;
	bool has_loop; /* at -O0 */
};

struct position {
	int line, column;
};

struct callee {
	struct callee *next;
	struct function *function; /* NULL if it is not known */
};

struct instance {
	struct instance *next, *parent, *first_child, *next_sibling;
	struct function *function;
	struct position call;
	struct callee *callees;
	unsigned long calls; /* in the source */
	unsigned long most_runs; /* of an operation; out of line, of its entries */
	unsigned long fewest_runs; /* of an instruction that ran */
	unsigned long arrivals; /* from its caller's instructions */
	bool has_loop; /* in the source, or in that of a callee that is inlined in it */
};

struct instruction {
	struct instance *instance; /* the innermost */
	bool entry;
	unsigned long runs;
};

struct program {
	Dwarf_Die unit;
	struct instruction *code; /* by address */
	bool optimised;
};

static struct function *functions;
static struct instance *instances;

static void *allocate_zeroed(size_t size)
{
	void *block = calloc(1, size);

	if (!block)
		err(1, "cannot allocate %zu bytes", size);
	return block;
}

#define format_text(...)                                \
	({                                              \
		char *text;                             \
		if (asprintf(&text, __VA_ARGS__) < 0)   \
			err(1, "cannot format a text"); \
		text;                                   \
	})

/* Returns the object of @size bytes that has @key, which starts zeroed. */
static void *intern_object(char *key, size_t size)
{
	ENTRY *entry = hsearch((ENTRY){ .key = key }, ENTER);

	if (!entry)
		errx(1, "the hash table is full");
	if (!entry->data)
		entry->data = allocate_zeroed(size);
	return entry->data;
}

static int get_number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value);
	return value;
}

static char **get_name_slot(Dwarf_Die *die)
{
	return intern_object(format_text("name %p", die->addr), sizeof(char *));
}

/* GCC gives no linkage name to a function with internal linkage. */
static void qualify_names(Dwarf_Die *scope, const char *prefix)
{
	Dwarf_Die die;

	for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
		const char *name = dwarf_diename(&die);

		if (!name && dwarf_tag(&die) == DW_TAG_namespace)
			name = "(anonymous namespace)";
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			*get_name_slot(&die) = format_text("%s%s", prefix, name ?: "");
		if (dwarf_haschildren(&die))
			qualify_names(&die, name ? format_text("%s%s::", prefix, name) : prefix);
	}
}

static struct function *get_function(Dwarf_Die die)
{
	int line = get_number(&die, DW_AT_decl_line);
	Dwarf_Attribute attribute;
	struct function *function;
	const char *symbol;
	const char *name;

	symbol = dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
	while (dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute) ?:
					 dwarf_attr(&die, DW_AT_specification, &attribute),
				 &die))
		;
	/* Each variant of a constructor has a symbol, and GCC declares one for them all. */
	symbol = dwarf_formstring(dwarf_attr(&die, DW_AT_linkage_name, &attribute)) ?: symbol;
	name = symbol ? cplus_demangle_v3(symbol, DMGL_PARAMS) ?: symbol : *get_name_slot(&die);
	function = intern_object(format_text("function %d %s", line, name), sizeof(*function));
	if (!function->name) {
		*function = (struct function){
			.next = functions, .name = name, .line = line, .entries = ","
		};
		functions = function;
	}
	return function;
}

/* DIEs that have the same caller, callee and call site share an instance. */
static struct instance *get_instance(struct program *program, Dwarf_Die *die,
				     struct instance *parent)
{
	struct function *function = get_function(*die);
	struct position call = { get_number(die, DW_AT_call_line),
				 get_number(die, DW_AT_call_column) };
	struct instance *instance;

	/* A part that GCC split off and inlined again is called at the function's name. */
	if (parent && parent->function == function && call.line == function->line &&
	    call.column == get_number(die, DW_AT_decl_column))
		return parent;
	instance = intern_object(format_text("instance %p %p %p %d %d", program, parent, function,
					     call.line, call.column),
				 sizeof(*instance));
	if (instance->function)
		return instance;
	*instance = (struct instance){
		.next = instances, .parent = parent, .function = function, .call = call
	};
	if (!program->optimised)
		return instance;
	instances = instance;
	if (parent) {
		instance->next_sibling = parent->first_child;
		parent->first_child = instance;
	} else {
		function->out_of_line = instance;
	}
	return instance;
}

static void read_instances(struct program *program, Dwarf_Die *scope, struct instance *parent)
{
	Dwarf_Die die;

	for (int last = dwarf_child(scope, &die); !last; last = dwarf_siblingof(&die, &die)) {
		bool inlined = dwarf_tag(&die) == DW_TAG_inlined_subroutine;
		struct instance *instance = NULL;
		Dwarf_Addr base, start, end;
		ptrdiff_t at = 0;

		while ((inlined || dwarf_tag(&die) == DW_TAG_subprogram) &&
		       (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0 && start) {
			if (end > MAX_ADDRESS)
				errx(1, "address %#lx is above %#x", end, MAX_ADDRESS);
			if (!instance) {
				instance = get_instance(program, &die, inlined ? parent : NULL);
				program->code[start].entry |= !inlined;
			}
			while (start < end)
				program->code[start++].instance = instance;
		}
		read_instances(program, &die, instance ?: parent);
	}
}

static void read_program(struct program *program, const char *path)
{
	Dwarf *dwarf = dwarf_begin(open(path, O_RDONLY), DWARF_C_READ);
	Dwarf_CU *unit;

	if (!dwarf || dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, &program->unit, NULL))
		errx(1, "cannot read the DWARF of %s: %s", path, dwarf_errmsg(-1));
	program->code = allocate_zeroed(MAX_ADDRESS * sizeof(*program->code));
	qualify_names(&program->unit, "");
	read_instances(program, &program->unit, NULL);
}

static struct position get_position(struct program *program, unsigned long address)
{
	Dwarf_Line *row = dwarf_getsrc_die(&program->unit, address);
	struct position position = {};

	dwarf_lineno(row, &position.line);
	dwarf_linecol(row, &position.column);
	return position;
}

static struct instance *get_outermost(struct instance *instance)
{
	while (instance && instance->parent)
		instance = instance->parent;
	return instance;
}

static bool is_within(const struct instance *inner, const struct instance *outer)
{
	while (inner && inner != outer)
		inner = inner->parent;
	return inner;
}

static void read_log(struct program *program)
{
	struct instance *previous = NULL;
	unsigned long address;
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		struct instruction *code;
		struct instance *instance;

		if (sscanf(line, "Trace %*d: %*x [%*x/%lx", &address) != 1 ||
		    address >= MAX_ADDRESS)
			continue;
		code = &program->code[address];
		code->runs++;
		instance = code->instance;
		if (code->entry || get_outermost(previous) == get_outermost(instance))
			for (; instance; instance = instance->parent)
				instance->arrivals += code->entry || !is_within(previous, instance);
		previous = code->instance;
	}
}

static void add_callee(struct program *program, struct instance *caller, unsigned long target)
{
	struct instruction *code = &program->code[target < MAX_ADDRESS ? target : 0];
	struct callee *callee;

	if (code->instance && !code->entry)
		return;
	callee = allocate_zeroed(sizeof(*callee));
	callee->next = caller->callees;
	callee->function = code->entry ? get_outermost(code->instance)->function : NULL;
	caller->callees = callee;
}

/* Spills, reloads and copies between registers have the position of whatever is near. */
static bool is_register_move(const char *mnemonic, const char *text)
{
	return !strncmp(mnemonic, "mov", 3) && (!strchr(text, '(') || strstr(text, "(%rsp)"));
}

static void add_instruction(struct program *program, unsigned long address, const char *mnemonic,
			    const char *text)
{
	struct position position = get_position(program, address);
	struct instruction *code = &program->code[address];
	struct instance *instance = code->instance;
	unsigned long *runs = intern_object(format_text("operation %p %d %d %s", instance,
							position.line, position.column, mnemonic),
					    sizeof(*runs));
	bool has_loop = false;

	if (is_register_move(mnemonic, text))
		*runs = MAX(*runs, code->runs);
	else
		*runs += code->runs;
	for (; instance->parent; instance = instance->parent) {
		has_loop |= instance->function->has_loop;
		instance->has_loop |= has_loop;
		instance->most_runs = MAX(instance->most_runs, *runs);
		if (code->runs && (!instance->fewest_runs || code->runs < instance->fewest_runs))
			instance->fewest_runs = code->runs;
	}
	if (code->entry) {
		instance->most_runs += code->runs;
		instance->function->entries = format_text("%s%#lx,", instance->function->entries,
							  address);
	}
}

static FILE *open_input(const char *path)
{
	FILE *file = fopen(path, "r");

	if (!file)
		err(1, "cannot open %s", path);
	return file;
}

static void read_disassembly(struct program *program, const char *path)
{
	FILE *file = open_input(format_text("%s.disassembly", path));
	char line[4096], mnemonic[32];

	while (fgets(line, sizeof(line), file)) {
		unsigned long address, target = 0;
		struct instance *instance;

		if (sscanf(line, " %lx:\t%31s %lx", &address, mnemonic, &target) < 2)
			continue;
		instance = program->code[address].instance;
		if (!instance)
			continue;
		if (!program->optimised) {
			instance->function->has_loop |= mnemonic[0] == 'j' && target &&
							target < address;
			continue;
		}
		add_instruction(program, address, mnemonic, line);
		if (mnemonic[0] == 'j' || !strcmp(mnemonic, "call"))
			add_callee(program, instance, target);
	}
}

static struct instance *find_inlined(struct instance *caller, struct function *function,
				     struct position call)
{
	for (struct instance *child = caller->first_child; child; child = child->next_sibling)
		if (child->function == function && child->call.line == call.line &&
		    child->call.column == call.column)
			return child;
	return NULL;
}

static bool can_call(const struct instance *caller, const struct function *function)
{
	for (const struct callee *callee = caller->callees; callee; callee = callee->next)
		if (!callee->function || callee->function == function)
			return true;
	return false;
}

/* Returns NULL if @caller has no code for the call. */
static struct instance *find_instance(struct instance *caller, struct function *function,
				      struct position call)
{
	struct instance *found = find_inlined(caller, function, call);
	struct instance *part = caller->function->out_of_line;

	if (!found && can_call(caller, function))
		found = function->out_of_line;
	if (!found && part && part != caller && can_call(caller, caller->function))
		found = find_instance(part, function, call);
	return found;
}

static void read_contexts(struct program *program, FILE *file)
{
	struct instance **mapped = allocate_zeroed(MAX_CONTEXTS * sizeof(*mapped));
	unsigned long parent, call_site, hook_site, calls, index = 0;

	while (fscanf(file, "%lu %lx %lx %lu", &parent, &call_site, &hook_site, &calls) == 4) {
		struct instance *original = program->code[hook_site - 1].instance;
		struct function *function = original->function;
		struct instance *instance = NULL;

		if (!parent)
			instance = function->out_of_line;
		else if (mapped[parent])
			instance = find_instance(mapped[parent], function,
						 original->parent ?
							 original->call :
							 get_position(program, call_site - 1));
		function->calls += calls;
		if (instance)
			instance->calls += calls;
		mapped[++index] = instance;
	}
}

/* If some calls were removed, this is a lower bound. */
static unsigned long count_kept_calls(const struct instance *instance)
{
	if (!instance->parent)
		return MIN(instance->calls, instance->most_runs);
	if (instance->has_loop && MIN(instance->arrivals, instance->most_runs) < instance->calls)
		return !!instance->arrivals;
	return instance->most_runs < instance->calls ? instance->fewest_runs : instance->calls;
}

int main(int argc, char **argv)
{
	struct program unoptimised = {}, optimised = { .optimised = true };

	if (argc != 4)
		errx(2, "usage: expect UNOPTIMISED OPTIMISED CONTEXTS <QEMU_LOG");
	hcreate(1 << 20);
	read_program(&unoptimised, argv[1]);
	read_disassembly(&unoptimised, argv[1]);
	read_program(&optimised, argv[2]);
	read_log(&optimised);
	read_disassembly(&optimised, argv[2]);
	read_contexts(&unoptimised, open_input(argv[3]));

	for (const struct instance *instance = instances; instance; instance = instance->next)
		instance->function->kept_calls += count_kept_calls(instance);
	for (const struct function *function = functions; function; function = function->next)
		printf("%lu\t%lu\t%d\t%s\t%s\n", function->calls, function->kept_calls,
		       function->line, function->entries, function->name);
	return 0;
}
