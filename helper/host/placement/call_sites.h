/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/selector_state.h"

const char *select_call_sites(struct site_selector *selector, u32 probe, struct function_info *info,
			      const struct probe_location *location);
/* Adds a LOOP action at each jump back to the function's entry. */
const char *select_loop_sites(struct site_selector *selector, u32 probe,
			      struct function_info *info);
/* Adds RETURN and TAIL actions at all exits, or only at the instruction @only if it is set. */
const char *select_exit_sites(struct site_selector *selector, u32 probe, struct function_info *info,
			      const struct insn *only);
/* Fills the entry, loops, returns and tails of @info, once. */
void function_info_summarise(struct site_selector *selector, struct function_info *info);
/* The position at which control leaves the function through @exit, without variables. */
struct position get_exit_position(const struct cfg_exit *exit);
