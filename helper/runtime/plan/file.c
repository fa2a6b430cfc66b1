// SPDX-License-Identifier: GPL-2.0
/*
 * A plan file is its magic, a byte for the format, the fields in the order of walk_plan() as LEB128
 * numbers, and a hash of all that.  One walk both writes and reads it.  Fields are named one by
 * one, so the file does not change when a structure grows.
 */
#include <sys/param.h>

#include "runtime/plan/checksum.h"
#include "runtime/plan/file.h"

#define MAGIC "probestat plan\n"
#define MAGIC_SIZE (sizeof(MAGIC) - 1)
#define HEADER_SIZE (MAGIC_SIZE + 1)

/* The hash starts from the length, so a first walk only counts the bytes. */
struct plan_writer {
	FILE *file; /* NULL while counting */
	u64 length;
	u64 hash;
	u8 buffer[BUFSIZ]; /* its size is a multiple of the hash's word */
};

struct codec {
	struct plan_writer *out; /* NULL when reading */
	const u8 *next, *end;
	const char *name;
	u8 format;
};

static void flush_writer(struct plan_writer *writer, size_t size)
{
	if (!writer->file)
		return;
	writer->hash = plan_checksum_bytes(writer->hash, writer->buffer, size);
	fwrite(writer->buffer, 1, size, writer->file);
}

static void write_byte(struct plan_writer *writer, u8 byte)
{
	writer->buffer[writer->length++ % BUFSIZ] = byte;
	if (!(writer->length % BUFSIZ))
		flush_writer(writer, BUFSIZ);
}

static void write_bytes(struct plan_writer *writer, const char *bytes, size_t size)
{
	while (size) {
		size_t offset = writer->length % BUFSIZ, count = MIN(size, BUFSIZ - offset);

		memcpy(writer->buffer + offset, bytes, count);
		writer->length += count;
		bytes += count;
		size -= count;
		if (offset + count == BUFSIZ)
			flush_writer(writer, BUFSIZ);
	}
}

static void check_valid(const struct codec *codec, bool is_valid)
{
	if (!is_valid)
		die("%s is damaged or cut short; "
		    "copy it again, or make it anew with probestat plan",
		    codec->name);
}

/* Writes @value and returns it, or returns what was read. */
static u64 walk_u64(struct codec *codec, u64 value)
{
	u64 rest = value;

	if (codec->out) {
		for (; rest >= 0x80; rest >>= 7)
			write_byte(codec->out, rest | 0x80);
		write_byte(codec->out, rest);
		return value;
	}
	value = 0;
	for (unsigned int shift = 0;; shift += 7) {
		check_valid(codec, codec->next < codec->end && shift < 64);
		value |= (u64)(*codec->next & 0x7f) << shift;
		if (*codec->next++ < 0x80)
			return value;
	}
}

static u32 walk_bounded(struct codec *codec, u32 value, u32 limit)
{
	u64 result = walk_u64(codec, value);

	check_valid(codec, result <= limit);
	return result;
}

static u32 walk_u32(struct codec *codec, u32 value)
{
	return walk_bounded(codec, value, UINT32_MAX);
}

/* Zigzag encoding: the sign is the lowest bit, so that small negative numbers are short. */
static s64 walk_s64(struct codec *codec, s64 value)
{
	u64 zigzag = walk_u64(codec, (u64)value << 1 ^ -(u64)(value < 0));

	return (s64)(zigzag >> 1 ^ -(zigzag & 1));
}

static s32 walk_s32(struct codec *codec, s32 value)
{
	s64 result = walk_s64(codec, value);

	check_valid(codec, result == (s32)result);
	return (s32)result;
}

/* The length plus one, or 0 for NULL, and then the bytes. */
static void walk_optional_text(struct codec *codec, char **text)
{
	/* NOLINTNEXTLINE(*.NullDereference): a vector with elements has items */
	u32 size = walk_u32(codec, *text ? strlen(*text) + 1 : 0);

	if (!size--)
		return;
	if (codec->out) {
		write_bytes(codec->out, *text ?: "", size);
		return;
	}
	check_valid(codec, size <= (size_t)(codec->end - codec->next));
	*text = xstrndup((const char *)codec->next, size);
	codec->next += size;
}

static void walk_text(struct codec *codec, char **text)
{
	walk_optional_text(codec, text);
	check_valid(codec, *text);
}

/* An array grows only as its elements are read, so a false count takes no memory. */
#define walk_vec(codec, vec, limit, walk)                                        \
	do {                                                                     \
		struct codec *__c = (codec);                                     \
		typeof(vec) __w = (vec);                                         \
		u32 __nr = walk_bounded(__c, __w->nr, (limit));                  \
		for (u32 __i = 0; __i < __nr; __i++)                             \
			(walk)(__c, __c->out ? &__w->items[__i] : vec_add(__w)); \
	} while (0)

