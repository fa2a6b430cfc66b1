// SPDX-License-Identifier: GPL-2.0
/* A library that is called through the PLT, loaded and unloaded, and asks who called it. */
#include <dlfcn.h>
#include <stddef.h>

void library_touch(void (*toucher)(int pages))
{
	toucher(5);
	__asm__ volatile("");
}

int library_number(void)
{
	return NUMBER;
}

/* dlsym() works out which object is next from its return address. */
int library_next_number(void)
{
	int (*next)(void) = dlsym(RTLD_NEXT, "library_number");

	return next ? next() : 0;
}
