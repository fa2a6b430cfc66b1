# SPDX-License-Identifier: GPL-2.0
#
# The programs that tests measure. A source in a programs/ directory that has a main() or a _start
# becomes $PROGRAMS/NAME, built with -O2 -g. NAME.ARCH.S is linked in on that architecture, and
# the program is then built only for architectures that have such a file.
#
# Any *.mk in those directories can add `programs += NAME`,
# `packages += DEBIAN-PACKAGE` and these:
#
#   NAME.from	its sources, by their base names
#   NAME.flags	more options for the compiler; a NAME that ends in .so is a shared library
#   NAME.libs	more options for the linker
#   NAME.cc	another compiler: $(CLANG), $(GCC_12) or $(GO_LATEST)
#   NAME.arch	the only architectures to build it for
#   NAME.deps	programs to build first
#   NAME.after	a command to run on the result, $@
#
# `texts += NAME.c` or `texts += PATH/NAME.rst` copies a file that a test reads, as NAME.txt.
# For anything else, add the file's name to `files` and write a rule for $(bin)/NAME.

bin	:= $(tree)/programs
CLANG	:= clang-22 --target=$(triplet)
GCC_12	:= $(triplet)-gcc-12
GO_LATEST := go
sources	:= $(sort $(wildcard harness/programs/* host/*/programs/* guest/*/programs/*))
arches	:= x86_64 arm64 arm
stem	= $(firstword $(subst ., ,$(notdir $1)))
entry	:= (^|[^_[:alnum:]])(main ?[(:]|_start:)
mains	:= $(shell grep -lE '$(entry)' /dev/null \
		$(filter %.c %.cc %.cpp %.S %.go %.rs,$(sources)))
programs := $(foreach file,$(mains),$(call stem,$(file)))
files	:=
texts	:=
packages := clang-22

# What Debian's GCC and linker do by default, and other builds of them may not.
debian_defaults := -Wl,--build-id,--enable-new-dtags

# For NAME.libs: binding lazily would cost page faults in the first call.
bind_now := -Wl,-z,now

include $(filter %.mk,$(sources))

find	= $(foreach name,$1,$(filter %/$(name),$(sources)))
from	= $(call find,$(or $($1.from),$(addprefix $(1:.so=).,c cc cpp go rs S $(arch).S)))
asm_arch = $(strip $(foreach a,$(arches),$(if $(call find,$1.$a.S),$a)))
# Debian's Rust has no standard library for other architectures without a second dpkg architecture.
only	= $(or $($1.arch),$(call asm_arch,$1),$(if $(filter %.rs,$(call from,$1)),x86_64),$(arch))
selected	:= $(foreach name,$(sort $(programs)),$(if $(filter $(arch),$(call only,$(name))),$(name)))
# The headers and makefiles that can affect program $1: the shared ones and those beside its sources.
implicit_inputs = $(filter %.h %.inc %.map %.mk, \
	$(wildcard $(addsuffix *,harness/programs/ $(dir $(call from,$1)))))
inputs	= $(filter %.c %.cc %.cpp %.S %.go %.rs,$^)

build.c = $(or $($*.cc),$1) -O2 -g -D_GNU_SOURCE -pthread -I../uapi -Iharness/programs \
	$(debian_defaults) $(if $(filter arm,$(arch)),-marm) $(if $(filter %.so,$*),-shared -fPIC) \
	$(extra_program_flags) $($*.flags) \
	-o $@ $(inputs) -L$(bin) $(if $($*.deps),'-Wl$(comma)-rpath$(comma)$$ORIGIN') $($*.libs)
build.go = GOARCH=$(subst x86_64,amd64,$(arch)) CGO_ENABLED=$(if $(findstring external,$($*.flags)),1,0) \
	$(or $($*.cc),go) build $($*.flags) -o $@ $(inputs)
build.rs = rustc -O -g $($*.flags) -o $@ $(inputs)
comma	:= ,
language = $(or $(if $(filter %.go,$^),$(build.go)),$(if $(filter %.rs,$^),$(build.rs)), \
	$(call build.c,$(if $(filter %.cc %.cpp,$^),$(CXX),$(CC))))

used	:= $(suffix $(foreach name,$(selected),$(call from,$(name))))
packages += $(if $(filter .cc .cpp,$(used)),g++$(if $(filter-out x86_64,$(arch)),-$(triplet))) \
	$(if $(filter .go,$(used)),golang-go) $(if $(filter .rs,$(used)),rustc)

text_copies := $(foreach text,$(texts),$(bin)/$(call stem,$(text)).txt)
original = $(or $(strip $(call find,$1.c $1.cc)),$(filter %/$1.rst,$(texts)))

all: $(addprefix $(bin)/,$(selected) $(files)) $(text_copies)

$(text_copies): $(bin)/%.txt: $$(call original,$$*)
	@install -D -m 644 $< $@

$(selected:%=$(bin)/%): $(bin)/%: $$(call from,$$*) $$(addprefix $(bin)/,$$($$*.deps)) \
		$$(call implicit_inputs,$$*) $(wildcard ../uapi/*.h)
	$(call quiet,BUILD) $(language)
	$(if $($*.after),$(if $(V),,@)$($*.after))
