// SPDX-License-Identifier: GPL-2.0
/*
 * Formats trace records.  This runs for each hit, so it avoids printf(): a probe's constant text is
 * formatted at its first hit, and a record is those fragments with values between them.
 */
#include "lib/columns.h"
#include "runtime/session/items.h"
#include "runtime/report/stream.h"
#include "runtime/report/var_format.h"
#include "runtime/stack/unwind.h"

#define BUFFER_SIZE 65536
/* More than the numbers and the punctuation of a record's head and tail. */
#define HEAD_SIZE 256
#define NS_PER_US 1000

struct text_fragment {
	char *text;
	size_t length;
};

struct record_field {
	struct text_fragment label; /* the text between the previous value and this one */
	const struct plan_var *var; /* NULL for a counter */
	u32 bit; /* in valid_counters or valid_vars */
	u16 word;
	u16 string_size;
};

struct record_layout {
	struct text_fragment name, tail;
	VEC(struct record_field) fields;
	bool span;
	size_t item_size; /* the minimum size of a hit item */
	size_t text_size; /* the maximum size of a formatted record */
};

struct stream {
	struct output *out;
	enum format format;
	const struct plan *plan;
	const struct report_event *events;
	size_t nr_events;
	stack_describer *describe_stack; /* NULL without -g */
	void *context;
	VEC(const char *) var_columns; /* for CSV: the names of every probe's variables */
	struct record_layout **layouts; /* by probe; NULL before its first hit */
	u64 last_time;
	bool started; /* Chrome's array has an element */
	char *buffer;
	size_t length, capacity;
};

#define put_literal(to, text) ((char *)mempcpy(to, text, sizeof(text) - 1))

static char *put_fragment(char *to, const struct text_fragment *fragment)
{
	return mempcpy(to, fragment->text, fragment->length);
}

static void fragment_append(struct text_fragment *fragment, const char *text)
{
	append_format(&fragment->text, "", "%s", text);
	fragment->length += strlen(text);
}

static void fragment_append_name(struct text_fragment *fragment, enum format format,
				 const char *name)
{
	size_t length = strlen(name);
	__autofree char *text = format == FORMAT_TEXT ? escape_controls(name) :
							xcalloc(QUOTED_SIZE(length), 1);

	if (format == FORMAT_CSV)
		put_csv_field(text, name, length);
	else if (format != FORMAT_TEXT)
		put_json_string(text, name, length);
	fragment_append(fragment, text);
}

/* Constant text accumulates in layout->tail, until the next field takes it as its label. */
static struct record_field *add_field(const struct stream *stream, struct record_layout *layout,
				      const char *name, bool first)
{
	struct record_field *field = vec_add(&layout->fields);
	struct text_fragment *label = &layout->tail;

	if (stream->format == FORMAT_CSV) {
		fragment_append(label, ",");
	} else {
		fragment_append(label, stream->format == FORMAT_TEXT ? " " : first ? "" : ",");
		fragment_append_name(label, stream->format, name);
		fragment_append(label, stream->format == FORMAT_TEXT ? "=" : ":");
	}
	field->label = *label;
	*label = (struct text_fragment){};
	layout->text_size += field->label.length + NUMBER_SIZE;
	return field;
}

static void add_var(const struct stream *stream, struct record_layout *layout,
		    const struct plan_probe *probe, size_t index, bool first)
{
	const struct plan_var *var = &probe->vars.items[index];
	struct record_field *field = add_field(stream, layout, var->name, first);
	size_t longest = probe->def.string_size[index];

	field->var = var;
	field->bit = BIT(index);
	field->string_size = probe->def.string_size[index];
	field->word = stream->nr_events;
	while (index--)
		field->word += count_var_words(probe, index);
	vec_for_each(enumerator, &var->enumerators) {
		if (strlen(enumerator->name) > longest)
			longest = strlen(enumerator->name);
	}
	layout->text_size += QUOTED_SIZE(longest);
}

static void add_vars(const struct stream *stream, struct record_layout *layout,
		     const struct plan_probe *probe)
{
	bool first = true;

	if (stream->format == FORMAT_CSV) {
		vec_for_each(name, &stream->var_columns) {
			size_t i = find_shown_var(probe, *name);

			if (i < probe->vars.nr)
				add_var(stream, layout, probe, i, false);
			else
				fragment_append(&layout->tail, ",");
		}
		return;
	}
	for (size_t i = 0; i < probe->vars.nr; i++) {
		if (find_shown_var(probe, probe->vars.items[i].name) == i) {
			add_var(stream, layout, probe, i, first);
			first = false;
		}
	}
}

