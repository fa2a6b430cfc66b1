// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/listing.h"
#include "lib/output.h"

void listing_begin_row(struct listing *listing)
{
	if (listing->json.file)
		json_begin_object(&listing->json, NULL);
}

void listing_add_text(struct listing *listing, const char *key, const char *text)
{
	if (listing->json.file)
		json_write_string(&listing->json, key, text);
	else
		columns_add(&listing->columns, text ?: "");
}

void listing_add_number(struct listing *listing, const char *key, u64 value)
{
	if (listing->json.file)
		json_write_u64(&listing->json, key, value);
	else
		columns_addf(&listing->columns, "%llu", value);
}

void listing_end_row(struct listing *listing)
{
	if (listing->json.file)
		json_end_object(&listing->json);
}

int listing_print(const struct options *options, void (*fill)(struct listing *listing))
{
	struct output *out = output_open(options->output, STDOUT_FILENO);
	struct listing listing = { .options = options };

	if (options->format == FORMAT_JSON) {
		listing.json = (struct json_writer){ .file = out->file, .multiline_depth = 1 };
		json_begin_array(&listing.json, NULL);
	}
	fill(&listing);
	if (listing.json.file)
		json_end_array(&listing.json);
	else
		columns_print(&listing.columns, out->file);
	output_close(out);
	return 0;
}
