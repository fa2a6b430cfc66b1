// SPDX-License-Identifier: GPL-2.0
/*
 * The file of samples.  It is text, so it reads the same on every machine: a keyword on each line,
 * then numbers in hex, then any names, with %XX for the bytes that would break a line.
 */
#include <ctype.h>
#include <unistd.h>

#include "runtime/sampling/samples.h"

#define MAGIC "probestat-samples"
/* The kernel limits an argument to 128 KiB, and escaping can triple that. */
#define MAX_LINE (512 << 10)

const char *const unattributed_names[NR_UNATTRIBUTED] = {
	"kernel", "no_file", "maps_lost", "fetch", "vdso", "anonymous",
};

struct weight samples_get_total(const struct samples *samples)
{
	struct weight total = {};

	for (size_t i = 0; i < NR_UNATTRIBUTED; i++)
		weight_add(&total, samples->unattributed[i]);
	vec_for_each(site, &samples->sites)
		weight_add(&total, site->weight);
	return total;
}

static void put_numbers(FILE *out, const char *keyword, const u64 *numbers, size_t count)
{
	fprintf(out, "\n%s", keyword);
	for (size_t i = 0; i < count; i++)
		fprintf(out, " %llx", numbers[i]);
}

#define put_line(out, keyword, ...) \
	put_numbers(out, keyword, (u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((u64[]){ __VA_ARGS__ })))

static void put_name(FILE *out, const char *name)
{
	fputc(' ', out);
	for (const u8 *c = (const u8 *)name; *c; c++)
		fprintf(out, *c <= ' ' || *c >= 0x7f || *c == '%' ? "%%%02x" : "%c", *c);
}

void samples_save(const struct samples *samples, FILE *out)
{
	fprintf(out, MAGIC " %x", SAMPLES_FORMAT);
	put_line(out, "event", samples->imprecise, samples->lost, samples->throttled,
		 samples->lost_maps);
	put_name(out, samples->event);
	vec_for_each(argument, &samples->stat_arguments) {
		put_line(out, "argument", strlen(*argument));
		if (**argument)
			put_name(out, *argument);
	}
	for (size_t i = 0; i < NR_UNATTRIBUTED; i++)
		put_line(out, "stray", i, samples->unattributed[i].samples,
			 samples->unattributed[i].period);
	vec_for_each(file, &samples->files) {
		put_line(out, "file", file->checksum);
		put_name(out, file->build_id ?: "-");
		put_name(out, file->path);
	}
	vec_for_each(site, &samples->sites)
		put_line(out, "site", site->key.file, site->key.address, site->key.data_file,
			 site->key.data_address, site->weight.samples, site->weight.period);
	if (samples->has_stacks)
		put_line(out, "stacks", samples->frame_pointer_stacks);
	vec_for_each(node, &samples->nodes)
		put_line(out, "node", node->key.parent, node->key.file, node->key.offset,
			 node->weight.samples, node->weight.period);
	put_line(out, "end", samples_get_total(samples).samples);
	fputc('\n', out);
}

struct samples_reader {
	const char *name;
	size_t number; /* of the line */
	char *cursor;
	struct weight total;
	struct weight node_total;
	char line[MAX_LINE];
};

static void check_valid(const struct samples_reader *reader, bool is_valid)
{
	if (!is_valid)
		die("%s is damaged at line %zu; copy it again, or record it again", reader->name,
		    reader->number);
}

static bool parse_keyword(struct samples_reader *reader, const char *keyword)
{
	size_t length = strlen(keyword);

	if (strncmp(reader->line, keyword, length) || reader->line[length] != ' ')
		return false;
	reader->cursor = reader->line + length;
	return true;
}

static u64 parse_number(struct samples_reader *reader, u64 limit)
{
	char *start = reader->cursor + 1;
	u64 number;

	check_valid(reader, *reader->cursor == ' ' && isxdigit((u8)*start));
	number = strtoull(start, &reader->cursor, 16);
	check_valid(reader, reader->cursor - start <= 16 && number <= limit);
	return number;
}

static u32 parse_file_index(struct samples_reader *reader, const struct samples *samples)
{
	check_valid(reader, samples->files.nr);
	return parse_number(reader, samples->files.nr - 1);
}

/* The limits keep every sum from overflowing. */
static struct weight parse_weight(struct samples_reader *reader, struct weight *total)
{
	struct weight weight;

	weight.samples = parse_number(reader, INT64_MAX - total->samples);
	weight.period = parse_number(reader, INT64_MAX - total->period);
	weight_add(total, weight);
	return weight;
}