static struct record_layout *make_layout(const struct stream *stream,
					 const struct plan_probe *probe)
{
	static const char *const separators[][3] = {
		[FORMAT_TEXT] = { "", "", "\n" },
		[FORMAT_JSON] = { ",\"events\":{", "},\"vars\":{", "}}\n" },
		[FORMAT_CSV] = { "", "", "\n" },
		[FORMAT_CHROME] = { ",\"events\":{", "},\"vars\":{", "}}}" },
	};
	struct record_layout *layout = xcalloc(1, sizeof(*layout));

	layout->span = probe->def.kind == PROBESTAT_PROBE_SPAN;
	fragment_append_name(&layout->name, stream->format, probe->name);
	fragment_append(&layout->tail, separators[stream->format][0]);
	for (size_t i = 0; i < stream->nr_events; i++) {
		struct record_field *field = add_field(stream, layout, stream->events[i].name, !i);

		field->bit = BIT(i);
		field->word = i;
	}
	fragment_append(&layout->tail, separators[stream->format][1]);
	add_vars(stream, layout, probe);
	fragment_append(&layout->tail, separators[stream->format][2]);

	layout->item_size = get_hit_size(probe, stream->nr_events);
	layout->text_size += HEAD_SIZE + layout->name.length + layout->tail.length;
	return layout;
}

static void flush_buffer(struct stream *stream)
{
	fwrite(stream->buffer, 1, stream->length, stream->out->file);
	stream->length = 0;
}

static char *reserve_buffer(struct stream *stream, size_t size)
{
	if (stream->length + size > stream->capacity)
		flush_buffer(stream);
	if (size > stream->capacity) {
		stream->capacity = size;
		stream->buffer = xrealloc(stream->buffer, size, 1);
	}
	return stream->buffer + stream->length;
}

static char *put_microseconds(char *to, u64 nanoseconds)
{
	to = put_u64(to, nanoseconds / NS_PER_US);
	*to++ = '.';
	return put_digits(to, nanoseconds % NS_PER_US, 3);
}

static char *put_text_head(char *to, const struct record_layout *layout,
			   const struct probestat_hit *hit)
{
	to = put_u64(to, hit->time / NS_PER_SECOND);
	to = put_digits(put_literal(to, "."), hit->time % NS_PER_SECOND / NS_PER_US, 6);
	to = put_u64(put_literal(to, " "), hit->pid);
	to = put_u64(put_literal(to, "/"), hit->tid);
	to = put_literal(to, " [");
	to = hit->cpu < 1000 ? put_digits(to, hit->cpu, 3) : put_u64(to, hit->cpu);
	to = put_fragment(put_literal(to, "] "), &layout->name);
	if (layout->span)
		to = put_literal(put_microseconds(put_literal(to, " ("), hit->duration), " us)");
	return put_literal(to, ":");
}

static char *put_json_head(char *to, const struct record_layout *layout,
			   const struct probestat_hit *hit)
{
	to = put_u64(put_literal(to, "{\"time\":"), hit->time);
	to = put_u64(put_literal(to, ",\"pid\":"), hit->pid);
	to = put_u64(put_literal(to, ",\"tid\":"), hit->tid);
	to = put_u64(put_literal(to, ",\"cpu\":"), hit->cpu);
	to = put_fragment(put_literal(to, ",\"probe\":"), &layout->name);
	return layout->span ? put_u64(put_literal(to, ",\"duration\":"), hit->duration) : to;
}

static char *put_csv_head(char *to, const struct record_layout *layout,
			  const struct probestat_hit *hit)
{
	to = put_u64(to, hit->time);
	to = put_u64(put_literal(to, ","), hit->pid);
	to = put_u64(put_literal(to, ","), hit->tid);
	to = put_u64(put_literal(to, ","), hit->cpu);
	to = put_fragment(put_literal(to, ","), &layout->name);
	to = put_literal(to, ",");
	if (layout->span)
		to = put_u64(to, hit->duration);
	/* The column of losses. */
	return put_literal(to, ",");
}

