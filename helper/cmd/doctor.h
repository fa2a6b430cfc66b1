/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "cmd/options.h"

int cmd_doctor(const struct options *options);
