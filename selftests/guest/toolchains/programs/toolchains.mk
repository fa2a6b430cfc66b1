# SPDX-License-Identifier: GPL-2.0

programs += go-results-latest go-results-stripped go-results-pie go-results-cgo
$(foreach name,latest stripped pie cgo,$(eval go-results-$(name).from = go-results.go) \
	$(eval go-results-$(name).cc = $(GO_LATEST)) $(eval go-results-$(name).arch = x86_64))
go-results.arch = x86_64
go-results-stripped.flags = -ldflags='-s -w'
go-results-pie.flags = -ldflags='-s -w' -buildmode=pie
go-results-cgo.flags = -ldflags='-s -w -linkmode=external'

programs += generated-names-clang
generated-names.flags = -std=c++20
generated-names.arch = x86_64
generated-names-clang.from = generated-names.cc
generated-names-clang.cc = $(CLANG) --driver-mode=g++
generated-names-clang.flags = -std=c++20
generated-names-clang.arch = x86_64
texts += generated-names.cc

programs += class-members-clang class-members-clang-O0
class-members.arch = x86_64 arm64
class-members-clang.from = class-members.cc
class-members-clang.cc = $(CLANG) --driver-mode=g++
class-members-clang.flags = -fstandalone-debug
class-members-clang.arch = x86_64 arm64
class-members-clang-O0.from = class-members.cc
class-members-clang-O0.cc = $(class-members-clang.cc)
class-members-clang-O0.flags = -O0 -fstandalone-debug
class-members-clang-O0.arch = x86_64 arm64

marker-operands.from = marker-operands.c marker-operands-other.c
marker-operands.flags = -idirafter /usr/include/x86_64-linux-gnu -fno-section-anchors
marker-operands.arch = x86_64 arm64

programs += realigned-stack-O0
realigned-stack.arch = x86_64
realigned-stack-O0.from = realigned-stack.c
realigned-stack-O0.flags = -O0
realigned-stack-O0.arch = x86_64
texts += realigned-stack.c

identical_builds := $(addprefix identical-code-,gold lld lld-O0 clang-lld)
programs += $(identical_builds)
packages += lld-22
$(foreach name,identical-code $(identical_builds),$(eval $(name).arch = x86_64) \
	$(eval $(name).from = identical-code.c identical-code-other.c))
# GCC makes one function an alias of another only if their addresses may be equal.
identical-code.flags = -fwhole-program -flto -fno-ipa-cp -fno-ipa-sra
fold_code := -ffunction-sections -Wl,--icf=all
identical-code-gold.flags = $(fold_code) -fno-ipa-icf -fuse-ld=gold
identical-code-lld.flags = $(fold_code) -fno-ipa-icf -fuse-ld=lld -B/usr/lib/llvm-22/bin
identical-code-lld-O0.flags = $(identical-code-lld.flags) -O0
identical-code-clang-lld.cc = $(CLANG)
identical-code-clang-lld.flags = $(fold_code) -fuse-ld=lld
