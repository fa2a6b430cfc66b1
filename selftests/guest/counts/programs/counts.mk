# SPDX-License-Identifier: GPL-2.0

programs += counts-cases-clang
counts-cases.arch = x86_64 arm64
counts-cases-clang.from = counts-cases.cc
counts-cases-clang.cc = $(CLANG) --driver-mode=g++
counts-cases-clang.arch = x86_64

texts += counts-cases.cc

# Programs at -O2, and how often their source calls each function.
ifeq ($(arch),x86_64)
source_counts := $(addprefix source-counts-,c-gcc c-clang c++-gcc c++-clang)
files += $(source_counts) source-counts.awk
packages += qemu-user libdw-dev libiberty-dev

source-counts-c-gcc.build = guest/counts/source-counts/algorithms.c gcc
source-counts-c-clang.build = guest/counts/source-counts/algorithms.c clang-22
source-counts-c++-gcc.build = guest/counts/source-counts/library.cc g++ -std=c++23
source-counts-c++-clang.build = guest/counts/source-counts/library.cc clang++-22 -std=c++23

$(out)/source-counts-expect: guest/counts/source-counts/expect.c
	$(call quiet,CC) $(CC) $(test_flags) -o $@ $< -ldw -liberty

$(source_counts:%=$(bin)/%): $(out)/source-counts-expect $(wildcard guest/counts/source-counts/*)
	$(call quiet,BUILD) guest/counts/source-counts/build $< $@ $($(@F).build)

$(bin)/source-counts.awk: guest/counts/source-counts/compare.awk
	@install -D -m 644 $< $@
endif
