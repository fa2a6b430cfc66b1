// SPDX-License-Identifier: GPL-2.0
/* Finds variables with static or thread storage duration, and emits their run-time addresses. */
#include <dwarf.h>

#include "host/dwarf/units.h"
#include "host/elf/kernel_module.h"
#include "host/elf/symbols.h"
#include "host/variables/global.h"

#define MAX_NESTING 32

const struct symbol *global_find_symbol(struct binary *bin, const char *name)
{
	const struct symbol *found = binary_lookup_symbol(bin, name), *other = NULL;

	if (!found || found->code)
		return NULL;
	while (!found->global && (other = binary_next_symbol(bin, name, other)))
		if (other->address != found->address)
			return NULL;
	return found;
}

const struct symbol *global_find_visible_symbol(struct compiler *c, const char *name)
{
	struct binary *bin = c->site->binary;
	const struct symbol *found = NULL;
	const char *source = NULL;
	Dwarf_Die unit;

	if (binary_find_unit_die(bin, c->site->address, &unit))
		source = dwarf_diename(&unit);
	for (const struct symbol *each = NULL; (each = binary_next_symbol(bin, name, each));) {
		if (!source || !each->source || each->code ||
		    strcmp(get_basename(each->source), get_basename(source)))
			continue;
		if (found && found->address != each->address)
			return NULL;
		found = each;
	}
	return found ?: global_find_symbol(bin, name);
}

struct global_search {
	Dwarf_Die found;
	bool declared;
	bool defined;
	struct suggestions *near;
};

static bool is_definition(Dwarf_Die *variable)
{
	return dwarf_hasattr(variable, DW_AT_location) ||
	       dwarf_hasattr(variable, DW_AT_const_value);
}

/* C++ defines a member of a namespace or a class outside it, and so does link-time optimisation. */
static bool is_definition_of(Dwarf_Die *variable, Dwarf_Die *declaration)
{
	Dwarf_Die die = *variable;

	for (int depth = 0; depth < MAX_NESTING && die.addr != declaration->addr; depth++)
		if (!die_follow_reference(&die, DW_AT_abstract_origin, &die) &&
		    !die_follow_reference(&die, DW_AT_specification, &die))
			return false;
	return die.addr == declaration->addr;
}

static bool names_scope(Dwarf_Die *die, const char *name, size_t length)
{
	const char *own = dwarf_diename(die);

	return own && !strncmp(own, name, length) && !own[length] &&
	       (dwarf_tag(die) == DW_TAG_namespace || type_is_record(die));
}

static void search_variable(struct global_search *search, Dwarf_Die *die, const char *name)
{
	const char *own = dwarf_diename(die);

	if (!own)
		return;
	if (search->near)
		suggestions_add(search->near, own);
	if (dwarf_hasattr(die, DW_AT_specification) ?
		    search->declared && is_definition_of(die, &search->found) :
		    !strcmp(own, name)) {
		search->found = *die;
		search->declared = true;
		search->defined = is_definition(die);
	}
}

static void search_scope(struct global_search *search, Dwarf_Die *scope, const char *name,
			 int depth)
{
	const char *rest = strstr(name, "::");
	Dwarf_Die child, imported;

	if (depth > MAX_NESTING)
		return;
	die_for_each_child(&child, scope) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable ||
		    (tag == DW_TAG_member && die_has_flag(&child, DW_AT_declaration)))
			search_variable(search, &child, name);
		else if (rest && names_scope(&child, name, rest - name))
			search_scope(search, &child, rest + 2, depth + 1);
		else if (tag == DW_TAG_namespace && !dwarf_diename(&child))
			search_scope(search, &child, name, depth + 1);
		else if (tag == DW_TAG_imported_unit && depth < MAX_NESTING / 2 &&
			 die_follow_reference(&child, DW_AT_import, &imported))
			search_scope(search, &imported, name, MAX_NESTING / 2);
		if (search->defined)
			return;
	}
}

/* A static variable of another source file is taken only if no second file has one. */
static void search_other_units(struct compiler *c, struct global_search *search, const char *name)
{
	const struct symbol *symbol = global_find_symbol(c->site->binary, name);

	if (!symbol && !strstr(name, "::"))
		return;
	vec_for_each(unit, binary_get_units(c->site->binary)) {
		struct global_search other = {};

		search_scope(&other, &unit->die, name, 0);
		if (other.defined && (dwarf_hasattr_integrate(&other.found, DW_AT_external) ||
				      (symbol && !symbol->global))) {
			*search = other;
			return;
		}
	}
}

