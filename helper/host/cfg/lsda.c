// SPDX-License-Identifier: GPL-2.0
/* The call-site table that C++, Rust and C's cleanups give the unwinder. */
#include <dwarf.h>

#include "host/cfg/frame.h"
#include "host/cfg/lsda.h"
#include "host/elf/cursor.h"
#include "host/elf/unwind.h"

void lsda_read_call_sites(lsda_call_site_vec *call_sites, struct binary *binary, u64 address)
{
	const struct fde *fde = binary_find_fde(binary, address);
	struct cursor table;
	u64 pads, size;
	u8 encoding;

	if (!fde || !fde->lsda)
		return;
	table = cursor_init(binary, fde->lsda);
	encoding = cursor_read_fixed(&table, 1);
	pads = encoding == DW_EH_PE_omit ? fde->start : cursor_read_encoded(&table, encoding);
	if (cursor_read_fixed(&table, 1) != DW_EH_PE_omit)
		cursor_read_uleb(&table); /* the types that are caught */
	encoding = cursor_read_fixed(&table, 1);
	size = cursor_read_uleb(&table);
	if (table.remaining > size)
		table.remaining = size;

	while (table.remaining && !table.failed) {
		u64 start = fde->start + cursor_read_encoded(&table, encoding);
		u64 length = cursor_read_encoded(&table, encoding);
		u64 pad = cursor_read_encoded(&table, encoding);

		cursor_read_uleb(&table); /* the action */
		if (pad && !table.failed)
			*vec_add(call_sites) = (struct lsda_call_site){ start, start + length,
									pads + pad };
	}
}
