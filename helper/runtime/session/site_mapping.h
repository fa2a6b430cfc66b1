/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include <sys/uio.h>

#include "runtime/plan/plan.h"

/* Maps the sites of @file, which has at least one, so that START has the kernel check them. */
struct iovec map_sites_for_start(const struct plan_file *file);