bool global_find(struct compiler *c, const char *name, Dwarf_Die *variable,
		 struct suggestions *near)
{
	struct global_search search = { .near = near };
	Dwarf_Die *function = scope_get_function(&c->scope);
	Dwarf_Die origin, unit;

	/* After link-time optimisation, only its origin tells a function's source file. */
	if (function) {
		origin = *function;
		for (int i = 0; i < MAX_NESTING &&
				die_follow_reference(&origin, DW_AT_abstract_origin, &origin);)
			i++;
		if (dwarf_diecu(&origin, &unit, NULL, NULL))
			search_scope(&search, &unit, name, 0);
	}
	if (!search.declared && binary_find_unit_die(c->site->binary, c->site->address, &unit))
		search_scope(&search, &unit, name, 0);
	if (!search.declared)
		search_other_units(c, &search, name);
	*variable = search.found;
	return search.declared;
}

static bool is_program(struct binary *bin)
{
	Elf_Data *data = elf_getdata(elf_find_section(bin->elf, ".dynamic", NULL), NULL);
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE))
			return true;
	return !bin->relocatable;
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

/* A program that uses a library's variable has its own copy, which the library's GOT points to. */
static bool emit_through_got(struct compiler *c, u64 address)
{
	struct binary *bin = c->site->binary;
	Elf_Scn *section = elf_find_section(bin->elf, ".rela.dyn", NULL) ?:
				   elf_find_section(bin->elf, ".rel.dyn", NULL);
	Elf_Data *symbols = elf_getdata(elf_find_section(bin->elf, ".dynsym", NULL), NULL);
	Elf_Data *relocations = elf_getdata(section, NULL);
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; relocations && read_relocation(relocations, i, &relocation); i++) {
		if (GELF_R_TYPE(relocation.r_info) != c->arch->got_relocation ||
		    !gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol) ||
		    GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF ||
		    address - symbol.st_value >= symbol.st_size)
			continue;
		emit_address(c, relocation.r_offset);
		emit_load(&c->code, 0, bin->address_size);
		emit_add(&c->code, address - symbol.st_value);
		return true;
	}
	return false;
}

static bool is_loaded(struct binary *bin, u64 address)
{
	vec_for_each(segment, &bin->segments)
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr <= segment->p_memsz)
			return true;
	return false;
}

/* The kernel loads the sections of a module apart from each other. */
static void emit_module_address(struct compiler *c, u64 address)
{
	if (c->site->binary->is_offline || !binary_get_loaded_address(c->site->binary, &address))
		set_absent(c, "only the kernel that has loaded the module knows its address");
	emit_imm(&c->code, CONST, address);
}

void global_emit_address(struct compiler *c, u64 address)
{
	struct binary *bin = c->site->binary;
	GElf_Shdr per_cpu;

	/* Linkers leave 0 or -1 for what they discard. */
	if (!address || !is_loaded(bin, address))
		set_absent(c, OPTIMISED_OUT);
	if (bin->kernel && elf_find_section(bin->elf, ".data..percpu", &per_cpu) &&
	    address - per_cpu.sh_addr < per_cpu.sh_size)
		set_absent(c, "each CPU has its own");
	if (bin->module_name)
		emit_module_address(c, address);
	else if (is_program(bin) || !emit_through_got(c, address))
		emit_address(c, address);
}

void global_emit_tls(struct compiler *c)
{
	const GElf_Phdr *tls = binary_find_segment(c->site->binary, PT_TLS);
	u64 mask, gap = c->arch->tls_gap;

	if (!tls || !is_program(c->site->binary)) {
		set_absent(c, "thread-local in a library");
		return;
	}
	mask = tls->p_align ? tls->p_align - 1 : 0;
	emit_imm(&c->code, TLS,
		 gap ? gap + ((tls->p_vaddr - gap) & mask) :
		       -(tls->p_memsz + (-(tls->p_vaddr + tls->p_memsz) & mask)));
}

void global_emit_symbol(struct compiler *c, const struct symbol *symbol)
{
	if (symbol->type == STT_TLS) {
		global_emit_tls(c);
		emit_add(&c->code, symbol->address);
	} else {
		global_emit_address(c, symbol->address);
	}
}
