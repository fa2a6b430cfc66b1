/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COPIES_H
#define COPIES_H

void touch(int pages);
void other_file(void);
int guarded(int n);

extern volatile int zero, sink;

static inline __attribute__((always_inline)) void mix(void)
{
	touch(1); /* in mix */
	sink++;
}

#endif
