// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <wchar.h>

#include "lib/columns.h"

#define MAX_FIRST_CELL_WIDTH 44
#define COLUMN_GAP 2

static const char *skip_printable_ascii(const char *text)
{
	while (*text >= ' ' && *text < 0x7f)
		text++;
	return text;
}

/* Skips printable ASCII and Latin-1, as in "±", and adds the characters to *@width. */
static const char *skip_narrow_text(const char *text, size_t *width)
{
	for (const char *end;; text = end + 2, ++*width) {
		end = skip_printable_ascii(text);
		*width += end - text;
		if ((u8)end[0] != 0xc2 || (u8)end[1] < 0xa0 || (u8)end[1] > 0xbf)
			return end;
	}
}

/* Output is UTF-8 in any locale.  A character that libc does not know takes one cell. */
static size_t get_text_width(const char *text)
{
	static locale_t utf8;
	size_t width = 0;
	locale_t previous_locale;
	wchar_t wide;

	text = skip_narrow_text(text, &width);
	if (!*text)
		return width;
	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous_locale = uselocale(utf8);
	for (; *text; text = skip_narrow_text(text + 1, &width)) {
		if (mbrtowc(&wide, text, 4, &(mbstate_t){}) <= 4)
			width += abs(wcwidth(wide));
		else
			width += (*text & 0xc0) != 0x80;
	}
	uselocale(previous_locale);
	return width;
}

void print_escaped(FILE *file, const char *text)
{
	__autofree char *escaped = *skip_printable_ascii(text) ? escape_controls(text) : NULL;

	fputs(escaped ?: text, file);
}

static const char *print_row(const struct columns *columns, const char *cell, FILE *file)
{
	/* Spaces are written only when text follows them. */
	size_t spaces = 0;

	for (size_t i = 0; columns->align[i]; i++, cell += strlen(cell) + 1) {
		size_t width = get_text_width(cell), capacity = columns->widths[i];
		bool right = columns->align[i] == 'r';

		if (width > capacity && !i) {
			fprintf(file, "%s\n", cell);
			spaces = capacity;
		} else if (*cell) {
			/* A remark is wider than its column. */
			size_t padding = width < capacity ? capacity - width : 0;

			for (spaces += right ? padding : 0; spaces; spaces--)
				putc_unlocked(' ', file);
			fputs_unlocked(cell, file);
			spaces = right ? 0 : padding;
		} else {
			spaces += capacity;
		}
		spaces += capacity ? COLUMN_GAP : 0;
	}
	putc_unlocked('\n', file);
	return cell;
}

static void flush_rows(struct columns *columns)
{
	const char *cell = columns->cells;

	while (columns->file && cell && cell < columns->cells + columns->length)
		cell = print_row(columns, cell, columns->file);
	columns->discarded |= !columns->file;
	columns->length = 0;
}

void columns_add(struct columns *columns, const char *text)
{
	size_t column = columns->next++, width = 0;
	size_t size = skip_narrow_text(text, &width) + 1 - text;
	__autofree char *escaped = NULL;

	if (text[size - 1]) {
		escaped = escape_controls(text);
		size = strlen(escaped) + 1;
		width = get_text_width(escaped);
	}
	if (!column && columns->limit && columns->length > columns->limit)
		flush_rows(columns);
	if (columns->length + size > columns->capacity) {
		columns->capacity = 2 * (columns->length + size);
		columns->cells = xrealloc(columns->cells, columns->capacity, 1);
	}
	memcpy(columns->cells + columns->length, escaped ?: text, size);
	columns->length += size;

	if (width > columns->widths[column] && (column || width <= MAX_FIRST_CELL_WIDTH))
		columns->widths[column] = width;
	if (!columns->align[columns->next])
		columns->next = 0;
}

void columns_addf(struct columns *columns, const char *fmt, ...)
{
	va_list args;
	__autofree char *text = NULL;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	columns_add(columns, text);
}

void columns_skip_to(struct columns *columns, size_t column)
{
	while (columns->next < column)
		columns_add(columns, "");
}

void columns_end_row(struct columns *columns)
{
	while (columns->next)
		columns_add(columns, "");
}

void columns_end_row_with(struct columns *columns, const char *remark)
{
	size_t column = columns->next, width = columns->widths[column];

	columns_add(columns, remark);
	columns->widths[column] = width;
	columns_end_row(columns);
}

void columns_add_empty_row(struct columns *columns)
{
	columns_add(columns, "");
	columns_end_row(columns);
}

void columns_print(struct columns *columns, FILE *file)
{
	columns_end_row(columns);
	columns->file = file;
	flush_rows(columns);
	free(columns->cells);
	*columns = (struct columns){ .align = columns->align };
}

bool columns_expect_size(struct columns *columns, u64 size)
{
	if (columns->file)
		return false;
	columns->discarded |= columns->limit && size > columns->limit;
	return columns->discarded;
}

void columns_print_generated(FILE *file, const char *align, size_t limit,
			     void (*add_rows)(struct columns *columns, void *context),
			     void *context)
{
	struct columns columns = { .align = align, .limit = limit };

	add_rows(&columns, context);
	if (columns.discarded) {
		columns_end_row(&columns);
		columns.length = 0;
		columns.file = file;
		add_rows(&columns, context);
	}
	columns_print(&columns, file);
}