static char *parse_name(struct samples_reader *reader)
{
	char *name = reader->cursor + 1, *end = name;

	check_valid(reader, *reader->cursor++ == ' ');
	while (*reader->cursor > ' ') {
		char *c = reader->cursor++;

		if (*c == '%') {
			check_valid(reader, isxdigit((u8)c[1]) && isxdigit((u8)c[2]));
			*c = strtoul((char[]){ c[1], c[2], 0 }, NULL, 16);
			check_valid(reader, *c);
			reader->cursor += 2;
		}
		*end++ = *c;
	}
	check_valid(reader, end > name);
	return xstrndup(name, end - name);
}

static void read_site(struct samples_reader *reader, struct samples *samples)
{
	struct sample_key key;

	key.file = parse_file_index(reader, samples);
	key.address = parse_number(reader, UINT64_MAX);
	key.data_file = parse_file_index(reader, samples);
	key.data_address = parse_number(reader, UINT64_MAX);
	*vec_add(&samples->sites) = (struct sample_site){ key,
							  parse_weight(reader, &reader->total) };
}

static void read_node(struct samples_reader *reader, struct samples *samples)
{
	struct sample_node node;

	node.key.parent = parse_number(reader, samples->nodes.nr);
	node.key.file = parse_number(reader, NO_SAMPLE_FILE);
	check_valid(reader, node.key.file == NO_SAMPLE_FILE || node.key.file < samples->files.nr);
	node.key.offset = parse_number(reader, node.key.file == NO_SAMPLE_FILE ? NR_MARKERS - 1 :
										 UINT64_MAX);
	node.weight = parse_weight(reader, &reader->node_total);
	*vec_add(&samples->nodes) = node;
}

static void read_file(struct samples_reader *reader, struct sample_file *file)
{
	file->fd = -1;
	file->checksum = parse_number(reader, UINT64_MAX);
	file->build_id = parse_name(reader);
	if (!strcmp(file->build_id, "-")) {
		free(file->build_id);
		file->build_id = NULL;
	}
	file->path = parse_name(reader);
}

/* Returns false for the last line. */
static bool read_entry(struct samples_reader *reader, struct samples *samples)
{
	if (parse_keyword(reader, "site")) {
		read_site(reader, samples);
	} else if (samples->has_stacks && parse_keyword(reader, "node")) {
		read_node(reader, samples);
	} else if (parse_keyword(reader, "stacks")) {
		samples->has_stacks = true;
		samples->frame_pointer_stacks = parse_number(reader, UINT64_MAX);
	} else if (parse_keyword(reader, "file")) {
		read_file(reader, vec_add(&samples->files));
	} else if (parse_keyword(reader, "argument")) {
		char *argument = parse_number(reader, UINT64_MAX) ? parse_name(reader) :
								    xstrdup("");

		*vec_add(&samples->stat_arguments) = argument;
	} else if (parse_keyword(reader, "stray")) {
		struct weight *reason =
			&samples->unattributed[parse_number(reader, NR_UNATTRIBUTED - 1)];

		weight_add(reason, parse_weight(reader, &reader->total));
	} else if (!samples->event && parse_keyword(reader, "event")) {
		samples->imprecise = parse_number(reader, UINT64_MAX);
		samples->lost = parse_number(reader, UINT64_MAX);
		samples->throttled = parse_number(reader, UINT64_MAX);
		samples->lost_maps = parse_number(reader, UINT64_MAX);
		samples->event = parse_name(reader);
	} else {
		check_valid(reader, samples->event && parse_keyword(reader, "end"));
		check_valid(reader, parse_number(reader, UINT64_MAX) == reader->total.samples);
		check_valid(reader, !samples->has_stacks ||
					    reader->node_total.samples == reader->total.samples);
		return false;
	}
	return true;
}

void samples_load(struct samples *samples, FILE *in, const char *name)
{
	struct samples_reader reader = { .name = name, .number = 1 };
	u64 format;
	bool more;

	if (!fgets(reader.line, MAX_LINE, in) || !parse_keyword(&reader, MAGIC))
		die("%s does not hold samples; make such a file with `probestat record`", name);
	format = parse_number(&reader, UINT64_MAX);
	if (!format || format > SAMPLES_FORMAT)
		die("%s has format %llu, not %d; use the same probestat on the board and the host",
		    name, format, SAMPLES_FORMAT);
	do {
		reader.number++;
		check_valid(&reader, fgets(reader.line, MAX_LINE, in));
		more = read_entry(&reader, samples);
		check_valid(&reader, *reader.cursor == '\n');
	} while (more);
	check_valid(&reader, fgetc(in) == EOF);
}

void samples_free(struct samples *samples)
{
	vec_for_each(file, &samples->files) {
		free(file->path);
		free(file->build_id);
		if (file->fd >= 0)
			close(file->fd);
	}
	free(samples->files.items);
	free(samples->event);
	vec_for_each(argument, &samples->stat_arguments)
		free(*argument);
	free(samples->stat_arguments.items);
	table_free(&samples->sites);
	table_free(&samples->nodes);
	*samples = (struct samples){};
}