static void walk_program(struct codec *codec, struct probestat_program *program)
{
	program->first = walk_u32(codec, program->first);
	program->count = walk_u32(codec, program->count);
}

static void walk_fetch(struct codec *codec, struct probestat_fetch *fetch)
{
	/* NOLINTNEXTLINE(*.NullDereference): a vector with elements has items */
	fetch->op = walk_bounded(codec, fetch->op, UINT16_MAX);
	fetch->arg = walk_bounded(codec, fetch->arg, UINT16_MAX);
	fetch->imm = walk_s64(codec, (s64)fetch->imm);
}

static void walk_enumerator(struct codec *codec, struct plan_enumerator *enumerator)
{
	walk_text(codec, &enumerator->name);
	enumerator->value = walk_s64(codec, enumerator->value);
}

static void walk_var(struct codec *codec, struct plan_var *var)
{
	walk_text(codec, &var->name);
	var->format = walk_bounded(codec, var->format, VAR_LOG2);
	var->hidden = walk_bounded(codec, var->hidden, 1);
	walk_vec(codec, &var->enumerators, UINT32_MAX, walk_enumerator);
}

static void walk_probe(struct codec *codec, struct plan_probe *probe)
{
	struct probestat_probe *def = &probe->def;

	walk_text(codec, &probe->name);
	walk_optional_text(codec, &probe->source);
	probe->line = walk_u32(codec, probe->line);
	walk_optional_text(codec, &probe->refusal);
	if (codec->format >= 2)
		probe->approximate = walk_bounded(codec, probe->approximate, 1);
	if (codec->format >= 3) {
		walk_optional_text(codec, &probe->kernel_symbol);
		probe->required = walk_bounded(codec, probe->required, 1);
	}
	def->kind = walk_u32(codec, def->kind);
	def->flags = walk_u32(codec, def->flags);
	walk_program(codec, &def->filter);
	walk_program(codec, &def->retval);
	def->nr_vars = walk_bounded(codec, def->nr_vars, PROBESTAT_MAX_VARS);
	for (u32 i = 0; i < def->nr_vars; i++) {
		def->string_size[i] = walk_bounded(codec, def->string_size[i],
						   PROBESTAT_MAX_STRING);
		check_valid(codec, def->string_size[i] % sizeof(u64) == 0);
	}
	walk_vec(codec, &probe->vars, def->nr_vars, walk_var);
	if (!codec->out)
		snprintf(def->name, sizeof(def->name), "%s", probe->name);
}

static void walk_site(struct codec *codec, struct probestat_site *site)
{
	site->offset = walk_u64(codec, site->offset);
	site->semaphore = walk_u64(codec, site->semaphore);
	site->flags = walk_u32(codec, site->flags);
	site->nr_actions = walk_u32(codec, site->nr_actions);
}

static void walk_action(struct codec *codec, struct probestat_action *action)
{
	action->kind = walk_bounded(codec, action->kind, UINT8_MAX);
	action->frame_reg = walk_bounded(codec, action->frame_reg, UINT8_MAX);
	action->flags = walk_bounded(codec, action->flags, UINT16_MAX);
	action->probe = walk_u32(codec, action->probe);
	action->function = walk_u32(codec, action->function);
	action->copy = walk_u32(codec, action->copy);
	action->frame_offset = walk_s32(codec, action->frame_offset);
	action->return_offset = walk_s32(codec, action->return_offset);
	action->adjust = walk_s32(codec, action->adjust);
	action->distance = walk_s32(codec, action->distance);
	walk_program(codec, &action->fetch);
}

static void walk_file(struct codec *codec, struct plan_file *file)
{
	if (!codec->out)
		file->fd = -1;
	walk_text(codec, &file->path);
	file->kernel = walk_bounded(codec, file->kernel, 1);
	if (codec->format >= 3) {
		file->by_address = walk_bounded(codec, file->by_address, file->kernel);
		walk_optional_text(codec, &file->module);
	}
	walk_optional_text(codec, &file->build_id);
	file->checksum = walk_u64(codec, file->checksum);
	walk_vec(codec, &file->sites, PROBESTAT_MAX_SITES, walk_site);
	walk_vec(codec, &file->actions, PROBESTAT_MAX_ACTIONS, walk_action);
}

