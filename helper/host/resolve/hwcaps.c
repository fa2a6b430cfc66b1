// SPDX-License-Identifier: GPL-2.0
#include "host/resolve/hwcaps.h"
#include "runtime/arch/native.h"

const char *const *hwcaps_get_subdirectories(bool any_cpu)
{
	static const char *const all[] = { HWCAPS "x86-64-v4", HWCAPS "x86-64-v3",
					   HWCAPS "x86-64-v2", "" };

	return any_cpu ? all : all + 4 - get_hwcaps_level();
}
