/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "cmd/options.h"

int cmd_stat(const struct options *options);
