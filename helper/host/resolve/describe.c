// SPDX-License-Identifier: GPL-2.0
/* Symbolises file offsets: the sites of a plan, and the callers in a report. */
#include <dwarf.h>

#include "host/dwarf/die.h"
#include "host/dwarf/die_name.h"
#include "host/elf/symbol_name.h"
#include "host/dwarf/function.h"
#include "host/dwarf/units.h"
#include "host/elf/symbols.h"
#include "host/resolve/describe.h"
#include "host/resolve/files.h"
#include "host/resolve/tail_calls.h"
#include "lib/columns.h"

struct listed_action {
	u64 order; /* the probe's index << 32 | the action's index in the plan */
	const struct plan_file *file;
	const struct probestat_site *site;
	const struct probestat_action *action;
};

/* "function+0x1c", or NULL. */
static char *format_address(struct binary *bin, u64 address)
{
	const struct symbol *symbol = binary_find_symbol(bin, address);
	const struct function *function = binary_find_function(bin, address);
	__autofree char *path = NULL;
	const char *symbol_name;

	if (!function || function->anonymous)
		return NULL;
	if (symbol && !symbol->parent)
		symbol = NULL;
	symbol_name = symbol ? symbol->name : function->name;
	path = get_symbol_path(bin, symbol_name);
	return xasprintf("%s%s+%#llx", path, symbol_name + get_symbol_stem_length(bin, symbol_name),
			 address - (symbol ? symbol->address : function->entry));
}

static void add_action(struct columns *columns, const struct listed_action *listed)
{
	static const char *const kinds[PROBESTAT_NR_ACTIONS] = {
		[PROBESTAT_ACTION_POINT] = "point",   [PROBESTAT_ACTION_ENTER] = "enter",
		[PROBESTAT_ACTION_RETURN] = "return", [PROBESTAT_ACTION_TAIL] = "tail",
		[PROBESTAT_ACTION_LOOP] = "loop",     [PROBESTAT_ACTION_BEGIN] = "begin",
		[PROBESTAT_ACTION_END] = "end",	      [PROBESTAT_ACTION_PAUSE] = "pause",
		[PROBESTAT_ACTION_RESUME] = "resume", [PROBESTAT_ACTION_CANCEL] = "cancel",
		[PROBESTAT_ACTION_HOLD] = "shared",
	};
	const struct probestat_action *action = listed->action;
	struct binary *bin = get_binary_by_fd(listed->file->fd);
	u64 address = listed->site->offset;
	__autofree char *name = NULL;
	struct source_position position;

	if (bin->kernel)
		address += binary_lookup_symbol(bin, "_stext")->address;
	else
		binary_offset_to_address(bin, listed->site->offset, &address);
	name = format_address(bin, address);
	position = binary_describe_address(bin, address);

	columns_addf(columns, "  %s%s", kinds[action->kind],
		     action->flags & PROBESTAT_ACTION_IF_TAKEN	   ? "-if-taken" :
		     action->flags & PROBESTAT_ACTION_IF_NOT_TAKEN ? "-if-not" :
								     "");
	columns_addf(columns, "%#llx", address);
	columns_addf(columns, "%s+%#llx", bin->kernel ? "_stext" : get_basename(bin->path),
		     listed->site->offset);
	columns_add(columns, name ?: "?");
	if (position.file)
		columns_addf(columns, "%s:%u", get_basename(position.file), position.line);
	columns_end_row(columns);
}

static void add_kernel_function(struct columns *columns, const struct plan_probe *probe,
				const struct listed_action *listed)
{
	columns_add(columns,
		    listed->action->kind == PROBESTAT_ACTION_POINT ? "  point" : "  enter");
	columns_addf(columns, "%#llx", listed->site->offset);
	columns_add(columns, probe->kernel_symbol);
	columns_end_row(columns);
}

static void print_heading(FILE *out, const struct plan_probe *probe)
{
	print_escaped(out, probe->name);
	fputs(probe->def.kind == PROBESTAT_PROBE_SPAN ? ": span" : ": point", out);
	if (probe->source) {
		fputs(" at ", out);
		print_escaped(out, get_basename(probe->source));
		fprintf(out, ":%u", probe->line);
	}
	if (probe->refusal) {
		fputs(", refused: ", out);
		print_escaped(out, probe->refusal);
	}
	fputc('\n', out);
}