static void walk_plan(struct codec *codec, struct plan *plan)
{
	plan->machine = walk_u32(codec, plan->machine);
	plan->go = walk_bounded(codec, plan->go, 1);
	walk_optional_text(codec, &plan->by);
	walk_vec(codec, &plan->counters, PROBESTAT_MAX_COUNTERS, walk_text);
	walk_vec(codec, &plan->fetch, UINT32_MAX, walk_fetch);
	walk_vec(codec, &plan->probes, PROBESTAT_MAX_PROBES, walk_probe);
	walk_vec(codec, &plan->files, PROBESTAT_MAX_FILES, walk_file);
}

static bool is_in_bounds(const struct plan *plan, struct probestat_program program)
{
	return (u64)program.first + program.count <= plan->fetch.nr;
}

/* What the helper itself relies on.  The module checks the rest. */
static void check_references(const struct codec *codec, const struct plan *plan)
{
	vec_for_each(fetch, &plan->fetch)
		check_valid(codec,
			    fetch->op != PROBESTAT_FETCH_COUNTER || fetch->arg < plan->counters.nr);
	vec_for_each(probe, &plan->probes)
		check_valid(codec, is_in_bounds(plan, probe->def.filter) &&
					   is_in_bounds(plan, probe->def.retval));
	vec_for_each(file, &plan->files) {
		u64 nr_actions = 0;

		vec_for_each(site, &file->sites) {
			check_valid(codec, site->nr_actions || !file->by_address);
			nr_actions += site->nr_actions;
		}
		check_valid(codec, nr_actions == file->actions.nr);
		vec_for_each(action, &file->actions) {
			check_valid(codec, action->probe < plan->probes.nr &&
						   is_in_bounds(plan, action->fetch));
			check_valid(codec, !file->by_address ||
						   plan->probes.items[action->probe].kernel_symbol);
		}
	}
}

/* The oldest format that can hold @plan, so that an older helper on a board can still load it. */
static u8 get_oldest_format(const struct plan *plan)
{
	if (vec_find(file, &plan->files, file->by_address))
		return 3;
	vec_for_each(probe, &plan->probes) {
		if (probe->approximate)
			return 2;
	}
	return 1;
}

static void write_plan(const struct plan *plan, struct plan_writer *writer)
{
	struct codec codec = { .out = writer,
			       .name = "the plan",
			       .format = get_oldest_format(plan) };

	write_bytes(writer, MAGIC, MAGIC_SIZE);
	write_byte(writer, codec.format);
	/* Writing stores each field back as it was. */
	walk_plan(&codec, (struct plan *)plan);
	flush_writer(writer, writer->length % BUFSIZ);
}

void plan_save(const struct plan *plan, FILE *file)
{
	struct plan_writer writer = {};
	u64 hash;

	write_plan(plan, &writer);
	writer = (struct plan_writer){ .file = file, .hash = writer.length };
	write_plan(plan, &writer);
	hash = htole64(writer.hash);
	fwrite(&hash, 1, sizeof(hash), file);
}

static void check_magic(const void *data, size_t length, const char *name)
{
	if (length < MAGIC_SIZE || memcmp(data, MAGIC, MAGIC_SIZE) != 0)
		die("%s is not a plan; make one with probestat plan -o FILE", name);
}

void plan_parse(struct plan *plan, const void *data, size_t length, const char *name)
{
	struct codec codec = { .name = name };
	const u8 *bytes = data;
	u64 hash;

	*plan = (struct plan){};
	check_magic(data, length, name);
	check_valid(&codec, length >= HEADER_SIZE + sizeof(hash));
	codec.format = bytes[MAGIC_SIZE];
	if (!codec.format || codec.format > PLAN_FORMAT)
		die("%s is a plan of format %u, and this probestat reads formats 1 to %u; "
		    "use the same release on both machines",
		    name, codec.format, PLAN_FORMAT);
	length -= sizeof(hash);
	memcpy(&hash, bytes + length, sizeof(hash));
	check_valid(&codec, le64toh(hash) == plan_checksum_bytes(length, data, length));

	codec.next = bytes + HEADER_SIZE;
	codec.end = bytes + length;
	walk_plan(&codec, plan);
	check_valid(&codec, codec.next == codec.end);
	check_references(&codec, plan);
}

void plan_load(struct plan *plan, const char *path)
{
	FILE *file = fopen(path, "re");
	size_t length = 0;
	char *data = NULL;

	if (!file)
		die_errno("cannot read the plan %s", path);
	for (size_t capacity = BUFSIZ; !feof(file); capacity *= 2) {
		data = xrealloc(data, capacity, 1);
		length += fread(data + length, 1, capacity - length, file);
		if (ferror(file))
			die_errno("cannot read the plan %s", path);
		/* Check early, since a file of another kind may be unbounded. */
		check_magic(data, length, path);
	}
	fclose(file);
	plan_parse(plan, data, length, path);
	free(data);
}
