# SPDX-License-Identifier: GPL-2.0
#
# Builds the guest tests and their programs for one architecture, into a tree that runs as it is.
# `install` and `emit_tests` are what the kernel's kselftest Makefile expects of a directory.

out	:= $(abspath $(or $(O),$(OUTPUT),build))
tree	:= $(out)/tree
CC	:= $(CROSS_COMPILE)gcc
CXX	:= $(CROSS_COMPILE)g++
OBJCOPY	:= $(CROSS_COMPILE)objcopy
STRIP	:= $(CROSS_COMPILE)strip
triplet	:= $(shell $(CC) -print-multiarch)
arch	:= $(subst aarch64,arm64,$(firstword $(subst -, ,$(triplet))))

test_flags := -std=gnu23 -O1 -g -Wall -Wextra -D_GNU_SOURCE -pthread -Wl,--build-id \
	-Iharness -I../uapi $(if $(filter arm,$(arch)),-marm)
quiet	= $(if $(V),,@printf '  %-8s%s\n' $1 $(@:$(out)/%=%);) mkdir -p $(@D);

.PHONY: all unit install emit_tests clean
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all:

include harness/programs.mk

# Every word that a "needs:" line may have on this architecture.
features := $(arch) board cfi checkers cpus4 debug host-root icount long memory128 modern \
	modules once per-arch pmu stock

# guest/FEATURE/NAME.c is a test. Its own headers are in guest/FEATURE/NAME/.
guest_sources	:= $(shell harness/select '$(features)' $(wildcard guest/*/*.c))
guest_library	:= $(patsubst %.c,$(out)/objects/%.o,harness/tap.c $(wildcard harness/client/*.c))
guest_headers	:= $(wildcard harness/*.h harness/client/*.h ../uapi/*.h)
copied		:= settings config harness/run-each \
	$(wildcard harness/*.sh guest/*/*.sh guest/*/lib/*.sh)

all: $(guest_sources:%.c=$(tree)/%) $(copied:%=$(tree)/%)

$(guest_library): $(out)/objects/%.o: %.c $(guest_headers)
	$(call quiet,CC) $(CC) $(test_flags) -c -o $@ $<

$(tree)/guest/%: guest/%.c $$(wildcard guest/$$*/*.h) $(guest_library) $(guest_headers)
	$(call quiet,CC) $(CC) $(test_flags) -o $@ $< $(guest_library) -lm

$(copied:%=$(tree)/%): $(tree)/%: %
	@install -D $< $@

# Unit tests link to the helper's archive, and are built beside it in HELPER_OUT.
helper	= $(shell $(MAKE) -s --no-print-directory -C ../helper print-$1)

unit: $(patsubst %.c,$(HELPER_OUT)/%,$(wildcard unit/*.c))

$(HELPER_OUT)/unit/%: unit/%.c harness/tap.c $(wildcard harness/*.h unit/*.h) \
		$(HELPER_OUT)/libprobestat.a
	$(call quiet,CC) $(CC) $(test_flags) $(call helper,flags) -idirafter ../module \
		$(EXTRA_CFLAGS) -o $@ $(filter %.c %.a,$^) $(call helper,libs)

install: all
	mkdir -p $(INSTALL_PATH)
	cp -a $(tree)/. $(INSTALL_PATH)
	cp settings $(INSTALL_PATH)/guest

# HAVE names what the machine offers beyond its architecture, such as "pmu debug".
emit_tests:
	@harness/select '$(arch) stock once per-arch $(HAVE)' $(wildcard guest/*/*.c guest/*/*.sh) | \
		sed 's|^guest/|probestat/guest:|; s|\.c$$||'

print-%:
	@echo $($*)

clean:
	rm -rf $(tree) $(out)/objects
