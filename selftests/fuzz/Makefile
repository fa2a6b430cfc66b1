# SPDX-License-Identifier: GPL-2.0
#
# Builds the fuzzers into O. `run` calls this.

sanitize := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
helper	:= $(MAKE) -s --no-print-directory -C ../../helper O=$(O)/helper CC=clang-22
flags	:= $(shell $(helper) print-flags) -Wno-missing-field-initializers
libs	:= $(shell $(helper) print-libs)
archive	:= $(O)/helper/libprobestat.a

all: $(patsubst %.c,$(O)/%,$(wildcard *.c))

$(archive): FORCE
	@$(helper) CFLAGS='-gline-tables-only $(sanitize) -fsanitize=fuzzer-no-link' archive

$(O)/%: %.c $(archive)
	@clang-22 $(flags) -gline-tables-only $(sanitize) -fsanitize=fuzzer -MMD -MP -o $@ $< $(archive) $(libs)

.PHONY: all FORCE
-include $(wildcard $(O)/*.d)
