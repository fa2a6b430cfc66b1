/* SPDX-License-Identifier: GPL-2.0 */
/*
 * GNU ld ends RELRO on a boundary of the largest page size, which on arm64 pads the file to a
 * multiple of 64 KiB.  So the board's helper is linked for pages of 4 KiB, and this moves its data
 * segment to 64 KiB above its file offset, where kernels with larger pages can map it too.
 */
SECTIONS {
	.note.ABI-tag : { *(.note.ABI-tag) }
	/* From an unaligned address, the default script adds one page or none, by the data's size. */
	.padding (READONLY) : { BYTE(0) . = ALIGN(0x1000); }
	. += 0x10000;
} INSERT AFTER .gcc_except_table;
