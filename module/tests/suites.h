/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBESTAT_TESTS_SUITES_H
#define PROBESTAT_TESTS_SUITES_H

#include <kunit/test.h>

extern struct kunit_suite ps_arch_suite;
extern struct kunit_suite ps_fetch_suite;
extern struct kunit_suite ps_counter_instance_suite;
extern struct kunit_suite ps_span_suite;
extern struct kunit_suite ps_stats_suite;

#endif
