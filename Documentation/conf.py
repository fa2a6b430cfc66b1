# SPDX-License-Identifier: GPL-2.0
project = "probestat"
copyright = "the probestat authors"
highlight_language = "none"
smartquotes = False
