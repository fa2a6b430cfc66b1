/* SPDX-License-Identifier: GPL-2.0 */
/* Resolves file names on the command line to binaries.  Each is opened once, and stays open. */
#pragma once

#include "host/resolve/libraries.h"
#include "host/resolve/resolve.h"

/* The file of a probe: its -x or -k, or else the target's executable. */
struct binary *open_probe_binary(const struct request *request, const struct probe_request *probe);
/* Opens the argument of a -k. */
struct binary *open_kernel_binary(const char *path);
/* The target's executable; NULL if there is no target, or it is a script. */
struct binary *open_target_executable(const struct request *request);
/* The target's libraries, as names for resolve_binary(). */
path_vec list_target_libraries(const struct request *request);
/* The binary that @fd refers to, or NULL if it is not loadable.  Does not close @fd. */
struct binary *get_binary_by_fd(int fd);
/* Makes get_binary_by_fd() and resolve_binary() return the open @binary for its file. */
void cache_binary(struct binary *binary);

/* The binary for `-x @name`, or the target's executable if @name is NULL.  Dies on failure. */
struct binary *resolve_binary(const struct request *request, const char *name);
