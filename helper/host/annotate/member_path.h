/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/annotate/layout.h"

/* Sets @path to the member of @type that has the @size bytes at @offset + n * @stride. */
enum path_result path_find(struct member_path *path, struct type_layout *type, s64 offset,
			   u64 stride, u64 size);
