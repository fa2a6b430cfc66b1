// SPDX-License-Identifier: GPL-2.0
/* Once it is stripped, only unwind data shows the function that takes the faults. */
void library_touch(char *pages, long size, long step);

static __attribute__((noipa)) void touch_pages(volatile char *pages, long size, long step)
{
	for (long offset = 0; offset < size; offset += step)
		pages[offset] = 1;
}

void library_touch(char *pages, long size, long step)
{
	touch_pages(pages, size, step);
	pages[0] = 2;
}
