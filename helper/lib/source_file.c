// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "lib/input.h"
#include "lib/source_file.h"

#define TAB_WIDTH 8

bool source_open(struct source *source, const char *path)
{
	struct stat status;

	*source = (struct source){};
	/* A binary or a saved report may name anything, and a FIFO would never end. */
	if (!stat(path, &status) && S_ISREG(status.st_mode) && status.st_size)
		source->file = fopen(path, "re");
	if (source->file)
		input_add(fileno(source->file), path);
	return source->file;
}

char *source_read_line(struct source *source, u32 line)
{
	size_t length = 0;
	char *text;

	for (; source->file && source->line < line; source->line++) {
		if (getline(&source->text, &source->capacity, source->file) < 0)
			break;
	}
	if (!line || source->line != line)
		return xstrdup("");
	text = xcalloc(strlen(source->text) + 1, TAB_WIDTH);
	for (const char *c = source->text; *c && *c != '\n' && *c != '\r'; c++) {
		do
			text[length++] = (char)(*c == '\t' ? ' ' : *c);
		while (*c == '\t' && length % TAB_WIDTH);
	}
	return text;
}

void source_close(struct source *source)
{
	if (source->file)
		fclose(source->file);
	free(source->text);
}
