/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses JSON into the json-c objects of an earlier value.  For many values of one shape, such as
 * the nodes of a tree, that is several times faster than allocating and freeing objects for each.
 */
#pragma once

#include "host/report_reader/json_reader.h"

/*
 * Reads the members of an object whose '{' has been consumed.  Returns false after its '}', or true
 * after the ':' of the member @stop_key, which may be NULL.  They replace the members of @object,
 * unless @resume is set: then they follow the value of @stop_key, and are added.
 */
bool json_reread_members(struct json_reader *reader, struct json_object *object,
			 const char *stop_key, bool resume);
