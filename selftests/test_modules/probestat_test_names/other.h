/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

/* The function keeps its name, its signature and each of its calls. */
#define __probed __attribute__((__noipa__))

void names_call_other_file(void);
