// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <fnmatch.h>

#include "host/dwarf/die.h"
#include "host/dwarf/line_table.h"

struct line_table line_table_load(struct unit *unit)
{
	struct line_table table;

	if (!unit || dwarf_getsrclines(&unit->skeleton, &table.lines, &table.nr))
		return (struct line_table){};
	return table;
}

u64 line_table_get_address(const struct line_table *table, size_t index)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(table->lines, index), &address);
	return address;
}

size_t line_table_find_row(const struct line_table *table, u64 address)
{
	return lower_bound(i, table->nr, line_table_get_address(table, i) < address);
}

bool line_table_read_row(const struct line_table *table, size_t index, struct line_row *row)
{
	Dwarf_Line *line = index + 1 < table->nr ? dwarf_onesrcline(table->lines, index) : NULL;
	int number = 0, column = 0;
	bool last = true;

	if (!line || dwarf_lineendsequence(line, &last) || last)
		return false;
	dwarf_lineno(line, &number);
	dwarf_linecol(line, &column);
	*row = (struct line_row){
		.start = line_table_get_address(table, index),
		.end = line_table_get_address(table, index + 1),
		.file = dwarf_linesrc(line, NULL, NULL),
		.line = number,
		.column = column,
		.index = index,
	};
	dwarf_linediscriminator(line, &row->discriminator);
	dwarf_linebeginstatement(line, &row->statement);
	return row->file;
}

bool line_table_next_row(const struct line_table *table, size_t *index, u64 end,
			 struct line_row *row)
{
	while (*index < table->nr && line_table_get_address(table, *index) < end)
		if (line_table_read_row(table, (*index)++, row))
			return true;
	return false;
}

static bool producer_matches(struct unit *unit, const char *pattern)
{
	const char *producer = die_get_string(&unit->die, DW_AT_producer);

	return producer && !fnmatch(pattern, producer, 0);
}

/* Other compilers, and GCC at -O0, set is_stmt on instructions rather than between them. */
bool unit_has_markers(struct unit *unit)
{
	return producer_matches(unit, "GNU * -O[!0]*") && !producer_matches(unit, "* -O0*");
}

bool unit_is_from_gcc(struct unit *unit)
{
	return producer_matches(unit, "GNU *");
}
