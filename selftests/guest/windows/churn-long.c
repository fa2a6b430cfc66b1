// SPDX-License-Identifier: GPL-2.0
/*
 * churn.c, with 10,000 windows.
 * needs: checkers long
 */
#include "churn.h"

int main(int argc, char **argv)
{
	return run_churn(argc, 10000);
}