void resolve_print_sites(const struct plan *plan, FILE *out)
{
	VEC(struct listed_action) all = {};
	size_t next = 0;

	vec_for_each(file, &plan->files) {
		const struct probestat_action *action = file->actions.items;

		vec_for_each(site, &file->sites) {
			for (u32 i = 0; i < site->nr_actions; i++, action++) {
				u64 order = (u64)action->probe << 32 | all.nr;

				*vec_add(&all) = (struct listed_action){ order, file, site,
									 action };
			}
		}
	}
	vec_sort_by_address(&all);
	for (size_t probe = 0; probe < plan->probes.nr; probe++) {
		struct columns columns = { .align = "lllll" };

		print_heading(out, &plan->probes.items[probe]);
		for (; next < all.nr && all.items[next].action->probe == probe; next++) {
			if (all.items[next].file->by_address)
				add_kernel_function(&columns, &plan->probes.items[probe],
						    &all.items[next]);
			else
				add_action(&columns, &all.items[next]);
		}
		columns_print(&columns, out);
	}
	free(all.items);
}

struct caller_query {
	const struct plan *plan;
	u32 probe;
	int fd;
	u64 key;
	char *name; /* the result, or NULL */
};

/* @call_address is within the call instruction.  Without DWARF, formats @address instead. */
static char *format_call(struct binary *bin, u64 call_address, u64 address)
{
	struct source_position position = binary_describe_address(bin, call_address);
	char *name;

	if (position.function && position.file)
		return xasprintf("%s %s:%u", position.function, get_basename(position.file),
				 position.line);
	name = format_address(bin, address);
	return name ?: xasprintf("%s+%#llx", get_basename(bin->path), address);
}

/* Formats the call site of inlined instance @index of the function at @address. */
static char *format_inlined_call(struct binary *bin, u64 address, u32 index)
{
	struct function_instance *instance = binary_find_instance(bin, address);
	const char *function, *file;

	if (!instance || index >= instance->subtree_size || !instance[index].parent_distance)
		return format_call(bin, address, address);
	instance += index;
	function = dwarf_diename(&instance_get_parent(instance)->die);
	file = die_get_file(&instance->die, DW_AT_call_file);
	if (!function || !file)
		return function ? xstrdup(function) : format_address(bin, address);
	return xasprintf("%s %s:%llu", function, get_basename(file),
			 die_get_number(&instance->die, DW_AT_call_line, 0));
}

/* NULL if @caller is all zeroes. */
static char *format_tail_caller(struct tail_caller caller)
{
	if (!caller.function)
		return xstrdup_or_null(caller.import_name);
	if (caller.jump_address)
		return format_call(caller.binary, caller.jump_address, caller.jump_address);
	return get_symbol_path(caller.binary, caller.function->name);
}

static void format_caller(void *context)
{
	struct caller_query *query = context;
	struct binary *bin = get_binary_by_fd(query->fd);
	u64 address;
	char *name;

	if (!bin || binary_is_modified(bin) ||
	    !binary_offset_to_address(bin, PROBESTAT_CALLER_OFFSET(query->key), &address))
		return;
	if (query->key & PROBESTAT_CALLER_INLINED) {
		name = format_inlined_call(bin, address, PROBESTAT_CALLER_INSTANCE(query->key));
	} else if (query->key & PROBESTAT_CALLER_JUMP) {
		name = format_tail_caller(
			tail_caller_from_jump(query->plan, query->probe, bin, address));
	} else {
		name = format_tail_caller(
			tail_caller_from_return(query->plan, query->probe, bin, address));
		/* The return address may be in the next line or function. */
		name = name ?: format_call(bin, address - 1, address);
	}
	if (binary_is_modified(bin))
		free(name);
	else
		query->name = name;
}

char *resolve_caller(const struct plan *plan, u32 probe, int fd, u64 key)
{
	struct caller_query query = { .plan = plan, .probe = probe, .fd = fd, .key = key };
	u64 offset = PROBESTAT_CALLER_OFFSET(key);
	__autofree char *path = NULL;

	/* A damaged or modified file must not abort the report. */
	if (try_call(format_caller, &query) && query.name)
		return query.name;
	path = get_descriptor_path(fd);
	return path ? xasprintf("%s+%#llx", get_basename(path), offset) :
		      xasprintf("%#llx", offset);
}

struct location_query {
	const struct code_location *location;
	struct stack *stack;
};