static char *put_chrome_head(char *to, const struct record_layout *layout,
			     const struct probestat_hit *hit)
{
	to = put_fragment(put_literal(to, "{\"name\":"), &layout->name);
	if (layout->span) {
		to = put_microseconds(put_literal(to, ",\"ph\":\"X\",\"dur\":"), hit->duration);
		to = put_microseconds(put_literal(to, ",\"ts\":"), hit->time - hit->duration);
	} else {
		to = put_microseconds(put_literal(to, ",\"ph\":\"i\",\"s\":\"t\",\"ts\":"),
				      hit->time);
	}
	to = put_u64(put_literal(to, ",\"pid\":"), hit->pid);
	to = put_u64(put_literal(to, ",\"tid\":"), hit->tid);
	return put_u64(put_literal(to, ",\"args\":{\"cpu\":"), hit->cpu);
}

static char *put_value(char *to, enum format format, const struct record_field *field,
		       const struct probestat_hit *hit)
{
	const u64 *word = &hit->data[field->word];
	const char *text = (const char *)word;
	struct number_text buffer;
	size_t length;
	bool literal;

	if (!((field->var ? hit->valid_vars : hit->valid_counters) & field->bit))
		return format == FORMAT_CSV ? to : put_literal(to, "null");
	if (!field->var)
		return put_u64(to, *word);
	if (field->string_size) {
		length = strnlen(text, field->string_size);
	} else {
		text = format_var_value(field->var, *word, &buffer, &literal);
		if (literal || (format == FORMAT_TEXT && text == buffer.text))
			return stpcpy(to, text);
		length = strlen(text);
	}
	if (format == FORMAT_CSV)
		return put_csv_field(to, text, length);
	if (format == FORMAT_TEXT && !field->string_size)
		return put_escaped_text(to, text, length);
	return put_json_string(to, text, length);
}

static char *begin_record(struct stream *stream, size_t size)
{
	char *to = reserve_buffer(stream, size);

	if (stream->format != FORMAT_CHROME)
		return to;
	if (stream->started)
		*to++ = ',';
	stream->started = true;
	return put_literal(to, "\n");
}

static void print_text_stack(FILE *file, const struct stack *stack)
{
	vec_for_each(frame, &stack->frames) {
		__autofree char *text = frame_format(frame);

		fputs("\n\t", file);
		print_escaped(file, text);
	}
	if (stack_get_remark(stack))
		fprintf(file, "\n\t%s", stack_get_remark(stack));
}

static void print_csv_stack(FILE *file, const struct stack *stack)
{
	__autofree char *field = xstrdup("");

	vec_for_each(frame, &stack->frames) {
		__autofree char *text = frame_format(frame);

		append_format(&field, ";", "%s", text);
	}
	if (stack_get_remark(stack))
		append_format(&field, ";", "%s", stack_get_remark(stack));
	fputc(',', file);
	print_csv_field(file, field);
}

/* Inserts @stack before the end of the last record in the buffer. */
static void write_stack(struct stream *stream, const struct stack *stack)
{
	static const char *const record_ends[] = {
		[FORMAT_TEXT] = "\n",
		[FORMAT_JSON] = "}\n",
		[FORMAT_CSV] = "\n",
		[FORMAT_CHROME] = "}}",
	};
	FILE *file = stream->out->file;
	struct json_writer json = { .file = file, .depth = 1, .comma = true };

	stream->length -= strlen(record_ends[stream->format]);
	flush_buffer(stream);
	if (stream->format == FORMAT_TEXT)
		print_text_stack(file, stack);
	else if (stream->format == FORMAT_CSV)
		print_csv_stack(file, stack);
	else
		stack_print_json(&json, stack);
	fputs(record_ends[stream->format], file);
}

static void write_hit(struct stream *stream, const struct probestat_hit *hit)
{
	static char *(*const put_head[])(char *, const struct record_layout *,
					 const struct probestat_hit *) = {
		[FORMAT_TEXT] = put_text_head,
		[FORMAT_JSON] = put_json_head,
		[FORMAT_CSV] = put_csv_head,
		[FORMAT_CHROME] = put_chrome_head,
	};
	struct record_layout *layout;
	char *to;

	check_module_data(hit->item.size >= sizeof(*hit) && hit->probe < stream->plan->probes.nr);
	layout = stream->layouts[hit->probe];
	if (!layout) {
		layout = make_layout(stream, &stream->plan->probes.items[hit->probe]);
		stream->layouts[hit->probe] = layout;
	}
	check_module_data(hit->item.size >= layout->item_size);

	to = put_head[stream->format](begin_record(stream, layout->text_size), layout, hit);
	vec_for_each(field, &layout->fields)
		to = put_value(put_fragment(to, &field->label), stream->format, field, hit);
	stream->length = put_fragment(to, &layout->tail) - stream->buffer;
	stream->last_time = hit->time;
	if (stream->describe_stack)
		write_stack(stream,
			    stream->describe_stack(stream->context,
						   item_get_stack(&hit->item, layout->item_size)));
}

