// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "host/cfg/stub.h"
#include "host/dwarf/die.h"
#include "host/dwarf/die_name.h"
#include "host/elf/symbols.h"
#include "host/placement/source_map.h"

/* How well the ranges of an instance show that a marker is its own, from worst to best. */
enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_SECOND_MARKER, /* the instance has another marker at that address */
	EVIDENCE_RANGE_END,
	EVIDENCE_IN_RANGE,
	EVIDENCE_RANGE_START, /* GCC starts a range at each marker, even one that stays empty */
	EVIDENCE_ENTRY_VIEW,
};

static u64 hash_position(const struct line_row *row)
{
	u64 position[] = { (uintptr_t)row->file, row->line, row->column };

	return hash_bytes(0, position, sizeof(position));
}

/* From GCC 16, bits 8 to 14 of a discriminator count the iterations that the code does at once. */
static u32 get_multiplicity(const struct line_row *row)
{
	return extract_bits(row->discriminator, 8, 7);
}

static void map_instructions(struct source_map *map, const struct cfg *cfg)
{
	__autofree struct function_instance **innermost = xcalloc(cfg->insns.nr,
								  sizeof(*innermost));
	const struct insn *insn;
	struct line_row row;

	for (u32 i = 1; map->function && i < map->function->subtree_size; i++)
		vec_for_each(range, &map->function[i].ranges)
			cfg_for_each_in(insn, cfg, range)
				innermost[insn - cfg->insns.items] = &map->function[i];

	vec_for_each(range, &cfg->function->ranges) {
		line_table_for_each_row(&row, &map->table, range->start, range->end) {
			if (!row.line)
				continue;
			cfg_for_each_in(insn, cfg, &row) {
				size_t index = insn - cfg->insns.items;

				map->insns[index] = (struct insn_source){
					.operation = hash_bytes(hash_position(&row),
								&innermost[index],
								sizeof(*innermost)),
					.vectorised = map->has_markers &&
						      get_multiplicity(&row) > 1,
					.statement = row.statement && row.start == insn->address,
				};
			}
		}
	}
}

/* The rows at a function's first address may follow some of the function before it. */
static bool find_entry_row(const struct source_map *map, struct function_instance *instance,
			   size_t *index)
{
	u64 line = die_get_number(&instance->die, DW_AT_decl_line, 0),
	    address = instance_get_entry(instance);
	bool found = false;
	struct line_row row;
	size_t view;

	if (!dwarf_hasattr(&instance->die, DW_AT_entry_pc))
		return false;
	view = line_table_find_row(&map->table, address);
	while (view < map->table.nr && !line_table_read_row(&map->table, view, &row))
		view++;
	view += die_get_number(&instance->die, DW_AT_GNU_entry_view, 0);
	for (size_t i = view; line_table_read_row(&map->table, i, &row) && row.start == address;
	     i++) {
		if (!row.statement || (i != view && row.line != line))
			continue;
		*index = i;
		found = true;
		if (row.line == line || address != map->function->ranges.items[0].start)
			break;
	}
	return found;
}

static void claim_row(struct source_map *map, struct entry_marker marker, enum evidence evidence)
{
	struct row_owner *owner = table_get(&map->owners, marker.row);

	if (evidence > owner->evidence)
		*owner = (struct row_owner){ marker.row, marker, evidence };
	else if (evidence == owner->evidence)
		owner->marker.ambiguous |= die_get_origin(&marker.instance->die) !=
					   die_get_origin(&owner->marker.instance->die);
}

/* All that a macro expands to has one position, so its statements look like markers. */
static bool is_followed_by_same_position(struct source_map *map, const struct entry_marker *entry)
{
	struct line_row row;

	for (size_t i = entry->row + 1; line_table_read_row(&map->table, i, &row); i++)
		if (row.statement)
			return row.start == entry->address && !table_find(&map->owners, i) &&
			       hash_position(&row) == entry->position;
	return false;
}

/* Each instance that touches @address takes one of the markers there before any takes two. */
static void claim_rows_at(struct source_map *map, const struct entry_marker *entry, u64 address,
			  enum evidence evidence)
{
	struct entry_marker marker = *entry;
	VEC(size_t) rows = {};
	size_t weakest = 0;
	struct line_row row;
	u32 min_evidence = UINT32_MAX;

	marker.address = address;
	line_table_for_each_row(&row, &map->table, address, address + 1) {
		struct row_owner *owner;

		if (!row.statement || hash_position(&row) != entry->position)
			continue;
		owner = table_get(&map->owners, row.index);
		if (owner->marker.instance == entry->instance && owner->evidence >= evidence)
			evidence = EVIDENCE_SECOND_MARKER;
		if (owner->evidence < min_evidence) {
			min_evidence = owner->evidence;
			weakest = row.index;
		}
		*vec_add(&rows) = row.index;
	}
	vec_for_each(index, &rows) {
		marker.row = *index;
		claim_row(map, marker, *index == weakest ? evidence : EVIDENCE_SECOND_MARKER);
	}
	free(rows.items);
}

