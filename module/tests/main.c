// SPDX-License-Identifier: GPL-2.0
/* The KUnit suites.  Each includes the source that it tests, so they do not need probestat.ko. */
#include <kunit/test.h>
#include <linux/module.h>

#include "suites.h"

kunit_test_suites(&ps_arch_suite, &ps_fetch_suite, &ps_counter_instance_suite, &ps_span_suite,
		  &ps_stats_suite);

MODULE_DESCRIPTION("KUnit tests for probestat");
MODULE_LICENSE("GPL");