static void write_lost(struct stream *stream, const struct probestat_lost *lost)
{
	static const char *const delimiters[][2] = {
		[FORMAT_TEXT] = { "lost ", " records\n" },
		[FORMAT_JSON] = { "{\"lost\":", "}\n" },
		[FORMAT_CSV] = { ",,,,,,", "" },
		[FORMAT_CHROME] = { "{\"name\":\"lost records\",\"ph\":\"i\",\"s\":\"g\","
				    "\"pid\":0,\"tid\":0,\"args\":{\"lost\":",
				    "},\"ts\":" },
	};
	size_t columns = stream->nr_events + stream->var_columns.nr + !!stream->describe_stack;
	char *to = begin_record(stream, HEAD_SIZE + columns);

	check_module_data(lost->item.size >= sizeof(*lost));
	to = put_u64(stpcpy(to, delimiters[stream->format][0]), lost->count);
	to = stpcpy(to, delimiters[stream->format][1]);
	if (stream->format == FORMAT_CHROME)
		to = put_literal(put_microseconds(to, stream->last_time), "}");
	if (stream->format == FORMAT_CSV)
		to = put_literal((char *)memset(to, ',', columns) + columns, "\n");
	stream->length = to - stream->buffer;
}

static void add_var_column(struct stream *stream, const char *name)
{
	vec_for_each(column, &stream->var_columns) {
		if (!strcmp(*column, name))
			return;
	}
	*vec_add(&stream->var_columns) = name;
	fputc(',', stream->out->file);
	print_csv_field(stream->out->file, name);
}

static void write_csv_header(struct stream *stream)
{
	FILE *file = stream->out->file;

	fputs("time,pid,tid,cpu,probe,duration,lost", file);
	for (size_t i = 0; i < stream->nr_events; i++) {
		fputc(',', file);
		print_csv_field(file, stream->events[i].name);
	}
	vec_for_each(probe, &stream->plan->probes) {
		vec_for_each(var, &probe->vars) {
			if (!var->hidden)
				add_var_column(stream, var->name);
		}
	}
	fputs(stream->describe_stack ? ",stack\n" : "\n", file);
}

struct stream *stream_open(struct output *out, enum format format, const struct plan *plan,
			   const struct report_event *events, size_t nr_events,
			   stack_describer *describe_stack, void *context)
{
	struct stream *stream = xcalloc(1, sizeof(*stream));

	*stream = (struct stream){
		.out = out,
		.format = format,
		.plan = plan,
		.events = events,
		.nr_events = nr_events,
		.describe_stack = describe_stack,
		.context = context,
		.layouts = xcalloc(plan->probes.nr, sizeof(void *)),
		.buffer = xrealloc(NULL, BUFFER_SIZE, 1),
		.capacity = BUFFER_SIZE,
	};
	out->live = true;
	if (format == FORMAT_CSV)
		write_csv_header(stream);
	if (format == FORMAT_CHROME)
		fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out->file);
	return stream;
}

void stream_write(struct stream *stream, const void *items, size_t length)
{
	const struct probestat_item *item;
	size_t offset = 0;

	while ((item = item_next(items, length, &offset))) {
		if (item->type == PROBESTAT_ITEM_HIT)
			write_hit(stream, (const void *)item);
		else if (item->type == PROBESTAT_ITEM_LOST)
			write_lost(stream, (const void *)item);
	}
	flush_buffer(stream);
	output_flush(stream->out);
}

void stream_close(struct stream *stream)
{
	if (stream->format == FORMAT_CHROME)
		fputs("\n]}\n", stream->out->file);
	for (size_t i = 0; i < stream->plan->probes.nr; i++) {
		struct record_layout *layout = stream->layouts[i];

		if (!layout)
			continue;
		vec_for_each(field, &layout->fields)
			free(field->label.text);
		free(layout->fields.items);
		free(layout->name.text);
		free(layout->tail.text);
		free(layout);
	}
	free(stream->layouts);
	free(stream->var_columns.items);
	free(stream->buffer);
	free(stream);
}
