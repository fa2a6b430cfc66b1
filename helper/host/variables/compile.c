// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdarg.h>

#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/dwarf/line_table.h"
#include "host/variables/compile.h"

static u64 find_line_view(const struct line_table *table, u64 address, u32 expected_line)
{
	u64 view = 0;

	for (size_t i = line_table_find_row(table, address);
	     i < table->nr && line_table_get_address(table, i) == address; i++) {
		Dwarf_Line *row = dwarf_onesrcline(table->lines, i);
		bool is_end = false, is_statement = false;
		int line = 0;

		dwarf_lineendsequence(row, &is_end);
		dwarf_linebeginstatement(row, &is_statement);
		dwarf_lineno(row, &line);
		if (!is_end && is_statement && (u32)line == expected_line)
			return view;
		view += !is_end;
	}
	return LAST_VIEW;
}

/* The prologue is the code of the first row, unless a later one is marked as its end. */
static bool is_in_prologue(const struct line_table *table, const struct function *function,
			   u64 address)
{
	size_t second = line_table_find_row(table, function->entry + 1);

	if (address < function->entry || address >= function->ranges.items->end)
		return false;
	for (size_t i = line_table_find_row(table, function->entry);
	     i < table->nr && line_table_get_address(table, i) < function->ranges.items->end; i++) {
		bool is_end = false;

		dwarf_lineprologueend(dwarf_onesrcline(table->lines, i), &is_end);
		if (is_end)
			return address < line_table_get_address(table, i);
	}
	return second < table->nr && address < line_table_get_address(table, second);
}

static void read_line_table(struct compiler *c)
{
	const struct vars_site *site = c->site;
	struct line_table table;
	Dwarf_Die unit;

	if (!binary_find_unit_die(site->binary, site->address, &unit) ||
	    dwarf_getsrclines(&unit, &table.lines, &table.nr))
		return;
	if (site->line)
		c->view = find_line_view(&table, site->address, site->line);
	if (c->function && is_in_prologue(&table, c->function, site->address))
		c->frame = FRAME_IN_PROLOGUE;
}

static u64 get_entry_view(Dwarf_Die *function, u64 address)
{
	Dwarf_Addr entry;

	if (!function || dwarf_tag(function) == DW_TAG_subprogram)
		return 0;
	if (dwarf_entrypc(function, &entry) || entry != address)
		return LAST_VIEW;
	return die_get_number(function, DW_AT_GNU_entry_view, LAST_VIEW);
}

static void open_scope(struct compiler *c, bool outermost)
{
	const struct vars_site *site = c->site;
	Dwarf_Die unit;

	scope_open(&c->scope, site->binary, site->address, site->function);
	if (!c->scope.dies.nr)
		return;
	/* The first or last instruction of a function can belong to one that is inlined in it. */
	if (outermost && !site->function)
		c->scope.dies.nr = 1;
	/* An assembler's debug information has functions, but nothing of their types. */
	if (dwarf_diecu(c->scope.dies.items, &unit, NULL, NULL) &&
	    dwarf_srclang(&unit) == DW_LANG_Mips_Assembler)
		c->scope.dies.nr = 0;
}

static bool is_return(struct compiler *c)
{
	struct insn insn;

	/* One that pops the register of the result has yet to set it. */
	return binary_decode_insn(c->site->binary, c->site->address, &insn) &&
	       insn.branch == BRANCH_RETURN && !(insn.writes & REG_BIT(c->arch->result_regs[0]));
}

void compiler_open(struct compiler *c, const struct vars_site *site)
{
	struct binary *bin = site->binary;
	bool as_entry, returns;
	Dwarf_Die *own;

	if (!bin) {
		*c = (struct compiler){ .site = site, .before_result = true };
		return;
	}
	*c = (struct compiler){
		.site = site,
		.arch = arch_find(bin->machine),
		.function = binary_find_function(bin, site->address),
		.view = LAST_VIEW,
	};
	if (!c->arch)
		die("%s: variables can be read only in x86-64, arm64 and A32 code", bin->path);
	c->at_start = c->function && site->address == c->function->entry;
	c->at_entry = c->at_start && site->kind == VARS_AT_ENTRY;
	c->at_return = is_return(c);
	/* %return is placed at the entry of a function that has tail calls. */
	c->before_result = c->at_entry ||
			   (c->at_start && site->kind == VARS_AT_RETURN && !c->at_return);

	/* A function's own address means its entry too. */
	as_entry = site->kind == VARS_AT_ENTRY || (c->at_start && site->kind == VARS_AT_POINT &&
						   !site->line && !site->marker_args);
	open_scope(c, as_entry || site->kind == VARS_AT_RETURN);
	own = scope_get_function(&c->scope);
	if (as_entry)
		c->view = get_entry_view(own, site->address);
	if (!c->at_entry)
		read_line_table(c);

	returns = site->kind == VARS_AT_RETURN && (!own || dwarf_tag(own) == DW_TAG_subprogram);
	if (c->at_start)
		c->frame = FRAME_IN_PROLOGUE;
	else if (c->at_return || returns)
		c->frame = FRAME_POPPED;
}

void compiler_reset(struct compiler *c)
{
	code_clear(&c->code);
	free(c->error);
	c->error = NULL;
	c->absent = NULL;
}

void compiler_close(struct compiler *c)
{
	compiler_reset(c);
	scope_close(&c->scope);
}

void set_absent(struct compiler *c, const char *reason)
{
	if (!c->absent)
		c->absent = reason;
}

void set_error(struct compiler *c, const char *fmt, ...)
{
	char text[1024];
	va_list args;

	if (c->error)
		return;
	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	c->error = xstrdup(text);
}

void emit_register(struct compiler *c, unsigned int reg, s64 offset)
{
	if (reg >= c->arch->nr_regs)
		set_absent(c, NOT_GENERAL);
	emit_arg(&c->code, REG, reg);
	emit_add(&c->code, offset);
}

unsigned int emit_named_register(struct compiler *c, const char *name)
{
	struct register_part part = c->arch->parse_register(name);

	emit_register(c, part.reg, 0);
	if (part.shift)
		emit_with(&c->code, SHR, part.shift);
	return part.reg == NO_REG ? 0 : part.bits;
}

void emit_address(struct compiler *c, u64 address)
{
	emit_imm(&c->code, IP, address - c->site->address);
}
