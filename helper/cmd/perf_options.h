/* SPDX-License-Identifier: GPL-2.0 */
/* Recognises the options of perf stat that probestat lacks, or that mean something else here. */
#pragma once

#include "cmd/options.h"

/*
 * Dies, naming the equivalent, if -@letter with @argument can be only perf's use of that letter.
 * @argument is NULL if it is missing.
 */
void check_perf_usage(enum command command, int letter, const char *argument);

/* Dies, naming the equivalent, if @options are those of `perf stat report`. */
void check_perf_subcommand(const struct options *options);

/* Dies, naming the equivalent, if perf has the unknown option @word, or else -@letter. */
void check_perf_option(const char *word, int letter);
