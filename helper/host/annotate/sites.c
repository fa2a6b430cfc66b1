// SPDX-License-Identifier: GPL-2.0
/* Sampled instructions in the order of their files and addresses. */
#include "host/annotate/sites.h"

#define NR_DIGITS 6

/* Of the number that has the file above the address, in base 65,536. */
static u16 get_digit(const struct sample_site *site, unsigned int digit)
{
	return digit < 4 ? site->key.address >> 16 * digit : site->key.file >> 16 * (digit - 4);
}

/* A radix sort, since there can be millions. */
void sites_sort(struct samples *samples)
{
	struct sample_site *sites = samples->sites.items;
	size_t nr = samples->sites.nr;
	struct sample_site *buffer __autofree = xrealloc(NULL, nr, sizeof(*sites));

	for (unsigned int digit = 0; nr && digit < NR_DIGITS; digit++) {
		size_t *next __autofree = xcalloc(UINT16_MAX + 2, sizeof(*next));

		for (size_t i = 0; i < nr; i++)
			next[get_digit(&sites[i], digit) + 1]++;
		if (next[get_digit(sites, digit) + 1] == nr)
			continue;
		for (size_t i = 0; i < UINT16_MAX; i++)
			next[i + 1] += next[i];
		for (size_t i = 0; i < nr; i++)
			buffer[next[get_digit(&sites[i], digit)]++] = sites[i];
		memcpy(sites, buffer, nr * sizeof(*sites));
	}
}

size_t sites_lower_bound(const struct samples *samples, u32 file, u64 address)
{
	const struct sample_site *sites = samples->sites.items;

	return lower_bound(i, samples->sites.nr,
			   sites[i].key.file < file ||
				   (sites[i].key.file == file && sites[i].key.address < address));
}
