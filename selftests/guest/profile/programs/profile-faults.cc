// SPDX-License-Identifier: GPL-2.0
/* Takes a known number of page faults in each kind of code.  It needs the arguments "" and "a b'c". */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

extern "C" void library_touch(char *pages, long size, long step);
extern "C" char __start_copied_code[], __stop_copied_code[];

static long page_size;

static char *map_pages(long count, int protection = PROT_READ | PROT_WRITE)
{
	void *pages = mmap(nullptr, count * page_size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0);

	madvise(pages, count * page_size, MADV_NOHUGEPAGE);
	return static_cast<char *>(pages);
}

struct Pool {
	KEEP static void fill(volatile char *pages, int count)
	{
		for (long i = 0, step = page_size; i < count; i++)
			pages[i * step] = 1; /* the hottest line */
	}

	KEEP static void fill(volatile char *pages, long count)
	{
		for (long i = 0, step = page_size; i < count; i++)
			pages[i * step] = 2;
	}
};

KEEP __attribute__((section("copied_code"))) static void store_byte(char *page)
{
	*page = 1;
}

static void run_anonymous_code(long count)
{
	char *code = map_pages(1, PROT_READ | PROT_WRITE | PROT_EXEC), *pages = map_pages(count);
	char byte;

	store_byte(&byte);
	memcpy(code, __start_copied_code, __stop_copied_code - __start_copied_code);
	__builtin___clear_cache(code, code + page_size);
	for (long i = 0; i < count; i++)
		reinterpret_cast<void (*)(char *)>(code)(pages + i * page_size);
}

/* The vDSO reads a coarse clock without a system call, whatever the clock source. */
static void run_vdso_code(long count)
{
	char *pages = map_pages(count);
	timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	for (long i = 0; i < count; i++)
		clock_gettime(CLOCK_MONOTONIC_COARSE,
			      reinterpret_cast<timespec *>(pages + i * page_size));
}

int main(int argc, char **argv)
{
	if (argc != 3 || *argv[1] || strcmp(argv[2], "a b'c"))
		return 1;
	page_size = sysconf(_SC_PAGESIZE);
	for (int i = 0; i < 3; i++)
		Pool::fill(map_pages(300), 300);
	Pool::fill(map_pages(700), 700L);
	library_touch(map_pages(800), 800 * page_size, page_size);
	run_anonymous_code(60);
	run_vdso_code(50);
	return read(open("/dev/zero", O_RDONLY), map_pages(400), 400 * page_size) < 0;
}
