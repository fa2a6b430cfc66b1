/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#define VERSION "0.1.0"
