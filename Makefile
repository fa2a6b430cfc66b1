# SPDX-License-Identifier: GPL-2.0

KDIR	?= /lib/modules/$(shell uname -r)/build
PREFIX	?= /usr/local

src	:= $(CURDIR)
out	:= $(abspath $(or $(O),.))
prefix	:= $(DESTDIR)$(PREFIX)

# O= names our output, not the kernel's.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
kbuild	= $(MAKE) -C $(KDIR) M=$(out)

MAKEFLAGS += --no-print-directory

.PHONY: all module helper kernel-headers man install install-module install-helper deb
.PHONY: demo test test-matrix test-install lint format coverage bench clean help

all: module helper

kernel-headers:
	@test -f $(KDIR)/Makefile || { \
		echo "No kernel build directory at $(KDIR)."; \
		echo "Install the headers (Debian: linux-headers-$$(uname -r)) or set KDIR."; \
		exit 1; } >&2

# Kbuild writes beside the sources before Linux 6.13 (MO=), so O= gets a tree of links to them.
module: kernel-headers
ifneq ($(realpath $(out)),$(src))
	@mkdir -p $(out)/module
	@find $(out)/module -xtype l -delete
	@find Kbuild module uapi -type f ! -name '.*' ! -name '*.*o' ! -name '*.mod*' \
		! -name '*.order' ! -name '*.a' -printf '$(src)/%p $(out)/%p\n' | \
	while read -r file link; do \
		test $$link -ef $$file || { mkdir -p $${link%/*} && ln -sf $$file $$link; }; \
	done
endif
	+$(kbuild) modules

helper:
	@$(MAKE) -C helper O=$(out)/helper

man: $(out)/Documentation/probestat.1

$(out)/Documentation/probestat.1: $(wildcard Documentation/*.rst)
	@mkdir -p $(@D)
	rst2man Documentation/probestat.1.rst $@

install: install-module install-helper

# Kbuild signs and compresses the module as the kernel's configuration asks. It skips depmod
# when it has only the kernel's headers.
install-module: module
	+$(kbuild) INSTALL_MOD_PATH=$(abspath $(DESTDIR)) INSTALL_MOD_STRIP=1 modules_install
	$(if $(DESTDIR),,depmod $$(cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h))

install-helper: helper man
	install -D $(out)/helper/probestat $(prefix)/bin/probestat
	install -Dm644 $(out)/Documentation/probestat.1 $(prefix)/share/man/man1/probestat.1
	install -Dm644 uapi/probestat.h $(prefix)/include/probestat.h
	install -Dm644 helper/completion.bash $(prefix)/share/bash-completion/completions/probestat

deb:
	@debian/build-debs $(if $(O),$(out),build)

demo:
	@selftests/demo

test:
	@selftests/run

test-matrix:
	@selftests/run --matrix

test-install:
	@selftests/install/run

lint:
	@selftests/run lint

format:
	@FIX=1 selftests/run lint/format.sh

coverage:
	@selftests/coverage

bench:
	@selftests/bench/run

help:
	@echo 'all (default)  module and helper; honours KDIR, ARCH, CROSS_COMPILE and O'
	@echo 'module         module/probestat.ko'
	@echo 'helper         helper/probestat; DWARF=0 needs only libc, STATIC=1 links statically'
	@echo 'install        both, with the man page and the header; honours DESTDIR and PREFIX'
	@echo 'deb            Debian packages of the helper and of the module for DKMS'
	@echo 'demo           measure SQLite in an emulated arm64 machine'
	@echo 'test           the linters and every test that CI runs'
	@echo 'test-matrix    the same on every supported kernel'
	@echo 'test-install   install from packages and from source in a clean Debian guest'
	@echo 'lint, format   check or rewrite the sources; FILES limits them to some paths'
	@echo 'coverage       lines of the module and the helper that the tests run'
	@echo 'bench          the benchmarks'

clean:
	rm -f $(out)/Documentation/probestat.1
	@$(MAKE) -C helper O=$(out)/helper clean
	+test ! -f $(out)/Module.symvers || $(kbuild) clean
