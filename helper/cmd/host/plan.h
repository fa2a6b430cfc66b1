/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "cmd/options.h"
#include "host/resolve/resolve.h"

/* Returns a request with one probe for each operand of @options.  Free it with request_free(). */
struct request build_request_from_options(const struct options *options);
void request_free(struct request *request);
