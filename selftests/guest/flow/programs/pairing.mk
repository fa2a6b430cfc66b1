# SPDX-License-Identifier: GPL-2.0

flow-fibres.libs = $(bind_now)
flow-fibre-migration.libs = $(bind_now)
flow-restarts.libs = $(bind_now)
flow-data-faults.libs = $(bind_now)

flow-longjmp.from = flow-longjmp.c flow-forward.c
programs += flow-longjmp-static flow-longjmp-library libflow-forward.so
flow-longjmp-static.from = $(flow-longjmp.from)
flow-longjmp-static.libs = -static
libflow-forward.so.from = flow-forward.c
flow-longjmp-library.from = flow-longjmp.c
flow-longjmp-library.flags = -fno-plt
flow-longjmp-library.deps = libflow-forward.so
flow-longjmp-library.libs = -lflow-forward

flow-callers.deps = libflow-forward.so
flow-callers.libs = -lflow-forward
texts += flow-callers.c
