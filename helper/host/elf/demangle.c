// SPDX-License-Identifier: GPL-2.0
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <string.h>

#include "host/elf/demangle.h"

char *demangle_rust(const char *symbol)
{
	return rust_demangle(symbol, DMGL_NO_OPTS);
}

char *demangle_cxx(const char *symbol, bool signature)
{
	return cplus_demangle_v3(symbol, DMGL_ANSI | (signature ? DMGL_PARAMS | DMGL_RET_DROP : 0));
}

bool is_deleting_destructor(const char *symbol)
{
	return strstr(symbol, "D0") && is_gnu_v3_mangled_dtor(symbol) == gnu_v3_deleting_dtor;
}