static void claim_duplicates(struct source_map *map, const struct entry_marker *entry,
			     enum evidence evidence)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t offset = 0;
	     (offset = dwarf_ranges(&entry->instance->die, offset, &base, &start, &end)) > 0;) {
		if (evidence != EVIDENCE_IN_RANGE) {
			claim_rows_at(map, entry, evidence == EVIDENCE_RANGE_START ? start : end,
				      evidence);
			continue;
		}
		for (u64 address = start; address < end;) {
			size_t next = line_table_find_row(&map->table, address + 1);

			address = next < map->table.nr ? line_table_get_address(&map->table, next) :
							 end;
			if (address < end)
				claim_rows_at(map, entry, address, evidence);
		}
	}
}

static void map_markers(struct source_map *map)
{
	VEC(struct entry_marker) entries = {};
	struct line_row row;
	size_t index;

	for (struct function_instance *instance = map->function + 1;
	     instance < map->function + map->function->subtree_size; instance++) {
		if (!find_entry_row(map, instance, &index) ||
		    !line_table_read_row(&map->table, index, &row))
			continue;
		*vec_add(&entries) = (struct entry_marker){ .row = index,
							    .address = row.start,
							    .position = hash_position(&row),
							    .instance = instance };
		claim_row(map, entries.items[entries.nr - 1], EVIDENCE_ENTRY_VIEW);
	}
	vec_for_each(entry, &entries)
		map->instances[entry->instance - map->function].complete =
			!is_followed_by_same_position(map, entry);
	for (u32 evidence = EVIDENCE_RANGE_START; evidence >= EVIDENCE_RANGE_END; evidence--)
		vec_for_each(entry, &entries)
			if (map->instances[entry->instance - map->function].complete)
				claim_duplicates(map, entry, evidence);
	free(entries.items);

	vec_for_each(owner, &map->owners)
		*vec_add(&map->instances[owner->marker.instance - map->function].all) =
			owner->marker;
	for (u32 i = 0; i < map->function->subtree_size; i++)
		vec_sort_by_address(&map->instances[i].all);
	map->has_markers |= map->owners.nr > 0;
}

static u64 find_unwind_resume(struct binary *binary)
{
	const struct symbol *symbol = binary_lookup_symbol(binary, "_Unwind_Resume");

	return stub_find_by_name(binary, "_Unwind_Resume") ?: symbol ? symbol->address : 0;
}

struct source_map *source_map_build(const struct cfg *cfg)
{
	struct unit *unit = binary_find_unit(cfg->binary, cfg->function->entry);
	struct source_map *map = xcalloc(1, sizeof(*map));

	map->table = line_table_load(unit);
	map->function = binary_find_instance(cfg->binary, cfg->function->entry);
	map->has_markers = unit && unit_has_markers(unit);
	map->unwind_resume = cfg->call_sites.nr ? find_unwind_resume(cfg->binary) : 0;
	map->insns = xcalloc(cfg->insns.nr, sizeof(*map->insns));
	map_instructions(map, cfg);
	if (map->function) {
		map->instances = xcalloc(map->function->subtree_size, sizeof(*map->instances));
		map_markers(map);
	}
	return map;
}

void source_map_free(struct source_map *map)
{
	if (!map)
		return;
	for (u32 i = 0; map->function && i < map->function->subtree_size; i++)
		free(map->instances[i].all.items);
	free(map->instances);
	free(map->insns);
	table_free(&map->owners);
	free(map);
}

const struct instance_markers *source_map_get_markers(const struct source_map *map,
						      const struct function_instance *instance)
{
	if (!instance || !map->function || instance < map->function ||
	    instance >= map->function + map->function->subtree_size ||
	    !map->instances[instance - map->function].all.nr)
		return NULL;
	return &map->instances[instance - map->function];
}

bool source_map_has_duplicate_marker(struct source_map *map, const struct entry_marker *marker,
				     u64 start, u64 end)
{
	for (size_t i = line_table_find_row(&map->table, start);
	     i < map->table.nr && line_table_get_address(&map->table, i) < end; i++) {
		const struct row_owner *owner = table_find(&map->owners, i);

		if (owner && owner->marker.position == marker->position &&
		    owner->marker.instance != marker->instance)
			return true;
	}
	return false;
}

bool source_map_marks_line_in_block(const struct source_map *map, const struct cfg *cfg,
				    const struct insn *insn)
{
	const struct block *block = cfg_get_block(cfg, insn);
	u32 line = binary_find_line(cfg->binary, insn->address).line;
	struct line_row row;

	line_table_for_each_row(&row, &map->table, block_get_first(cfg, block)->address,
				block_get_last(cfg, block)->address + 1)
		if (row.statement && row.line == line)
			return true;
	return false;
}