static struct source_position get_call_position(struct function_instance *instance)
{
	return (struct source_position){
		.file = die_get_file(&instance->die, DW_AT_call_file),
		.line = die_get_number(&instance->die, DW_AT_call_line, 0),
	};
}

/* As binary_find_line(), but among the rows of one address it prefers a statement, like gdb. */
static struct source_position find_statement_line(struct binary *bin, u64 address)
{
	struct unit *unit = binary_find_unit(bin, address);
	Dwarf_Addr row_address, last_address = 0;
	Dwarf_Lines *rows;
	size_t count, end;

	if (!unit || dwarf_getsrclines(&unit->skeleton, &rows, &count))
		return (struct source_position){};
	end = lower_bound(i, count,
			  !dwarf_lineaddr(dwarf_onesrcline(rows, i), &row_address) &&
				  row_address <= address);
	for (size_t i = end; i--; last_address = row_address) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		bool is_end, is_statement;
		int line;

		if (dwarf_lineaddr(row, &row_address) || dwarf_lineendsequence(row, &is_end) ||
		    is_end || (i + 1 < end && row_address != last_address))
			break;
		if (!dwarf_linebeginstatement(row, &is_statement) && is_statement &&
		    !dwarf_lineno(row, &line) && line > 0)
			return (struct source_position){ .file = dwarf_linesrc(row, NULL, NULL),
							 .line = line };
	}
	return binary_find_line(bin, address);
}

/* The position of @address in the source of @instance, which may have inlined the code there. */
static struct source_position get_position_in(struct binary *bin,
					      struct function_instance *instance, u64 address)
{
	struct function_instance *child = instance_find_child(instance, address);

	if (child)
		return get_call_position(child);
	if (ranges_contain(&instance->ranges, address))
		return find_statement_line(bin, address);
	/* A span can begin at a substitute site, outside its code. */
	return (struct source_position){
		.file = die_get_file(&instance->die, DW_AT_decl_file),
		.line = die_get_number(&instance->die, DW_AT_decl_line, 0),
	};
}

/* Completes the last frame of @stack.  Takes ownership of @function. */
static struct stack_frame *set_frame_source(struct stack *stack, char *function,
					    struct source_position position)
{
	struct stack_frame *frame = &stack->frames.items[stack->frames.nr - 1];

	if (function && *function)
		frame->function = function;
	else
		free(function);
	if (position.file && position.line) {
		frame->source = xstrdup(position.file);
		frame->line = position.line;
	}
	return frame;
}

static void add_instance_frames(const struct location_query *query, struct binary *bin,
				struct function_instance *instance, u64 address)
{
	struct source_position position;

	if (query->location->instance < instance->subtree_size)
		instance += query->location->instance;
	else
		instance = instance_find_innermost(instance, address);
	for (position = get_position_in(bin, instance, address);;) {
		struct function_name name = get_die_name(bin, &instance->die);
		struct stack_frame *frame = set_frame_source(query->stack, name.path, position);
		const char *binary = frame->binary;

		free(name.signature);
		free(frame->build_id);
		frame->build_id = NULL;
		frame->inlined = instance->parent_distance;
		if (!frame->inlined)
			return;
		position = get_call_position(instance);
		instance = instance_get_parent(instance);
		*vec_add(&query->stack->frames) = (struct stack_frame){
			.binary = xstrdup_or_null(binary),
			.offset = query->location->offset,
		};
	}
}

static void symbolise_location(void *context)
{
	const struct location_query *query = context;
	struct binary *bin = get_binary_by_fd(query->location->fd);
	struct function_instance *instance;
	const struct function *function;
	u64 address;

	if (!bin || binary_is_modified(bin) ||
	    !binary_offset_to_address(bin, query->location->offset, &address))
		return;
	instance = binary_find_instance(bin, address);
	if (instance)
		return add_instance_frames(query, bin, instance, address);
	function = binary_find_function(bin, address);
	set_frame_source(query->stack,
			 function && !function->anonymous ? get_symbol_path(bin, function->name) :
							    NULL,
			 binary_find_line(bin, address));
}

void describe_location(struct stack *stack, const struct code_location *location)
{
	struct location_query query = { location, stack };

	stack_add_location(stack, location);
	/* A damaged or modified file must not abort the report. */
	if (location->fd >= 0)
		try_call(symbolise_location, &query);
}
