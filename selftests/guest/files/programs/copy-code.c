// SPDX-License-Identifier: GPL-2.0
/*
 * copy-code copy: runs a copy of triple() in anonymous memory, as a template JIT does.
 * copy-code remap: moves that copy over the original, as a huge-page text loader does.
 * copy-code trap: executes a breakpoint instruction of its own.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE_BYTES 4096

__attribute__((noipa, aligned(PAGE_BYTES), section("copied_text"))) long triple(long value)
{
	return 3 * value;
}

int main(int argc, char **argv)
{
	char *copy = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(copy, triple, PAGE_BYTES);
	__builtin___clear_cache(copy, copy + PAGE_BYTES);
	if (!strcmp(argv[1], "remap"))
		copy = mremap(copy, PAGE_BYTES, PAGE_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, triple);
	if (!strcmp(argv[1], "trap"))
#ifdef __x86_64__
		asm volatile("int3");
#else
		__builtin_trap();
#endif
	printf("%ld\n", ((long (*)(long))copy)(14));
	return 0;
}
