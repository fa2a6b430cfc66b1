/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the records of a trace. */
#pragma once

#include "lib/output.h"
#include "runtime/report/report.h"

struct stream;

/* @out, @plan and @events must outlive the stream.  @describe_stack is NULL without -g. */
struct stream *stream_open(struct output *out, enum format format, const struct plan *plan,
			   const struct report_event *events, size_t nr_events,
			   stack_describer *describe_stack, void *context);
/* Prints and flushes the @length bytes of @items from one read() of the device. */
void stream_write(struct stream *stream, const void *items, size_t length);
/* Writes the format's trailer, and frees @stream.  The caller closes the output. */
void stream_close(struct stream *stream);
