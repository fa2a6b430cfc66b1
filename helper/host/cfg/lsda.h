/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/cfg/cfg.h"

/* Appends the call sites in the exception table (LSDA) of the FDE that starts at @address. */
void lsda_read_call_sites(lsda_call_site_vec *call_sites, struct binary *binary, u64 address);
