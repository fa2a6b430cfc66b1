// SPDX-License-Identifier: GPL-2.0
/* Has its own copy of a library's variable, which leaves the one in the library stale. */
extern int shared_level;
int read_level(void);

int main(void)
{
	shared_level = 2;
	return read_level() != 2;
}
