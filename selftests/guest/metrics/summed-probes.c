// SPDX-License-Identifier: GPL-2.0
/*
 * The module accepts only summed variables that fit in a row.
 * needs: once
 */
#include <errno.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

static int add_probe(int session, struct probestat_probe probe)
{
	struct probestat_probes probes = {
		.size = sizeof(probes),
		.probes = { (uintptr_t)&probe, 1, sizeof(probe) },
	};

	return request(session, PROBESTAT_ADD_PROBES, &probes);
}

int main(void)
{
	const struct probestat_probe string = { .nr_vars = 1,
						.summed_vars = 1,
						.string_size = { 8 } };
	const struct probestat_probe one_signed = { .nr_vars = 2,
						    .summed_vars = 2,
						    .signed_vars = 2 };
	const struct probestat_probe two_unsigned = { .nr_vars = 2, .summed_vars = 3 };
	const struct probestat_probe one_of_each = { .nr_vars = 2,
						     .summed_vars = 3,
						     .signed_vars = 1 };
	int session = open_session();

	is(add_probe(session, string), -EINVAL, "a summed string is refused");
	is(add_probe(session, one_signed), 0, "a signed variable takes two summaries");
	is(add_target(session, PROBESTAT_TARGET_PROCESS, 0), 0, "a target fixes the size of a row");
	is(add_probe(session, two_unsigned), 0, "a later probe may use as many summaries");
	is(add_probe(session, one_of_each), -EBUSY, "a later probe with more summaries is refused");
	close(session);
	return finish();
}
