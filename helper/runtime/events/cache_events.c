// SPDX-License-Identifier: GPL-2.0
#include "runtime/events/cache_events.h"

/*
 * Spaces separate the values, in the order of enum perf_hw_cache_id, perf_hw_cache_op_id and
 * perf_hw_cache_op_result_id.  Commas separate the synonyms of a value.
 */
static const char caches[] = "L1-dcache,l1-d,l1d,L1-data L1-icache,l1-i,l1i,L1-instruction LLC,L2 "
			     "dTLB,d-tlb,Data-TLB iTLB,i-tlb,Instruction-TLB "
			     "branch,branches,bpu,btb,bpc node";
static const char operations[] = "load,loads,read store,stores,write "
				 "prefetch,prefetches,speculative-read,speculative-load";
static const char results[] = "refs,Reference,ops,access misses,miss";

/*
 * If *@text starts with one of @words, then a '-' or its end, advances it past the word and returns
 * the word's value.  Otherwise returns -1.
 */
static int take_word(const char **text, const char *words)
{
	for (int value = 0;; value += *words++ == ' ') {
		size_t length = strcspn(words, ", ");

		if (!strncasecmp(*text, words, length) && strchr("-", (*text)[length])) {
			*text += length;
			return value;
		}
		words += length;
		if (!*words)
			return -1;
	}
}

bool parse_cache_event(const char *name, u64 *config)
{
	int cache = take_word(&name, caches), operation = -1, result = -1;

	if (cache < 0)
		return false;
	while (*name++) {
		int new_operation = operation < 0 ? take_word(&name, operations) : -1;

		if (new_operation >= 0) {
			operation = new_operation;
			continue;
		}
		result = result < 0 ? take_word(&name, results) : -1;
		if (result < 0)
			return false;
	}
	*config = cache | (operation < 0 ? 0 : operation << 8) | (result < 0 ? 0 : result << 16);
	return true;
}

/* As armv8_pmuv3_perf_cache_map in Linux, which has only loads. */
const char *get_arm_cache_alias(u64 config)
{
	static const char aliases[][2][17] = {
		{ "l1d_cache", "l1d_cache_refill" },   { "l1i_cache", "l1i_cache_refill" },
		{ "ll_cache_rd", "ll_cache_miss_rd" }, { "l1d_tlb", "l1d_tlb_refill" },
		{ "l1i_tlb", "l1i_tlb_refill" },       { "br_pred", "br_mis_pred" },
	};
	u16 cache_and_operation = config;

	return cache_and_operation < ARRAY_SIZE(aliases) ?
		       aliases[cache_and_operation][!!(config >> 16)] :
		       "none";
}

void cache_events_for_each(event_visitor *visit, void *context)
{
	static const char accesses[][16] = { "loads",	     "load-misses", "stores",
					     "store-misses", "prefetches",  "prefetch-misses" };

	for (const char *cache = caches; *cache; cache += *cache == ' ') {
		for (size_t i = 0; i < ARRAY_SIZE(accesses); i++) {
			__autofree char *name = xasprintf("%.*s-%s", (int)strcspn(cache, ", "),
							  cache, accesses[i]);

			visit(name, "cache", context);
		}
		cache += strcspn(cache, " ");
	}
}
