# SPDX-License-Identifier: GPL-2.0
#
# DWARF=0	the board's helper, which runs plans and needs only libc
# STATIC=1	link statically
# O=DIR		build in DIR
# V=1		show the commands

DWARF	?= 1

# $(call try-link,FLAGS,EXPRESSION) is FLAGS if a program that returns EXPRESSION links with them.
try-link = $(shell file=$$(mktemp) && echo 'int main(void) { return $2; }' | \
	$(CC) -include elf.h -Werror -Wl,--fatal-warnings $1 -x c -o $$file - 2>/dev/null && echo $1; \
	rm -f $$file)

ifeq ($(DWARF),0)
# A libc that defines DT_RELR can load packed relocations.
pack-relocs := -Wl,-z,pack-relative-relocs
unpadded := -Wl,-z,max-page-size=4096,-T,$(CURDIR)/arm64-board.ld
whole-program := -flto -flto-partition=one -fno-move-loop-invariants -fno-partial-inlining \
	-fmerge-all-constants -fno-math-errno -fipa-pta
# On arm64, an address is one instruction in an image under 1 MiB, which a static glibc can exceed.
tiny = $(if $(filter 1,$(STATIC)),,$(call try-link,-mcmodel=tiny -mno-outline-atomics,__aarch64__))
CFLAGS	?= -Os -g -fomit-frame-pointer -fno-asynchronous-unwind-tables -fno-unwind-tables \
	   $(call try-link,$(whole-program),0) $(tiny)
LDFLAGS	?= -Wl,-z,relro,-z,now $(call try-link,$(pack-relocs),DT_RELR) \
	   $(call try-link,$(unpadded),__aarch64__)
# Vendor toolchains lag behind, so the board's helper uses only the part of C23 that GCC 12 has.
standard := gnu2x
min_gcc	:= 12
else
CFLAGS	?= -O2 -g
LDFLAGS	?= -Wl,-z,relro
standard := gnu23
min_gcc	:= 16
endif
out	:= $(abspath $(or $(O),.))

ifeq ($(origin CC),default)
CC	:= $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR	:= $(CROSS_COMPILE)ar
endif

dirs	:= . cmd $(wildcard runtime/*) lib
flags	:= -std=$(standard) -I$(CURDIR) -I$(abspath ../uapi) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	   -Wall -Wextra -Wstrict-prototypes -ffunction-sections -fdata-sections -pthread
libs	:= -lm

ifneq ($(DWARF),0)
dirs	+= cmd/host $(wildcard host/*)
flags	+= -DHAVE_DWARF
libs	+= -ldw -lelf -liberty -ljson-c
endif

ifeq ($(STATIC),1)
static	:= -static
endif

ifeq ($(DWARF),0)
else ifndef static
libs	+= -lZydis
else ifneq ($(wildcard $(shell $(CC) -print-file-name=libZydis.a)),)
libs	+= -lz -llzma -lbz2 -lZydis -lZycore
else
$(warning There is no libZydis.a, so Zydis and libc stay shared: see Documentation/install.rst)
static	:=
libs	:= -Wl,-Bstatic $(filter-out -lm,$(libs)) -lz -llzma -lbz2 -Wl,-Bdynamic -lZydis -lm
endif

compile	:= $(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(EXTRA_CFLAGS)
link	:= $(compile) -Wl,--gc-sections,--as-needed $(static) $(LDFLAGS) $(EXTRA_LDFLAGS)
sources	:= $(patsubst ./%,%,$(sort $(wildcard $(dirs:%=%/*.c))))
objects	:= $(sources:%.c=$(out)/%.o)

quiet	= $(if $(filter 1,$(V)),,@printf '  %-8s%s\n' $1 helper/$(@:$(out)/%=%);)

.PHONY: all archive compiler-version clean FORCE
.DELETE_ON_ERROR:

all: $(out)/probestat

# Everything but main(), for unit tests and fuzzers.
archive: $(out)/libprobestat.a

$(out)/probestat: $(objects) $(out)/.link
	$(call quiet,LD) $(link) -o $@ $(objects) $(libs) $(LDLIBS)

$(out)/libprobestat.a: $(filter-out $(out)/main.o,$(objects)) $(out)/.link
	@rm -f $@
	$(call quiet,AR) $(AR) rcs $@ $(filter %.o,$^)

$(out)/%.o: %.c $(out)/.compile | compiler-version
	@mkdir -p $(@D)
	$(call quiet,CC) $(compile) -MMD -MP -c -o $@ $<

# clang defines __GNUC__ as 4, so it is judged by its own version.
compiler-version:
	@set -- $$(echo __GNUC__ __clang_major__ | $(CC) -E -P -x c -) && \
	case $$2 in [0-9]*) test $$2 -ge 22 ;; *) test $$1 -ge $(min_gcc) ;; esac || { \
		echo "$(CC) is too old: this helper needs GCC $(min_gcc) or clang 22. Set CC to one."; \
		echo "The board's helper, DWARF=0, builds with GCC 12."; \
		exit 1; } >&2

# These record a command, so that a change of options or of the list of files takes effect.
$(out)/.compile: export command := $(compile)
$(out)/.link: export command := $(link) $(objects) $(libs) $(LDLIBS)
$(out)/.compile $(out)/.link: FORCE
	@mkdir -p $(@D)
	@echo "$$command" | cmp -s - $@ || echo "$$command" >$@

# For tools that compile or link as the helper does: make -s print-flags print-libs
print-flags print-libs: print-%:
	@echo $($*)

clean:
	rm -f $(objects) $(objects:.o=.d) $(addprefix $(out)/,probestat libprobestat.a .compile .link)

-include $(objects:.o=.d)
