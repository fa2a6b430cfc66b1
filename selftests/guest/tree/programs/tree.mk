# SPDX-License-Identifier: GPL-2.0

tree-paths.libs = $(bind_now)
