# SPDX-License-Identifier: GPL-2.0

tagged.arch = arm64
