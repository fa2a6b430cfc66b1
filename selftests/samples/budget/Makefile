# SPDX-License-Identifier: GPL-2.0
#
# A sample kselftest.  Copy this directory to tools/testing/selftests/ in a kernel tree, and add its
# name to TARGETS in the Makefile there.

CFLAGS += -O2 -g -Wall

TEST_PROGS := budget.sh
TEST_GEN_PROGS_EXTENDED := workload

include ../lib.mk
