# SPDX-License-Identifier: GPL-2.0

# The pages of the manual whose commands are tested.
texts += ../Documentation/tutorial.rst ../Documentation/migrating.rst

server.arch = x86_64 arm64
server.flags = $(marked.flags)

programs += indexer-fixed
indexer-fixed.from = indexer.c
indexer-fixed.flags = -DHASH_LENGTH=40
solver.arch = x86_64 arm64
solver.flags = $(marked.flags)
