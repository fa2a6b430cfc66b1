/* SPDX-License-Identifier: GPL-2.0 */
/* Finds libraries as the dynamic linker does, without running it: it may be for another CPU. */
#pragma once

#include "host/elf/binary.h"

typedef VEC(char *) path_vec;

void paths_free(path_vec *paths);

/* Whether @query, such as libc, libc.so.6 or c, names the library at @path. */
bool library_matches_name(const char *path, const char *query);
/* The paths of the libraries that @program loads at startup, in load order. */
path_vec list_needed_libraries(const char *root, struct binary *program);
/*
 * Returns the allocated path that dlopen(@query) would load in @program, or NULL if there is none.
 * If @program is NULL, /bin/sh under @root selects the ABI and the loader.
 */
char *library_find(const char *root, struct binary *program, const char *query);
