// SPDX-License-Identifier: GPL-2.0
/* A library with two versions of one function. */

__attribute__((symver("answer@OLD"))) int old_answer(void)
{
	return 41;
}

__attribute__((symver("answer@@NEW"))) int new_answer(void)
{
	return 42;
}
