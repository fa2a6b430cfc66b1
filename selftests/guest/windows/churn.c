// SPDX-License-Identifier: GPL-2.0
/*
 * Windows open and close while the targets call, fork, exec and exit.  WINDOWS sets their number.
 * needs: checkers
 */
#include "churn.h"

int main(int argc, char **argv)
{
	return run_churn(argc, get_setting("WINDOWS", 150));
}
